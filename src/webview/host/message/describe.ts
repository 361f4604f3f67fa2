import { decodeBody } from '../../../jms/body';
import { formatDestination } from '../../../jms/destination';
import { messageOf } from '../../../jms/errors';
import { formatMessageId, type Long, type Message } from '../../../jms/message';
import { boolean, formatValue, int, long, string, type TypedValue } from '../../../jms/values';
import { formatTime, hexDump, utf8Of } from '../../protocol/format';
import type { BodyView, FieldView, MessageView } from '../../protocol/message';
import { entriesOf, type Entry, propertiesOf } from '../editor/draft-of';

/** How much of a message is shown. */
export interface Extent {
  characters: number;
  hexBytes: number;
  fields: number;
  fieldCharacters: number;
}

/** What a page lays out without a pause. */
export const IN_A_PAGE: Extent = { characters: 100_000, hexBytes: 16_384, fields: 1000, fieldCharacters: 10_000 };
/** A dump is five times the size of its bytes, and VS Code opens no larger text from an extension than 50 MB. */
export const IN_AN_EDITOR: Extent = {
  characters: Infinity,
  hexBytes: 2 ** 23,
  fields: Infinity,
  fieldCharacters: Infinity,
};

export function describe(message: Message, extent: Extent): MessageView {
  let entries: Entry[] = [];
  let propertiesProblem: string | undefined;
  try {
    entries = propertiesOf(message);
  } catch (error) {
    propertiesProblem = messageOf(error);
  }
  if (message.userId !== null) entries.push(['JMSXUserID', string(message.userId)]);
  if (entries.length > extent.fields) propertiesProblem = `The first ${extent.fields} of ${entries.length} are shown.`;
  const cause = entries.find(([name]) => name === 'dlqDeliveryFailureCause')?.[1];
  const from = message.originalDestination ? formatDestination(message.originalDestination) : undefined;
  return {
    id: formatMessageId(message.id),
    headers: headersOf(message),
    properties: entries.slice(0, extent.fields).map((entry) => selectable(entry, fieldOf(entry, extent))),
    propertiesProblem,
    bodyType: message.bodyType,
    bodyBytes: message.content?.length ?? 0,
    body: describeBody(message, extent),
    deadLetter: cause && { cause: formatValue(cause).slice(0, extent.fieldCharacters), from },
  };
}

function headersOf(message: Message): FieldView[] {
  const { correlationId, type, replyTo, originalDestination, redeliveries } = message;
  const header = (name: string, value: TypedValue | null, note?: string): FieldView =>
    value ? selectable([name, value], { name, text: formatValue(value), note }) : { name, text: null };
  const time = (epochMs: Long, otherwise: string): string => (epochMs > 0 ? formatTime(Number(epochMs)) : otherwise);
  return [
    header('JMSMessageID', string(formatMessageId(message.id))),
    { name: 'JMSDestination', text: formatDestination(message.destination) },
    header('JMSDeliveryMode', string(message.persistent ? 'PERSISTENT' : 'NON_PERSISTENT')),
    header('JMSTimestamp', long(message.timestamp), time(message.timestamp, 'not set')),
    header('JMSExpiration', long(message.expiration), time(message.expiration, 'never')),
    header('JMSPriority', int(message.priority)),
    header('JMSCorrelationID', correlationId === null ? null : string(correlationId)),
    { name: 'JMSReplyTo', text: replyTo && formatDestination(replyTo) },
    header('JMSType', type === null ? null : string(type)),
    header('JMSRedelivered', boolean(redeliveries > 0)),
    header('JMSXDeliveryCount', int(redeliveries + 1)),
    ...(originalDestination ? [{ name: 'Original destination', text: formatDestination(originalDestination) }] : []),
  ];
}

function selectable(_entry: Entry, field: FieldView): FieldView {
  return field;
}

function fieldOf([name, value]: Entry, { fieldCharacters }: Extent): FieldView {
  if (value.type === 'null') return { name, type: value.type, text: null };
  const short = value.type === 'bytes' ? { ...value, value: value.value.subarray(0, fieldCharacters) } : value;
  const text = formatValue(short);
  const note = text.length > fieldCharacters ? 'only the start is shown' : undefined;
  return { name, type: value.type, text: text.slice(0, fieldCharacters), note };
}

export function describeBody(message: Message, extent: Extent): BodyView {
  if (message.blob) return { kind: 'none', note: `The body lies on another server: ${message.blob.url}` };
  try {
    const body = decodeBody(message);
    switch (body.type) {
      case 'none':
        return { kind: 'none', note: 'This message has no body.' };
      case 'text':
        if (body.text === null) return { kind: 'none', note: 'The text is null.' };
        return { kind: 'text', text: body.text.slice(0, extent.characters), cut: body.text.length > extent.characters };
      case 'bytes':
      case 'object':
        return bytesView(body.bytes, extent);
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

function bytesView(bytes: Uint8Array, { characters, hexBytes }: Extent): BodyView & { kind: 'bytes' } {
  const text = utf8Of(bytes.subarray(0, characters), bytes.length > characters);
  return { kind: 'bytes', hex: hexDump(bytes.subarray(0, hexBytes)), text, cut: bytes.length > hexBytes };
}
