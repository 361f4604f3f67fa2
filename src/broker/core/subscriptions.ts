import type { DurableDefinition, SubscriptionDefinition, SubscriptionId } from '../../jms/broker-state';
import {
  type Destination,
  formatDestination,
  isAddressWildcard,
  isAdvisory,
  isTopic,
  matchesAddress,
  membersOf,
} from '../../jms/destination';
import { describeDurable, JmsError, noSuchDurable } from '../../jms/errors';
import { isExpired, type Message } from '../../jms/message';
import type { DurableId } from '../../jms/overview';
import { checkQueueOptions, NO_OPTIONS } from '../../jms/queue-options';
import { compileSelector } from '../../jms/selector';
import { clear, submitNow } from './change';
import { attachSubscription, ensureNamed, meansAddressWildcard, newBacklog } from './destinations';
import { emit } from './events';
import { durableKey, findSubscription, hasPattern, listedId, matchingDestinations, subscriptionCovers } from './lookup';
import type { BrokerState, ConnectionState, Durable, Subscription } from './model';
import { durableSnapshot } from './snapshots';

export function subscribe(broker: BrokerState, subscription: Subscription): void {
  const rights = broker.connections.get(subscription.connectionId ?? '')?.rights;
  const { topic, addressWildcard } = subscription;
  const topics = addressWildcard
    ? [...broker.destinations.topic.values()].filter(({ destination }) => matchesAddress(topic, destination))
    : matchingDestinations(broker, topic);
  for (const state of topics) {
    // A wildcard covers only the topics that its user may read.
    if (state.destination.name === topic.name || rights?.allows('read', state.destination) !== false)
      attachSubscription(subscription, state);
  }
  if (addressWildcard || hasPattern(broker, topic)) broker.wildcardSubscriptions.add(subscription);
}

export function unsubscribe(broker: BrokerState, subscription: Subscription, cause: string): void {
  detach(broker, subscription);
  clear(broker, subscription.backlog, Infinity, cause);
}

function detach(broker: BrokerState, subscription: Subscription): void {
  broker.wildcardSubscriptions.delete(subscription);
  for (const state of subscription.topics) {
    state.subscriptions = state.subscriptions.filter((other) => other !== subscription);
    // There are several advisory topics for every destination, so they exist only while in use.
    if (state.subscriptions.length === 0 && isAdvisory(state.destination)) {
      broker.destinations.topic.delete(state.destination.name);
    }
  }
}

/**
 * Gives a retroactive subscriber the retained message of each of its topics. As in ActiveMQ, a durable subscription
 * that `isNew` first gets the persistent messages that other durable subscriptions still have.
 */
export function replay(broker: BrokerState, subscription: Subscription, isNew: boolean): void {
  const { topics, selector, backlog } = subscription;
  const others = isNew && backlog.durable ? topics.flatMap((state) => state.subscriptions) : [];
  const sources = [...new Set(others)].filter((other) => other.backlog.durable);
  const copies = broker.store.distinct(sources.map((other) => other.backlog));
  const retained = topics.flatMap((state) => state.retained ?? []);
  const extra = retained.filter(({ id }) => !copies.some(({ sequence }) => sequence === id.brokerSequence));
  function* earlier(): Generator<Message> {
    for (const copy of copies) yield broker.store.load(copy.backlog, copy.key)!;
    yield* extra;
  }
  const now = broker.clock.now();
  const isWanted = (message: Message): boolean =>
    subscriptionCovers(broker, subscription, message.destination) &&
    !isExpired(message, now) &&
    (selector?.matches(message) ?? true);
  submitNow(broker, {
    sends: { [Symbol.iterator]: earlier },
    route: (message) => (isWanted(message) ? [{ state: undefined, backlogs: [backlog] }] : []),
    origin: 'replay',
  });
}

function checkTopic(topic: Destination, durable: boolean): void {
  if (!membersOf(topic).every((member) => (durable ? member.kind === 'topic' : isTopic(member)))) {
    const what = isTopic(topic) ? 'a temporary topic' : formatDestination(topic);
    throw new JmsError(
      'InvalidDestinationException',
      `A ${durable ? 'durable' : 'shared'} subscription needs a topic, not ${what}.`,
    );
  }
  if (durable && membersOf(topic).some(isAdvisory)) {
    throw new JmsError('JMSException', 'Cannot create a durable subscription for an advisory Topic');
  }
}

function hasTopicAndSelector(old: Durable, { topic, selector, noLocal }: DurableDefinition): boolean {
  const sameSelector = old.selector?.text === compileSelector(selector ?? '')?.text;
  return old.topic.name === topic.name && sameSelector && old.noLocal === noLocal;
}

/** Finds or makes the subscription. As JMS demands, another topic or selector discards the old one's backlog. */
export function ensureDurable(broker: BrokerState, definition: DurableDefinition): Durable {
  const { topic } = definition;
  checkTopic(topic, true);
  const selector = compileSelector(definition.selector ?? '')?.text ?? null;
  broker.journal.flush();
  const old = broker.durables.get(durableKey(definition));
  if (old) refuseIfOnline(old);
  if (old?.backlog.durable && hasTopicAndSelector(old, definition)) return old;

  if (!definition.addressWildcard) ensureNamed(broker, topic);
  const id = ++broker.lastBacklogId;
  broker.store.atomically(() => {
    if (old) broker.store.undefine(old.backlog.number);
    broker.store.define(id, { kind: 'durable', ...definition, selector });
  });
  const replacedBy = `${formatDestination(topic)}${selector ? ` with selector ${selector}` : ''}`;
  if (old) dropDurable(broker, old, `its subscription was changed to ${replacedBy}`, replacedBy);
  const durable = addDurable(broker, id, { ...definition, selector });
  emit(broker, { type: 'durable-added', durable: durableSnapshot(durable) });
  return durable;
}

