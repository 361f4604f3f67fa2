import type { Browsing } from '../../../bridge/browsing/browsing';
import { ConnectError } from '../../../bridge/endpoint';
import type { BrowsePage, BrowseRequest } from '../../../jms/browsing';
import { messageOf } from '../../../jms/errors';
import type { MessageSummary } from '../../../jms/summary';
import { formatNumber } from '../../../jms/wording';
import { type Listing, type ListingStatus, nextVersion } from './listing';

const PAGE_ROWS = 200;
const CACHED_PAGES = 10;
/**
 * ActiveMQ often ends a browse at this many messages. Reading past it lets the list report the limit at once, and not
 * only when it is scrolled.
 */
const USUAL_BROWSE_LIMIT = 400;
/** A scan that took longer than this is repeated only when the user asks. */
const CHEAP_SCAN_MS = 1500;
const MIN_PAUSE_MS = 250;
const PAUSE_AFTER_FAILURE_MS = 2000;

export type Query = Pick<BrowseRequest, 'source' | 'selector' | 'search'>;

/** The result of one scan of the source: where each page of matches starts, and the rows of a few pages. */
interface ScanResult {
  pageStarts: { start: number; count: number; cursor: string | undefined }[];
  cache: Map<number, MessageSummary[]>;
  /** Without a filter, any row can be reached by skipping, so there is no need to scan. */
  canSkip: boolean;
}

/** The messages of a source that match a query, with random access in bounded memory. */
export class StoredListing implements Listing {
  status: ListingStatus;
  private result: ScanResult = { pageStarts: [], cache: new Map(), canSkip: false };
  private running: AbortController | undefined;
  private pauseTimer: NodeJS.Timeout | undefined;
  private changed = false;
  private costly = false;
  private disposed = false;

  constructor(
    private readonly browsing: Browsing,
    private readonly query: Query,
    private readonly onChange: () => void,
  ) {
    this.status = { source: query.source, version: nextVersion(), rows: 0, total: undefined, scanning: 0 };
  }

  refresh(): void {
    void this.rescan(true);
  }

  invalidate(): void {
    this.changed = true;
    if (this.running || this.pauseTimer || this.disposed) return;
    if (this.costly) this.update({ stale: true });
    else void this.rescan(false);
  }

  /** Stops a running search, and keeps the rows found so far. */
  stop(): void {
    const { scanning } = this.status;
    if (!this.running || scanning === undefined) return;
    this.running.abort();
    this.running = undefined;
    this.costly = true;
    this.update({ scanning: undefined, incomplete: `Stopped after looking at ${formatNumber(scanning)} messages.` });
  }

  async rows(start: number, count: number, signal?: AbortSignal): Promise<MessageSummary[]> {
    const { result } = this;
    const end = Math.min(start + count, this.status.rows);
    const rows: MessageSummary[] = [];
    while (start + rows.length < end) {
      const index = start + rows.length;
      const pageStart = result.canSkip
        ? { start: index - (index % PAGE_ROWS), count: PAGE_ROWS, cursor: undefined }
        : result.pageStarts.findLast((each) => each.start <= index);
      if (!pageStart) break;
      const page = result.cache.get(pageStart.start) ?? (await this.reread(result, pageStart, signal));
      cachePage(result, pageStart.start, page);
      const wanted = page.slice(index - pageStart.start, end - pageStart.start);
      if (wanted.length === 0) break;
      rows.push(...wanted);
    }
    return rows;
  }

  async *all(signal?: AbortSignal): AsyncIterable<MessageSummary[]> {
    for await (const { messages, incomplete } of this.pages({ limit: 1000 }, { signal })) {
      if (incomplete) this.update({ incomplete });
      yield messages;
    }
  }

  dispose(): void {
    this.disposed = true;
    this.running?.abort();
    clearTimeout(this.pauseTimer);
  }

  private get filtered(): boolean {
    return Boolean(this.query.selector || this.query.search);
  }

