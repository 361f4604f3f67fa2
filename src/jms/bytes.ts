import { isAscii, isUtf8 } from 'node:buffer';
import { allocate } from '../system/allocate';
import { JmsError } from './errors';
import { limits } from './limits';
import type { Long } from './message';

// Java's DataInput and DataOutput: big-endian, with strings in modified UTF-8.

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function malformed(cause: string): JmsError {
  return new JmsError('MessageFormatException', cause);
}

const TWO_32 = 2 ** 32;
/** The bound on a long's high 32 bits below which a double holds the long exactly. */
const SAFE_HIGH = 2 ** 21;

/** Reads a 32-bit integer. Buffer's own readers check their arguments again, which is measurably slower. */
function intAt(buffer: Buffer, at: number): number {
  return (buffer[at]! << 24) | (buffer[at + 1]! << 16) | (buffer[at + 2]! << 8) | buffer[at + 3]!;
}

export class ByteReader {
  readonly buffer: Buffer;
  offset: number;
  /** Entries of maps and lists read so far. The limit is on all of them, or nesting would multiply it. */
  entries = 0;

  constructor(bytes: Uint8Array, offset = 0) {
    this.buffer = asBuffer(bytes);
    this.offset = offset;
  }

  get remaining(): number {
    return this.buffer.length - this.offset;
  }

  /** Steps over `count` bytes and returns where they start. */
  skip(count: number): number {
    const start = this.offset;
    if (count < 0 || start + count > this.buffer.length) {
      throw malformed(
        `The data ends early: ${count} bytes are announced at offset ${start}, ${this.remaining} remain.`,
      );
    }
    this.offset = start + count;
    return start;
  }

  boolean(): boolean {
    return this.buffer[this.skip(1)] !== 0;
  }

  byte(): number {
    return (this.buffer[this.skip(1)]! << 24) >> 24;
  }

  short(): number {
    return (this.unsignedShort() << 16) >> 16;
  }

  unsignedShort(): number {
    const at = this.skip(2);
    return (this.buffer[at]! << 8) | this.buffer[at + 1]!;
  }

  int(): number {
    return intAt(this.buffer, this.skip(4));
  }

  long(): Long {
    const at = this.skip(8);
    const high = intAt(this.buffer, at);
    const low = intAt(this.buffer, at + 4);
    if (high === 0 && low >= 0) return low;
    return high >= SAFE_HIGH || high <= -SAFE_HIGH ? this.buffer.readBigInt64BE(at) : high * TWO_32 + (low >>> 0);
  }

  float(): number {
    return this.buffer.readFloatBE(this.skip(4));
  }

  double(): number {
    return this.buffer.readDoubleBE(this.skip(8));
  }

  /** A view, not a copy. */
  bytes(count: number): Buffer {
    return this.buffer.subarray(this.skip(count), this.offset);
  }

  utf(byteCount: number): string {
    return decodeModifiedUtf8(this.buffer, this.skip(byteCount), this.offset);
  }

  /** Java's readUTF. */
  shortUtf(): string {
    return this.utf(this.unsignedShort());
  }
}

export class ByteWriter {
  private buffer: Buffer;
  length = 0;

  constructor(capacity = 256) {
    this.buffer = allocate(capacity);
  }

  get capacity(): number {
    return this.buffer.length;
  }

  /** Makes room for `count` bytes and returns where they start. */
  private claim(count: number): number {
    const start = this.length;
    this.length = start + count;
    if (this.length > this.buffer.length) {
      // The room to spare takes what follows a large body, which would otherwise have it copied again.
      const larger = allocate(Math.max(this.length + 256 + (this.length >> 3), this.buffer.length * 2));
      this.buffer.copy(larger, 0, 0, start);
      this.buffer = larger;
    }
    return start;
  }

  boolean(value: boolean): void {
    this.byte(value ? 1 : 0);
  }

  byte(value: number): void {
    const at = this.claim(1);
    this.buffer[at] = value;
  }

  short(value: number): void {
    const at = this.claim(2);
    this.buffer[at] = value >> 8;
    this.buffer[at + 1] = value;
  }

  int(value: number): void {
    this.intAt(this.claim(4), value);
  }

  /** Fills in a length that was not known when its place was written. */
  intAt(at: number, value: number): void {
    const { buffer } = this;
    buffer[at] = value >> 24;
    buffer[at + 1] = value >> 16;
    buffer[at + 2] = value >> 8;
    buffer[at + 3] = value;
  }

  long(value: Long): void {
    const at = this.claim(8);
    if (typeof value === 'bigint') {
      this.buffer.writeBigInt64BE(value, at);
    } else {
      this.intAt(at, Math.min(Math.floor(value / TWO_32), 0x7fffffff));
      this.intAt(at + 4, value >= 2 ** 63 ? -1 : value | 0);
    }
  }

  float(value: number): void {
    const at = this.claim(4);
    this.buffer.writeFloatBE(value, at);
  }

  double(value: number): void {
    const at = this.claim(8);
    this.buffer.writeDoubleBE(value, at);
  }

  bytes(value: Uint8Array): void {
    const at = this.claim(value.length);
    this.buffer.set(value, at);
  }

  /** As `bytes`, for a message's body, which never changes and never begins a frame. A `SocketWriter` does not copy it. */
  body(value: Uint8Array): void {
    this.bytes(value);
  }

