// The store's format. Changing it means a new version, and a migration tested on a file of the old one.

export const STORE_VERSION = 1;
/** "JMSW", so that another program's database is never taken for a store. */
export const APPLICATION_ID = 0x4a4d5357;

/** 1,400-byte rows waste a third of a 4 KiB page. */
export const PAGE_BYTES = 16_384;

/** These take effect only before the first table exists. */
export const LAYOUT = `PRAGMA page_size = ${PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL;`;

/**
 * `head` is the message without its body, in OpenWire 12's loose encoding; `content` is the body.
 * `garbage` marks a backlog's rows up to a key as purged, until they have been deleted.
 */
export const MESSAGE_TABLES = `
  CREATE TABLE message (
    key INTEGER PRIMARY KEY, backlog INTEGER NOT NULL, deadline REAL NOT NULL, head BLOB NOT NULL, content BLOB
  );
  CREATE INDEX message_order ON message (backlog, key);
  CREATE INDEX message_deadline ON message (backlog, deadline, key) WHERE deadline > 0;
  CREATE TABLE garbage (backlog INTEGER PRIMARY KEY, up_to INTEGER NOT NULL);`;

/** `definition` is the JSON of a `Definition`. */
export const STORE_TABLES = `
  ${MESSAGE_TABLES}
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
