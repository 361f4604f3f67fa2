import type { Database } from './database';
import { PAGE_BYTES } from './schema';

/** These keep one step to some 15 ms. */
const ROWS_PER_STEP = 1000;
const VACUUM_PAGES_PER_STEP = 128;
/** Free pages that are worth keeping for the next messages. */
const SPARE_PAGES = 256;
const CHECK_EVERY_MS = 1000;
const RETRY_AFTER_MS = 5000;
/** While more entries are being listed as removed, deleting them is put off so many times. Neighbours then share a write. */
const MOST_PAUSES = 2;

/** A guess at which page holds a message, since one holds about a dozen small ones. */
export const pageOf = (id: number): number => Math.floor(id / 16);

/** The first entries of a purged backlog. */
const PURGED = `SELECT count(*) AS count, max(key) AS last, total(bytes) AS bytes FROM (
  SELECT key, bytes FROM entry LEFT JOIN message ON id = message WHERE backlog = ? AND key <= ? ORDER BY key LIMIT ?)`;
const END_PURGE = `DELETE FROM garbage
  WHERE backlog = ? AND NOT EXISTS (SELECT 1 FROM entry WHERE entry.backlog = garbage.backlog AND key <= up_to)`;

type Purged = Record<'count' | 'last' | 'bytes', number>;
type Removed = Record<'backlog' | 'key' | 'row' | 'message' | 'bytes', number>;

interface Entries {
  delete(backlog: number, key: number, message: number): void;
  deleteUpTo(backlog: number, key: number): void;
}

/** Deletes what was purged or removed, and then shrinks the file, a step at a time. */
export class Housekeeping {
  /** How many entries were listed as removed since the last check. */
  listed = 0;
  private readonly db: Database;
  /** How many pages one step may put in the log. */
  private readonly logPages: number;
  private readonly entries: Entries;
  private freePages = 0;
  private pauses = 0;
  private next: { timer: NodeJS.Timeout; delayMs: number } | undefined;

  constructor(db: Database, logPages: number, entries: Entries) {
    this.db = db;
    this.logPages = logPages;
    this.entries = entries;
  }

  soon(): void {
    this.within(CHECK_EVERY_MS);
  }

  /** A step that is due by then keeps its time, or a steady stream of XA commits or purges would put it off for ever. */
  within(delayMs: number): void {
    if (this.next && this.next.delayMs <= delayMs) return;
    this.stop();
    this.next = { timer: setTimeout(() => this.step(), delayMs).unref(), delayMs };
  }

  stop(): void {
    clearTimeout(this.next?.timer);
  }

  private step(): void {
    this.next = undefined;
    try {
      if (this.deletePurged()) return this.within(0);
      const growing = this.listed > 0 && this.pauses < MOST_PAUSES;
      this.listed = 0;
      this.pauses = growing ? this.pauses + 1 : MOST_PAUSES;
      if (growing) return this.soon();
      if (this.deleteRemoved()) return this.within(0);
      this.pauses = 0;
      this.shrink();
    } catch {
      // The disk is failing, which senders are told. What is left counts against the disk limit until it is deleted.
      this.within(RETRY_AFTER_MS);
    }
  }

  /** Returns whether more may be left. Each XA branch that ends is a purged backlog, so one step takes many. */
  private deletePurged(): boolean {
    const { db } = this;
    let rows = Math.min(ROWS_PER_STEP, this.logPages);
    let bytes = this.logPages * PAGE_BYTES;
    const purges = db.statement('SELECT backlog, up_to FROM garbage LIMIT ?').all(rows);
    let isUsedUp = false;
    db.atomically(() => {
      for (const { backlog, up_to: upTo } of purges as Record<'backlog' | 'up_to', number>[]) {
        const first = this.firstPurged(backlog, upTo, rows, bytes);
        if (first.count > 0) this.entries.deleteUpTo(backlog, first.last);
        db.writer(END_PURGE).run(backlog);
        rows -= first.count || 1;
        bytes -= first.bytes;
        isUsedUp = rows <= 0 || bytes <= 0 || first.isCut;
        if (isUsedUp) return;
      }
    });
    return isUsedUp;
  }

  /** As many entries as fit both limits, or one that alone is too large. `isCut` is true if `bytes` was what stopped it. */
  private firstPurged(backlog: number, upTo: number, rows: number, bytes: number): Purged & { isCut: boolean } {
    for (let limit = rows; ;) {
      const first = this.db.statement(PURGED).get(backlog, upTo, limit) as Purged;
      if (first.count <= 1 || first.bytes <= bytes) return { ...first, isCut: limit < rows };
      limit = Math.max(1, Math.floor(first.count * Math.min(0.75, bytes / first.bytes)));
    }
  }

  /** Returns whether more may be left. */
  private deleteRemoved(): boolean {
    const { db } = this;
    // A purge can have deleted the entry already.
    const sql = `SELECT backlog, key, row, message, bytes FROM removed_key LEFT JOIN entry USING (backlog, key)
      LEFT JOIN message ON id = message ORDER BY key LIMIT ${ROWS_PER_STEP}`;
    const found = db.statement(sql).all() as Removed[];
    if (found.length === 0) return false;
    const rows = this.oneStepOf(found);
    db.atomically(() => {
      for (const { backlog, key, row, message } of rows) {
        this.entries.delete(backlog, key, message);
        db.writer('DELETE FROM removed WHERE id = ?').run(row);
      }
      db.writer('DELETE FROM removed_key WHERE key <= ?').run(rows.at(-1)!.key);
    });
    return rows.length < found.length || rows.length === ROWS_PER_STEP;
  }

  /** The first rows, so many that their pages fit the log and their `bytes` take little time to free. */
  private oneStepOf(rows: Removed[]): Removed[] {
    let pages = Math.min(ROWS_PER_STEP, this.logPages);
    let bytes = this.logPages * PAGE_BYTES;
    for (const [at, row] of rows.entries()) {
      // A row that is on another page than the last can put three pages in the log: its entry's, an index's and its message's.
      if (pageOf(row.message) !== pageOf(rows[at - 1]?.message ?? NaN)) pages -= 3;
      if (pages < 0 || bytes < 0 || at >= this.logPages) return rows.slice(0, at);
      bytes -= row.bytes;
    }
    return rows;
  }

  private shrink(): void {
    const { db } = this;
    const before = this.freePages;
    this.freePages = db.number('PRAGMA freelist_count')!;
    if (this.freePages <= SPARE_PAGES) return;
    // While a backlog drains, shrinking would move rows that are about to be deleted.
    if (this.freePages > before + SPARE_PAGES / 4) return this.soon();
    const pages = Math.min(VACUUM_PAGES_PER_STEP, this.logPages);
    db.exec(`PRAGMA incremental_vacuum(${pages})`);
    this.freePages -= pages;
    // The file shrinks only at a checkpoint, and cutting hundreds of megabytes off at once blocks for long.
    const finished = this.freePages <= SPARE_PAGES;
    db.exec(`PRAGMA wal_checkpoint(${finished ? 'TRUNCATE' : 'PASSIVE'})`);
    if (!finished) this.within(0);
  }
}
