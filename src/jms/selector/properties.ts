import { isAscii } from 'node:buffer';
import { ByteReader } from '../bytes';
import { HEADER_ENTRIES } from '../core-format/properties';
import * as core from '../core-format/values';
import type { Message } from '../message';
import { readValue, skipValue } from '../primitives';
import { decodeProperties, hasCoreProperties } from '../properties';
import type { TypedValue } from '../values';
import { type Budget, spend, stepsToCopy } from './budget';

export type Properties = Pick<ReadonlyMap<string, TypedValue>, 'get'>;

/** Properties up to this size are decoded all at once, which takes a few milliseconds at worst. */
export const SMALL_BYTES = 65_536;
const STEPS_AN_ENTRY = 60;

/**
 * If the properties are large, only the requested values are decoded, so that one huge value does not slow the rest.
 */
export function propertiesOf(message: Message, budget: Budget): Properties {
  const { properties } = message;
  if (!properties || properties.length <= SMALL_BYTES) return decodeProperties(message);
  if (hasCoreProperties(message)) return corePropertiesOf(properties, budget);
  const reader = new ByteReader(properties);
  const entries = new Map<string, { start: number; end: number; count: number; value?: TypedValue }>();
  for (let left = reader.int(); left > 0; left--) {
    const nameStart = reader.offset;
    const name = reader.shortUtf();
    const start = reader.offset;
    let count = 0;
    skipValue(reader, () => spend(budget, ++count === 1 ? STEPS_AN_ENTRY + start - nameStart : 2));
    entries.set(name, { start, end: reader.offset, count });
  }
  return {
    get(name) {
      const entry = entries.get(name);
      if (!entry || entry.value) return entry?.value;
      const bytes = reader.buffer.subarray(entry.start, entry.end);
      // ASCII is copied as a block. The first five bytes may be a tag and a length.
      spend(
        budget,
        entry.count * STEPS_AN_ENTRY + (isAscii(bytes.subarray(5)) ? stepsToCopy(bytes.length) : bytes.length),
      );
      return (entry.value = readValue(new ByteReader(bytes)));
    },
  };
}

function corePropertiesOf(properties: Uint8Array, budget: Budget): Properties {
  const reader = new ByteReader(properties);
  const entries = new Map<string, { start: number; end: number; value?: TypedValue }>();
  for (let left = core.readEntryCount(reader); left > 0; left--) {
    const name = core.readSimpleString(reader);
    spend(budget, STEPS_AN_ENTRY + name.length);
    const start = reader.offset;
    core.skipValue(reader);
    entries.set(name, { start, end: reader.offset });
  }
  for (const name of HEADER_ENTRIES) entries.delete(name);
  return {
    get(name) {
      const entry = entries.get(name);
      if (!entry || entry.value) return entry?.value;
      spend(budget, stepsToCopy(entry.end - entry.start));
      return (entry.value = core.readValue(new ByteReader(properties, entry.start)));
    },
  };
}
