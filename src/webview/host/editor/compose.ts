import { type Body, encodeBody, type EncodedBody } from '../../../jms/body';
import { modifiedUtf8Length } from '../../../jms/bytes';
import {
  checkSingleDestination,
  type Destination,
  formatDestination,
  parseDestination,
} from '../../../jms/destination';
import { messageOf } from '../../../jms/errors';
import { limits } from '../../../jms/limits';
import { createMessage, type Message } from '../../../jms/message';
import { decodeProperties, withProperties } from '../../../jms/properties';
import { formatValue, parseValue, type TypedMap, type TypedValue } from '../../../jms/values';
import { MAX_COPIES } from '../../../operations/sessions';
import type { Draft, DraftBody, DraftErrors, DraftField, DraftRow, RowList } from '../../protocol/draft';
import { formatCount } from '../../protocol/format';
import { editableBody, entriesOf, type Entry, propertiesOf } from './draft-of';

export interface Composed {
  message: Message;
  timeToLive: number;
  copies: number;
}

/** Runs one field's conversion, and notes its error instead of throwing it. */
type Read = <T>(field: DraftField, convert: () => T) => T | undefined;

const HEADER_NAME =
  /^JMS(Destination|DeliveryMode|Expiration|Priority|MessageID|Timestamp|CorrelationID|ReplyTo|Type|Redelivered|XDeliveryCount)$/;

/** Makes the message that a draft describes. What the draft leaves as it was in `original` keeps its bytes. */
export function compose(draft: Draft, original?: Message): { errors: DraftErrors; composed?: Composed } {
  const errors: DraftErrors = {};
  const read: Read = (field, convert) => {
    try {
      return convert();
    } catch (error) {
      errors[field] = messageOf(error);
      return undefined;
    }
  };
  const destination = read('destination', () => {
    const parsed = destinationOf(draft.destination, original?.destination);
    checkSingleDestination(parsed);
    return parsed;
  });
  const replyTo = read('replyTo', () =>
    draft.replyTo.trim() ? destinationOf(draft.replyTo, original?.replyTo) : null,
  );
  const priority = read('priority', () => wholeNumber(draft.priority, 0, 9));
  const timeToLive = read('timeToLive', () => wholeNumber(draft.timeToLive.trim() || '0', 0, Number.MAX_SAFE_INTEGER));
  const copies = read('copies', () => wholeNumber(draft.copies, 1, MAX_COPIES));
  const correlationId = read('correlationId', () => header(draft.correlationId, original?.correlationId));
  const type = read('type', () => header(draft.type, original?.type));
  const properties = new Map(readRows('properties', draft.properties, original ? propertiesOf(original) : [], read));
  const body = read('body', () => readBody(draft.body, original, read));
  if (!destination || !body || timeToLive === undefined || !copies || Object.keys(errors).length > 0) return { errors };

  const { persistent } = draft;
  const blob = draft.body.type === 'original' ? original?.blob : null;
  const message = createMessage({ destination, persistent, priority, correlationId, replyTo, type, ...body, blob });
  return { errors, composed: { message: addProperties(message, properties, original), timeToLive, copies } };
}

/** Typed names are trimmed, but one that came with the original is exact. */
function destinationOf(text: string, original: Destination | null | undefined): Destination {
  return original && text === formatDestination(original) ? original : parseDestination(shortString(text));
}

function header(text: string, original: string | null | undefined): string | null {
  return text === '' && original !== '' ? null : shortString(text);
}

function shortString(text: string): string {
  if (modifiedUtf8Length(text) <= limits.stringBytes) return text;
  throw new Error(`This is longer than the ${formatCount(limits.stringBytes)} bytes that a broker takes.`);
}

function wholeNumber(text: string, least: number, most: number): number {
  const value = /^\s*\d+\s*$/.test(text) ? Number(text) : NaN;
  if (value >= least && value <= most) return value;
  const range = most === Number.MAX_SAFE_INTEGER ? 'of milliseconds' : `from ${least} to ${formatCount(most)}`;
  throw new Error(`Enter a whole number ${range}.`);
}

