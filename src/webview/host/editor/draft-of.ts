import { type Body, decodeBody } from '../../../jms/body';
import { formatDestination } from '../../../jms/destination';
import { messageOf } from '../../../jms/errors';
import { MiB } from '../../../jms/limits';
import type { Message } from '../../../jms/message';
import { decodeProperties } from '../../../jms/properties';
import { formatValue, int, string, type TypedValue } from '../../../jms/values';
import { type Draft, type DraftBody, type DraftRow, EMPTY_BODY } from '../../protocol/draft';
import { formatSize, hexPairs, utf8Of } from '../../protocol/format';

/** Beyond these, a form is too slow to type in. */
const EDITABLE_BYTES = MiB;
const EDITABLE_ROWS = 1000;

export type Entry = [name: string, value: TypedValue];

/** `bodyNote` says why the body cannot be edited, if it cannot. */
export function draftOf(message: Message): { draft: Draft; bodyNote: string | undefined } {
  const body = editableBody(message);
  const draft: Draft = {
    destination: formatDestination(message.destination),
    persistent: message.persistent,
    priority: String(message.priority),
    timeToLive: timeToLiveOf(message),
    correlationId: message.correlationId ?? '',
    replyTo: message.replyTo ? formatDestination(message.replyTo) : '',
    type: message.type ?? '',
    properties: rowsOf(propertiesOf(message)),
    body: typeof body === 'string' ? { ...EMPTY_BODY, type: 'original' } : draftBodyOf(body),
    copies: '1',
  };
  return { draft, bodyNote: typeof body === 'string' ? body : undefined };
}

/** As a Java program sees them: the group travels in headers, but is set and read as two properties. */
export function propertiesOf(message: Message): Entry[] {
  const entries: Entry[] = [...decodeProperties(message)];
  if (message.groupId !== null) entries.push(['JMSXGroupID', string(message.groupId)]);
  if (message.groupSequence !== 0) entries.push(['JMSXGroupSeq', int(message.groupSequence)]);
  return entries;
}

export function entriesOf(body: Body): Entry[] {
  if (body.type === 'map') return [...body.entries];
  return body.type === 'stream' ? body.values.map((value) => ['', value]) : [];
}

/** The body, or why it has to be sent as it is. */
export function editableBody(message: Message): Body | string {
  const { bodyType, content } = message;
  const size = formatSize(content?.length ?? 0);
  if (bodyType === 'object') return `The serialized Java object (${size}) is sent as it is.`;
  if (bodyType === 'blob') return 'The link to the blob is sent as it is.';
  const tooLarge = `This ${bodyType} body (${size}) is too large to edit here, and is sent as it is.`;
  if ((content?.length ?? 0) > EDITABLE_BYTES) return tooLarge;
  try {
    const body = decodeBody(message);
    const length = body.type === 'text' ? (body.text?.length ?? 0) : 'bytes' in body ? body.bytes.length : 0;
    return length > EDITABLE_BYTES || entriesOf(body).length > EDITABLE_ROWS ? tooLarge : body;
  } catch (error) {
    return `This ${bodyType} body cannot be read, and is sent as it is. ${messageOf(error)}`;
  }
}

function draftBodyOf(body: Body): DraftBody {
  if (body.type === 'text') return { ...EMPTY_BODY, text: body.text ?? '' };
  if (body.type === 'map') return { ...EMPTY_BODY, type: 'map', entries: rowsOf(entriesOf(body)) };
  if (body.type === 'stream') return { ...EMPTY_BODY, type: 'stream', values: rowsOf(entriesOf(body)) };
  if (body.type === 'none') return { ...EMPTY_BODY, type: 'none' };
  const text = utf8Of(body.bytes);
  const bytesAs = text === undefined ? 'hex' : 'text';
  return { ...EMPTY_BODY, type: 'bytes', bytes: text ?? hexPairs(body.bytes), bytesAs };
}

function rowsOf(entries: Entry[]): DraftRow[] {
  return entries.map(([name, value], origin) => ({ name, type: value.type, text: formatValue(value), origin }));
}

/** The span its producer gave it. Without a timestamp, what is left of that. */
function timeToLiveOf({ expiration, timestamp }: Message): string {
  if (expiration <= 0) return '';
  const span = Number(expiration) - (timestamp || Date.now());
  return String(Math.min(Math.max(span, 1), Number.MAX_SAFE_INTEGER));
}
