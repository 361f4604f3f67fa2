import type { Gate, Listeners } from '../../jms/broker-events';
import type {
  ConnectionInfo,
  ConsumerInfo,
  Counters,
  DeliveryInfo,
  DurableDefinition,
  ProducerInfo,
  SubscriptionId,
  Xid,
} from '../../jms/broker-state';
import type { Cancel, Clock } from '../../jms/clock';
import type { Destination, DestinationKind } from '../../jms/destination';
import type { DispatchPolicy } from '../../jms/dispatch-policy';
import type { Message } from '../../jms/message';
import type { DurableId } from '../../jms/overview';
import { NO_OPTIONS, type QueueOptions } from '../../jms/queue-options';
import type { BrokerFeatures } from '../../jms/routing-policy';
import type { Selector } from '../../jms/selector';
import type { ClientProbe } from '../../jms/testing';
import type { Authenticate, Rights } from './access';
import type { Cursor } from './cursor';
import type { Deliveries } from './deliveries';
import type { Journal } from './journal';
import { KeyMap } from '../../system/key-map';
import type { Memory } from './memory';
import { MessageList } from './message-list';
import type { Page } from './page';
import type { ClientDefaults, DestinationPolicy, PolicyFor } from './policy';
import type { StoredEarlier } from './persistence';
import type { BlockBudget } from './selector-cache';
import type { SelectorFilter } from './selector-filter';
import type { Store } from './store';

// The broker's state. Only the core sees it: the other files here are the functions that change it.

export interface BrokerParts {
  /** The connection id in messages that the broker makes itself. */
  readonly id: string;
  readonly clock: Clock;
  readonly store: Store;
  readonly policyFor: PolicyFor;
  /** The defaults of the client that sent a message, which decide on its duplicate id and its expiry. */
  readonly defaultsOfSender?: (message: Message) => ClientDefaults | undefined;
  /** Without it any login is accepted. */
  readonly authenticate?: Authenticate | undefined;
  /** Without it, all are on. */
  readonly features?: BrokerFeatures | undefined;
  /** Gets what a listener throws. */
  readonly onFault: (error: Error) => void;
}

export interface Limits {
  /** For the messages of all backlogs together. The rest are read from disk. */
  memoryBytes: number;
  /** A transaction may send this many messages, and acknowledge as many. */
  transactionMessages: number;
  /** For all queues and subscriptions that a transaction's sends arrive at, together. */
  transactionCopies: number;
  /** For the bodies and properties that a transaction sends. */
  transactionBytes: number;
  /** A consumer with this many unacknowledged messages gets no more. */
  unacknowledged: number;
}

/** Answers a message in place of its destination: returns the replies, or undefined if the message is not for it. */
export type Service = (request: Message) => Iterable<Message> | undefined;

export interface BrokerState extends BrokerParts {
  readonly limits: Limits;
  readonly journal: Journal;
  readonly memory: Memory;
  /** For the selector caches of all backlogs. It is made with the first. */
  blockBudget?: BlockBudget;
  readonly gates: Gate[];
  readonly listeners: Listeners;
  readonly services: Service[];
  /** Set while persistence is off. */
  readonly storedEarlier?: StoredEarlier | undefined;

  readonly destinations: Record<DestinationKind, Map<string, DestinationState>>;
  /** The queues that virtual topics feed. */
  readonly consumerQueues: Set<DestinationState>;
  /** By name, the addresses that have a queue of another name. */
  readonly addresses: Map<string, Address>;
  /** The queues that get a copy of what is sent to the queues that their names match. */
  readonly wildcardQueues: Set<DestinationState>;
  /** Those with a wildcard, which also cover destinations that are made later. */
  readonly wildcardConsumers: Set<ConsumerState>;
  readonly wildcardSubscriptions: Set<Subscription>;
  /** The durable and the shared subscriptions, by `durableKey`. */
  readonly durables: Map<string, Durable>;
  readonly scheduled: Backlog;
  /** By connection id. */
  readonly connections: Map<string, ConnectionState>;
  /** Open and prepared, by id. */
  readonly transactions: Map<string, TransactionState>;

  /** The duplicate ids of the sends and commits that are in the journal. */
  readonly unwrittenIds: Set<string>;

  /** Backlogs that may have something to dispatch in the next turn. */
  toDispatch: Set<Backlog>;
  /** Browsers and pulls that end as soon as no message is left to look at. */
  readonly ending: Set<ConsumerState>;
  requestTurn(): void;
  lastKey: number;
  /** The last `brokerSequence` given to a message. */
  lastSequence: number;
  lastBacklogId: number;
}

