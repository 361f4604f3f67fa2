import { asBuffer, ByteReader, ByteWriter } from './bytes';
import { changeCoreProperties, decodeCoreProperties } from './core-format/properties';
import { skipMap as skipCoreMap } from './core-format/values';
import type { Message } from './message';
import { readMap, readValue, skipMap, writeEntry, writeMap } from './primitives';
import type { TypedMap, TypedValue } from './values';

/** Artemis Core's properties begin with the byte 1. In OpenWire's that would start a count far beyond the limit. */
export function hasCoreProperties({ properties }: Pick<Message, 'properties'>): boolean {
  return properties !== null && properties[0] === 1;
}

export function decodeProperties(message: Pick<Message, 'properties'>): TypedMap {
  const { properties } = message;
  if (hasCoreProperties(message)) return decodeCoreProperties(properties!);
  return properties?.length ? readMap(new ByteReader(properties)) : new Map<string, TypedValue>();
}

/** Throws if the properties cannot be decoded, at a fraction of the cost of decoding them. */
export function checkProperties(message: Pick<Message, 'properties'>): void {
  const { properties } = message;
  if (properties?.length) (hasCoreProperties(message) ? skipCoreMap : skipMap)(new ByteReader(properties));
}

export function encodeProperties(properties: TypedMap): Uint8Array | null {
  if (properties.size === 0) return null;
  const writer = new ByteWriter();
  writeMap(writer, properties);
  return writer.finish();
}

/** A copy with these properties set, or removed where undefined. The others keep their exact bytes. */
export function withProperties(message: Message, changes: Record<string, TypedValue | undefined>): Message {
  if (hasCoreProperties(message))
    return { ...message, properties: changeCoreProperties(message.properties, new Map(Object.entries(changes))) };
  const writer = new ByteWriter();
  writer.int(0);
  let count = 0;
  if (message.properties?.length) {
    const reader = new ByteReader(message.properties);
    for (let left = reader.int(); left > 0; left--) {
      const start = reader.offset;
      const name = reader.shortUtf();
      readValue(reader);
      if (Object.hasOwn(changes, name)) continue;
      writer.bytes(reader.buffer.subarray(start, reader.offset));
      count++;
    }
  }
  for (const [name, value] of Object.entries(changes)) {
    if (!value) continue;
    writeEntry(writer, name, value);
    count++;
  }
  writer.intAt(0, count);
  return { ...message, properties: count > 0 ? writer.finish() : null };
}

/** Searches the encoded properties, to save decoding them. False means that no name contains `part`. */
export function mayHaveProperty(message: Message, part: Buffer): boolean {
  const { properties } = message;
  return properties !== null && asBuffer(properties).includes(hasCoreProperties(message) ? asUtf16(part) : part);
}

const UTF16_PARTS = new WeakMap<Buffer, Buffer>();

function asUtf16(part: Buffer): Buffer {
  if (!UTF16_PARTS.has(part)) UTF16_PARTS.set(part, Buffer.from(part.toString(), 'utf16le'));
  return UTF16_PARTS.get(part)!;
}
