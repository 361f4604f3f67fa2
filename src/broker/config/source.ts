import { basename } from 'node:path';
import type { ConfigElement } from './element';

/** Names an element in an explanation: `<compositeQueue> at activemq.xml:12`. */
export function sourceOf({ name, position }: ConfigElement): string {
  return `<${name}> at ${basename(position.file)}:${position.line}`;
}
