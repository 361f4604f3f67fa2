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

/** All that a table knows of its list. It asks for the rows it shows. */
export interface ListStatus {
  /** What it answers, which for a moment may be the query before the page's latest. */
  query: ListQuery;
  /** Where the rows' bodies load from. */
  source: MessageSource;
  /** Changes whenever rows may have. */
  version: number;
  rows: number;
  /** Messages in the source, matching or not. */
  total: Count;
  /** While it is loading or searching: how many messages it has looked at. */
  scanning?: number;
  /** What was out of reach, and why. */
  incomplete?: string;
  problem?: string;
  /** The source has changed, and looking again costs too much to do unasked. */
  stale?: boolean;
  live?: { paused: boolean; waiting: number; dropped: number; capacity: number };
}

/** Rows picked one by one, or every row of the list but some. */
export type Picked = { all: false; rows: RowId[] } | { all: true; except: RowId[] };

export type RowId = Pick<MessageSummary, 'key' | 'id' | 'destination'>;

export type BulkAction = 'delete' | 'copy' | 'move' | 'retry' | 'resend' | 'export';

/** What a browser offers: each entry is the reason something is missing, or null if it is there. */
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