  /** How much has been written since `length` was `start`. */
  sizeFrom(start: number): number {
    return this.length - start;
  }

  discardFrom(start: number): void {
    this.length = start;
  }

  /** Writes the text with no length before it, and returns its length in bytes. */
  utf(text: string): number {
    if (isLongAndStandard(text)) return this.utf8(text);
    const start = this.claim(text.length < 1024 ? text.length * 3 : modifiedUtf8Length(text));
    const { buffer } = this;
    let at = start;
    for (let i = 0; i < text.length; i++) {
      const unit = text.charCodeAt(i);
      if (unit > 0 && unit < 0x80) {
        buffer[at++] = unit;
        continue;
      }
      if (unit < 0x800) {
        buffer[at++] = 0xc0 | (unit >> 6);
      } else {
        buffer[at++] = 0xe0 | (unit >> 12);
        buffer[at++] = 0x80 | ((unit >> 6) & 0x3f);
      }
      buffer[at++] = 0x80 | (unit & 0x3f);
    }
    this.length = at;
    return at - start;
  }

  /** Writes the text as standard UTF-8, with no length before it, and returns its length in bytes. */
  utf8(text: string): number {
    const at = this.claim(Buffer.byteLength(text));
    return this.buffer.write(text, at);
  }

  /** Writes the text as UTF-16LE, with no length before it. */
  utf16(text: string): void {
    const at = this.claim(text.length * 2);
    this.buffer.write(text, at, 'utf16le');
  }

  /** Java's writeUTF. */
  shortUtf(text: string): void {
    const at = this.claim(2);
    const count = this.utf(text);
    if (count > limits.stringBytes) {
      throw malformed(`"${text.slice(0, 20)}…" takes ${count} bytes; a name or header may take ${limits.stringBytes}.`);
    }
    this.buffer[at] = count >> 8;
    this.buffer[at + 1] = count;
  }

  /** The text after a 32-bit length. */
  longUtf(text: string): void {
    const at = this.claim(4);
    this.intAt(at, this.utf(text));
  }

  /** A copy of the bytes written from `start` on. */
  copyFrom(start: number): Uint8Array {
    return new Uint8Array(this.buffer.subarray(start, this.length));
  }

  finish(): Buffer {
    return this.buffer.subarray(0, this.length);
  }
}

/** Whether Node's own UTF-8 encoder gives modified UTF-8 too, and is worth its call. */
function isLongAndStandard(text: string): boolean {
  return text.length >= 96 && !text.includes('\0') && !/[\ud800-\udfff]/.test(text);
}

export function modifiedUtf8Length(text: string): number {
  if (isLongAndStandard(text)) return Buffer.byteLength(text);
  let count = 0;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    count += unit > 0 && unit < 0x80 ? 1 : unit < 0x800 ? 2 : 3;
  }
  return count;
}

/**
 * A cache of decoded strings. Ids and names repeat in every message, and sharing one string saves creating, hashing and
 * storing it again.
 */
const memo: string[] = new Array<string>(256).fill('');
const MEMO_BYTES = 100;
/** The bytes of each cached string, which compare faster than its characters. */
const memoBytes = new Uint8Array(memo.length * MEMO_BYTES);

/** Also reads standard UTF-8's four-byte form, which properties and non-Java clients use. */
function decodeModifiedUtf8(buffer: Buffer, start: number, end: number): string {
  const count = end - start;
  const slot = count < 4 || count > MEMO_BYTES ? -1 : Math.imul(intAt(buffer, end - 4) + count, 0x9e3779b1) >>> 24;
  const known = slot < 0 ? '' : memo[slot]!;
  if (known.length === count) {
    let at = start;
    for (const offset = slot * MEMO_BYTES - start; at < end && buffer[at] === memoBytes[offset + at];) at++;
    if (at === end) return known;
  }
  if (slot >= 0) {
    let allBits = 0;
    for (let at = start, to = slot * MEMO_BYTES; at < end;) allBits |= memoBytes[to++] = buffer[at++]!;
    memo[slot] = allBits < 0x80 ? buffer.toString('latin1', start, end) : '';
    if (allBits < 0x80) return memo[slot];
  }
  // What modified UTF-8 writes in its own way is not valid UTF-8.
  const bytes = buffer.subarray(start, end);
  if (isAscii(bytes)) return bytes.toString('latin1');
  if (isUtf8(bytes)) return bytes.toString();

  const units = Buffer.allocUnsafe((end - start) * 2);
  let length = 0;
  for (let at = start; at < end;) {
    const lead = buffer[at++]!;
    let following = lead < 0xc0 ? 0 : lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    let code = following > 0 ? lead & (0x3f >> following) : lead < 0x80 ? lead : 0xfffd;
    for (; following > 0 && at < end && (buffer[at]! & 0xc0) === 0x80; following--) {
      code = (code << 6) | (buffer[at++]! & 0x3f);
    }
    if (following > 0 || code > 0x10ffff) code = 0xfffd;
    if (code > 0xffff) {
      length = units.writeUInt16LE(0xd7c0 + (code >> 10), length);
      code = 0xdc00 | (code & 0x3ff);
    }
    length = units.writeUInt16LE(code, length);
  }
  return units.toString('utf16le', 0, length);
}
