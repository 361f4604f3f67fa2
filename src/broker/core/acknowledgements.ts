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
  if (!transaction) return settle(broker, deliveries, 'acknowledged', done);
  for (const delivery of deliveries) {
    leaveBuffer(broker, delivery);
    delivery.transaction = transaction;
    transaction.acks.push(delivery);
  }
  transaction.lastActiveAt = broker.clock.now();
  emit(broker, { type: 'acknowledged-in-transaction', deliveries, transaction });
  done();
}

/** The client has given up on these. */
export function rejectAll(broker: Broker, range: Delivery[], cause: string, done: Done): void {
  forEach(withoutTransacted(range), (delivery, next) => reject(broker, delivery, cause, next), done);
}

/** These expired in the client's buffer. */
export function expireAll(broker: Broker, range: Delivery[], done: Done): void {
  forEach(withoutTransacted(range), (delivery, next) => expire(broker, delivery, next), done);
}

/** An open transaction decides the fate of what it has acknowledged. */
function withoutTransacted(range: Delivery[]): Delivery[] {
  return range.some(isTransacted) ? range.filter((delivery) => !isTransacted(delivery)) : range;
}

function isTransacted({ transaction }: Delivery): boolean {
  return transaction !== undefined;
}

function forEach(deliveries: Delivery[], start: (delivery: Delivery, done: Done) => void, done: Done): void {
  let left = deliveries.length;
  let failure: Error | undefined;
  if (left === 0) return done();
  for (const delivery of deliveries) {
    start(delivery, (error) => {
      failure ??= error;
      if (--left === 0) done(failure);
    });
  }
}
