import { partsOf, replaceEach } from '../../system/text';
import { type FieldBody, type FieldEntry, type FieldValue, HEADER_KEYS, type MessageFields } from '../fields';
import { isNull, type Key, typeOfPlain } from './keys';
import { MAX_DOCUMENT_CHARS, TOO_LONG } from './split';

// Writes only the few YAML forms that survive an editor that trims lines and a git that changes line ends.

/** One key with its value, as lines that start at the margin. */
export interface YamlEntry {
  name: string;
  text: string;
  /** The entries of `properties` and of a map body. */
  children?: YamlEntry[];
}

/** A long body is formatted a part at a time, so that no second copy of it is needed. */
const PART_CHARS = 32 * 1024;
const BASE64_LINE = 100;

/** Formats a message as one YAML document, without a `---` line. */
export function formatMessage(fields: MessageFields): string {
  return [...formatMessageInParts(fields)].join('');
}

/** The same in parts. It throws at once if the document would be too long. */
export function formatMessageInParts(fields: MessageFields): Iterable<string> {
  const { body } = fields;
  const long = body && 'text' in body && body.text !== null && body.text.length > PART_CHARS ? body : undefined;
  let start = '';
  for (const { text } of writeFields(long ? { ...fields, body: undefined } : fields)) start += `${text}\n`;
  function* parts(): Generator<string> {
    yield start;
    yield* bodyParts(long!.key, long!.text!);
    yield '\n';
  }
  let length = start.length;
  // No character takes more than six, so most documents need not be measured.
  if (long && length + 6 * long.text!.length > MAX_DOCUMENT_CHARS) {
    for (const part of bodyParts(long.key, long.text!)) length += part.length;
  }
  if (length > MAX_DOCUMENT_CHARS) throw new Error(TOO_LONG);
  return long ? parts() : [start || 'to:\n'];
}

/** Formats any text as a comment of one line. */
export function formatComment(text: string): string {
  return `# ${text.replace(/[\p{C}\u2028\u2029]/gu, ' ').trim()}\n`;
}

export function writeFields({ headers, properties, body, literal }: MessageFields): YamlEntry[] {
  const entries: YamlEntry[] = [];
  for (const key of HEADER_KEYS) {
    const text = headers[key];
    if (text !== undefined) entries.push(line(key, scalar(text, !isNull(text))));
  }
  if (literal) entries.push(line('literal', 'true'));
  if (properties.length > 0) entries.push(writeMap('properties', properties));
  if (body) entries.push(writeBody(body));
  return entries;
}

function writeBody(body: FieldBody): YamlEntry {
  if ('entries' in body) return writeMap(body.key, body.entries);
  if ('values' in body) return { name: body.key, text: `${body.key}:${list(body.values)}` };
  const { key, text } = body;
  if (text === null) return line(key, 'null');
  return { name: key, text: [...bodyParts(key, text)].join('') };
}

function* bodyParts(key: Key, text: string): Generator<string> {
  const isBase64 = (key === 'object' || key === 'bytesBase64') && text.length > BASE64_LINE && !/[^\w+/=-]/.test(text);
  if (!isBase64) {
    const { open, content, escape, close } = styleOf(text, !isNull(text));
    yield `${key}: ${open}`;
    // A line end is written by what follows it, so no part ends with one.
    for (const part of partsOf(content, PART_CHARS, '\n')) yield escape(part);
    return yield close;
  }
  let lines = [`${key}: |-`];
  for (let at = 0; at < text.length; at += BASE64_LINE) {
    if (lines.push(text.slice(at, at + BASE64_LINE)) * BASE64_LINE < PART_CHARS) continue;
    yield lines.join('\n  ');
    lines = [''];
  }
  yield lines.join('\n  ');
}

const line = (name: Key, value: string): YamlEntry => ({ name, text: `${name}: ${value}` });

/** Indents every line that is not empty. */
export const indent = (text: string, by = '  '): string => by + indentLaterLines(text, by);

function indentLaterLines(text: string, by = '  '): string {
  return text.includes('\n') ? replaceEach(text, /\n(?=[^\n])/g, `\n${by}`) : text;
}

