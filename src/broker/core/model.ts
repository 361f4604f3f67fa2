import type { Destination, DestinationKind } from '../../jms/destination';
import type { Message, MessageId } from '../../jms/message';
import type { DurableId } from '../../jms/overview';
import type { Selector } from '../../jms/selector';
import type { Backlog } from './backlog';
import type { Bundle } from './bundles';
import type { Cancel, Clock } from './clock';
import type { Cursor } from './cursor';
import type { Deliveries } from './deliveries';
import type { Listeners } from './events';
import type { Gates } from './gates';
import type { Journal } from './journal';
import type { LongWrites } from './long-writes';
import type { Memory } from './memory';
import type { Store, Xid } from './store';

// The broker's state as plain data. The other files of the core are the functions that change it.

export interface Broker {
  readonly clock: Clock;
  readonly store: Store;
  readonly policy: Policy;
  readonly portions: Portions;
  readonly journal: Journal;
  readonly longWrites: LongWrites;
  readonly memory: Memory;
  /** The connection id in messages that the broker makes itself. */
  readonly id: string;
  gates: Gates;
  readonly listeners: Listeners;
  /** Told of what a listener throws. */
  readonly onFault: (error: Error) => void;
  /** Each may answer a message in place of a destination, and then returns true. */
  readonly services: ((client: Client, message: Message) => boolean)[];

  readonly destinations: Record<DestinationKind, Map<string, DestinationState>>;
  /** Queues named `Consumer.<name>.VirtualTopic.…`, with the topic or wildcard that feeds each. */
  readonly virtualQueues: Map<DestinationState, Destination>;
  /** Those with a wildcard, which take in destinations made later. */
  readonly wildcardConsumers: Set<Consumer>;
  readonly wildcardSubscriptions: Set<Subscription>;
  /** By `durableKey`. */
  readonly durables: Map<string, Durable>;
  readonly scheduled: Backlog;
  /** By connection id. */
  readonly clients: Map<string, Client>;
  /** Open and prepared, by id. */
  readonly transactions: Map<string, Transaction>;

  /** Backlogs that may have something to dispatch in the next turn. */
  awake: Set<Backlog>;
  /** Browsers and pulls that end as soon as nothing is left to look at. */
  readonly finishing: Set<Consumer>;
  requestTurn(): void;
  lastKey: number;
  lastBacklogId: number;
  lastOwnSequence: number;
  /** Whether an application has connected since the start. */
  everConnected: boolean;
}

export interface Policy {
  /** With either set, each queue has a dead-letter queue of its own. */
  deadLetterPrefix?: string | undefined;
  deadLetterSuffix?: string | undefined;
  /** What every client must log in with. Without it any login is accepted. */
  login?: { userName: string; password: string } | undefined;
}

/** How huge transactions are cut up. */
export interface Portions {
  /** A transaction within both is written in one commit of the store. */
  atOnce: { messages: number; bytes: number };
  /** What a larger one writes in a turn, in small messages. */
  slice: number;
  /** How many holds make a bundle. */
  bundle: { shortest: number; longest: number };
}

export interface DestinationState {
  readonly destination: Destination;
  /** Its id in the store, unless it is temporary or an advisory topic. */
  readonly storedAs: number | undefined;
  /** The connection that a temporary destination dies with. */
  readonly owner: Client | undefined;
  /** A queue's messages. */
  readonly backlog: Backlog | undefined;
  /** A topic's subscribers, each with a backlog of its own. */
  subscriptions: Subscription[];
  /** The last message published with `ActiveMQ.Retain`, for retroactive consumers. */
  retained: Message | undefined;
  producers: number;
  counters: Counters;
}

/** Since the broker started. See docs/broker.md for what counts as what. */
export interface Counters {
  enqueued: number;
  dequeued: number;
  dispatched: number;
  expired: number;
  enqueuedBytes: number;
  /** Milliseconds from arrival to dispatch. */
  waited: { total: number; min: number; max: number };
  /** Now. */
  held: number;
  uncommitted: number;
}

export type BacklogOwner =
  | { kind: 'queue'; destination: Destination }
  | ({ kind: 'durable' } & DurableId)
  | { kind: 'subscriber'; consumerId: string }
  | { kind: 'transaction'; id: string }
  | { kind: 'scheduler' };

/** An interest in a topic. */
export interface Subscription {
  /** May be a wildcard or a composite. */
  readonly topic: Destination;
  readonly selector: Selector | undefined;
  readonly backlog: Backlog;
  readonly noLocal: boolean;
  /** The connection whose messages `noLocal` leaves out. */
  connectionId: string | undefined;
  topics: DestinationState[];
}