/** A queue, a subscription, a transaction's sends or the scheduler: messages, and who reads them. */
export class Backlog extends MessageList {
  /** Messages that a consumer, a transaction, a user or a removal under way has taken. */
  readonly inFlight = new KeyMap<Delivery>();
  /** Its consumers, in the order of their next turn. */
  readers: Reader[] = [];
  /** The reader that owns each JMSXGroupID. */
  groups: Map<string, Reader> | undefined;
  /** Set for a queue whose policy has a page size, once it has had a consumer. */
  page: Page | undefined;
  options: QueueOptions = NO_OPTIONS;
}

/** A queue name under which several queues share the messages that are sent to it. */
export interface Address {
  /** Without the queue that has the address's own name. */
  queues: DestinationState[];
  /** Takes the place of that queue in routing while it does not exist. It has no backlog, and is not listed. */
  readonly withoutQueue: DestinationState;
  /** Counts the messages, so that the queues take turns. */
  turn: number;
}

export interface DestinationState {
  readonly destination: Destination;
  readonly policy: DestinationPolicy;
  /** The policy under the last client defaults that were asked for. */
  policyByDefaults: { defaults: ClientDefaults; policy: DestinationPolicy } | undefined;
  /** Set if the queue takes only some messages. */
  readonly selector: Selector | undefined;
  /** Its id in the store. A temporary destination and an advisory topic have none. */
  readonly storedAs: number | undefined;
  /** The connection that a temporary destination ends with. */
  readonly owner: ConnectionState | undefined;
  /** A queue's messages. */
  readonly backlog: Backlog | undefined;
  /** A topic's subscriptions, each with a backlog of its own. */
  subscriptions: Subscription[];
  /** The last message published with `ActiveMQ.Retain`, for retroactive consumers. */
  retained: Message | undefined;
  producers: number;
  readonly counters: Counters;
}

export interface Subscription {
  /** May be a wildcard or a composite. */
  topic: Destination;
  /** Set if `topic` is a wildcard in the sense of `matchesAddress`. */
  addressWildcard: boolean;
  selector: Selector | undefined;
  readonly backlog: Backlog;
  readonly noLocal: boolean;
  /** The connection whose messages `noLocal` leaves out. */
  connectionId: string | undefined;
  /** If set, `noLocal` leaves out the messages of any connection with this client id. */
  readonly localClientId?: string | undefined;
  /** The existing topics that `topic` covers. */
  topics: DestinationState[];
}

/** A subscription with a name. A shared one whose backlog is not durable ends with its last consumer. */
export interface Durable extends Subscription, DurableId {
  definition: DurableDefinition;
}

/** What the core needs of a client's socket. A server provides it. */
export interface Transport {
  readonly protocol: string;
  readonly address: string;
  /** Too much is waiting to be written. The server calls `Connection.resume` when that ends. */
  readonly congested: boolean;
  /** Set if the protocol can ask its client how far it has got. */
  readonly probe?: ClientProbe | undefined;
  /** Drops the socket at once. The server then closes the `Connection`, in a later turn. */
  cut(cause: string): void;
}

export interface ConnectionState {
  readonly info: ConnectionInfo;
  readonly transport: Transport;
  readonly defaults: ClientDefaults | undefined;
  /** Undefined if the user may do everything. */
  readonly rights?: Rights | undefined;
  readonly consumers: Map<string, ConsumerState>;
  readonly producers: Map<string, ProducerState>;
  readonly temporaries: Set<DestinationState>;
  /** For a failover client: by producer id, the last sequence that was stored before this socket was opened. */
  readonly storedBefore: Map<string, number> | undefined;
}

export interface ProducerState {
  readonly info: ProducerInfo;
  readonly sessionId: number;
  /** The destinations whose producer count includes it. */
  readonly countedIn: DestinationState[];
}

export interface ConsumerSettings extends Omit<
  ConsumerInfo,
  'connection' | 'openedAt' | 'prefetchByPolicy' | 'subscriptionClientId'
> {
  /** The consumer reads this subscription, which must exist. `selector` then chooses among its messages. */
  subscription?: SubscriptionId | undefined;
  /**
   * With `prefetch`, a message uses one credit until the application takes it, and 0 means one message per `pull`.
   * With `bytes`, a message uses what `onMessage` returns, and only `addCredit` brings credit back.
   */
  credit: { prefetch: number } | { bytes: number };
  /** Who delivers a message again after a rollback: the client from its own buffer, or the broker. */
  redelivery: 'client' | 'broker';
  /** Lowers the policy's limit on pending messages, if it has one. 0 leaves it as it is. */
  pendingLimit?: number;
}

