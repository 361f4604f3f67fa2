import { type Body, encodeBody } from '../jms/body';
import { checkSingleDestination, type Destination, queue } from '../jms/destination';
import { messageOf } from '../jms/errors';
import { limits, PAST_LIMIT } from '../jms/limits';
import { createMessage, type Message, payloadSize } from '../jms/message';
import { encodeProperties } from '../jms/properties';
import { formatValue, parseValue, type TypedMap, type TypedValue } from '../jms/values';
import {
  type FieldBody,
  type FieldEntry,
  type FieldPath,
  type FieldValue,
  type HeaderKey,
  MAX_ERRORS,
  type MessageFields,
} from './fields';
import type { Placeholders } from '../jms/placeholders';
import {
  readBase64,
  readDestination,
  readDuration,
  readPersistent,
  readTime,
  readWholeNumber,
  shortString,
} from './scalars';

/** A message, and how to send it. */
export interface FileMessage {
  message: Message;
  timeToLive: number | undefined;
  keepTimestamp: boolean;
  /** True if the file's expiration had passed, so the message's time to live is counted from now. */
  renewed: boolean;
}

export interface ToMessageOptions {
  placeholders: Pick<Placeholders, 'fill'>;
  /** Replaces the file's own destination. */
  to: Destination | undefined;
  /** The result of `loadBodyFile`. */
  fileBody: Body | undefined;
  onError(path: FieldPath, message: string): void;
}

/** Properties that JMS clients turn into headers. A selector would never see a real property of such a name. */
export const HEADER_PROPERTIES: ReadonlyMap<string, HeaderKey> = new Map([
  ['JMSXGroupID', 'groupId'],
  ['JMSXGroupSeq', 'groupSequence'],
  ['JMSCorrelationID', 'correlationId'],
  ['JMSType', 'type'],
  ['JMSReplyTo', 'replyTo'],
  ['JMSPriority', 'priority'],
  ['JMSDeliveryMode', 'deliveryMode'],
  ['JMSExpiration', 'expiration'],
  ['JMSTimestamp', 'timestamp'],
]);

/** Stands in where a file names no destination; such a message is checked but never sent. */
const NO_DESTINATION = queue('');

/** Makes one copy of the message, reporting every field that is wrong. */
export function toMessage(fields: MessageFields, options: ToMessageOptions): FileMessage | undefined {
  let errors = 0;
  const attempt = <T>(path: FieldPath, read: () => T): T | undefined => {
    try {
      return errors < MAX_ERRORS ? read() : undefined;
    } catch (error) {
      errors++;
      options.onError(path, messageOf(error));
      return undefined;
    }
  };
  const fill = (text: string): string => (fields.literal ? text : options.placeholders.fill(text));
  const values = new Values(fill, attempt);

  const properties = values.map(fields.properties, 'properties');
  const asProperties = new Map<HeaderKey, [FieldPath, string]>();
  for (const [index, [name]] of fields.properties.entries()) {
    const key = fields.literal ? undefined : HEADER_PROPERTIES.get(name);
    const value = key && properties.get(name);
    if (!value) continue;
    properties.delete(name);
    attempt(`properties.${index}`, () => {
      if (fields.headers[key] !== undefined) throw new Error(`${name} is the same header as ${key}. Remove one.`);
      if (value.type !== 'null') asProperties.set(key, [`properties.${index}`, formatValue(value)]);
    });
  }
  const header = <T>(key: HeaderKey, read: (text: string) => T): T | undefined => {
    const text = fields.headers[key];
    if (text !== undefined) return attempt(key, () => read(fill(text)));
    const property = asProperties.get(key);
    return property && attempt(property[0], () => read(property[1]));
  };

  const timestamp = header('timestamp', (text) => Number(readTime('timestamp', text)));
  const timeToLive = header('timeToLive', readDuration);
  const message = createMessage({
    destination: options.to ?? header('to', readSingleDestination) ?? NO_DESTINATION,
    persistent: header('deliveryMode', readPersistent),
    priority: header('priority', (text) => readWholeNumber('priority', text, 0, 9)),
    correlationId: header('correlationId', shortString),
    replyTo: header('replyTo', readDestination),
    type: header('type', shortString),
    groupId: header('groupId', shortString),
    groupSequence: header('groupSequence', (text) => readWholeNumber('groupSequence', text, -(2 ** 31), 2 ** 31 - 1)),
    userId: header('userId', shortString),
    originalDestination: header('originalDestination', readDestination),
    timestamp,
    expiration: header('expiration', (text) => {
      if (timeToLive !== undefined) throw new Error('Give either timeToLive or expiration, not both.');
      const expiration = readTime('expiration', text);
      if (!hasPassed(expiration) || (timestamp && timestamp < expiration)) return expiration;
      throw new Error('This expiration has passed, so nobody would get the message. Remove it, or use timeToLive.');
    }),
    properties: encodeProperties(properties),
    ...attempt('body', () => (options.fileBody ? encodeBody(options.fileBody) : values.body(fields.body))),
  });
  attempt('body', () => checkSize(payloadSize(message)));
  if (errors > 0) return undefined;
  const renewed = hasPassed(message.expiration);
  if (!renewed) return { message, timeToLive, keepTimestamp: timestamp !== undefined, renewed };
  return { message, timeToLive: Number(message.expiration) - message.timestamp, keepTimestamp: false, renewed };
}

