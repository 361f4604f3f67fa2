import type { BrowsePage, BrowseRequest, MessageSource } from '../../jms/browsing';
import type { Destination } from '../../jms/destination';
import type { Message } from '../../jms/message';
import type { MessageSummary } from '../../jms/summary';
import type { CallOptions } from '../endpoint';
import type { Disposable } from '../events';

/** Reads messages and never consumes one: pages of summaries by cursor, and bodies by key. */
export interface Browsing {
  /** Why such a source cannot be browsed here, or undefined if it can. */
  whyNot(source: MessageSource['kind']): string | undefined;
  /** A request with neither `cursor` nor `skip` starts a new browse. */
  page(request: BrowseRequest, options?: { onProgress?: (scanned: number) => void } & CallOptions): Promise<BrowsePage>;
  /** Undefined if the message has gone. */
  load(source: MessageSource, key: string, options?: CallOptions): Promise<Message | undefined>;
  /** Loads at least the first of these messages in one request, where the broker can. Use it through `loadEach`. */
  loadSome?(source: MessageSource, keys: string[], options?: CallOptions): Promise<(Message | undefined)[]>;
  /**
   * True if each `load` from a queue may need a browse of its own. A whole queue is then better read with `scanQueue`.
   */
  readonly loadsByBrowsing: boolean;

  whyNotWatch(destination: Destination): string | undefined;
  /** Reports what is sent to the destination from now on. Load those messages from its `recent` source. */
  watch(destination: Destination, listener: (traffic: Traffic) => void, options?: WatchOptions): Promise<Disposable>;
}

export interface WatchOptions extends CallOptions {
  /** Takes each whole message in place of its summary, at any rate. The listener then gets only `dropped` and `ended`. */
  onMessage?: (message: Message) => void;
}

export interface Traffic {
  messages: MessageSummary[];
  /** How many messages arrived too fast to be reported. */
  dropped: number;
  /** Set when the watch has ended: the reason. */
  ended?: string;
}
