import type { Message } from './message';
import type { DurableId } from './overview';
import { decodeProperties, hasCoreProperties, mayHaveProperty, withProperties } from './properties';
import { string } from './values';

// Artemis's client can send to one subscription of a topic. The message names it in a property until it arrives there,
// so that the choice lasts through a transaction, a delay and a restart.

const SUBSCRIPTION = '_AMQ_FOR_SUBSCRIPTION';
const SUBSCRIPTION_BYTES = Buffer.from(SUBSCRIPTION);

/** Without a subscription, removes the property. */
export function forSubscription(message: Message, subscription?: DurableId): Message {
  return withProperties(message, {
    [SUBSCRIPTION]: subscription && string(JSON.stringify([subscription.clientId, subscription.name])),
  });
}

/** The subscription's client id and name as a JSON array, or undefined if the message is for the whole topic. */
export function onlySubscriptionOf(message: Message): string | undefined {
  if (!hasCoreProperties(message) || !mayHaveProperty(message, SUBSCRIPTION_BYTES)) return undefined;
  const named = decodeProperties(message).get(SUBSCRIPTION);
  return named?.type === 'string' ? named.value : undefined;
}
