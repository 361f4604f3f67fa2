import { type ByteReader, type ByteWriter, malformed } from './bytes';
import { limits, PAST_LIMIT } from './limits';
import type { TypedMap, TypedValue } from './values';

// ActiveMQ's encoding of typed values, used in properties and in map and stream bodies.

const TAG = {
  null: 0,
  boolean: 1,
  byte: 2,
  char: 3,
  short: 4,
  int: 5,
  long: 6,
  double: 7,
  float: 8,
  string: 9,
  bytes: 10,
  map: 11,
  list: 12,
  bigString: 13,
} as const;

/** The Java client switches to a 32-bit length here. */
const BIG_STRING_CHARS = 8191;

/**
 * The Java client reads a string in a map as standard UTF-8, though it writes modified UTF-8, and
 * reads one in a stream as modified. Each is written the way it will be read.
 */
type Strings = 'standard' | 'modified';

function checkDepth(depth: number): void {
  if (depth > limits.nesting) throw malformed(PAST_LIMIT.nesting);
}

export function readValue(reader: ByteReader, depth = 0): TypedValue {
  checkDepth(depth);
  const tag = reader.byte();
  switch (tag) {
    case TAG.null:
      return { type: 'null' };
    case TAG.boolean:
      return { type: 'boolean', value: reader.boolean() };
    case TAG.byte:
      return { type: 'byte', value: reader.byte() };
    case TAG.char:
      return { type: 'char', value: String.fromCharCode(reader.unsignedShort()) };
    case TAG.short:
      return { type: 'short', value: reader.short() };
    case TAG.int:
      return { type: 'int', value: reader.int() };
    case TAG.long:
      return { type: 'long', value: BigInt(reader.long()) };
    case TAG.double:
      return { type: 'double', value: reader.double() };
    case TAG.float:
      return { type: 'float', value: reader.float() };
    case TAG.string:
      return { type: 'string', value: reader.shortUtf() };
    case TAG.bigString:
      return { type: 'string', value: reader.utf(reader.int()) };
    case TAG.bytes:
      return { type: 'bytes', value: reader.bytes(reader.int()) };
    case TAG.map:
      return { type: 'map', value: readMap(reader, depth + 1) };
    case TAG.list: {
      const value: TypedValue[] = [];
      for (let left = readCount(reader); left > 0; left--) value.push(readValue(reader, depth + 1));
      return { type: 'list', value };
    }
    default:
      throw malformed(`A value has the unknown type tag ${tag}.`);
  }
}

/** Steps over a value without decoding it. `onValue` is called for it, and for each value inside it. */
export function skipValue(reader: ByteReader, onValue?: () => void, depth = 0): void {
  checkDepth(depth);
  onValue?.();
  const tag = reader.byte();
  if (tag === TAG.string) reader.skip(reader.unsignedShort());
  else if (tag === TAG.bigString || tag === TAG.bytes) reader.skip(reader.int());
  else if (tag === TAG.long) reader.skip(8);
  else if (tag === TAG.map) skipMap(reader, onValue, depth + 1);
  else if (tag === TAG.list) {
    for (let left = readCount(reader); left > 0; left--) skipValue(reader, onValue, depth + 1);
  } else {
    // Any other type is a few bytes long or invalid, so it is simply decoded.
    reader.offset--;
    readValue(reader, depth);
  }
}

/** Throws where `readMap` would. */
export function skipMap(reader: ByteReader, onValue?: () => void, depth = 0): void {
  for (let left = readCount(reader); left > 0; left--) {
    reader.skip(reader.unsignedShort());
    skipValue(reader, onValue, depth);
  }
}

export function readMap(reader: ByteReader, depth = 0): TypedMap {
  const map: TypedMap = new Map();
  for (let left = readCount(reader); left > 0; left--) map.set(reader.shortUtf(), readValue(reader, depth));
  return map;
}

function readCount(reader: ByteReader): number {
  const count = reader.int();
  reader.entries += Math.max(0, count);
  if (reader.entries > limits.entries) {
    throw malformed(`Maps and lists announce ${reader.entries} entries; the limit is ${limits.entries}.`);
  }
  return count;
}

export function writeValue(writer: ByteWriter, typed: TypedValue, strings: Strings): void {
  if (typed.type !== 'string') writer.byte(TAG[typed.type]);
  switch (typed.type) {
    case 'string':
      return writeString(writer, typed.value, strings);
    case 'null':
      return;
    case 'boolean':
      return writer.boolean(typed.value);
    case 'char':
      return writer.short(typed.value.charCodeAt(0));
    case 'long':
      return writer.long(typed.value);
    case 'bytes':
      writer.int(typed.value.length);
      return writer.bytes(typed.value);
    case 'map':
      return writeMap(writer, typed.value);
    case 'list':
      writer.int(typed.value.length);
      return typed.value.forEach((item) => writeValue(writer, item, strings));
    default:
      return writer[typed.type](typed.value);
  }
}

export function writeMap(writer: ByteWriter, map: TypedMap): void {
  writer.int(map.size);
  for (const [name, value] of map) writeEntry(writer, name, value);
}

export function writeEntry(writer: ByteWriter, name: string, value: TypedValue): void {
  writer.shortUtf(name);
  writeValue(writer, value, 'standard');
}

function writeString(writer: ByteWriter, text: string, strings: Strings): void {
  const big = text.length >= BIG_STRING_CHARS;
  writer.byte(big ? TAG.bigString : TAG.string);
  // Standard UTF-8 cannot hold half a surrogate pair.
  if (strings === 'modified' || !text.isWellFormed()) return big ? writer.longUtf(text) : writer.shortUtf(text);
  const bytes = Buffer.from(text);
  if (big) writer.int(bytes.length);
  else writer.short(bytes.length);
  writer.bytes(bytes);
}
