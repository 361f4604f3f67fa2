import { priorityOf } from '../../jms/dispatch-policy';
import type { Message } from '../../jms/message';
import { PREVIEW_BYTES } from '../../jms/summary';
import { encodeHead } from '../../wire/openwire/messages';
import type { Deadline, Head, KeyRange, MessageRows } from '../core';
import { MessageBodies } from './bodies';
import type { Database } from './database';
import { type DiskSpace, ROW_BYTES } from './disk-space';
import { Housekeeping, pageOf } from './housekeeping';
import { Indexed, PriorityIndex } from './priority-index';
import { ReadAhead } from './read-ahead';
import { correlationOf, differences, NO_DIFFERENCES, toMessage } from './rows';
import { KEY_SPAN, NOT_REMOVED, REMOVED_KEYS } from './schema';

const copyWith = (content: string): string => `
  SELECT message, destination, coalesce(entry.head, message.head) AS head, omitted, iif(omitted, message.head, NULL) AS shared,
    bytes, ${content}
  FROM entry JOIN message ON id = message WHERE backlog = ? AND key = ? AND ${NOT_REMOVED}`;
const LOAD = copyWith('content');
const LOAD_HEAD = copyWith(`substr(content, 1, ${PREVIEW_BYTES}) AS content, deadline`);
const KEYS = `SELECT json_group_array(key) AS keys
  FROM (SELECT key FROM entry WHERE backlog = ? AND key > ? AND key <= ? AND ${NOT_REMOVED} ORDER BY key LIMIT ?)`;
const COUNT = `SELECT count(*) FROM entry WHERE backlog = ? AND key > ? AND key <= ? AND ${NOT_REMOVED}`;
const KEY_AT = `SELECT key FROM entry WHERE backlog = ? AND key > ? AND ${NOT_REMOVED} ORDER BY key LIMIT 1 OFFSET ?`;
const DEADLINES = `SELECT key, deadline FROM entry INDEXED BY entry_deadline
  WHERE backlog = ? AND deadline > 0 AND (deadline, key) > (?, ?) AND key > ? AND ${NOT_REMOVED}
  ORDER BY deadline, key LIMIT ?`;
const IN_RANGE = `key > :after AND key <= :upTo AND (:priority IS NULL OR priority = :priority) AND ${NOT_REMOVED}`;
const OVERDUE = `SELECT key FROM entry INDEXED BY entry_deadline
  WHERE backlog = :backlog AND deadline > 0 AND deadline < :now AND ${IN_RANGE} LIMIT :limit`;
const CORRELATED = 'entry INDEXED BY entry_correlation WHERE backlog = :backlog AND correlation IS NOT NULL';
/** Looks in each span of keys that has a correlation id, in order, until one has a match. See `KEY_SPAN`. */
const FIRST_CORRELATED = `
  WITH RECURSIVE spans (span) AS (
    SELECT :after ${KEY_SPAN} UNION ALL
    SELECT (SELECT key ${KEY_SPAN} FROM ${CORRELATED} AND key ${KEY_SPAN} > span ORDER BY 1 LIMIT 1)
    FROM spans WHERE span < :upTo ${KEY_SPAN}
  )
  SELECT (
    SELECT min(key) FROM ${CORRELATED} AND key ${KEY_SPAN} = span
    AND correlation IN (SELECT value FROM json_each(:wanted)) AND ${IN_RANGE}
  ) AS first FROM spans WHERE first IS NOT NULL LIMIT 1`;
/** A transaction's deletions may touch this many pages, and one more for every `DELETIONS_A_PAGE` messages deleted. */
const FIRST_PAGES = 4;
const DELETIONS_A_PAGE = 4;
const UP_TO = 'FROM entry WHERE backlog = :backlog AND key <= :key';
const LEAVE_SHARED = `UPDATE shared SET entries = entries - gone
  FROM (SELECT message AS id, count(*) AS gone ${UP_TO} GROUP BY message) WHERE message = id`;
const UNSHARED = `SELECT message ${UP_TO}
  AND NOT EXISTS (SELECT 1 FROM shared WHERE shared.message = entry.message AND entries > 0)`;
export const ADD_SHARED_ENTRY = 'INSERT INTO shared VALUES (?, 2) ON CONFLICT DO UPDATE SET entries = entries + 1';

/** The message tables, which the store and the spill file both have. */
export class MessageTable implements MessageRows {
  protected readonly db: Database;
  protected readonly space: DiskSpace;
  protected readonly housekeeping: Housekeeping;
  protected readonly priorities: PriorityIndex;
  private readonly bodies: MessageBodies;
  private readonly readAhead: ReadAhead;
  /** No row of `message`, and none of `shared`, has a higher id than these. That spares most look-ups. */
  protected lastMessage: number;
  private lastShared: number;
  /** How often `insert` was called. */
  protected inserts = 0;
  /** These hold for the current transaction: the latest message inserted, how many were deleted, and from which pages. */
  private latest: Message | undefined;
  private deletions = 0;
  private readonly deletedFrom = new Set<number>();

  constructor(db: Database, space: DiskSpace) {
    this.db = db;
    this.space = space;
    db.exec(REMOVED_KEYS);
    this.bodies = new MessageBodies(db);
    this.readAhead = new ReadAhead(db);
    this.housekeeping = new Housekeeping(db, space.logPages, {
      delete: (backlog, key, id) => this.delete(backlog, key, id),
      deleteUpTo: (backlog, key) => this.deleteUpTo(backlog, key),
    });
    this.lastMessage = db.number('SELECT max(id) FROM message') ?? 0;
    this.lastShared = db.number('SELECT max(message) FROM shared') ?? 0;
    this.priorities = new PriorityIndex(db);
    space.databases.add(db);
    db.onRollback = () => {
      this.priorities.forgetRuns();
      this.readAhead.forgetAll();
    };
    db.onEnd = () => {
      this.latest = undefined;
      if (this.deletions > 0) this.deletedFrom.clear();
      this.deletions = 0;
      this.priorities.forgetMixed();
    };
  }

