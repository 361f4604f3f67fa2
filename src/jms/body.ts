import { inflateSync } from 'node:zlib';
import { ByteReader, ByteWriter, malformed } from './bytes';
import { messageOf } from './errors';
import { limits, MiB } from './limits';
import type { Message } from './message';
import { readMap, readValue, writeMap, writeValue } from './primitives';
import type { TypedMap, TypedValue } from './values';

export type Body =
  | { type: 'none' }
  /** A TextMessage whose text was never set has null. */
  | { type: 'text'; text: string | null }
  | { type: 'bytes'; bytes: Uint8Array }
  | { type: 'map'; entries: TypedMap }
  | { type: 'stream'; values: TypedValue[] }
  /** Java serialization, which we never execute. Empty if no object was set. */
  | { type: 'object'; bytes: Uint8Array };

/** The fields of a message that hold its body. */
export type EncodedBody = Pick<Message, 'bodyType' | 'content' | 'compressed'>;

const EMPTY = new Uint8Array();

export function decodeBody(message: EncodedBody): Body {
  const content = inflatedContent(message);
  const reader = new ByteReader(content);
  switch (message.bodyType) {
    case 'none':
    case 'blob':
      return { type: 'none' };
    case 'text': {
      const length = content.length > 0 ? reader.int() : -1;
      return { type: 'text', text: length < 0 ? null : reader.utf(length) };
    }
    case 'bytes':
    case 'object':
      return { type: message.bodyType, bytes: content };
    case 'map':
      return { type: 'map', entries: content.length > 0 ? readMap(reader) : new Map<string, TypedValue>() };
    case 'stream': {
      const values: TypedValue[] = [];
      while (reader.remaining > 0) {
        if (values.length === limits.entries) throw malformed(`A stream has more than ${limits.entries} values.`);
        values.push(readValue(reader));
      }
      return { type: 'stream', values };
    }
  }
}

export function encodeBody(body: Body): EncodedBody {
  const writer = new ByteWriter();
  if (body.type === 'text' && body.text !== null) writer.longUtf(body.text);
  if (body.type === 'map' && body.entries.size > 0) writeMap(writer, body.entries);
  if (body.type === 'stream') for (const value of body.values) writeValue(writer, value, 'modified');
  const content = 'bytes' in body ? body.bytes : writer.finish();
  return { bodyType: body.type, content: content.length > 0 ? content : null, compressed: false };
}

function inflatedContent({ bodyType, content, compressed }: EncodedBody): Uint8Array {
  if (!content?.length) return EMPTY;
  if (!compressed) return content;
  if (bodyType !== 'bytes') return inflate(content);
  // The client deflates its whole padded buffer, and puts the real length in front.
  const length = new ByteReader(content).int();
  return inflate(content.subarray(4)).subarray(0, length);
}

function inflate(deflated: Uint8Array): Uint8Array {
  try {
    return inflateSync(deflated, { maxOutputLength: limits.inflatedBytes });
  } catch (error) {
    if (error instanceof RangeError)
      throw malformed(`The body inflates to more than ${limits.inflatedBytes / MiB} MiB.`);
    throw malformed(`The compressed body is damaged: ${messageOf(error)}.`);
  }
}
