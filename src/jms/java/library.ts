import { asBuffer, ByteReader } from '../bytes';
import { formatValue, type TypedValue } from '../values';
import type { ClassPart, JavaObject, JavaValue } from './stream';
import { readTime } from './time';

// Interprets the serialized forms of the JDK's own classes.

const BOXED = /^java\.lang\.(Boolean|Byte|Character|Short|Integer|Long|Float|Double)$/;

/** A primitive, a string, a byte array or null, boxed or not. */
export function unbox(value: JavaValue): TypedValue | undefined {
  const inner = value.type === 'object' && BOXED.test(value.className) ? fieldOf(value, 'value') : value;
  return inner && !('className' in inner) ? inner : undefined;
}

function fieldOf(object: JavaObject, name: string): JavaValue | undefined {
  return object.parts.findLast(({ fields }) => fields.has(name))?.fields.get(name);
}

function numberOf(object: JavaObject, name: string): number {
  const field = fieldOf(object, name);
  if (field?.type !== 'int' && field?.type !== 'long') throw new TypeError(`${name} is no number.`);
  return Number(field.value);
}

const dataOf = ({ parts }: JavaObject): Buffer => Buffer.concat(parts[0]?.data ?? []);

/** An object that a person thinks of as one value, such as a date. Undefined for all others. */
export function asText(object: JavaObject): { type: string; text: string } | undefined {
  try {
    if (object.className === 'java.time.Ser') return readTime(dataOf(object));
    const boxed = unbox(object);
    const text = boxed ? formatValue(boxed) : TEXTS.get(object.className)?.(object);
    return text === undefined ? undefined : { type: object.className, text };
  } catch {
    // The serialized form is not the expected one, so the object's raw fields are shown.
    return undefined;
  }
}

const millisOf = (object: JavaObject): number => Number(new ByteReader(dataOf(object)).long());
const date = (object: JavaObject): string => new Date(millisOf(object)).toISOString();
const calendar = (object: JavaObject): string => new Date(numberOf(object, 'time')).toISOString();

function textField(name: string): (object: JavaObject) => string | undefined {
  return (object) => {
    const field = fieldOf(object, name);
    return field?.type === 'string' ? field.value : undefined;
  };
}

const TEXTS = new Map<string, (object: JavaObject) => string | undefined>([
  ['java.util.Date', date],
  ['java.sql.Date', date],
  ['java.sql.Time', date],
  ['java.sql.Timestamp', (it) => date(it).replace(/\d+Z$/, `${String(numberOf(it, 'nanos')).padStart(9, '0')}Z`)],
  ['java.util.GregorianCalendar', calendar],
  ['java.math.BigInteger', bigInteger],
  ['java.math.BigDecimal', bigDecimal],
  ['java.util.UUID', uuid],
  ['java.net.URI', textField('string')],
  ['java.util.Currency', textField('currencyCode')],
]);

/** Converting a number of more bytes than this to decimal digits is slow. */
const MAX_NUMBER_BYTES = 1000;

function bigInteger(object: JavaObject): string | undefined {
  const magnitude = fieldOf(object, 'magnitude');
  if (magnitude?.type !== 'bytes' || magnitude.value.length > MAX_NUMBER_BYTES) return undefined;
  return String(BigInt(`0x0${asBuffer(magnitude.value).toString('hex')}`) * BigInt(numberOf(object, 'signum')));
}

function bigDecimal(object: JavaObject): string | undefined {
  const unscaled = fieldOf(object, 'intVal');
  const whole = unscaled?.type === 'object' ? bigInteger(unscaled) : undefined;
  const scale = numberOf(object, 'scale');
  if (whole === undefined || scale === 0) return whole;
  if (scale < 0 || scale > 100) return `${whole}E${scale < 0 ? '+' : ''}${-scale}`;
  const digits = whole.replace('-', '').padStart(scale + 1, '0');
  return `${whole.startsWith('-') ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

function uuid(object: JavaObject): string | undefined {
  const halves = [fieldOf(object, 'mostSigBits'), fieldOf(object, 'leastSigBits')];
  if (!halves.every((half) => half?.type === 'long')) return undefined;
  const hex = halves.map(({ value }) => BigInt.asUintN(64, value).toString(16).padStart(16, '0')).join('');
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** A map's items are its keys and values in turn. */
export interface Collection {
  kind: 'List' | 'Set' | 'Map';
  items: JavaValue[];
}

const WRITTEN_AS_OBJECTS: [RegExp, Collection['kind'], skip: number][] = [
  [/^java\.util\.(ArrayList|LinkedList|ArrayDeque|PriorityQueue|concurrent\.CopyOnWriteArrayList)$/, 'List', 0],
  [/^java\.util\.HashSet$/, 'Set', 0],
  // The comparator comes first.
  [/^java\.util\.TreeSet$/, 'Set', 1],
  [/^java\.util\.(HashMap|TreeMap|Hashtable|IdentityHashMap|EnumMap)$/, 'Map', 0],
];
/** `List.of`, `Set.of` and `Map.of` are serialized as java.util.CollSer, with one of these tags. */
const IMMUTABLE_KINDS: Record<number, Collection['kind']> = { 1: 'List', 2: 'Set', 3: 'Map', 4: 'List' };

/** The contents, if this part of an object is one of the JDK's collections. */
export function collectionOf({ className, fields, objects }: ClassPart, unwrap = true): Collection | undefined {
  const written = WRITTEN_AS_OBJECTS.find(([pattern]) => pattern.test(className));
  if (written) return { kind: written[1], items: written[2] ? objects.slice(written[2]) : objects };
  const inArray = (
    kind: Collection['kind'],
    name: string,
    count = fields.get('elementCount'),
  ): Collection | undefined => {
    const array = fields.get(name);
    if (array?.type !== 'array') return undefined;
    return { kind, items: count?.type === 'int' ? array.items.slice(0, count.value) : array.items };
  };
  switch (className.replace(/^java\.util\./, '.')) {
    case '.concurrent.ConcurrentHashMap':
      return { kind: 'Map', items: objects.slice(0, -2) }; // Two nulls end it.
    case '.CollSer': {
      const tag = fields.get('tag');
      const kind = tag?.type === 'int' ? IMMUTABLE_KINDS[tag.value & 0xff] : undefined;
      return kind && { kind, items: objects };
    }
    case '.Vector':
      return inArray('List', 'elementData');
    case '.Arrays$ArrayList':
      return inArray('List', 'a');
    case '.EnumSet$SerializationProxy':
      return inArray('Set', 'elements');
    case '.Collections$EmptyList':
    case '.Collections$EmptySet':
      return { kind: 'List', items: [] };
    case '.Collections$EmptyMap':
      return { kind: 'Map', items: [] };
    case '.Collections$SingletonList':
    case '.Collections$SingletonSet':
      return { kind: 'List', items: [...fields.values()] };
    case '.Collections$SingletonMap':
      return { kind: 'Map', items: [...fields.values()] };
    case '.Collections$UnmodifiableCollection':
    case '.Collections$UnmodifiableMap':
    case '.Collections$SynchronizedCollection':
    case '.Collections$SynchronizedMap': {
      const wrapped = fields.get('c') ?? fields.get('m');
      const part = unwrap && wrapped?.type === 'object' ? wrapped.parts[0] : undefined;
      return part && collectionOf(part, false);
    }
    default:
      return undefined;
  }
}
