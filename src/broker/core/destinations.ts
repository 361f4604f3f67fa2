import { type BacklogId, ZERO_TOTALS } from '../../jms/broker-state';
import {
  type Destination,
  formatDestination,
  isAdvisory,
  isTemporary,
  isTopic,
  matchesWildcard,
  membersOf,
} from '../../jms/destination';
import { DestinationDoesNotExist, JmsError } from '../../jms/errors';
import { clear } from './change';
import { emit } from './events';
import { covers, findDestination, isPattern, subscriptionsOf } from './lookup';
import { Backlog, type BrokerState, type ConnectionState, type DestinationState, type Subscription } from './model';
import { attachReader } from './readers';
import { passesOn } from './routing';

export function newBacklog(broker: BrokerState, id: BacklogId, storedAs?: number): Backlog {
  const backlog = new Backlog(
    id,
    storedAs ?? ++broker.lastBacklogId,
    storedAs !== undefined,
    broker.store,
    broker.memory,
  );
  backlog.storedEarlier = broker.storedEarlier;
  return backlog;
}

/** As in ActiveMQ, using destinations creates them. A temporary one then belongs to `by`. All share one write. */
function ensureDestinations(
  broker: BrokerState,
  destinations: Destination[],
  by?: ConnectionState,
): DestinationState[] {
  const missing = new Map<string, { destination: Destination; storedAs: number | undefined }>();
  for (const destination of destinations) {
    if (findDestination(broker, destination)) continue;
    if (!destination.name) throw new JmsError('InvalidDestinationException', 'A destination needs a name.');
    const storedAs = isTemporary(destination) || isAdvisory(destination) ? undefined : ++broker.lastBacklogId;
    missing.set(formatDestination(destination), { destination, storedAs });
  }
  const stored = [...missing.values()].filter(({ storedAs }) => storedAs);
  if (stored.length > 0) {
    broker.store.atomically(() => {
      for (const { destination, storedAs } of stored)
        broker.store.define(storedAs!, { kind: 'destination', destination });
    });
  }
  for (const { destination, storedAs } of missing.values()) {
    addDestination(broker, destination, storedAs, isTemporary(destination) ? by : undefined);
    emit(broker, { type: 'destination-added', destination, by: by?.info });
  }
  return destinations.map((destination) => findDestination(broker, destination)!);
}

export function ensureDestination(
  broker: BrokerState,
  destination: Destination,
  by?: ConnectionState,
): DestinationState {
  return findDestination(broker, destination) ?? ensureDestinations(broker, [destination], by)[0]!;
}

/** Creates the destinations that a name lists without a wildcard. */
export function ensureNamed(broker: BrokerState, name: Destination, by?: ConnectionState): void {
  ensureDestinations(
    broker,
    membersOf(name).filter((member) => !isPattern(broker, member)),
    by,
  );
}

/** Like `ensureDestinations`, for a sender, which cannot create a temporary destination. */
export function ensureTargets(
  broker: BrokerState,
  destinations: Destination[],
  by?: ConnectionState,
): DestinationState[] {
  const gone = destinations.find((destination) => isTemporary(destination) && !findDestination(broker, destination));
  if (gone) throw new DestinationDoesNotExist(formatDestination(gone));
  return ensureDestinations(broker, destinations, by);
}

/** Creates a destination that a message is about to be routed to, and all that it can be forwarded to from there. */
export function ensureRoutable(broker: BrokerState, destination: Destination, by?: ConnectionState): DestinationState {
  const first = ensureDestination(broker, destination, by);
  ensureForwardTargets(broker, first);
  return first;
}

export function ensureForwardTargets(broker: BrokerState, first: DestinationState): void {
  if (!passesOn(first)) return;
  const reached = new Set([first]);
  for (const { destination, policy } of reached) {
    for (const { to } of policy.forwarding?.forwards ?? []) reached.add(ensureDestination(broker, to));
    // A virtual topic's consumer queue can be a composite queue.
    for (const queue of policy.virtualTopics.length > 0 ? broker.consumerQueues : []) {
      const { forwarding, fedBy } = queue.policy;
      if (forwarding && fedBy!.some(({ topic }) => matchesWildcard(topic, destination))) reached.add(queue);
    }
  }
}