function checkSize(bytes: number): void {
  if (bytes > limits.frameBytes) throw new Error(PAST_LIMIT.frameBytes);
}

const hasPassed = (expiration: Message['expiration']): boolean => expiration > 0 && expiration <= Date.now();

function readSingleDestination(text: string): Destination {
  const destination = readDestination(text);
  checkSingleDestination(destination);
  return destination;
}

type Attempt = <T>(path: FieldPath, read: () => T) => T | undefined;

class Values {
  private readonly fill: (text: string) => string;
  private readonly attempt: Attempt;
  /** The entries so far of the properties or the body, counted as a reader of the message counts them. */
  private entries = 0;
  /** The length of all texts so far. */
  private chars = 0;

  constructor(fill: (text: string) => string, attempt: Attempt) {
    this.fill = fill;
    this.attempt = attempt;
  }

  map(entries: FieldEntry[], list: 'properties' | 'body'): TypedMap {
    const map: TypedMap = new Map();
    this.eachRow(entries, list, ([name, value]) => map.set(shortString(name), this.value(value, 0)));
    return map;
  }

  body(body: FieldBody | undefined): Partial<Message> {
    switch (body?.key) {
      case undefined:
        return {};
      case 'text':
        return encodeBody({ type: 'text', text: body.text && this.text(body.text) });
      case 'bytesText':
        return encodeBody({ type: 'bytes', bytes: Buffer.from(this.text(body.text)) });
      case 'bytes': {
        const { value } = parseValue('bytes', body.text) as { value: Uint8Array };
        return encodeBody({ type: 'bytes', bytes: value });
      }
      case 'bytesBase64':
      case 'object':
        return encodeBody({ type: body.key === 'object' ? 'object' : 'bytes', bytes: readBase64(body.text) });
      case 'map':
        return encodeBody({ type: 'map', entries: this.map(body.entries, 'body') });
      case 'stream': {
        const values: TypedValue[] = [];
        this.eachRow(body.values, 'body', (value) => values.push(this.value(value, 0)));
        return encodeBody({ type: 'stream', values });
      }
      case 'blob':
        return { bodyType: 'blob', blob: blobOf(this.map(body.entries, 'body')) };
      default:
        // The caller could not load the body file, and has already reported that.
        return {};
    }
  }

  /** Refuses a text that is too long before room is made for its bytes. */
  private text(typed: string): string {
    const text = this.fill(typed);
    checkSize((this.chars += text.length));
    return text;
  }

  private eachRow<Row extends FieldEntry | FieldValue>(
    rows: Row[],
    list: 'properties' | 'body',
    read: (row: Row) => void,
  ): void {
    this.entries = 0;
    this.attempt(list, () => this.count(rows));
    rows.forEach((row, index) => this.isPastLimit || this.attempt(`${list}.${index}`, () => read(row)));
  }

  private get isPastLimit(): boolean {
    return this.entries > limits.entries || this.chars > limits.frameBytes;
  }

  private count(rows: unknown[]): void {
    this.entries += rows.length;
    if (this.entries > limits.entries) throw new Error(PAST_LIMIT.entries);
  }

  private value(value: FieldValue, depth: number): TypedValue {
    if (depth > limits.nesting) throw new Error(PAST_LIMIT.nesting);
    if (value.type === 'string') return { type: 'string', value: this.text(value.text) };
    if ('text' in value) return parseValue(value.type, this.fill(value.text));
    this.count(value.type === 'map' ? value.entries : value.values);
    if (value.type === 'list') return { type: 'list', value: value.values.map((item) => this.value(item, depth + 1)) };
    const entries = value.entries.map(([name, item]) => [shortString(name), this.value(item, depth + 1)] as const);
    return { type: 'map', value: new Map(entries) };
  }
}

function blobOf(entries: TypedMap): Message['blob'] {
  if ([...entries.keys()].some((name) => !['url', 'mimeType', 'deletedByBroker'].includes(name))) {
    throw new Error('A blob takes url, mimeType and deletedByBroker.');
  }
  const text = (name: string): string | null => {
    const value = entries.get(name);
    return value && value.type !== 'null' ? shortString(formatValue(value)) : null;
  };
  return { url: text('url'), mimeType: text('mimeType'), deletedByBroker: text('deletedByBroker') === 'true' };
}
