import type {
  BacklogSnapshot,
  ConnectionSnapshot,
  ConsumerSnapshot,
  DestinationCount,
  DestinationSnapshot,
  DurableSnapshot,
  TransactionSnapshot,
} from '../../jms/broker-state';
import { formatDestination, sameDestination } from '../../jms/destination';
import { describeDispatch } from '../../jms/dispatch-policy';
import { describeQueueOptions, NO_OPTIONS } from '../../jms/queue-options';
import { describeRouting } from '../../jms/routing-lines';
import { countConsumers } from './lookup';
import type {
  Backlog,
  BrokerState,
  ConnectionState,
  ConsumerState,
  DestinationState,
  Durable,
  TransactionState,
} from './model';
import { feedsOf } from './virtual-topics';

// Copies of the core's state as plain values, for events and for answers to questions.

export function backlogSnapshot(backlog: Backlog): BacklogSnapshot {
  const { id, size, inFlight, unstored, lastKey } = backlog;
  const inMemory = { messages: backlog.countInMemory, bytes: backlog.bytesInMemory };
  return { id, size, inFlight: inFlight.size, unstored, lastKey, inMemory };
}

export function destinationSnapshot(broker: BrokerState, state: DestinationState): DestinationSnapshot {
  const { destination, owner, backlog, subscriptions, producers, counters, policy } = state;
  const fed = feedsOf(broker, state).length;
  return {
    destination,
    owner: owner?.info,
    backlog: backlog && backlogSnapshot(backlog),
    subscriptions: subscriptions.map((subscription) => subscription.backlog.id),
    consumers: backlog?.readers.length ?? subscriptions.length,
    producers,
    counters: { ...counters },
    feedsQueues: fed > 0,
    passesTo: fed + (policy.forwarding?.forwards.length ?? 0),
    takesDeadLetters: policy.takesDeadLetters,
    policy,
    policyLines: policyLinesOf(state),
  };
}

const policyLines = new WeakMap<DestinationState, string[]>();

/** A destination's policy never changes, and every overview asks for its lines. */
function policyLinesOf(state: DestinationState): string[] {
  let lines = policyLines.get(state);
  if (lines) return lines;
  const options = state.backlog?.options ?? NO_OPTIONS;
  lines = [...describeQueueOptions(options), ...describeRouting(state.policy), ...describeDispatch(state.policy)];
  policyLines.set(state, lines);
  return lines;
}

export function durableSnapshot({ clientId, name, topic, selector, backlog, definition }: Durable): DurableSnapshot {
  const consumers = countConsumers(backlog);
  const shared = definition.shared && { shared: { durable: backlog.durable, consumers } };
  return {
    clientId,
    name,
    topic,
    selector: selector?.text ?? null,
    online: consumers > 0,
    ...shared,
    backlog: backlogSnapshot(backlog),
  };
}

export function consumerSnapshot({ limits }: BrokerState, consumer: ConsumerState): ConsumerSnapshot {
  const { info, subscription, prefetch = 0, deliveries, readers, dispatched, acknowledged } = consumer;
  const pending = readers.reduce((sum, { backlog }) => sum + backlog.size - backlog.inFlight.size, 0);
  return {
    info,
    subscription: subscription?.backlog.id,
    pending,
    prefetch,
    creditInBytes: consumer.prefetch === undefined,
    stoppedAt: consumer.stoppedAt,
    pulling: consumer.pull !== undefined,
    unacknowledged: deliveries.size,
    oldest: deliveries.oldest?.info,
    stoppedAtLimit: pending > 0 && deliveries.size >= limits.unacknowledged ? limits.unacknowledged : undefined,
    buffered: consumer.prefetch === undefined ? deliveries.size : prefetch - consumer.credit,
    dispatched,
    acknowledged,
    maxDeliveries: consumer.redelivery === 'broker' ? consumer.policy.maxDeliveries : undefined,
    hasLooked: readers.some(({ cursor }) => cursor.after > 0),
  };
}

export function connectionSnapshot(
  broker: BrokerState,
  { info, consumers, producers }: ConnectionState,
): ConnectionSnapshot {
  return {
    info,
    consumers: Array.from(consumers.values(), (consumer) => consumerSnapshot(broker, consumer)),
    producers: Array.from(producers.values(), (producer) => producer.info),
  };
}

export function transactionSnapshot(transaction: TransactionState): TransactionSnapshot {
  const { id, connection, xid, preparedAs, begunAt, lastActiveAt, sends, targets, acks, rollbackOnly } = transaction;
  const sources = new Map<string, DestinationCount>();
  let source: DestinationCount | undefined;
  for (const { destination } of acks.map(({ info }) => info)) {
    if (!source || !sameDestination(source.destination, destination)) {
      const name = formatDestination(destination);
      sources.set(name, (source = sources.get(name) ?? { destination, count: 0 }));
    }
    source.count++;
  }
  return {
    id,
    backlog: sends.id,
    connection: connection?.info,
    xa: xid !== undefined,
    prepared: preparedAs !== undefined,
    begunAt,
    lastActiveAt,
    sent: sends.size,
    acknowledged: acks.length,
    sentTo: Array.from(targets.values(), ({ destination, count }) => ({ destination, count })),
    acknowledgedFrom: [...sources.values()],
    rollbackOnly,
  };
}
