import type { ConfigElement } from '../element';

// The verdicts on the parts of a <policyEntry> that concern dispatch, memory or flow control, and that set no policy here.

const NO_EFFECT: [reason: string, attributes: string[]][] = [
  [
    "It tunes ActiveMQ's use of memory and threads. Here messages move to disk when memory is short.",
    [
      'useCache',
      'cursorMemoryHighWaterMark',
      'minimumMessageSize',
      'reduceMemoryFootprint',
      'optimizedDispatch',
      'lazyDispatch',
      'doOptimzeMessageStorage',
      'optimizeMessageStoreInFlightLimit',
    ],
  ],
  [
    'A send that a failover client repeats is always recognised here.',
    ['enableAudit', 'maxAuditDepth', 'maxQueueAuditDepth', 'maxProducersToAudit'],
  ],
  [
    "It only changes ActiveMQ's log or its statistics in JMX.",
    [
      'blockedProducerWarningInterval',
      'useTopicSubscriptionInflightStats',
      'advancedNetworkStatisticsEnabled',
      'advancedMessageStatisticsEnabled',
    ],
  ],
  [
    'It matters only at a limit on memory or disk. Here a producer is never blocked, and is refused when the disk limit is reached.',
    ['producerFlowControl', 'storeUsageHighWaterMark', 'sendFailIfNoSpace', 'sendFailIfNoSpaceAfterTimeout'],
  ],
];

/** Attributes of which only ActiveMQ's default is implemented. */
const ONLY_DEFAULT: [attribute: string, value: boolean | number, reason: string][] = [
  ['useConsumerPriority', true, 'Consumers of higher priority always go first here.'],
  ['usePrefetchExtension', true, 'A message that the application has received always makes room in its prefetch here.'],
  ['persistJMSRedelivered', false, 'A restart always resets JMSRedelivered here.'],
  ['consumersBeforeDispatchStarts', 0, 'Dispatch always starts with the first consumer here.'],
  ['timeBeforeDispatchStarts', 0, 'Dispatch always starts at once here.'],
];

const CURSOR = 'Pending messages move to disk when memory is short.';
const SAME_ORDER = 'All subscribers always get their messages in the same order here.';
const NETWORKS = 'It only concerns networks of brokers.';
const GROUPS = 'Each group has an owner of its own here, and a queue remembers 10,000.';
const RETAINED = 'A retroactive subscriber gets only the message that was sent with ActiveMQ.Retain.';

/** By child of the entry: the implementations that have no effect, and what holds in place of any other. */
const CHILDREN: Record<string, { noEffect: Record<string, string>; otherwise: string }> = {
  pendingQueuePolicy: {
    noEffect: { storeCursor: CURSOR, vmQueueCursor: CURSOR, fileQueueCursor: CURSOR },
    otherwise: CURSOR,
  },
  pendingDurableSubscriberPolicy: {
    noEffect: { storeDurableSubscriberCursor: CURSOR, vmDurableCursor: CURSOR, fileDurableSubscriberCursor: CURSOR },
    otherwise: CURSOR,
  },
  dispatchPolicy: {
    noEffect: {
      simpleDispatchPolicy: SAME_ORDER,
      roundRobinDispatchPolicy: SAME_ORDER,
      strictOrderDispatchPolicy: SAME_ORDER,
      priorityNetworkDispatchPolicy: NETWORKS,
    },
    otherwise: 'Every subscriber whose selector matches gets a message here.',
  },
  subscriptionRecoveryPolicy: { noEffect: { noSubscriptionRecoveryPolicy: RETAINED }, otherwise: RETAINED },
  messageGroupMapFactory: {
    noEffect: { simpleMessageGroupMapFactory: GROUPS, cachedMessageGroupMapFactory: GROUPS },
    otherwise: GROUPS,
  },
  slowConsumerStrategy: { noEffect: {}, otherwise: 'A slow consumer is never closed here.' },
};

export function judgeTuning(entry: ConfigElement): void {
  for (const [reason, attributes] of NO_EFFECT) entry.noEffect(reason, ...attributes);
  for (const [attribute, usual, reason] of ONLY_DEFAULT) {
    const value = typeof usual === 'boolean' ? entry.boolean(attribute) : entry.integer(attribute);
    if (value !== undefined && value !== usual) entry.missing(reason, attribute);
  }
  for (const [name, { noEffect, otherwise }] of Object.entries(CHILDREN)) {
    const child = entry.child(name);
    const chosen = child?.elements[0]?.name;
    if (chosen === undefined) child?.noEffect('It is empty.');
    else if (Object.hasOwn(noEffect, chosen)) child!.noEffect(noEffect[chosen]!);
    else child!.missing(otherwise);
  }
  entry.child('networkBridgeFilterFactory')?.noEffect(NETWORKS);

  const groups = 'messageGroupMapFactoryType';
  if (entry.string(groups)?.startsWith('bucket')) entry.missing(GROUPS, groups);
  else entry.noEffect(GROUPS, groups);

  if ((entry.bytes('memoryLimit') ?? 0) > 0 && entry.boolean('producerFlowControl') !== false) {
    const reason = 'ActiveMQ can block or refuse a producer at the memoryLimit. Here messages move to disk instead.';
    entry.missing(reason, 'memoryLimit', 'producerFlowControl', 'sendFailIfNoSpace', 'sendFailIfNoSpaceAfterTimeout');
  } else {
    entry.noEffect('Without a limit that blocks producers, it only decides when messages move to disk.', 'memoryLimit');
  }
}
