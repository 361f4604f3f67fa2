import { type Destination, isTopic } from '../../../jms/destination';
import type { ConsumerKind, DispatchPolicy, PendingLimit } from '../../../jms/dispatch-policy';
import { CLASSIC_DISPATCH } from '../classic-dispatch';
import type { ConfigElement } from '../element';
import { sourceOf } from '../source';
import { judgeTuning } from './dispatch-tuning';
import type { PolicyEntries } from './policy-entries';

/** ActiveMQ's defaults: `maxPageSize` for every queue, and `maxBrowsePageSize` for a queue that an entry matches. */
const PAGE_SIZE = 200;
const BROWSE_LIMIT = 400;

/** The attribute for each kind of consumer, and the client's default prefetch values, which it replaces. */
const PREFETCH: Record<ConsumerKind, { attribute: string; insteadOf: number[] }> = {
  consumer: { attribute: 'queuePrefetch', insteadOf: [1000] },
  browser: { attribute: 'queueBrowserPrefetch', insteadOf: [500] },
  subscriber: { attribute: 'topicPrefetch', insteadOf: [32_767] },
  'durable subscriber': { attribute: 'durableTopicPrefetch', insteadOf: [100, 1000] },
};

const QUEUE_ATTRIBUTES = [
  'queuePrefetch',
  'queueBrowserPrefetch',
  'allConsumersExclusiveByDefault',
  'strictOrderDispatch',
  'maxPageSize',
  'maxBrowsePageSize',
];
const TOPIC_ATTRIBUTES = ['topicPrefetch', 'durableTopicPrefetch', 'alwaysRetroactive'];
const TOPIC_ELEMENTS = ['pendingMessageLimitStrategy', 'messageEvictionStrategy', 'subscriptionRecoveryPolicy'];

export function readDispatch(entries: PolicyEntries): (destination: Destination) => DispatchPolicy {
  const withoutEntry = { queue: { ...CLASSIC_DISPATCH, pageSize: PAGE_SIZE }, topic: CLASSIC_DISPATCH };
  const policiesFor = entries.map((entry, destination) => {
    judgeTuning(entry);
    const policies = { queue: forQueues(entry), topic: forTopics(entry) };
    if (destination && isTopic(destination)) entry.noEffect('ActiveMQ applies it only to queues.', ...QUEUE_ATTRIBUTES);
    else if (destination) {
      const reason = 'ActiveMQ applies it only to topics.';
      entry.noEffect(reason, ...TOPIC_ATTRIBUTES);
      for (const child of entry.children(...TOPIC_ELEMENTS)) child.noEffect(reason);
    }
    return policies;
  });
  return (destination) => (policiesFor(destination) ?? withoutEntry)[isTopic(destination) ? 'topic' : 'queue'];
}

function forQueues(entry: ConfigElement): DispatchPolicy {
  const browseLimit = entry.integer('maxBrowsePageSize') ?? BROWSE_LIMIT;
  return {
    ...CLASSIC_DISPATCH,
    prioritized: entry.boolean('prioritizedMessages') ? ['consumer', 'browser'] : [],
    prefetch: readPrefetch(entry, 'consumer', 'browser'),
    allExclusive: entry.boolean('allConsumersExclusiveByDefault') ?? false,
    roundRobin: !entry.boolean('strictOrderDispatch'),
    pageSize: atLeast(1, entry, 'maxPageSize') ?? PAGE_SIZE,
    browseLimit: browseLimit > 0 ? browseLimit : undefined,
  };
}

function forTopics(entry: ConfigElement): DispatchPolicy {
  const prioritized: ConsumerKind[] = entry.boolean('prioritizedMessages') ? ['durable subscriber'] : [];
  // ActiveMQ's usual cursor for a subscriber that is not durable ignores priorities. Those that a file can name do not.
  const cursor = entry.child('pendingSubscriberPolicy');
  if (prioritized.length === 0) cursor?.noEffect('Pending messages move to disk when memory is short.');
  else if (cursor?.children('vmCursor', 'fileCursor').length) prioritized.push('subscriber');
  return {
    ...CLASSIC_DISPATCH,
    prioritized,
    prefetch: readPrefetch(entry, 'subscriber', 'durable subscriber'),
    alwaysRetroactive: entry.boolean('alwaysRetroactive') ?? false,
    pendingLimit: readPendingLimit(entry),
  };
}

function readPrefetch(entry: ConfigElement, ...kinds: ConsumerKind[]): DispatchPolicy['prefetch'] {
  return Object.fromEntries(
    kinds.map((kind) => {
      const { attribute, insteadOf } = PREFETCH[kind];
      return [kind, { value: atLeast(0, entry, attribute) ?? insteadOf[0], insteadOf }];
    }),
  );
}

function readPendingLimit(entry: ConfigElement): PendingLimit | undefined {
  const strategy = entry.child('pendingMessageLimitStrategy');
  const constant = strategy?.child('constantPendingMessageLimitStrategy');
  const rate = strategy?.child('prefetchRatePendingMessageLimitStrategy');
  const eviction = entry.child('messageEvictionStrategy');
  if (!strategy) eviction?.noEffect('Nothing is evicted without a <pendingMessageLimitStrategy>.');
  const element = constant ?? rate;
  if (!element) return undefined;
  return {
    limit: constant
      ? { messages: constant.integer('limit') ?? -1 }
      : { timesPrefetch: element.decimal('multiplier') ?? 0.5 },
    evict: eviction ? readEviction(eviction) : 'oldest',
    source: sourceOf(element),
  };
}

function readEviction(parent: ConfigElement): PendingLimit['evict'] {
  const oldest = parent.child('oldestMessageEvictionStrategy');
  const lowest = parent.child('oldestMessageWithLowestPriorityEvictionStrategy');
  const unique = parent.child('uniquePropertyMessageEvictionStrategy');
  const reason = 'An expired message is never delivered, and counts as pending until it is removed.';
  (oldest ?? lowest ?? unique)?.noEffect(reason, 'evictExpiredMessagesHighWatermark', 'expiryCheckEnabled');
  const property = unique?.string('propertyName');
  return property ? { superseded: property } : lowest ? 'lowest-priority' : 'oldest';
}

function atLeast(least: number, entry: ConfigElement, attribute: string): number | undefined {
  const value = entry.integer(attribute);
  if (value !== undefined && value < least) throw entry.error(`${attribute} must be at least ${least}.`, attribute);
  return value;
}
