import type { Xid } from '../../jms/broker-state';
import { type ByteReader, type ByteWriter, malformed } from '../../jms/bytes';
import { readSimpleString, readString, writeSimpleString, writeString } from '../../jms/core-format/values';
import { limits } from '../../jms/limits';

// The types of a Core packet's fields. Fields have no tags, so their order is everything.

export interface Field<T> {
  read(r: ByteReader): T;
  write(w: ByteWriter, value: T): void;
}

export const boolean: Field<boolean> = { read: (r) => r.boolean(), write: (w, value) => w.boolean(value) };
export const byte: Field<number> = { read: (r) => r.byte(), write: (w, value) => w.byte(value) };
export const int: Field<number> = { read: (r) => r.int(), write: (w, value) => w.int(value) };
/** Ids and counts, which never need more than a double's 53 bits. */
export const long: Field<number> = { read: (r) => Number(r.long()), write: (w, value) => w.long(value) };
export const simpleString: Field<string> = { read: readSimpleString, write: writeSimpleString };
export const string: Field<string> = { read: readString, write: writeString };

export const bytes: Field<Uint8Array> = {
  read: (r) => r.bytes(r.int()),
  write(w, value) {
    w.int(value.length);
    w.bytes(value);
  },
};

const hex: Field<string> = {
  read: (r) => r.bytes(r.int()).toString('hex'),
  write: (w, value) => bytes.write(w, Buffer.from(value, 'hex')),
};

export const xid: Field<Xid> = struct({ formatId: int, branchQualifier: hex, globalId: hex });

export function nullable<T>(field: Field<T>): Field<T | null> {
  return {
    read: (r) => (r.boolean() ? field.read(r) : null),
    write(w, value) {
      w.boolean(value !== null);
      if (value !== null) field.write(w, value);
    },
  };
}

/** A field that a later version added at the end of a packet. Undefined if the packet ends before it. */
export function added<T>(field: Field<T>): Field<T | undefined> {
  return {
    read: (r) => (r.remaining > 0 ? field.read(r) : undefined),
    write: (w, value) => (value === undefined ? undefined : field.write(w, value)),
  };
}

export function list<T>(field: Field<T>): Field<T[]> {
  return {
    read(r) {
      const count = r.int();
      if (count < 0 || count > Math.min(r.remaining, limits.entries))
        throw malformed(`A list announces ${count} items.`);
      return Array.from({ length: count }, () => field.read(r));
    },
    write(w, items) {
      w.int(items.length);
      for (const item of items) field.write(w, item);
    },
  };
}

export function struct<T extends object>(fields: { [Name in keyof T]: Field<T[Name]> }): Field<T> {
  const names = Object.keys(fields) as (keyof T)[];
  return {
    read(r) {
      const value = {} as T;
      for (const name of names) value[name] = fields[name].read(r);
      return value;
    },
    write(w, value) {
      for (const name of names) fields[name].write(w, value[name]);
    },
  };
}
