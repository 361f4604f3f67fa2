import { type ByteWriter, malformed } from '../../jms/bytes';
import { limits } from '../../jms/limits';
import { joined } from '../../system/allocate';
import { formatLimit } from '../format-limit';

export type StompVersion = '1.0' | '1.1' | '1.2';

export interface Frame {
  command: string;
  /** If a header is repeated, its first value counts. */
  headers: Map<string, string>;
  body: Uint8Array;
  /** Set by the parser for a large body: the same bytes, behind `ROOM_BYTES` that may be overwritten. */
  bodyWithRoom?: Buffer;
}

/** Room for a text's length, so that a large text becomes a message's body without a copy. */
const ROOM_BYTES = 4;
const LARGE_BODY_BYTES = 16_384;

const NEWLINE = 0x0a;
const NO_BYTES = Buffer.alloc(0);
const LONGEST_LINE = limits.stringBytes;
const MOST_HEADERS = 1000;

const UNESCAPED: Record<string, string> = { n: '\n', r: '\r', c: ':', '\\': '\\' };
const ESCAPED: Record<string, string> = { '\n': '\\n', '\r': '\\r', ':': '\\c', '\\': '\\\\', '\0': '\ufffd' };

/** STOMP 1.0 has no escapes, and the frames that agree on a version cannot use any. */
function hasEscapes(version: StompVersion, command: string): boolean {
  return version !== '1.0' && command !== 'CONNECT' && command !== 'STOMP' && command !== 'CONNECTED';
}

/** Appends one frame. */
export function writeFrame(writer: ByteWriter, { command, headers, body }: Frame, version: StompVersion): void {
  // Whatever the version, nothing in a header may end its line or its frame, and no colon may end its name.
  const escapes = hasEscapes(version, command);
  const inName = escapes && version === '1.2' ? /[\r\n:\\\0]/g : escapes ? /[\n:\\\0]/g : /[\n:\0]/g;
  const inValue = escapes ? inName : /[\n\0]/g;
  let head = command;
  for (const [name, value] of headers) head += `\n${escape(name, inName)}:${escape(value, inValue)}`;
  writer.utf8(`${head}\n\n`);
  writer.body(body);
  writer.byte(0);
  writer.byte(NEWLINE);
}

function escape(text: string, special: RegExp): string {
  let escaped = '';
  let from = 0;
  // This is several times as fast as `replace` with a function. The last test resets `lastIndex`.
  for (; special.test(text); from = special.lastIndex)
    escaped += text.slice(from, special.lastIndex - 1) + ESCAPED[text[special.lastIndex - 1]!]!;
  return from === 0 ? text : escaped + text.slice(from);
}

/** Cuts a stream of bytes into frames. After it has thrown, the stream cannot be trusted. */
export class FrameParser {
  /** Set it once CONNECT has been read, before asking for the next frame. */
  version: StompVersion = '1.0';
  private input: Buffer = NO_BYTES;
  /** How much of the input has been read. */
  private offset = 0;
  /** The start of a line or a body, from earlier input. */
  private parts: Buffer[] = [];
  private partBytes = 0;
  private frame: Frame | undefined;
  private headerLines = 0;
  private frameBytes = 0;
  /** Undefined while reading headers; null for a body that ends at the first NUL. */
  private bodyBytes: number | null | undefined;

  private readonly maxBytes: number;

  constructor(maxBytes: number = limits.frameBytes) {
    this.maxBytes = maxBytes;
  }

  get midFrame(): boolean {
    return this.frame !== undefined || this.partBytes > 0;
  }

  push(chunk: Buffer): void {
    this.input = this.offset < this.input.length ? Buffer.concat([this.input.subarray(this.offset), chunk]) : chunk;
    this.offset = 0;
  }

