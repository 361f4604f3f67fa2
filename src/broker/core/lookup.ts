import type { BacklogId } from '../../jms/broker-state';
import { type Destination, isWildcard, matchesWildcard, membersOf, sameDestination } from '../../jms/destination';
import type { DurableId } from '../../jms/overview';
import type { Backlog, BrokerState, DestinationState, Subscription } from './model';

// Finds destinations, subscriptions and backlogs by name. Nothing here changes them.

export function findDestination(broker: BrokerState, { kind, name }: Destination): DestinationState | undefined {
  return broker.destinations[kind].get(name);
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

/** The existing destinations that a name covers. */
export function matchingDestinations(broker: BrokerState, name: Destination): DestinationState[] {
  const found = membersOf(name).flatMap((member) =>
    isPattern(broker, member)
      ? [...broker.destinations[member.kind].values()].filter((state) => matchesWildcard(member, state.destination))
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
    (each) => covers(broker, each.topic, topic) && mayReceive(broker, each, topic),
  );
}

/** A wildcard subscription gets only the topics that its user may read. */
export function mayReceive(broker: BrokerState, { connectionId }: Subscription, topic: Destination): boolean {
  return broker.connections.get(connectionId ?? '')?.rights?.allows('read', topic) !== false;
}

export function durableKey({ clientId, name }: DurableId): string {
  return JSON.stringify([clientId, name]);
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
