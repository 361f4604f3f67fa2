import { messageOf } from '../../jms/errors';
import { unbox } from '../../jms/java/library';
import { ObjectStream } from '../../jms/java/stream';
import type { ScalarType } from '../../jms/values';
import {
  quoteForError,
  type FieldBody,
  type HeaderKey,
  type MessageDocument,
  type MessageFields,
  type Problem,
} from '../fields';
import { readBase64 } from '../scalars';
import { fieldValueOf } from '../to-fields';
import { JMSX_HEADERS } from './jmsx';

// The JSON that the command-line tool `a` (github.com/fmtn/a) writes with --write-dump.

const HEADERS = new Map<string, HeaderKey>([
  ['jmscorrelationid', 'correlationId'],
  ['jmstype', 'type'],
  ['jmsdeliverymode', 'deliveryMode'],
  ['jmspriority', 'priority'],
  ['jmstimestamp', 'timestamp'],
  ['jmsexpiration', 'expiration'],
]);
const PROPERTY_LISTS = new Map<string, ScalarType | 'object'>([
  ...(['string', 'byte', 'short', 'int', 'long', 'float', 'double', 'object'] as const).map(
    (type) => [`${type}properties`, type] as const,
  ),
  ['boolproperties', 'boolean'],
]);
const BODIES = new Map([
  ['textmessage', 'text'],
  ['bytesmessage', 'bytesBase64'],
  ['objectmessage', 'object'],
] as const);

const SET_BY_BROKER = 'JMSMessageID, JMSRedelivered and JMSXDeliveryCount are set anew for each message.';

export function* readADump(text: string): Generator<MessageDocument> {
  for (const [index, item] of parseKeepingDigits(text).entries()) {
    const problems: Problem[] = index === 0 ? [{ severity: 'note', message: SET_BY_BROKER }] : [];
    const report = (severity: Problem['severity'], message: string): undefined =>
      void problems.push({ severity, message: `Message ${index + 1}: ${message}` });
    let fields: MessageFields | undefined;
    try {
      fields = fieldsOf(item, (message) => report('loss', message));
    } catch (error) {
      report('error', messageOf(error));
    }
    yield { index, fields, problems };
  }
}

/** Numbers come back as the digits that were written, since a long above 2^53 would be rounded. */
function parseKeepingDigits(text: string): unknown[] {
  const reviver = (_: string, value: unknown, context?: { source: string }): unknown =>
    typeof value === 'number' ? context!.source : value;
  try {
    return JSON.parse(text, reviver) as unknown[];
  } catch (error) {
    const cause = messageOf(error).replace(/\s+/g, ' ');
    throw new Error(`The file starts like a dump of the tool "a", but is not valid JSON: ${cause}`, { cause: error });
  }
}

function fieldsOf(item: unknown, onLoss: (message: string) => undefined): MessageFields | undefined {
  const fields: MessageFields = { headers: {}, properties: [], body: undefined, literal: true };
  const body: { type?: string | null; body?: string | null } = {};
  for (const [name, value] of entriesOf(item, 'A message')) {
    const key = name.trim().toLowerCase();
    const header = HEADERS.get(key);
    const listed = PROPERTY_LISTS.get(key);
    if (key === 'type' || key === 'body') body[key] = value === null ? null : textOf(value, name);
    else if (value === null || key === 'jmsmessageid' || key === 'jmsredelivered') continue;
    else if (header) fields.headers[header] = textOf(value, name);
    else if (listed) entriesOf(value, name).forEach((entry) => addProperty(fields, listed, entry, onLoss));
    else onLoss(`${quoteForError(name)} is not a field that we know, and is left out.`);
  }
  if (body.type === undefined) throw new Error('It has no "type", so this is no dump of the tool "a".');
  if (!body.type) return onLoss('It is left out: "a" saved no body, as it does for map and stream messages.');
  const key = BODIES.get(body.type.trim().toLowerCase() as 'textmessage');
  if (!key) return onLoss(`It is left out: the type ${quoteForError(body.type)} is not one that "a" saves.`);
  const content: FieldBody = key === 'text' ? { key, text: body.body ?? null } : { key, text: body.body ?? '' };
  return { ...fields, body: content };
}

function addProperty(
  { headers, properties }: MessageFields,
  type: ScalarType | 'object',
  [name, value]: [string, unknown],
  onLoss: (message: string) => void,
): void {
  if (name === 'JMSXDeliveryCount') return;
  if (properties.some(([other]) => other === name))
    throw new Error(`The property ${quoteForError(name)} is given twice.`);
  if (value === null) return void properties.push([name, { type: 'null', text: '' }]);
  const text = textOf(value, name);
  const header = JMSX_HEADERS.get(name);
  if (header) return void (headers[header] = text);
  if (type !== 'object') return void properties.push([name, { type, text }]);
  const typed = unbox(new ObjectStream(readBase64(text)).read());
  if (typed) properties.push([name, fieldValueOf(typed)]);
  else onLoss(`The property ${quoteForError(name)} is a Java object, and is left out.`);
}

function entriesOf(value: unknown, what: string): [string, unknown][] {
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return Object.entries(value);
  throw new Error(`${what} has to be an object in { }.`);
}

function textOf(value: unknown, name: string): string {
  if (typeof value === 'string' || typeof value === 'boolean') return String(value);
  throw new Error(`${quoteForError(name)} has to be a single value.`);
}
