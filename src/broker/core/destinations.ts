import {
  type Destination,
  formatDestination,
  isAdvisory,
  isTemporary,
  isTopic,
  isWildcard,
  matchesWildcard,
  membersOf,
  topic,
} from '../../jms/destination';
import { DestinationDoesNotExist, JmsError } from '../../jms/errors';
import { Backlog } from './backlog';
import { Cursor } from './cursor';
import { emit } from './events';
import { wake } from './holds';
import type { BacklogOwner, Broker, Client, Consumer, Counters, DestinationState, Reader, Subscription } from './model';

export function findDestination(broker: Broker, { kind, name }: Destination): DestinationState | undefined {
  return broker.destinations[kind].get(name);
}

export function allDestinations(broker: Broker): DestinationState[] {
  return Object.values(broker.destinations).flatMap((byName) => [...byName.values()]);
}

const VIRTUAL_QUEUE = /^Consumer\.[^.*>]+\.(VirtualTopic\..+)$/;

/** `Consumer.a.VirtualTopic.>` is not one: it is a single queue, fed by every virtual topic. */
export function isPattern(destination: Destination): boolean {
  return isWildcard(destination) && !(destination.kind === 'queue' && VIRTUAL_QUEUE.test(destination.name));
}

/** Whether a name, which may be a wildcard or a composite, takes in this destination. */
export function covers(name: Destination, destination: Destination): boolean {
  return membersOf(name).some((member) =>
    isPattern(member)
      ? matchesWildcard(member, destination)
      : member.kind === destination.kind && member.name === destination.name,
  );
}

/** The existing destinations that a name takes in. */
export function matchingDestinations(broker: Broker, name: Destination): DestinationState[] {
  const found = membersOf(name).flatMap((member) =>
    isPattern(member)
      ? [...broker.destinations[member.kind].values()].filter((state) => matchesWildcard(member, state.destination))
      : (findDestination(broker, member) ?? []),
  );
  return [...new Set(found)];
}

export function newBacklog(broker: Broker, owner: BacklogOwner, storedAs?: number): Backlog {
  return new Backlog(storedAs ?? ++broker.lastBacklogId, owner, storedAs !== undefined, broker.store, broker.memory);
}

export function newCounters(): Counters {
  const waited = { total: 0, min: Infinity, max: 0 };
  return { enqueued: 0, dequeued: 0, dispatched: 0, expired: 0, enqueuedBytes: 0, waited, held: 0, uncommitted: 0 };
}

/** As in ActiveMQ, using a destination creates it. A temporary one then belongs to `client`. */
export function ensureDestination(broker: Broker, destination: Destination, client?: Client): DestinationState {
  const existing = findDestination(broker, destination);
  if (existing) return existing;
  if (!destination.name) throw new JmsError('InvalidDestinationException', 'A destination needs a name.');
  let storedAs: number | undefined;
  if (!isTemporary(destination) && !isAdvisory(destination)) {
    const id = (storedAs = ++broker.lastBacklogId);
    broker.store.atomically(() => broker.store.define(id, { kind: 'destination', destination }));
  }
  const state = addDestination(broker, destination, storedAs, isTemporary(destination) ? client : undefined);
  emit(broker, { type: 'destination-added', destination, client });
  return state;
}

/** Like `ensureDestination`, but only its owner brings a temporary destination into being. */
export function ensureTarget(broker: Broker, destination: Destination, client?: Client): DestinationState {
  if (isTemporary(destination) && !findDestination(broker, destination)) {
    throw new DestinationDoesNotExist(formatDestination(destination));
  }
  return ensureDestination(broker, destination, client);
}

export function addDestination(
  broker: Broker,
  destination: Destination,
  storedAs: number | undefined,
  owner?: Client,
): DestinationState {
  const backlog = isTopic(destination) ? undefined : newBacklog(broker, { kind: 'queue', destination }, storedAs);
  const state: DestinationState = {
    destination,
    storedAs,
    owner,
    backlog,
    subscriptions: [],
    retained: undefined,
    producers: 0,
    counters: newCounters(),
  };
  broker.destinations[destination.kind].set(destination.name, state);
  owner?.temporaries.add(state);
  if (backlog) {
    const feeder = VIRTUAL_QUEUE.exec(destination.name)?.[1];
    if (feeder) broker.virtualQueues.set(state, topic(feeder));
    for (const consumer of broker.wildcardConsumers) {
      if (covers(consumer.destination, destination)) attachReader(broker, consumer, backlog);
    }
  } else {
    for (const subscription of subscriptionsOf(broker, destination, undefined)) attachSubscription(subscription, state);
  }
  return state;
}

