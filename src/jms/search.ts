import { decodeBody } from './body';
import { asBuffer } from './bytes';
import { formatDestination } from './destination';
import { formatMessageId, type Message } from './message';
import { decodeProperties } from './properties';
import { formatValue, type TypedMap, type TypedValue } from './values';

/** A test for whether a message's headers, properties or body contain the text, in any letter case. */
export function searchFor(text: string): (message: Message) => boolean {
  const wanted = text.toLowerCase();
  return (message) => {
    for (const part of textsOf(message)) if (part?.toLowerCase().includes(wanted)) return true;
    return false;
  };
}

function* textsOf(message: Message): Generator<string | null> {
  yield* [formatMessageId(message.id), message.correlationId, message.type, message.groupId, message.userId];
  for (const destination of [message.replyTo, message.originalDestination]) {
    yield destination && formatDestination(destination);
  }
  try {
    yield* textsOfMap(decodeProperties(message));
    const body = decodeBody(message);
    if (body.type === 'text') yield body.text;
    else if (body.type === 'map') yield* textsOfMap(body.entries);
    else if (body.type === 'stream') yield* body.values.map(textOf);
    else if (body.type !== 'none') yield asBuffer(body.bytes).toString();
  } catch {
    // What cannot be decoded is searched as it is stored.
    for (const bytes of [message.properties, message.content]) yield bytes && asBuffer(bytes).toString();
  }
}

function* textsOfMap(map: TypedMap): Generator<string> {
  for (const [name, value] of map) yield* [name, textOf(value)];
}

function textOf(value: TypedValue): string {
  return value.type === 'bytes' ? asBuffer(value.value).toString() : formatValue(value);
}
