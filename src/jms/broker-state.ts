import type { MessageSource } from './browsing';
import type { Destination } from './destination';
import type { Message, MessageId } from './message';
import type { DurableId } from './overview';
import type { QueueOptions } from './queue-options';
import type { PolicySnapshot } from './routing-policy';

// What a running broker tells of its state. These are plain values that never change after they are handed out.
// An `…Info` and a `BacklogId` are the same object for as long as their subject exists, so they can be keys of a map.

/** Names a backlog: the messages of one queue, subscription or transaction, or those of the scheduler. */
export type BacklogId = Exclude<MessageSource, { kind: 'recent' }>;

/** One copy of a message. Keys are unique in a run of the broker, and rise in the order of arrival. */
export interface MessageRef {
  readonly backlog: BacklogId;
  readonly key: number;
}

export interface ConnectionInfo {
  readonly connectionId: string;
  readonly clientId: string;
  readonly userName: string | null;
  /** A `failover:` client, which repeats unanswered sends when it reconnects. */
  readonly faultTolerant: boolean;
  /** A connection of JMS Workbench itself, not of an application. */
  readonly own: boolean;
  readonly protocol: string;
  readonly address: string;
  readonly connectedAt: number;
}

export interface ProducerInfo {
  /** `connectionId:session:number`, as are consumers' ids. */
  readonly id: string;
  readonly connection: ConnectionInfo;
  /** Null for an anonymous producer. */
  readonly destination: Destination | null;
}

export interface ConsumerInfo {
  readonly id: string;
  readonly connection: ConnectionInfo;
  readonly destination: Destination;
  readonly selector: string | null;
  readonly subscriptionName: string | null;
  /** Set if the subscription's client id can differ from the connection's. */
  readonly subscriptionClientId?: string;
  readonly browser: boolean;
  readonly exclusive: boolean;
  readonly noLocal: boolean;
  readonly retroactive: boolean;
  readonly priority: number;
  /** Whether the consumer gets messages of higher JMSPriority first. If it is not set, the policy decides. */
  readonly prioritized?: boolean;
  /** Set if a policy has replaced the prefetch that the client asked for. */
  readonly prefetchByPolicy?: boolean;
  /** Set for a Java consumer with `optimizeAcknowledge`, which may keep its last acknowledgements back for ever. */
  readonly optimizedAcknowledge?: boolean;
  /** Set if a message counts as acknowledged once it is written to the socket, as with STOMP's ack:auto. */
  readonly acknowledgesOnDispatch?: boolean;
  readonly openedAt: number;
}

/** A message that is in flight. It has no body, since the message stays in its backlog until it is acknowledged. */
export interface DeliveryInfo extends MessageRef {
  readonly messageId: MessageId;
  readonly destination: Destination;
  readonly persistent: boolean;
  readonly since: number;
  /** How often the message was requeued before, after a consumer had seen it. */
  readonly requeues: number;
  /** How many messages its consumer was given before this one. Keys do not tell, since priority order skips about. */
  readonly place: number;
  /** Undefined if the broker itself or a user has taken the message. */
  readonly consumer: ConsumerInfo | undefined;
}

export interface ConsumerSnapshot {
  info: ConsumerInfo;
  /** The backlog of a topic's subscriber. */
  subscription: BacklogId | undefined;
  /** The messages in its backlogs that are not in flight. */
  pending: number;
  /** With 0 the consumer gets one message per pull. */
  prefetch: number;
  /** Its protocol limits the bytes in flight, so `prefetch` means nothing. */
  creditInBytes: boolean;
  /** Set while its session is stopped: since when. */
  stoppedAt?: number | undefined;
  /** A pull is waiting for a message. */
  pulling: boolean;
  /** Messages that were dispatched and are not yet acknowledged, and the oldest of them. */
  unacknowledged: number;
  oldest: DeliveryInfo | undefined;
  /** Set if dispatch to this consumer waits because it has reached the limit on unacknowledged messages: that limit. */
  stoppedAtLimit: number | undefined;
  /** Unacknowledged messages that the application has not taken from the client's prefetch buffer, as far as we know. */
  buffered: number;
  /** Totals since the consumer opened. */
  dispatched: number;
  acknowledged: number;
  /** Set if the broker redelivers for this consumer: how often it delivers one message. */
  maxDeliveries?: number | undefined;
  /** Whether the dispatcher has tried any message on this consumer. */
  hasLooked: boolean;
}

