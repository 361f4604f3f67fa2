import { type ByteReader, type ByteWriter, malformed, modifiedUtf8Length } from '../../jms/bytes';
import type { Destination, DestinationKind } from '../../jms/destination';
import { limits } from '../../jms/limits';
import type { Long, MessageId, ProducerId, TransactionId } from '../../jms/message';
import { type ConsumerId, type ObjectId, OPENWIRE_VERSION, type SessionId, type Throwable } from './commands';

// The kinds of field in OpenWire's loose encoding, with no cache and no stack traces.

/** `version` is that of OpenWire. Only a message id and a field made with `since` depend on it. */
export interface Field<T> {
  read(reader: ByteReader, version?: number): T;
  /** Undefined is written as null, false or 0. */
  write(writer: ByteWriter, value: T | undefined, version?: number): void;
}

export const boolean: Field<boolean> = { read: (r) => r.boolean(), write: (w, value) => w.boolean(value ?? false) };
export const byte: Field<number> = { read: (r) => r.byte(), write: (w, value) => w.byte(value ?? 0) };
export const int: Field<number> = { read: (r) => r.int(), write: (w, value) => w.int(value ?? 0) };
export const long: Field<number> = { read: (r) => Number(r.long()), write: (w, value) => w.long(value ?? 0) };
export const exactLong: Field<Long> = { read: (r) => r.long(), write: (w, value) => w.long(value ?? 0) };

export const string: Field<string | null> = {
  read(r) {
    if (!r.boolean()) return null;
    const text = r.shortUtf();
    // Bytes that are not modified UTF-8 grow when they are written again, and what is read must be writable.
    if (text.length * 3 > limits.stringBytes && modifiedUtf8Length(text) > limits.stringBytes) {
      throw malformed(`A name or header takes more than ${limits.stringBytes} bytes as modified UTF-8.`);
    }
    return text;
  },
  write(w, value) {
    w.boolean(value != null);
    if (value != null) w.shortUtf(value);
  },
};

export const bytes: Field<Uint8Array | null> = {
  read: (r) => (r.boolean() ? r.bytes(r.int()) : null),
  write(w, value) {
    w.boolean(value != null);
    if (value == null) return;
    w.int(value.length);
    w.bytes(value);
  },
};

export const throwable: Field<Throwable | null> = {
  read: (r) => (r.boolean() ? { className: string.read(r) ?? '', message: string.read(r) } : null),
  write(w, value) {
    w.boolean(value != null);
    if (value == null) return;
    string.write(w, value.className);
    // At three bytes a character this still fits a string.
    string.write(w, value.message?.slice(0, 20_000));
  },
};

export const TYPE = {
  queue: 100,
  topic: 101,
  'temp-queue': 102,
  'temp-topic': 103,
  messageId: 110,
  localTransactionId: 111,
  xaTransactionId: 112,
  connectionId: 120,
  sessionId: 121,
  consumerId: 122,
  producerId: 123,
  brokerId: 124,
} as const;

/** Reads the presence and type bytes of a nested object that can have only one type. */
function readObjectStart(r: ByteReader, type: number, what: string): boolean {
  if (!r.boolean()) return false;
  const found = r.byte();
  if (found !== type) throw unexpected(found, what);
  return true;
}

/** Writes the presence and type bytes of a nested object, and returns whether there is an object to write. */
function writeObjectStart<T>(w: ByteWriter, type: number, value: T): value is NonNullable<T> {
  w.boolean(value != null);
  if (value != null) w.byte(type);
  return value != null;
}

export function unexpected(type: number, what: string): Error {
  return malformed(`Found an object of type ${type} where ${what} belongs.`);
}

export function present<T>(value: T | null, what: string): T {
  if (value === null) throw malformed(`A command lacks its ${what}.`);
  return value;
}

export function required<T>(field: Field<T | null>, what: string): Field<T> {
  return { read: (r) => present(field.read(r), what), write: field.write };
}

/** A field that was added in this version of OpenWire. */
export function since<T>(added: number, field: Field<T | null>): Field<T | null> {
  return {
    read: (r, version = OPENWIRE_VERSION) => (version >= added ? field.read(r) : null),
    write: (w, value, version = OPENWIRE_VERSION) => void (version >= added && field.write(w, value)),
  };
}

export function array<T>(item: Field<T | null>): Field<T[]> {
  return {
    read(r) {
      const items: T[] = [];
      for (let left = r.boolean() ? r.short() : 0; left > 0; left--) items.push(present(item.read(r), 'array item'));
      return items;
    },
    write(w, items) {
      w.boolean(items !== undefined);
      if (items === undefined) return;
      w.short(items.length);
      for (const value of items) item.write(w, value);
    },
  };
}

function stringId(type: number, what: string): Field<string | null> {
  return {
    read: (r) => (readObjectStart(r, type, what) ? string.read(r) : null),
    write: (w, id) => void (writeObjectStart(w, type, id) && string.write(w, id)),
  };
}

export const connectionId = stringId(TYPE.connectionId, 'a connection id');
export const brokerId = stringId(TYPE.brokerId, 'a broker id');

