import { priorityOf } from '../../jms/dispatch-policy';
import { decodeMessage } from '../../wire/openwire/messages';
import { INSERT_MESSAGE } from './bodies';
import type { Database } from './database';
import { ADD_SHARED_ENTRY } from './message-table';
import { PriorityIndex } from './priority-index';
import { correlationOf } from './rows';
import { MESSAGE_TABLES, PAGE_BYTES } from './schema';

// Format 1 had one table for messages, with a row for each copy: message (key, backlog, deadline, head, content).
// Its rows move in small transactions, each of which frees the room for the next. A migration that a kill or a full
// disk has cut short goes on at the next start.

const ROWS_PER_STEP = 5000;

/** A large commit was first a `draft`, which a crash discards, and then a `commit`, which the next start finishes. */
const BEGIN = `
  DROP INDEX message_order;
  DROP INDEX message_deadline;
  ALTER TABLE message RENAME TO message_format_1;
  ${MESSAGE_TABLES}
  DELETE FROM branch_ack WHERE branch IN (SELECT id FROM backlog WHERE definition ->> 'kind' = 'draft');
  DELETE FROM backlog WHERE definition ->> 'kind' = 'draft';
  UPDATE backlog SET definition = '{"kind":"branch"}' WHERE definition ->> 'kind' = 'commit';
  PRAGMA user_version = 2;`;

/** A row that was purged, or that belongs to no backlog any more, is not `kept`. */
const NEXT_ROW = `
  SELECT key, backlog, deadline, head, content,
    backlog IN (SELECT id FROM backlog) AND key > coalesce((SELECT up_to FROM garbage WHERE garbage.backlog = old.backlog), 0) AS kept
  FROM message_format_1 AS old WHERE key > ? ORDER BY key LIMIT 1`;

/** The copies of one publication are neighbours. */
const SAME_AS_LAST = 'SELECT id FROM message WHERE id = (SELECT max(id) FROM message) AND head = ? AND content IS ?';

/** Brings the store to the current format. `logPages` bounds what one step writes. */
export function migrate(db: Database, logPages: number): void {
  const run = (sql: string): void => db.atomically(() => db.begin().exec(sql));
  if (db.number('PRAGMA user_version') === 1) run(BEGIN);
  if (db.number("SELECT count(*) FROM sqlite_schema WHERE name = 'message_format_1'") === 0) return;
  while (db.number('SELECT min(key) FROM message_format_1') !== undefined) {
    db.atomically(() => moveRows(db, (logPages * PAGE_BYTES) / 4));
  }
  run('DROP TABLE message_format_1');
}

function moveRows(db: Database, bytes: number): void {
  const priorities = new PriorityIndex(db);
  let key = 0;
  for (let rows = 0; rows < ROWS_PER_STEP && bytes > 0; rows++) {
    const row = db.statement(NEXT_ROW).get(key);
    if (!row) break;
    key = row.key as number;
    const [head, content] = [row.head as Uint8Array, row.content as Uint8Array | null];
    bytes -= head.length + (content?.length ?? 0);
    if (!row.kept) continue;
    const message = decodeMessage(head);
    const shared = db.statement(SAME_AS_LAST).get(head, content)?.id as number | undefined;
    if (shared) db.writer(ADD_SHARED_ENTRY).run(shared);
    else db.writer(INSERT_MESSAGE).run(key, content?.length ?? 0, head, content);
    const entry = [
      row.backlog as number,
      key,
      shared ?? key,
      row.deadline as number,
      priorityOf(message),
      priorities.append(row.backlog as number, priorityOf(message)),
      correlationOf(message),
    ];
    db.writer('INSERT INTO entry VALUES (?, ?, ?, ?, ?, ?, ?, NULL, NULL, NULL)').run(...entry);
  }
  db.writer('DELETE FROM message_format_1 WHERE key <= ?').run(key);
}
