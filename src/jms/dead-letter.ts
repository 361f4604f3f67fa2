import type { BacklogId } from './broker-state';
import { type Destination, formatDestination } from './destination';
import { FAILURE_CAUSE } from './failure-cause';
import { type Message, redirect } from './message';
import { NO_ORIGIN, originMarks, originOf, queueNameOf } from './origin';
import type { DurableId } from './overview';
import { decodeProperties, withProperties } from './properties';
import { long, string } from './values';

// The embedded broker records on a topic's dead letter which durable subscription failed, so that a retry reaches only
// that one. ActiveMQ records no such thing.

const CLIENT_ID = 'dlqSubscriptionClientId';
const NAME = 'dlqSubscriptionName';
const FAILED_DESTINATION = 'dlqFailedDestination';

export interface DeadLettering {
  to: Destination;
  cause: string;
  from: BacklogId;
  /** The dead letter's own expiration, or 0. */
  expiration: number;
  /** Set if a plain send to the message's destination would reach more than the place where it failed. */
  failedAt: Destination | undefined;
}

/** The message as its dead-letter queue gets it, with ActiveMQ's marks. */
export function asDeadLetter(message: Message, { to, cause, from, expiration, failedAt }: DeadLettering): Message {
  const marks = {
    ...NO_ORIGIN,
    // ActiveMQ omits the original expiration where dead letters expire.
    ...(expiration === 0 && { originalExpiration: long(message.expiration) }),
    ...(!message.persistent && { originalDeliveryMode: string('NON_PERSISTENT') }),
    [FAILURE_CAUSE]: string(cause),
    [FAILED_DESTINATION]: failedAt && string(formatDestination(failedAt)),
  };
  const deadLetter = withProperties({ ...redirect(message, to), persistent: true, expiration, redeliveries: 0 }, marks);
  return withFailedSubscription(deadLetter, from.kind === 'durable' ? from : undefined);
}

/** The message as its dead-letter queue gets it, with Artemis's marks. `address` is where it was sent. */
export function asDeadLetterWithOrigin(
  message: Message,
  { to, from, expiration }: Pick<DeadLettering, 'to' | 'from' | 'expiration'>,
  address: Destination,
  expiredAt: number | undefined,
): Message {
  const marks = { ...originMarks(message, address, queueNameOf(from), expiredAt), [FAILED_DESTINATION]: undefined };
  const deadLetter = withProperties({ ...redirect(message, to), expiration, redeliveries: 0 }, marks);
  return withFailedSubscription(deadLetter, undefined);
}

/** Where a dead letter failed, if it has Artemis's marks, or a composite destination or a virtual topic was involved. */
export function failedDestinationOf(message: Message): Destination | undefined {
  const recorded = decodeProperties(message).get(FAILED_DESTINATION);
  const [, kind, name] = (recorded?.type === 'string' && /^(queue|topic):\/\/(.+)$/s.exec(recorded.value)) || [];
  return name === undefined ? originOf(message)?.destination : { kind: kind as 'queue' | 'topic', name };
}

/** Without a subscription, removes what an earlier failure recorded. */
export function withFailedSubscription(message: Message, subscription: DurableId | undefined): Message {
  return withProperties(message, {
    [CLIENT_ID]: subscription && string(subscription.clientId),
    [NAME]: subscription && string(subscription.name),
  });
}

export function failedSubscriptionOf(message: Message): DurableId | undefined {
  const properties = decodeProperties(message);
  const [clientId, name] = [properties.get(CLIENT_ID), properties.get(NAME)];
  if (clientId?.type !== 'string' || name?.type !== 'string') return originOf(message)?.subscription;
  return { clientId: clientId.value, name: name.value };
}

/** Whether a queue has one of the names that ActiveMQ, Artemis and their users give to dead-letter and expiry queues. */
export function hasDeadLetterName({ kind, name }: Destination): boolean {
  return kind === 'queue' && /(^|[._-])(DL[QA]|dead.?letters?(.?queue)?|Expiry.?Queue)([._-]|$)|^EXP\./i.test(name);
}
