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

/** Formats a message as one YAML document, without a `---` line. */
export function formatMessage(fields: MessageFields): string {
  const entries = writeFields(fields);
  const document = entries.length > 0 ? entries.map(({ text }) => `${text}\n`).join('') : 'to:\n';
  if (document.length > MAX_DOCUMENT_CHARS) throw new Error(TOO_LONG);
  return document;
}

/** Formats any text as a comment of one line. */
export function formatComment(text: string): string {
  return `# ${text.replace(/[\p{C}\u2028\u2029]/gu, ' ').trim()}\n`;
}

export function writeFields({ headers, properties, body, literal }: MessageFields): YamlEntry[] {
  const written = HEADER_KEYS.flatMap((key) => {
    const text = headers[key];
    return text === undefined ? [] : [line(key, scalar(text, !isNull(text)))];
  });
  if (literal) written.push(line('literal', 'true'));
  if (properties.length > 0) written.push(writeMap('properties', properties));
  if (body) written.push(writeBody(body));
  return written;
}

function writeBody(body: FieldBody): YamlEntry {
  if ('entries' in body) return writeMap(body.key, body.entries);
  if ('values' in body) return { name: body.key, text: `${body.key}:${list(body.values)}` };
  const { key, text } = body;
  if (text === null) return line(key, 'null');
  const isBase64 = key === 'object' || key === 'bytesBase64';
  return line(
    key,
    scalar(isBase64 && !text.includes('\n') ? text.replace(/.{100}(?=.)/g, '$&\n') : text, !isNull(text)),
  );
}

const line = (name: Key, value: string): YamlEntry => ({ name, text: `${name}: ${value}` });

/** Indents every line that is not empty. */
export const indent = (text: string, by = '  '): string => by + text.replace(/\n(?=[^\n])/g, `\n${by}`);

function writeMap(name: string, entries: FieldEntry[]): YamlEntry {
  const children = entries.map(([child, value]) => ({ name: child, text: `${nameOf(child)}:${typed(value)}` }));
  const inside = children.length > 0 ? `\n${indent(children.map(({ text }) => text).join('\n'))}` : ' {}';
  return { name, text: `${name}:${inside}`, children };
}

function list(values: FieldValue[]): string {
  return values.length > 0 ? `\n${indent(values.map((value) => `-${typed(value)}`).join('\n'))}` : ' []';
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
const NEEDS_ESCAPE = /[^\P{Cc}\t\n]|[\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/u;

function isPlainSafe(text: string): boolean {
  return /^([\p{L}\p{N}_$/<(]|-\d)/u.test(text) && !/[\t\n]|: | #|[\s:]$/.test(text) && !NEEDS_ESCAPE.test(text);
}

function scalar(text: string, mayBePlain: boolean): string {
  if (mayBePlain && isPlainSafe(text)) return text;
  if (!text.includes('\n') || /^\s|[ \t]\n|([ \t]|\n\n)$/.test(text) || NEEDS_ESCAPE.test(text)) return quoted(text);
  return text.endsWith('\n') ? `|\n${indent(text.slice(0, -1))}` : `|-\n${indent(text)}`;
}

function quoted(text: string): string {
  if (!/[\t\n]/.test(text) && !NEEDS_ESCAPE.test(text)) return `'${text.replaceAll("'", "''")}'`;
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(new RegExp(NEEDS_ESCAPE, 'gu'), escape);
}
