import {
  checkSingleDestination,
  type Destination,
  formatDestination,
  isTemporary,
  sameDestination,
} from '../../jms/destination';
import { failedDestinationOf, failedSubscriptionOf } from '../../jms/dead-letter';
import { condenseFailureCause, FAILURE_CAUSE } from '../../jms/failure-cause';
import type { Long, Message } from '../../jms/message';
import { decodeProperties, withProperties } from '../../jms/properties';
import { formatValue, type TypedMap } from '../../jms/values';
import { formatSubscription } from '../../jms/wording';

/** The properties that ActiveMQ and Artemis add when they dead-letter a message. */
const DEAD_LETTER_PROPERTY =
  /^(dlqDeliveryFailureCause|dlqFailedDestination|dlqSubscription(ClientId|Name)|original(Expiration|DeliveryMode)|_AMQ_ORIG_\w+|_AMQ_ACTUAL_EXPIRY)$/;

/** The destination that a dead letter came from, if the message records it. */
export function originOf(message: Message): Destination | undefined {
  return failedDestinationOf(message) ?? message.originalDestination ?? undefined;
}

export function describeCause(message: Message): string {
  const cause = decodeProperties(message).get(FAILURE_CAUSE);
  return cause ? condenseFailureCause(formatValue(cause)) : '(the broker recorded no cause)';
}

export function describeOrigin(message: Message): string {
  const [origin, subscription] = [originOf(message), failedSubscriptionOf(message)];
  if (!origin) return '(no origin recorded)';
  return formatDestination(origin) + (subscription ? `, subscription ${formatSubscription(subscription)}` : '');
}

/**
 * The message as its producer sent it: without the properties that dead-lettering added, addressed to where it came
 * from, and with its first expiration. That may have passed, so send it with `withTimeToLiveRestarted`.
 */
export function asFirstSent(message: Message): Message {
  const properties = decodeProperties(message);
  const added = [...properties.keys()].filter((name) => DEAD_LETTER_PROPERTY.test(name));
  const undelivered = { ...message, originalDestination: null, redeliveries: 0 };
  // Not a dead letter, so keep its destination. A copy made for a virtual topic has an original destination too, and
  // sending there would reach other queues.
  if (added.length === 0) return undelivered;
  return {
    ...withProperties(undelivered, Object.fromEntries(added.map((name) => [name, undefined]))),
    destination: originOf(message) ?? message.destination,
    // ActiveMQ makes every dead letter persistent, and marks one that was not.
    persistent: message.persistent && !properties.has('originalDeliveryMode'),
    expiration: originalExpirationOf(properties),
  };
}

/**
 * The expiration from before the message was dead-lettered, or 0 if the broker kept none. A dead letter's own
 * expiration is the dead-letter queue's, not the producer's.
 */
function originalExpirationOf(properties: TypedMap): Long {
  // Artemis keeps only the time at which it found the message expired.
  const kept = properties.get('originalExpiration') ?? properties.get('_AMQ_ACTUAL_EXPIRY');
  // ActiveMQ omits originalExpiration where dead letters expire, but the cause of an expiry still names it.
  const cause = properties.get(FAILURE_CAUSE);
  const digits = kept ? formatValue(kept) : cause && /Message Expired\. Expiration:(\d+)/.exec(formatValue(cause))?.[1];
  if (!digits || !/^\d{1,19}$/.test(digits)) return 0;
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits);
}

/** The message with the time to live that it was sent with, counted from `now`. */
export function withTimeToLiveRestarted(message: Message, now: number): Message {
  const { timestamp, expiration } = message;
  // A bigint is an expiration that is never reached, such as Long.MAX_VALUE.
  if (expiration === 0 || typeof expiration === 'bigint') return message;
  if (timestamp > 0 && expiration > timestamp) {
    return { ...message, timestamp: now, expiration: now + (expiration - timestamp) };
  }
  // The time to live is unknown. An expiration that has passed would only make a dead letter of it again.
  return expiration > now ? message : { ...message, expiration: 0 };
}

/** The message that retries a dead letter. Throws the reason if it cannot be retried. */
export function asRetried(message: Message, deadLetterQueue: Destination, now: number): Message {
  const original = asFirstSent(message);
  const { destination } = original;
  if (sameDestination(destination, deadLetterQueue))
    throw new Error('It does not say where it came from. Move it instead.');
  if (isTemporary(destination)) throw new Error('It came from a temporary destination. Move it instead.');
  checkSingleDestination(destination);
  return withTimeToLiveRestarted(original, now);
}
