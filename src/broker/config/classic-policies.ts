import {
  DEAD_LETTER_QUEUE,
  type Destination,
  isAdvisory,
  isTemporary,
  isTopic,
  isWildcard,
  matchesWildcard,
  sameDestination,
  topic,
} from '../../jms/destination';
import {
  type DeadLetterRule,
  DEFAULT_EXPIRY_PERIOD_MS,
  type Feed,
  type Forwarding,
  type RedeliveryRule,
  type RoutingPolicy,
  type VirtualTopic,
} from '../../jms/routing-policy';
import type { PolicyFor } from '../core';
import { CLASSIC_DISPATCH } from './classic-dispatch';

// ActiveMQ Classic's rules for routing, as plain settings, and the policy that they give one destination.

export interface PolicySettings {
  /** With either set, each queue has a dead-letter queue of its own, unless a policy entry gives it a strategy. */
  deadLetterPrefix?: string | undefined;
  deadLetterSuffix?: string | undefined;
}

/** How an individual dead-letter destination is named after the one where the message failed. */
export interface DeadLetterNaming {
  prefix: string;
  suffix: string;
  kind: 'queue' | 'topic';
}

export interface DeadLetterStrategy {
  target:
    | { type: 'shared'; destination: Destination }
    | { type: 'individual'; queues: DeadLetterNaming; topics: DeadLetterNaming; perDurable: boolean }
    | { type: 'discarding' };
  processExpired: boolean;
  processNonPersistent: boolean;
  expirationMs: number;
  source: string | undefined;
}

/** The part of a policy entry that routing reads. */
export interface RoutingEntry extends Partial<
  Pick<RoutingPolicy, 'advisories' | 'advisoriesIncludeBody' | 'removeInactive' | 'expiryPeriodMs'>
> {
  deadLetters?: DeadLetterStrategy | undefined;
}

export type VirtualDestination =
  { type: 'virtual-topic'; rule: VirtualTopic } | { type: 'composite'; name: Destination; forwarding: Forwarding };

/** The rules that do not come from a destination's policy entry. */
export interface BrokerRouting {
  /** The virtual destinations of each interceptor, in the file's order. Without it, the default virtual topic applies. */
  interceptors?: VirtualDestination[][] | undefined;
  /** The strategies of all policy entries, which say what the dead-letter queues are. */
  strategies?: DeadLetterStrategy[] | undefined;
  /** The redelivery plugin. `dropsBy` is its source, if it drops what it does not redeliver. */
  redeliveryFor?:
    ((destination: Destination) => { rule: RedeliveryRule | undefined; dropsBy: string | undefined }) | undefined;
  /** The discarding plugin: returns its source if it drops this destination's dead letters. */
  discardedBy?: ((destination: Destination) => string | undefined) | undefined;
}

const DEFAULT_VIRTUAL_TOPIC: VirtualTopic = {
  name: 'VirtualTopic.>',
  prefix: 'Consumer.*.',
  postfix: '',
  selectorAware: false,
  setOriginalDestination: true,
  source: undefined,
};

const DEFAULT_INTERCEPTORS: VirtualDestination[][] = [[{ type: 'virtual-topic', rule: DEFAULT_VIRTUAL_TOPIC }]];

const DEFAULT_STRATEGY: DeadLetterStrategy = {
  target: { type: 'shared', destination: DEAD_LETTER_QUEUE },
  processExpired: true,
  processNonPersistent: false,
  expirationMs: 0,
  source: undefined,
};

/** The policies of an ActiveMQ Classic with its default configuration. */
export function classicPolicies(settings: PolicySettings): PolicyFor {
  return (destination) => ({ ...CLASSIC_DISPATCH, ...classicRouting(destination, settings, {}, {}) });
}

/** `entry` is the policy entry that applies to the destination. */
export function classicRouting(
  destination: Destination,
  settings: PolicySettings,
  entry: RoutingEntry,
  { interceptors = DEFAULT_INTERCEPTORS, strategies = [], redeliveryFor, discardedBy }: BrokerRouting,
): RoutingPolicy {
  const fromSettings = strategyOf(settings);
  const isPlainQueue = destination.kind === 'queue' && !sameDestination(destination, DEAD_LETTER_QUEUE);
  const strategy = entry.deadLetters ?? (isPlainQueue ? fromSettings : DEFAULT_STRATEGY);
  const rule = deadLetterRule(strategy, destination);
  const dropped = (source: string | undefined) =>
    source === undefined ? undefined : { ...rule, to: undefined, source };
  const discarded = dropped(discardedBy?.(destination));
  const redelivery = redeliveryFor?.(destination);
  const unprocessed = strategy.processExpired ? undefined : dropped(`processExpired="false" of ${strategy.source}`);
  const allVirtualTopics = interceptors.flat().flatMap((each) => (each.type === 'virtual-topic' ? each.rule : []));
  return {
    rejected: dropped(redelivery?.dropsBy) ?? discarded ?? rule,
    expired: discarded ?? unprocessed ?? rule,
    takesDeadLetters: [DEFAULT_STRATEGY, fromSettings, ...strategies].some((each) => isTargetOf(each, destination)),
    // ActiveMQ's client gives up after as many. This is for a client that leaves redelivery to the broker.
    maxDeliveries: 7,
    redelivery: redelivery?.rule,
    ...intercepted(interceptors, destination),
    allVirtualTopics,
    fedBy: destination.kind === 'queue' ? feedsOf(allVirtualTopics, destination.name) : undefined,
    advisories: entry.advisories ?? [],
    advisoriesIncludeBody: entry.advisoriesIncludeBody ?? false,
    removeInactive: isTemporary(destination) ? undefined : entry.removeInactive,
    expiryPeriodMs: entry.expiryPeriodMs ?? DEFAULT_EXPIRY_PERIOD_MS,
  };
}

