import type {
  BacklogId,
  ConnectionInfo,
  ConsumerInfo,
  ConsumerSnapshot,
  DeliveryInfo,
  DurableSnapshot,
  MessageRef,
  ProducerInfo,
  TransactionSnapshot,
} from './broker-state';
import type { Destination } from './destination';
import type { Message, MessageId } from './message';
import type { Routing } from './routing-policy';

/** Each change in a broker emits one of these, after it has happened. They are plain values, so a listener may keep them. */
export type BrokerEvent =
  | { type: 'connected'; connection: ConnectionInfo }
  /** The client has named itself after connecting. `connection.clientId` has changed in place. */
  | { type: 'client-id-set'; connection: ConnectionInfo; formerClientId: string }
  /** `cause` is undefined if the client closed the connection in good order. */
  | { type: 'disconnected'; connection: ConnectionInfo; cause: string | undefined }
  /** Follows the closing of the session's consumers and producers. */
  | { type: 'session-closed'; connection: ConnectionInfo }
  /** The Spring add-on has told something of its application. The text is unchecked. */
  | { type: 'reported'; connection: ConnectionInfo; text: string }
  | { type: 'producer-opened' | 'producer-closed'; producer: ProducerInfo }
  | { type: 'consumer-opened'; consumer: ConsumerSnapshot }
  /** `received`: whether the application had received any message, if the client said so on closing. */
  | { type: 'consumer-closed'; consumer: ConsumerSnapshot; received: boolean | undefined }
  | { type: 'destination-added'; destination: Destination; by: ConnectionInfo | undefined }
  /** `explanation` completes "The destination …", if its policy removed it. */
  | {
      type: 'destination-removed';
      destination: Destination;
      by: ConnectionInfo | undefined;
      explanation?: string | undefined;
    }
  | { type: 'durable-added'; durable: DurableSnapshot }
  /** With `replacedBy`, the subscriber came back with another topic or selector. The snapshot is from before. */
  | { type: 'durable-removed'; durable: DurableSnapshot; replacedBy: string | undefined }
  | { type: 'counters-reset' }
  | { type: 'begun' | 'prepared' | 'committed'; transaction: TransactionSnapshot }
  /** `cause` is undefined if the client asked for the rollback. The snapshot shows the work that is being undone. */
  | { type: 'rolled-back'; transaction: TransactionSnapshot; deliveries: DeliveryInfo[]; cause: string | undefined }
  /** Sent into a transaction. The message is `enqueued` at the commit. */
  | ({ type: 'sent'; backlog: BacklogId } & Send)
  | ({ type: 'enqueued' } & Send & Arrival)
  | ({ type: 'scheduled'; backlog: BacklogId; due: number } & Send)
  | ({ type: 'dropped'; cause: string } & Send)
  | ({ type: 'refused'; connection: ConnectionInfo } & Refusal)
  | { type: 'dispatched'; delivery: DeliveryInfo; message: Message; redeliveries: number }
  /** The client says that it will deliver these again from its own buffer. */
  | { type: 'redelivering'; deliveries: DeliveryInfo[] }
  /** The message waits in its backlog again. `seen`: the application may have had it, so its delivery count went up. */
  | { type: 'requeued'; delivery: DeliveryInfo; seen: boolean; cause: string }
  /** One acknowledgement covers all of `deliveries`, and names the last. */
  | { type: 'acknowledged-in-transaction'; deliveries: DeliveryInfo[]; transactionId: string }
  /** `deleted` and `moved` were done by hand. */
  | { type: 'removed'; deliveries: DeliveryInfo[]; outcome: Outcome; transactionId: string | undefined; time: number }
  | ({ type: 'undeliverable'; delivery: DeliveryInfo } & Failure)
  /** A user has taken the message out of consumers' reach, has let it go again, or has edited it. */
  | { type: 'claimed' | 'released' | 'edited'; delivery: DeliveryInfo }
  /** The messages up to a key were purged, or went with their destination or subscription. */
  | { type: 'cleared'; backlog: BacklogId; upTo: number; count: number; cause: string }
  | { type: 'store-failed'; cause: string };

export type EventOf<Type extends BrokerEvent['type']> = BrokerEvent & { type: Type };

