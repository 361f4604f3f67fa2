import { statfsSync, statSync } from 'node:fs';
import { JmsError, messageOf } from '../../jms/errors';
import { MiB } from '../../jms/limits';
import type { Database } from './database';
import { PAGE_BYTES } from './schema';

/** What a row costs beyond its blobs, generously. */
export const ROW_BYTES = 64;
const DISK_FULL = 'The disk is full';
const LARGEST_RESERVE_BYTES = 48 * MiB;
/** Others write to the disk too, so it is measured again after this much. */
const MEASURE_EVERY_BYTES = 4 * MiB;

/**
 * Keeps the store and the spill file within the disk limit, and off the last part of the disk. Removing a message
 * writes to the store's log, so on a disk that is quite full nothing could be consumed.
 */
export class DiskSpace {
  readonly limit: number;
  /** The files that count. */
  readonly databases = new Set<Database>();
  /** How many pages the log may hold between checkpoints, and how many one removal may add to it. */
  readonly logPages: number;
  private readonly folder: string;
  private readonly reserve: number;
  /** So many bytes certainly fit. It is well below the room that was measured, since rows do not fill their pages. */
  private allowance = 0;

  constructor(folder: string, limit: number) {
    const { blocks, bsize } = statfsSync(folder);
    this.folder = folder;
    this.limit = limit;
    this.reserve = Math.min(LARGEST_RESERVE_BYTES, (blocks * bsize) / 4 || Infinity);
    this.logPages = Math.max(8, Math.floor(this.reserve / 3 / PAGE_BYTES));
  }

  /** Throws unless so many more bytes fit. What is not `limited` ignores the disk limit, and may use a part of the reserve. */
  check(bytes: number, limited: boolean): void {
    if (bytes <= this.allowance) return;
    const sizes = Array.from(this.databases, (db) => ({ ...db.size(), onDisk: statSync(db.path).size }));
    const total = (of: (size: (typeof sizes)[number]) => number): number =>
      sizes.reduce((sum, size) => sum + of(size), 0);
    const belowLimit = this.limit - total(({ used }) => used);
    if (limited && bytes > belowLimit) {
      throw refusal(
        `The broker has reached its disk limit of ${this.limit / MiB} MiB. Consume or purge messages, or raise the limit.`,
      );
    }
    // A new page is written twice, to the log and then to the file. A free page of the file needs room in the log only.
    const available = availableIn(this.folder);
    const spare = available - this.reserve - 2 * total(({ used, free, onDisk }) => Math.max(0, used + free - onDisk));
    const onDisk = Math.min(spare + this.reserve / 3, (spare + total(({ free }) => free)) / 2);
    if (bytes > (limited ? onDisk : onDisk + this.reserve / 6)) {
      throw refusal(
        `${DISK_FULL}: ${this.folder} has ${Math.floor(available / MiB)} MiB free, and the broker keeps ${Math.ceil(this.reserve / MiB)} MiB so that messages can be consumed.`,
      );
    }
    this.allowance = Math.min(MEASURE_EVERY_BYTES, belowLimit / 3, onDisk / 3);
  }

  /** Checks, and counts the bytes as written. */
  take(bytes: number, limited: boolean): void {
    this.check(bytes, limited);
    this.allowance -= bytes;
  }
}

/** For a start that has failed: whether a full disk is the cause. */
export function isDiskFull(error: unknown, folder: string): boolean {
  const { code, errcode, cause } = error as { code?: string; errcode?: number; cause?: unknown };
  const SQLITE_FULL = 13;
  if (messageOf(error).startsWith(DISK_FULL)) return true;
  if (code === 'ENOSPC' || code === 'EDQUOT' || errcode === SQLITE_FULL) return true;
  if (cause) return isDiskFull(cause, folder);
  // SQLite reports some failures to make or extend a file as plain I/O errors.
  return errcode !== undefined && availableIn(folder) < 4 * PAGE_BYTES;
}

/** Some network file systems tell no size, and then no free space either. */
function availableIn(folder: string): number {
  const { blocks, bavail, bsize } = statfsSync(folder);
  return blocks > 0 ? bavail * bsize : Infinity;
}

function refusal(message: string): JmsError {
  return new JmsError('ResourceAllocationException', message);
}
