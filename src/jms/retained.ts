import type { Message } from './message';
import { decodeProperties, mayHaveProperty, withProperties } from './properties';
import { boolean, formatValue } from './values';

// A topic keeps its last message with `ActiveMQ.Retain` for retroactive consumers.

const RETAIN = 'ActiveMQ.Retain';
const RETAIN_BYTES = Buffer.from(RETAIN);

export function asksToBeRetained(message: Message): boolean {
  const asked = mayHaveProperty(message, RETAIN_BYTES) && decodeProperties(message).get(RETAIN);
  return !!asked && formatValue(asked).toLowerCase() === 'true';
}

/** Undefined for an empty body, which clears the topic's retained message. */
export function asRetained(message: Message): Message | undefined {
  if (!message.content?.length) return undefined;
  return withProperties(message, { [RETAIN]: undefined, 'ActiveMQ.Retained': boolean(true) });
}
