import { DEAD_LETTER_QUEUE, type Destination, queue, sameDestination } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import type { Message } from '../../jms/message';
import { withProperties } from '../../jms/properties';
import { long, string } from '../../jms/values';
import { remove, submit } from './change';
import { ensureDestination } from './destinations';
import { emit } from './events';
import { giveBack, leaveConsumer } from './holds';
import type { Done } from './journal';
import type { Broker, Delivery } from './model';
import { redirect } from './routing';
import { RETRY_AFTER_MS } from './store';

// The ways a held message leaves its backlog outside a transaction.

export function settle(broker: Broker, deliveries: Delivery[], outcome: 'acknowledged' | 'deleted', done: Done): void {
  if (!deliveries.some((delivery) => delivery.stored)) {
    remove(broker, deliveries, outcome);
    return done();
  }
  for (const delivery of deliveries) leaveConsumer(broker, delivery);
  submit(broker, { removals: deliveries, outcome }, (error) => {
    if (error) giveBackLater(broker, deliveries, error);
    done(error);
  });
}

export function expire(broker: Broker, delivery: Delivery, done: Done = () => {}): void {
  bury(broker, delivery, 'expired', undefined, done);
}

/** `cause` is the text of the client's exception. */
export function reject(broker: Broker, delivery: Delivery, cause: string, done: Done): void {
  bury(broker, delivery, 'rejected', cause, done);
}

/** Moves the message to the dead-letter queue or, where ActiveMQ would, drops it. */
function bury(
  broker: Broker,
  delivery: Delivery,
  outcome: 'expired' | 'rejected',
  givenCause: string | undefined,
  done: Done,
): void {
  leaveConsumer(broker, delivery);
  const fail = (error: Error): void => {
    giveBackLater(broker, [delivery], error);
    done(error);
  };
  try {
    const message = delivery.backlog.load(delivery.key);
    if (!message) return done();
    const cause = givenCause ?? `java.lang.Throwable: Message Expired. Expiration:${message.expiration}`;
    const movedTo = deadLetterQueueFor(broker, delivery);
    const sends = movedTo ? [asDeadLetter(message, ensureDestination(broker, movedTo).destination, cause)] : [];
    submit(broker, { sends, removals: [delivery], outcome }, (error) => {
      if (error) return fail(error);
      emit(broker, { type: 'dead', delivery, message, outcome, cause, movedTo });
      done();
    });
  } catch (error) {
    fail(error as Error);
  }
}

function deadLetterQueueFor(
  { policy }: Broker,
  { persistent, backlog, destination }: Delivery,
): Destination | undefined {
  if (!persistent || backlog.owner.kind === 'subscriber') return undefined;
  const { deadLetterPrefix = '', deadLetterSuffix = '' } = policy;
  const individual = destination.kind === 'queue' && (deadLetterPrefix || deadLetterSuffix);
  if (sameDestination(destination, DEAD_LETTER_QUEUE)) return undefined;
  return individual ? queue(deadLetterPrefix + destination.name + deadLetterSuffix) : DEAD_LETTER_QUEUE;
}

function asDeadLetter(message: Message, deadLetterQueue: Destination, cause: string): Message {
  const moved = { ...redirect(message, deadLetterQueue), expiration: 0, redeliveries: 0 };
  return withProperties(moved, {
    originalExpiration: long(message.expiration),
    dlqDeliveryFailureCause: string(cause),
  });
}

/** The removal did not reach the disk, so the messages are still there and must come again. */
export function giveBackLater(broker: Broker, deliveries: Delivery[], error: Error): void {
  broker.clock.after(RETRY_AFTER_MS, () => {
    for (const delivery of deliveries) giveBack(broker, delivery, delivery.consumer !== undefined, messageOf(error));
  });
}