  keys(backlog: number, after: number, upTo: number, limit: number, priority?: number): number[] {
    const keys =
      priority === undefined
        ? (JSON.parse(this.db.statement(KEYS).get(backlog, after, upTo, limit)!.keys as string) as number[])
        : this.priorities.keys(backlog, after, upTo, limit, priority);
    this.readAhead.expect(backlog, keys, priority === undefined);
    return keys;
  }

  count(backlog: number, after: number, upTo: number): number {
    return this.db.number(COUNT, backlog, after, upTo)!;
  }

  keyAt(backlog: number, after: number, count: number): number | undefined {
    return this.db.number(KEY_AT, backlog, after, count - 1);
  }

  deadlines(backlog: number, purgedUpTo: number, after: Deadline, limit: number): Deadline[] {
    const rows = this.db.statement(DEADLINES).all(backlog, after.deadline, after.key, purgedUpTo, limit);
    return rows as unknown as Deadline[];
  }

  overdue(backlog: number, { after, upTo, priority }: KeyRange, now: number, limit: number): number[] {
    const rows = this.db.statement(OVERDUE).all({ backlog, after, upTo, priority: priority ?? null, now, limit });
    return rows.map((row) => row.key as number);
  }

  firstCorrelated(backlog: number, { after, upTo, priority }: KeyRange, correlationIds: string[]): number | undefined {
    const wanted = JSON.stringify(correlationIds.map((correlationId) => correlationOf({ correlationId })));
    const row = this.db.statement(FIRST_CORRELATED).get({ backlog, after, upTo, priority: priority ?? null, wanted });
    return row?.first as number | undefined;
  }

  load(backlog: number, key: number): Message | undefined {
    const read = this.readAhead.get(backlog, key);
    if (read) return read.message;
    const row = this.db.statement(LOAD).get(backlog, key);
    if (!row) return undefined;
    const content = this.bodies.whole(row.message as number, row.bytes as number, row.content as Uint8Array | null);
    return toMessage(content === row.content ? row : { ...row, content });
  }

  loadHead(backlog: number, key: number): Head | undefined {
    const read = this.readAhead.get(backlog, key);
    if (read) return read;
    const row = this.db.statement(LOAD_HEAD).get(backlog, key);
    return row && { message: toMessage(row), bodyBytes: row.bytes as number, deadline: row.deadline as number };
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
      this.space.take(ROW_BYTES + head.length + (message.content?.length ?? 0), limited);
      this.bodies.insert(id, head, message.content);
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

  /**
   * Each deleted message can put pages in the log. A large removal only lists the rest as removed, so that it fits the
   * reserve. So does a scattered one, as of many consumers with selectors: housekeeping later deletes neighbours together.
   */
  remove(backlog: number, key: number, id: number): void {
    const { db } = this;
    this.housekeeping.soon();
    const { deletedFrom, deletions } = this;
    const scattered = !deletedFrom.has(pageOf(id)) && deletedFrom.size >= FIRST_PAGES + deletions / DELETIONS_A_PAGE;
    if (!scattered && deletions < this.space.logPages) {
      this.deletions++;
      deletedFrom.add(pageOf(id));
      return this.delete(backlog, key, id);
    }
    this.readAhead.forget(key);
    this.housekeeping.listed++;
    db.writer('INSERT INTO removed VALUES (NULL, ?, ?)').run(backlog, key);
    db.writer('INSERT OR IGNORE INTO removed_key VALUES (?, ?, last_insert_rowid())').run(key, backlog);
  }

  private delete(backlog: number, key: number, id: number): void {
    const { db } = this;
    this.readAhead.forget(key);
    if (db.writer('DELETE FROM entry WHERE backlog = ? AND key = ?').run(backlog, key).changes === 0) return;
    const mayBeShared = id <= this.lastShared;
    const sql = 'UPDATE shared SET entries = entries - 1 WHERE message = ? AND entries > 1';
    if (mayBeShared && db.writer(sql).run(id).changes > 0) return;
    this.latest = undefined;
    this.bodies.delete(id);
    if (mayBeShared) db.writer('DELETE FROM shared WHERE message = ?').run(id);
  }

  /** Deletes all entries up to a key, which takes half as long as a `delete` for each. */
  private deleteUpTo(backlog: number, key: number): void {
    const { db } = this;
    const range = { backlog, key };
    if (this.lastShared > 0) db.writer(LEAVE_SHARED).run(range);
    this.bodies.deleteAll(UNSHARED, range);
    if (this.lastShared > 0) db.writer(`DELETE FROM shared WHERE message IN (${UNSHARED})`).run(range);
    db.writer(`DELETE ${UP_TO}`).run(range);
  }

  replace(backlog: number, key: number, message: Message): void {
    const sql = 'SELECT message, priority, in_index FROM entry WHERE backlog = ? AND key = ?';
    const old = this.db.statement(sql).get(backlog, key) as { message: number; priority: number; in_index: number };
    const leavesRun = old.in_index === Indexed.no && old.priority !== priorityOf(message);
    this.delete(backlog, key, old.message);
    this.housekeeping.soon();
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
    this.housekeeping.within(50);
  }

  close(): void {
    this.housekeeping.stop();
    this.space.databases.delete(this.db);
    this.db.close();
  }
}
