import { type BacklogId, ZERO_TOTALS } from '../../jms/broker-state';
import {
  type Destination,
  formatDestination,
  isAddressWildcard,
  isAdvisory,
  isTemporary,
  isTopic,
  membersOf,
  queue,
} from '../../jms/destination';
import { DestinationDoesNotExist, JmsError } from '../../jms/errors';
import type { QueueOptions } from '../../jms/queue-options';
import { compileSelector } from '../../jms/selector';
import { clear } from './change';
import { forgetIdsOf } from './duplicate-ids';
import { emit } from './events';
import { covers, findDestination, findTarget, isPattern, policyOf, subscriptionsOf } from './lookup';
import { Backlog, type BrokerState, type ConnectionState, type DestinationState, type Subscription } from './model';
import type { DestinationPolicy } from './policy';
import { attachReader } from './readers';
import { passesOn } from './routing';
import type { DestinationDefinition } from './store';
import { addConsumerQueue, feedsOf, removeConsumerQueue } from './virtual-topics';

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

/** Whether the connection may create this destination. The broker itself and the editor always may. */
export function mayCreate(broker: BrokerState, destination: Destination, by: ConnectionState | undefined): boolean {
  if (!by || by.info.own || isTemporary(destination) || isAdvisory(destination)) return true;
  return policyOf(broker, destination, by.defaults).autoCreate !== false;
}

/** Whether the connection means this name as a wildcard in the sense of `matchesAddress`. */
export function meansAddressWildcard(broker: BrokerState, name: Destination, by: ConnectionState | undefined): boolean {
  if (!by || !isAddressWildcard(name) || isAdvisory(name)) return false;
  // The editor must see a wildcard queue that exists, and must not create one.
  if (by.info.own) return broker.wildcardQueues.has(findDestination(broker, name)!);
  // A client has no other syntax than that of the broker it was made for, whatever the configuration.
  return by.defaults?.addressWildcards ?? broker.policyFor(name).addressWildcards ?? false;
}

/** As in ActiveMQ, using destinations creates them. A temporary one then belongs to `by`. All share one write. */
function ensureDestinations(broker: BrokerState, definitions: DestinationDefinition[], by?: ConnectionState): void {
  const missing = new Map<string, { definition: DestinationDefinition; storedAs: number | undefined }>();
  for (const definition of definitions) {
    const { destination, options } = definition;
    if (findDestination(broker, destination)) continue;
    if (!destination.name) throw new JmsError('InvalidDestinationException', 'A destination needs a name.');
    if (!mayCreate(broker, destination, by)) {
      const refusal = `${formatDestination(destination)} does not exist, and the broker's configuration does not let clients create it.`;
      throw new JmsError('InvalidDestinationException', refusal);
    }
    // A bad selector must be refused before it is stored.
    compileSelector(options?.selector ?? '');
    const storedAs = isTemporary(destination) || isAdvisory(destination) ? undefined : ++broker.lastBacklogId;
    missing.set(formatDestination(destination), { definition, storedAs });
  }
  const stored = [...missing.values()].filter(({ storedAs }) => storedAs);
  if (stored.length > 0) {
    // The first message that is stored syncs this too, and until then there is nothing to lose.
    broker.store.withoutSync(() => {
      for (const { definition, storedAs } of stored)
        broker.store.define(storedAs!, { kind: 'destination', ...definition });
    });
  }
  for (const { definition, storedAs } of missing.values()) {
    const { destination } = definition;
    addDestination(broker, definition, storedAs, isTemporary(destination) ? by : undefined);
    emit(broker, { type: 'destination-added', destination, by: by?.info });
  }
}

export function ensureDestination(broker: BrokerState, destination: Destination): DestinationState {
  ensureDestinations(broker, [{ destination }]);
  return findDestination(broker, destination)!;
}

/** Creates the destinations that a name lists without a wildcard, or the wildcard queue that it names. */
export function ensureNamed(
  broker: BrokerState,
  name: Destination,
  by?: ConnectionState,
  options?: QueueOptions,
): void {
  if (meansAddressWildcard(broker, name, by)) {
    if (!isTopic(name)) ensureDestinations(broker, [{ destination: name, options, addressWildcard: true }], by);
    return;
  }
  const named = membersOf(name).filter((member) => !isPattern(broker, member));
  ensureDestinations(
    broker,
    named.map((destination) => ({ destination, options })),
    by,
  );
}

