import type { Definition, Store, StoredState } from '../core';
import type { Database } from './database';
import { type DiskSpace, ROW_BYTES } from './disk-space';
import { MessageTable } from './message-table';
import { RecentKeyTable } from './recent-keys';
import { NOT_REMOVED } from './schema';
import type { SpillFile } from './spill';

/** A failover client that has not come back in a week will not repeat its last send. */
const MARKS_LAST_MS = 7 * 24 * 3600 * 1000;

export class SqliteStore extends MessageTable implements Store {
  readonly spill: SpillFile;
  readonly recentKeys: RecentKeyTable;
  private forgotten: [connectionId: string, producerId: string | null][] = [];
  private marksPruned = false;
  /** False for the test kit's store, which never syncs. */
  private readonly syncs: boolean;

  constructor(db: Database, spill: SpillFile, space: DiskSpace) {
    super(db, space);
    this.spill = spill;
    this.recentKeys = new RecentKeyTable(db);
    this.syncs = db.number('PRAGMA synchronous') !== 0;
  }

  recover(): StoredState {
    const { db } = this;
    const backlogs = db
      .statement('SELECT id, definition, up_to FROM backlog LEFT JOIN garbage ON backlog = id ORDER BY id')
      .all()
      .map((row) => {
        const [id, purgedUpTo] = [Number(row.id), Number(row.up_to)];
        const definition = JSON.parse(row.definition as string) as Definition;
        const size = this.count(id, purgedUpTo, Infinity);
        return {
          id,
          definition,
          purgedUpTo,
          size,
          onlyPriority: size > 0 ? this.priorities.onlyPriority(id) : undefined,
        };
      });
    const highest = (...queries: string[]): number => Math.max(...queries.map((sql) => db.number(sql) ?? 0));
    this.housekeeping.within(0);
    return {
      backlogs,
      lastId: highest('SELECT max(id) FROM backlog', 'SELECT max(backlog) FROM garbage'),
      lastKey: highest(
        'SELECT max((SELECT max(key) FROM entry WHERE backlog = id)) FROM backlog',
        'SELECT max(up_to) FROM garbage',
        'SELECT max(key) FROM branch_ack',
        'SELECT max(key) FROM removed_key',
      ),
      lastSequence: this.lastMessage,
    };
  }

  atomically(write: () => void): void {
    const insertsBefore = this.inserts;
    try {
      this.db.atomically(write, this.pruneMarks);
    } catch (error) {
      if (this.inserts !== insertsBefore) throw error;
      // After a checkpoint the log is reused from its start, so a removal may fit on a disk that others have filled.
      this.db.atomically(() => this.db.exec('PRAGMA wal_checkpoint(RESTART)'));
      this.db.atomically(write, this.pruneMarks);
    }
  }

  withoutSync(write: () => void): void {
    if (!this.syncs) return this.atomically(write);
    // With a write-ahead log, NORMAL syncs only around a checkpoint, which keeps the file whole.
    this.db.exec('PRAGMA synchronous = NORMAL');
    try {
      this.atomically(write);
    } finally {
      this.db.exec('PRAGMA synchronous = FULL');
    }
  }

  distinct(backlogs: { number: number; purgedUpTo: number }[]): { backlog: number; key: number; sequence: number }[] {
    const sql = `SELECT backlog, min(key) AS key, message AS sequence
      FROM (SELECT value ->> 0 AS id, value ->> 1 AS up_to FROM json_each(?)) CROSS JOIN entry
      WHERE backlog = id AND key > up_to AND ${NOT_REMOVED} GROUP BY message, destination ORDER BY 2`;
    const sources = JSON.stringify(backlogs.map(({ number, purgedUpTo }) => [number, purgedUpTo]));
    return this.db.statement(sql).all(sources) as ReturnType<Store['distinct']>;
  }

  define(id: number, definition: Definition): void {
    this.db.writer('INSERT OR REPLACE INTO backlog VALUES (?, ?)').run(id, JSON.stringify(definition));
  }

  undefine(id: number): void {
    this.db.writer('DELETE FROM backlog WHERE id = ?').run(id);
    this.db.writer('DELETE FROM branch_ack WHERE branch = ?').run(id);
    const lastKey = this.db.number('SELECT max(key) FROM entry WHERE backlog = ?', id);
    if (lastKey !== undefined) this.discard(id, lastKey);
  }

  branchAcks(branch: number): { backlog: number; key: number }[] {
    const sql = 'SELECT backlog, key FROM branch_ack WHERE branch = ? ORDER BY key';
    return this.db.statement(sql).all(branch) as { backlog: number; key: number }[];
  }

  addBranchAck(branch: number, backlog: number, key: number): void {
    this.db.writer('INSERT INTO branch_ack VALUES (?, ?, ?)').run(branch, backlog, key);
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
    // The list must stay bounded while nothing is committed. A mark that is missed here is deleted when it is old.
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
    this.space.check(bytes + ROW_BYTES, true);
  }

  usage(): { stored: number; spilled: number; limit: number } {
    return { stored: this.db.size().used, spilled: this.spill.usedBytes(), limit: this.space.limit };
  }

  override close(): void {
    this.spill.close();
    super.close();
  }
}
