import type { Message } from '../../jms/message';
import { PREVIEW_BYTES } from '../../jms/summary';
import { decodeMessage, encodeMessage } from '../../wire/openwire/messages';
import type { Deadline, Head, MessageRows } from '../core/store';
import type { Database } from './database';
import { PAGE_BYTES } from './schema';

/** Each keeps one step of housekeeping to some 15 ms. */
const DELETE_ROWS_PER_STEP = 2000;
const DELETE_BYTES_PER_STEP = 16 * 1024 * 1024;
const VACUUM_PAGES_PER_STEP = 128;
/** Free pages worth keeping for the next messages. */
const SPARE_PAGES = 256;
const CHECK_EVERY_MS = 1000;

/** The `message` table, which the store and the spill file both have, and its housekeeping. */
export class MessageTable implements MessageRows {
  protected readonly db: Database;
  private freePages = 0;
  private stopHousekeeping: (() => void) | undefined;

  constructor(db: Database) {
    this.db = db;
  }

  keys(backlog: number, after: number, upTo: number, limit: number): number[] {
    const sql = 'SELECT key FROM message WHERE backlog = ? AND key > ? AND key <= ? ORDER BY key LIMIT ?';
    const rows = this.db.statement(sql).all(backlog, after, upTo, limit);
    return rows.map((row) => row.key as number);
  }

  count(backlog: number, after: number, upTo: number): number {
    const sql = 'SELECT count(*) FROM message WHERE backlog = ? AND key > ? AND key <= ?';
    return this.db.number(sql, backlog, after, upTo)!;
  }

  keyAt(backlog: number, after: number, count: number): number | undefined {
    const sql = 'SELECT key FROM message WHERE backlog = ? AND key > ? ORDER BY key LIMIT 1 OFFSET ?';
    return this.db.number(sql, backlog, after, count - 1);
  }

  deadlines(backlog: number, floor: number, after: Deadline, limit: number): Deadline[] {
    const sql = `SELECT key, deadline FROM message INDEXED BY message_deadline
      WHERE backlog = ? AND deadline > 0 AND (deadline, key) > (?, ?) AND key > ? ORDER BY deadline, key LIMIT ?`;
    return this.db.statement(sql).all(backlog, after.deadline, after.key, floor, limit) as unknown as Deadline[];
  }

  load(key: number): Message | undefined {
    const row = this.db.statement('SELECT head, content FROM message WHERE key = ?').get(key);
    return row && toMessage(row);
  }

  loadHead(key: number): Head | undefined {
    const sql = `SELECT head, substr(content, 1, ${PREVIEW_BYTES}) AS content, length(content) AS bytes, deadline
      FROM message WHERE key = ?`;
    const row = this.db.statement(sql).get(key);
    return row && { message: toMessage(row), bodyBytes: Number(row.bytes), deadline: row.deadline as number };
  }

  insert(backlog: number, key: number, deadline: number, message: Message): void {
    const head = encodeMessage({ ...message, content: null });
    const content = message.content?.length ? message.content : null;
    this.db.writer('INSERT INTO message VALUES (?, ?, ?, ?, ?)').run(key, backlog, deadline, head, content);
  }

  remove(key: number): void {
    this.db.writer('DELETE FROM message WHERE key = ?').run(key);
    if (!this.stopHousekeeping) this.keepHouse(CHECK_EVERY_MS);
  }

  discard(backlog: number, upTo: number): void {
    this.db.writer('INSERT OR REPLACE INTO garbage VALUES (?, ?)').run(backlog, upTo);
    this.keepHouse(0);
  }

  usedBytes(): number {
    return (this.db.number('PRAGMA page_count')! - this.db.number('PRAGMA freelist_count')!) * PAGE_BYTES;
  }

  close(): void {
    this.stopHousekeeping?.();
    this.db.close();
  }

  /** Deletes purged rows and then shrinks the file, a step at a time. */
  protected keepHouse(delayMs: number): void {
    this.stopHousekeeping?.();
    const timer = setTimeout(() => {
      this.stopHousekeeping = undefined;
      try {
        this.houseKeepingStep();
      } catch {
        // The disk is failing, which senders are told. The next removal starts this again.
      }
    }, delayMs).unref();
    this.stopHousekeeping = () => clearTimeout(timer);
  }

  protected houseKeepingStep(): void {
    if (this.deleteGarbage()) return this.keepHouse(0);
    const before = this.freePages;
    this.freePages = this.db.number('PRAGMA freelist_count')!;
    if (this.freePages <= SPARE_PAGES) return;
    // While a backlog drains, shrinking would move rows that are about to be deleted.
    if (this.freePages > before + SPARE_PAGES / 4) return this.keepHouse(CHECK_EVERY_MS);
    this.db.exec(`PRAGMA incremental_vacuum(${VACUUM_PAGES_PER_STEP})`);
    this.freePages -= VACUUM_PAGES_PER_STEP;
    // The file shrinks only at a checkpoint, and cutting hundreds of megabytes off at once blocks for long.
    const finished = this.freePages <= SPARE_PAGES;
    this.db.exec(`PRAGMA wal_checkpoint(${finished ? 'TRUNCATE' : 'PASSIVE'})`);
    if (!finished) this.keepHouse(0);
  }

  private deleteGarbage(): boolean {
    const { db } = this;
    const garbage = db.statement('SELECT backlog, up_to FROM garbage LIMIT 1').get();
    if (!garbage) return false;
    const backlog = garbage.backlog as number;
    const sql = 'SELECT key, length(content) AS bytes FROM message WHERE backlog = ? AND key <= ? ORDER BY key LIMIT ?';
    const rows = db.statement(sql).all(backlog, garbage.up_to as number, DELETE_ROWS_PER_STEP);
    let bytes = 0;
    const last = rows.find((row) => (bytes += Number(row.bytes)) > DELETE_BYTES_PER_STEP) ?? rows.at(-1);
    db.atomically(() => {
      if (last) db.writer('DELETE FROM message WHERE backlog = ? AND key <= ?').run(backlog, last.key as number);
      else db.writer('DELETE FROM garbage WHERE backlog = ?').run(backlog);
    });
    return true;
  }
}

function toMessage(row: Record<string, unknown>): Message {
  return { ...decodeMessage(row.head as Uint8Array), content: row.content as Uint8Array | null };
}
