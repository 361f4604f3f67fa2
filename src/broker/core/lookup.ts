import type { BacklogId, SubscriptionId } from '../../jms/broker-state';
import {
  type Destination,
  isWildcard,
  matchesAddress,
  matchesWildcard,
  membersOf,
  sameDestination,
} from '../../jms/destination';
import { type DurableId, NOT_DURABLE } from '../../jms/overview';
import type { Backlog, BrokerState, DestinationState, Durable, Subscription } from './model';
import type { ClientDefaults, DestinationPolicy } from './policy';

// Finds destinations, subscriptions and backlogs by name. Nothing here changes them.

/** The names that the broker's services answer to. Using one creates no destination. */
export const SERVICE_NAME = /^ActiveMQ\.(Statistics\.|Scheduler\.Management)/;

export function findDestination(broker: BrokerState, { kind, name }: Destination): DestinationState | undefined {
  return broker.destinations[kind].get(name);
}

/** What a send to this name meets: its destination, or an address that has only queues of other names. */
export function findTarget(broker: BrokerState, name: Destination): DestinationState | undefined {
  return (
    findDestination(broker, name) ?? (name.kind === 'queue' ? broker.addresses.get(name.name)?.withoutQueue : undefined)
  );
}

/** The address of a queue, which is usually its own name. */
export function addressOf(broker: BrokerState, destination: Destination): string {
  return findDestination(broker, destination)?.backlog?.options.address ?? destination.name;
}

/** The names of the queues at an address, without the queue that has the address's own name. */
export function queuesAt(broker: BrokerState, address: string): string[] {
  return broker.addresses.get(address)?.queues.map(({ destination }) => destination.name) ?? [];
}

/** A destination's policy for a client with these defaults. */
export function policyOf(
  broker: BrokerState,
  name: Destination,
  defaults: ClientDefaults | undefined,
): DestinationPolicy {
  const state = findTarget(broker, name);
  if (!state) return broker.policyFor(name, defaults);
  if (!defaults) return state.policy;
  if (state.policyByDefaults?.defaults !== defaults) {
    state.policyByDefaults = { defaults, policy: broker.policyFor(name, defaults) };
  }
  return state.policyByDefaults.policy;
}

export function isShared(subscription: Subscription | Durable): boolean {
  return 'definition' in subscription && subscription.definition.shared === true;
}

export function countConsumers({ readers }: Backlog): number {
  return readers.filter(({ consumer }) => !consumer.info.browser).length;
}

export function allDestinations(broker: BrokerState): DestinationState[] {
  return Object.values(broker.destinations).flatMap((byName) => [...byName.values()]);
}

/** Whether a name stands for many destinations. `Consumer.a.VirtualTopic.>` does not: it is one queue, fed by many topics. */
export function isPattern(broker: BrokerState, name: Destination): boolean {
  return isWildcard(name) && !broker.policyFor(name).fedBy;
}

export function hasPattern(broker: BrokerState, name: Destination): boolean {
  return membersOf(name).some((member) => isPattern(broker, member));
}

/** Whether a name, which may be a wildcard or a composite, includes this destination. */
export function covers(broker: BrokerState, name: Destination, destination: Destination): boolean {
  return membersOf(name).some((member) =>
    (isPattern(broker, member) ? matchesWildcard : sameDestination)(member, destination),
  );
}

export function subscriptionCovers(broker: BrokerState, subscription: Subscription, topic: Destination): boolean {
  return subscription.addressWildcard
    ? matchesAddress(subscription.topic, topic)
    : covers(broker, subscription.topic, topic);
}

/** The existing destinations that a name covers. A wildcard leaves out wildcard queues, which hold only copies. */
export function matchingDestinations(broker: BrokerState, name: Destination): DestinationState[] {
  const found = membersOf(name).flatMap((member) =>
    isPattern(broker, member)
      ? [...broker.destinations[member.kind].values()].filter(
          (state) => matchesWildcard(member, state.destination) && !broker.wildcardQueues.has(state),
        )
      : (findDestination(broker, member) ?? []),
  );
  return [...new Set(found)];
}

/** Most advisory topics have no state, and only wildcard subscribers can be listening to those. */
export function subscriptionsOf(
  broker: BrokerState,
  topic: Destination,
  state: DestinationState | undefined,
): Subscription[] {
  if (state) return state.subscriptions;
  return [...broker.wildcardSubscriptions].filter(
    (each) => subscriptionCovers(broker, each, topic) && mayReceive(broker, each, topic),
  );
}

/** A wildcard subscription gets only the topics that its user may read. */
export function mayReceive(broker: BrokerState, { connectionId }: Subscription, topic: Destination): boolean {
  return broker.connections.get(connectionId ?? '')?.rights?.allows('read', topic) !== false;
}

export function durableKey({ clientId, name }: DurableId): string {
  return JSON.stringify([clientId, name]);
}

/** The id under which a subscription is kept and listed. */
export function listedId({ clientId, name, durable }: SubscriptionId): DurableId {
  return { clientId, name: durable ? name : name + NOT_DURABLE };
}

export function findSubscription(broker: BrokerState, id: SubscriptionId): Durable | undefined {
  const found = broker.durables.get(durableKey(listedId(id)));
  return found?.backlog.durable === id.durable ? found : undefined;
}

export function findBacklog(broker: BrokerState, id: BacklogId): Backlog | undefined {
  switch (id.kind) {
    case 'queue':
      return findDestination(broker, id.destination)?.backlog;
    case 'durable':
      return broker.durables.get(durableKey(id))?.backlog;
    case 'subscriber':
      return broker.connections.get(id.connectionId)?.consumers.get(id.consumerId)?.subscription?.backlog;
    case 'scheduled':
      return broker.scheduled;
    case 'transaction':
      return broker.transactions.get(id.id)?.sends;
  }
}
