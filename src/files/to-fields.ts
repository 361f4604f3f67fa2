import { isUtf8 } from 'node:buffer';
import { decodeBody } from '../jms/body';
import { asBuffer } from '../jms/bytes';
import { formatDestination } from '../jms/destination';
import { DEFAULT_PRIORITY, type Message } from '../jms/message';
import { decodeProperties } from '../jms/properties';
import { formatValue, type TypedMap, type TypedValue } from '../jms/values';
import type { FieldBody, FieldEntry, FieldValue, MessageFields } from './fields';
import { hasPlaceholders } from '../jms/placeholders';
import { formatTime } from './scalars';
import { HEADER_PROPERTIES } from './to-message';

/** Longer binary bodies are written in base64. */
const HEX_BYTES = 32;

/** The fields that give exactly this message again, whatever it contains. Throws if the message is damaged. */
export function toFields(message: Message): MessageFields {
  const { replyTo, originalDestination, priority, groupSequence, expiration } = message;
  const headers = {
    to: formatDestination(message.destination),
    deliveryMode: message.persistent ? null : 'non-persistent',
    priority: priority === DEFAULT_PRIORITY ? null : String(priority),
    correlationId: message.correlationId,
    replyTo: replyTo && formatDestination(replyTo),
    type: message.type,
    groupId: message.groupId,
    groupSequence: groupSequence === 0 ? null : String(groupSequence),
    userId: message.userId,
    originalDestination: originalDestination && formatDestination(originalDestination),
    timestamp: formatTime(message.timestamp),
    expiration: expiration === 0 ? null : formatTime(expiration),
  };
  const fields = {
    headers: Object.fromEntries(Object.entries(headers).filter(([, text]) => text !== null)),
    properties: entriesOf(decodeProperties(message)),
    body: bodyOf(message),
    literal: false,
  };
  fields.literal = mentionsPlaceholder(fields) || fields.properties.some(([name]) => HEADER_PROPERTIES.has(name));
  return fields;
}

/** Whether any text in the fields would be filled in, unless they are literal. */
export function mentionsPlaceholder(part: unknown): boolean {
  if (typeof part === 'string') return hasPlaceholders(part);
  if (typeof part !== 'object' || part === null) return false;
  return (Array.isArray(part) ? part : Object.values(part)).some(mentionsPlaceholder);
}

export function fieldValueOf(typed: TypedValue): FieldValue {
  if (typed.type === 'map') return { type: 'map', entries: entriesOf(typed.value) };
  if (typed.type === 'list') return { type: 'list', values: typed.value.map(fieldValueOf) };
  if (typed.type === 'bytes') return { type: 'bytes', text: asBuffer(typed.value).toString('hex') };
  const text = formatValue(typed);
  // A whole double gets a decimal point, so that it reads back as a double without an explicit type.
  return { type: typed.type, text: typed.type === 'double' && /^-?\d+$/.test(text) ? `${text}.0` : text };
}

function entriesOf(map: TypedMap): FieldEntry[] {
  return Array.from(map, ([name, value]) => [name, fieldValueOf(value)]);
}

function bodyOf(message: Message): FieldBody | undefined {
  if (message.blob) {
    const { url, mimeType, deletedByBroker } = message.blob;
    const entries = Object.entries({ url, mimeType }).flatMap(([name, text]): FieldEntry[] =>
      text === null ? [] : [[name, { type: 'string', text }]],
    );
    return { key: 'blob', entries: [...entries, ['deletedByBroker', { type: 'boolean', text: `${deletedByBroker}` }]] };
  }
  const body = decodeBody(message);
  switch (body.type) {
    case 'none':
      return undefined;
    case 'text':
      return { key: 'text', text: body.text };
    case 'map':
      return { key: 'map', entries: entriesOf(body.entries) };
    case 'stream':
      return { key: 'stream', values: body.values.map(fieldValueOf) };
    case 'object':
      return { key: 'object', text: asBuffer(body.bytes).toString('base64') };
    case 'bytes': {
      const bytes = asBuffer(body.bytes);
      const text = isUtf8(bytes) ? bytes.toString() : undefined;
      if (text !== undefined && !/[^\P{Cc}\t\r\n]/u.test(text)) return { key: 'bytesText', text };
      if (bytes.length > HEX_BYTES) return { key: 'bytesBase64', text: bytes.toString('base64') };
      return { key: 'bytes', text: bytes.toString('hex').replace(/..(?=.)/g, '$& ') };
    }
  }
}
