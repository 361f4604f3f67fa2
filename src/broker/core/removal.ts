import { messageOf } from '../../jms/errors';
import { asDeadLetter } from '../../jms/dead-letter';
import { remove, submit } from './change';
import { ensureDestination } from './destinations';
import { leaveConsumer, requeue } from './in-flight';
import type { Done } from './journal';
import { findDestination } from './lookup';
import type { BrokerState, Delivery } from './model';
import type { DestinationPolicy } from './policy';
import { RETRY_AFTER_MS } from './store';

// How a message that is in flight leaves its backlog outside a transaction.

export function consume(broker: BrokerState, deliveries: Delivery[], done: Done): void {
  remove(broker, deliveries, (error) => {
    if (error) requeueLater(broker, deliveries, error);
    done(error);
  });
}

/**
 * Moves a message to its dead-letter queue or, if its policy gives it none, drops it. `rejection` is the text of the
 * consumer's exception; without one the message has expired.
 */
export function deadLetter(broker: BrokerState, delivery: Delivery, rejection?: string, done: Done = () => {}): void {
  leaveConsumer(broker, delivery);
  const finish: Done = (error) => {
    if (error) requeueLater(broker, [delivery], error);
    done(error);
  };
  try {
    const { backlog, info } = delivery;
    const message = backlog.load(info.key);
    if (!message) return done();
    const cause = rejection ?? `java.lang.Throwable: Message Expired. Expiration:${message.expiration}`;
    const { deadLetterQueue, deadLettersEverything } = policyOf(broker, delivery);
    const kept = deadLetterQueue && (deadLettersEverything || (info.persistent && backlog.id.kind !== 'subscriber'));
    const movedTo = kept ? ensureDestination(broker, deadLetterQueue).destination : undefined;
    const sends = movedTo ? [asDeadLetter(message, movedTo, cause, backlog.id)] : [];
    const outcome = { outcome: rejection === undefined ? 'expired' : 'rejected', message, cause, movedTo } as const;
    submit(broker, { sends, origin: 'dead-letter', removals: [delivery], outcome }, finish);
  } catch (error) {
    finish(error as Error);
  }
}

function policyOf(broker: BrokerState, { info: { destination } }: Delivery): DestinationPolicy {
  return findDestination(broker, destination)?.policy ?? broker.policyFor(destination);
}

/** Requeues a consumer's message. Where the broker redelivers, one that has had its last delivery is rejected instead. */
export function redeliver(broker: BrokerState, delivery: Delivery, seen: boolean, cause: string): void {
  const count = delivery.info.requeues + 1;
  const last = seen && delivery.consumer?.redelivery === 'broker' && count >= policyOf(broker, delivery).maxDeliveries;
  if (!last) return requeue(broker, delivery, seen, cause);
  deadLetter(broker, delivery, `java.lang.Throwable: Delivery[${count}] exceeds redelivery policy limit`);
}

/** The removal did not reach the disk, so the messages are still in their backlog and must be delivered again. */
export function requeueLater(broker: BrokerState, deliveries: Delivery[], error: Error): void {
  broker.clock.after(RETRY_AFTER_MS, () => {
    for (const delivery of deliveries) requeue(broker, delivery, delivery.consumer !== undefined, messageOf(error));
  });
}
