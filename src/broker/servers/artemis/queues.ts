import { splitQualified, subscriptionOf, subscriptionQueueName } from '../../../jms/artemis-names';
import type { SubscriptionId } from '../../../jms/broker-state';
import { type Destination, isComposite, queue, topic } from '../../../jms/destination';
import { JmsError } from '../../../jms/errors';
import type { QueueOptions } from '../../../jms/queue-options';
import { compileSelector } from '../../../jms/selector';
import { BoundedMap } from '../../../system/bounded-map';
import { fromFilter, type Selection, toFilter } from '../../../wire/artemis/filters';
import type { MessageIds } from '../../../wire/artemis/message-ids';
import { checkLength } from '../../../wire/artemis/messages';
import { type Fields, RoutingType } from '../../../wire/artemis/packets';
import type { Broker, Connection, ConsumerSettings } from '../../core';
import { CoreError, ErrorCode, unsupported } from './errors';

type QueueDefinition = Fields<'CreateQueue' | 'CreateSharedQueue'>;
type Source = Pick<ConsumerSettings, 'destination' | 'selector' | 'noLocal' | 'subscriptionName' | 'subscription'>;

/** Where a send goes. With `only`, it goes to just that subscription of the topic. */
export interface Target {
  destination: Destination;
  only: SubscriptionId | undefined;
}

const MANAGEMENT_ADDRESS = 'activemq.management';
/** The property that a last-value queue goes by, unless it names another. */
const LAST_VALUE_KEY = '_AMQ_LVQ_NAME';
/** The filter of the queue that stands for a temporary topic. It matches nothing. */
const TEMPORARY_TOPIC_FILTER = '_AMQX=-1';

/** The client id under which a multicast queue is listed that is not durable, and that the JMS client did not name. */
const CORE_QUEUE_CLIENT_ID = 'Core queue';

const temporaryQueue = (name: string): Destination => ({ kind: 'temp-queue', name });
const temporaryTopic = (name: string): Destination => ({ kind: 'temp-topic', name });

/**
 * Shows JMS destinations and subscriptions to one connection as Artemis's addresses and queues. The client enforces
 * the rules of JMS from these answers, so the counts and filters in them must be exact.
 */
export class Queues {
  /** Set for Artemis's resource adapter, in which all sessions of a message-driven bean read one queue of a topic. */
  isResourceAdapter = false;
  private readonly broker: Broker;
  private readonly connection: Connection;
  private readonly ids: MessageIds;
  /** By name, the queues that the client has made for its plain subscribers. The subscription begins with the consumer. */
  private readonly subscribers = new Map<string, { topic: Destination; filter: string | null; isRead?: true }>();
  /** A client asks about its JMSReplyTo before each reply, and the policy of a name that has no destination is not kept. */
  private readonly autoCreation = new BoundedMap<string, { queue: boolean; topic: boolean }>(100);

  constructor(broker: Broker, connection: Connection, ids: MessageIds) {
    this.broker = broker;
    this.connection = connection;
    this.ids = ids;
  }

  private queueAt(name: string): Destination {
    return this.broker.find.destination(temporaryQueue(name)) ? temporaryQueue(name) : queue(name);
  }

  private topicAt(address: string): Destination {
    return this.broker.find.destination(temporaryTopic(address)) ? temporaryTopic(address) : topic(address);
  }

  private mayAutoCreate(name: string): { queue: boolean; topic: boolean } {
    const { autoCreation, connection } = this;
    if (!autoCreation.has(name))
      autoCreation.set(name, {
        queue: connection.mayAutoCreate(queue(name)),
        topic: connection.mayAutoCreate(topic(name)),
      });
    return autoCreation.get(name)!;
  }

  private subscriptionAt(name: string): ReturnType<Broker['find']['subscription']> {
    const { find } = this.broker;
    return find.subscription(subscriptionOf(name)) ?? find.subscription(nonDurableSubscriptionOf(name));
  }

  /** Null unless exactly one queue or topic has this name. */
  soleDestinationAt(address: string): Destination | null {
    const named = [this.queueAt(splitQualified(address).queue), this.topicAt(address)];
    const found = named.filter((destination) => this.broker.find.destination(destination));
    return found.length === 1 ? found[0]! : null;
  }

  targetOfSend(text: string, routingType: number | undefined): Target {
    const { address, queue: name, qualified } = splitQualified(checkName(text));
    const { find } = this.broker;
    const isQueue = find.destination(this.queueAt(name)) !== undefined;
    // A qualified name means its subscription even in a JMS queue. A new queue of that name would hide the subscription.
    const subscription = qualified && !isQueue ? this.subscriptionAt(name) : undefined;
    if (subscription?.topic.name === address) return { destination: subscription.topic, only: subscription };
    const toQueue =
      routingType === undefined ? isQueue || find.queuesAt(name).length > 0 : routingType === RoutingType.anycast;
    if (toQueue) return { destination: this.queueAt(name), only: undefined };
    return { destination: this.topicAt(address), only: qualified ? subscriptionOf(name) : undefined };
  }

