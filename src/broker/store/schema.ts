// The store's format. Changing it means a new version, and a migration tested on a file of the old one.

export const STORE_VERSION = 2;
/** "JMSW", so that another program's database is never taken for a store. */
export const APPLICATION_ID = 0x4a4d5357;

/** 1,400-byte rows waste a third of a 4 KiB page. */
export const PAGE_BYTES = 16_384;

/** These take effect only before the first table exists. */
export const LAYOUT = `PRAGMA page_size = ${PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL;`;

/** Values of `message.format`. This one is OpenWire 12's loose encoding. */
export const OPENWIRE_FORMAT = 1;

/**
 * Correlation ids are random, so in a plain index each send would change another page. `entry_correlation` is ordered by
 * spans of 4,096 keys first. The sends of a commit then share a few pages, and a search makes one step for each span.
 */
export const KEY_SPAN = '>> 12';

/**
 * `message` has each message once, under its `brokerSequence`: `head` is all but the body, and `content` is the body,
 * whose length is `bytes`. Of a large body `content` has only the start, and `body_part` has the rest.
 *
 * `entry` has a message's place in each backlog. If that copy differs from the `message` row, `destination` or `head`
 * says how. Such a `head` leaves out the first `omitted` bytes of the properties, which are those of the `message` row.
 * `in_index` says whether the entry is in `entry_priority`, as priority-index.ts explains. `correlation` is a CRC-32 of
 * the correlation id.
 *
 * `shared` counts the entries of a message that has, or once had, more than one.
 *
 * `removed` lists entries that have left their backlogs, until they have been deleted. A removal only appends to it.
 *
 * `garbage` marks a backlog's entries up to a key as purged, until they have been deleted.
 */
export const MESSAGE_TABLES = `
  CREATE TABLE message (
    id INTEGER PRIMARY KEY, format INTEGER NOT NULL, bytes INTEGER NOT NULL, head BLOB NOT NULL, content BLOB
  );
  CREATE TABLE body_part (message INTEGER NOT NULL, start INTEGER NOT NULL, content BLOB NOT NULL, PRIMARY KEY (message, start));
  CREATE TABLE entry (
    backlog INTEGER NOT NULL, key INTEGER NOT NULL, message INTEGER NOT NULL, deadline REAL NOT NULL,
    priority INTEGER NOT NULL, in_index INTEGER NOT NULL, correlation INTEGER,
    destination TEXT, head BLOB, omitted INTEGER,
    PRIMARY KEY (backlog, key)
  ) WITHOUT ROWID;
  CREATE INDEX entry_deadline ON entry (backlog, deadline, key) WHERE deadline > 0;
  CREATE INDEX entry_priority ON entry (backlog, priority, key) WHERE in_index > 0;
  CREATE INDEX entry_correlation ON entry (backlog, key ${KEY_SPAN}, correlation, key) WHERE correlation IS NOT NULL;
  CREATE TABLE shared (message INTEGER PRIMARY KEY, entries INTEGER NOT NULL);
  CREATE TABLE removed (id INTEGER PRIMARY KEY, backlog INTEGER NOT NULL, key INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS garbage (backlog INTEGER PRIMARY KEY, up_to INTEGER NOT NULL);`;

/**
 * `removed` by key. It is in memory, since an index on disk would cost the scattered writes that `removed` saves.
 * A key is enough to name an entry, because no two backlogs share one. `row` is the `id` in `removed`.
 */
export const REMOVED_KEYS = `
  CREATE TEMP TABLE removed_key (key INTEGER PRIMARY KEY, backlog INTEGER NOT NULL, row INTEGER NOT NULL);
  INSERT OR IGNORE INTO removed_key SELECT key, backlog, id FROM removed;`;

/** Every query for a backlog's messages has this condition. Its first half spares most rows the look-up. */
export const NOT_REMOVED = `(key > (SELECT coalesce(max(key), 0) FROM removed_key) OR key NOT IN (SELECT key FROM removed_key))`;

/** `serial` counts the keys of one scope in the order they were added. */
export const RECENT_KEY_TABLES = `
  CREATE TABLE IF NOT EXISTS recent_key (
    scope TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, serial INTEGER NOT NULL, PRIMARY KEY (scope, key)
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS recent_key_age ON recent_key (scope, serial);`;

/** `definition` is the JSON of a `Definition`. */
export const STORE_TABLES = `
  ${MESSAGE_TABLES}
  ${RECENT_KEY_TABLES}
  CREATE TABLE backlog (id INTEGER PRIMARY KEY, definition TEXT NOT NULL);
  CREATE TABLE branch_ack (
    branch INTEGER NOT NULL, backlog INTEGER NOT NULL, key INTEGER NOT NULL, PRIMARY KEY (branch, key)
  ) WITHOUT ROWID;
  CREATE TABLE producer_mark (
    connection TEXT NOT NULL, producer TEXT NOT NULL, sequence INTEGER NOT NULL, time INTEGER NOT NULL,
    PRIMARY KEY (connection, producer)
  ) WITHOUT ROWID;
  INSERT INTO backlog VALUES (1, '{"kind":"scheduler"}');
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${STORE_VERSION};`;