export interface ConnectionSnapshot {
  info: ConnectionInfo;
  consumers: ConsumerSnapshot[];
  producers: ProducerInfo[];
}

export interface BacklogSnapshot {
  id: BacklogId;
  /** Includes the messages in flight. */
  size: number;
  inFlight: number;
  /** How many of its messages are not in the store, so that a restart would lose them. */
  unstored: number;
  lastKey: number;
  inMemory: { messages: number; bytes: number };
}

export interface DurableDefinition extends DurableId {
  topic: Destination;
  selector: string | null;
  noLocal: boolean;
  /** Set if `noLocal` leaves out the messages of every connection with the subscription's client id. */
  noLocalByClientId?: boolean;
  /** Any number of consumers take turns at its backlog. */
  shared?: boolean;
  options?: QueueOptions | undefined;
  /** Set if `topic` is a wildcard in the sense of `matchesAddress`. */
  addressWildcard?: boolean;
}

/** Names a subscription as JMS does. `clientId` is '' for none. Only a shared subscription can be other than durable. */
export interface SubscriptionId extends DurableId {
  durable: boolean;
}

/** A subscription that exists apart from its consumers. */
export interface SubscriptionDefinition extends SubscriptionId {
  topic: Destination;
  selector: string | null;
  noLocal: boolean;
  shared: boolean;
  options?: QueueOptions | undefined;
}

export interface Xid {
  formatId: number;
  /** These two are in hex. */
  globalId: string;
  branchQualifier: string;
}

/** Totals since the broker started. docs/broker.md says what counts as what. */
export interface Counters {
  enqueued: number;
  dequeued: number;
  dispatched: number;
  expired: number;
  enqueuedBytes: number;
  /** Milliseconds from arrival to dispatch. */
  totalWait: number;
  shortestWait: number;
  longestWait: number;
  /** These two are present values, not totals. */
  inFlight: number;
  uncommitted: number;
}

export const ZERO_TOTALS: Omit<Counters, 'inFlight' | 'uncommitted'> = {
  enqueued: 0,
  dequeued: 0,
  dispatched: 0,
  expired: 0,
  enqueuedBytes: 0,
  totalWait: 0,
  shortestWait: Infinity,
  longestWait: 0,
};

export interface DestinationSnapshot extends PolicySnapshot {
  /** The same object for as long as the destination exists. */
  destination: Destination;
  /** The connection that a temporary destination ends with. */
  owner: ConnectionInfo | undefined;
  /** A queue's messages. */
  backlog: BacklogSnapshot | undefined;
  /** A topic's subscriptions, including durable ones that are offline. */
  subscriptions: BacklogId[];
  consumers: number;
  producers: number;
  counters: Counters;
  /** A virtual topic with at least one consumer queue. */
  feedsQueues: boolean;
  takesDeadLetters: boolean;
}

export interface DurableSnapshot extends DurableId {
  topic: Destination;
  selector: string | null;
  online: boolean;
  /** Set for a shared subscription. */
  shared?: { durable: boolean; consumers: number } | undefined;
  backlog: BacklogSnapshot;
}

export interface DestinationCount {
  destination: Destination;
  count: number;
}

export interface TransactionSnapshot {
  id: string;
  /** Its uncommitted sends. */
  backlog: BacklogId;
  /** Undefined for an XA branch that was recovered from the store. */
  connection: ConnectionInfo | undefined;
  xa: boolean;
  prepared: boolean;
  begunAt: number;
  lastActiveAt: number;
  sent: number;
  acknowledged: number;
  sentTo: DestinationCount[];
  acknowledgedFrom: DestinationCount[];
  /** Set when the transaction is rollback-only: the reason. */
  rollbackOnly: string | undefined;
}