/** Most advisory topics have no state, and only wildcard subscribers can be listening to those. */
export function subscriptionsOf(
  broker: Broker,
  name: Destination,
  state: DestinationState | undefined,
): Subscription[] {
  return state?.subscriptions ?? [...broker.wildcardSubscriptions].filter(({ topic }) => covers(topic, name));
}

export function attachSubscription(subscription: Subscription, state: DestinationState): void {
  state.subscriptions.push(subscription);
  subscription.topics.push(state);
}

export function attachReader(broker: Broker, consumer: Consumer, backlog: Backlog): void {
  const upTo = consumer.browser ? backlog.lastKey : Infinity;
  const reader = { consumer, backlog, cursor: new Cursor(backlog), upTo, groups: 0, allowance: 0 };
  consumer.readers.push(reader);
  placeReader(reader);
  wake(broker, backlog);
}

/**
 * Inserts a reader in ActiveMQ's order of turns, and returns its place: higher priority first, then those that own
 * fewer message groups, and last among its equals.
 */
export function placeReader(reader: Reader): number {
  const { readers } = reader.backlog;
  const { priority } = reader.consumer;
  let place = readers.length;
  for (; place > 0; place--) {
    const other = readers[place - 1]!;
    if ((other.consumer.priority - priority || reader.groups - other.groups) >= 0) break;
  }
  readers.splice(place, 0, reader);
  return place;
}

/** For a topic this includes durable subscriptions that are offline, as in ActiveMQ. */
export function consumerCount(state: DestinationState): number {
  return state.backlog?.readers.length ?? state.subscriptions.length;
}

/** Lets go of a backlog for good, in memory. The caller sees to the store. */
export function closeBacklog(broker: Broker, backlog: Backlog, cause: string): void {
  const count = backlog.size;
  backlog.clear(Infinity);
  if (count > 0) emit(broker, { type: 'cleared', backlog, count, cause });
}

/** Refused while a consumer names it. A wildcard consumer just stops matching it. */
export function deleteDestination(broker: Broker, destination: Destination, client?: Client): void {
  broker.journal.flush();
  const state = findDestination(broker, destination);
  if (!state) return;
  // Request/reply deletes temporary ones all the time, and what arrives for them later is dropped.
  if (!isTemporary(destination)) broker.longWrites.finish();
  const names = state.backlog?.readers.map(({ consumer }) => consumer.destination);
  const users = (names ?? state.subscriptions.map(({ topic }) => topic)).filter((name) =>
    membersOf(name).some((member) => member.name === destination.name),
  );
  if (users.length > 0) {
    const kind = state.backlog ? 'consumer' : 'subscriber or durable subscription';
    throw new JmsError('JMSException', `${formatDestination(destination)} still has a ${kind}, so it is not deleted.`);
  }
  const { storedAs } = state;
  if (storedAs !== undefined) broker.store.atomically(() => broker.store.undefine(storedAs));
  dropDestination(broker, state, 'its destination was deleted', client);
}

export function dropDestination(broker: Broker, state: DestinationState, cause: string, client?: Client): void {
  const { destination, backlog } = state;
  broker.destinations[destination.kind].delete(destination.name);
  broker.virtualQueues.delete(state);
  state.owner?.temporaries.delete(state);
  for (const subscription of state.subscriptions) {
    subscription.topics = subscription.topics.filter((other) => other !== state);
  }
  if (backlog) {
    for (const { consumer } of backlog.readers) {
      consumer.readers = consumer.readers.filter((reader) => reader.backlog !== backlog);
    }
    backlog.readers = [];
    closeBacklog(broker, backlog, cause);
  }
  emit(broker, { type: 'destination-removed', destination, client });
}

/** Removes the messages up to a key, and returns how many those were. It takes no time, however many that is. */
export function purge(broker: Broker, backlog: Backlog, upTo = Infinity): number {
  broker.journal.flush();
  broker.longWrites.finish();
  const { size, owner } = backlog;
  const floor = Math.min(upTo, backlog.lastKey);
  if (size === 0 || floor <= backlog.floor) return 0;
  if (backlog.durable) broker.store.atomically(() => broker.store.discard(backlog.id, floor));
  backlog.clear(floor);
  const count = size - backlog.size;
  const state = owner.kind === 'queue' ? findDestination(broker, owner.destination) : undefined;
  if (state) state.counters.dequeued += count;
  emit(broker, { type: 'cleared', backlog, count, cause: 'it was purged' });
  return count;
}
