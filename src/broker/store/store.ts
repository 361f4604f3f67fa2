import { statfsSync } from 'node:fs';
import { JmsError } from '../../jms/errors';
import { MiB } from '../../jms/limits';
import type { Message } from '../../jms/message';
import { type Definition, ROW_OVERHEAD_BYTES, type Store, type StoredState } from '../core/store';
import type { Database } from './database';
import { MessageTable } from './message-table';
import { PAGE_BYTES } from './schema';
import type { SpillFile } from './spill';

/** A failover client that has not come back in a week will not repeat its last send. */
const MARKS_LAST_MS = 7 * 24 * 3600 * 1000;

export class SqliteStore extends MessageTable implements Store {
  readonly spill: SpillFile;
  private readonly limitBytes: number;
  /** Never too low: it only grows between measurements. */
  private estimatedBytes = Infinity;
  private forgotten: [connectionId: string, producerId: string | null][] = [];
  private marksPruned = false;

  constructor(db: Database, spill: SpillFile, limitBytes: number) {
    super(db);
    this.spill = spill;
    this.limitBytes = limitBytes;
  }

  recover(): StoredState {
    const { db } = this;
    const count = 'SELECT count(*) FROM message WHERE backlog = ? AND key > ?';
    const backlogs = db
      .statement('SELECT id, definition, up_to FROM backlog LEFT JOIN garbage ON backlog = id ORDER BY id')
      .all()
      .map((row) => {
        const id = row.id as number;
        const floor = Number(row.up_to);
        return {
          id,
          floor,
          size: db.number(count, id, floor)!,
          definition: JSON.parse(row.definition as string) as Definition,
        };
      });
    const highest = (...queries: string[]): number => Math.max(...queries.map((sql) => db.number(sql) ?? 0));
    this.keepHouse(0);
    return {
      backlogs,
      lastId: highest('SELECT max(id) FROM backlog', 'SELECT max(backlog) FROM garbage'),
      lastKey: highest(
        'SELECT max(key) FROM message',
        'SELECT max(up_to) FROM garbage',
        'SELECT max(key) FROM branch_ack',
      ),
    };
  }

  atomically(write: () => void): void {
    this.db.atomically(write, this.pruneMarks);
  }

  override insert(backlog: number, key: number, deadline: number, message: Message): void {
    super.insert(backlog, key, deadline, message);
    // Counts the copies that one admitted message can turn into.
    this.estimatedBytes += message.content?.length ?? 0;
  }

  define(id: number, definition: Definition): void {
    this.db.writer('INSERT OR REPLACE INTO backlog VALUES (?, ?)').run(id, JSON.stringify(definition));
  }

  undefine(id: number): void {
    this.db.writer('DELETE FROM backlog WHERE id = ?').run(id);
    this.db.writer('DELETE FROM branch_ack WHERE branch = ?').run(id);
    const lastKey = this.db.number('SELECT max(key) FROM message WHERE backlog = ?', id);
    if (lastKey !== undefined) this.discard(id, lastKey);
  }

  branchAcks(branch: number, after: number, limit: number): { backlog: number; key: number }[] {
    const sql = 'SELECT backlog, key FROM branch_ack WHERE branch = ? AND key > ? ORDER BY key LIMIT ?';
    return this.db.statement(sql).all(branch, after, limit) as { backlog: number; key: number }[];
  }

  addBranchAck(branch: number, backlog: number, key: number): void {
    this.db.writer('INSERT INTO branch_ack VALUES (?, ?, ?)').run(branch, backlog, key);
  }

  removeBranchAck(branch: number, key: number): void {
    this.db.writer('DELETE FROM branch_ack WHERE branch = ? AND key = ?').run(branch, key);
  }

  producerMarks(connectionId: string): Map<string, number> {
    const rows = this.db
      .statement('SELECT producer, sequence FROM producer_mark WHERE connection = ?')
      .all(connectionId);
    return new Map(rows.map((row) => [row.producer as string, row.sequence as number]));
  }

  markProducer(connectionId: string, producerId: string, sequence: number): void {
    const sql = 'INSERT OR REPLACE INTO producer_mark VALUES (?, ?, ?, ?)';
    this.db.writer(sql).run(connectionId, producerId, sequence, Date.now());
  }

  forgetProducers(connectionId: string, producerId?: string): void {
    // Without commits to ride on, the list must not grow for ever. Age removes what is missed.
    if (this.forgotten.length < 10_000) this.forgotten.push([connectionId, producerId ?? null]);
  }

  private readonly pruneMarks = (): void => {
    if (!this.marksPruned) this.db.writer('DELETE FROM producer_mark WHERE time < ?').run(Date.now() - MARKS_LAST_MS);
    this.marksPruned = true;
    if (this.forgotten.length === 0) return;
    const sql = 'DELETE FROM producer_mark WHERE connection = ? AND producer = coalesce(?, producer)';
    for (const [connectionId, producerId] of this.forgotten) this.db.writer(sql).run(connectionId, producerId);
    this.forgotten = [];
  };

  checkRoom(bytes: number): void {
    const needed = bytes + ROW_OVERHEAD_BYTES;
    if (this.estimatedBytes + needed > this.limitBytes) {
      const { stored, spilled } = this.usage();
      this.estimatedBytes = stored + spilled;
    }
    if (this.estimatedBytes + needed > this.limitBytes) {
      const message = `The broker has reached its disk limit of ${this.limitBytes / MiB} MiB. Consume or purge messages, or raise the limit.`;
      throw new JmsError('ResourceAllocationException', message);
    }
    this.estimatedBytes += needed;
  }

  checkFreeSpace(bytes: number): void {
    const { bavail, bsize } = statfsSync(this.db.path);
    const free = bavail * bsize + this.db.number('PRAGMA freelist_count')! * PAGE_BYTES;
    if (bytes <= free) return;
    const message = `The disk of ${this.db.path} has ${Math.floor(free / MiB)} MiB free, and ${Math.ceil(bytes / MiB)} MiB are needed.`;
    throw new JmsError('ResourceAllocationException', message);
  }

  usage(): { stored: number; spilled: number; limit: number } {
    return { stored: this.usedBytes(), spilled: this.spill.usedBytes(), limit: this.limitBytes };
  }

  override close(): void {
    this.spill.close();
    super.close();
  }
}
