import * as z from 'zod';
import { decodeBody } from '../../jms/body';
import { asBuffer } from '../../jms/bytes';
import { formatDestination } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import { formatMessageId, type Message } from '../../jms/message';
import { decodeProperties } from '../../jms/properties';
import { formatValue, long, type TypedMap, type TypedValue } from '../../jms/values';
import { cutTo } from '../../jms/wording';

/** A message as every face shows it. */
export const messageJson = z.object({
  id: z.string(),
  destination: z.string(),
  persistent: z.boolean(),
  priority: z.number(),
  timestamp: z.number(),
  expiration: z.union([z.number(), z.string()]),
  correlationId: z.string().nullable(),
  replyTo: z.string().nullable(),
  type: z.string().nullable(),
  deliveryCount: z.number(),
  groupId: z.string().nullable(),
  groupSequence: z.number(),
  userId: z.string().nullable(),
  originalDestination: z.string().nullable(),
  bodyType: z.enum(['none', 'text', 'bytes', 'map', 'stream', 'object', 'blob']),
  properties: z.record(z.string(), z.unknown()).optional(),
  propertyTypes: z.record(z.string(), z.string()).optional(),
  body: z.unknown().optional().describe('text, an object for a map, an array for a stream, or else base64'),
  bodyTypes: z.union([z.record(z.string(), z.string()), z.array(z.string())]).optional(),
  error: z.string().optional().describe('set in place of the properties and body if the message is damaged'),
  cut: z.boolean().optional().describe('set if the body, the properties or a header were cut to maxChars'),
});
export type MessageJson = z.infer<typeof messageJson>;

export const maxChars = z
  .int()
  .min(100)
  .max(1_000_000)
  .default(2000)
  .describe('the most characters of each body, and of the properties of each message');

/** With `maxChars`, the body, the properties and each header are cut to about that many characters. */
export function toJson(message: Message, maxChars = Infinity): MessageJson {
  const { replyTo, originalDestination } = message;
  let cut = false;

  /** Keeps the start of a JSON value. */
  function shortened<T>(whole: T): T {
    if (maxChars === Infinity) return whole;
    let left = maxChars;
    const fits = (chars: number): boolean => (left -= chars) >= 0 || !(cut = true);
    const keep = (value: unknown): unknown => {
      if (typeof value === 'string') return fits(value.length) ? value : cutTo(value, Math.max(1, left + value.length));
      if (typeof value !== 'object' || value === null) return value;
      if (Array.isArray(value)) return value.flatMap((item) => (fits(ENTRY_CHARS) ? [keep(item)] : []));
      return Object.fromEntries(
        Object.entries(value).flatMap(([name, item]) => (fits(name.length + ENTRY_CHARS) ? [[name, keep(item)]] : [])),
      );
    };
    return keep(whole) as T;
  }

  function contents(): Partial<MessageJson> {
    const typed = decodeProperties(message);
    const properties = shortened(plainMap(typed));
    const propertyTypes = typesOf(typed, properties);
    const decoded = decodeBody(message);
    const withBody = (body: unknown): Partial<MessageJson> => ({ properties, propertyTypes, body: shortened(body) });
    switch (decoded.type) {
      case 'none':
        return withBody(message.blob?.url ?? null);
      case 'text':
        return withBody(decoded.text);
      case 'map': {
        const json = withBody(plainMap(decoded.entries));
        return { ...json, bodyTypes: typesOf(decoded.entries, json.body as object) };
      }
      case 'stream': {
        const json = withBody(decoded.values.map(plainValue));
        return { ...json, bodyTypes: (json.body as unknown[]).map((_, index) => decoded.values[index]!.type) };
      }
      default:
        return withBody(plainValue({ type: 'bytes', value: decoded.bytes }));
    }
  }

  const json: MessageJson = {
    id: shortened(formatMessageId(message.id)),
    destination: shortened(formatDestination(message.destination)),
    persistent: message.persistent,
    priority: message.priority,
    timestamp: message.timestamp,
    expiration: plainValue(long(message.expiration)) as number | string,
    correlationId: shortened(message.correlationId),
    replyTo: shortened(replyTo && formatDestination(replyTo)),
    type: shortened(message.type),
    deliveryCount: message.redeliveries + 1,
    groupId: shortened(message.groupId),
    groupSequence: message.groupSequence,
    userId: shortened(message.userId),
    originalDestination: shortened(originalDestination && formatDestination(originalDestination)),
    bodyType: message.bodyType,
  };
  try {
    Object.assign(json, contents());
  } catch (error) {
    json.error = messageOf(error);
  }
  return cut ? { ...json, cut } : json;
}

/** What an entry of a map or list counts for besides its texts, so that many small ones are cut too. */
const ENTRY_CHARS = 8;

/** The types of those entries that are `shown`. */
function typesOf(map: TypedMap, shown: object): Record<string, string> {
  return Object.fromEntries(
    Object.keys(shown)
      .values()
      .map((name) => [name, map.get(name)!.type]),
  );
}

function plainMap(map: TypedMap): Record<string, unknown> {
  return Object.fromEntries(map.entries().map(([name, value]) => [name, plainValue(value)]));
}

/** A value for JSON output. Bytes are base64, and a number that a JSON parser would change is written as a string. */
function plainValue(typed: TypedValue): unknown {
  switch (typed.type) {
    case 'null':
      return null;
    case 'bytes':
      return asBuffer(typed.value).toString('base64');
    case 'map':
      return plainMap(typed.value);
    case 'list':
      return typed.value.map(plainValue);
    case 'long':
      return Number.isSafeInteger(Number(typed.value)) ? Number(typed.value) : formatValue(typed);
    case 'float':
    case 'double':
      return Number.isFinite(typed.value) && !Object.is(typed.value, -0)
        ? Number(formatValue(typed))
        : formatValue(typed);
    default:
      return typed.value;
  }
}
