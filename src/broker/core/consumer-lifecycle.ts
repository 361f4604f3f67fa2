import { formatDestination, isAdvisory, isTemporary, isTopic, membersOf } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { queueNameOf } from '../../jms/origin';
import { limitOf } from '../../jms/queue-options';
import { compileSelector, type Selector } from '../../jms/selector';
import { Deliveries } from './deliveries';
import { ensureNamed, meansAddressWildcard, newBacklog } from './destinations';
import { cancelPull, dispatchAdvisories } from './dispatch';
import { emit } from './events';
import { releaseGroups } from './groups';
import { leaveConsumer, requestDispatch } from './in-flight';
import { countConsumers, findDestination, hasPattern, isShared, matchingDestinations } from './lookup';
import type {
  Backlog,
  BrokerState,
  ConnectionState,
  ConsumerSettings,
  ConsumerState,
  Durable,
  MessageListener,
  Subscription,
} from './model';
import { pendingLimitOf } from './pending-limit';
import { attachReader, dispatchPolicyFor, prefetchUnder } from './readers';
import { redeliver } from './removal';
import { consumerSnapshot } from './snapshots';
import { dropShared, ensureDurable, replay, subscribe, subscriptionToJoin, unsubscribe } from './subscriptions';

export function openConsumer(
  broker: BrokerState,
  connection: ConnectionState,
  sessionId: number,
  { credit, redelivery, pendingLimit, subscription: subscriptionId, ...settings }: ConsumerSettings,
  listener: MessageListener,
): ConsumerState {
  const { destination, browser } = settings;
  const selector = compileSelector(settings.selector ?? '');
  const asked = 'prefetch' in credit ? credit.prefetch : undefined;
  if (asked !== undefined && asked < 0) throw new JmsError('JMSException', `The prefetch size cannot be ${asked}.`);
  checkDestination(broker, connection, { ...settings, subscription: subscriptionId });
  broker.journal.flush();
  const named = subscriptionId && subscriptionToJoin(broker, subscriptionId, browser);
  const queue = findDestination(broker, destination)?.backlog;
  if (!browser && !connection.info.own) checkMaxConsumers(named?.backlog ?? queue);

  const info = {
    ...settings,
    ...(named && { subscriptionName: named.name, subscriptionClientId: named.clientId }),
    selector: (selector ?? named?.selector)?.text ?? null,
    connection: connection.info,
    openedAt: broker.clock.now(),
  };
  const policy = dispatchPolicyFor(broker, connection, destination);
  const prefetch = asked && prefetchUnder(policy, info, asked);
  const consumer: ConsumerState = {
    info: prefetch === asked ? info : { ...info, prefetchByPolicy: true },
    connection,
    sessionId,
    selector: named || !isTopic(destination) ? selector : undefined,
    listener,
    redelivery,
    policy,
    pendingLimit: Infinity,
    ownPendingLimit: pendingLimit ?? 0,
    browseLeft: policy.browseLimit ?? Infinity,
    prefetch,
    credit: 'prefetch' in credit ? prefetch! : credit.bytes,
    pull: undefined,
    stoppedAt: undefined,
    readers: [],
    subscription: undefined,
    deliveries: new Deliveries(),
    dispatched: 0,
    acknowledged: 0,
  };
  if (!named) ensureNamed(broker, destination, connection);
  const addressWildcard = meansAddressWildcard(broker, destination, connection);
  if (isTopic(destination)) {
    consumer.subscription = named ?? subscriptionFor(broker, consumer, selector, addressWildcard);
    consumer.pendingLimit = pendingLimitOf(consumer);
    attachReader(broker, consumer, consumer.subscription.backlog);
  } else if (addressWildcard) {
    attachReader(broker, consumer, findDestination(broker, destination)!.backlog!);
  } else {
    for (const { backlog } of matchingDestinations(broker, destination)) attachReader(broker, consumer, backlog!);
    if (!browser && hasPattern(broker, destination)) broker.wildcardConsumers.add(consumer);
  }
  if (browser && prefetch !== 0) broker.ending.add(consumer);
  broker.requestTurn();
  connection.consumers.set(settings.id, consumer);
  if (prefetch === 0 && asked !== 0) listener.onPullOnly?.();
  emit(broker, { type: 'consumer-opened', consumer: consumerSnapshot(broker, consumer) });
  if (isAdvisory(destination)) dispatchAdvisories(broker);
  return consumer;
}

