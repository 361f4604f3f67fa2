import { type ByteReader, type ByteWriter, malformed } from '../bytes';
import { limits } from '../limits';
import { formatValue, type TypedMap, type TypedValue } from '../values';

// Artemis's encoding of strings and typed values, used in properties and in map and stream bodies.

export const TAG = {
  null: 0,
  boolean: 2,
  byte: 3,
  bytes: 4,
  short: 5,
  int: 6,
  long: 7,
  float: 8,
  double: 9,
  string: 10,
  char: 11,
} as const;

/** By tag, the size of each value that has a fixed one. */
const FIXED_BYTES = [0, undefined, 1, 1, undefined, 2, 4, 8, 4, 8, undefined, 2];

/** Artemis's SimpleString: a length in bytes, then UTF-16LE. */
export function readSimpleString(reader: ByteReader): string {
  return reader.buffer.toString('utf16le', skipSimpleString(reader), reader.offset);
}

/** Returns where the characters start. */
function skipSimpleString(reader: ByteReader): number {
  const length = reader.int();
  if (length % 2 !== 0) throw malformed(`A UTF-16 string announces an odd number of bytes, ${length}.`);
  return reader.skip(length);
}

export function writeSimpleString(writer: ByteWriter, text: string): void {
  writer.int(text.length * 2);
  writer.utf16(text);
}

const SHORT_STRING_CHARS = 9;
const LONG_STRING_CHARS = 4095;

/** Artemis's other string: a length in characters, which chooses one of three encodings. */
export function readString(reader: ByteReader): string {
  const length = reader.int();
  if (length >= LONG_STRING_CHARS) return readSimpleString(reader);
  if (length >= SHORT_STRING_CHARS) return reader.shortUtf();
  return Buffer.from(reader.bytes(length * 2))
    .swap16()
    .toString('utf16le');
}

export function writeString(writer: ByteWriter, text: string): void {
  writer.int(text.length);
  if (text.length >= LONG_STRING_CHARS) writeSimpleString(writer, text);
  else if (text.length >= SHORT_STRING_CHARS) writer.shortUtf(text);
  else for (let i = 0; i < text.length; i++) writer.short(text.charCodeAt(i));
}

/** Reads a value of a map or of the properties. */
export function readValue(reader: ByteReader): TypedValue {
  const tag = reader.byte();
  switch (tag) {
    case TAG.null:
      return { type: 'null' };
    case TAG.boolean:
      return { type: 'boolean', value: reader.boolean() };
    case TAG.byte:
      return { type: 'byte', value: reader.byte() };
    case TAG.bytes:
      return { type: 'bytes', value: reader.bytes(reader.int()) };
    case TAG.short:
      return { type: 'short', value: reader.short() };
    case TAG.int:
      return { type: 'int', value: reader.int() };
    case TAG.long:
      return { type: 'long', value: BigInt(reader.long()) };
    case TAG.float:
      return { type: 'float', value: reader.float() };
    case TAG.double:
      return { type: 'double', value: reader.double() };
    case TAG.string:
      return { type: 'string', value: readSimpleString(reader) };
    case TAG.char:
      return { type: 'char', value: String.fromCharCode(reader.unsignedShort()) };
    default:
      throw unknownTag(tag);
  }
}

export function skipValue(reader: ByteReader): void {
  const tag = reader.byte();
  if (tag === TAG.string) return void skipSimpleString(reader);
  const size = tag === TAG.bytes ? reader.int() : FIXED_BYTES[tag];
  if (size === undefined) throw unknownTag(tag);
  reader.skip(size);
}

const unknownTag = (tag: number): Error => malformed(`A value has the unknown type tag ${tag}.`);

/** Artemis has no nested maps and lists, so one of those becomes its text. */
export function writeValue(writer: ByteWriter, typed: TypedValue): void {
  if (typed.type === 'map' || typed.type === 'list')
    return writeValue(writer, { type: 'string', value: formatValue(typed) });
  writer.byte(TAG[typed.type]);
  switch (typed.type) {
    case 'null':
      return;
    case 'string':
      return writeSimpleString(writer, typed.value);
    case 'boolean':
      return writer.boolean(typed.value);
    case 'char':
      return writer.short(typed.value.charCodeAt(0));
    case 'long':
      return writer.long(typed.value);
    case 'bytes':
      writer.int(typed.value.length);
      return writer.bytes(typed.value);
    default:
      return writer[typed.type](typed.value);
  }
}

/** Reads the start of a map or of the properties, and returns the number of entries that follow. */
export function readEntryCount(reader: ByteReader): number {
  const count = reader.boolean() ? reader.int() : 0;
  if (count < 0 || count > limits.entries) {
    throw malformed(`A map announces ${count} entries; the limit is ${limits.entries}.`);
  }
  return count;
}

export function readMap(reader: ByteReader): TypedMap {
  const map: TypedMap = new Map();
  for (let left = readEntryCount(reader); left > 0; left--) map.set(readSimpleString(reader), readValue(reader));
  return map;
}

/** Throws where `readMap` would. */
export function skipMap(reader: ByteReader): void {
  for (let left = readEntryCount(reader); left > 0; left--) {
    skipSimpleString(reader);
    skipValue(reader);
  }
}

export function writeMap(writer: ByteWriter, map: TypedMap): void {
  writer.boolean(map.size > 0);
  if (map.size > 0) writer.int(map.size);
  for (const [name, value] of map) writeEntry(writer, name, value);
}

export function writeEntry(writer: ByteWriter, name: string, value: TypedValue): void {
  writeSimpleString(writer, name);
  writeValue(writer, value);
}

/** A stream's values differ from a map's in their strings, and in that null is a null string. */
export function readStreamValue(reader: ByteReader): TypedValue {
  if (reader.buffer[reader.offset] !== TAG.string) return readValue(reader);
  reader.skip(1);
  return reader.boolean() ? { type: 'string', value: readString(reader) } : { type: 'null' };
}

export function writeStreamValue(writer: ByteWriter, typed: TypedValue): void {
  if (!['null', 'string', 'map', 'list'].includes(typed.type)) return writeValue(writer, typed);
  writer.byte(TAG.string);
  writer.boolean(typed.type !== 'null');
  if (typed.type !== 'null') writeString(writer, formatValue(typed));
}
