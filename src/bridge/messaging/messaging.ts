import type { Destination } from '../../jms/destination';
import type { Message } from '../../jms/message';
import type { Address, CallOptions } from '../endpoint';
import type { Event } from '../events';

export type SessionMode = 'transacted' | 'auto' | 'client' | 'dups-ok';

export type MessagingAction =
  | 'send'
  | 'browse'
  | 'receive'
  | 'receiveInTransaction'
  | 'subscribe'
  | 'durable'
  /** Reading a message faithfully enough to send it on or export it. */
  | 'copy'
  /** Telling how often a message was delivered, and not only whether it was redelivered. */
  | 'countDeliveries'
  /** Telling a sender the JMSMessageID of what it has sent. */
  | 'learnSentId'
  /** Listing, in a browse, the messages that consumers hold. */
  | 'browseHeld'
  /** Returning received messages to the broker as never delivered. */
  | 'returnUndelivered';

/** Sends and receives on one broker, over one protocol. Success means that the broker confirmed. */
export interface Messaging {
  readonly protocol: 'OpenWire' | 'STOMP';
  /** Why the action is not offered here, or undefined if it is. */
  whyNot(action: MessagingAction): string | undefined;
  /** What the protocol would lose or change of this message, or undefined if nothing. `send` refuses such a message. */
  whyNotCarry(message: Message): string | undefined;
  /** Each session has a broker connection of its own, which is never re-established. */
  openSession(options: { mode: SessionMode; clientId?: string } & CallOptions): Promise<Session>;
  /** Lists a queue without consuming or flagging anything. An external broker may stop early without saying so. */
  browse(queue: Destination, options?: BrowseOptions): AsyncIterable<Message>;
  /** Subscribes to a topic, not durably, until the signal aborts. `onReady` is called once the broker has subscribed. */
  listen(topic: Destination, options: BrowseOptions & { onReady?: () => void }): AsyncIterable<Message>;

  /** Sessions that are still open are lost. */
  close(): Promise<void>;
}

export interface BrowseOptions extends CallOptions {
  selector?: string;
  /** Asks in a way that keeps ActiveMQ Classic from creating the destination. */
  mayNotExist?: boolean;
}

export interface ServerInfo {
  product: 'ActiveMQ Classic' | 'ActiveMQ Artemis' | 'JMS Workbench' | 'unknown';
  version: string | undefined;
}

/** An idle, logged-in connection that identifies the server and detects when it has gone. */
export interface Probe {
  readonly server: ServerInfo;
  /** The one of the endpoint's addresses that answered. */
  readonly address: Address;
  readonly onDidLose: Event<Error>;
  close(): Promise<void>;
}

export interface Session {
  readonly mode: SessionMode;
  /** Fires once, if the connection ends other than by `close`. */
  readonly onDidLose: Event<Error>;
  /** Gives the message its id and timestamp, and returns it as sent. */
  send(message: Message, options?: SendOptions): Promise<Message>;
  createConsumer(options: ConsumerOptions & CallOptions): Promise<Consumer>;
  createTemporaryQueue(options?: CallOptions): Promise<Destination>;
  unsubscribe(subscriptionName: string, options?: CallOptions): Promise<void>;
  /** Covers everything the session has received. */
  acknowledge(options?: CallOptions): Promise<void>;
  /** Requeues the session's unacknowledged messages. */
  recover(options?: CallOptions): Promise<RequeueResult>;
  /** Throws `InDoubtError` if the answer never came. After any other failure it is rolled back. */
  commit(options?: CallOptions): Promise<void>;
  rollBack(options?: CallOptions): Promise<RequeueResult>;
  /** Rolls back and requeues, without rejecting any message. It never fails. */
  close(): Promise<void>;
}

export interface SendOptions extends CallOptions {
  /** In ms, 0 for never. It overrides the message's expiration. */
  timeToLive?: number;
  /** For a message that is passed on rather than sent anew. */
  keepTimestamp?: boolean;
  /** In a transaction, a refusal may end the session instead of failing this send. It spares ActiveMQ a disk sync. */
  confirmAtCommit?: boolean;
}

export interface ConsumerOptions {
  destination: Destination;
  selector?: string;
  /** Makes a topic consumer durable; the session needs a client id. */
  subscriptionName?: string;
  /** What the consumer returns to the broker counts as never delivered, like an unread prefetch. */
  returnsUndelivered?: boolean;
}

export interface Consumer {
  /** Takes exactly one message, or none if `waitMs` passes first. */
  receive(options: { waitMs: number } & CallOptions): Promise<Message | undefined>;
  close(): Promise<void>;
}

export interface RequeueResult {
  returned: Message[];
  /** The messages that had reached the redelivery limit, and go to the dead-letter queue. */
  rejected: Message[];
}

/** The broker's reply to a request never came, so the request may or may not have taken effect. */
export class InDoubtError extends Error {}

/** The Java client's default: a message is rejected after this many redeliveries. */
export const DEFAULT_REDELIVERY_LIMIT = 6;
