import { hash } from 'node:crypto';
import { formatMessageId, type MessageId } from '../../jms/message';

/** The id of every Core connection starts so. */
export const CORE_CONNECTION_PREFIX = 'ID:core-';

/** Where the ids behind aliases are kept. It must outlive a restart, as a reply may come after one. */
export interface AliasTable {
  get(key: string): string | undefined;
  set(key: string, value: string): void;
}

/** The client overwrites the version and variant of any other UUID than a time-based one. */
const UUID_ID = /^ID:[\da-f]{8}-[\da-f]{4}-1[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/;
/** An id that ends in its producer's sequence number, as those of OpenWire and STOMP do. */
const NUMBERED_ID = /^(.*:)(0|[1-9]\d{0,13})$/s;
/** In an alias, stands for an id that does not end in a number. */
const NO_NUMBER = 'ffffffffffff';
/** The part of an alias before the number. */
const KEY_CHARS = 27;
/** An alias has this as its third group. In a UUID that Artemis makes, it would be a time after the year 5000. */
const ALIAS_MARK = '1fff';
const ALIAS_MARK_AT = 17;

/**
 * A Core client can only be shown a UUID as JMSMessageID, so any other id gets an alias: a hash of its producer, and
 * its sequence number. When a Core client uses an alias as a correlation id or in a selector, it stands for the
 * original. Everything else in the broker therefore knows a message by one id.
 */
export class MessageIds {
  private readonly table: AliasTable;
  private last: { producer: string; key: string } | undefined;

  constructor(table: AliasTable) {
    this.table = table;
  }

  /** The JMSMessageID for a Core client. Null if the Core client that sent the message had disabled ids. */
  uuidOf(id: MessageId): string | null {
    if (id.producerId.connectionId.startsWith(CORE_CONNECTION_PREFIX)) return id.text;
    const text = formatMessageId(id);
    if (UUID_ID.test(text)) return text;
    const { producer, key, number } = this.split(text);
    this.table.set(key, producer);
    return key + number;
  }

  /** A correlation id for a Core client: the alias, if it is the id of a message whose producer has aliases. */
  toAlias(text: string): string {
    if (!text.startsWith('ID:')) return text;
    const { producer, key, number } = this.split(text);
    return this.table.get(key) === producer ? key + number : text;
  }

  /** The id that an alias stands for. Any other text is returned as it is. */
  fromAlias(text: string): string {
    if (!text.startsWith(ALIAS_MARK, ALIAS_MARK_AT) || !UUID_ID.test(text)) return text;
    const producer = this.table.get(text.slice(0, KEY_CHARS));
    if (producer === undefined) return text;
    const number = text.slice(KEY_CHARS);
    return number === NO_NUMBER ? producer : producer + parseInt(number, 16);
  }

  private split(text: string): { producer: string; key: string; number: string } {
    const [, producer = text, digits] = NUMBERED_ID.exec(text) ?? [];
    if (producer !== this.last?.producer) this.last = { producer, key: keyOf(producer) };
    const number = digits === undefined ? NO_NUMBER : Number(digits).toString(16).padStart(12, '0');
    return { producer, key: this.last.key, number };
  }
}

function keyOf(producer: string): string {
  const hex = hash('sha256', producer);
  return `ID:${hex.slice(0, 8)}-${hex.slice(8, 12)}-${ALIAS_MARK}-a${hex.slice(12, 15)}-`;
}
