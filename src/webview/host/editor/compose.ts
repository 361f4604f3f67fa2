import { type FieldPath, type FileMessage, loadBodyFile, Placeholders, toMessage } from '../../../files';
import { readWholeNumber } from '../../../files/scalars';
import { mentionsPlaceholder } from '../../../files/to-fields';
import { decodeBody, encodeBody, type EncodedBody } from '../../../jms/body';
import { asBuffer } from '../../../jms/bytes';
import { type Destination, formatDestination } from '../../../jms/destination';
import { messageOf } from '../../../jms/errors';
import type { Message } from '../../../jms/message';
import { decodeProperties, encodeProperties, withProperties } from '../../../jms/properties';
import type { TypedValue } from '../../../jms/values';
import { MAX_COPIES } from '../../../operations/sessions';
import type { Draft, DraftErrors } from '../../protocol/draft';
import { whyNotEditBody } from './draft-of';
import { fieldsOf } from './fields-of';

export interface Composed extends FileMessage {
  copies: number;
  /** Makes each copy in turn; `message` is the first. */
  copy(index: number): Message;
}

/**
 * Makes the messages that a draft describes. What the draft leaves as it was in `original` keeps its bytes.
 * `folder` is that of the draft's file, where a body file would be.
 */
export async function compose(
  draft: Draft,
  { original, folder }: { original?: Message; folder?: string } = {},
): Promise<{ errors: DraftErrors; composed?: Composed }> {
  const { fields, errors, origins } = fieldsOf(draft);
  const onError = (path: FieldPath, message: string): undefined => {
    const field = origins.get(path);
    // An error that is shown under its field need not name the file's key.
    errors[field ?? 'otherHeaders'] ??= field ? message.replace(`${path} is a `, 'Enter a ') : message;
  };
  const keepsBody = draft.body.type === 'original' && !fields.body;
  if (keepsBody && !original) onError('body', 'The original body is no longer available. Choose another body.');
  if (!fields.headers.to) onError('to', 'Enter a destination, such as queue://orders.');
  let copies = 1;
  try {
    copies = readWholeNumber('copies', draft.copies, 1, MAX_COPIES);
  } catch (error) {
    onError('copies', messageOf(error));
  }

  const fileBody = await loadBodyFile(fields.body, folder).catch((error) => onError('body', messageOf(error)));
  const placeholders = new Placeholders();
  const make = (): FileMessage | undefined => {
    const made = toMessage(fields, { placeholders: placeholders.next(), to: undefined, fileBody, onError });
    return made && original ? { ...made, message: keepBytes(made.message, draft, original) } : made;
  };
  const first = make();
  if (!first || Object.keys(errors).length > 0) return { errors };

  const varies = draft.placeholders && mentionsPlaceholder(fields);
  const copy = (index: number): Message => {
    const made = index > 0 && varies ? make() : first;
    if (!made) throw new Error(Object.values(errors).join(' '));
    return made.message;
  };
  return { errors, composed: { ...first, copies, copy } };
}

function keepBytes(message: Message, draft: Draft, original: Message): Message {
  const { bodyType, content, compressed, bodyFormat, blob } = original;
  const keepsBody = draft.body.type === 'original' || sameBody(message, original);
  // A typed name is trimmed, but one that came with the original is exact.
  const exact = (text: string, before: Destination | null): Destination | undefined =>
    before && text === formatDestination(before) ? before : undefined;
  return {
    ...message,
    ...(keepsBody && { bodyType, content, compressed, bodyFormat, blob }),
    destination: exact(draft.destination, original.destination) ?? message.destination,
    replyTo: exact(draft.replyTo, original.replyTo) ?? message.replyTo,
    properties: changeProperties(original, message),
  };
}

/** Compares content, not bytes: the same body may be compressed or not, and have a map's entries in any order. */
function sameBody(message: Message, original: Message): boolean {
  if (message.bodyType !== original.bodyType || whyNotEditBody(original)) return false;
  const bytesOf = ({ content }: EncodedBody): Buffer => asBuffer(content ?? new Uint8Array());
  return bytesOf(message).equals(bytesOf(encodeBody(decodeBody(original))));
}

function changeProperties(original: Message, wanted: Message): Uint8Array | null {
  const [before, after] = [decodeProperties(original), decodeProperties(wanted)];
  const bytesOf = (value: TypedValue | undefined): Buffer =>
    asBuffer((value && encodeProperties(new Map([['', value]]))) ?? new Uint8Array());
  const changes = [...new Set([...before.keys(), ...after.keys()])]
    .filter((name) => !bytesOf(before.get(name)).equals(bytesOf(after.get(name))))
    .map((name) => [name, after.get(name)] as const);
  return (changes.length > 0 ? withProperties(original, Object.fromEntries(changes)) : original).properties;
}
