import type { MessageSource } from '../../jms/browsing';
import type { MessageSummary } from '../../jms/summary';
import type { Count } from '../../jms/overview';

/** `stored` is what the source holds; `recent` and `live` are what passed through its destination. */
export type BrowserView = 'stored' | 'recent' | 'live';

export interface ListQuery {
  view: BrowserView;
  selector: string;
  search: string;
}

/** Equal for queries that list the same messages. */
export const queryKey = ({ view, selector, search }: ListQuery): string =>
  JSON.stringify([view, selector.trim(), search]);

export const isFiltered = ({ selector, search }: ListQuery): boolean => Boolean(selector.trim() || search);

/** All that a table knows of its list. It asks for the rows it shows. */
export interface ListStatus {
  /** The query that these rows answer. For a moment after a change, that is the previous one. */
  query: ListQuery;
  /** Where the rows' bodies load from. */
  source: MessageSource;
  /** Changes whenever the rows may have changed. */
  version: number;
  rows: number;
  /** Messages in the source, matching or not. */
  total: Count;
  /** Set while the list is loading or searching: how many messages have been scanned. */
  scanning?: number;
  /** Set if some messages could not be browsed: which, and why. */
  incomplete?: string;
  problem?: string;
  /** True if the source has changed, but browsing it again is too slow to do automatically. */
  stale?: boolean;
  live?: { paused: boolean; waiting: number; dropped: number; capacity: number };
}

export interface Row extends MessageSummary {
  /** Set when the row is in the host's snapshot. */
  inSnapshot?: boolean;
}

/**
 * The selected rows. Select All in a list too long for a page to hold has the host keep a snapshot of the rows listed
 * at that moment. The selection is then `rows` and that snapshot, without `snapshot.except`.
 */
export interface Picked {
  rows: RowId[];
  snapshot?: { except: RowId[] };
}

export type RowId = Pick<MessageSummary, 'key' | 'id' | 'destination'>;

export type BulkAction = 'delete' | 'copy' | 'move' | 'retry' | 'resend' | 'export';

/** The browser's features. Each entry is null if the feature is available, or else the reason why it is not. */
export interface BrowserOffers {
  views: Partial<Record<BrowserView, string | null>>;
  actions: Partial<Record<BulkAction, string | null>>;
  chart?: string | null;
}

export interface Sample {
  time: number;
  pending: Count;
  enqueued: Count;
  dequeued: Count;
  consumers: Count;
}

export interface ColumnChoice {
  id: string;
  label: string;
  isProperty: boolean;
  shown: boolean;
}
