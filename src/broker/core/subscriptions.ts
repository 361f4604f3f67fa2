import { type Destination, formatDestination, isAdvisory, isTopic, membersOf } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import type { DurableId } from '../../jms/overview';
import { compileSelector } from '../../jms/selector';
import {
  attachSubscription,
  closeBacklog,
  ensureDestination,
  isPattern,
  matchingDestinations,
  newBacklog,
} from './destinations';
import { emit } from './events';
import type { Broker, Client, Durable, Subscription } from './model';
import type { DurableDefinition } from './store';

/** Creates the destinations that a consumer names outright. */
export function ensureNamed(broker: Broker, name: Destination, client?: Client): void {
  for (const member of membersOf(name)) if (!isPattern(member)) ensureDestination(broker, member, client);
}

export function subscribe(broker: Broker, subscription: Subscription): void {
  for (const state of matchingDestinations(broker, subscription.topic)) attachSubscription(subscription, state);
  if (membersOf(subscription.topic).some(isPattern)) broker.wildcardSubscriptions.add(subscription);
}

export function unsubscribe(broker: Broker, subscription: Subscription, cause: string): void {
  broker.wildcardSubscriptions.delete(subscription);
  for (const state of subscription.topics) {
    state.subscriptions = state.subscriptions.filter((other) => other !== subscription);
    // There are several advisory topics for every destination, so they exist only while in use.
    if (state.subscriptions.length === 0 && isAdvisory(state.destination)) {
      broker.destinations.topic.delete(state.destination.name);
    }
  }
  closeBacklog(broker, subscription.backlog, cause);
}

export function durableKey({ clientId, name }: DurableId): string {
  return JSON.stringify([clientId, name]);
}

export function findDurable(broker: Broker, id: DurableId): Durable {
  const durable = broker.durables.get(durableKey(id));
  if (durable) return durable;
  throw new JmsError('InvalidDestinationException', `No durable subscription exists for ${describe(id)}.`);
}

/** Finds or makes the subscription. As JMS demands, another topic or selector discards the old one's backlog. */
export function ensureDurable(broker: Broker, definition: DurableDefinition): Durable {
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
    if (old) broker.store.undefine(old.backlog.id);
    broker.store.define(id, { kind: 'durable', ...definition, selector });
  });
  if (old) dropDurable(broker, old, `${formatDestination(topic)}${selector ? ` with selector ${selector}` : ''}`);
  const durable = addDurable(broker, id, { ...definition, selector });
  emit(broker, { type: 'durable-added', durable });
  return durable;
}

export function addDurable(broker: Broker, storedAs: number, definition: DurableDefinition): Durable {
  const { clientId, name, topic, noLocal } = definition;
  const durable: Durable = {
    clientId,
    name,
    topic,
    noLocal,
    selector: compileSelector(definition.selector ?? ''),
    backlog: newBacklog(broker, { kind: 'durable', clientId, name }, storedAs),
    connectionId: undefined,
    topics: [],
    consumer: undefined,
  };
  broker.durables.set(durableKey(durable), durable);
  subscribe(broker, durable);
  return durable;
}

export function removeDurable(broker: Broker, id: DurableId): void {
  broker.journal.flush();
  const durable = findDurable(broker, id);
  refuseIfOnline(durable);
  broker.store.atomically(() => broker.store.undefine(durable.backlog.id));
  dropDurable(broker, durable, undefined);
}

function dropDurable(broker: Broker, durable: Durable, replacedBy: string | undefined): void {
  const discarded = durable.backlog.size;
  broker.durables.delete(durableKey(durable));
  const cause = replacedBy ? `its subscription was changed to ${replacedBy}` : 'its subscription was removed';
  unsubscribe(broker, durable, cause);
  emit(broker, { type: 'durable-removed', durable, discarded, replacedBy });
}

function refuseIfOnline(durable: Durable): void {
  if (durable.consumer) throw new JmsError('JMSException', `Durable consumer is in use for ${describe(durable)}.`);
}

function describe({ clientId, name }: DurableId): string {
  return `client id "${clientId}" and subscription name "${name}"`;
}
