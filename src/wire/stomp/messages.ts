import { decodeBody, type EncodedBody } from '../../jms/body';
import { asBuffer } from '../../jms/bytes';
import type { Destination } from '../../jms/destination';
import { formatMessageId, type Message, type MessageId } from '../../jms/message';
import { decodeProperties, encodeProperties } from '../../jms/properties';
import { formatValue, string, type TypedMap } from '../../jms/values';
import type { Frame } from './frames';
import { textBodyToUtf8, utf8ToTextBody } from './text';

// Between STOMP frames and JMS messages, by ActiveMQ's rules, for both the client and the server.

/** A client writes SEND frames and reads MESSAGE frames. A server does the reverse. */
export type MessageCommand = 'SEND' | 'MESSAGE';

/** How one side reads a header's value. A method may throw to refuse the value, or return undefined to pass it over. */
export interface ValueReader {
  text(value: string, header: string): string;
  number(value: string, header: string, digits: number): number | undefined;
  destination(value: string, header: string): Destination | undefined;
  /** Whether a header that was passed over becomes a property. Otherwise it is dropped. */
  keepsPassedOver: boolean;
}

type FormatPath = (destination: Destination) => string;

/** Turns one type of value into a header's text, and back. */
interface Codec<Value> {
  write(value: NonNullable<Value>, formatPath: FormatPath): string;
  read(text: string, header: string, reader: ValueReader): Value | undefined;
}

const text: Codec<string | null> = { write: String, read: (value, header, reader) => reader.text(value, header) };
const flag: Codec<boolean> = { write: String, read: (value) => value === 'true' };
const messageId: Codec<MessageId> = { write: (id) => formatMessageId(id), read: textId };
/** STOMP tells only whether a message was redelivered, not how often. */
const redeliveries: Codec<number> = { write: (count) => String(count > 0), read: (value) => Number(value === 'true') };
const path: Codec<Destination | null> = {
  write: (destination, formatPath) => formatPath(destination),
  read: (value, header, reader) => reader.destination(value, header),
};

function number(digits: number, min = -Infinity, max = Infinity): Codec<number> {
  return {
    write: String,
    read(value, header, reader) {
      const parsed = reader.number(value, header, digits);
      return parsed === undefined ? undefined : Math.min(max, Math.max(min, parsed));
    },
  };
}

/**
 * What a frame does with a header. `always` writes any value but null, and `if-set` also leaves out 0 and false.
 * `read-only` is read but never written, and `absent` is neither.
 */
type Use = 'always' | 'if-set' | 'read-only' | 'absent';

type HeaderField = Exclude<keyof Message, 'bodyFormat'>;

type Header = {
  [Field in HeaderField]: [name: string, field: Field, codec: Codec<Message[Field]>, inSend: Use, inMessage: Use];
}[HeaderField];

/** The headers that stand for fields of a message. Each side reads and writes `destination` in its own way. */
const HEADERS: Header[] = [
  ['message-id', 'id', messageId, 'absent', 'always'],
  ['timestamp', 'timestamp', number(19), 'always', 'always'],
  ['expires', 'expiration', number(19), 'if-set', 'always'],
  ['priority', 'priority', number(9, 0, 9), 'always', 'always'],
  ['persistent', 'persistent', flag, 'always', 'if-set'],
  ['redelivered', 'redeliveries', redeliveries, 'absent', 'if-set'],
  ['correlation-id', 'correlationId', text, 'always', 'always'],
  ['type', 'type', text, 'always', 'always'],
  ['reply-to', 'replyTo', path, 'always', 'always'],
  ['original-destination', 'originalDestination', path, 'absent', 'always'],
  ['JMSXUserID', 'userId', text, 'absent', 'always'],
  ['JMSXGroupID', 'groupId', text, 'always', 'always'],
  ['JMSXGroupSeq', 'groupSequence', number(9), 'if-set', 'read-only'],
];

const byName = (headers: Header[]): Map<string, Header> => new Map(headers.map((header) => [header[0], header]));

const READ_HEADERS: Record<MessageCommand, Map<string, Header>> = {
  SEND: byName(HEADERS.filter(([, , , inSend]) => inSend !== 'absent')),
  MESSAGE: byName(HEADERS.filter(([, , , , inMessage]) => inMessage !== 'absent')),
};