/** A message as it lies in a backlog, with enough of it for a selector or a summary. */
export interface ListedMessage {
  key: number;
  /** The message with its next delivery count, and perhaps with only the start of its body. */
  head: Message;
  bodyBytes: number;
  /** When the message expires or, in the scheduler, is due. 0 for never. */
  deadline: number;
  stored: boolean;
  /** The client id of the consumer that it is in flight to, or the id of the transaction that has acknowledged it. */
  heldBy: string | undefined;
}

/** A rule of the dispatcher that keeps a message from a consumer. */
export type DispatchRule =
  | 'selector'
  | 'message-group'
  | 'exclusive-consumer'
  | 'stopped'
  | 'congested'
  | 'unacknowledged-limit'
  | 'no-pull'
  | 'prefetch-full'
  | 'page-full';

/** The dispatcher's decision on one message for one consumer. */
export interface DispatchDecision {
  consumer: ConsumerSnapshot;
  /** Undefined if the consumer may have the message now. */
  refusedBy: DispatchRule | undefined;
  /** The consumer reads in priority order, and looks at a waiting message of higher priority first. */
  behindHigherPriority: boolean;
}

/** Where one message stands with the dispatcher. */
export interface DispatchState {
  message: ListedMessage;
  /** Set while the message is in flight. */
  inFlight:
    | {
        delivery: DeliveryInfo;
        /** `taken`: the client has said that the application has it. `detached`: no open consumer has it. */
        phase: 'buffered' | 'taken' | 'detached' | 'claimed';
        /** The open transaction that has acknowledged it. */
        transactionId: string | undefined;
      }
    | undefined;
  /** One for each consumer of the backlog, oldest first. For a message in flight: as if it were not. */
  decisions: DispatchDecision[];
  /** The consumer that gets every message, and the one that gets this message's group. */
  exclusive: ConsumerInfo | undefined;
  groupOwner: ConsumerInfo | undefined;
  /** The queue's policy makes every consumer exclusive. */
  allExclusive: boolean;
  /** Set if the policy has a page size. `blockedAt` is the first message that a consumer with room could not look at. */
  page: { size: number; blockedAt: number | undefined } | undefined;
}

/** Questions to a running broker. None changes anything, and each answer includes every send that came before it. */
export interface Inspection {
  connections(): ConnectionSnapshot[];
  connection(connectionId: string): ConnectionSnapshot | undefined;
  /** All consumers, or those of one backlog. */
  consumers(backlog?: BacklogId): ConsumerSnapshot[];
  /** Undefined once the consumer has closed. */
  consumer(info: ConsumerInfo): ConsumerSnapshot | undefined;
  /** All destinations, or those that a name covers. */
  destinations(name?: Destination): DestinationSnapshot[];
  destination(destination: Destination): DestinationSnapshot | undefined;
  durables(): DurableSnapshot[];
  /** Those that are open or prepared. */
  transactions(): TransactionSnapshot[];
  backlog(id: BacklogId): BacklogSnapshot | undefined;

  /** Oldest first, starting after a key or after skipping so many. Finish reading before the turn ends. */
  messages(id: BacklogId, from?: { after?: number; skip?: number }): Iterable<ListedMessage>;
  /** Like `messages`, without those in flight. */
  waiting(id: BacklogId, after?: number): Iterable<ListedMessage>;
  /** How many messages of the backlog lie behind this one. */
  countAfter(ref: MessageRef): number;
  /** These two return undefined if the message has gone. */
  peek(ref: MessageRef): ListedMessage | undefined;
  load(ref: MessageRef): Message | undefined;

  /** Whether a name, which may be a wildcard or a composite, includes this destination. */
  covers(name: Destination, destination: Destination): boolean;
  /** Whether what is sent to one destination can reach a consumer of the other. Neither has to exist. */
  leadsTo(sentTo: Destination, consumed: Destination): boolean;
  /** Whether the dispatcher would give this message to any of the backlog's consumers, once that one has room. */
  isWanted(id: BacklogId, message: Message): boolean;
  /** Undefined if the message has gone. The gates are not asked, since asking them has effects. */
  dispatchState(ref: MessageRef): DispatchState | undefined;
}
