import type { Browsing } from '../../../bridge/browsing/browsing';
import { ConnectError } from '../../../bridge/endpoint';
import type { BrowsePage, BrowseRequest } from '../../../jms/browsing';
import { messageOf } from '../../../jms/errors';
import type { MessageSummary } from '../../../jms/summary';
import { formatNumber } from '../../../jms/wording';
import { type Listing, type ListingStatus, nextVersion } from './listing';

const PAGE_ROWS = 200;
const CACHED_PAGES = 10;
/** Many an ActiveMQ ends a browse here. Reading past it lets the list say so at once, and not only when scrolled. */
const USUAL_CAP = 400;
/** A look that took longer than this is not repeated unasked. */
const CHEAP_LOOK_MS = 1500;
const LEAST_REST_MS = 250;
const REST_AFTER_FAILURE_MS = 2000;

export type Query = Pick<BrowseRequest, 'source' | 'selector' | 'search'>;

/** One look at the source. It remembers where each page of matches starts, and holds the rows of only a few. */
interface Look {
  marks: { start: number; count: number; cursor: string | undefined }[];
  cache: Map<number, MessageSummary[]>;
  /** Without a filter, any row can be reached by skipping, so there is no need to scan. */
  skips: boolean;
}

/** The messages of a source that match a query, with random access in bounded memory. */
export class StoredListing implements Listing {
  status: ListingStatus;
  private look: Look = { marks: [], cache: new Map(), skips: false };
  private running: AbortController | undefined;
  private resting: NodeJS.Timeout | undefined;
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
    void this.takeLook(true);
  }

  invalidate(): void {
    this.changed = true;
    if (this.running || this.resting || this.disposed) return;
    if (this.costly) this.update({ stale: true });
    else void this.takeLook(false);
  }

  /** Ends a search where it has got to. */
  stop(): void {
    const { scanning } = this.status;
    if (!this.running || scanning === undefined) return;
    this.running.abort();
    this.running = undefined;
    this.costly = true;
    this.update({ scanning: undefined, incomplete: `Stopped after looking at ${formatNumber(scanning)} messages.` });
  }

  async rows(start: number, count: number, signal?: AbortSignal): Promise<MessageSummary[]> {
    const { look } = this;
    const end = Math.min(start + count, this.status.rows);
    const rows: MessageSummary[] = [];
    while (start + rows.length < end) {
      const index = start + rows.length;
      const mark = look.skips
        ? { start: index - (index % PAGE_ROWS), count: PAGE_ROWS, cursor: undefined }
        : look.marks.findLast((each) => each.start <= index);
      if (!mark) break;
      const page = look.cache.get(mark.start) ?? (await this.reread(look, mark, signal));
      remember(look, mark.start, page);
      const wanted = page.slice(index - mark.start, end - mark.start);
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
    clearTimeout(this.resting);
  }

  private get filtered(): boolean {
    return Boolean(this.query.selector || this.query.search);
  }

  /** A look that nobody asked for stays out of sight until it is complete, so that the table does not flicker. */
  private async takeLook(asked: boolean): Promise<void> {
    this.running?.abort();
    clearTimeout(this.resting);
    this.resting = undefined;
    this.changed = false;
    const { signal } = (this.running = new AbortController());
    const began = performance.now();
    if (asked) this.update({ scanning: 0, problem: undefined, stale: false });
    try {
      await this.scan(asked, signal);
    } catch (error) {
      if (signal.aborted) return;
      this.status = { source: this.query.source, version: nextVersion(), rows: 0, total: undefined };
      this.update({ problem: messageOf(error) });
      // A broker that answers again may report no change, so nothing else would replace the error.
      if (error instanceof ConnectError && error.step !== 'login' && error.step !== 'certificate') this.changed = true;
    }
    const took = performance.now() - began;

    this.running = undefined;
    this.costly = took > CHEAP_LOOK_MS * (this.filtered ? 1 : 4) && !this.status.problem;
    // Resting longer than it worked keeps an open browser from being a load on the broker.
    // The time that a failure took was spent waiting, so it does not count.
    const usualRest = this.costly ? 0 : Math.max(LEAST_REST_MS, 3 * took);
    const rest = this.status.problem ? REST_AFTER_FAILURE_MS : usualRest;
    this.resting = setTimeout(() => {
      this.resting = undefined;
      if (this.changed) this.invalidate();
    }, rest);
  }

  private async scan(visibly: boolean, signal: AbortSignal): Promise<void> {
    const { source } = this.query;
    const look: Look = { marks: [], cache: new Map(), skips: false };
    let [rows, scanned, cursor] = [0, 0, undefined as string | undefined];
    const onProgress = (more: number): void => {
      if (visibly && !signal.aborted) this.update({ scanning: scanned + more });
    };
    for await (const { messages, next, total, incomplete, ...page } of this.pages({}, { signal, onProgress })) {
      signal.throwIfAborted();
      if (messages.length > 0) look.marks.push({ start: rows, count: messages.length, cursor });
      if (messages.length > 0 && rows < PAGE_ROWS) look.cache.set(rows, messages);
      rows += messages.length;
      scanned += page.scanned;
      cursor = next;
      const farEnough = rows > USUAL_CAP || (!visibly && this.look.skips);
      if (next !== undefined && !this.filtered && total !== undefined && farEnough) {
        look.skips = true;
        if (look.marks[0]?.count !== PAGE_ROWS) look.cache.clear();
        rows = total;
      }
      const done = look.skips || next === undefined;
      if (done || visibly) {
        this.look = look;
        this.status = { source, version: nextVersion(), rows, total, incomplete, scanning: done ? undefined : scanned };
        this.onChange();
      }
      if (done) return;
    }
  }

  private async reread(look: Look, mark: Look['marks'][number], signal?: AbortSignal): Promise<MessageSummary[]> {
    const rows: MessageSummary[] = [];
    const from = this.filtered ? { cursor: mark.cursor } : { skip: mark.start };
    for await (const { messages, next, incomplete } of this.pages({ ...from, limit: mark.count }, { signal })) {
      rows.push(...messages);
      // An external broker may count more messages than it lets anybody browse.
      if (incomplete && next === undefined && look.skips && look === this.look) {
        this.update({ incomplete, rows: Math.min(this.status.rows, mark.start + rows.length), version: nextVersion() });
      }
      if (rows.length >= mark.count) break;
    }
    return rows.slice(0, mark.count);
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

function remember({ cache }: Look, start: number, rows: MessageSummary[]): void {
  cache.delete(start);
  cache.set(start, rows);
  for (const oldest of cache.keys()) if (cache.size > CACHED_PAGES) cache.delete(oldest);
}
