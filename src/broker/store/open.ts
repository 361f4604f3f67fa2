import { closeSync, existsSync, mkdirSync, openSync, readSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../jms/errors';
import { MiB } from '../../jms/limits';
import { STORE_FILE } from '../control/protocol';
import { StartError } from '../start-error';
import { Database, keepPrivate, type Sqlite } from './database';
import { DiskSpace, isDiskFull } from './disk-space';
import { migrate } from './migration';
import { APPLICATION_ID, LAYOUT, PAGE_BYTES, STORE_TABLES, STORE_VERSION } from './schema';
import { SpillFile } from './spill';
import { SqliteStore } from './store';

export const DEFAULT_DISK_LIMIT_MIB = 10_240;
const SPILL_FILE = 'spill.db';
/** Reading every page of a larger store would delay the start; damage there shows when the page is needed. */
const CHECKED_UP_TO_BYTES = 32 * MiB;
const SQLITE_BUSY = 5;
const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;

/** Opens or creates the store, and locks it for as long as this process has it open. */
export function openStore(folder: string, diskLimitMiB = DEFAULT_DISK_LIMIT_MIB, unsynced = false): SqliteStore {
  const sqlite = loadSqlite();
  const path = join(folder, STORE_FILE);
  let db: Database | undefined;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    checkHeader(path);
    const crashed = sizeOf(`${path}-wal`) > 0 && sizeOf(path) > 0;
    if (crashed) checkReadOnly(sqlite, path);
    keepPrivate(path);
    db = new Database(sqlite, path);
    // On macOS a plain fsync leaves the data in the drive's cache. Other systems ignore fullfsync.
    db.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA fullfsync = ON;');
    // A new store holds nothing to lose, so it is not synced until the change of its journal mode below.
    const isNew = sizeOf(path) === 0;
    if (isNew) db.exec(`PRAGMA synchronous = OFF; ${LAYOUT}`);
    db.exec('BEGIN EXCLUSIVE');
    if (db.number('SELECT count(*) FROM sqlite_schema') === 0) db.exec(STORE_TABLES);
    else if (!crashed) checkContent(db);
    db.exec(`COMMIT; PRAGMA synchronous = ${unsynced ? 'OFF' : 'FULL'}; PRAGMA journal_mode = WAL;`);
    rmSync(`${path}-shm`, { force: true });
    const space = new DiskSpace(folder, diskLimitMiB * MiB);
    db.exec(`PRAGMA wal_autocheckpoint = ${space.logPages}; PRAGMA cache_size = -8192;`);
    db.exec(`PRAGMA journal_size_limit = ${Math.ceil(1.5 * space.logPages) * PAGE_BYTES}`);
    // This also deletes the spill file of the last run, whose room a migration may need.
    const spill = new SpillFile(sqlite, join(folder, SPILL_FILE), space);
    migrate(db, space.logPages);
    return new SqliteStore(db, spill, space);
  } catch (error) {
    db?.close();
    throw explain(error, path, folder);
  }
}

export function diskFull(folder: string): StartError {
  const message = `The broker did not start, because the disk is full. Free some space on the disk of ${folder}. No message was lost.`;
  return new StartError('other', message);
}

/** For a store that opened, but could not be read after all. */
export function damaged(folder: string, error: unknown): StartError {
  return refused(join(folder, STORE_FILE), `is damaged (${messageOf(error)})`);
}

/** A writable connection folds a waiting log into the file when it closes, and a refused store must stay as it is. */
function checkReadOnly(sqlite: Sqlite, path: string): void {
  const db = new Database(sqlite, path, { readOnly: true });
  try {
    checkContent(db);
  } finally {
    db.close();
  }
}

function checkContent(db: Database): void {
  checkFormat(db.path, db.number('PRAGMA application_id')!, db.number('PRAGMA user_version')!);
  if (sizeOf(db.path) > CHECKED_UP_TO_BYTES) return;
  const verdict = String(db.statement('PRAGMA quick_check(1)').get()?.quick_check);
  if (verdict !== 'ok') throw refused(db.path, `is damaged (${verdict.split('\n').at(-1)})`);
}

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** A file that is plainly not ours is never handed to SQLite. */
function checkHeader(path: string): void {
  if (!existsSync(path)) return;
  const header = Buffer.alloc(100);
  const file = openSync(path, 'r');
  const length = readSync(file, header);
  closeSync(file);
  if (length === 0) return;
  if (header.toString('latin1', 0, 15) !== 'SQLite format 3') throw refused(path, 'is damaged (it is not a database)');
  // A crash while the store was being made leaves a journal, which SQLite rolls back.
  if (!existsSync(`${path}-journal`)) checkFormat(path, header.readInt32BE(68), header.readInt32BE(60));
}

function checkFormat(path: string, applicationId: number, version: number): void {
  if (applicationId !== APPLICATION_ID) throw refused(path, "is another program's database");
  if (version > STORE_VERSION) {
    throw refused(path, `has format ${version}, from a newer JMS Workbench; this one reads format ${STORE_VERSION}`);
  }
  if (version < 1) throw refused(path, `is damaged (it has format ${version})`);
}

function explain(error: unknown, path: string, folder: string): StartError {
  if (error instanceof StartError) return error;
  if (isDiskFull(error, folder)) return diskFull(folder);
  const code = ((error as { errcode?: number }).errcode ?? 0) & 0xff;
  if (code === SQLITE_BUSY) return new StartError('store-in-use', `Another broker is using the data folder ${folder}.`);
  if (code === SQLITE_CORRUPT || code === SQLITE_NOTADB) return damaged(folder, error);
  return new StartError('other', `The store ${path} cannot be opened: ${messageOf(error)}.`);
}

function refused(path: string, why: string): StartError {
  return new StartError('store-refused', `The store ${path} ${why}. It was left untouched.`);
}

function loadSqlite(): Sqlite {
  // Node 22 warns on stderr that the module is experimental, which users can do nothing about.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  const sqlite = process.getBuiltinModule?.('node:sqlite');
  process.emitWarning = emitWarning;
  if (sqlite) return sqlite;
  const message = `The embedded broker needs node:sqlite, which came with Node 22.13 and VS Code 1.105; this is Node ${process.versions.node}.`;
  throw new StartError('no-sqlite', message);
}