const DESTINATION_KINDS: DestinationKind[] = ['queue', 'topic', 'temp-queue', 'temp-topic'];

// Messages come in runs with one destination and one producer. Sharing those objects makes each held message smaller.
let lastDestination: Destination = { kind: 'queue', name: '' };
let lastProducer: ProducerId = { connectionId: '', value: 0, sessionId: 0 };

export const destination: Field<Destination | null> = {
  read(r) {
    if (!r.boolean()) return null;
    const type = r.byte();
    const kind = DESTINATION_KINDS[type - TYPE.queue];
    if (!kind) throw unexpected(type, 'a destination');
    const name = string.read(r) ?? '';
    if (lastDestination.name !== name || lastDestination.kind !== kind) lastDestination = { kind, name };
    return lastDestination;
  },
  write: (w, value) => void (writeObjectStart(w, TYPE[value?.kind ?? 'queue'], value) && string.write(w, value.name)),
};

export const sessionId: Field<SessionId | null> = {
  read: (r) =>
    readObjectStart(r, TYPE.sessionId, 'a session id')
      ? { connectionId: string.read(r) ?? '', value: long.read(r) }
      : null,
  write(w, id) {
    if (!writeObjectStart(w, TYPE.sessionId, id)) return;
    string.write(w, id.connectionId);
    w.long(id.value);
  },
};

export const consumerId: Field<ConsumerId | null> = {
  read: (r) =>
    readObjectStart(r, TYPE.consumerId, 'a consumer id')
      ? { connectionId: string.read(r) ?? '', sessionId: long.read(r), value: long.read(r) }
      : null,
  write(w, id) {
    if (!writeObjectStart(w, TYPE.consumerId, id)) return;
    string.write(w, id.connectionId);
    w.long(id.sessionId);
    w.long(id.value);
  },
};

/** A producer id's two numbers come in the opposite order to a consumer id's. */
export const producerId: Field<ProducerId | null> = {
  read(r) {
    if (!readObjectStart(r, TYPE.producerId, 'a producer id')) return null;
    const connectionId = string.read(r) ?? '';
    const value = long.read(r);
    const sessionId = long.read(r);
    const last = lastProducer;
    const same = last.value === value && last.sessionId === sessionId && last.connectionId === connectionId;
    return same ? last : (lastProducer = { connectionId, value, sessionId });
  },
  write(w, id) {
    if (!writeObjectStart(w, TYPE.producerId, id)) return;
    string.write(w, id.connectionId);
    w.long(id.value);
    w.long(id.sessionId);
  },
};

export const messageId: Field<MessageId | null> = {
  read: (r, version = OPENWIRE_VERSION) =>
    readObjectStart(r, TYPE.messageId, 'a message id')
      ? {
          text: version >= 10 ? string.read(r) : null,
          producerId: present(producerId.read(r), 'producer id'),
          sequence: long.read(r),
          brokerSequence: long.read(r),
        }
      : null,
  write(w, id, version = OPENWIRE_VERSION) {
    if (!writeObjectStart(w, TYPE.messageId, id)) return;
    if (version >= 10) string.write(w, id.text);
    producerId.write(w, id.producerId);
    w.long(id.sequence);
    w.long(id.brokerSequence);
  },
};

export const transactionId: Field<TransactionId | null> = {
  read(r) {
    if (!r.boolean()) return null;
    const type = r.byte();
    if (type === TYPE.localTransactionId) {
      return { kind: 'local', value: long.read(r), connectionId: connectionId.read(r) ?? '' };
    }
    if (type !== TYPE.xaTransactionId) throw unexpected(type, 'a transaction id');
    const copy = (): Uint8Array => Uint8Array.from(bytes.read(r) ?? []);
    return { kind: 'xa', formatId: r.int(), globalId: copy(), branchQualifier: copy() };
  },
  write(w, id) {
    if (!writeObjectStart(w, id?.kind === 'xa' ? TYPE.xaTransactionId : TYPE.localTransactionId, id)) return;
    if (id.kind === 'local') {
      w.long(id.value);
      connectionId.write(w, id.connectionId);
    } else {
      w.int(id.formatId);
      bytes.write(w, id.globalId);
      bytes.write(w, id.branchQualifier);
    }
  },
};

const OBJECT_IDS: Record<ObjectId['kind'], Field<unknown>> = {
  connection: connectionId,
  session: sessionId,
  consumer: consumerId,
  producer: producerId,
};
const OBJECT_KINDS = ['connection', 'session', 'consumer', 'producer'] as const;

export const objectId: Field<ObjectId> = {
  read(r) {
    const type = r.buffer[r.offset + 1] ?? 0;
    const kind = OBJECT_KINDS[type - TYPE.connectionId];
    if (!kind) throw unexpected(type, 'the id of something to close');
    return { kind, id: present(OBJECT_IDS[kind].read(r), 'object id') } as ObjectId;
  },
  write: (w, value) => OBJECT_IDS[value?.kind ?? 'connection'].write(w, value?.id),
};
