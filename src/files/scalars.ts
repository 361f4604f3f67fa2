import { modifiedUtf8Length } from '../jms/bytes';
import { type Destination, parseDestination } from '../jms/destination';
import { limits } from '../jms/limits';
import type { Long } from '../jms/message';
import { countOf, replaceEach } from '../system/text';
import { quoteForError } from '../jms/wording';

// How headers and bytes are written in a file. Each reader's error says what a valid value looks like.

export function shortString(text: string): string {
  if (text.length <= limits.stringBytes && modifiedUtf8Length(text) <= limits.stringBytes) return text;
  throw new Error(`${quoteForError(text)} is too long: a name or header takes at most ${limits.stringBytes} bytes.`);
}

export function readDestination(text: string): Destination {
  return parseDestination(shortString(text));
}

export function readWholeNumber(key: string, text: string, least: number, most: number): number {
  const value = /^\s*[+-]?\d+(\.0+)?\s*$/.test(text) && !/\.000\s*$/.test(text) ? Number(text) : NaN;
  if (value >= least && value <= most) return value;
  throw new Error(`${key} is a whole number from ${least} to ${most}, not ${quoteForError(text)}.`);
}

export function readPersistent(text: string): boolean {
  const word = text.toLowerCase().replace(/[\s_-]/g, '');
  if (word === 'persistent' || word === '2') return true;
  if (word === 'nonpersistent' || word === '1') return false;
  throw new Error(`deliveryMode is persistent or non-persistent, not ${quoteForError(text)}.`);
}

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function readDuration(text: string): number {
  const [, count, unit = 'ms'] = /^(\d+)\s*(ms|s|m|h|d)?$/.exec(text.trim().toLowerCase()) ?? [];
  const millis = Number(count) * UNITS[unit]!;
  if (Number.isSafeInteger(millis + Date.now())) return millis;
  throw new Error(
    `timeToLive is a whole number of milliseconds, or of s, m, h or d as in 30s, not ${quoteForError(text)}.`,
  );
}

export function readTime(key: string, text: string): Long {
  const word = text.trim().replace(/^(\d+)\.0$/, '$1');
  if (/^-?\d{1,19}$/.test(word) && BigInt.asIntN(64, BigInt(word)) === BigInt(word)) {
    return Number.isSafeInteger(Number(word)) ? Number(word) : BigInt(word);
  }
  // Without a zone, the same file would mean another time on each machine.
  const day = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)$/i.exec(word)?.[1];
  const time = Date.parse(word);
  if (day && !Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time;
  throw new Error(
    `${key} is a time with a zone, as in 2030-01-31T12:00:00Z, or milliseconds, not ${quoteForError(text)}.`,
  );
}

const YEAR_10000 = 253_402_300_800_000;

export function formatTime(time: Long): string {
  return time > 0 && time < YEAR_10000 ? new Date(Number(time)).toISOString() : String(time);
}

/** Decodes strictly. Node's own decoder skips invalid characters, and stops at the first `=`. */
export function readBase64(text: string): Buffer {
  // Line ends stay, which spares a copy of a large body.
  const lines = replaceEach(text, /[^\S\n]+/g, '');
  const padding = lines.indexOf('=');
  const digits = padding >= 0 && /^=\n*=?\n*$/.test(lines.slice(padding)) ? lines.slice(0, padding) : lines;
  const stray = /[^\w+/\n-]/.exec(digits)?.[0];
  if (stray) throw new Error(`This is not base64: it holds ${quoteForError(stray)}.`);
  const count = digits.length - countOf('\n', digits);
  if (count % 4 === 1) throw new Error('This is not base64: a character is missing or left over.');
  return Buffer.from(digits, 'base64');
}

/** A byte order mark is dropped, unless it belongs to a message's own text. */
export function readUtf8(bytes: Uint8Array, what: string, { keepMark = false } = {}): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: keepMark }).decode(bytes);
  } catch {
    throw new Error(`${what} is not in UTF-8.`);
  }
}
