import type { Database } from './database';
import { NOT_REMOVED } from './schema';

// A backlog whose messages all have one priority needs no index on it. So a backlog begins with a run of entries of one
// priority that are left out of `entry_priority`. From the first entry of another priority, every entry is in that
// index, until the backlog has been worked off.

/** Values of `entry.in_index`. An `edited` entry lies inside the run, but was given another priority. */
export const Indexed = { no: 0, yes: 1, edited: 2 } as const;

const LAST_ENTRY = 'SELECT priority, in_index FROM entry WHERE backlog = ? ORDER BY key DESC LIMIT 1';
/**
 * The inner query keeps the search from passing over a long run of another priority. The parameters have names, since
 * Node.js 22 cannot bind numbered ones.
 */
const KEYS = `
  SELECT key FROM (
    SELECT key, priority, in_index FROM entry
    WHERE backlog = :backlog AND key > :after AND key <= :upTo AND in_index <> ${Indexed.edited} AND ${NOT_REMOVED}
    ORDER BY key LIMIT :limit
  ) WHERE in_index = ${Indexed.no} AND priority = :priority
  UNION ALL
  SELECT key FROM (
    SELECT key FROM entry INDEXED BY entry_priority
    WHERE backlog = :backlog AND in_index > 0 AND priority = :priority AND key > :after AND key <= :upTo AND ${NOT_REMOVED}
    ORDER BY key LIMIT :limit
  )
  ORDER BY key LIMIT :limit`;
const MOST_REMEMBERED = 100_000;

/** Finds a backlog's entries of one priority. */
export class PriorityIndex {
  private readonly db: Database;
  /** By backlog: the priority of a run that new entries can extend. It spares a query for each. */
  private readonly runs = new Map<number, number>();
  /** The backlog whose last entry the current transaction has found to be in the index. */
  private mixed: number | undefined;

  constructor(db: Database) {
    this.db = db;
  }

  /** The value of `in_index` for an entry that is about to become the backlog's last. */
  append(backlog: number, priority: number): number {
    if (this.runs.get(backlog) === priority) return Indexed.no;
    if (backlog === this.mixed) return Indexed.yes;
    const last = this.db.statement(LAST_ENTRY).get(backlog);
    if (last && (last.in_index !== Indexed.no || last.priority !== priority)) {
      this.runs.delete(backlog);
      this.mixed = backlog;
      return Indexed.yes;
    }
    if (this.runs.size >= MOST_REMEMBERED) this.runs.clear();
    this.runs.set(backlog, priority);
    return Indexed.no;
  }

  /** Call it when a transaction ends, since the backlog may be worked off before the next. */
  forgetMixed(): void {
    this.mixed = undefined;
  }

  /** Call it after a rollback, which can bring back the entries of an earlier run. */
  forgetRuns(): void {
    this.runs.clear();
  }

  keys(backlog: number, after: number, upTo: number, limit: number, priority: number): number[] {
    const rows = this.db.statement(KEYS).all({ backlog, after, upTo, limit, priority });
    return rows.map((row) => row.key as number);
  }

  /** The priority that all of the backlog's entries have, or undefined if they may differ. */
  onlyPriority(backlog: number): number | undefined {
    const indexed = 'SELECT 1 FROM entry INDEXED BY entry_priority WHERE backlog = ? AND in_index > 0 LIMIT 1';
    return this.db.number(indexed, backlog) ? undefined : this.db.number(LAST_ENTRY, backlog);
  }
}
