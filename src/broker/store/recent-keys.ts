import type { RecentKeys } from '../core';
import type { Database } from './database';
import { RECENT_KEY_TABLES } from './schema';

export class RecentKeyTable implements RecentKeys {
  private readonly db: Database;

  constructor(db: Database) {
    this.db = db;
    // A store that was migrated from format 1 does not have the table yet.
    db.exec(RECENT_KEY_TABLES);
  }

  get(scope: string, key: string): string | undefined {
    const row = this.db.statement('SELECT value FROM recent_key WHERE scope = ? AND key = ?').get(scope, key);
    return row?.value as string | undefined;
  }

  add(scope: string, key: string, value: string, kept: number): void {
    const { db } = this;
    const last = db.statement('SELECT max(serial) AS serial FROM recent_key WHERE scope = ?').get(scope)!;
    const serial = Number(last.serial) + 1;
    db.writer('INSERT OR REPLACE INTO recent_key VALUES (?, ?, ?, ?)').run(scope, key, value, serial);
    if (serial > kept) db.writer('DELETE FROM recent_key WHERE scope = ? AND serial <= ?').run(scope, serial - kept);
  }

  delete(scope: string, key: string): void {
    this.db.writer('DELETE FROM recent_key WHERE scope = ? AND key = ?').run(scope, key);
  }

  scopes(): string[] {
    return this.db
      .statement('SELECT DISTINCT scope FROM recent_key')
      .all()
      .map(({ scope }) => scope as string);
  }

  clear(scope: string): void {
    this.db.writer('DELETE FROM recent_key WHERE scope = ?').run(scope);
  }
}