function asListed(broker: BrokerState, subscription: SubscriptionDefinition, by?: ConnectionState): DurableDefinition {
  const { topic, selector, noLocal, shared, options } = subscription;
  return {
    ...listedId(subscription),
    topic,
    selector,
    noLocal,
    noLocalByClientId: true,
    shared,
    options: options && checkQueueOptions(options),
    addressWildcard: by ? meansAddressWildcard(broker, topic, by) : isAddressWildcard(topic),
  };
}

/** Creates a subscription that has no consumer yet, unless an equal one exists. */
export function createSubscription(
  broker: BrokerState,
  subscription: SubscriptionDefinition,
  by?: ConnectionState,
): void {
  const { topic, selector, durable } = subscription;
  const definition = asListed(broker, subscription, by);
  checkTopic(topic, durable);
  compileSelector(selector ?? '');
  broker.journal.flush();
  const old = broker.durables.get(durableKey(definition));
  if (old?.backlog.durable === durable && hasTopicAndSelector(old, definition)) return;
  if (old) {
    const other = `${formatDestination(old.topic)}${old.selector ? ` with selector ${old.selector.text}` : ''}`;
    throw new JmsError('JMSException', `The subscription with ${describeDurable(old)} already exists, for ${other}.`);
  }

  if (!definition.addressWildcard) ensureNamed(broker, topic, by);
  const id = durable ? ++broker.lastBacklogId : undefined;
  if (id) broker.store.atomically(() => broker.store.define(id, { kind: 'durable', ...definition }));
  const created = addDurable(broker, id, definition, by?.info.connectionId);
  emit(broker, { type: 'durable-added', durable: durableSnapshot(created) });
}

/** Creates a subscription of a configuration. One that is stored with another definition keeps its messages. */
export function declareSubscription(broker: BrokerState, subscription: SubscriptionDefinition): void {
  const old = findSubscription(broker, subscription);
  if (!old) return createSubscription(broker, subscription);
  const definition = asListed(broker, subscription);
  const stored = { kind: 'durable', ...definition } as const;
  if (JSON.stringify({ kind: 'durable', ...old.definition }) === JSON.stringify(stored)) return;
  const { topic, addressWildcard = false, options = NO_OPTIONS } = definition;
  const selector = compileSelector(definition.selector ?? '');
  if (!addressWildcard) ensureNamed(broker, topic);
  broker.store.atomically(() => broker.store.define(old.backlog.number, stored));
  detach(broker, old);
  old.backlog.options = options;
  subscribe(broker, Object.assign(old, { definition, topic, addressWildcard, selector, topics: [] }));
  emit(broker, { type: 'durable-added', durable: durableSnapshot(old) });
}

/** Adds the subscription in memory only. Without `storedAs` it is not durable. */
export function addDurable(
  broker: BrokerState,
  storedAs: number | undefined,
  definition: DurableDefinition,
  connectionId?: string,
): Durable {
  const { clientId, name, topic, noLocal, addressWildcard = false, options = NO_OPTIONS } = definition;
  const selector = compileSelector(definition.selector ?? '');
  const backlog = newBacklog(broker, { kind: 'durable', clientId, name }, storedAs);
  backlog.options = options;
  const localClientId = definition.noLocalByClientId ? clientId : undefined;
  const durable: Durable = {
    clientId,
    name,
    definition,
    topic,
    addressWildcard,
    noLocal,
    localClientId,
    selector,
    backlog,
    connectionId,
    topics: [],
  };
  broker.durables.set(durableKey(durable), durable);
  subscribe(broker, durable);
  return durable;
}

/** Throws unless the subscription exists and can take another consumer. */
export function subscriptionToJoin(broker: BrokerState, id: SubscriptionId, asBrowser: boolean): Durable {
  const subscription = findSubscription(broker, id);
  if (!subscription) throw noSuchDurable(id);
  if (!subscription.definition.shared && !asBrowser) refuseIfOnline(subscription);
  return subscription;
}

export function removeDurable(broker: BrokerState, id: DurableId): void {
  broker.journal.flush();
  const durable = broker.durables.get(durableKey(id));
  if (!durable) throw noSuchDurable(id);
  refuseIfOnline(durable);
  if (durable.backlog.durable) broker.store.atomically(() => broker.store.undefine(durable.backlog.number));
  dropDurable(broker, durable, 'its subscription was removed');
}

/** Ends a shared subscription that is not durable. */
export function dropShared(broker: BrokerState, subscription: Durable): void {
  dropDurable(broker, subscription, 'its shared subscription had no consumer left, and was not durable');
}

function dropDurable(broker: BrokerState, durable: Durable, cause: string, replacedBy?: string): void {
  const before = durableSnapshot(durable);
  broker.durables.delete(durableKey(durable));
  unsubscribe(broker, durable, cause);
  emit(broker, { type: 'durable-removed', durable: before, replacedBy });
}

function refuseIfOnline(durable: Durable): void {
  if (durable.backlog.readers.length === 0) return;
  throw new JmsError('JMSException', `Durable consumer is in use for ${describeDurable(durable)}.`);
}