function writeMap(name: string, entries: FieldEntry[]): YamlEntry {
  const children = entries.map(([child, value]) => ({ name: child, text: [nameOf(child), typed(value)].join(':') }));
  const inside = children.length > 0 ? `\n  ${children.map(({ text }) => indentLaterLines(text)).join('\n  ')}` : ' {}';
  return { name, text: `${name}:${inside}`, children };
}

function list(values: FieldValue[]): string {
  return values.length > 0 ? `\n  -${values.map((value) => indentLaterLines(typed(value))).join('\n  -')}` : ' []';
}

function nameOf(name: string): string {
  const text = /^[A-Za-z_$][\w$.-]*$/.test(name) ? name : quoted(name);
  // YAML looks only 1024 characters ahead for a key's colon.
  return text.length > 1000 ? `? ${text}\n` : text;
}

/** Formats a value, to follow a name's colon or a list's dash. */
function typed(value: FieldValue): string {
  if (value.type === 'map') return `\n${indent(writeMap('map', value.entries).text)}`;
  if (value.type === 'list') return `\n${indent(`list:${list(value.values)}`)}`;
  const { type, text } = value;
  if (type === 'null') return ' null';
  // Also quote a string that other YAML readers would take for a number or a boolean.
  if (type === 'string')
    return ` ${scalar(text, typeOfPlain(text) === type && !/^([\d+.-]|(yes|no|on|off)$)/i.test(text))}`;
  if (typeOfPlain(text) === type && isPlainSafe(text)) return ` ${text}`;
  return ` { ${type}: ${/^-?\w[\w.+-]*$/.test(text) ? text : quoted(text)} }`;
}

/** Line ends other than LF, invisible characters, and lone surrogates, which UTF-8 cannot encode. */
// eslint-disable-next-line no-control-regex
const NEEDS_ESCAPE = /[\0-\x08\x0b-\x1f\x7f-\x9f\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/u;
/** Those of them that JSON leaves as they are. */
const LEFT_BY_JSON = /[\x7f-\x9f\u2028\u2029\uFEFF\uFFFE\uFFFF]/g;

function isPlainSafe(text: string): boolean {
  if (!/^([\p{L}\p{N}_$/<(]|-\d)/u.test(text) || /[\s:]/.test(text.at(-1)!)) return false;
  return !/[\t\n]|: |#(?<= #)/.test(text) && !NEEDS_ESCAPE.test(text);
}

/** How a scalar is written: `open`, the escaped `content`, and `close`. */
interface Style {
  open: string;
  content: string;
  escape(part: string): string;
  close: string;
}

function styleOf(text: string, mayBePlain: boolean): Style {
  if (mayBePlain && isPlainSafe(text)) return { open: '', content: text, escape: String, close: '' };
  const hasLooseSpace = (): boolean =>
    /^\s/.test(text) || /([ \t]|\n\n)$/.test(text.slice(-2)) || /\n(?<=[ \t]\n)/.test(text);
  if (!text.includes('\n') || hasLooseSpace() || NEEDS_ESCAPE.test(text)) return quotedStyleOf(text);
  const [open, content] = text.endsWith('\n') ? ['|\n  ', text.slice(0, -1)] : ['|-\n  ', text];
  return { open, content, escape: indentLaterLines, close: '' };
}

function quotedStyleOf(content: string): Style {
  return !/[\t\n]/.test(content) && !NEEDS_ESCAPE.test(content)
    ? { open: "'", content, escape: (part) => replaceEach(part, /'/g, "''"), close: "'" }
    : { open: '"', content, escape: withEscapes, close: '"' };
}

function withEscapes(text: string): string {
  const escape = ([character]: RegExpExecArray): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return replaceEach(JSON.stringify(text).slice(1, -1), LEFT_BY_JSON, escape);
}

const written = ({ open, content, escape, close }: Style): string => open + escape(content) + close;
const scalar = (text: string, mayBePlain: boolean): string => written(styleOf(text, mayBePlain));
const quoted = (text: string): string => written(quotedStyleOf(text));
