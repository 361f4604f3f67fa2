import { priorityOf } from '../../jms/dispatch-policy';
import type { Message } from '../../jms/message';
import { PREVIEW_BYTES } from '../../jms/summary';
import type { Deadline, Head, MessageRows } from '../core';
import type { Database } from './database';
import { type DiskSpace, ROW_BYTES } from './disk-space';
import { Housekeeping } from './housekeeping';
import { Indexed, PriorityIndex } from './priority-index';
import { correlationOf, differences, encodeHead, NO_DIFFERENCES, type Row, toMessage } from './rows';
import { OPENWIRE_FORMAT } from './schema';

const COPY = `SELECT message, destination, coalesce(entry.head, message.head) AS head, omitted, iif(omitted, message.head, NULL) AS shared`;
const FROM_ENTRY = 'FROM entry JOIN message ON id = message WHERE backlog = ?';
const LOAD = `${COPY}, content ${FROM_ENTRY} AND key = ?`;
const LOAD_HEADS = `${COPY}, key, substr(content, 1, ${PREVIEW_BYTES}) AS content, length(content) AS bytes, deadline
  ${FROM_ENTRY} AND key >= ? ORDER BY key`;
/** A scan reads heads ahead, up to these limits, since one query for each costs five times as much. */
const READ_AHEAD = { rows: 64, bytes: 256 * 1024 };
export const ADD_SHARED_ENTRY = 'INSERT INTO shared VALUES (?, 2) ON CONFLICT DO UPDATE SET entries = entries + 1';

/** The message tables, which the store and the spill file both have. */
export class MessageTable implements MessageRows {
  protected readonly db: Database;
  protected readonly space: DiskSpace;
  protected readonly housekeeping: Housekeeping;
  protected readonly priorities: PriorityIndex;
  /** No row of `message`, and none of `shared`, has a higher id than these. That spares most look-ups. */
  protected lastMessage: number;
  private lastShared: number;
  /** How often `insert` was called. */
  protected inserts = 0;
  /** These two hold for the current transaction: the latest message inserted, and how many were deleted. */
  private latest: Message | undefined;
  private deletions = 0;
  /** The rows of the last query for heads, by key. Every write empties it. */
  private heads = { backlog: 0, rows: new Map<number, Row>(), hits: 0 };

  constructor(db: Database, space: DiskSpace) {
    this.db = db;
    this.space = space;
    this.housekeeping = new Housekeeping(db, space.logPages, (backlog, key, id) => this.remove(backlog, key, id));
    this.lastMessage = db.number('SELECT max(id) FROM message') ?? 0;
    this.lastShared = db.number('SELECT max(message) FROM shared') ?? 0;
    this.priorities = new PriorityIndex(db);
    space.databases.add(db);
    db.onRollback = () => this.priorities.forgetRuns();
    db.onEnd = () => {
      this.latest = undefined;
      this.deletions = 0;
      this.heads.rows.clear();
    };
  }

  keys(backlog: number, after: number, upTo: number, limit: number, priority?: number): number[] {
    if (priority !== undefined) return this.priorities.keys(backlog, after, upTo, limit, priority);
    const sql = 'SELECT key FROM entry WHERE backlog = ? AND key > ? AND key <= ? ORDER BY key LIMIT ?';
    const rows = this.db.statement(sql).all(backlog, after, upTo, limit);
    return rows.map((row) => row.key as number);
  }

  count(backlog: number, after: number, upTo: number): number {
    const sql = 'SELECT count(*) FROM entry WHERE backlog = ? AND key > ? AND key <= ?';
    return this.db.number(sql, backlog, after, upTo)!;
  }

  keyAt(backlog: number, after: number, count: number): number | undefined {
    const sql = 'SELECT key FROM entry WHERE backlog = ? AND key > ? ORDER BY key LIMIT 1 OFFSET ?';
    return this.db.number(sql, backlog, after, count - 1);
  }

  deadlines(backlog: number, purgedUpTo: number, after: Deadline, limit: number): Deadline[] {
    const sql = `SELECT key, deadline FROM entry INDEXED BY entry_deadline
      WHERE backlog = ? AND deadline > 0 AND (deadline, key) > (?, ?) AND key > ? ORDER BY deadline, key LIMIT ?`;
    return this.db.statement(sql).all(backlog, after.deadline, after.key, purgedUpTo, limit) as unknown as Deadline[];
  }

  load(backlog: number, key: number): Message | undefined {
    const row = this.db.statement(LOAD).get(backlog, key);
    return row && toMessage(row);
  }