function strategyOf({
  deadLetterPrefix: prefix = '',
  deadLetterSuffix: suffix = '',
}: PolicySettings): DeadLetterStrategy {
  if (prefix + suffix === '') return DEFAULT_STRATEGY;
  const queues = { prefix, suffix, kind: 'queue' } as const;
  return { ...DEFAULT_STRATEGY, target: { type: 'individual', queues, topics: queues, perDurable: false } };
}

function deadLetterRule(strategy: DeadLetterStrategy, destination: Destination): DeadLetterRule {
  const { target, processNonPersistent: nonPersistent, expirationMs: timeToLiveMs, source } = strategy;
  const rule = { nonPersistent, nonDurable: false, timeToLiveMs, source };
  if (target.type !== 'individual') return { ...rule, to: target.type === 'shared' ? target.destination : undefined };
  const { prefix, suffix, kind } = isTopic(destination) ? target.topics : target.queues;
  const perDurable =
    target.perDurable && isTopic(destination) ? { before: `${prefix}${destination.name}.`, after: suffix } : undefined;
  return { ...rule, to: { kind, name: prefix + destination.name + suffix }, perDurable };
}

function isTargetOf({ target }: DeadLetterStrategy, destination: Destination): boolean {
  if (target.type !== 'individual') return target.type === 'shared' && sameDestination(target.destination, destination);
  const { name } = destination;
  return [target.queues, target.topics].some(
    ({ prefix, suffix, kind }) =>
      kind === destination.kind && prefix + suffix !== '' && name.startsWith(prefix) && name.endsWith(suffix),
  );
}

/**
 * All matching rules of an interceptor apply. A message meets the last interceptor first, and reaches the one before
 * it only if some rule lets it through.
 */
function intercepted(
  interceptors: VirtualDestination[][],
  destination: Destination,
): Pick<RoutingPolicy, 'forwarding' | 'virtualTopics'> {
  const virtualTopics: VirtualTopic[] = [];
  const composites: Forwarding[] = [];
  let keeps: Forwarding['keeps'] = 'always';
  for (const rules of isAdvisory(destination) ? [] : interceptors.toReversed()) {
    const letsThrough = new Set<Forwarding['keeps']>();
    for (const each of rules) {
      if (!matchesWildcard(each.type === 'composite' ? each.name : topic(each.rule.name), destination)) continue;
      if (each.type === 'composite') composites.push(each.forwarding);
      else virtualTopics.push(each.rule);
      letsThrough.add(each.type === 'composite' ? each.forwarding.keeps : 'always');
    }
    if (letsThrough.size === 0 || letsThrough.has('always')) continue;
    keeps = letsThrough.has('unmatched') ? 'unmatched' : 'never';
    if (keeps === 'never') break;
  }
  const forwards = composites.flatMap((each) => each.forwards);
  return { virtualTopics, forwarding: composites[0] && { forwards, keeps, source: composites[0].source } };
}

function feedsOf(rules: VirtualTopic[], queueName: string): Feed[] | undefined {
  const feeds = rules.flatMap((rule) => {
    const name = topicNameIn(queueName, rule);
    if (name === undefined) return [];
    const [named, virtual] = [topic(name), topic(rule.name)];
    // A name whose first part is a wildcard stays a consumer of many queues, unless the rule covers every topic.
    const overlaps = isWildcard(named) && !/^[*>]/.test(name) && matchesWildcard(named, virtual);
    return overlaps || matchesWildcard(virtual, named) ? { topic: named, rule } : [];
  });
  return feeds.length > 0 ? feeds : undefined;
}

/** What stands between the rule's prefix and postfix in a queue's name. In those two, `*` is one part of a name. */
function topicNameIn(queueName: string, { prefix, postfix }: VirtualTopic): string | undefined {
  const pattern = (text: string): string => text.replace(/[^\w*]/g, '\\$&').replaceAll('*', '[^.*>]+');
  return new RegExp(`^${pattern(prefix)}(.+)${pattern(postfix)}$`, 's').exec(queueName)?.[1];
}
