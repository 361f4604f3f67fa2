import { decodeBody } from '../../../jms/body';
import { formatDestination } from '../../../jms/destination';
import { formatTime } from '../../../jms/display';
import { messageOf } from '../../../jms/errors';
import { condenseFailureCause, FAILURE_CAUSE } from '../../../jms/failure-cause';
import { readJavaObject } from '../../../jms/java';
import { formatMessageId, type Long, type Message } from '../../../jms/message';
import { headerClause, propertyClause, whyNotSelect } from '../../../jms/selector/build';
import { hasFrames } from '../../../jms/stack-trace';
import { formatValue, string } from '../../../jms/values';
import { cutTo, startOf } from '../../../jms/wording';
import { hexDump, utf8Of } from '../../protocol/format';
import type { BodyView, FieldView, MessageView } from '../../protocol/message';
import { entriesOf, type Entry, propertiesOf } from './entries';

/** How much of a message is shown. */
export interface DisplayLimits {
  characters: number;
  hexBytes: number;
  fields: number;
  fieldCharacters: number;
}

/** As much as a page can lay out without a noticeable pause. */
export const PAGE_LIMITS: DisplayLimits = {
  characters: 100_000,
  hexBytes: 16_384,
  fields: 1000,
  fieldCharacters: 10_000,
};
/** A hex dump is five times the size of its bytes, and VS Code opens at most 50 MB of text from an extension. */
export const EDITOR_LIMITS: DisplayLimits = {
  characters: Infinity,
  hexBytes: 2 ** 23,
  fields: Infinity,
  fieldCharacters: Infinity,
};

export function describe(message: Message, extent: DisplayLimits): MessageView {
  let entries: Entry[] = [];
  let propertiesProblem: string | undefined;
  try {
    entries = propertiesOf(message);
  } catch (error) {
    propertiesProblem = messageOf(error);
  }
  if (message.userId !== null) entries.push(['JMSXUserID', string(message.userId)]);
  if (entries.length > extent.fields) propertiesProblem = `The first ${extent.fields} of ${entries.length} are shown.`;
  const cause = entries.find(([name]) => name === FAILURE_CAUSE)?.[1];
  const from = message.originalDestination ? formatDestination(message.originalDestination) : undefined;
  const wholeCause = cause ? startOf(formatValue(cause), extent.characters) : '';
  return {
    id: formatMessageId(message.id),
    headers: headersOf(message),
    properties: entries.slice(0, extent.fields).map((entry) => propertyOf(entry, extent)),
    propertiesProblem,
    bodyType: message.bodyType,
    bodyBytes: message.content?.length ?? 0,
    body: describeBody(message, extent),
    deadLetter: cause && {
      cause: cutTo(condenseFailureCause(formatValue(cause)), extent.fieldCharacters),
      from,
      ...(hasFrames(wholeCause) && { stackTrace: wholeCause }),
    },
  };
}

function headersOf(message: Message): FieldView[] {
  const { correlationId, type, replyTo, originalDestination, redeliveries } = message;
  const header = (name: string, value: string | Long | boolean | null, note?: string): FieldView =>
    value === null ? { name, text: null } : { name, text: String(value), note, clause: headerClause(name, value) };
  const time = (epochMs: Long, otherwise: string): string => (epochMs > 0 ? formatTime(Number(epochMs)) : otherwise);
  return [
    header('JMSMessageID', formatMessageId(message.id)),
    { name: 'JMSDestination', text: formatDestination(message.destination) },
    header('JMSDeliveryMode', message.persistent ? 'PERSISTENT' : 'NON_PERSISTENT'),
    header('JMSTimestamp', message.timestamp, time(message.timestamp, 'not set')),
    header('JMSExpiration', message.expiration, time(message.expiration, 'never')),
    header('JMSPriority', message.priority),
    header('JMSCorrelationID', correlationId),
    { name: 'JMSReplyTo', text: replyTo && formatDestination(replyTo) },
    header('JMSType', type),
    header('JMSRedelivered', redeliveries > 0),
    header('JMSXDeliveryCount', redeliveries + 1),
    ...(originalDestination ? [{ name: 'Original destination', text: formatDestination(originalDestination) }] : []),
  ];
}

function propertyOf([name, value]: Entry, extent: DisplayLimits): FieldView {
  const field = fieldOf([name, value], extent);
  if (field.note) return field;
  // These look like properties, but a selector reads them from the headers they travel in.
  if (name === 'JMSXGroupID' && value.type === 'string') return { ...field, clause: headerClause(name, value.value) };
  if (name === 'JMSXGroupSeq' && value.type === 'int') return { ...field, clause: headerClause(name, value.value) };
  return whyNotSelect(name, value.type) ? field : { ...field, clause: propertyClause(name, value) };
}

function fieldOf([name, value]: Entry, { fieldCharacters }: DisplayLimits): FieldView {
  if (value.type === 'null') return { name, type: value.type, text: null };
  const short = value.type === 'bytes' ? { ...value, value: value.value.subarray(0, fieldCharacters) } : value;
  const text = formatValue(short);
  const note = text.length > fieldCharacters ? 'only the start is shown' : undefined;
  return { name, type: value.type, text: startOf(text, fieldCharacters), note };
}

export function describeBody(message: Message, extent: DisplayLimits): BodyView {
  if (message.blob) return { kind: 'none', note: `The body lies on another server: ${message.blob.url}` };
  try {
    const body = decodeBody(message);
    switch (body.type) {
      case 'none':
        return { kind: 'none', note: 'This message has no body.' };
      case 'text':
        if (body.text === null) return { kind: 'none', note: 'The text is null.' };
        return { kind: 'text', text: startOf(body.text, extent.characters), cut: body.text.length > extent.characters };
      case 'bytes':
        return bytesView(body.bytes, extent);
      case 'object':
        return { kind: 'object', ...hexView(body.bytes, extent), ...readJavaObject(body.bytes) };
      default: {
        const entries = entriesOf(body);
        const fields = entries
          .slice(0, extent.fields)
          .map(([name, value], index) => fieldOf([body.type === 'map' ? name : String(index + 1), value], extent));
        return { kind: 'fields', fields, cut: entries.length > extent.fields };
      }
    }
  } catch (error) {
    const problem = `The body cannot be read, so these are its bytes as stored. ${messageOf(error)}`;
    return { ...bytesView(message.content ?? new Uint8Array(), extent), problem };
  }
}

function bytesView(bytes: Uint8Array, extent: DisplayLimits): BodyView & { kind: 'bytes' } {
  const cut = bytes.length > extent.characters;
  return { kind: 'bytes', ...hexView(bytes, extent), text: utf8Of(bytes.subarray(0, extent.characters), cut), cut };
}

function hexView(bytes: Uint8Array, { hexBytes }: DisplayLimits): { hex: string; hexCut: boolean } {
  return { hex: hexDump(bytes.subarray(0, hexBytes)), hexCut: bytes.length > hexBytes };
}
