import type { FindingSubject } from '../../../jms/debugging';
import { type Destination, isAdvisory } from '../../../jms/destination';
import type { Message } from '../../../jms/message';
import type { Backlog } from '../../core/backlog';
import { Cursor } from '../../core/cursor';
import { matchingDestinations } from '../../core/destinations';
import type { Broker, Consumer } from '../../core/model';
import type { Recent } from '../../services/recent';
import type { Board } from './board';

/** How long something may stand still before it is a finding. */
export const PATIENCE_MS = 10_000;

/** What detectors work with. */
export interface Context {
  broker: Broker;
  board: Board;
  recent: Recent;
  /** By a pause or a breakpoint, which is nobody's mistake. */
  isStopped(backlog: Backlog): boolean;
}

/** Those that take messages: not browsers, nor the advisory consumer that every Java connection has. */
export function isTaker({ browser, destination }: Consumer): boolean {
  return !browser && !isAdvisory(destination);
}

/** Whether any of a queue's consumers would take this message. */
export function isWanted({ readers }: Backlog, message: Message): boolean {
  return readers.some(({ consumer }) => isTaker(consumer) && (consumer.selector?.matches(message) ?? true));
}

export function* takersOf(broker: Broker): Generator<Consumer> {
  for (const client of broker.clients.values()) {
    for (const consumer of client.consumers.values()) if (isTaker(consumer)) yield consumer;
  }
}

export function onDestination(destination: Destination): FindingSubject {
  return { kind: 'destination', destination };
}

/** The consumer's row while it is open, and those of the first few destinations that it reads. */
export function onConsumer(broker: Broker, { id, client, destination }: Consumer): FindingSubject[] {
  const read = matchingDestinations(broker, destination).slice(0, 5);
  const rows = (read.length > 0 ? read : [{ destination }]).map((state) => onDestination(state.destination));
  return client.consumers.has(id)
    ? [{ kind: 'consumer', connectionId: client.connectionId, consumerId: id }, ...rows]
    : rows;
}

/** Keys of messages that nobody holds, oldest first. */
export function* waitingKeys(backlog: Backlog): Generator<number> {
  const cursor = new Cursor(backlog);
  for (let left = backlog.size - backlog.held.size; left > 0;) {
    const key = cursor.next();
    if (key === undefined) return;
    if (backlog.held.has(key)) continue;
    left--;
    yield key;
  }
}

/** The first messages that nobody holds, without their bodies. */
export function firstWaiting(backlog: Backlog, limit: number): Message[] {
  const messages: Message[] = [];
  for (const key of waitingKeys(backlog)) {
    const head = backlog.loadHead(key);
    if (head && messages.push(head.message) === limit) break;
  }
  return messages;
}
