import { countOf, isBundle, unbundle } from './bundles';
import { emit } from './events';
import { leaveBuffer, wakeConsumer } from './holds';
import type { Done } from './journal';
import type { Broker, Consumer, Delivery, Transaction } from './model';
import { expire, reject, settle } from './settle';

// What a client can say about the messages it holds.

/** The application has taken everything up to this one, without acknowledging. That widens the window. */
export function noteTaken(broker: Broker, last: Delivery): void {
  for (let at: Delivery | undefined = last; at?.buffered; at = at.previous) leaveBuffer(broker, at);
}

/** A browser's acknowledgements make room, and remove nothing. */
export function noteBrowsed(broker: Broker, consumer: Consumer, count: number): void {
  consumer.buffered = Math.max(0, consumer.buffered - Math.max(1, count));
  wakeConsumer(broker, consumer);
}

/** In a transaction, the messages stay held until it commits. */
export function acknowledge(broker: Broker, range: Delivery[], transaction: Transaction | undefined, done: Done): void {
  const deliveries = withoutTransacted(range);
  if (deliveries.length === 0) return done();
  if (!transaction) {
    return unbundled(broker, deliveries, (singles, next) => settle(broker, singles, 'acknowledged', next), done);
  }
  for (const delivery of deliveries) {
    leaveBuffer(broker, delivery);
    delivery.transaction = transaction;
    transaction.acks.add(delivery);
    transaction.acknowledged += countOf(delivery);
  }
  transaction.lastActiveAt = broker.clock.now();
  emit(broker, { type: 'acknowledged-in-transaction', deliveries, transaction });
  done();
}

/** The client has given up on these. */
export function rejectAll(broker: Broker, range: Delivery[], cause: string, done: Done): void {
  singly(broker, withoutTransacted(range), (delivery, next) => reject(broker, delivery, cause, next), done);
}

/** These expired in the client's buffer. */
export function expireAll(broker: Broker, range: Delivery[], done: Done): void {
  singly(broker, withoutTransacted(range), (delivery, next) => expire(broker, delivery, next), done);
}

/** An open transaction decides the fate of what it has acknowledged. */
export function withoutTransacted(range: Delivery[]): Delivery[] {
  return range.some(isTransacted) ? range.filter((delivery) => !isTransacted(delivery)) : range;
}

function isTransacted({ transaction }: Delivery): boolean {
  return transaction !== undefined;
}

type Start<T> = (item: T, done: Done) => void;

function singly(broker: Broker, deliveries: Delivery[], start: Start<Delivery>, done: Done): void {
  unbundled(broker, deliveries, (singles, next) => forEach(singles, start, next), done);
}

/**
 * Takes bundles apart a few at a time, each lot written before the next, so that memory stays bounded.
 * Nothing comes in between: the client's next command may count on this one.
 */
function unbundled(broker: Broker, deliveries: Delivery[], start: Start<Delivery[]>, done: Done): void {
  if (!deliveries.some(isBundle)) return start(deliveries, done);
  const lots: Delivery[][] = [];
  let count = Infinity;
  for (const delivery of deliveries) {
    if (count >= broker.portions.atOnce.messages) {
      lots.push([]);
      count = 0;
    }
    lots.at(-1)!.push(delivery);
    count += countOf(delivery);
  }
  const startLot: Start<Delivery[]> = (lot, next) => {
    start(lot.flatMap(unbundle), next);
    broker.journal.flush();
  };
  forEach(lots, startLot, done);
}

function forEach<T>(items: T[], start: Start<T>, done: Done): void {
  let left = items.length;
  let failure: Error | undefined;
  if (left === 0) return done();
  for (const item of items) {
    start(item, (error) => {
      failure ??= error;
      if (--left === 0) done(failure);
    });
  }
}