function checkDestination(
  broker: BrokerState,
  connection: ConnectionState,
  { destination, browser, subscription }: Pick<ConsumerSettings, 'destination' | 'browser' | 'subscription'>,
): void {
  const name = formatDestination(destination);
  const invalid = (message: string): JmsError => new JmsError('InvalidDestinationException', message);
  if (browser && isTopic(destination) && !subscription) throw invalid(`Only a queue can be browsed, not ${name}.`);
  for (const member of membersOf(destination)) {
    if (isTopic(member) !== isTopic(destination)) throw invalid(`One consumer cannot read queues and topics: ${name}.`);
    const owner = isTemporary(member) && !browser ? findDestination(broker, member)?.owner : undefined;
    if (owner && owner !== connection) throw invalid(`Only the connection that created ${name} can consume from it.`);
  }
}

function checkMaxConsumers(backlog: Backlog | undefined): void {
  const most = limitOf(backlog?.options.maxConsumers);
  if (!backlog || most === Infinity || countConsumers(backlog) < most) return;
  throw new JmsError('JMSException', `The queue ${queueNameOf(backlog.id)} has reached its max-consumers of ${most}.`);
}

function subscriptionFor(
  broker: BrokerState,
  { info, policy }: ConsumerState,
  selector: Selector | undefined,
  addressWildcard: boolean,
): Subscription {
  const { id: consumerId, destination: topic, noLocal, subscriptionName: name } = info;
  const { clientId, connectionId } = info.connection;
  const newestBacklog = broker.lastBacklogId;
  let subscription: Subscription;
  if (name === null) {
    const backlog = newBacklog(broker, { kind: 'subscriber', connectionId, consumerId });
    subscribe(
      broker,
      (subscription = { topic, addressWildcard, selector, noLocal, connectionId, backlog, topics: [] }),
    );
  } else {
    subscription = ensureDurable(broker, {
      clientId,
      name,
      topic,
      selector: info.selector,
      noLocal,
      ...(addressWildcard && { addressWildcard }),
    });
    subscription.connectionId = connectionId;
  }
  if (info.retroactive) replay(broker, subscription, subscription.backlog.number > newestBacklog);
  else if (policy.alwaysRetroactive) replay(broker, subscription, false);
  return subscription;
}

/** The key of the last message that the application was given, as far as its client says. */
export type LastSeen = number | 'none' | 'unknown';

/** Does nothing to a consumer that has already closed. */
export function closeConsumer(broker: BrokerState, consumer: ConsumerState, lastSeen: LastSeen, cause: string): void {
  const { connection, subscription, info } = consumer;
  if (connection.consumers.get(info.id) !== consumer) return;
  broker.journal.flush();
  connection.consumers.delete(info.id);
  broker.wildcardConsumers.delete(consumer);
  cancelPull(broker, consumer);
  const byKey = seenByKey(consumer);
  for (const reader of consumer.readers.splice(0)) {
    const { backlog } = reader;
    backlog.readers = backlog.readers.filter((other) => other !== reader);
    releaseGroups(broker, reader);
    // An exclusive consumer's successor can begin now.
    requestDispatch(broker, backlog);
  }
  if (subscription && !subscription.backlog.durable && subscription.backlog.readers.length === 0) {
    if ('definition' in subscription) dropShared(broker, subscription as Durable);
    else unsubscribe(broker, subscription, 'its subscriber left, and was not durable');
  }
  requeueAll(broker, consumer, lastSeen, cause, byKey);
  for (const delivery of consumer.deliveries.all()) leaveConsumer(broker, delivery);
  const received = lastSeen === 'unknown' ? undefined : lastSeen !== 'none';
  emit(broker, { type: 'consumer-closed', consumer: consumerSnapshot(broker, consumer), received });
}

/** Requeues the consumer's messages, apart from those that wait for the end of the transaction that acknowledged them. */
export function requeueAll(
  broker: BrokerState,
  consumer: ConsumerState,
  lastSeen: LastSeen,
  cause: string,
  byKey = seenByKey(consumer),
): void {
  const deliveries = consumer.deliveries.all();
  const isSeen = (key: number): boolean =>
    typeof lastSeen === 'string' ? lastSeen === 'unknown' : byKey ? key <= lastSeen : key === lastSeen;
  const last = deliveries.findLastIndex(({ info }) => isSeen(info.key));
  for (const [place, delivery] of deliveries.entries()) {
    if (!delivery.transaction) redeliver(broker, delivery, place <= last, cause);
  }
}

/** As in ActiveMQ, a subscriber has seen all keys up to its last. On a queue, a shared subscription or in priority order, the key must match. */
function seenByKey({ subscription, readers }: ConsumerState): boolean {
  return subscription !== undefined && !isShared(subscription) && !readers[0]?.cursor.prioritized;
}