/** Adds the destination in memory only. */
export function addDestination(
  broker: BrokerState,
  destination: Destination,
  storedAs: number | undefined,
  owner?: ConnectionState,
): DestinationState {
  const backlog = isTopic(destination) ? undefined : newBacklog(broker, { kind: 'queue', destination }, storedAs);
  const state: DestinationState = {
    destination,
    policy: broker.policyFor(destination),
    storedAs,
    owner,
    backlog,
    subscriptions: [],
    retained: undefined,
    producers: 0,
    counters: { ...ZERO_TOTALS, inFlight: 0, uncommitted: 0 },
  };
  broker.destinations[destination.kind].set(destination.name, state);
  owner?.temporaries.add(state);
  if (state.policy.fedBy) broker.consumerQueues.add(state);
  if (backlog) {
    for (const consumer of broker.wildcardConsumers) {
      if (covers(broker, consumer.info.destination, destination)) attachReader(broker, consumer, backlog);
    }
  } else {
    for (const subscription of subscriptionsOf(broker, destination, undefined)) attachSubscription(subscription, state);
  }
  return state;
}

export function attachSubscription(subscription: Subscription, topic: DestinationState): void {
  topic.subscriptions.push(subscription);
  subscription.topics.push(topic);
}

/** Returns whether the destination existed. A consumer that names it prevents this; one with a wildcard does not. */
export function deleteDestination(broker: BrokerState, destination: Destination, by?: ConnectionState): boolean {
  broker.journal.flush();
  const state = findDestination(broker, destination);
  if (!state) return false;
  const { backlog, subscriptions, storedAs } = state;
  const names =
    backlog?.readers.map(({ consumer }) => consumer.info.destination) ?? subscriptions.map(({ topic }) => topic);
  if (names.flatMap(membersOf).some(({ name }) => name === destination.name)) {
    const kind = backlog ? 'consumer' : 'subscriber or durable subscription';
    throw new JmsError('JMSException', `${formatDestination(destination)} still has a ${kind}, so it is not deleted.`);
  }
  if (storedAs !== undefined) broker.store.atomically(() => broker.store.undefine(storedAs));
  dropDestination(broker, state, 'its destination was deleted', by);
  return true;
}

/** Removes the destination in memory only. */
export function dropDestination(
  broker: BrokerState,
  state: DestinationState,
  cause: string,
  by?: ConnectionState,
  explanation?: string,
): void {
  const { destination, backlog } = state;
  broker.destinations[destination.kind].delete(destination.name);
  broker.consumerQueues.delete(state);
  state.owner?.temporaries.delete(state);
  for (const subscription of state.subscriptions) {
    subscription.topics = subscription.topics.filter((other) => other !== state);
  }
  if (backlog) {
    for (const { consumer } of backlog.readers.splice(0)) {
      consumer.readers = consumer.readers.filter((reader) => reader.backlog !== backlog);
    }
    clear(broker, backlog, Infinity, cause);
  }
  emit(broker, { type: 'destination-removed', destination, by: by?.info, explanation });
}

/** Removes the messages up to a key, and returns their number. Their rows are deleted in the background. */
export function purge(broker: BrokerState, backlog: Backlog, upTo: number): number {
  const last = Math.min(upTo, backlog.lastKey);
  if (backlog.size === 0 || last <= backlog.purgedUpTo) return 0;
  if (backlog.durable) broker.store.atomically(() => broker.store.discard(backlog.number, last));
  const count = clear(broker, backlog, last, 'it was purged');
  if (backlog.id.kind === 'queue') findDestination(broker, backlog.id.destination)!.counters.dequeued += count;
  return count;
}
