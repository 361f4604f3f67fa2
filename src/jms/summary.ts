import { decodeBody, startOfText } from './body';
import { type Destination } from './destination';
import { messageOf } from './errors';
import { FAILURE_CAUSE } from './failure-cause';
import { type BodyType, formatMessageId, type Message } from './message';
import { decodeProperties } from './properties';
import { formatValue, type ValueType } from './values';
import { cutTo, startOf } from './wording';

/** One row of a message list: small, and safe to pass as JSON. */
export interface MessageSummary {
  /** Identifies this message in the list it came from, where message ids may repeat. */
  key: string;
  id: string;
  destination: Destination;
  originalDestination: Destination | null;
  persistent: boolean;
  priority: number;
  timestamp: number;
  expiration: number;
  correlationId: string | null;
  type: string | null;
  groupId: string | null;
  deliveryCount: number;
  /** A long value is truncated, and then `cut` is true. */
  properties: { name: string; type: ValueType; text: string; cut: boolean }[];
  bodyType: BodyType;
  bodyBytes: number;
  /** The body as text, or its start and an ellipsis. */
  preview: string;
  /** Whether the message would survive a crash. Undefined if the broker does not report that. */
  onDisk?: boolean;
  /** The client id of the consumer it was dispatched to, which has not acknowledged it yet. */
  heldBy?: string;
  /** When a scheduled message is next due. */
  due?: number;
}

const TEXT_CHARS = 200;
const HEX_BYTES = 32;
const SHOWN_PROPERTIES = 100;
/** A summary needs no more of a body than this. */
export const PREVIEW_BYTES = 4096;

/** `message.content` may be just the body's first `PREVIEW_BYTES`; `bodyBytes` then gives its real size. */
export function summarize(message: Message, key: string, bodyBytes = message.content?.length ?? 0): MessageSummary {
  let properties: MessageSummary['properties'] = [];
  let preview: string;
  try {
    properties = [...decodeProperties(message)].slice(0, SHOWN_PROPERTIES).map(([name, value]) => {
      const text = formatValue(value);
      // The application's own exception comes at the very end of a failure cause.
      const chars = name === FAILURE_CAUSE ? 5 * TEXT_CHARS : TEXT_CHARS;
      return { name, type: value.type, text: startOf(text, chars), cut: text.length > chars };
    });
    preview = asPreview(previewOf(message, bodyBytes));
  } catch (error) {
    // One damaged message must not hide the rest of its queue.
    preview = `(unreadable: ${messageOf(error)})`;
  }
  return {
    key,
    id: formatMessageId(message.id),
    destination: message.destination,
    originalDestination: message.originalDestination,
    persistent: message.persistent,
    priority: message.priority,
    timestamp: message.timestamp,
    expiration: Number(message.expiration),
    correlationId: message.correlationId,
    type: message.type,
    groupId: message.groupId,
    deliveryCount: message.redeliveries + 1,
    properties,
    bodyType: message.bodyType,
    bodyBytes,
    preview,
  };
}

export function asPreview(text: string): string {
  return cutTo(text, TEXT_CHARS + '…'.length);
}

function previewOf(message: Message, bodyBytes: number): string {
  const { bodyType, content, compressed } = message;
  if (bodyType === 'blob') return message.blob?.url ?? '';
  if (!content?.length) return '';
  if (bodyType === 'object') return '(serialized Java object)';
  if (bodyBytes > PREVIEW_BYTES) {
    const start = content.subarray(0, PREVIEW_BYTES);
    if (compressed) return '(compressed)';
    if (bodyType === 'text') return startOfText({ ...message, content: start });
    return bodyType === 'bytes' ? previewOfBytes(start) : `(large ${bodyType})`;
  }
  const body = decodeBody(message);
  if (body.type === 'text') return body.text ?? '';
  if (body.type === 'bytes') return previewOfBytes(body.bytes);
  if (body.type === 'map') return formatValue({ type: 'map', value: body.entries });
  return body.type === 'stream' ? formatValue({ type: 'list', value: body.values }) : '';
}

function previewOfBytes(bytes: Uint8Array): string {
  const start = bytes.subarray(0, TEXT_CHARS);
  const text = new TextDecoder().decode(start, { stream: start.length < bytes.length });
  if (!/[^\P{Cc}\t\r\n]|\uFFFD/u.test(text)) return start.length < bytes.length ? `${text}…` : text;
  const hex = formatValue({ type: 'bytes', value: start.subarray(0, HEX_BYTES) }).replace(/..(?=.)/g, '$& ');
  return bytes.length > HEX_BYTES ? `${hex} …` : hex;
}
