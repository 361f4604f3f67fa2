import { processIdOf } from '../../../jms/application-names';
import { type Destination, type DestinationKind, isAdvisory } from '../../../jms/destination';
import {
  type ClientOverview,
  type DestinationOverview,
  type DurableOverview,
  OWN_CONNECTION_PREFIX,
} from '../../../jms/overview';
import { type CallOptions, ConnectError } from '../../endpoint';
import type { Beans, JolokiaClient } from './client';

// ActiveMQ Classic's MBeans. It rewrites special characters in a bean's name, so names are only ever taken from it.

interface DestinationBean {
  Name: string;
  QueueSize?: number;
  EnqueueCount?: number;
  DequeueCount?: number;
  InFlightCount?: number;
  ExpiredCount?: number;
  ConsumerCount?: number;
  ProducerCount?: number;
}

interface Attached {
  ClientId: string;
  DestinationName: string | null;
  DestinationQueue: boolean;
  DestinationTemporary: boolean;
}

interface ConsumerBean extends Attached {
  ConnectionId: string;
  Active: boolean;
  SubscriptionName: string | null;
  Selector: string | null;
  PendingQueueSize: number;
  DispatchedQueueSize: number;
  PrefetchSize: number;
}

interface ConnectionBean {
  /** Null while the connection is closing. */
  ClientId: string | null;
  RemoteAddress: string | null;
  UserName: string | null;
  /** Newer brokers only. */
  ConnectedTimestamp?: number;
}

const COUNTS = ['EnqueueCount', 'DequeueCount', 'InFlightCount', 'ExpiredCount', 'ConsumerCount', 'ProducerCount'];
const DESTINATION = ['Name', 'QueueSize', ...COUNTS];
const ATTACHED = ['ClientId', 'DestinationName', 'DestinationQueue', 'DestinationTemporary'];
const SIZES = ['PendingQueueSize', 'DispatchedQueueSize', 'PrefetchSize'];
const CONSUMER = [...ATTACHED, 'ConnectionId', 'Active', 'SubscriptionName', 'Selector', ...SIZES];
const CONNECTION = ['ClientId', 'RemoteAddress', 'UserName', 'ConnectedTimestamp'];
const CONNECTIONS = 'connector=clientConnectors,connectorName=*,connectionViewType=clientId,connectionName=*';

/** What exists on the broker, each with the name of its bean. */
export interface Inventory {
  destinations: { bean: string; overview: DestinationOverview }[];
  durables: { bean: string; overview: DurableOverview }[];
  clients: ClientOverview[] | undefined;
}

const keyOf = (bean: string, key: string): string => new RegExp(`[:,]${key}=([^,]*)`).exec(bean)?.[1] ?? '';

/**
 * The bean of the broker that has a client with this id. Without that check, a Jolokia URL of another broker would
 * have us show that one's queues and purge them.
 */
export async function findBroker(client: JolokiaClient, clientId: string, options: CallOptions): Promise<string> {
  const all = 'org.apache.activemq:type=Broker,brokerName=*';
  const [brokers, connections] = await client.read<[object, ConnectionBean]>(
    [
      [all, ['BrokerName']],
      [`${all},${CONNECTIONS}`, ['ClientId']],
    ],
    options,
  );
  const names = Object.keys(brokers);
  if (names.length === 0) {
    throw new ConnectError('protocol', 'Jolokia shows no ActiveMQ Classic broker. Set useJmx="true" in activemq.xml.');
  }
  const own = Object.keys(connections).find((bean) => connections[bean]!.ClientId === clientId);
  const broker = own && names.find((name) => keyOf(name, 'brokerName') === keyOf(own, 'brokerName'));
  if (broker) return broker;
  throw new ConnectError(
    'protocol',
    'Jolokia does not list this connection, so it belongs to another broker or hides connections. Check its URL.',
  );
}

export async function readDestinations(
  client: JolokiaClient,
  broker: string,
  kind: DestinationKind,
  options?: CallOptions,
): Promise<Inventory['destinations']> {
  const [beans] = await client.read<[DestinationBean]>([[destinationsIn(broker, kind), DESTINATION]], options);
  return destinationsOf(kind, beans);
}

