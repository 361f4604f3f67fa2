import type { ScalarType } from '../../jms/values';
import { BODY_KEYS, HEADER_KEYS } from '../fields';
import { numberTypeOf } from '../../jms/placeholders';

export const FORMAT_VERSION = 1;

export const KEYS = ['version', ...HEADER_KEYS, 'literal', 'properties', ...BODY_KEYS] as const;
export type Key = (typeof KEYS)[number];

/** `correlationId`, `correlation-id`, `CORRELATION_ID` and `JMSCorrelationID` are one key. */
const normalizeKey = (name: string): string => name.toLowerCase().replace(/^jmsx?|[ _-]/g, '');

const BY_NAME = new Map<string, Key>([
  ...KEYS.flatMap((key) => [key, normalizeKey(key)].map((name) => [name, key] as const)),
  ['destination', 'to'],
  ['groupseq', 'groupSequence'],
  ['ttl', 'timeToLive'],
]);

export const keyOf = (name: string): Key | undefined => BY_NAME.get(name) ?? BY_NAME.get(normalizeKey(name));

const HINTS = new Map([
  ['body', 'A body goes under text, bytes, map or stream, or comes from a textFile.'],
  ['file', 'Write textFile or bytesFile.'],
  ['persistent', 'Write "deliveryMode: persistent" or "deliveryMode: non-persistent".'],
  ['headers', 'Headers such as correlationId stand beside "to"; your own go under properties.'],
  ['messageid', 'A message gets its id when it is sent.'],
]);

export function hintForKey(name: string): string {
  const wanted = normalizeKey(name);
  const similar = KEYS.find((key) => normalizeKey(key).slice(0, 4) === wanted.slice(0, 4));
  const otherwise = `A property of your own goes under properties. The keys are ${KEYS.join(', ')}.`;
  return HINTS.get(wanted) ?? (similar ? `Did you mean ${similar}?` : otherwise);
}

export const isNull = (text: string): boolean => /^(null|Null|NULL|~|)$/.test(text);

/** The type of a value written without quotes. Only the usual form of a number counts as one, so `007` is a string. */
export function typeOfPlain(text: string): ScalarType {
  if (isNull(text)) return 'null';
  if (/^(true|false)$/i.test(text)) return 'boolean';
  if (/^(0|-?[1-9]\d*)$/.test(text)) return Number(text) === (Number(text) | 0) ? 'int' : 'long';
  if (/^-?(0|[1-9]\d*)\.\d+(e[+-]?\d+)?$/i.test(text)) return 'double';
  return numberTypeOf(text) ?? 'string';
}
