import { decodeBody, encodeBody } from '../../../jms/body';
import { asBuffer, malformed } from '../../../jms/bytes';
import { JmsError } from '../../../jms/errors';
import { createMessage, DEFAULT_PRIORITY, formatMessageId, type Message, type MessageId } from '../../../jms/message';
import { decodeProperties, encodeProperties } from '../../../jms/properties';
import { formatValue, string, type TypedMap } from '../../../jms/values';
import type { Frame } from '../../../wire/stomp/frames';
import { fitting, type Names } from './names';
import { transformed } from './transformations';

// Between STOMP frames and JMS messages, by ActiveMQ's rules.

/** Headers of the frame, not of the message. Clients echo some of them when they send a received message on. */
const FRAME_HEADERS = [
  'receipt',
  'transaction',
  'content-length',
  'message-id',
  'redelivered',
  'subscription',
  'JMSXUserID',
];

export function toMessage(frame: Frame, id: MessageId, names: Names, now: number): Message {
  const headers = new Map(frame.headers);
  const take = (name: string): string | undefined => {
    const value = headers.get(name);
    headers.delete(name);
    return value;
  };
  const takeText = (name: string): string | null => fitting(name, take(name)) ?? null;
  const takeNumber = (name: string, digits: number): number | undefined => {
    headers.delete(name);
    return numberHeader(frame.headers, name, digits);
  };

  const target = take('destination');
  if (target === undefined) throw malformed('SEND received without a Destination specified!');
  const replyTo = names.hasPrefix(headers.get('reply-to') ?? '') ? takeText('reply-to') : null;
  const body = bodyOf(frame);
  for (const name of FRAME_HEADERS) headers.delete(name);
  return createMessage({
    id,
    destination: names.read(target),
    persistent: take('persistent') === 'true',
    priority: Math.min(9, Math.max(0, takeNumber('priority', 9) ?? DEFAULT_PRIORITY)),
    timestamp: takeNumber('timestamp', 19) ?? now,
    expiration: takeNumber('expires', 19),
    correlationId: takeText('correlation-id'),
    type: takeText('type'),
    replyTo: replyTo === null ? null : names.read(replyTo),
    groupId: takeText('JMSXGroupID'),
    groupSequence: takeNumber('JMSXGroupSeq', 9),
    brokerInTime: now,
    properties: encodeProperties(new Map(Array.from(headers, ([name, value]) => [name, string(value)]))),
    ...body,
  });
}

export function numberHeader(headers: Frame['headers'], name: string, digits: number): number | undefined {
  const text = headers.get(name);
  if (text === undefined) return undefined;
  if (/^[+-]?\d+$/.test(text) && Math.abs(Number(text)) < 10 ** digits) return Number(text);
  throw malformed(`The ${name} header must be a whole number of up to ${digits} digits, not "${text.slice(0, 40)}".`);
}

function bodyOf({ headers, body }: Frame): ReturnType<typeof encodeBody> {
  const transformation = headers.get('transformation') ?? '';
  if (/^jms-(map|object)-/.test(transformation) && !headers.has('content-length')) {
    throw new JmsError('JMSException', `Sending with transformation:${transformation} is not supported.`);
  }
  const type = headers.get('amq-msg-type')?.toLowerCase() ?? (headers.has('content-length') ? 'bytes' : 'text');
  if (type === 'bytes') return encodeBody({ type, bytes: body });
  if (type === 'text') return encodeBody({ type, text: asBuffer(body).toString() });
  throw malformed(`Unsupported message type '${type.slice(0, 40)}'`);
}

/** Map, stream and object bodies arrive empty, unless a transformation says otherwise. Throws on a damaged body. */
export function toFrame(message: Message, redelivered: boolean, names: Names, transformation?: string): Frame {
  const headers = new Map<string, string>();
  const set = (name: string, value: string | null | false | undefined): void => {
    if (typeof value === 'string') headers.set(name, value);
  };
  // The properties go first, so that one named like a header cannot replace it.
  setProperties(headers, decodeProperties(message));
  set('destination', names.write(message.destination));
  set('message-id', formatMessageId(message.id));
  set('timestamp', String(message.timestamp));
  set('expires', String(message.expiration));
  set('priority', String(message.priority));
  set('persistent', message.persistent && 'true');
  set('redelivered', redelivered && 'true');
  set('correlation-id', message.correlationId);
  set('type', message.type);
  set('reply-to', message.replyTo && names.write(message.replyTo));
  set('original-destination', message.originalDestination && names.write(message.originalDestination));
  set('JMSXUserID', message.userId);
  set('JMSXGroupID', message.groupId);

  const converted = transformed(message, transformation);
  set('transformation', converted?.transformation);
  const decoded = message.bodyType === 'text' || message.bodyType === 'bytes' ? decodeBody(message) : undefined;
  const text = decoded?.type === 'text' ? decoded.text : converted?.text;
  const body = decoded?.type === 'bytes' ? decoded.bytes : Buffer.from(text ?? '');
  // A NUL in text would end the frame early.
  if (decoded?.type === 'bytes' || body.includes(0)) set('content-length', String(body.length));
  return { command: 'MESSAGE', headers, body };
}

function setProperties(headers: Map<string, string>, properties: TypedMap): void {
  for (const [name, value] of properties) {
    if (['content-length', 'subscription', 'ack', 'browser', ''].includes(name)) continue;
    // Java prints a whole double as 1.0.
    const whole = (value.type === 'double' || value.type === 'float') && /^-?\d+$/.test(formatValue(value));
    headers.set(name, value.type === 'null' ? 'null' : formatValue(value) + (whole ? '.0' : ''));
  }
}
