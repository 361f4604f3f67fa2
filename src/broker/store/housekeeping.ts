import type { MessageBodies } from './bodies';
import type { Database } from './database';
import { PAGE_BYTES } from './schema';

/** These keep one step to some 15 ms. */
const ROWS_PER_STEP = 1000;
const VACUUM_PAGES_PER_STEP = 128;
/** Free pages that are worth keeping for the next messages. */
const SPARE_PAGES = 256;
const CHECK_EVERY_MS = 1000;

type Remove = (backlog: number, key: number, message: number) => void;

/** Deletes what was purged or left unused, and then shrinks the file, a step at a time. */
export class Housekeeping {
  private readonly db: Database;
  private readonly bodies: MessageBodies;
  /** How many pages one step may put in the log. */
  private readonly logPages: number;
  private readonly remove: Remove;
  private freePages = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(db: Database, bodies: MessageBodies, logPages: number, remove: Remove) {
    this.db = db;
    this.bodies = bodies;
    this.logPages = logPages;
    this.remove = remove;
  }

  soon(): void {
    if (!this.timer) this.after(CHECK_EVERY_MS);
  }

  after(delayMs: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.timer = undefined;
      try {
        if (this.deletePurged()) return this.after(0);
        const left = this.deleteUnused();
        // A pause lets more messages gather, and those that share a page then cost one write.
        if (left === undefined) this.shrink();
        else this.after(left ? 0 : CHECK_EVERY_MS);
      } catch {
        // The disk is failing, which senders are told. The next removal starts housekeeping again.
      }
    }, delayMs).unref();
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  /** Returns whether there was anything to delete. */
  private deletePurged(): boolean {
    const { db } = this;
    const garbage = db.statement('SELECT backlog, up_to FROM garbage LIMIT 1').get();
    if (!garbage) return false;
    const backlog = garbage.backlog as number;
    const sql = `SELECT key, message, bytes FROM entry JOIN message ON id = message
      WHERE backlog = ? AND key <= ? ORDER BY key LIMIT ${ROWS_PER_STEP}`;
    const rows = this.oneStepOf(db.statement(sql).all(backlog, garbage.up_to as number));
    db.atomically(() => {
      for (const { key, message } of rows) this.remove(backlog, key as number, message as number);
      if (rows.length === 0) db.writer('DELETE FROM garbage WHERE backlog = ?').run(backlog);
    });
    return true;
  }

  /** Returns whether more may be left, or undefined if there was nothing to delete. */
  private deleteUnused(): boolean | undefined {
    const { db } = this;
    const sql = `SELECT message, bytes FROM shared JOIN message ON id = message
      WHERE entries = 0 LIMIT ${ROWS_PER_STEP}`;
    const found = db.statement(sql).all();
    if (found.length === 0) return undefined;
    const rows = this.oneStepOf(found);
    db.atomically(() => {
      for (const { message } of rows) {
        this.bodies.delete(message as number);
        db.writer('DELETE FROM shared WHERE message = ?').run(message as number);
      }
    });
    return rows.length < found.length || rows.length === ROWS_PER_STEP;
  }

  /** The first rows, so many that their pages fit the log and their `bytes` take little time to free. */
  private oneStepOf<Row extends Record<string, unknown>>(rows: Row[]): Row[] {
    let left = this.logPages * PAGE_BYTES;
    const last = rows.findIndex(({ bytes }) => (left -= Number(bytes)) < 0);
    return rows.slice(0, Math.min(this.logPages, last < 0 ? Infinity : last + 1));
  }

  private shrink(): void {
    const { db } = this;
    const before = this.freePages;
    this.freePages = db.number('PRAGMA freelist_count')!;
    if (this.freePages <= SPARE_PAGES) return;
    // While a backlog drains, shrinking would move rows that are about to be deleted.
    if (this.freePages > before + SPARE_PAGES / 4) return this.after(CHECK_EVERY_MS);
    const pages = Math.min(VACUUM_PAGES_PER_STEP, this.logPages);
    db.exec(`PRAGMA incremental_vacuum(${pages})`);
    this.freePages -= pages;
    // The file shrinks only at a checkpoint, and cutting hundreds of megabytes off at once blocks for long.
    const finished = this.freePages <= SPARE_PAGES;
    db.exec(`PRAGMA wal_checkpoint(${finished ? 'TRUNCATE' : 'PASSIVE'})`);
    if (!finished) this.after(0);
  }
}
