import { messageOf } from '../../jms/errors';
import { unbox } from '../../jms/java/library';
import { ObjectStream } from '../../jms/java/stream';
import { limits, PAST_LIMIT } from '../../jms/limits';
import type { ScalarType } from '../../jms/values';
import { quoteForError } from '../../jms/wording';
import {
  type FieldBody,
  type FormatReader,
  type HeaderKey,
  type MessageDocument,
  type MessageFields,
  type Problem,
} from '../fields';
import { JsonExtent } from '../json-extent';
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

const NOT_JSON = 'The file starts like a dump of the tool "a", but is not valid JSON';
/** Room for the commas between a message's own fields. */
const FIELDS = 100;

/** Cuts the dump's array into its messages as it arrives, and parses one at a time. */
export class ADumpReader implements FormatReader {
  private index = 0;
  /** The last sign between the messages, or `}` after a message. */
  private last = '';
  private message: { text: string; extent: JsonExtent } | undefined;

  *push(chunk: string): Generator<MessageDocument> {
    for (let at = 0; at < chunk.length;) {
      if (!this.message) {
        const sign = chunk[at]!;
        if ((sign === '{' || sign === '[') && (this.last === '[' || this.last === ',')) {
          this.message = { text: '', extent: new JsonExtent() };
        } else {
          if (!' \t\r\n'.includes(sign)) this.between(sign);
          at++;
          continue;
        }
      }
      const { extent } = this.message;
      const end = extent.endIn(chunk, at);
      if (extent.deepest > limits.nesting) throw new Error(`Message ${this.index + 1}: ${PAST_LIMIT.nesting}`);
      if (extent.commas > limits.entries + FIELDS) throw new Error(`Message ${this.index + 1}: ${PAST_LIMIT.entries}`);
      this.message.text += chunk.slice(at, end < 0 ? undefined : end);
      if (end < 0) return;
      const item = parseKeepingDigits(this.message.text, this.index);
      [this.message, this.last, at] = [undefined, '}', end];
      yield documentOf(item, this.index++);
    }
  }

  end(): MessageDocument[] {
    if (this.last !== ']') throw new Error(`${NOT_JSON}: it ends early.`);
    return [];
  }

  private between(sign: string): void {
    if (!['[', '[]', '},', '}]'].includes(this.last + sign)) {
      throw new Error(
        `${NOT_JSON}, or not a list of objects in { }: ${quoteForError(sign)} stands in place of message ${this.index + 1}.`,
      );
    }
    this.last = sign;
  }
}

function documentOf(item: unknown, index: number): MessageDocument {
  const problems: Problem[] = index === 0 ? [{ severity: 'note', message: SET_BY_BROKER }] : [];
  const report = (severity: Problem['severity'], message: string): undefined =>
    void problems.push({ severity, message: `Message ${index + 1}: ${message}` });
  let fields: MessageFields | undefined;
  try {
    fields = fieldsOf(item, (message) => report('loss', message));
  } catch (error) {
    report('error', messageOf(error));
  }
  return { index, fields, problems };
}

/** Numbers come back as the digits that were written, since a long above 2^53 would be rounded. */
function parseKeepingDigits(text: string, index: number): unknown {
  const reviver = (_: string, value: unknown, context?: { source: string }): unknown =>
    typeof value === 'number' ? context!.source : value;
  try {
    return JSON.parse(text, reviver);
  } catch (error) {
    const cause = messageOf(error).replace(/\s+/g, ' ');
    throw new Error(`${NOT_JSON} in message ${index + 1}: ${cause}`, { cause: error });
  }
}

function fieldsOf(item: unknown, onLoss: (message: string) => undefined): MessageFields | undefined {
  const fields: MessageFields = { headers: {}, properties: [], body: undefined, literal: true };
  const body: { type?: string | null; body?: string | null } = {};
  const names = new Set<string>();
  for (const [name, value] of entriesOf(item, 'A message')) {
    const key = name.trim().toLowerCase();
    const header = HEADERS.get(key);
    const listed = PROPERTY_LISTS.get(key);
    if (key === 'type' || key === 'body') body[key] = value === null ? null : textOf(value, name);
    else if (value === null || key === 'jmsmessageid' || key === 'jmsredelivered') continue;
    else if (header) fields.headers[header] = textOf(value, name);
    else if (listed) entriesOf(value, name).forEach((entry) => addProperty(fields, names, listed, entry, onLoss));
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
  names: Set<string>,
  type: ScalarType | 'object',
  [name, value]: [string, unknown],
  onLoss: (message: string) => void,
): void {
  if (name === 'JMSXDeliveryCount') return;
  if (!JMSX_HEADERS.has(name) && names.size === names.add(name).size)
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
