import { chmodSync, closeSync, existsSync, openSync } from 'node:fs';
import type { DatabaseSync, StatementSync } from 'node:sqlite';
import { JmsError, messageOf } from '../../jms/errors';
import { PAGE_BYTES } from './schema';

export type Sqlite = typeof import('node:sqlite');

/** Makes a database readable by its user alone, and creates it if need be. SQLite gives a new log the same mode. */
export function keepPrivate(path: string): void {
  if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600));
  for (const file of ['', '-wal', '-shm', '-journal'].map((suffix) => path + suffix).filter(existsSync)) {
    try {
      chmodSync(file, 0o600);
    } catch (error) {
      // A file system without modes, such as a container's shared folder, refuses this.
      if (!['EPERM', 'ENOTSUP'].includes((error as NodeJS.ErrnoException).code!)) throw error;
    }
  }
}

/**
 * SQLite's planner looks at the value of a plain parameter in a join or a LIMIT, and then compiles the statement again
 * on every use, which takes several times as long as running it. A plus sign hides the value and changes nothing else.
 */
function withOpaqueParameters(sql: string): string {
  return sql.replace(/(?<=[\s(])(\?|:\w+)/g, '+$1');
}

/** One SQLite file, with its statements prepared once and its transactions begun only when something is written. */
export class Database {
  readonly path: string;
  private readonly db: DatabaseSync;
  private readonly statements = new Map<string, StatementSync>();
  private writing = false;
  /** Called when a transaction has committed or rolled back. */
  onEnd: (() => void) | undefined;
  onRollback: (() => void) | undefined;

  constructor(sqlite: Sqlite, path: string, options: { readOnly?: boolean } = {}) {
    this.path = path;
    this.db = new sqlite.DatabaseSync(path, options);
    // Of two brokers that start at once, one must get the lock.
    this.db.exec('PRAGMA busy_timeout = 250');
    // Otherwise a statement that changes many rows keeps its undo log in a temporary file.
    this.db.exec('PRAGMA temp_store = MEMORY');
  }

  exec(sql: string): void {
    this.db.exec(sql);
  }

  statement(sql: string): StatementSync {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.db.prepare(withOpaqueParameters(sql))));
    return statement;
  }

  /** The first column of the first row. */
  number(sql: string, ...parameters: number[]): number | undefined {
    const row = this.statement(sql).get(...parameters);
    return (row && (Object.values(row)[0] as number | null)) ?? undefined;
  }

  /** In bytes, including what is still in the log. */
  size(): { used: number; free: number } {
    const free = this.number('PRAGMA freelist_count')! * PAGE_BYTES;
    return { used: this.number('PRAGMA page_count')! * PAGE_BYTES - free, free };
  }

  /** A statement to run inside `atomically`. */
  writer(sql: string): StatementSync {
    return this.begin().statement(sql);
  }

  /** Begins the transaction of `atomically`, unless that has happened. */
  begin(): this {
    if (!this.writing) this.statement('BEGIN').run();
    this.writing = true;
    return this;
  }

  /** `last` runs just before the commit, if there is anything to commit. */
  atomically(write: () => void, last?: () => void): void {
    try {
      write();
      if (!this.writing) return;
      last?.();
      this.statement('COMMIT').run();
    } catch (error) {
      if (this.writing) this.rollBack();
      this.onRollback?.();
      if (error instanceof JmsError) throw error;
      const message = `The broker could not write to ${this.path}: ${messageOf(error)}.`;
      throw new JmsError('ResourceAllocationException', message, { cause: error });
    } finally {
      this.writing = false;
      this.onEnd?.();
    }
  }

  private rollBack(): void {
    try {
      this.db.exec('ROLLBACK');
    } catch {
      // After some errors, a full disk among them, SQLite has rolled back by itself.
    }
  }

  close(): void {
    this.db.close();
  }
}