  loadHead(backlog: number, key: number): Head | undefined {
    if (backlog !== this.heads.backlog || !this.heads.rows.has(key)) this.readHeads(backlog, key);
    this.heads.hits++;
    const row = this.heads.rows.get(key);
    return row && { message: toMessage(row), bodyBytes: Number(row.bytes), deadline: row.deadline as number };
  }

  /** Reads twice as many rows as were used of the last query, so a look at one message reads little else. */
  private readHeads(backlog: number, key: number): void {
    const most = Math.min(READ_AHEAD.rows, backlog === this.heads.backlog ? 2 * this.heads.hits : 1);
    const rows = new Map<number, Row>();
    let bytes = 0;
    for (const row of this.db.statement(LOAD_HEADS).iterate(backlog, key)) {
      rows.set(row.key as number, row);
      bytes += Number(row.bytes) + (row.head as Uint8Array).length;
      if (rows.size >= most || bytes > READ_AHEAD.bytes) break;
    }
    this.heads = { backlog, rows, hits: 0 };
  }

  insert(backlog: number, key: number, deadline: number, message: Message, limited: boolean): void {
    this.insertEntry(backlog, key, deadline, message, limited, this.priorities.append(backlog, priorityOf(message)));
  }

  private insertEntry(
    backlog: number,
    key: number,
    deadline: number,
    message: Message,
    limited: boolean,
    indexed: number,
  ): void {
    const { db } = this;
    const id = message.id.brokerSequence;
    this.inserts++;
    const stored = id > this.lastMessage ? undefined : this.storedAs(id);
    const { destination, head: ownHead, omitted } = stored ? differences(message, stored) : NO_DIFFERENCES;
    if (stored) {
      this.space.take(ROW_BYTES + (ownHead?.length ?? destination?.length ?? 0), limited);
      db.writer(ADD_SHARED_ENTRY).run(id);
      this.lastShared = Math.max(this.lastShared, id);
    } else {
      const head = encodeHead(message);
      const content = message.content?.length ? message.content : null;
      this.space.take(ROW_BYTES + head.length + (content?.length ?? 0), limited);
      db.writer(`INSERT INTO message VALUES (?, ${OPENWIRE_FORMAT}, ?, ?)`).run(id, head, content);
      this.lastMessage = Math.max(this.lastMessage, id);
    }
    this.latest = stored ?? message;
    const sql = 'INSERT INTO entry VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)';
    db.writer(sql).run(
      backlog,
      key,
      id,
      deadline,
      priorityOf(message),
      indexed,
      correlationOf(message),
      destination,
      ownHead,
      omitted,
    );
  }

  /** The message as its `message` row has it, perhaps without its body. */
  private storedAs(id: number): Message | undefined {
    if (this.latest?.id.brokerSequence === id) return this.latest;
    const row = this.db.statement('SELECT id AS message, head FROM message WHERE id = ?').get(id);
    return row && toMessage(row);
  }

  remove(backlog: number, key: number, id: number): void {
    const { db } = this;
    this.heads.rows.clear();
    if (db.writer('DELETE FROM entry WHERE backlog = ? AND key = ?').run(backlog, key).changes === 0) return;
    this.housekeeping.soon();
    const entries = id > this.lastShared ? undefined : db.number('SELECT entries FROM shared WHERE message = ?', id);
    // Each deleted message can put a page in the log. A large removal leaves the rest to housekeeping, so that it fits the reserve.
    if ((entries ?? 1) > 1 || this.deletions++ >= this.space.logPages) {
      db.writer('INSERT INTO shared VALUES (?, 0) ON CONFLICT DO UPDATE SET entries = entries - 1').run(id);
      this.lastShared = Math.max(this.lastShared, id);
      return;
    }
    this.latest = undefined;
    db.writer('DELETE FROM message WHERE id = ?').run(id);
    if (entries !== undefined) db.writer('DELETE FROM shared WHERE message = ?').run(id);
  }

  replace(backlog: number, key: number, message: Message): void {
    const sql = 'SELECT message, priority, in_index FROM entry WHERE backlog = ? AND key = ?';
    const old = this.db.statement(sql).get(backlog, key) as { message: number; priority: number; in_index: number };
    const leavesRun = old.in_index === Indexed.no && old.priority !== priorityOf(message);
    this.remove(backlog, key, old.message);
    this.insertEntry(
      backlog,
      key,
      Number(message.expiration),
      message,
      false,
      leavesRun ? Indexed.edited : old.in_index,
    );
  }

  discard(backlog: number, upTo: number): void {
    this.db.writer('INSERT OR REPLACE INTO garbage VALUES (?, ?)').run(backlog, upTo);
    // The answer to a purge goes out before the first step, which blocks for a while.
    this.housekeeping.after(50);
  }

  close(): void {
    this.housekeeping.stop();
    this.space.databases.delete(this.db);
    this.db.close();
  }
}
