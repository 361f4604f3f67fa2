import { isAscii, isUtf8 } from 'node:buffer';
import { allocate } from '../system/allocate';
import { JmsError } from './errors';
import { limits } from './limits';
import type { Long } from './message';
import { cutTo } from './wording';

// Java's DataInput and DataOutput: big-endian, with strings in modified UTF-8.

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function malformed(cause: string): JmsError {
  return new JmsError('MessageFormatException', cause);
}

export function stringTooLong(text: string, bytes: number): JmsError {
  return malformed(`"${cutTo(text, 21)}" takes ${bytes} bytes; a name or header may take ${limits.stringBytes}.`);
}

const TWO_32 = 2 ** 32;
/** The bound on a long's high 32 bits below which a double holds the long exactly. */
const SAFE_HIGH = 2 ** 21;

function viewOf({ buffer, byteOffset, length }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, length);
}

export class ByteReader {
  readonly buffer: Buffer;
  offset: number;
  /** Entries of maps and lists read so far. The limit is on all of them, or nesting would multiply it. */
  entries = 0;
  private readonly view: DataView;
  private start = 0;
  private end: number;

  constructor(bytes: Uint8Array, offset = 0) {
    this.buffer = asBuffer(bytes);
    this.view = viewOf(bytes);
    this.offset = offset;
    this.end = bytes.length;
  }

  /** Begins afresh with a part of the buffer, so that one reader serves all frames that arrived together. */
  select(start: number, end: number): this {
    this.offset = this.start = start;
    this.end = end;
    this.entries = 0;
    return this;
  }

  get remaining(): number {
    return this.end - this.offset;
  }

  /** Steps over `count` bytes and returns where they start. */
  skip(count: number): number {
    const start = this.offset;
    if (count < 0 || start + count > this.end) throw this.endsEarly(count);
    this.offset = start + count;
    return start;
  }

  private endsEarly(count: number): JmsError {
    const at = this.offset - this.start;
    return malformed(`The data ends early: ${count} bytes are announced at offset ${at}, ${this.remaining} remain.`);
  }

  boolean(): boolean {
    return this.view.getInt8(this.skip(1)) !== 0;
  }

  byte(): number {
    return this.view.getInt8(this.skip(1));
  }

  short(): number {
    return this.view.getInt16(this.skip(2));
  }

  unsignedShort(): number {
    return this.view.getUint16(this.skip(2));
  }

  int(): number {
    return this.view.getInt32(this.skip(4));
  }

  long(): Long {
    const { view } = this;
    const at = this.skip(8);
    const high = view.getInt32(at);
    const low = view.getInt32(at + 4);
    if (high === 0 && low >= 0) return low;
    return high >= SAFE_HIGH || high <= -SAFE_HIGH ? view.getBigInt64(at) : high * TWO_32 + (low >>> 0);
  }

  float(): number {
    return this.view.getFloat32(this.skip(4));
  }

  double(): number {
    return this.view.getFloat64(this.skip(8));
  }

  /** A view, not a copy. */
  bytes(count: number): Buffer {
    return this.buffer.subarray(this.skip(count), this.offset);
  }

  utf(byteCount: number): string {
    const start = this.skip(byteCount);
    if (byteCount < 4 || byteCount > CACHED_BYTES) return decodeModifiedUtf8(this.buffer.subarray(start, this.offset));
    return cachedText(this.buffer, this.view, start, byteCount);
  }

  /** Java's readUTF. */
  shortUtf(): string {
    return this.utf(this.unsignedShort());
  }
}

export class ByteWriter {
  private buffer: Buffer;
  private view: DataView;
  length = 0;
  capacity: number;

  constructor(capacity = 256) {
    this.buffer = allocate(capacity);
    this.view = viewOf(this.buffer);
    this.capacity = capacity;
  }

  /** Makes room for `count` bytes and returns where they start. It can replace `buffer` and `view`. */
  private claim(count: number): number {
    const start = this.length;
    if ((this.length = start + count) > this.capacity) this.grow(start);
    return start;
  }