  describeAddress(text: string): Fields<'BindingReply'> {
    const { find } = this.broker;
    const { address, queue: name, qualified } = splitQualified(text);
    const published = this.topicAt(address);
    const queueNames = find.queuesAt(address);
    if (find.destination(this.queueAt(address))) queueNames.push(address);
    const subscriptions = find.destination(published)?.consumers;
    // A client deletes a temporary topic only if the queue that stands for it is the only one listed.
    if (published.kind === 'temp-topic') queueNames.push(address, ...(subscriptions ? [`${address}.subscriber`] : []));
    // A subscription that is named as its topic would pass for the queue of that name.
    else
      queueNames.push(
        ...find
          .subscriptionsOf(published)
          .map(queueNameOfSubscription)
          .filter((each) => each !== address),
      );
    if (qualified && !queueNames.includes(name) && this.describeQueue(text).exists) queueNames.push(name);
    return {
      exists: queueNames.length > 0 || subscriptions !== undefined,
      queueNames,
      autoCreateQueues: this.mayAutoCreate(name).queue,
      autoCreateAddresses: this.mayAutoCreate(address).topic,
      purgeOnNoConsumers: false,
      maxConsumers: -1,
    };
  }

  describeQueue(text: string): Fields<'QueueReply'> {
    const { find } = this.broker;
    const { address, queue: name } = splitQualified(text);
    const missing = {
      exists: false,
      durable: false,
      temporary: false,
      consumers: 0,
      messages: 0,
      filter: null,
      address,
      name,
      autoCreateQueues: this.mayAutoCreate(name).queue,
      autoCreated: false,
      purgeOnNoConsumers: false,
      routingType: RoutingType.multicast,
      maxConsumers: -1,
      options: null,
      // The 2.19 client fails on a null here when it changes a durable subscription.
      configurationManaged: false,
    };
    const existing = { ...missing, exists: true };

    const subscriber = this.subscribers.get(name);
    if (subscriber) return { ...existing, temporary: true, address: subscriber.topic.name, filter: subscriber.filter };
    const destination = this.queueAt(name);
    const anycast = find.destination(destination);
    if (anycast) {
      const { consumers, messages, options } = anycast;
      const temporary = destination.kind === 'temp-queue';
      return {
        ...existing,
        durable: !temporary,
        temporary,
        consumers,
        messages,
        filter: toFilter({ selector: options.selector ?? null, noLocal: false }, '', this.ids),
        address: options.address ?? name,
        routingType: RoutingType.anycast,
        maxConsumers: options.maxConsumers ?? -1,
      };
    }
    if (find.destination(temporaryTopic(name))) return { ...existing, temporary: true, filter: TEMPORARY_TOPIC_FILTER };
    const subscription = this.subscriptionAt(name);
    if (!subscription) return missing;
    const { durable, consumers, messages, clientId } = subscription;
    const filter = toFilter(subscription, clientId, this.ids);
    return { ...existing, durable, consumers, messages, filter, address: subscription.topic.name };
  }

  /** An anycast address has no existence apart from its queues. */
  createAddress({ address, routingTypes }: Fields<'CreateAddress'>): void {
    const name = splitQualified(checkName(address)).address;
    if (routingTypes.includes(RoutingType.multicast)) this.connection.createDestination(this.topicAt(name));
  }

  createQueue(definition: Fields<'CreateQueue'>): void {
    const { filter, temporary, durable, routingType } = definition;
    const { address } = splitQualified(checkName(definition.address));
    const { queue: name } = splitQualified(checkLength(definition.name));
    if (this.describeQueue(name).exists)
      throw new CoreError(ErrorCode.queueExists, `The queue ${name} already exists.`);
    if (routingType === RoutingType.anycast) {
      const destination = temporary ? temporaryQueue(name) : queue(checkName(name));
      const selector = this.selectionOf(filter).selector ?? undefined;
      const options = { ...optionsOf(definition), ...(address !== name && { address }), ...(selector && { selector }) };
      this.connection.createDestination(destination, options);
    } else if (temporary && address === name) {
      this.connection.createDestination(temporaryTopic(name));
    } else if (temporary && !this.isResourceAdapter) {
      this.selectionOf(filter);
      this.subscribers.set(name, { topic: this.topicAt(address), filter });
    } else if (temporary || !durable) {
      // After a reconnect, the JMS client makes a shared subscription again in this way.
      this.subscribe(address, nonDurableSubscriptionOf(name), definition, true);
    } else {
      // Only a durable subscriber of JMS has its queue to itself, and that is named after its connection's client id.
      const id = subscriptionOf(name);
      this.subscribe(address, id, definition, this.isResourceAdapter || id.clientId !== this.connection.info.clientId);
    }
  }

  createSharedQueue(definition: Fields<'CreateSharedQueue'>): void {
    const { address, name, filter } = definition;
    if (definition.routingType === RoutingType.anycast) throw unsupported(`an anycast shared queue, as ${name} is`);
    const old = this.describeQueue(checkLength(name));
    if (!old.exists) return this.subscribe(checkName(address), subscriptionOf(name), definition, true);
    if (old.address === address && old.filter === (filter || null)) return;
    const before = `${old.address}${old.filter === null ? '' : ` with the filter ${old.filter}`}`;
    throw new CoreError(ErrorCode.sharedQueueDiffers, `The subscription ${name} already exists, on ${before}.`);
  }

