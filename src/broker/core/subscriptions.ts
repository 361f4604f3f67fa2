import type { DurableDefinition } from '../../jms/broker-state';
import { formatDestination, isAdvisory, isTopic, membersOf } from '../../jms/destination';
import { describeDurable, JmsError, noSuchDurable } from '../../jms/errors';
import { isExpired, type Message } from '../../jms/message';
import type { DurableId } from '../../jms/overview';
import { compileSelector } from '../../jms/selector';
import { clear, submitNow } from './change';
import { attachSubscription, ensureNamed, newBacklog } from './destinations';
import { emit } from './events';
import { covers, durableKey, hasPattern, matchingDestinations } from './lookup';
import type { BrokerState, Durable, Subscription } from './model';
import { durableSnapshot } from './snapshots';

export function subscribe(broker: BrokerState, subscription: Subscription): void {
  const rights = broker.connections.get(subscription.connectionId ?? '')?.rights;
  for (const state of matchingDestinations(broker, subscription.topic)) {
    // A wildcard covers only the topics that its user may read.
    if (rights?.allows('read', state.destination) !== false) attachSubscription(subscription, state);
  }
  if (hasPattern(broker, subscription.topic)) broker.wildcardSubscriptions.add(subscription);
}

export function unsubscribe(broker: BrokerState, subscription: Subscription, cause: string): void {
  broker.wildcardSubscriptions.delete(subscription);
  for (const state of subscription.topics) {
    state.subscriptions = state.subscriptions.filter((other) => other !== subscription);
    // There are several advisory topics for every destination, so they exist only while in use.
    if (state.subscriptions.length === 0 && isAdvisory(state.destination)) {
      broker.destinations.topic.delete(state.destination.name);
    }
  }
  clear(broker, subscription.backlog, Infinity, cause);
}

/**
 * Gives a retroactive subscriber the retained message of each of its topics. As in ActiveMQ, a durable subscription
 * that `isNew` first gets the persistent messages that other durable subscriptions still have.
 */
export function replay(broker: BrokerState, subscription: Subscription, isNew: boolean): void {
  const { topic, topics, selector, backlog } = subscription;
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
    covers(broker, topic, message.destination) && !isExpired(message, now) && (selector?.matches(message) ?? true);
  submitNow(broker, {
    sends: { [Symbol.iterator]: earlier },
    route: (message) => (isWanted(message) ? [{ state: undefined, backlogs: [backlog] }] : []),
    origin: 'replay',
  });
}

/** Finds or makes the subscription. As JMS demands, another topic or selector discards the old one's backlog. */
export function ensureDurable(broker: BrokerState, definition: DurableDefinition): Durable {
  const { topic, noLocal } = definition;
  if (!membersOf(topic).every((member) => member.kind === 'topic')) {
    const what = isTopic(topic) ? 'a temporary topic' : formatDestination(topic);
    throw new JmsError('InvalidDestinationException', `A durable subscription needs a topic, not ${what}.`);
  }
  if (membersOf(topic).some(isAdvisory)) {
    throw new JmsError('JMSException', 'Cannot create a durable subscription for an advisory Topic');
  }
  const selector = compileSelector(definition.selector ?? '')?.text ?? null;
  broker.journal.flush();
  const old = broker.durables.get(durableKey(definition));
  if (old) refuseIfOnline(old);
  if (old?.topic.name === topic.name && (old.selector?.text ?? null) === selector && old.noLocal === noLocal)
    return old;

  ensureNamed(broker, topic);
  const id = ++broker.lastBacklogId;
  broker.store.atomically(() => {
    if (old) broker.store.undefine(old.backlog.number);
    broker.store.define(id, { kind: 'durable', ...definition, selector });
  });
  if (old) dropDurable(broker, old, `${formatDestination(topic)}${selector ? ` with selector ${selector}` : ''}`);
  const durable = addDurable(broker, id, { ...definition, selector });
  emit(broker, { type: 'durable-added', durable: durableSnapshot(durable) });
  return durable;
}

/** Adds the subscription in memory only. */
export function addDurable(broker: BrokerState, storedAs: number, definition: DurableDefinition): Durable {
  const { clientId, name, topic, noLocal } = definition;
  const selector = compileSelector(definition.selector ?? '');
  const backlog = newBacklog(broker, { kind: 'durable', clientId, name }, storedAs);
  const durable: Durable = { clientId, name, topic, noLocal, selector, backlog, connectionId: undefined, topics: [] };
  broker.durables.set(durableKey(durable), durable);
  subscribe(broker, durable);
  return durable;
}

export function removeDurable(broker: BrokerState, id: DurableId): void {
  broker.journal.flush();
  const durable = broker.durables.get(durableKey(id));
  if (!durable) throw noSuchDurable(id);
  refuseIfOnline(durable);
  broker.store.atomically(() => broker.store.undefine(durable.backlog.number));
  dropDurable(broker, durable, undefined);
}

function dropDurable(broker: BrokerState, durable: Durable, replacedBy: string | undefined): void {
  const before = durableSnapshot(durable);
  broker.durables.delete(durableKey(durable));
  const cause = replacedBy ? `its subscription was changed to ${replacedBy}` : 'its subscription was removed';
  unsubscribe(broker, durable, cause);
  emit(broker, { type: 'durable-removed', durable: before, replacedBy });
}

function refuseIfOnline(durable: Durable): void {
  if (durable.backlog.readers.length === 0) return;
  throw new JmsError('JMSException', `Durable consumer is in use for ${describeDurable(durable)}.`);
}
