import { inflateSync } from 'node:zlib';
import { asBuffer, ByteReader, ByteWriter, malformed } from './bytes';
import * as core from './core-format/values';
import { messageOf } from './errors';
import { limits, MiB } from './limits';
import type { BodyType, Message } from './message';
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
export type EncodedBody = Pick<Message, 'bodyType' | 'content' | 'compressed' | 'bodyFormat'>;

const EMPTY = new Uint8Array();

export function decodeBody(message: EncodedBody): Body {
  const content = inflatedContent(message);
  const reader = new ByteReader(content);
  if (message.bodyFormat === 'core' && content.length > 0) return readCoreBody(reader, message.bodyType);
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
    case 'stream':
      return readStream(reader, readValue);
  }
}

function readCoreBody(reader: ByteReader, type: BodyType): Body {
  switch (type) {
    case 'text':
      return { type, text: reader.boolean() ? core.readSimpleString(reader) : null };
    case 'object':
      return { type, bytes: reader.bytes(reader.int()) };
    case 'map':
      return { type, entries: core.readMap(reader) };
    case 'stream':
      return readStream(reader, core.readStreamValue);
    default:
      // Artemis's own API, unlike JMS, can put bytes in a message of no type.
      return { type: 'bytes', bytes: reader.buffer };
  }
}

function readStream(reader: ByteReader, read: (reader: ByteReader) => TypedValue): Body {
  const values: TypedValue[] = [];
  while (reader.remaining > 0) {
    if (values.length === limits.entries) throw malformed(`A stream has more than ${limits.entries} values.`);
    values.push(read(reader));
  }
  return { type: 'stream', values };
}

/** Reads a text body that is not compressed, and of which `content` may be only the start. */
export function startOfText({ content, bodyFormat }: EncodedBody): string {
  const bytes = asBuffer(content ?? EMPTY);
  if (bodyFormat === 'core') return bytes.toString('utf16le', 5);
  return bytes.length > 4 ? new ByteReader(bytes, 4).utf(bytes.length - 4) : '';
}

export function encodeBody(body: Body): EncodedBody {
  const writer = new ByteWriter();
  if (body.type === 'text' && body.text !== null) writer.longUtf(body.text);
  if (body.type === 'map' && body.entries.size > 0) writeMap(writer, body.entries);
  if (body.type === 'stream') for (const value of body.values) writeValue(writer, value, 'modified');
  const content = 'bytes' in body ? body.bytes : writer.finish();
  return {
    bodyType: body.type,
    content: content.length > 0 ? content : null,
    compressed: false,
    bodyFormat: undefined,
  };
}

export function encodeCoreBody(body: Body): EncodedBody {
  const writer = new ByteWriter();
  if (body.type === 'text') {
    writer.boolean(body.text !== null);
    if (body.text !== null) core.writeSimpleString(writer, body.text);
  }
  if (body.type === 'object' && body.bytes.length > 0) {
    writer.int(body.bytes.length);
    writer.bytes(body.bytes);
  }
  if (body.type === 'map') core.writeMap(writer, body.entries);
  if (body.type === 'stream') for (const value of body.values) core.writeStreamValue(writer, value);
  const content = body.type === 'bytes' ? body.bytes : writer.finish();
  return { bodyType: body.type, content: content.length > 0 ? content : null, compressed: false, bodyFormat: 'core' };
}

/** For a reader of the other format. A body that cannot be decoded is handed on as its bytes, so that nothing is lost. */
export function decodeBodyOrBytes(message: EncodedBody): Body {
  try {
    return decodeBody(message);
  } catch {
    return { type: 'bytes', bytes: message.content ?? EMPTY };
  }
}

function inflatedContent({ bodyType, content, compressed, bodyFormat }: EncodedBody): Uint8Array {
  if (!content?.length) return EMPTY;
  if (!compressed) return content;
  if (bodyType !== 'bytes' || bodyFormat === 'core') return inflate(content);
  // The OpenWire client deflates its whole padded buffer, and puts the real length in front.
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
