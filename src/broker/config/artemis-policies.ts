import { DEAD_LETTER_QUEUE as CLASSIC_QUEUE, type Destination, queue, sameDestination } from '../../jms/destination';
import type { Message } from '../../jms/message';
import { hasCoreProperties } from '../../jms/properties';
import type { DeadLetterRule } from '../../jms/routing-policy';
import type { ClientDefaults, DestinationPolicy, PolicyFor } from '../core';
import { CLASSIC_DISPATCH } from './classic-dispatch';
import { classicPolicies, classicRouting, type PolicySettings } from './classic-policies';

// ActiveMQ Artemis's behaviour, as `artemis create` configures it.

const [DEAD_LETTER_QUEUE, EXPIRY_QUEUE] = [queue('DLQ'), queue('ExpiryQueue')];
export const ARTEMIS_QUEUES: Destination[] = [DEAD_LETTER_QUEUE, EXPIRY_QUEUE];

const EVERY_MESSAGE: Omit<DeadLetterRule, 'to'> = {
  nonPersistent: true,
  nonDurable: true,
  timeToLiveMs: 0,
  marksOrigin: true,
  source: undefined,
};

/** Where Artemis differs from Classic. */
export const ARTEMIS_DEFAULTS = {
  prioritized: ['consumer', 'browser', 'subscriber', 'durable subscriber'],
  browsesOnlyWaiting: true,
  browsesLaterArrivals: true,
  keepsGroupAtSequenceOne: true,
  addressWildcards: true,
  maxDeliveries: 10,
  rejected: { ...EVERY_MESSAGE, to: DEAD_LETTER_QUEUE },
  expired: { ...EVERY_MESSAGE, to: EXPIRY_QUEUE },
  duplicateIds: { property: '_AMQ_DUPL_ID', remembered: 20_000 },
} satisfies ClientDefaults;

/** The defaults of the client that sent a message. The store keeps the format of its properties, so a restart knows too. */
export function defaultsOfSender(message: Message): ClientDefaults | undefined {
  return hasCoreProperties(message) ? ARTEMIS_DEFAULTS : undefined;
}

/** Artemis's behaviour for every client. */
export function artemisPolicies(settings: PolicySettings = {}): PolicyFor {
  return (destination) => {
    // Artemis has no virtual topics.
    const routing = classicRouting(destination, settings, {}, { interceptors: [] });
    return withDefaults(destination, { ...CLASSIC_DISPATCH, ...routing }, ARTEMIS_DEFAULTS);
  };
}

/** For each client the behaviour of the broker that it was made for. That is Classic unless it brings other defaults. */
export function policiesByClient(settings: PolicySettings): PolicyFor {
  const classic = classicPolicies(settings);
  return (destination, defaults = {}) => withDefaults(destination, classic(destination), defaults);
}

function withDefaults(
  destination: Destination,
  classic: DestinationPolicy,
  defaults: ClientDefaults,
): DestinationPolicy {
  const policy = { ...classic, ...defaults };
  const isArtemisQueue = ARTEMIS_QUEUES.some((each) => sameDestination(each, destination));
  // The user's dead-letter prefix or suffix holds for every client.
  const own = classic.rejected.to !== CLASSIC_QUEUE && !(isArtemisQueue && defaults.rejected);
  const rejected = own ? { ...policy.rejected, to: classic.rejected.to } : policy.rejected;
  return { ...policy, rejected, takesDeadLetters: classic.takesDeadLetters || isArtemisQueue };
}
