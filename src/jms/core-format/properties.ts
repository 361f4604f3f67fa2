import { ByteReader, ByteWriter } from '../bytes';
import type { TypedMap, TypedValue } from '../values';
import { readEntryCount, readSimpleString, readValue, skipValue, writeEntry } from './values';

/** The entries that Artemis keeps among the properties, but that are headers or marks of the protocol. */
export const HEADER_ENTRIES = [
  'JMSCorrelationID',
  'JMSType',
  'JMSReplyTo',
  '_AMQ_GROUP_ID',
  '_AMQ_GROUP_SEQUENCE',
  '_AMQ_VALIDATED_USER',
  '_AMQ_ROUTING_TYPE',
  '_AMQ_LARGE_COMPRESSED',
  '_AMQ_LARGE_SIZE',
  '__AMQ_CID',
] as const;
export type HeaderEntry = (typeof HEADER_ENTRIES)[number];

/** By the length of their encoded names. */
const ENCODED_NAMES: { name: HeaderEntry; bytes: Buffer }[][] = [];
for (const name of HEADER_ENTRIES)
  (ENCODED_NAMES[name.length * 2] ??= []).push({ name, bytes: Buffer.from(name, 'utf16le') });

/** Steps over an entry's name without decoding it. Returns the name if it is that of a header. */
export function skipName(reader: ByteReader): HeaderEntry | undefined {
  const length = reader.int();
  const start = reader.skip(length);
  const candidates = ENCODED_NAMES[length];
  if (!candidates) return undefined;
  const { buffer } = reader;
  for (const { name, bytes } of candidates) {
    let at = 0;
    while (at < length && buffer[start + at] === bytes[at]) at++;
    if (at === length) return name;
  }
  return undefined;
}

/** The application's properties, without the headers. */
export function decodeCoreProperties(properties: Uint8Array): TypedMap {
  const reader = new ByteReader(properties);
  const map: TypedMap = new Map();
  for (let left = readEntryCount(reader); left > 0; left--) {
    const start = reader.offset;
    if (skipName(reader)) {
      skipValue(reader);
    } else {
      reader.offset = start;
      map.set(readSimpleString(reader), readValue(reader));
    }
  }
  return map;
}

/** Sets entries, or removes them where undefined. The others keep their exact bytes. Null if none is left. */
export function changeCoreProperties(
  properties: Uint8Array | null,
  changes: ReadonlyMap<string, TypedValue | undefined>,
): Uint8Array | null {
  const writer = new ByteWriter();
  writer.boolean(true);
  writer.int(0);
  let count = 0;
  if (properties) {
    const reader = new ByteReader(properties);
    for (let left = readEntryCount(reader); left > 0; left--) {
      const start = reader.offset;
      const name = readSimpleString(reader);
      skipValue(reader);
      if (changes.has(name)) continue;
      writer.bytes(reader.buffer.subarray(start, reader.offset));
      count++;
    }
  }
  for (const [name, value] of changes) {
    if (!value) continue;
    writeEntry(writer, name, value);
    count++;
  }
  writer.intAt(1, count);
  return count > 0 ? writer.finish() : null;
}
