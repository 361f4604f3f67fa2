import type { Destination } from './destination';
import type { Count, DurableId } from './overview';
import type { MessageSummary } from './summary';

/** A list of messages that can be browsed. */
export type MessageSource =
  | { kind: 'queue'; destination: Destination }
  | ({ kind: 'durable' } & DurableId)
  /** The messages pending for a non-durable subscriber. */
  | { kind: 'subscriber'; connectionId: string; consumerId: string }
  | { kind: 'scheduled' }
  /** The messages recently sent to a queue or topic, consumed or not. */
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
  /** How many messages to skip, so that a table can jump to any row. Not allowed with a selector or a search. */
  skip?: number;
  limit: number;
}

export interface BrowsePage {
  /** A long scan returns partial results, so a page may be short or empty and still have a `next`. */
  messages: MessageSummary[];
  next: string | undefined;
  /** How many messages were examined for this page, matching or not. */
  scanned: number;
  /** How many messages the source has, matching or not. */
  total: Count;
  /** Set on the last page if the broker showed only part of the source: what is missing, and why. */
  incomplete?: string;
}