/** Where a server takes a consumer's messages. No method may throw or call back into the core. */
export interface MessageListener {
  /** The key names the message in its acknowledgement. Returns the bytes to charge, if credit is in bytes. */
  onMessage(message: Message, key: number, redeliveries: number, opensGroup: boolean, now: number): number | void;
  /** A browse is complete, or a pull has found nothing. */
  onEnd(): void;
  /** A policy has set the consumer's prefetch to 0, so its client must ask for each message with `pull`. */
  onPullOnly?(): void;
}

export interface ConsumerState {
  readonly info: ConsumerInfo;
  readonly connection: ConnectionState;
  readonly sessionId: number;
  /** Applied at dispatch. The selector of a subscription is not here, since it is applied on arrival. */
  readonly selector: Selector | undefined;
  readonly listener: MessageListener;
  readonly redelivery: ConsumerSettings['redelivery'];
  /** The policy for the name that it reads, which may be a wildcard. */
  readonly policy: DestinationPolicy;
  /** How many messages may wait for a subscriber that is not durable. Infinity for any other consumer. */
  pendingLimit: number;
  /** The limit that its client asked for, or 0. */
  readonly ownPendingLimit: number;
  /** How many more messages a browser may list. */
  browseLeft: number;
  /** Undefined if its credit is in bytes. */
  prefetch: number | undefined;
  /** The consumer gets messages while this is above 0, or while a pull is open. */
  credit: number;
  pull: { cancelTimer: Cancel | undefined } | undefined;
  /** Set while its session is stopped: since when. */
  stoppedAt: number | undefined;
  readers: Reader[];
  subscription: Subscription | undefined;
  /** Its unacknowledged messages. */
  readonly deliveries: Deliveries<Delivery>;
  /** Totals since it opened. */
  dispatched: number;
  acknowledged: number;
}

/** A consumer's place in one backlog. A wildcard consumer has one in each queue that it covers. */
export interface Reader {
  readonly consumer: ConsumerState;
  readonly backlog: Backlog;
  /** The policy of this queue, or that of the consumer if this is a subscription. */
  readonly policy: DispatchPolicy;
  readonly cursor: Cursor;
  /** The cursor's filter, if the consumer has a selector. */
  readonly filter: SelectorFilter | undefined;
  /** How many of the backlog's message groups it owns. */
  groups: number;
  /** How many more small messages it may look at in this turn. */
  allowance: number;
}

/** Marks a message as in flight, so that no other consumer gets it. The message stays in its backlog. */
export interface Delivery {
  info: DeliveryInfo;
  readonly backlog: Backlog;
  /** The counters of the message's destination. */
  readonly counters: Counters | undefined;
  /** Whether the message is in the store. */
  readonly stored: boolean;
  priority: number;
  /** The deliveries that the message had when it entered this backlog. */
  readonly earlierDeliveries: number;
  /** Whom it was dispatched to. Still set once that consumer has closed or acknowledged. */
  readonly consumer: ConsumerState | undefined;
  /** `buffered` and `taken` ones are in their consumer's `deliveries`. A `claimed` one was taken by a user. */
  phase: 'buffered' | 'taken' | 'detached' | 'claimed';
  /** The open transaction that has acknowledged it. */
  transaction: TransactionState | undefined;
  previous: Delivery | undefined;
  next: Delivery | undefined;
}

/** The duplicate id of a message. */
export interface SentId {
  /** The address that it was sent to, by `formatDestination`. */
  scope: string;
  key: string;
  /** How many ids the address remembers. */
  remembered: number;
  /** Names the property and its value, for a person. */
  description: string;
}

export interface TransactionState {
  readonly id: string;
  readonly xid: Xid | undefined;
  /** Undefined for a transaction that was recovered from the store. */
  readonly connection: ConnectionState | undefined;
  readonly begunAt: number;
  lastActiveAt: number;
  readonly sends: Backlog;
  sentBytes: number;
  /** Where the sends go, by `formatDestination`, so that each destination can show what is uncommitted. */
  readonly targets: Map<string, { destination: Destination; counters: Counters | undefined; count: number }>;
  acks: Delivery[];
  duplicateIds: SentId[];
  /** Its id in the store, once it is prepared. */
  preparedAs: number | undefined;
  /** Its commit or prepare is in the journal. */
  completing: boolean;
  /** Set when the transaction is rollback-only: the reason. */
  rollbackOnly: string | undefined;
}
