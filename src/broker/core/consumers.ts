import { formatDestination, isTemporary, isTopic, membersOf } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { compileSelector } from '../../jms/selector';
import { submit } from './change';
import { Deliveries } from './deliveries';
import { attachReader, findDestination, isPattern, matchingDestinations, newBacklog } from './destinations';
import { endPull, finish } from './dispatch';
import { emit } from './events';
import { giveBack, leaveConsumer, offerAgain, wakeConsumer } from './holds';
import type { Broker, Client, Consumer, ConsumerSettings, Delivery, Outlet, Subscription } from './model';
import { durableKey, ensureDurable, ensureNamed, subscribe, unsubscribe } from './subscriptions';

export function openConsumer(broker: Broker, client: Client, settings: ConsumerSettings, outlet: Outlet): Consumer {
  // A failover client may announce a consumer twice.
  const existing = client.consumers.get(settings.id);
  if (existing) return existing;
  const selector = compileSelector(settings.selector ?? '');
  check(broker, client, settings);
  broker.journal.flush();

  const { destination } = settings;
  const consumer: Consumer = {
    ...settings,
    client,
    selector,
    outlet,
    openedAt: broker.clock.now(),
    readers: [],
    subscription: undefined,
    deliveries: new Deliveries(),
    buffered: 0,
    dispatched: 0,
    acknowledged: 0,
    pull: undefined,
  };
  ensureNamed(broker, destination, client);
  if (isTopic(destination)) {
    consumer.subscription = subscriptionFor(broker, consumer);
    attachReader(broker, consumer, consumer.subscription.backlog);
    if (consumer.retroactive) sendRetained(broker, consumer.subscription);
  } else {
    for (const { backlog } of matchingDestinations(broker, destination)) attachReader(broker, consumer, backlog!);
    if (!consumer.browser && membersOf(destination).some(isPattern)) broker.wildcardConsumers.add(consumer);
  }
  if (consumer.browser && consumer.prefetch > 0) broker.finishing.add(consumer);
  broker.requestTurn();
  client.consumers.set(consumer.id, consumer);
  emit(broker, { type: 'consumer-opened', consumer });
  return consumer;
}

function check(broker: Broker, client: Client, { destination, browser, prefetch }: ConsumerSettings): void {
  const name = formatDestination(destination);
  const invalid = (message: string): JmsError => new JmsError('InvalidDestinationException', message);
  if (prefetch < 0) throw new JmsError('JMSException', `The prefetch size cannot be ${prefetch}.`);
  if (browser && isTopic(destination)) throw invalid(`Only a queue can be browsed, not ${name}.`);
  for (const member of membersOf(destination)) {
    if (isTopic(member) !== isTopic(destination)) throw invalid(`One consumer cannot read queues and topics: ${name}.`);
    const owner = isTemporary(member) && !browser ? findDestination(broker, member)?.owner : undefined;
    if (owner && owner !== client) throw invalid(`Only the connection that created ${name} can consume from it.`);
  }
}

function subscriptionFor(broker: Broker, consumer: Consumer): Subscription {
  const { destination: topic, selector, noLocal, subscriptionName: name } = consumer;
  const { clientId, connectionId } = consumer.client;
  if (name !== null) {
    const durable = ensureDurable(broker, { clientId, name, topic, selector: selector?.text ?? null, noLocal });
    durable.consumer = consumer;
    durable.connectionId = connectionId;
    return durable;
  }
  const backlog = newBacklog(broker, { kind: 'subscriber', consumerId: consumer.id });
  const subscription: Subscription = { topic, selector, noLocal, connectionId, backlog, topics: [] };
  subscribe(broker, subscription);
  return subscription;
}

function sendRetained(broker: Broker, { topics, selector, backlog }: Subscription): void {
  const placements = topics
    .flatMap(({ retained }) => (retained && (selector?.matches(retained) ?? true) ? retained : []))
    .map((message) => ({ message, state: undefined, backlogs: [backlog] }));
  if (placements.length > 0) submit(broker, { placements }, () => {});
}

/** The key of the last message that the application was given, as far as its client says. */
export type LastSeen = number | 'none' | 'unknown';

export function closeConsumer(broker: Broker, consumer: Consumer, lastSeen: LastSeen, cause: string): void {
  broker.journal.flush();
  const { client, subscription, subscriptionName: name } = consumer;
  client.consumers.delete(consumer.id);
  broker.wildcardConsumers.delete(consumer);
  endPull(broker, consumer);
  for (const reader of consumer.readers) {
    const { backlog } = reader;
    backlog.readers = backlog.readers.filter((other) => other !== reader);
    const owned = [...(backlog.groups ?? [])].filter(([, owner]) => owner === reader);
    for (const [group] of owned) backlog.groups?.delete(group);
    // Even with no groups to pass on, an exclusive consumer's successor must be woken.
    offerAgain(broker, backlog, owned.length > 0 ? 0 : Infinity);
  }
  consumer.readers = [];

  const durable = subscription && name !== null && broker.durables.get(durableKey({ clientId: client.clientId, name }));
  if (durable) durable.consumer = undefined;
  else if (subscription) unsubscribe(broker, subscription, 'its subscriber left, and was not durable');

  // This takes apart a bundle that the last one seen lies in.
  if (typeof lastSeen === 'number') consumer.deliveries.get(lastSeen);
  const deliveries = consumer.deliveries.all();
  const seen = countSeen(deliveries, lastSeen, subscription !== undefined);
  for (const [place, delivery] of deliveries.entries()) {
    // What an open transaction has acknowledged waits for that transaction's end.
    if (delivery.transaction) leaveConsumer(broker, delivery);
    else giveBack(broker, delivery, place < seen, cause);
  }
  emit(broker, { type: 'consumer-closed', consumer });
}

/** As ActiveMQ does: an exact match on a queue, and by order of keys on a topic. */
function countSeen(deliveries: Delivery[], lastSeen: LastSeen, topic: boolean): number {
  if (typeof lastSeen === 'string') return lastSeen === 'none' ? 0 : deliveries.length;
  return deliveries.findLastIndex(({ key }) => (topic ? key <= lastSeen : key === lastSeen)) + 1;
}

/** Asks for one message. The broker owns the timer: the client waits until it hears something. */
export function pull(broker: Broker, consumer: Consumer, waitMs: number): void {
  if (consumer.prefetch > 0) return;
  endPull(broker, consumer);
  const timed = waitMs > 0 && waitMs < Infinity;
  consumer.pull = { cancelTimer: timed ? broker.clock.after(waitMs, () => finish(broker, consumer)) : undefined };
  if (waitMs === 0 || consumer.browser) broker.finishing.add(consumer);
  wakeConsumer(broker, consumer);
  broker.requestTurn();
}

export function setPrefetch(broker: Broker, consumer: Consumer, prefetch: number): void {
  if (consumer.browser && consumer.prefetch === 0 && prefetch > 0) broker.finishing.add(consumer);
  consumer.prefetch = Math.max(0, prefetch);
  wakeConsumer(broker, consumer);
}
