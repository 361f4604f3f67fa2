import { decodeBody } from '../../jms/body';
import { formatDestination } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import { formatMessageId, type Message } from '../../jms/message';
import { PLACEHOLDERS, Placeholders } from '../../jms/placeholders';
import { decodeProperties } from '../../jms/properties';
import { formatValue, type TypedValue } from '../../jms/values';
import { cutTo, listOf } from '../../jms/wording';

// A stub's reply has the placeholders of message files, and three more that read the request.

/** A text, or the JSON of a number, a boolean, an object or an array, which needs no quotes in a JSON reply. */
type Value = string | { json: string };
type Read = (request: Message, placeholders: Placeholders) => Value;

/** Throws if the request lacks what the template reads. */
export type Template = (request: Message, placeholders: Placeholders) => string;

const PLACEHOLDER = /(\$\$\{|\$\{[^{}\n]*\}?)/;

const HEADERS: Record<string, (request: Message) => string | number | null> = {
  JMSMessageID: ({ id }) => formatMessageId(id),
  JMSCorrelationID: ({ correlationId }) => correlationId,
  JMSType: ({ type }) => type,
  JMSDestination: ({ destination }) => formatDestination(destination),
  JMSReplyTo: ({ replyTo }) => replyTo && formatDestination(replyTo),
  JMSPriority: ({ priority }) => priority,
  JMSTimestamp: ({ timestamp }) => timestamp,
  JMSXGroupID: ({ groupId }) => groupId,
};

/** Throws if a placeholder is unknown or malformed. In JSON and XML, a request's text is escaped, so it stays text. */
export function compileTemplate(template: string): Template {
  const pieces = template.split(PLACEHOLDER);
  const isText = (place: number): boolean => place % 2 === 0;
  const isJson = /^\s*[{["]/.test(template) && parses(pieces.map((piece, i) => (isText(i) ? piece : '1')).join(''));
  const isXml = /^\s*<[^]*>\s*$/.test(template);
  let inString = false;
  const parts = pieces.map((piece, place): Template => {
    if (isText(place)) {
      if (isJson && piece.replaceAll(/\\.|[^"]/gs, '').length % 2 === 1) inString = !inString;
      return () => piece;
    }
    const read = readerOf(piece);
    const write = isJson ? (inString ? inJsonString : asJson) : isXml ? inXml : asText;
    return (request, placeholders) => write(read(request, placeholders));
  });
  return (request, placeholders) => parts.map((part) => part(request, placeholders)).join('');
}

const asText = (value: Value): string => (typeof value === 'string' ? value : value.json);
const asJson = (value: Value): string => (typeof value === 'string' ? JSON.stringify(value) : value.json);
const inJsonString = (value: Value): string => JSON.stringify(asText(value)).slice(1, -1);
const inXml = (value: Value): string => asText(value).replaceAll(/[<>&"']/g, (each) => `&#${each.charCodeAt(0)};`);

function parses(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** A text that is itself JSON goes into a JSON reply as it is. */
const jsonIfItIs = (text: string): Value => (parses(text) ? { json: text } : text);

function readerOf(placeholder: string): Read {
  if (placeholder === '$${') return () => '${';
  const shown = JSON.stringify(cutTo(placeholder, 60));
  const [, word = '', argument = ''] = /^\$\{\s*(\S*?)(?:\s+(.*?))?\s*\}$/.exec(placeholder) ?? [];
  const name = word.toLowerCase();
  const needed = (value: Value | undefined): Value => value ?? fail(`The request has nothing for ${shown}.`);

  if (name === 'body') return (request) => needed(argument ? fieldOf(request, argument) : bodyOf(request));
  if (name === 'property') {
    if (!argument) fail(`${shown} needs a name, as in \${property region}.`);
    return (request) => needed(valueOf(decodeProperties(request).get(argument)));
  }
  if (name === 'header') {
    if (!Object.hasOwn(HEADERS, argument)) fail(`${shown} names no header. There are ${listOf(Object.keys(HEADERS))}.`);
    return (request) => {
      const value = HEADERS[argument]!(request) ?? undefined;
      return needed(typeof value === 'number' ? { json: String(value) } : value);
    };
  }
  if (!Object.hasOwn(PLACEHOLDERS, name)) {
    const others = Object.keys(PLACEHOLDERS).join(', ');
    fail(
      `${shown} is no placeholder. There are \${body}, \${body order.id}, \${property NAME}, \${header NAME}, and ${others}. Write $\${ for a plain \${.`,
    );
  }
  try {
    new Placeholders().next().fill(placeholder);
  } catch (error) {
    fail(messageOf(error));
  }
  return (_request, placeholders) => jsonIfItIs(placeholders.fill(placeholder));
}

function fail(problem: string): never {
  throw new JmsError('JMSException', problem);
}

function valueOf(typed: TypedValue | undefined): Value | undefined {
  if (!typed || typed.type === 'null') return undefined;
  const text = formatValue(typed);
  return ['string', 'char', 'bytes', 'map', 'list'].includes(typed.type) ? text : jsonIfItIs(text);
}

/** STOMP clients often send their text as bytes. */
function textOf(request: Message): string | undefined {
  const body = decodeBody(request);
  if (body.type === 'bytes') return new TextDecoder().decode(body.bytes);
  return body.type === 'text' ? (body.text ?? undefined) : undefined;
}

function bodyOf(request: Message): Value | undefined {
  const text = textOf(request);
  return text === undefined ? undefined : jsonIfItIs(text);
}

/** TypeScript's library does not have these yet. They keep a number's digits, which a double could not hold. */
const RAW_JSON = JSON as unknown as {
  parse(text: string, reviver: (key: string, value: unknown, context: { source?: string }) => unknown): unknown;
  rawJSON(text: string): object;
  isRawJSON(value: unknown): boolean;
};

/** A map message's entry, or the value at a path such as `lines[0].sku` in a JSON body. */
function fieldOf(request: Message, path: string): Value | undefined {
  const body = decodeBody(request);
  if (body.type === 'map') return valueOf(body.entries.get(path));
  const text = textOf(request);
  if (text === undefined || !parses(text)) return undefined;
  let value = RAW_JSON.parse(text, (_key, each, { source }) =>
    typeof each === 'number' ? RAW_JSON.rawJSON(source!) : each,
  );
  for (const step of path.replace(/^\$(?=[.[])/, '').match(/[^.[\]]+/g) ?? []) {
    if (typeof value !== 'object' || !value || RAW_JSON.isRawJSON(value) || !Object.hasOwn(value, step))
      return undefined;
    value = (value as Record<string, unknown>)[step];
  }
  return typeof value === 'string' ? value : { json: JSON.stringify(value) };
}
