import { isMap, isScalar, Lexer, type ParsedNode } from 'yaml';
import type { MessageFields } from '../fields';
import { keyOf } from './keys';
import { parseMessage, parseMessageFile } from './parse';
import { splitDocuments } from './split';
import { parseYaml } from './syntax';
import { formatMessage, indent, writeFields, type YamlEntry } from './write';

/** Where the comment at the end of a changed line goes. */
type CommentPlace = 'beside' | 'above';

/**
 * The file's text with one message replaced, or added if `index` is past the last. Only the keys that changed are
 * written anew, and no comment is dropped.
 */
export function replaceMessage(text: string, index: number, fields: MessageFields): string {
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const documents = splitDocuments(text);
  const document = documents[index];
  if (!document) {
    const separator = (/[^\r\n]$/.test(text) ? '\n' : '') + (documents.length > 0 ? '---\n' : '');
    return text + (separator + formatMessage(fields)).replaceAll('\n', lineEnd);
  }

  const { source } = document;
  const before = parseMessage(document).fields;
  const edit = (comments: CommentPlace): string | undefined => {
    const { contents } = parseYaml(source);
    const edited = before && editMap(source, contents, writeFields(before), writeFields(fields), keyOf, comments);
    return edited !== undefined && readsBackAs(edited, fields) ? edited : undefined;
  };
  // A comment cannot stay beside a value that has become unquoted text.
  const replacement = edit('beside') ?? edit('above') ?? rewrite(source, fields);

  // Split with the line ends kept, so that the rest of the file stays exactly as it is.
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const byteOrderMark = lines[document.line]?.startsWith('\uFEFF') ? '\uFEFF' : '';
  lines.splice(document.line, document.lineCount, byteOrderMark + replacement.replaceAll('\n', lineEnd));
  return lines.join('');
}

/** Whether the text parses back to these fields. An unusual layout may not, once it is edited line by line. */
function readsBackAs(source: string, fields: MessageFields): boolean {
  const [document, another] = parseMessageFile(source);
  return !another && document?.fields !== undefined && formatMessage(document.fields) === formatMessage(fields);
}

function rewrite(source: string, fields: MessageFields): string {
  return (/^---/m.test(source) ? '---\n' : '') + commentsOf(source, '') + formatMessage(fields);
}

function commentsOf(source: string, margin: string): string {
  const tokens = [...new Lexer().lex(source)];
  // The lexer puts U+001F before a scalar's text, which may itself start with #.
  const comments = tokens.filter((token, at) => token.startsWith('#') && tokens[at - 1] !== '\x1f');
  return comments.map((comment) => `${margin}${comment}\n`).join('');
}

/** Returns `source` between `from` and `to`, with one block map's entries changed from `before` to `after`. */
function editMap(
  source: string,
  node: ParsedNode | null,
  before: YamlEntry[],
  after: YamlEntry[],
  nameOf: (key: string) => string | undefined,
  place: CommentPlace,
  [from, to] = [0, source.length],
): string | undefined {
  if (!isMap(node) || node.flow) return undefined;
  const lineStart = (offset: number): number => source.slice(0, offset).lastIndexOf('\n') + 1;
  const margin = ' '.repeat(node.range[0] - lineStart(node.range[0]));
  const lines = ({ text }: YamlEntry): string => `${indent(text, margin)}\n`;
  const old = new Map(before.map((entry) => [entry.name, entry]));
  const wanted = new Map(after.map((entry, order) => [entry.name, { ...entry, order }]));
  const names = node.items.map(({ key }) => (isScalar(key) && nameOf(String(key.value))) || '');
  const added = [...wanted.values()].filter(({ name }) => !names.includes(name));

  let result = '';
  let at = from;
  for (const [index, { key, value }] of node.items.entries()) {
    const start = lineStart(key.range[0]);
    const end = source.indexOf('\n', lastOffset(value ?? key) - 1) + 1;
    const [oldEntry, newEntry] = [old.get(names[index]!), wanted.get(names[index]!)];
    // A new key goes before the comment that introduces the next one, but below a comment that heads the file.
    if (index === 0) result += source.slice(at, (at = start));
    while (newEntry && added[0] && added[0].order < newEntry.order) result += lines(added.shift()!);
    result += source.slice(at, start);
    at = end;

    const text = source.slice(start, end);
    if (oldEntry?.text === newEntry?.text) {
      result += text;
      continue;
    }
    const inside =
      oldEntry?.children &&
      newEntry?.children?.length &&
      editMap(source, value, oldEntry.children, newEntry.children, String, place, [start, end]);
    result += inside || withComments(commentsOf(text, margin), newEntry ? lines(newEntry) : '', text, place);
  }
  return result + added.map(lines).join('') + source.slice(at, to);
}

/**
 * Where a node's content ends. A collection's own range includes the comments after it, which belong to the next key.
 */
function lastOffset(node: ParsedNode): number {
  if (!('items' in node) || node.flow || node.items.length === 0) return node.range[1];
  const last = node.items.at(-1)!;
  return lastOffset('key' in last ? (last.value ?? last.key) : last);
}

/** A comment can stay at the end of its line only if both the old and the new value take one line. */
function withComments(comments: string, replacement: string, original: string, place: CommentPlace): string {
  const isOneLine = (text: string): boolean => text !== '' && text.indexOf('\n') === text.length - 1;
  const beside = place === 'beside' && comments && isOneLine(original) && isOneLine(replacement);
  return beside ? `${replacement.trimEnd()} ${comments.trimStart()}` : comments + replacement;
}