  private grow(written: number): void {
    // The room to spare takes what follows a large body, which would otherwise have it copied again.
    const larger = allocate(Math.max(this.length + 256 + (this.length >> 3), this.capacity * 2));
    this.buffer.copy(larger, 0, 0, written);
    this.buffer = larger;
    this.view = viewOf(larger);
    this.capacity = larger.length;
  }

  boolean(value: boolean): void {
    this.byte(value ? 1 : 0);
  }

  byte(value: number): void {
    const at = this.claim(1);
    this.view.setInt8(at, value);
  }

  short(value: number): void {
    const at = this.claim(2);
    this.view.setInt16(at, value);
  }

  int(value: number): void {
    this.intAt(this.claim(4), value);
  }

  /** Fills in a length that was not known when its place was written. */
  intAt(at: number, value: number): void {
    this.view.setInt32(at, value);
  }

  long(value: Long): void {
    const at = this.claim(8);
    const { view } = this;
    if (typeof value === 'number' && value < 2 ** 63) {
      view.setInt32(at, Math.floor(value / TWO_32));
      view.setInt32(at + 4, value);
    } else {
      this.largeLongAt(at, value);
    }
  }

  /** Java's largest long has no double, and is read as 2 ** 63. */
  private largeLongAt(at: number, value: Long): void {
    this.buffer.writeBigInt64BE(typeof value === 'bigint' ? value : value > 0 ? 2n ** 63n - 1n : 0n, at);
  }

  float(value: number): void {
    const at = this.claim(4);
    this.view.setFloat32(at, value);
  }

  double(value: number): void {
    const at = this.claim(8);
    this.view.setFloat64(at, value);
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
    if (count > limits.stringBytes) throw stringTooLong(text, count);
    this.view.setUint16(at, count);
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
const cached: string[] = new Array<string>(256).fill('');
const CACHED_BYTES = 100;
/** The bytes of each cached string, which compare faster than its characters. */
const cachedBytes = viewOf(new Uint8Array(cached.length * CACHED_BYTES));

/** For 4 to `CACHED_BYTES` bytes. They are taken four at a time, and the last four may overlap the others. */
function cachedText(buffer: Buffer, view: DataView, start: number, count: number): string {
  const last = count - 4;
  const ending = view.getInt32(start + last);
  const slot = Math.imul(ending + count, 0x9e3779b1) >>> 24;
  const place = slot * CACHED_BYTES;
  if (cached[slot]!.length === count && cachedBytes.getInt32(place + last) === ending) {
    let at = 0;
    while (at < last && view.getInt32(start + at) === cachedBytes.getInt32(place + at)) at += 4;
    if (at >= last) return cached[slot]!;
  }
  return cacheText(buffer, view, start, count, slot);
}

function cacheText(buffer: Buffer, view: DataView, start: number, count: number, slot: number): string {
  let allBits = 0;
  for (let next = 0; next < count; next += 4) {
    const at = Math.min(next, count - 4);
    const four = view.getInt32(start + at);
    cachedBytes.setInt32(slot * CACHED_BYTES + at, four);
    allBits |= four;
  }
  if ((allBits & 0x80808080) === 0) return (cached[slot] = buffer.toString('latin1', start, start + count));
  cached[slot] = '';
  return decodeModifiedUtf8(buffer.subarray(start, start + count));
}

/** Also reads standard UTF-8's four-byte form, which properties and non-Java clients use. */
function decodeModifiedUtf8(bytes: Buffer): string {
  // What modified UTF-8 writes in its own way is not valid UTF-8.
  if (isAscii(bytes)) return bytes.toString('latin1');
  if (isUtf8(bytes)) return bytes.toString();

  const end = bytes.length;
  const units = Buffer.allocUnsafe(end * 2);
  let length = 0;
  for (let at = 0; at < end;) {
    const lead = bytes[at++]!;
    let following = lead < 0xc0 ? 0 : lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    let code = following > 0 ? lead & (0x3f >> following) : lead < 0x80 ? lead : 0xfffd;
    for (; following > 0 && at < end && (bytes[at]! & 0xc0) === 0x80; following--) {
      code = (code << 6) | (bytes[at++]! & 0x3f);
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