  /** An automatic scan is shown only once it is complete, so that the table does not flicker. */
  private async rescan(byUser: boolean): Promise<void> {
    this.running?.abort();
    clearTimeout(this.pauseTimer);
    this.pauseTimer = undefined;
    this.changed = false;
    const { signal } = (this.running = new AbortController());
    const began = performance.now();
    if (byUser) this.update({ scanning: 0, problem: undefined, stale: false });
    try {
      await this.scan(byUser, signal);
    } catch (error) {
      if (signal.aborted) return;
      this.status = { source: this.query.source, version: nextVersion(), rows: 0, total: undefined };
      this.update({ problem: messageOf(error) });
      // A broker that answers again may report no change, so nothing else would replace the error.
      if (error instanceof ConnectError && error.step !== 'login' && error.step !== 'certificate') this.changed = true;
    }
    const took = performance.now() - began;

    this.running = undefined;
    this.costly = took > CHEAP_SCAN_MS * (this.filtered ? 1 : 4) && !this.status.problem;
    // Pausing for longer than the scan took keeps an open browser from loading the broker. A failed scan spent its time
    // waiting, so its duration is ignored.
    const usualPauseMs = this.costly ? 0 : Math.max(MIN_PAUSE_MS, 3 * took);
    const pauseMs = this.status.problem ? PAUSE_AFTER_FAILURE_MS : usualPauseMs;
    this.pauseTimer = setTimeout(() => {
      this.pauseTimer = undefined;
      if (this.changed) this.invalidate();
    }, pauseMs);
  }

  private async scan(visibly: boolean, signal: AbortSignal): Promise<void> {
    const { source } = this.query;
    const result: ScanResult = { pageStarts: [], cache: new Map(), canSkip: false };
    let [rows, scanned, cursor] = [0, 0, undefined as string | undefined];
    const onProgress = (more: number): void => {
      if (visibly && !signal.aborted) this.update({ scanning: scanned + more });
    };
    for await (const { messages, next, total, incomplete, ...page } of this.pages({}, { signal, onProgress })) {
      signal.throwIfAborted();
      if (messages.length > 0) result.pageStarts.push({ start: rows, count: messages.length, cursor });
      if (messages.length > 0 && rows < PAGE_ROWS) result.cache.set(rows, messages);
      rows += messages.length;
      scanned += page.scanned;
      cursor = next;
      const farEnough = rows > USUAL_BROWSE_LIMIT || (!visibly && this.result.canSkip);
      if (next !== undefined && !this.filtered && total !== undefined && farEnough) {
        result.canSkip = true;
        if (result.pageStarts[0]?.count !== PAGE_ROWS) result.cache.clear();
        rows = total;
      }
      const done = result.canSkip || next === undefined;
      if (done || visibly) {
        this.result = result;
        this.status = { source, version: nextVersion(), rows, total, incomplete, scanning: done ? undefined : scanned };
        this.onChange();
      }
      if (done) return;
    }
  }

  private async reread(
    result: ScanResult,
    pageStart: ScanResult['pageStarts'][number],
    signal?: AbortSignal,
  ): Promise<MessageSummary[]> {
    const rows: MessageSummary[] = [];
    const from = this.filtered ? { cursor: pageStart.cursor } : { skip: pageStart.start };
    for await (const { messages, next, incomplete } of this.pages({ ...from, limit: pageStart.count }, { signal })) {
      rows.push(...messages);
      // An external broker may count more messages than it lets anybody browse.
      if (incomplete && next === undefined && result.canSkip && result === this.result) {
        this.update({
          incomplete,
          rows: Math.min(this.status.rows, pageStart.start + rows.length),
          version: nextVersion(),
        });
      }
      if (rows.length >= pageStart.count) break;
    }
    return rows.slice(0, pageStart.count);
  }

  private async *pages(
    { cursor, skip, limit = PAGE_ROWS }: Partial<BrowseRequest>,
    options: Parameters<Browsing['page']>[1],
  ): AsyncIterable<BrowsePage> {
    do {
      const page = await this.browsing.page({ ...this.query, ...(cursor ? { cursor } : { skip }), limit }, options);
      yield page;
      cursor = page.next;
    } while (cursor !== undefined);
  }

  private update(changes: Partial<ListingStatus>): void {
    this.status = { ...this.status, ...changes };
    this.onChange();
  }
}

function cachePage({ cache }: ScanResult, start: number, rows: MessageSummary[]): void {
  cache.delete(start);
  cache.set(start, rows);
  for (const oldest of cache.keys()) if (cache.size > CACHED_PAGES) cache.delete(oldest);
}
