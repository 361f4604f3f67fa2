import { MiB } from '../../jms/limits';
import { PREVIEW_BYTES } from '../../jms/summary';
import { allocate } from '../../system/allocate';
import type { Database } from './database';
import { OPENWIRE_FORMAT } from './schema';

/** SQLite copies a value twice to write it and once to read it, so a larger body is stored in parts. */
const PART_BYTES = MiB;

export const INSERT_MESSAGE = `INSERT INTO message VALUES (?, ${OPENWIRE_FORMAT}, ?, ?, ?)`;

/** Writes and deletes the rows of `message`, with those of `body_part`. */
export class MessageBodies {
  private readonly db: Database;
  /** No message with a higher id has parts. That spares most messages a statement. */
  private lastInParts: number;

  constructor(db: Database) {
    this.db = db;
    this.lastInParts = db.number('SELECT max(message) FROM body_part') ?? 0;
  }

  insert(id: number, head: Uint8Array, content: Uint8Array | null): void {
    const { db } = this;
    const bytes = content?.length ?? 0;
    if (bytes <= PART_BYTES) return void db.writer(INSERT_MESSAGE).run(id, bytes, head, bytes > 0 ? content : null);
    db.writer(INSERT_MESSAGE).run(id, bytes, head, content!.subarray(0, PREVIEW_BYTES));
    this.lastInParts = Math.max(this.lastInParts, id);
    for (let start = PREVIEW_BYTES; start < bytes; start += PART_BYTES) {
      db.writer('INSERT INTO body_part VALUES (?, ?, ?)').run(id, start, content!.subarray(start, start + PART_BYTES));
    }
  }

  /** The whole body, given the columns `bytes` and `content` of its row. */
  whole(id: number, bytes: number, content: Uint8Array | null): Uint8Array | null {
    if (!content || content.length === bytes) return content;
    const body = allocate(bytes);
    body.set(content);
    let filled = content.length;
    for (const part of this.db.statement('SELECT start, content FROM body_part WHERE message = ?').iterate(id)) {
      body.set(part.content as Uint8Array, part.start as number);
      filled += (part.content as Uint8Array).length;
    }
    if (filled !== bytes) throw new Error(`${this.db.path} is damaged: a body has ${filled} of its ${bytes} bytes.`);
    return body;
  }

  /** `ids` is a query. */
  deleteAll(ids: string, parameters: Record<string, number>): void {
    this.db.writer(`DELETE FROM message WHERE id IN (${ids})`).run(parameters);
    if (this.lastInParts > 0) this.db.writer(`DELETE FROM body_part WHERE message IN (${ids})`).run(parameters);
  }

  delete(id: number): void {
    this.db.writer('DELETE FROM message WHERE id = ?').run(id);
    if (id <= this.lastInParts) this.db.writer('DELETE FROM body_part WHERE message = ?').run(id);
  }
}
