import type { ApplicationOverview } from './applications';
import { type Destination, sameDestination } from './destination';
import type { ListenerMethod } from './listeners';

// What any broker can be asked about itself. All of it is safe to pass as JSON.

/** Undefined where the source cannot tell, which is never the same as 0. */
export type Count = number | undefined;

export interface DestinationOverview {
  destination: Destination;
  /** For a queue, includes messages that consumers hold. For a topic it is always 0, as in ActiveMQ. */
  pending: Count;
  enqueued: Count;
  dequeued: Count;
  /** Dispatched to a consumer and not yet acknowledged. */
  held: Count;
  expired: Count;
  /** For a topic, includes durable subscriptions that are offline. */
  consumers: Count;
  producers: Count;
  /** Sent in transactions that are still open. */
  uncommitted: Count;
  /** What a configuration makes different for this destination, as short lines. Absent if nothing. */
  policy?: string[];
  /** How many destinations a composite destination or a virtual topic passes its messages to. Absent if none. */
  passesTo?: number;
  /** Where a composite destination forwards to, and the virtual topics that feed a queue. Absent if none. */
  forwardsTo?: Destination[];
  fedBy?: Destination[];
  /** Present if the broker knows this to be a dead-letter queue. */
  takesDeadLetters?: true;
}

/** Names a durable or shared subscription. A shared one without a client id has ''. */
export interface DurableId {
  clientId: string;
  name: string;
}

/** JMS keeps the names of shared subscriptions that are not durable apart, so such a one is listed with this suffix. */
export const NOT_DURABLE = ' (not durable)';

export interface DurableOverview extends DurableId {
  topic: Destination;
  selector: string | null;
  online: boolean;
  /** Present for a shared subscription. One that is not durable ends with its last consumer. */
  shared?: { durable: boolean; consumers: number } | undefined;
  /** Includes messages that its subscriber holds. */
  backlog: Count;
}

export interface ConsumerOverview {
  id: string;
  destination: Destination;
  selector: string | null;
  subscriptionName: string | null;
  /** Present if the subscription's client id can differ from the connection's. */
  subscriptionClientId?: string | undefined;
  browser: boolean;
  prefetch: Count;
  held: Count;
  /** Set if the Spring add-on has reported it. */
  listener?: ListenerMethod;
}

export interface ClientOverview {
  connectionId: string;
  clientId: string;
  protocol: string;
  address: string;
  userName: string | null;
  connectedAt: number | undefined;
  /** A connection of JMS Workbench itself, not of an application. */
  own: boolean;
  /** On an external broker: the part of its ids that all connections of its process share, if they have one. */
  processId?: string | undefined;
  consumers: ConsumerOverview[];
  /** An anonymous producer has no destination. */
  producers: { id: string; destination: Destination | null }[];
}

/** Advisory topics are left out. A list is undefined where the source cannot tell. */
export interface Overview {
  destinations: DestinationOverview[] | undefined;
  durables: DurableOverview[] | undefined;
  clients: ClientOverview[] | undefined;
  /** Only the embedded broker groups its clients itself. `applicationsOf` gives the applications of any broker. */
  applications?: ApplicationOverview[] | undefined;
  scheduled: Count;
  /** Whether an application has connected since the broker started, if known. */
  everConnected: boolean | undefined;
}

/** What a stop or a restart would discard at this moment. */
export interface StopLoss {
  /** Non-persistent messages in queues and durable subscriptions. */
  nonPersistent: number;
  /** Messages of either delivery mode that wait in temporary queues, or for subscribers that are not durable. */
  temporary: number;
  /** Open transactions, with their uncommitted sends. `own` ones belong to JMS Workbench, in any window. */
  transactions: { own: boolean; sends: number }[];
}

export function findDurable(
  durables: Overview['durables'],
  { clientId, name }: DurableId,
): DurableOverview | undefined {
  return durables?.find((each) => each.clientId === clientId && each.name === name);
}

/** Marks the connection ids that JMS Workbench makes. */
export const OWN_CONNECTION_PREFIX = 'ID:jms-workbench-';

export function findDestination(
  destinations: Overview['destinations'],
  wanted: Destination,
): DestinationOverview | undefined {
  return destinations?.find(({ destination }) => sameDestination(destination, wanted));
}