function readRows(list: RowList, rows: DraftRow[], originals: Entry[], read: Read): Entry[] {
  const entries: Entry[] = [];
  const names = new Set<string>();
  for (const [index, row] of rows.entries()) {
    const [oldName, oldValue] = originals[row.origin ?? -1] ?? [];
    const name = row.name === oldName ? oldName : row.name.trim();
    if (list !== 'values') {
      if (!oldValue && name === '' && row.text === '') continue;
      read(`${list}.${index}.name`, () => {
        if (names.has(name)) throw new Error(`There is already one named ${name}.`);
        names.add(name);
        if (name !== oldName) checkName(list, name, row);
      });
    }
    const value = read(`${list}.${index}.text`, () => {
      if (oldValue?.type === row.type && formatValue(oldValue) === row.text) return oldValue;
      if (row.type === 'map' || row.type === 'list') throw new Error(`A nested ${row.type} cannot be edited.`);
      return parseValue(row.type, row.text);
    });
    if (value) entries.push([name, value]);
  }
  return entries;
}

function checkName(list: RowList, name: string, { type }: DraftRow): void {
  if (shortString(name) === '') throw new Error('Enter a name.');
  if (list !== 'properties') return;
  if (HEADER_NAME.test(name)) throw new Error(`${name} is a header, so it cannot be set as a property.`);
  if (name === 'JMSXGroupID' && type !== 'string') throw new Error('JMSXGroupID is a string.');
  if (name === 'JMSXGroupSeq' && type !== 'int') throw new Error('JMSXGroupSeq is an int.');
}

function addProperties(message: Message, properties: TypedMap, original: Message | undefined): Message {
  const wanted = new Map(properties);
  const before: TypedMap = decodeProperties(original ?? message);
  const takeHeader = (name: string, type: TypedValue['type']): string | undefined => {
    const value = wanted.get(name);
    if (value?.type !== type || before.has(name)) return undefined;
    wanted.delete(name);
    return formatValue(value);
  };
  const groupId = takeHeader('JMSXGroupID', 'string') ?? null;
  const groupSequence = Number(takeHeader('JMSXGroupSeq', 'int') ?? 0);
  const changes = [...new Set([...before.keys(), ...wanted.keys()])]
    .filter((name) => !sameValue(before.get(name), wanted.get(name)))
    .map((name) => [name, wanted.get(name)] as const);
  const unchanged = { ...message, groupId, groupSequence, properties: original?.properties ?? null };
  return changes.length > 0 ? withProperties(unchanged, Object.fromEntries(changes)) : unchanged;
}

function sameValue(a: TypedValue | undefined, b: TypedValue | undefined): boolean {
  return a !== undefined && a.type === b?.type && formatValue(a) === formatValue(b);
}

function readBody(draft: DraftBody, original: Message | undefined, read: Read): EncodedBody {
  const kept = original && { bodyType: original.bodyType, content: original.content, compressed: original.compressed };
  if (draft.type === 'original') {
    if (!kept) throw new Error('The original body is no longer at hand. Choose another body.');
    return kept;
  }
  const editable = original && editableBody(original);
  const before = typeof editable === 'object' && editable.type === draft.type ? editable : undefined;
  const body = encodeBody(bodyOf(draft, before, read));
  const bytesOf = ({ content }: EncodedBody): Uint8Array => content ?? new Uint8Array();
  return kept && before && Buffer.compare(bytesOf(body), bytesOf(encodeBody(before))) === 0 ? kept : body;
}

function bodyOf(draft: DraftBody, before: Body | undefined, read: Read): Body {
  const originals = before ? entriesOf(before) : [];
  switch (draft.type) {
    case 'text':
      return before?.type === 'text' && before.text === null && !draft.text
        ? before
        : { type: 'text', text: draft.text };
    case 'bytes': {
      const hex = draft.bytesAs === 'hex' ? parseValue('bytes', draft.bytes) : undefined;
      return { type: 'bytes', bytes: hex?.type === 'bytes' ? hex.value : Buffer.from(draft.bytes) };
    }
    case 'map':
      return { type: 'map', entries: new Map(readRows('entries', draft.entries, originals, read)) };
    case 'stream':
      return { type: 'stream', values: readRows('values', draft.values, originals, read).map(([, value]) => value) };
    default:
      return { type: 'none' };
  }
}
