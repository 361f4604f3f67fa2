import { type FieldBody, type FieldEntry, type FieldValue, type MessageFields, toFields } from '../../../files';
import { readBase64, readPersistent } from '../../../files/scalars';
import { decodeBody } from '../../../jms/body';
import { formatSize } from '../../../jms/display';
import { messageOf } from '../../../jms/errors';
import { MiB } from '../../../jms/limits';
import type { Message } from '../../../jms/message';
import { type Draft, type DraftBody, type DraftRow, EMPTY_BODY, emptyDraft } from '../../protocol/draft';
import { hexPairs } from '../../protocol/format';
import { entriesOf } from '../message/entries';
import { FORM_HEADERS, GROUP_PROPERTIES } from './fields-of';

/** With more bytes or rows than these limits, the form is too slow to type in. */
export const EDITABLE_BYTES = MiB;
export const EDITABLE_ROWS = 1000;

/** A draft that sends the message again, with a new timestamp and the time to live that its producer gave it. */
export function draftOfMessage(message: Message): Draft {
  const note = whyNotEditBody(message);
  const fields = toFields(note ? { ...message, bodyType: 'none', content: null, blob: null } : message);
  const { headers } = fields;
  for (const key of ['timestamp', 'expiration', 'userId', 'originalDestination'] as const) delete headers[key];
  const timeToLive = Number(message.expiration) - (message.timestamp || Date.now());
  // Half the safe range leaves room to add the time of sending.
  if (message.expiration > 0 && timeToLive > 0) headers.timeToLive = String(Math.min(timeToLive, 2 ** 52));
  const draft = draftOfFields({ ...fields, literal: true });
  return note ? { ...draft, body: { ...EMPTY_BODY, type: 'original', original: { note } } } : draft;
}

export function draftOfFields({ headers, properties, body, literal }: MessageFields): Draft {
  const draft: Draft = {
    ...emptyDraft(''),
    properties: rowsOf(properties),
    body: draftBodyOf(body),
    placeholders: !literal,
  };
  const others = { ...headers };
  for (const [key, field] of FORM_HEADERS) {
    if (!others[key]) continue;
    draft[field] = others[key];
    delete others[key];
  }
  for (const { key, name, type } of GROUP_PROPERTIES) {
    if (others[key] === undefined) continue;
    draft.properties.push({ name, type, text: others[key] });
    delete others[key];
  }
  try {
    draft.persistent = readPersistent(others.deliveryMode ?? 'persistent');
    delete others.deliveryMode;
  } catch {
    // The value is a placeholder or is invalid, so it stays as it was written.
  }
  return { ...draft, otherHeaders: others };
}

export function whyNotEditBody(message: Message): string | undefined {
  const { bodyType, content } = message;
  const size = formatSize(content?.length ?? 0);
  if (bodyType === 'object') return `The serialized Java object (${size}) is sent as it is.`;
  if (bodyType === 'blob') return 'The link to the blob is sent as it is.';
  const tooLarge = `This ${bodyType} body (${size}) is too large to edit here, and is sent as it is.`;
  if ((content?.length ?? 0) > EDITABLE_BYTES) return tooLarge;
  try {
    const body = decodeBody(message);
    const length = body.type === 'text' ? (body.text?.length ?? 0) : 'bytes' in body ? body.bytes.length : 0;
    return length > EDITABLE_BYTES || entriesOf(body).length > EDITABLE_ROWS ? tooLarge : undefined;
  } catch (error) {
    return `This ${bodyType} body cannot be read, and is sent as it is. ${messageOf(error)}`;
  }
}

function draftBodyOf(body: FieldBody | undefined): DraftBody {
  const asItIs = (note: string): DraftBody => ({ ...EMPTY_BODY, type: 'original', original: { note, field: body } });
  switch (body?.key) {
    case undefined:
      return { ...EMPTY_BODY, type: 'none' };
    case 'text':
      return { ...EMPTY_BODY, text: body.text ?? '', nullText: body.text === null };
    case 'bytesText':
    case 'bytes':
      return { ...EMPTY_BODY, type: 'bytes', bytes: body.text, bytesAs: body.key === 'bytes' ? 'hex' : 'text' };
    case 'bytesBase64':
      return { ...EMPTY_BODY, type: 'bytes', bytes: hexPairs(readBase64(body.text)), bytesAs: 'hex' };
    case 'map':
      return { ...EMPTY_BODY, type: 'map', entries: rowsOf(body.entries) };
    case 'stream':
      return { ...EMPTY_BODY, type: 'stream', values: rowsOf(body.values.map((value) => ['', value])) };
    case 'object':
      return asItIs('The serialized Java object is sent as it is.');
    case 'blob':
      return asItIs('The link to the blob is sent as it is.');
    default:
      return asItIs(`The body is read from the file ${body?.text} when the message is sent.`);
  }
}

function rowsOf(entries: FieldEntry[]): DraftRow[] {
  return entries.map(([name, value]) => {
    const row = { name, givenName: name, type: value.type, text: textOf(value) };
    return 'text' in value ? row : { ...row, nested: value };
  });
}

function textOf(value: FieldValue): string {
  if (value.type === 'map') return `{${value.entries.map(([name, each]) => `${name}=${textOf(each)}`).join(', ')}}`;
  return value.type === 'list' ? `[${value.values.map(textOf).join(', ')}]` : value.text;
}