export interface Durable extends Subscription, DurableId {
  consumer: Consumer | undefined;
}

/** The server's side of a client. */
export interface Link {
  readonly protocol: 'OpenWire' | 'STOMP';
  readonly address: string;
  /** Too much is waiting to be written. The server calls `resumeClient` when that ends. */
  readonly congested: boolean;
  /** Drops the socket without a goodbye. The server then calls `disconnect`, in a later turn. */
  cut(cause: string): void;
}

export interface Client {
  readonly connectionId: string;
  readonly clientId: string;
  readonly userName: string | null;
  /** A `failover:` client, which repeats unanswered sends when it reconnects. */
  readonly faultTolerant: boolean;
  readonly connectedAt: number;
  readonly link: Link;
  readonly consumers: Map<string, Consumer>;
  readonly producers: Map<string, Producer>;
  readonly temporaries: Set<DestinationState>;
  /** By producer id, the last sequence stored before this socket was opened. */
  readonly storedBefore: Map<string, number> | undefined;
}

export interface Producer {
  /** `connectionId:session:number`, as are consumers' ids. */
  readonly id: string;
  readonly client: Client;
  readonly destination: Destination | null;
  readonly countedIn: DestinationState[];
}

export interface ConsumerSettings {
  id: string;
  destination: Destination;
  selector: string | null;
  subscriptionName: string | null;
  /** With 0 it gets one message per pull. */
  prefetch: number;
  browser: boolean;
  exclusive: boolean;
  noLocal: boolean;
  retroactive: boolean;
  priority: number;
}

/** Where a server takes a consumer's messages. Neither call may throw or call back into the core. */
export interface Outlet {
  /** The key names the message in its acknowledgement. */
  deliver(message: Message, key: number, redeliveries: number, opensGroup: boolean): void;
  /** A browse is complete, or a pull found nothing. */
  finish(): void;
}

export interface Consumer extends Readonly<Omit<ConsumerSettings, 'selector' | 'prefetch'>> {
  readonly client: Client;
  readonly selector: Selector | undefined;
  readonly outlet: Outlet;
  readonly openedAt: number;
  prefetch: number;
  readers: Reader[];
  subscription: Subscription | undefined;
  readonly deliveries: Deliveries;
  /** Dispatched messages that, for all we know, still lie in the client's prefetch buffer. */
  buffered: number;
  /** Totals since it opened. */
  dispatched: number;
  acknowledged: number;
  pull: { cancelTimer: Cancel | undefined } | undefined;
}

/** A consumer's place in one backlog. A wildcard consumer has one in each queue that it matches. */
export interface Reader {
  readonly consumer: Consumer;
  readonly backlog: Backlog;
  readonly cursor: Cursor;
  /** A browser stops at the last message that was there when it began. */
  readonly upTo: number;
  /** How many of the backlog's message groups it owns. */
  groups: number;
  /** What is left of its slice in this turn. */
  allowance: number;
}

/** A hold on one message. It carries no body: the message stays in its backlog. */
export interface Delivery {
  readonly backlog: Backlog;
  readonly key: number;
  readonly messageId: MessageId;
  readonly destination: Destination;
  /** Where it is counted. */
  readonly counters: Counters | undefined;
  readonly persistent: boolean;
  readonly stored: boolean;
  readonly since: number;
  /** Whom it was dispatched to. Still set once that consumer has closed or acknowledged. */
  readonly consumer: Consumer | undefined;
  /** Whether it is in that consumer's `deliveries`. */
  listed: boolean;
  buffered: boolean;
  /** The open transaction that has acknowledged it. */
  transaction: Transaction | undefined;
  /** If set, it stands for all of these messages, and its own key and id are those of the first. */
  readonly bundle: Bundle | undefined;
  previous: Delivery | undefined;
  next: Delivery | undefined;
}

export interface Transaction {
  readonly id: string;
  readonly xid: Xid | undefined;
  /** Undefined for one that was recovered from the store. */
  readonly client: Client | undefined;
  readonly begunAt: number;
  lastActiveAt: number;
  readonly sends: Backlog;
  sentBytes: number;
  /** Where the sends go, by `formatDestination`, so that each can show what is uncommitted. */
  readonly targets: Map<string, { destination: Destination; counters: Counters | undefined; count: number }>;
  /** Some may be bundles. */
  readonly acks: Set<Delivery>;
  /** How many messages those are. */
  acknowledged: number;
  /** Its id in the store, once prepared. */
  preparedAs: number | undefined;
  /** A write for it is under way. */
  busy: boolean;
  /** Why it can only roll back. */
  doomed: string | undefined;
}
