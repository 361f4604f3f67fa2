import { rmSync } from 'node:fs';
import type { Message } from '../../jms/message';
import type { Deadline, Head, KeyRange, Spill } from '../core';
import { Database, keepPrivate, type Sqlite } from './database';
import type { DiskSpace } from './disk-space';
import { MessageTable } from './message-table';
import { LAYOUT, MESSAGE_TABLES } from './schema';

const REMOVALS_PER_COMMIT = 1000;

/** An unsynced file for messages that need not survive a restart. It is made when first needed. */
export class SpillFile implements Spill {
  private readonly sqlite: Sqlite;
  private readonly path: string;
  private readonly space: DiskSpace;
  private opened: { db: Database; table: MessageTable } | undefined;
  /** By key, messages that are removed but not yet deleted: a commit for each would cost more than its delivery did. */
  private readonly removed = new Map<number, [backlog: number, brokerSequence: number]>();
  private readonly discarded = new Map<number, number>();
  private timer: NodeJS.Timeout | undefined;

  constructor(sqlite: Sqlite, path: string, space: DiskSpace) {
    this.space = space;
    this.sqlite = sqlite;
    this.path = path;
    this.deleteFiles();
  }

  insertAll(backlog: number, messages: [key: number, message: Message][]): void {
    const { db, table } = (this.opened ??= this.open());
    db.atomically(() => {
      for (const [key, message] of messages) table.insert(backlog, key, Number(message.expiration), message, true);
    });
  }

  replace(backlog: number, key: number, message: Message): void {
    const { db, table } = this.opened!;
    db.atomically(() => table.replace(backlog, key, message));
  }

  keys(backlog: number, after: number, upTo: number, limit: number, priority?: number): number[] {
    const keys = this.opened?.table.keys(backlog, after, upTo, limit, priority) ?? [];
    if (!keys.some((key) => this.removed.has(key))) return keys;
    const more = this.opened!.table.keys(backlog, after, upTo, limit + this.removed.size, priority);
    return more.filter((key) => !this.removed.has(key)).slice(0, limit);
  }

  count(backlog: number, after: number, upTo: number): number {
    this.catchUp();
    return this.opened?.table.count(backlog, after, upTo) ?? 0;
  }

  keyAt(backlog: number, after: number, count: number): number | undefined {
    this.catchUp();
    return this.opened?.table.keyAt(backlog, after, count);
  }

  deadlines(backlog: number, purgedUpTo: number, after: Deadline, limit: number): Deadline[] {
    return this.opened?.table.deadlines(backlog, purgedUpTo, after, limit) ?? [];
  }

  overdue(backlog: number, range: KeyRange, now: number, limit: number): number[] {
    return this.opened?.table.overdue(backlog, range, now, limit) ?? [];
  }

  firstCorrelated(backlog: number, range: KeyRange, correlationIds: string[]): number | undefined {
    return this.opened?.table.firstCorrelated(backlog, range, correlationIds);
  }

  load(backlog: number, key: number): Message | undefined {
    return this.removed.has(key) ? undefined : this.opened?.table.load(backlog, key);
  }

  loadHead(backlog: number, key: number): Head | undefined {
    return this.removed.has(key) ? undefined : this.opened?.table.loadHead(backlog, key);
  }

  remove(backlog: number, key: number, brokerSequence: number): void {
    this.removed.set(key, [backlog, brokerSequence]);
    if (this.removed.size % REMOVALS_PER_COMMIT === 0) this.catchUp();
    else this.timer ??= setTimeout(() => this.catchUp(), 1000).unref();
  }

  discard(backlog: number, upTo: number): void {
    this.discarded.set(backlog, upTo);
    this.catchUp();
  }

  usedBytes(): number {
    return this.opened?.db.size().used ?? 0;
  }

  close(): void {
    clearTimeout(this.timer);
    this.opened?.table.close();
    this.deleteFiles();
  }

  private catchUp(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!this.opened) return;
    const { db, table } = this.opened;
    try {
      db.atomically(() => {
        for (const [key, [backlog, sequence]] of this.removed) table.remove(backlog, key, sequence);
        for (const [backlog, upTo] of this.discarded) table.discard(backlog, upTo);
      });
      this.removed.clear();
      this.discarded.clear();
    } catch {
      // The rows stay hidden, and go with a later attempt or with the file.
    }
  }

  private open(): { db: Database; table: MessageTable } {
    this.deleteFiles();
    keepPrivate(this.path);
    const db = new Database(this.sqlite, this.path);
    try {
      db.exec(`${LAYOUT} PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;`);
      db.exec(MESSAGE_TABLES);
    } catch (error) {
      db.close();
      throw error;
    }
    return { db, table: new MessageTable(db, this.space) };
  }

  private deleteFiles(): void {
    rmSync(this.path, { force: true });
  }
}