  next(): Frame | undefined {
    const { input } = this;
    while (this.bodyBytes === undefined) {
      const end = input.indexOf(NEWLINE, this.offset);
      if (!this.hasArrived(end, LONGEST_LINE, 'line')) return undefined;
      this.frameBytes += this.partBytes + end - this.offset;
      const line = this.partBytes > 0 ? this.take(end).toString() : input.toString('utf8', this.offset, end);
      this.offset = end + 1;
      // Only STOMP 1.1 reads a carriage return as part of the line.
      this.readLine(line.endsWith('\r') && !(this.version === '1.1' && this.frame) ? line.slice(0, -1) : line);
    }

    const announced = this.bodyBytes === null ? undefined : this.offset + this.bodyBytes - this.partBytes;
    const end = announced === undefined ? input.indexOf(0, this.offset) : announced < input.length ? announced : -1;
    if (end >= 0 && input[end] !== 0) throw malformed('No NUL byte follows the content-length bytes of a body.');
    if (!this.hasArrived(end, this.maxBytes - this.frameBytes, 'frame')) return undefined;
    const frame = this.frame!;
    if (this.partBytes + end - this.offset < LARGE_BODY_BYTES) frame.body = this.take(end);
    else frame.body = (frame.bodyWithRoom = this.takeWithRoom(end)).subarray(ROOM_BYTES);
    this.offset = end + 1;
    // Over a WebSocket the input is a whole message, which must not stay in memory until the next one.
    if (this.offset === input.length) this.push(NO_BYTES);
    this.frame = this.bodyBytes = undefined;
    this.headerLines = this.frameBytes = 0;
    return frame;
  }

  /** `end` is the index of the terminator in the input. If it is -1, the rest of the input is kept for later. */
  private hasArrived(end: number, limit: number, what: 'line' | 'frame'): boolean {
    const { input, offset } = this;
    if (this.partBytes + (end < 0 ? input.length : end) - offset > limit) {
      throw malformed(`A ${what} is longer than ${formatLimit(what === 'line' ? limit : this.maxBytes)}.`);
    }
    if (end >= 0) return true;
    if (offset < input.length) this.parts.push(input.subarray(offset));
    this.partBytes += input.length - offset;
    this.input = NO_BYTES;
    this.offset = 0;
    return false;
  }

  /** All that has arrived before this index of the input. */
  private take(end: number): Buffer {
    const last = this.input.subarray(this.offset, end);
    if (this.partBytes === 0) return last;
    const whole = joined([...this.parts, last]);
    this.parts = [];
    this.partBytes = 0;
    return whole;
  }

  private takeWithRoom(end: number): Buffer {
    // What stands before the body in the input is the end of its headers, which have been read.
    if (this.partBytes === 0 && this.offset >= ROOM_BYTES) return this.input.subarray(this.offset - ROOM_BYTES, end);
    this.parts.unshift(Buffer.alloc(ROOM_BYTES));
    this.partBytes += ROOM_BYTES;
    return this.take(end);
  }

  private readLine(line: string): void {
    const { frame } = this;
    if (!frame) {
      // Empty lines between frames are heart-beats. Like ActiveMQ, this passes over a stray NUL.
      const command = line.replaceAll('\0', ' ').trim();
      if (!/^[A-Z]{0,20}$/.test(command)) throw malformed(`"${command.slice(0, 40)}" is not a STOMP command.`);
      this.frameBytes = 0;
      if (command) this.frame = { command, headers: new Map(), body: NO_BYTES };
    } else if (line === '' || line === '\r') {
      this.bodyBytes = this.announcedLength(frame);
    } else {
      if (++this.headerLines > MOST_HEADERS) throw malformed(`A frame has more than ${MOST_HEADERS} headers.`);
      const colon = line.includes(':') ? line.indexOf(':') : line.length;
      const name = this.unescape(frame, line.slice(0, colon));
      if (!frame.headers.has(name)) frame.headers.set(name, this.unescape(frame, line.slice(colon + 1)));
    }
  }

  /** Like ActiveMQ, this keeps an unknown escape as it is, and trims values in STOMP 1.0. */
  private unescape({ command }: Frame, text: string): string {
    if (!hasEscapes(this.version, command)) return text.trim();
    if (!text.includes('\\')) return text;
    return text.replace(this.version === '1.1' ? /\\([nc\\])/g : /\\([nrc\\])/g, (_, char: string) => UNESCAPED[char]!);
  }

  private announcedLength({ headers }: Frame): number | null {
    const text = headers.get('content-length')?.trim();
    if (text === undefined) return null;
    if (!/^\d+$/.test(text)) throw malformed(`The content-length "${text.slice(0, 40)}" is not a number of bytes.`);
    if (Number(text) + this.frameBytes > this.maxBytes) {
      throw malformed(`A frame announces ${text.slice(0, 40)} bytes; the limit is ${formatLimit(this.maxBytes)}.`);
    }
    return Number(text);
  }
}