export type EventHandlers = { [Type in BrokerEvent['type']]?: (event: EventOf<Type>) => void };

export type Outcome = 'acknowledged' | 'deleted' | 'moved';

export interface Send {
  message: Message;
  /** Undefined if the broker itself sent it: a dead letter, an advisory, a scheduled message that fell due. */
  connection: ConnectionInfo | undefined;
  transactionId: string | undefined;
}

/** A send, or the producer for one, that was answered with an error. */
export interface Refusal {
  /** Either is undefined if the send was refused before it could be read. */
  destination: Destination | undefined;
  messageId: MessageId | undefined;
  cause: string;
}

export interface Arrival {
  /** A queue's backlog, or those of the subscriptions that match. The keys of their copies count up from `key`. */
  backlogs: BacklogId[];
  key: number;
  /** When it arrived in them. */
  time: number;
  /** `replay`: the message was published earlier, and this is a copy for a subscriber that came later. */
  origin: 'send' | 'dead-letter' | 'replay';
  /** How many of those backlogs have no consumer just now. */
  offline: number;
  /** Subscriptions that got no copy, because of their selector or `noLocal`. */
  passedOver: number;
  /** A publication that went nowhere: to no subscription, to no virtual topic's queue, and not into retention. */
  unheard: boolean;
  /** Set if a policy did something with the message here. */
  routing?: Routing | undefined;
}

/** A message has left its backlog because it expired, its consumer rejected it, or a limit or a newer value displaced it. */
export interface Failure {
  message: Message;
  outcome: 'expired' | 'rejected' | 'discarded';
  cause: string;
  /** The dead-letter queue where it is `enqueued` next. Without this or `redeliverAt`, the message is gone. */
  movedTo: Destination | undefined;
  /** Set if the message is `scheduled` next, to return to its backlog at this time. */
  redeliverAt?: number;
  /** Completes "The message …", if a rule of a configuration was at work. */
  explanation?: string | undefined;
}

/** The places where an operation can be failed or held up from outside. A broker asks its gates in the order of its list. */
export interface Gate {
  /** Throw to refuse the send. */
  send?(connection: ConnectionInfo, message: Message): void;
  /** Throw to roll the transaction back. */
  commit?(transaction: TransactionSnapshot): void;
  /** Return false to make the consumer wait at this message until `dispatchAgain` is called. */
  dispatch?(consumer: ConsumerInfo, ref: MessageRef, message: Message): boolean;
  /** Return a better cause for a message that its consumer has given up on. */
  rejection?(delivery: DeliveryInfo, cause: string): string;
  /** The send or commit is stored. Call `answer` now, later or never. */
  reply?(connection: ConnectionInfo, to: Message | TransactionSnapshot, answer: () => void): void;
  /** While this returns true, no acknowledgement waits for a later sync, so what the crash undoes does not depend on timing. */
  mayCrash?(): boolean;
}

interface Listener {
  /** Undefined for all types. */
  readonly types: BrokerEvent['type'][] | undefined;
  onEvent(event: BrokerEvent): void;
}

/** Listeners by type of event, in the order they were added. */
export class Listeners {
  private all: Listener[] = [];
  private readonly byType = new Map<BrokerEvent['type'], Listener[]>();

  /** Returns a function that removes the listener. */
  add<Type extends BrokerEvent['type']>(types: Type[] | 'all', onEvent: (event: EventOf<Type>) => void): () => void {
    const listener = { types: types === 'all' ? undefined : types, onEvent } as Listener;
    this.replace([...this.all, listener]);
    return () => this.replace(this.all.filter((other) => other !== listener));
  }

  /** As `add`, with a handler for each type, for listeners that are never removed. */
  on(handlers: EventHandlers): void {
    for (const [type, onEvent] of Object.entries(handlers))
      this.add<BrokerEvent['type']>([type as BrokerEvent['type']], onEvent as Listener['onEvent']);
  }

  clear(): void {
    this.replace([]);
  }

  of(type: BrokerEvent['type']): Listener[] {
    let listeners = this.byType.get(type);
    if (!listeners) this.byType.set(type, (listeners = this.all.filter(({ types }) => types?.includes(type) ?? true)));
    return listeners;
  }

  private replace(all: Listener[]): void {
    this.all = all;
    this.byType.clear();
  }
}
