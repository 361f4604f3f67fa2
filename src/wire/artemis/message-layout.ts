import { type ByteReader, type ByteWriter, malformed } from '../../jms/bytes';
import { skipName } from '../../jms/core-format/properties';
import { readEntryCount, readSimpleString, skipValue, writeSimpleString } from '../../jms/core-format/values';
import type { Long } from '../../jms/message';
import type { Field } from './fields';

/** A message as Artemis Core carries it. The body and the properties are views of the frame. */
export interface CoreMessage {
  /** Null if it is empty, or follows in chunks. */
  body: Uint8Array | null;
  /** The server's number for the message, which acknowledgements name. */
  messageId: number;
  address: string | null;
  /** The JMSMessageID: `ID:` and a UUID. */
  userId: string | null;
  type: number;
  durable: boolean;
  expiration: Long;
  timestamp: number;
  priority: number;
  properties: Uint8Array | null;
}

/** A body's length is sent as the place where it ends in the client's own buffer. */
const BODY_START = 13;

export const message: Field<CoreMessage> = {
  read(r) {
    const length = r.int() - BODY_START;
    return readHeaders(r, length === 0 ? null : r.bytes(length));
  },
  write(w, value) {
    w.int(BODY_START + (value.body?.length ?? 0));
    if (value.body) w.body(value.body);
    headers.write(w, value);
  },
};

/** A message without its body. */
export const headers: Field<CoreMessage> = {
  read: (r) => readHeaders(r, null),
  write(w, { messageId, address, userId, type, durable, expiration, timestamp, priority, properties }) {
    w.long(messageId);
    w.boolean(address !== null);
    if (address !== null) writeAddress(w, address);
    w.boolean(userId !== null);
    if (userId !== null) writeUuid(w, userId);
    w.byte(type);
    w.boolean(durable);
    w.long(expiration);
    w.long(timestamp);
    w.byte(priority);
    if (properties) w.bytes(properties);
    else w.boolean(false);
  },
};

function readHeaders(r: ByteReader, body: Uint8Array | null): CoreMessage {
  return {
    body,
    messageId: Number(r.long()),
    address: r.boolean() ? readAddress(r) : null,
    userId: r.boolean() ? readUuid(r) : null,
    type: r.byte(),
    durable: r.boolean(),
    expiration: r.long(),
    timestamp: Number(r.long()),
    priority: r.byte(),
    properties: readProperties(r),
  };
}

/** The properties have no length of their own, so finding their end takes a walk over them. */
function readProperties(r: ByteReader): Uint8Array | null {
  const start = r.offset;
  const count = readEntryCount(r);
  if (count === 0) return null;
  if (r.buffer[start] !== 1) throw malformed(`The properties begin with the byte ${r.buffer[start]}, not 0 or 1.`);
  for (let left = count; left > 0; left--) {
    skipName(r);
    skipValue(r);
  }
  return r.buffer.subarray(start, r.offset);
}

/** The last short address, with its encoding. Most messages repeat it, and comparing is quicker than converting. */
let last: { address: string; bytes: Uint8Array } = { address: '', bytes: new Uint8Array(4) };
const CACHED_ADDRESS_CHARS = 200;

function readAddress(r: ByteReader): string {
  const { buffer, offset } = r;
  const { bytes } = last;
  let at = 0;
  while (at < bytes.length && buffer[offset + at] === bytes[at]) at++;
  if (at === bytes.length) {
    r.skip(at);
    return last.address;
  }
  const address = readSimpleString(r);
  if (address.length <= CACHED_ADDRESS_CHARS)
    last = { address, bytes: new Uint8Array(buffer.subarray(offset, r.offset)) };
  return address;
}

function writeAddress(w: ByteWriter, address: string): void {
  if (address === last.address) return w.bytes(last.bytes);
  const start = w.length;
  writeSimpleString(w, address);
  if (address.length <= CACHED_ADDRESS_CHARS) last = { address, bytes: w.copyFrom(start) };
}

const UUID_TEXT = Buffer.from('ID:00000000-0000-0000-0000-000000000000');
/** Where each of a UUID's 16 bytes stands in that text. */
const UUID_PLACES = [3, 5, 7, 9, 12, 14, 17, 19, 22, 24, 27, 29, 31, 33, 35, 37];
const HEX_DIGITS = Buffer.from('0123456789abcdef');

function readUuid(r: ByteReader): string {
  const start = r.skip(16);
  for (let i = 0; i < 16; i++) {
    const value = r.buffer[start + i]!;
    UUID_TEXT[UUID_PLACES[i]!] = HEX_DIGITS[value >> 4]!;
    UUID_TEXT[UUID_PLACES[i]! + 1] = HEX_DIGITS[value & 15]!;
  }
  return UUID_TEXT.toString('latin1');
}

function writeUuid(w: ByteWriter, id: string): void {
  for (const at of UUID_PLACES) w.byte((hexValue(id.charCodeAt(at)) << 4) | hexValue(id.charCodeAt(at + 1)));
}

const hexValue = (digit: number): number => (digit <= 0x39 ? digit - 0x30 : digit - 0x57);
