import { requestDispatch } from './in-flight';
import { Cursor } from './message-list';
import type { Backlog, BrokerState, ConsumerState, Reader } from './model';

export function attachReader(broker: BrokerState, consumer: ConsumerState, backlog: Backlog): void {
  // A wildcard covers only the queues that its user may read.
  if (backlog.id.kind === 'queue' && consumer.connection.rights?.allows('read', backlog.id.destination) === false)
    return;
  const upTo = consumer.info.browser ? backlog.lastKey : Infinity;
  const reader = { consumer, backlog, cursor: new Cursor(backlog), upTo, groups: 0, allowance: 0 };
  consumer.readers.push(reader);
  placeReader(reader);
  requestDispatch(broker, backlog);
}

/**
 * Inserts a reader in ActiveMQ's order of turns, and returns its place: higher priority first, then those that own
 * fewer message groups, and last among its equals.
 */
export function placeReader(reader: Reader): number {
  const { readers } = reader.backlog;
  const { priority } = reader.consumer.info;
  const isAhead = (other: Reader): boolean =>
    (other.consumer.info.priority - priority || reader.groups - other.groups) >= 0;
  const place = readers.findLastIndex(isAhead) + 1;
  readers.splice(place, 0, reader);
  return place;
}
