import type { Destination } from './destination';
import type { Count, DurableId } from './overview';
import type { MessageSummary } from './summary';

/** A list of messages that can be looked at. */
export type MessageSource =
  | { kind: 'queue'; destination: Destination }
  | ({ kind: 'durable' } & DurableId)
  /** What waits for a topic's subscriber that is not durable. */
  | { kind: 'subscriber'; connectionId: string; consumerId: string }
  | { kind: 'scheduled' }
  /** What lately passed through a queue or topic, consumed or not. */
  | { kind: 'recent'; destination: Destination }
  /** The uncommitted sends of an open transaction. */
  | { kind: 'transaction'; id: string };

export interface BrowseRequest {
  source: MessageSource;
  selector?: string;
  /** Text to find in headers, properties or body; see `search.ts`. */
  search?: string;
  /** The previous page's `next`. */
  cursor?: string;
  /** Messages to pass over first, so that a table can jump to any row. Not with a selector or a search. */
  skip?: number;
  limit: number;
}

export interface BrowsePage {
  /** A scan hands back what it has every so often, so a page may be short or empty and still have a `next`. */
  messages: MessageSummary[];
  next: string | undefined;
  /** Messages looked at for this page, matching or not. */
  scanned: number;
  /** Messages in the source, matching or not. */
  total: Count;
  /** On the last page, if the broker showed only part of the source: what was out of reach, and why. */
  incomplete?: string;
}
