import type { MessageSummary } from '../../../jms/summary';
import type { ListStatus } from '../../protocol/listing';

export type ListingStatus = Omit<ListStatus, 'query'>;

/** The rows behind a browser's table. */
export interface Listing {
  readonly status: ListingStatus;
  rows(start: number, count: number, signal?: AbortSignal): Promise<MessageSummary[]>;
  /** Reads the rows again from the first, a batch at a time. It also finds those that have arrived since. */
  all(signal?: AbortSignal): AsyncIterable<MessageSummary[]> | Iterable<MessageSummary[]>;
  /** Reloads the list at the user's request. */
  refresh(): void;
  /** Tells the listing that its source has changed. */
  invalidate(): void;

  dispose(): void;
}

let lastVersion = 0;

/** Unique among all listings, so that a page never takes one list's rows for another's. */
export const nextVersion = (): number => ++lastVersion;