export async function readInventory(client: JolokiaClient, broker: string, options?: CallOptions): Promise<Inventory> {
  const [queues, topics, consumers, producers, anonymous, connections, brokers] = await client.read<
    [DestinationBean, DestinationBean, ConsumerBean, Attached, Attached, ConnectionBean, { BrokerId: string }]
  >(
    [
      [destinationsIn(broker, 'queue'), DESTINATION],
      [destinationsIn(broker, 'topic'), DESTINATION],
      [`${broker},endpoint=Consumer,*`, CONSUMER],
      [`${broker},endpoint=Producer,*`, ATTACHED],
      [`${broker},endpoint=dynamicProducer,*`, ['ClientId']],
      [`${broker},${CONNECTIONS}`, CONNECTION],
      ['org.apache.activemq:type=Broker,brokerName=*', ['BrokerId']],
    ],
    options,
  );
  const online = Map.groupBy(
    Object.entries(consumers).filter(([, values]) => values.Active && !isAdvisory(destinationOf(values))),
    ([, values]) => values.ClientId,
  );
  const attached = new Map(
    Object.values(consumers).flatMap((each) => (each.Active ? [[each.ClientId, each.ConnectionId]] : [])),
  );
  const producing = Map.groupBy(Object.entries({ ...producers, ...anonymous }), ([, values]) => values.ClientId);
  // The broker makes the ids of STOMP, MQTT and AMQP connections itself, so those tell nothing of the client's process.
  const brokerProcesses = Object.values(brokers).map(({ BrokerId }) => processIdOf(BrokerId));
  const processOf = (clientId: string): string | undefined => {
    // A connection's bean has no connection id, but the ids of its consumers and producers begin with it.
    const producer = producing.get(clientId)?.[0]?.[0];
    const ids = [attached.get(clientId), producer && keyOf(producer, 'producerId'), clientId];
    return ids.map((id) => id && processIdOf(id)).find((id) => id && !brokerProcesses.includes(id));
  };
  const open = Object.entries(connections).filter(
    (entry): entry is [string, ConnectionBean & { ClientId: string }] => entry[1].ClientId != null,
  );
  return {
    destinations: [...destinationsOf('queue', queues), ...destinationsOf('topic', topics)],
    // The bean of an offline durable subscription reports that it is not durable.
    durables: Object.entries(consumers)
      .filter(([, values]) => values.SubscriptionName)
      .map(([bean, values]) => ({ bean, overview: durableOf(values) })),
    clients: open.map(([bean, values]) => ({
      connectionId: values.ClientId,
      clientId: values.ClientId,
      protocol: keyOf(bean, 'connectorName'),
      address: values.RemoteAddress ?? '',
      userName: values.UserName,
      connectedAt: values.ConnectedTimestamp,
      own: [values.ClientId, online.get(values.ClientId)?.[0]?.[1].ConnectionId].some((id) =>
        id?.startsWith(OWN_CONNECTION_PREFIX),
      ),
      processId: processOf(values.ClientId),
      consumers: (online.get(values.ClientId) ?? []).map(([id, consumer]) => ({
        id: keyOf(id, 'consumerId'),
        destination: destinationOf(consumer),
        selector: consumer.Selector,
        subscriptionName: consumer.SubscriptionName,
        browser: false,
        prefetch: consumer.PrefetchSize,
        held: consumer.DispatchedQueueSize,
      })),
      producers: (producing.get(values.ClientId) ?? []).map(([id, producer]) => ({
        id: keyOf(id, 'producerId'),
        destination: producer.DestinationName ? destinationOf(producer) : null,
      })),
    })),
  };
}

function destinationsIn(broker: string, kind: DestinationKind): string {
  return `${broker},destinationType=${kind === 'queue' ? 'Queue' : 'Topic'},destinationName=*`;
}

function destinationsOf(kind: DestinationKind, beans: Beans<DestinationBean>): Inventory['destinations'] {
  return Object.entries(beans)
    .map(([bean, values]) => ({ bean, overview: countsOf(kind, values) }))
    .filter(({ overview }) => !isAdvisory(overview.destination));
}

function countsOf(kind: DestinationKind, values: DestinationBean): DestinationOverview {
  return {
    destination: { kind, name: values.Name },
    pending: values.QueueSize,
    enqueued: values.EnqueueCount,
    dequeued: values.DequeueCount,
    held: values.InFlightCount,
    expired: values.ExpiredCount,
    consumers: values.ConsumerCount,
    producers: values.ProducerCount,
    uncommitted: undefined,
  };
}

function durableOf(values: ConsumerBean): DurableOverview {
  return {
    clientId: values.ClientId,
    name: values.SubscriptionName ?? '',
    topic: { kind: 'topic', name: values.DestinationName ?? '' },
    selector: values.Selector || null,
    online: values.Active,
    backlog: values.PendingQueueSize + values.DispatchedQueueSize,
  };
}

function destinationOf({ DestinationName, DestinationQueue, DestinationTemporary }: Attached): Destination {
  const kind = DestinationQueue ? 'queue' : 'topic';
  return { kind: DestinationTemporary ? `temp-${kind}` : kind, name: DestinationName ?? '' };
}
