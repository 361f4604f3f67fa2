import type { BacklogId } from './broker-state';
import type { Destination } from './destination';
import { FAILURE_CAUSE } from './failure-cause';
import { type Message, redirect } from './message';
import type { DurableId } from './overview';
import { decodeProperties, withProperties } from './properties';
import { long, string } from './values';

// The embedded broker records on a topic's dead letter which durable subscription failed, so that a retry reaches only
// that one. ActiveMQ records no such thing.

const CLIENT_ID = 'dlqSubscriptionClientId';
const NAME = 'dlqSubscriptionName';

/** The message as its dead-letter queue gets it, with ActiveMQ's marks. */
export function asDeadLetter(message: Message, to: Destination, cause: string, from: BacklogId): Message {
  const marks = { originalExpiration: long(message.expiration), [FAILURE_CAUSE]: string(cause) };
  const deadLetter = withProperties({ ...redirect(message, to), expiration: 0, redeliveries: 0 }, marks);
  return withFailedSubscription(deadLetter, from.kind === 'durable' ? from : undefined);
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
  if (clientId?.type !== 'string' || name?.type !== 'string') return undefined;
  return { clientId: clientId.value, name: name.value };
}
