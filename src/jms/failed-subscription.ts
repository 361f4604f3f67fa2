import type { Message } from './message';
import type { DurableId } from './overview';
import { decodeProperties, withProperties } from './properties';
import { string } from './values';

// The embedded broker records on a topic's dead letter which durable subscription failed, so that a retry reaches only
// that one. ActiveMQ records no such thing.

const CLIENT_ID = 'dlqSubscriptionClientId';
const NAME = 'dlqSubscriptionName';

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
