import type { MessageSource } from '../../jms/browsing';
import type { Destination } from '../../jms/destination';
import type { Message } from '../../jms/message';
import type { DurableId, Overview } from '../../jms/overview';
import type { CallOptions } from '../endpoint';
import type { Disposable } from '../events';
import type { MessageCount } from './counts';

export type ManagementAction =
  // What an overview can tell.
  | 'destinations'
  | 'counts'
  | 'durables'
  | 'clients'
  | 'scheduled'
  // What can be changed.
  | 'createDestination'
  | 'deleteDestination'
  | 'createDurable'
  | 'removeDurable'
  | 'purge'
  | 'removeMessages'
  | 'moveMessages'
  // Whether `purge` and `removeMessages` also take a source that is not a queue.
  | 'removeFromSubscriptions';

/** A row of a message list. */
export interface ListedMessage {
  key: string;
  id: string;
}

export interface RemovalOptions extends CallOptions {
  /** The count that the user agreed to. Messages that arrived after it are not deleted. */
  counted?: MessageCount;
}

/** Takes messages of a queue out of consumers' reach without receiving them, so no delivery is counted. */
export interface MessageClaims {
  /** Returns the keys it claimed. It leaves out messages that have gone or are held. `removeMessages` ends a claim. */
  claim(source: MessageSource, keys: string[]): Promise<string[]>;
  /** Offers the messages to consumers again, in their old places. */
  release(source: MessageSource, keys: string[]): Promise<void>;
  /**
   * Atomically removes claimed messages and sends the given ones under new ids. Returns the keys it removed. With
   * `subscription`, a topic's message goes to that durable subscription only.
   */
  replace(
    source: MessageSource,
    moves: { key: string; message: Message; subscription?: DurableId }[],
  ): Promise<string[]>;
}

export interface BrowsedCount {
  count: number;
  at: number;
  /** The browse ended where brokers cut one short. */
  mayBeMore: boolean;
}

/** Lists, creates and deletes what exists on one broker. */
export interface Management {
  /** Where the overview comes from, to show a user: "Jolokia", "statistics plugin" and so on. */
  readonly source: string;
  /**
   * Set if the latest read failed or a better source is not in use: the reason. A change fires the connection's
   * `onDidChange`.
   */
  readonly problem?: string;
  /** Why this is not offered here and how to enable it, or undefined if it is. */
  whyNot(action: ManagementAction): string | undefined;

  overview(options?: CallOptions): Promise<Overview>;
  /** Calls back soon, and then after changes. It polls or listens only while somebody follows. */
  follow(listener: (overview: Overview) => void): Disposable;
  /** For a broker that reports no counts: the result of the latest count by browsing this queue. */
  lastCount?(queue: Destination): BrowsedCount | undefined;

  /** Counts each source's messages before the user is asked about deleting them. */
  countMessages(sources: MessageSource[], options?: CallOptions): Promise<MessageCount[]>;
  /** Throws if this name, or the broker's policy, rules the deletion out. `whyNot` cannot know either. */
  checkDeletable?(target: Destination | DurableId, options?: CallOptions): Promise<void>;
  /** Whether a consumer of `consumed`, which may be a wildcard or a list, keeps `destination` from being deleted. */
  blocksDeletion(consumed: Destination, destination: Destination): boolean;
  /**
   * Whether what is sent to one destination can reach a consumer of the other, also through composite destinations and
   * virtual topics. Only the embedded broker tells.
   */
  leadsTo?(sentTo: Destination, consumed: Destination, options?: CallOptions): Promise<boolean>;

  /** Returns false if the destination existed already. */
  createDestination(destination: Destination, options?: CallOptions): Promise<boolean>;
  /** Returns false if there was no such destination. Throws `OutdatedCountError` if messages have arrived. */
  deleteDestination(destination: Destination, options?: RemovalOptions): Promise<boolean>;
  createDurable(
    durable: DurableId & { topic: Destination; selector: string | null },
    options?: CallOptions,
  ): Promise<void>;
  /** Throws `OutdatedCountError` if messages have arrived. */
  removeDurable(durable: DurableId, options?: RemovalOptions): Promise<void>;
  /** Returns how many messages it removed. */
  purge(source: MessageSource, options?: RemovalOptions): Promise<number>;
  /** Returns the keys of those it removed. */
  removeMessages(source: MessageSource, messages: ListedMessage[], options?: CallOptions): Promise<string[]>;
  /**
   * Has the broker itself move messages to another queue, with their ids and types. Returns the keys of those it
   * moved, which is none while a consumer holds any of the queue's messages.
   */
  moveMessages?(
    queue: Destination,
    messages: ListedMessage[],
    target: Destination,
    options?: CallOptions,
  ): Promise<string[]>;
  readonly claims?: MessageClaims;
  /** True for an external Artemis, which moves and retries messages itself when it is asked to. */
  readonly isArtemis?: boolean;
}
