import type { Head } from '../core';
import type { Database } from './database';
import { toMessage } from './rows';
import { NOT_REMOVED } from './schema';

// A query for each message costs several times as much as decoding it, mostly for the objects and buffers of its result.
// So the messages that a cursor is about to read come in one row: their numbers as JSON, and their bytes end to end.

const MOST_ROWS = 64;
/** A message with a larger head or body is read by itself. */
const MOST_BYTES = 16_384;

const readAll = (keys: string): string => `
  SELECT json_group_array(key) AS keys, json_group_array(id) AS ids, json_group_array(destination) AS destinations,
    json_group_array(CAST(deadline AS INTEGER)) AS deadlines, json_group_array(omitted) AS omitted,
    json_group_array(length(message.head)) AS sharedSizes, CAST(group_concat(message.head, '') AS BLOB) AS shared,
    json_group_array(length(entry.head)) AS ownSizes, CAST(group_concat(entry.head, '') AS BLOB) AS own,
    json_group_array(bytes) AS bodySizes, CAST(group_concat(content, '') AS BLOB) AS bodies
  FROM entry CROSS JOIN message ON id = message
  WHERE backlog = ? AND ${keys} AND ${NOT_REMOVED} AND deadline = CAST(deadline AS INTEGER)
    AND max(bytes, length(message.head), coalesce(length(entry.head), 0)) <= ${MOST_BYTES}`;
const READ_RANGE = readAll('key BETWEEN ? AND ?');
const READ_LISTED = readAll('key IN (SELECT value FROM json_each(?))');

interface Columns {
  message: number;
  deadline: number;
  destination: string | null;
  omitted: number | null;
  head: Buffer;
  shared: Buffer;
  content: Buffer | null;
}

/** Reads small messages in batches, when they are asked for in the order in which their keys were listed. */
export class ReadAhead {
  private readonly db: Database;
  private backlog = 0;
  /** The keys that were listed last, and the place of the first that has not been read. */
  private keys: number[] = [];
  private place = 0;
  /** Whether the backlog has no other keys among these. */
  private complete = false;
  /** How many rows the next batch has. It doubles each time, so a look at one message reads little else. */
  private size = 1;
  private rows = new Map<number, Columns>();

  constructor(db: Database) {
    this.db = db;
  }

  /** A cursor has been given these keys. */
  expect(backlog: number, keys: number[], complete: boolean): void {
    const goesOn = backlog === this.backlog && this.place >= this.keys.length;
    if (backlog !== this.backlog) this.forgetAll();
    Object.assign(this, { backlog, keys, complete, place: 0, size: goesOn ? this.size : 1 });
  }

  /** With the whole body. Undefined if the message must be read by itself, or is not there. */
  get(backlog: number, key: number): Head | undefined {
    if (backlog !== this.backlog) return undefined;
    const row = this.rows.get(key) ?? this.readFrom(key);
    return row && { message: toMessage(row), bodyBytes: row.content?.length ?? 0, deadline: row.deadline };
  }

  forget(key: number): void {
    this.rows.delete(key);
  }

  forgetAll(): void {
    this.rows = new Map();
  }

  private readFrom(key: number): Columns | undefined {
    const first = this.keys.indexOf(key, this.place);
    if (first < 0) return undefined;
    const keys = this.keys.slice(first, (this.place = first + this.size));
    this.size = Math.min(2 * this.size, MOST_ROWS);
    if (keys.length === 1) return undefined;

    const batch = this.complete
      ? this.db.statement(READ_RANGE).get(this.backlog, key, keys.at(-1)!)!
      : this.db.statement(READ_LISTED).get(this.backlog, JSON.stringify(keys))!;
    const list = <Value = number>(name: string): Value[] => JSON.parse(batch[name] as string) as Value[];
    const [ids, deadlines, omitted, destinations] = [
      list('ids'),
      list('deadlines'),
      list<number | null>('omitted'),
      list<string | null>('destinations'),
    ];
    const shared = split(batch.shared as Uint8Array, list('sharedSizes'));
    const own = split(batch.own as Uint8Array, list('ownSizes'));
    const bodies = split(batch.bodies as Uint8Array, list('bodySizes'));
    this.rows = new Map();
    list('keys').forEach((each, row) => {
      this.rows.set(each, {
        message: ids[row]!,
        deadline: deadlines[row]!,
        destination: destinations[row]!,
        omitted: omitted[row]!,
        head: own[row] ?? shared[row]!,
        shared: shared[row]!,
        content: bodies[row]!,
      });
    });
    return this.rows.get(key);
  }
}

/** Views of the parts that lie end to end in `joined`. Null for a part without bytes. */
function split(joined: Uint8Array, sizes: (number | null)[]): (Buffer | null)[] {
  let end = 0;
  return sizes.map((size) =>
    size ? Buffer.from(joined.buffer, joined.byteOffset + (end += size) - size, size) : null,
  );
}
