import type { Destination } from '../../../jms/destination';
import type { OptionalAdvisory, RoutingPolicy } from '../../../jms/routing-policy';
import {
  type BrokerRouting,
  classicRouting,
  type DeadLetterStrategy,
  type PolicySettings,
  type RoutingEntry,
} from '../classic-policies';
import type { Support } from '../configuration';
import type { ConfigElement } from '../element';
import { sourceOf } from '../source';
import { readDeadLetterStrategy, readDiscardingPlugin } from './dead-letters';
import type { PolicyEntries } from './policy-entries';
import { readRedeliveryPlugin } from './redelivery';
import { readInterceptors } from './routing-interceptors';

const ADVISORIES: Record<string, OptionalAdvisory> = {
  advisoryForDelivery: 'MessageDelivered',
  advisoryForDispatched: 'MessageDispatched',
  advisoryForConsumed: 'MessageConsumed',
  advisoryForDiscardingMessages: 'MessageDiscarded',
  sendAdvisoryIfNoConsumers: 'NoConsumer',
};

const UNSENT_ADVISORIES: Record<string, string> = {
  advisoryForSlowConsumers: 'The embedded broker sends no advisory about slow consumers.',
  advisoryForFastProducers: 'The embedded broker never slows a producer down, so it sends no advisory about one.',
  advisoryWhenFull: 'The embedded broker has no memory limit for a destination, so it sends no advisory about one.',
};

const DEFAULT_INACTIVE_MS = 60_000;

/** Reads all that decides where messages go: virtual destinations, dead letters, redelivery, advisories and removal. */
export function readRouting(
  broker: ConfigElement,
  entries: PolicyEntries,
  support: Support,
  settings: PolicySettings,
): (destination: Destination) => RoutingPolicy {
  const purgePeriodMs = broker.integer('schedulePeriodForDestinationPurge') ?? 0;
  broker.noEffect('All inactive destinations are removed in one sweep.', 'maxPurgedDestinationsPerSweep');
  const strategies: DeadLetterStrategy[] = [];
  const entryFor = entries.map((element): RoutingEntry => {
    const deadLetters = readDeadLetterStrategy(element);
    if (deadLetters) strategies.push(deadLetters);
    const period = element.integer('expireMessagesPeriod');
    element.noEffect('A sweep expires every overdue message.', 'maxExpirePageSize');
    element.noEffect('The store never holds a duplicate.', 'sendDuplicateFromStoreToDLQ');
    return {
      deadLetters,
      advisories: readAdvisories(element, support),
      advisoriesIncludeBody: element.boolean('includeBodyForAdvisory') ?? false,
      removeInactive: readRemoval(element, purgePeriodMs),
      ...(period !== undefined && { expiryPeriodMs: Math.max(0, period) }),
    };
  });
  const routing: BrokerRouting = {
    strategies,
    interceptors: readInterceptors(broker),
    redeliveryFor: readRedeliveryPlugin(broker, support),
    discardedBy: readDiscardingPlugin(broker),
  };
  return (destination) => classicRouting(destination, settings, entryFor(destination) ?? {}, routing);
}

function readAdvisories(entry: ConfigElement, support: Support): OptionalAdvisory[] {
  if (!support.advisories) {
    const all = Object.keys({ ...ADVISORIES, ...UNSENT_ADVISORIES });
    entry.noEffect('The broker has advisorySupport="false".', ...all);
    return [];
  }
  for (const [attribute, reason] of Object.entries(UNSENT_ADVISORIES)) {
    if (entry.boolean(attribute)) entry.missing(reason, attribute);
  }
  return Object.entries(ADVISORIES).flatMap(([attribute, advisory]) => (entry.boolean(attribute) ? advisory : []));
}

function readRemoval(entry: ConfigElement, checkEveryMs: number): RoutingPolicy['removeInactive'] {
  // ActiveMQ takes both spellings.
  const timeouts = ['inactiveTimeoutBeforeGC', 'inactiveTimoutBeforeGC'];
  const afterMs =
    timeouts.map((name) => entry.integer(name)).findLast((value) => value !== undefined) ?? DEFAULT_INACTIVE_MS;
  entry.noEffect('The embedded broker is in no network of brokers.', 'gcWithNetworkConsumers');
  if (!entry.boolean('gcInactiveDestinations')) {
    entry.noEffect(
      'As in ActiveMQ, it needs gcInactiveDestinations="true".',
      ...timeouts,
      'gcWithOnlyWildcardConsumers',
    );
    return undefined;
  }
  if (checkEveryMs <= 0) {
    const reason = 'As in ActiveMQ, nothing is removed unless <broker> has schedulePeriodForDestinationPurge.';
    entry.noEffect(reason, 'gcInactiveDestinations', ...timeouts, 'gcWithOnlyWildcardConsumers');
    return undefined;
  }
  if (entry.boolean('gcWithOnlyWildcardConsumers')) {
    entry.missing('A wildcard consumer keeps a destination from being removed.', 'gcWithOnlyWildcardConsumers');
  }
  return afterMs > 0 ? { afterMs, checkEveryMs, source: sourceOf(entry) } : undefined;
}