/** Headers of the frame, which never become properties. Clients echo some when they send a received message on. */
const FRAME_HEADERS: Record<MessageCommand, string[]> = {
  SEND: [
    'destination',
    'content-length',
    'subscription',
    'receipt',
    'transaction',
    'message-id',
    'redelivered',
    'JMSXUserID',
  ],
  MESSAGE: ['destination', 'content-length', 'subscription', 'ack'],
};

/** A property of one of these names is left out, since it would change how the frame itself is read. */
const UNWRITABLE_PROPERTIES = ['content-length', 'subscription', 'ack', 'browser', ''];

/** A property that is sent under one of these names would be taken for a header. */
export const RESERVED_HEADERS: ReadonlySet<string> = new Set([
  ...HEADERS.map(([name]) => name),
  ...FRAME_HEADERS.SEND,
  ...FRAME_HEADERS.MESSAGE,
  ...['amq-msg-type', 'browser', 'destination-type', 'transformation'],
]);

/** The headers for a message's properties and fields. `addressing` holds those that name its destination. */
export function writeHeaders(
  command: MessageCommand,
  message: Message,
  addressing: Record<string, string>,
  formatPath: FormatPath,
): Frame['headers'] {
  // The properties go first, so that one named like a header cannot replace it.
  const headers = headersOfProperties(decodeProperties(message));
  for (const [name, value] of Object.entries(addressing)) headers.set(name, value);
  for (const [name, field, codec, inSend, inMessage] of HEADERS) {
    const use = command === 'SEND' ? inSend : inMessage;
    const value = message[field];
    if (value !== null && (use === 'always' || (use === 'if-set' && value))) {
      headers.set(name, (codec as Codec<unknown>).write(value, formatPath));
    }
  }
  return headers;
}

function headersOfProperties(properties: TypedMap): Frame['headers'] {
  const headers = new Map<string, string>();
  for (const [name, value] of properties) {
    if (UNWRITABLE_PROPERTIES.includes(name)) continue;
    // Java prints a whole double as 1.0.
    const whole = (value.type === 'double' || value.type === 'float') && /^-?\d+$/.test(formatValue(value));
    headers.set(name, value.type === 'null' ? 'null' : formatValue(value) + (whole ? '.0' : ''));
  }
  return headers;
}

/** The fields that the headers give, except the destination. All other headers become string properties. */
export function readHeaders(command: MessageCommand, headers: Frame['headers'], reader: ValueReader): Partial<Message> {
  // Unlike in JMS, a message is persistent only if it says so.
  const fields: Partial<Record<keyof Message, unknown>> = { persistent: false };
  const properties: TypedMap = new Map();
  for (const [name, given] of headers) {
    if (FRAME_HEADERS[command].includes(name)) continue;
    const header = READ_HEADERS[command].get(name);
    if (header) {
      const [, field, codec] = header;
      const value = codec.read(given, name, reader);
      if (value !== undefined) fields[field] = value;
      if (value !== undefined || !reader.keepsPassedOver) continue;
    }
    properties.set(name, string(given));
  }
  fields.properties = encodeProperties(properties);
  return fields as Partial<Message>;
}

/** A message id that is known only as text. */
export function textId(id: string): MessageId {
  return { producerId: { connectionId: id, sessionId: 0, value: 0 }, sequence: 0, brokerSequence: 0, text: id };
}

/** Returns undefined for a body that is neither text nor bytes. Throws on a damaged body. */
export function writeBody(message: Message): string | Uint8Array | undefined {
  const { bodyType, content, compressed, bodyFormat } = message;
  if (bodyType === 'text' && content?.length && !compressed && !bodyFormat) return textBodyToUtf8(content);
  const body = bodyType === 'text' || bodyType === 'bytes' ? decodeBody(message) : undefined;
  return body?.type === 'bytes' ? body.bytes : body?.type === 'text' ? (body.text ?? '') : undefined;
}

/** Unless the type is given, a body with a `content-length` is bytes and one without is text. */
export function readBody(
  { headers, body, bodyWithRoom }: Frame,
  type: 'text' | 'bytes' = headers.has('content-length') ? 'bytes' : 'text',
): EncodedBody {
  const content = type === 'text' ? utf8ToTextBody(asBuffer(body), bodyWithRoom) : body.length > 0 ? body : null;
  return { bodyType: type, content, compressed: false, bodyFormat: undefined };
}
