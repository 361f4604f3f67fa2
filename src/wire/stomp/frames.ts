import { malformed } from '../../jms/bytes';
import { limits } from '../../jms/limits';
import { formatLimit } from '../format-limit';

export type StompVersion = '1.0' | '1.1' | '1.2';

export interface Frame {
  command: string;
  /** If a header is repeated, its first value counts. */
  headers: Map<string, string>;
  body: Uint8Array;
}

const NEWLINE = 0x0a;
const LONGEST_LINE = limits.stringBytes;
const MOST_HEADERS = 1000;

const UNESCAPED: Record<string, string> = { n: '\n', r: '\r', c: ':', '\\': '\\' };
const ESCAPED: Record<string, string> = { '\n': '\\n', '\r': '\\r', ':': '\\c', '\\': '\\\\', '\0': '\ufffd' };

/** STOMP 1.0 has no escapes, and the frames that agree on a version cannot use any. */
function hasEscapes(version: StompVersion, command: string): boolean {
  return version !== '1.0' && !['CONNECT', 'STOMP', 'CONNECTED'].includes(command);
}

export function encodeFrame({ command, headers, body }: Frame, version: StompVersion): Buffer {
  // Whatever the version, nothing in a header may end its line or its frame.
  const special = !hasEscapes(version, command) ? /[\n\0]/g : version === '1.1' ? /[\n:\\\0]/g : /[\r\n:\\\0]/g;
  const escape = (text: string): string => text.replace(special, (char) => ESCAPED[char]!);
  const lines = Array.from(headers, ([name, value]) => `${escape(name).replaceAll(':', '\\c')}:${escape(value)}\n`);
  return Buffer.concat([Buffer.from(`${command}\n${lines.join('')}\n`), body, Buffer.from('\0\n')]);
}

/** Cuts a stream of bytes into frames. After it has thrown, the stream cannot be trusted. */
export class FrameParser {
  /** Set it once CONNECT has been read, before asking for the next frame. */
  version: StompVersion = '1.0';
  private input: Buffer = Buffer.alloc(0);
  /** The line or the body so far. */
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
    this.input = this.input.length > 0 ? Buffer.concat([this.input, chunk]) : chunk;
  }

  next(): Frame | undefined {
    while (this.bodyBytes === undefined) {
      const line = this.takeUntil(this.input.indexOf(NEWLINE), LONGEST_LINE, 'line');
      if (!line) return undefined;
      this.frameBytes += line.length;
      // Only STOMP 1.1 reads a carriage return as part of the line.
      this.readLine(this.version === '1.1' && this.frame ? line.toString() : line.toString().replace(/\r$/, ''));
    }

    const missing = this.bodyBytes === null ? undefined : this.bodyBytes - this.partBytes;
    const end = missing === undefined ? this.input.indexOf(0) : missing < this.input.length ? missing : -1;
    if (end >= 0 && this.input[end] !== 0) throw malformed('No NUL byte follows the content-length bytes of a body.');
    const body = this.takeUntil(end, this.maxBytes - this.frameBytes, 'frame');
    if (!body) return undefined;
    const frame = { ...this.frame!, body };
    this.frame = this.bodyBytes = undefined;
    this.headerLines = this.frameBytes = 0;
    return frame;
  }

  /**
   * Returns everything before the terminator at index `end` of the input. If `end` is -1, buffers the input instead.
   */
  private takeUntil(end: number, limit: number, what: 'line' | 'frame'): Buffer | undefined {
    const piece = end < 0 ? this.input : this.input.subarray(0, end);
    this.input = this.input.subarray(end < 0 ? this.input.length : end + 1);
    this.partBytes += piece.length;
    if (this.partBytes > limit) {
      throw malformed(`A ${what} is longer than ${formatLimit(what === 'line' ? limit : this.maxBytes)}.`);
    }
    if (piece.length > 0) this.parts.push(piece);
    if (end < 0) return undefined;
    const whole = this.parts.length > 1 ? Buffer.concat(this.parts) : (this.parts[0] ?? piece);
    this.parts = [];
    this.partBytes = 0;
    return whole;
  }

  private readLine(line: string): void {
    const { frame } = this;
    if (!frame) {
      // Empty lines between frames are heart-beats. Like ActiveMQ, this passes over a stray NUL.
      const command = line.replaceAll('\0', ' ').trim();
      if (!/^[A-Z]{0,20}$/.test(command)) throw malformed(`"${command.slice(0, 40)}" is not a STOMP command.`);
      this.frameBytes = 0;
      if (command) this.frame = { command, headers: new Map(), body: Buffer.alloc(0) };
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