/** Like `ensureDestinations`, for a sender, which creates neither a temporary destination nor a queue for an address. */
export function ensureTargets(
  broker: BrokerState,
  destinations: Destination[],
  by?: ConnectionState,
): DestinationState[] {
  const missing = destinations.filter((destination) => !findTarget(broker, destination));
  const gone = missing.find(isTemporary);
  if (gone) throw new DestinationDoesNotExist(formatDestination(gone));
  ensureDestinations(
    broker,
    missing.map((destination) => ({ destination })),
    by,
  );
  return destinations.map((destination) => findTarget(broker, destination)!);
}

/** Creates a destination that a message is about to be routed to, and all that it can be forwarded to from there. */
export function ensureRoutable(broker: BrokerState, destination: Destination, by?: ConnectionState): DestinationState {
  if (!findTarget(broker, destination)) ensureDestinations(broker, [{ destination }], by);
  const first = findTarget(broker, destination)!;
  ensureForwardTargets(broker, first);
  return first;
}

export function ensureForwardTargets(broker: BrokerState, first: DestinationState): void {
  if (!passesOn(broker, first)) return;
  const reached = new Set([first]);
  for (const state of reached) {
    const { policy } = state;
    for (const { to, onlyIfExists } of [policy.forwarding?.forwards ?? [], policy.unrouted ?? []].flat()) {
      const target = to && (findTarget(broker, to) ?? (onlyIfExists ? undefined : ensureDestination(broker, to)));
      if (target) reached.add(target);
    }
    // A virtual topic's consumer queue can be a composite queue.
    for (const { queue } of feedsOf(broker, state)) if (queue.policy.forwarding) reached.add(queue);
  }
}

function newState(destination: Destination, policy: DestinationPolicy): DestinationState {
  return {
    destination,
    policy,
    policyByDefaults: undefined,
    selector: undefined,
    storedAs: undefined,
    owner: undefined,
    backlog: undefined,
    subscriptions: [],
    retained: undefined,
    producers: 0,
    counters: { ...ZERO_TOTALS, inFlight: 0, uncommitted: 0 },
  };
}

/** Adds the destination in memory only. */
export function addDestination(
  broker: BrokerState,
  { destination, options, addressWildcard }: DestinationDefinition,
  storedAs: number | undefined,
  owner?: ConnectionState,
): DestinationState {
  const policy = broker.policyFor(destination);
  const backlog = isTopic(destination) ? undefined : newBacklog(broker, { kind: 'queue', destination }, storedAs);
  if (backlog && (options ?? policy.queueOptions)) {
    backlog.options = { ...policy.queueOptions, ...options };
    if (backlog.options.address === destination.name) delete backlog.options.address;
  }
  const selector = compileSelector(backlog?.options.selector ?? '');
  const state: DestinationState = { ...newState(destination, policy), selector, storedAs, owner, backlog };
  broker.destinations[destination.kind].set(destination.name, state);
  owner?.temporaries.add(state);
  if (policy.fedBy) addConsumerQueue(broker, state);
  if (backlog?.options.address !== undefined) addToAddress(broker, state, backlog.options.address);
  if (addressWildcard || isAddressWildcard(queue(backlog?.options.address ?? ''))) {
    broker.wildcardQueues.add(state);
  } else if (backlog) {
    for (const consumer of broker.wildcardConsumers) {
      if (covers(broker, consumer.info.destination, destination)) attachReader(broker, consumer, backlog);
    }
  } else {
    for (const subscription of subscriptionsOf(broker, destination, undefined)) attachSubscription(subscription, state);
  }
  return state;
}

function addToAddress(broker: BrokerState, state: DestinationState, name: string): void {
  if (!broker.addresses.has(name)) {
    broker.addresses.set(name, {
      queues: [],
      withoutQueue: newState(queue(name), broker.policyFor(queue(name))),
      turn: 0,
    });
  }
  broker.addresses.get(name)!.queues.push(state);
}

function removeFromAddress(broker: BrokerState, state: DestinationState, name: string): void {
  const address = broker.addresses.get(name)!;
  address.queues = address.queues.filter((other) => other !== state);
  if (address.queues.length === 0) broker.addresses.delete(name);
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
  if (storedAs !== undefined) {
    broker.store.atomically(() => {
      broker.store.undefine(storedAs);
      forgetIdsOf(broker, destination);
    });
  }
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
  removeConsumerQueue(broker, state);
  broker.wildcardQueues.delete(state);
  if (backlog?.options.address !== undefined) removeFromAddress(broker, state, backlog.options.address);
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
