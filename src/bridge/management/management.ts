import type { MessageSource } from '../../jms/browsing';
import type { Destination } from '../../jms/destination';
import type { DurableId, Overview } from '../../jms/overview';
import type { CallOptions } from '../endpoint';
import type { Disposable } from '../events';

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
  | 'removeMessages';

export interface BrowsedCount {
  count: number;
  at: number;
  /** The browse ended where brokers cut one short. */
  mayBeMore: boolean;
}

/** Knows and changes what exists on one broker. */
export interface Management {
  /** Where the knowledge comes from, to show a user: "Jolokia", "statistics plugin" and so on. */
  readonly source: string;
  /** Why the latest look failed, or a better source is not in use. The connection's `onDidChange` tells of a change. */
  readonly problem?: string;
  /** Why this is not offered here and how to enable it, or undefined if it is. */
  whyNot(action: ManagementAction): string | undefined;

  overview(options?: CallOptions): Promise<Overview>;
  /** Calls back soon, and then after changes. It polls or listens only while somebody follows. */
  follow(listener: (overview: Overview) => void): Disposable;
  /** Where the broker tells no counts: what the latest count by browsing found in this queue. */
  lastCount?(queue: Destination): BrowsedCount | undefined;

  createDestination(destination: Destination, options?: CallOptions): Promise<void>;
  deleteDestination(destination: Destination, options?: CallOptions): Promise<void>;
  createDurable(
    durable: DurableId & { topic: Destination; selector: string | null },
    options?: CallOptions,
  ): Promise<void>;
  removeDurable(durable: DurableId, options?: CallOptions): Promise<void>;
  /** Returns how many messages it removed. */
  purge(source: MessageSource, options?: CallOptions): Promise<number>;
  /** Returns the keys of those it removed. */
  removeMessages(
    source: MessageSource,
    messages: { key: string; id: string }[],
    options?: CallOptions,
  ): Promise<string[]>;
  /**
   * Where the broker can do it itself: moves messages to another queue with their ids and types, and returns the keys
   * of those it moved. It is offered whenever `removeMessages` is.
   */
  moveMessages?(
    queue: Destination,
    messages: { key: string; id: string }[],
    target: Destination,
    options?: CallOptions,
  ): Promise<string[]>;
}