  private subscribe(address: string, id: SubscriptionId, definition: QueueDefinition, shared: boolean): void {
    this.connection.subscribe({
      ...id,
      ...this.selectionOf(definition.filter),
      topic: this.topicAt(address),
      shared,
      options: optionsOf(definition),
    });
  }

  deleteQueue(text: string): void {
    const { connection, broker } = this;
    const { queue: name } = splitQualified(text);
    if (this.subscribers.delete(name)) return;
    const destination = [this.queueAt(name), temporaryTopic(name)].find((each) => broker.find.destination(each));
    if (destination) return connection.deleteDestination(destination);
    const subscription = this.subscriptionAt(name);
    // The resource adapter deletes a topic's queue after its last consumer, with which it has already gone here.
    if (!subscription && this.isResourceAdapter) return;
    if (!subscription) throw noSuchQueue(name);
    if (subscription.consumers > 0)
      throw new JmsError('IllegalStateException', `The subscription ${name} still has a consumer.`);
    if (subscription.durable) connection.unsubscribe(subscription);
  }

  /** What a consumer of this queue reads. */
  sourceOf(text: string, filter: string | null): Source {
    const { queue: name } = splitQualified(text);
    const own = this.selectionOf(filter);
    const subscriber = this.subscribers.get(name);
    if (subscriber) {
      if (subscriber.isRead) throw unsupported(`a second consumer on the temporary multicast queue ${name}`);
      subscriber.isRead = true;
      // The JMS client puts a subscriber's filter on both its queue and its consumer.
      const ofQueue = this.selectionOf(subscriber.filter);
      const selectors = [...new Set([ofQueue.selector, own.selector])].filter((each) => each !== null);
      const selector = selectors.length > 1 ? `(${selectors.join(') AND (')})` : (selectors[0] ?? null);
      return {
        destination: subscriber.topic,
        selector,
        noLocal: ofQueue.noLocal || own.noLocal,
        subscriptionName: null,
      };
    }
    const destination = this.queueAt(name);
    if (this.broker.find.destination(destination)) return { destination, ...own, subscriptionName: null };
    const subscription = this.subscriptionAt(name);
    if (!subscription) throw noSuchQueue(name);
    const { topic: published, noLocal, name: subscriptionName } = subscription;
    return { destination: published, selector: own.selector, noLocal, subscriptionName, subscription };
  }

  /** Throws if the filter is not a valid selector. */
  private selectionOf(filter: string | null): Selection {
    const selection = fromFilter(filter && checkLength(filter), this.ids);
    compileSelector(selection.selector ?? '');
    return selection;
  }
}

function nonDurableSubscriptionOf(queueName: string): SubscriptionId {
  const id = subscriptionOf(queueName);
  return id.durable ? { clientId: CORE_QUEUE_CLIENT_ID, name: queueName, durable: false } : id;
}

function queueNameOfSubscription(id: SubscriptionId): string {
  return id.clientId === CORE_QUEUE_CLIENT_ID && !id.durable ? id.name : subscriptionQueueName(id);
}

function noSuchQueue(name: string): JmsError {
  return new JmsError('InvalidDestinationException', `The queue ${name} does not exist.`);
}

/** Refuses a name that the other protocols on this broker would read as several destinations. */
function checkName(name: string): string {
  if (name === MANAGEMENT_ADDRESS) throw unsupported(`management by messages to ${MANAGEMENT_ADDRESS}`);
  if (isComposite(queue(checkLength(name))) || /(^|\.)>(\.|$)/.test(name)) {
    const why = 'ActiveMQ Classic reads a comma as a list of destinations, and > as a wildcard';
    throw new JmsError('InvalidDestinationException', `The name ${name} is not supported: ${why}.`);
  }
  return name;
}

/** The options that differ from Artemis's defaults. Throws for one that would change what consumers get, and is not built. */
function optionsOf(definition: QueueDefinition): QueueOptions {
  const { lastValue, lastValueKey, exclusive, nonDestructive, purgeOnNoConsumers, maxConsumers, ringSize } = definition;
  const refused = Object.entries({
    'consumers-before-dispatch': (definition.consumersBeforeDispatch ?? 0) > 0,
    'group-rebalance': definition.groupRebalance,
    'group-first-key': definition.groupFirstKey,
    'enabled=false': definition.enabled === false,
  }).find(([, isSet]) => isSet);
  if (refused) throw unsupported(`the queue option ${refused[0]}, which ${definition.name} has`);
  return {
    ...((lastValue || lastValueKey) && { lastValueKey: lastValueKey ?? LAST_VALUE_KEY }),
    ...(exclusive && { exclusive }),
    ...(nonDestructive && { nonDestructive }),
    ...(purgeOnNoConsumers && { purgeOnNoConsumers }),
    ...((maxConsumers ?? -1) >= 0 && { maxConsumers: maxConsumers! }),
    ...((ringSize ?? -1) >= 0 && { ringSize: ringSize! }),
  };
}
