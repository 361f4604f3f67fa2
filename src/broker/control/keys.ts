import type { Backlog } from '../core/backlog';
import type { Broker } from '../core/model';

/**
 * Keys repeat across restarts and a page may be stale, so a key handed out also names the run and
 * the backlog it is from. Otherwise deleting by key could hit another message.
 */
export function publicKey(broker: Broker, backlog: Backlog | undefined, key: number): string {
  return `${broker.id.slice(-8)}.${backlog?.id ?? 0}.${key}`;
}

export function privateKey(broker: Broker, backlog: Backlog | undefined, text: string): number | undefined {
  const key = Number(text.split('.').at(-1));
  return publicKey(broker, backlog, key) === text ? key : undefined;
}
