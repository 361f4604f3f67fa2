import { encodeBody } from '../../../jms/body';
import { parseDestination } from '../../../jms/destination';
import { createMessage, type Message } from '../../../jms/message';
import type { Count, DurableOverview } from '../../../jms/overview';
import { encodeProperties } from '../../../jms/properties';
import { compileSelector } from '../../../jms/selector';
import { asPreview, type MessageSummary, summarize } from '../../../jms/summary';
import { parseValue, PROPERTY_TYPES, type TypedMap } from '../../../jms/values';
import { cutTo } from '../../../jms/wording';
import { BROWSE_CAP } from '../source';

/** A message as ActiveMQ's MBeans describe it. Its properties are in a table for each type, such as `IntProperties`. */
export interface OpenMessage {
  JMSMessageID: string;
  JMSDestination: string;
  JMSDeliveryMode: string;
  JMSPriority: number;
  JMSTimestamp: string;
  JMSExpiration: number | bigint;
  JMSCorrelationID: string | null;
  JMSReplyTo: string | null;
  JMSType: string | null;
  JMSRedelivered: boolean;
  JMSXGroupID: string | null;
  JMSXGroupSeq: number;
  JMSXUserID: string | null;
  OriginalDestination: string | null;
  Text?: string;
  BodyLength?: number;
  BodyPreview?: number[];
  ContentMap?: string;
  [table: `${string}Properties`]: Record<string, unknown> | undefined;
}

export interface BacklogEntry {
  summary: MessageSummary;
  message: Message;
  /** Set if `message` lacks some of its body, and so must not be treated as the real one: the reason. */
  whyPartial?: string;
}

export interface Backlog {
  entries: BacklogEntry[];
  total: Count;
  incomplete?: string;
}

/**
 * A subscription's bean lists its whole topic: all that any durable subscription still needs, oldest first.
 * This one's backlog is the newest of those that pass its selector, as many as the broker counts.
 */
export function backlogOf(durable: DurableOverview, listed: (OpenMessage | null)[]): Backlog {
  const total = durable.backlog ?? 0;
  const selector = compileSelector(durable.selector ?? '');
  const matching = listed
    .filter((open) => open !== null)
    .map(entryOf)
    .filter(({ message }) => selector?.matches(message) ?? true);
  if (total === 0) return { entries: [], total };
  if (listed.length >= BROWSE_CAP) {
    const incomplete =
      `ActiveMQ lists only the oldest ${listed.length} messages of the topic, ` +
      'which may include some that only other subscriptions still wait for.';
    return { entries: matching, total, incomplete };
  }
  const entries = matching.slice(-total);
  const missing = `ActiveMQ listed ${entries.length} of ${total} messages. It leaves out those that are not persistent.`;
  return { entries, total, incomplete: entries.length < total ? missing : undefined };
}

function entryOf(open: OpenMessage): BacklogEntry {
  const bytes = open.BodyPreview && Uint8Array.from(open.BodyPreview);
  const body = open.Text !== undefined ? ({ type: 'text', text: open.Text } as const) : undefined;
  const blank = createMessage({ destination: parseDestination(open.JMSDestination) });
  const message: Message = {
    ...blank,
    ...encodeBody(body ?? (bytes ? { type: 'bytes', bytes } : { type: 'none' })),
    id: { ...blank.id, text: open.JMSMessageID },
    persistent: open.JMSDeliveryMode === 'PERSISTENT',
    priority: open.JMSPriority,
    timestamp: new Date(open.JMSTimestamp).getTime() || 0,
    expiration: open.JMSExpiration,
    correlationId: open.JMSCorrelationID,
    replyTo: open.JMSReplyTo ? parseDestination(open.JMSReplyTo) : null,
    type: open.JMSType,
    redeliveries: Number(open.JMSRedelivered),
    groupId: open.JMSXGroupID,
    groupSequence: open.JMSXGroupSeq,
    userId: open.JMSXUserID,
    originalDestination: open.OriginalDestination ? parseDestination(open.OriginalDestination) : null,
    properties: encodeProperties(propertiesOf(open)),
  };
  const summary = summarize(message, open.JMSMessageID);
  if (body || (bytes && bytes.length === open.BodyLength)) return { summary, message };
  if (bytes) {
    const whyPartial = `Jolokia shows only the first ${bytes.length} of this message's ${open.BodyLength} bytes.`;
    return { summary: { ...summary, bodyBytes: open.BodyLength ?? 0 }, message, whyPartial };
  }
  if (open.ContentMap !== undefined) {
    const whyPartial = `Jolokia shows a map body only as text, without its types: ${cutTo(open.ContentMap, 2000)}`;
    return { summary: { ...summary, bodyType: 'map', preview: asPreview(open.ContentMap) }, message, whyPartial };
  }
  const whyPartial = 'Jolokia does not show the body of an object or stream message, or whether there is one.';
  return { summary: { ...summary, preview: '(not shown by Jolokia)' }, message, whyPartial };
}

function propertiesOf(open: OpenMessage): TypedMap {
  const properties: TypedMap = new Map();
  for (const type of PROPERTY_TYPES) {
    const table = open[`${type[0]!.toUpperCase()}${type.slice(1)}Properties`] ?? {};
    for (const [name, value] of Object.entries(table)) {
      // JSON has no NaN or infinity.
      properties.set(name, parseValue(type, value === null ? 'NaN' : String(value)));
    }
  }
  return properties;
}
