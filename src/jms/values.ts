import { JmsError } from './errors';
import { cutTo } from './wording';

/** A value that remembers its Java type. */
export type TypedValue =
  | { type: 'null' }
  | { type: 'boolean'; value: boolean }
  | { type: 'byte' | 'short' | 'int' | 'float' | 'double'; value: number }
  | { type: 'long'; value: bigint }
  | { type: 'string' | 'char'; value: string }
  | { type: 'bytes'; value: Uint8Array }
  // ActiveMQ lets maps and properties nest; JMS itself does not.
  | { type: 'map'; value: TypedMap }
  | { type: 'list'; value: TypedValue[] };

export type TypedMap = Map<string, TypedValue>;
export type ValueType = TypedValue['type'];

export const PROPERTY_TYPES = ['string', 'boolean', 'byte', 'short', 'int', 'long', 'float', 'double'] as const;
/** What a map or stream body may hold. */
export const BODY_VALUE_TYPES = [...PROPERTY_TYPES, 'char', 'bytes', 'null'] as const;
export type ScalarType = (typeof BODY_VALUE_TYPES)[number];

export const string = (value: string): TypedValue => ({ type: 'string', value });
export const boolean = (value: boolean): TypedValue => ({ type: 'boolean', value });
export const int = (value: number): TypedValue => ({ type: 'int', value });
export const long = (value: number | bigint): TypedValue => ({ type: 'long', value: BigInt(value) });

/** The value as text that `parseValue` reads back exactly. Bytes are hex; maps and lists are only for display. */
export function formatValue(typed: TypedValue): string {
  switch (typed.type) {
    case 'null':
      return '';
    case 'float':
      return formatFloat(typed.value);
    case 'double':
      return Object.is(typed.value, -0) ? '-0' : String(typed.value);
    case 'bytes':
      return formatHex(typed.value);
    case 'map':
      return `{${Array.from(typed.value, ([name, value]) => `${name}=${formatValue(value)}`).join(', ')}}`;
    case 'list':
      return `[${typed.value.map(formatValue).join(', ')}]`;
    default:
      return String(typed.value);
  }
}

const HEX_DIGITS = new TextEncoder().encode('0123456789abcdef');

/** Formats bytes as hex without making a string for each byte, which would take gigabytes for the largest value. */
function formatHex(bytes: Uint8Array): string {
  const digits = new Uint8Array(bytes.length * 2);
  for (let i = 0; i < bytes.length; i++) {
    digits[2 * i] = HEX_DIGITS[bytes[i]! >> 4]!;
    digits[2 * i + 1] = HEX_DIGITS[bytes[i]! & 15]!;
  }
  return new TextDecoder().decode(digits);
}

/** The shortest digits that give the same float: 0.1, not 0.10000000149011612. */
function formatFloat(value: number): string {
  if (Object.is(value, -0)) return '-0';
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(value);
}

const INTEGER_BITS = { byte: 8n, short: 16n, int: 32n, long: 64n };

export function parseValue(type: ScalarType, text: string): TypedValue {
  const word = text.trim();
  switch (type) {
    case 'null':
      return { type };
    case 'string':
      return { type, value: text };
    case 'char':
      if (text.length !== 1) throw badValue(`A char is exactly one UTF-16 character, not "${cutTo(text, 100)}".`);
      return { type, value: text };
    case 'boolean':
      if (!/^(true|false)$/i.test(word)) throw badValue(`A boolean is true or false, not "${cutTo(word, 100)}".`);
      return { type, value: word.toLowerCase() === 'true' };
    case 'bytes':
      return { type, value: parseHex(word) };
    case 'float':
    case 'double':
      return { type, value: parseDecimal(type, word) };
    case 'long':
      return { type, value: parseInteger(type, word) };
    default:
      return { type, value: Number(parseInteger(type, word)) };
  }
}

function parseInteger(type: keyof typeof INTEGER_BITS, word: string): bigint {
  const bound = 1n << (INTEGER_BITS[type] - 1n);
  const value = /^[+-]?\d{1,100}$/.test(word) ? BigInt(word) : undefined;
  if (value === undefined || value < -bound || value >= bound) {
    const article = type === 'int' ? 'An' : 'A';
    throw badValue(`${article} ${type} is a whole number from ${-bound} to ${bound - 1n}, not "${cutTo(word, 100)}".`);
  }
  return value;
}

function parseDecimal(type: 'float' | 'double', word: string): number {
  if (/^(NaN|[+-]?Infinity)$/.test(word)) return Number(word);
  if (!/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(word)) {
    throw badValue(`A ${type} is a number such as 1.5 or 2e10, not "${cutTo(word, 100)}".`);
  }
  const value = type === 'float' ? Math.fround(Number(word)) : Number(word);
  if (!Number.isFinite(value)) throw badValue(`${cutTo(word, 100)} is too large for a ${type}.`);
  return value;
}

/** Makes no string on the way, which would take gigabytes for the largest value. */
function parseHex(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length >> 1);
  let digits = 0;
  for (let at = 0; at < text.length; at++) {
    const digit = HEX_VALUES[text.charCodeAt(at)] ?? -1;
    if (digit >= 0) bytes[digits >> 1]! |= digits++ % 2 === 0 ? digit << 4 : digit;
  }
  if (digits % 2 !== 0 || /[^0-9a-f\s]/i.test(text)) throw badValue('Bytes are pairs of hex digits, as in 00 ff.');
  return bytes.subarray(0, digits / 2);
}

/** By character code: a hex digit's value, or -1. */
const HEX_VALUES = Int8Array.from({ length: 128 }, (_, code) =>
  '0123456789abcdef'.indexOf(String.fromCharCode(code).toLowerCase()),
);

function badValue(message: string): JmsError {
  return new JmsError('MessageFormatException', message);
}
