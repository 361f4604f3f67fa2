import { decodeBody } from '../jms/body';
import { asBuffer } from '../jms/bytes';
import { checkSingleDestination, formatDestination, isTopic, parseDestination } from '../jms/destination';
import { messageOf } from '../jms/errors';
import { formatMessageId, type Message } from '../jms/message';
import { decodeProperties } from '../jms/properties';
import { compileSelector } from '../jms/selector';
import { type MessageSummary, summarize } from '../jms/summary';
import { formatValue, long, type TypedMap, type TypedValue } from '../jms/values';
import { readMessages } from '../operations/read-messages';
import { withConnection } from './connect';
import type { ConnectOptions } from './connect-options';
import { fail, note, print } from './terminal';

export interface BrowseFlags extends ConnectOptions {
  selector?: string;
  json?: boolean;
}

/** Prints a queue's messages. Exits with 1 if the output is incomplete. */
export async function browse(text: string, { selector, json, ...flags }: BrowseFlags): Promise<void> {
  const destination = parseDestination(text);
  const name = formatDestination(destination);
  if (isTopic(destination)) throw new Error(`${name} keeps no messages to browse. Name a queue.`);
  checkSingleDestination(destination);
  // Check the selector here for a precise error. A broker's error only repeats the selector.
  compileSelector(selector ?? '');

  await withConnection(flags, async (connection) => {
    const reading = await readMessages({ connection, source: { kind: 'queue', destination }, selector });
    let shown = 0;
    for await (const message of reading.messages) {
      await print(json ? JSON.stringify(jsonOf(message)) : lineOf(summarize(message, '')));
      shown++;
    }
    for (const missing of reading.missing) fail(missing);
    if (reading.unconfirmed) note(reading.unconfirmed);
    const whyUnfaithful = connection.messaging.whyNot('copy');
    if (shown > 0 && whyUnfaithful) note(whyUnfaithful);
    if (shown === 0 && !json && !process.exitCode) note(selector ? 'No message matches.' : `${name} is empty.`);
  });
}

function lineOf({ id, timestamp, bodyType, properties, preview }: MessageSummary): string {
  const time = new Date(timestamp).toJSON() ?? String(timestamp);
  const listed = properties.map(({ name, text }) => `${name}=${text}`).join(', ');
  return [id, timestamp ? time : '-', bodyType, listed && `{${listed}}`, preview].filter(Boolean).join('  ');
}

function jsonOf(message: Message): object {
  const { replyTo, originalDestination } = message;
  const headers = {
    id: formatMessageId(message.id),
    destination: formatDestination(message.destination),
    persistent: message.persistent,
    priority: message.priority,
    timestamp: message.timestamp,
    expiration: plainValue(long(message.expiration)),
    correlationId: message.correlationId,
    replyTo: replyTo && formatDestination(replyTo),
    type: message.type,
    deliveryCount: message.redeliveries + 1,
    groupId: message.groupId,
    groupSequence: message.groupSequence,
    userId: message.userId,
    originalDestination: originalDestination && formatDestination(originalDestination),
    bodyType: message.bodyType,
  };
  try {
    const properties = decodeProperties(message);
    return { ...headers, properties: plainMap(properties), propertyTypes: typesOf(properties), ...bodyOf(message) };
  } catch (error) {
    fail(`${headers.id} is damaged. ${messageOf(error)}`);
    return { ...headers, error: messageOf(error) };
  }
}

function bodyOf(message: Message): { body: unknown; bodyTypes?: unknown } {
  const body = decodeBody(message);
  switch (body.type) {
    case 'none':
      return { body: message.blob?.url ?? null };
    case 'text':
      return { body: body.text };
    case 'map':
      return { body: plainMap(body.entries), bodyTypes: typesOf(body.entries) };
    case 'stream':
      return { body: body.values.map(plainValue), bodyTypes: body.values.map(({ type }) => type) };
    default:
      return { body: plainValue({ type: 'bytes', value: body.bytes }) };
  }
}

const typesOf = (map: TypedMap): object => Object.fromEntries(Array.from(map, ([name, { type }]) => [name, type]));
const plainMap = (map: TypedMap): object =>
  Object.fromEntries(Array.from(map, ([name, value]) => [name, plainValue(value)]));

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
