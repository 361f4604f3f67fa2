import { type Document, isAlias, isMap, isScalar, isSeq, LineCounter, type ParsedNode, parseDocument } from 'yaml';
import { limits } from '../../jms/limits';
import { BODY_VALUE_TYPES } from '../../jms/values';
import {
  BODY_KEYS,
  type BodyKey,
  quoteForError,
  type FieldBody,
  type FieldEntry,
  type FieldPath,
  type FieldValue,
  type HeaderKey,
  type MessageDocument,
  type MessageFields,
  type Problem,
  type Range,
} from '../fields';
import { FORMAT_VERSION, hintForKey, isNull, type Key, keyOf, typeOfPlain } from './keys';
import { setLongStringsAside } from './long-strings';
import { type DocumentText, splitDocuments } from './split';

export type YamlDocument = MessageDocument & { range: Range };

/** The messages of a `*.jms.yaml` text. Their values are checked later, by `problemsOf` or when they are sent. */
export function parseMessageFile(text: string): YamlDocument[] {
  return splitDocuments(text).map(parseMessage);
}

export function parseMessage(document: DocumentText): YamlDocument {
  return new Reader(document).read();
}

/** Parses every scalar as the text that was typed. `typeOfPlain` decides later which are numbers. */
export function parseYaml(source: string, lineCounter?: LineCounter): Document.Parsed {
  return parseDocument(source, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false, lineCounter });
}

const QUOTE_IT = 'Put the value in quotes.';
const SYNTAX_HINTS: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: 'Line up the keys, and put a value that holds ": " in quotes.',
  MULTILINE_IMPLICIT_KEY: 'Each key needs a colon and a space after it.',
  BAD_DQ_ESCAPE: 'Use single quotes around text with backslashes.',
  BAD_SCALAR_START: QUOTE_IT,
  UNEXPECTED_TOKEN: 'Put a value with { } [ ] or quotes in it in single quotes.',
  TAB_AS_INDENT: 'Indent with spaces.',
};
const STRAYS: [RegExp, string][] = [
  [/\0/, 'The file holds a NUL character. Save it as UTF-8, not UTF-16.'],
  [/^```/m, 'Remove the lines of ``` that Markdown put around the text.'],
  [/^ *([\w-]+:)?\u00a0/m, 'This line has a no-break space, as web pages use. Type a plain space in its place.'],
];
const TYPES = [...BODY_VALUE_TYPES, 'map', 'list'] as const;
/** Keys whose value may be any text, so that a # in it need not be meant as a comment. */
const FREE_TEXT_KEYS: Key[] = ['text', 'bytesText', 'correlationId', 'type', 'groupId', 'userId'];

class Misread extends Error {
  readonly node: ParsedNode;

  constructor(node: ParsedNode, message: string) {
    super(message);
    this.node = node;
  }
}

/** A key and its value. The value is null if the key has no colon, as in `{ a }`. */
interface Entry {
  name: string;
  key: ParsedNode;
  value: ParsedNode | null;
}

class Reader {
  private readonly document: DocumentText;
  private readonly source: string;
  private readonly aside: Map<string, string>;
  private readonly lineCounter = new LineCounter();
  private readonly problems: Problem[] = [];
  private readonly places = new Map<FieldPath, Range>();
  private readonly fields: MessageFields = { headers: {}, properties: [], body: undefined, literal: false };

  constructor(document: DocumentText) {
    this.document = document;
    const { lines, aside } = setLongStringsAside(document.lines);
    this.source = `${lines.join('\n')}\n`;
    this.aside = aside;
  }

  read(): YamlDocument {
    const { problems, places, source } = this;
    const { contents, errors } = parseYaml(source, this.lineCounter);
    // The first syntax error causes most of the others.
    const [error] = errors;
    if (error) {
      this.report(`${error.message}. ${SYNTAX_HINTS[error.code] ?? ''}`.trim(), ...error.pos);
    } else if (contents) {
      this.attempt(() => this.message(contents));
    }
    if (problems.length > 0 || source.includes('\0')) this.blameStrayCharacters();
    const range = this.rangeOf(contents?.range[0] ?? 0, source.trimEnd().length);
    const fields = problems.length === 0 ? this.fields : undefined;
    return { index: this.document.index, range, places, problems, fields };
  }

  /** Replaces the parser's errors, which would mislead, if the text holds one of the `STRAYS`. */
  private blameStrayCharacters(): void {
    for (const [pattern, cause] of STRAYS) {
      const at = this.source.search(pattern);
      if (at < 0) continue;
      this.problems.length = 0;
      return this.report(cause, at);
    }
  }

  private message(node: ParsedNode): void {
    if (!isMap(node)) {
      const hint = isSeq(node) ? 'Separate messages by a line of ---, not as a list.' : 'Put a space after each colon.';
      throw new Misread(node, `A message is a set of keys, such as "to: queue://orders" and "text: hello". ${hint}`);
    }
    const entries = this.entries(node, 'A message');
    // Checked first, since a later format's keys would only make confusing errors.
    const version = entries.find(({ name }) => keyOf(name) === 'version')?.value;
    if (version && Number(this.text(version)) !== FORMAT_VERSION) {
      throw new Misread(version, `This JMS Workbench reads version ${FORMAT_VERSION} of the format only.`);
    }
    const seen = new Set<Key>();
    for (const entry of entries) {
      this.attempt(() => {
        const key = keyOf(entry.name);
        if (!key) throw new Misread(entry.key, `${quoteForError(entry.name)} is not a key. ${hintForKey(entry.name)}`);
        if (seen.has(key))
          throw new Misread(entry.key, `${key} is given twice. Start each message with a line of ---.`);
        seen.add(key);
        this.field(key, entry);
      });
    }
  }

  private field(key: Key, entry: Entry): void {
    const { fields } = this;
    const { value } = entry;
    if (key === 'version') return;
    if (FREE_TEXT_KEYS.includes(key)) this.refuseComment(value, entry.key);
    if (key === 'properties') {
      fields.properties = this.named(value, key, 'properties');
    } else if (key === 'literal') {
      const word = this.text(value).toLowerCase();
      if (word !== 'true' && word !== 'false') throw new Misread(value ?? entry.key, 'literal is true or false.');
      fields.literal = word === 'true';
    } else if (BODY_KEYS.includes(key as BodyKey)) {
      if (fields.body)
        throw new Misread(entry.key, `A message has one body, but here are ${fields.body.key} and ${key}.`);
      this.place('body', entry);
      fields.body = this.body(key as BodyKey, value);
    } else if (!this.isUnset(value)) {
      this.place(key as HeaderKey, entry);
      fields.headers[key as HeaderKey] = this.text(value);
    }
  }

  private body(key: BodyKey, node: ParsedNode | null): FieldBody {
    if (key === 'map' || key === 'blob') return { key, entries: this.named(node, key, 'body') };
    if (key === 'stream') {
      const values = this.items(node, key).flatMap((item, index) => {
        this.places.set(`body.${index}`, this.rangeOf(item.range[0], item.range[1]));
        return this.attempt(() => this.value(item, node!, 0)) ?? [];
      });
      return { key, values };
    }
    if (key !== 'text' && key !== 'bytesText') return { key, text: this.isUnset(node) ? '' : this.text(node) };
    const text = this.json(node) ?? this.text(node);
    return key === 'text' && text !== '' && this.isUnset(node) ? { key, text: null } : { key, text };
  }

  /** JSON pasted as a body is also YAML, but is meant as text. */
  private json(node: ParsedNode | null): string | undefined {
    if (!(isMap(node) || isSeq(node)) || !node.flow) return undefined;
    const text = this.source.slice(node.range[0], node.range[1]);
    try {
      JSON.parse(text);
      return text;
    } catch {
      return undefined;
    }
  }

  private named(node: ParsedNode | null, what: string, list?: 'properties' | 'body', depth = 0): FieldEntry[] {
    const names = new Set<string>();
    return this.entries(node, what).flatMap((entry, index) => {
      if (list) this.place(`${list}.${index}`, entry);
      const read = this.attempt((): FieldEntry => {
        if (names.has(entry.name)) throw new Misread(entry.key, `${quoteForError(entry.name)} is given twice.`);
        names.add(entry.name);
        if (!entry.value) {
          const hint = `Write "name: value". In braces a comma ends a value, so put one that has a comma in quotes.`;
          throw new Misread(entry.key, `${quoteForError(entry.name)} has no value. ${hint}`);
        }
        return [entry.name, this.value(entry.value, entry.key, depth)];
      });
      return read ? [read] : [];
    });
  }

  /** `owner` is the value's key, or the list that it is in. */
  private value(node: ParsedNode, owner: ParsedNode, depth: number): FieldValue {
    if (!isMap(node) && !isSeq(node)) {
      const text = this.text(node);
      const type = isPlain(node) ? typeOfPlain(text) : 'string';
      if (type === 'string' || text === '') this.refuseComment(node, owner);
      return { type, text: type === 'null' ? '' : text };
    }
    if (depth > limits.nesting) throw new Misread(node, `Maps and lists are nested more than ${limits.nesting} deep.`);
    const [entry, another] = isMap(node) ? this.entries(node, 'A value') : [];
    const type = TYPES.find((name) => name === entry?.name.toLowerCase());
    if (!entry || another || !type) {
      const types = TYPES.join(', ');
      throw new Misread(node, `Write one value, or one type and its value as in { long: 5 }. The types are ${types}.`);
    }
    if (type === 'map') return { type, entries: this.named(entry.value, type, undefined, depth + 1) };
    if (type === 'list') {
      return { type, values: this.items(entry.value, type).map((item) => this.value(item, entry.value!, depth + 1)) };
    }
    if (type === 'string') this.refuseComment(entry.value, entry.key);
    return { type, text: type === 'null' ? '' : this.text(entry.value) };
  }

  private entries(node: ParsedNode | null, what: string): Entry[] {
    if (!node || this.isUnset(node)) return [];
    if (!isMap(node))
      throw new Misread(node, `${what} takes "name: value" on indented lines, with a space after the colon.`);
    return node.items.map(({ key, value }) => ({ name: this.text(key), key, value }));
  }

  private items(node: ParsedNode | null, what: string): ParsedNode[] {
    if (!node || this.isUnset(node)) return [];
    if (!isSeq(node)) throw new Misread(node, `${what} takes a list, each value on a line that starts with "- ".`);
    return node.items;
  }

  private isUnset(node: ParsedNode | null): boolean {
    return !node || (isPlain(node) && isNull(this.text(node)));
  }

  /** Refuses the spellings in which YAML would silently drop part of what was typed. */
  private text(node: ParsedNode | null): string {
    if (!node) return '';
    if (isAlias(node) || node.anchor) throw new Misread(node, `YAML reads * and & as aliases and anchors. ${QUOTE_IT}`);
    if (!isScalar(node)) {
      throw new Misread(node, 'Text is expected here. Put it in quotes, or write | and indent it on the lines below.');
    }
    if (node.tag && node.tag !== 'tag:yaml.org,2002:str') {
      throw new Misread(node, `YAML reads ! as a tag. ${QUOTE_IT} A type is written as in { long: 5 }.`);
    }
    if (node.type === 'PLAIN' && /^ *#[^\s#]/.test(this.source.slice(node.range[1], node.range[1] + 3))) {
      throw new Misread(
        node,
        `YAML reads what follows # as a comment. ${QUOTE_IT} For a comment, put a space after #.`,
      );
    }
    const text = String(node.value ?? '');
    return this.aside.get(text) ?? text;
  }

  /**
   * Refuses a # that YAML reads as a comment but that may be part of unquoted text: one on the text's own line, between
   * the key and the text, or on the next line if that is indented as a continuation of the text would be.
   */
  private refuseComment(node: ParsedNode | null, owner: ParsedNode): void {
    if (!isScalar(node) || node.type !== 'PLAIN') return;
    const gap = /\s*/y;
    gap.lastIndex = node.range[1];
    gap.test(this.source);
    const [end, next, margin] = [node.range[1], gap.lastIndex, owner.range[0]].map((at) =>
      this.lineCounter.linePos(at),
    );
    const follows = this.source[gap.lastIndex] === '#' && (next!.line === end!.line || next!.col > margin!.col);
    const precedes = !isSeq(owner) && this.source.slice(owner.range[1], node.range[0]).includes('#');
    if (!follows && !precedes) return;
    throw new Misread(
      node,
      'YAML reads what follows # as a comment, and would not send it. ' +
        'Put the value in quotes: with the # part to send that too, or without it to keep the comment.',
    );
  }

  private attempt<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Misread)) throw error;
      this.report(error.message, error.node.range[0], error.node.range[1]);
      return undefined;
    }
  }

  private place(path: FieldPath, { key, value }: Entry): void {
    const [start, end] = (value && value.range[1] > value.range[0] ? value : key).range;
    this.places.set(path, this.rangeOf(start, end));
  }

  private report(message: string, start: number, end = start + 1): void {
    this.problems.push({ severity: 'error', message, range: this.rangeOf(start, end) });
  }

  private rangeOf(start: number, end: number): Range {
    const [from, to] = [start, end].map((offset) => {
      const { line, col } = this.lineCounter.linePos(Math.min(offset, this.source.length - 1));
      return { line: this.document.line + line - 1, column: col - 1 };
    });
    return { start: from!, end: to! };
  }
}

const isPlain = (node: ParsedNode): boolean => isScalar(node) && node.type === 'PLAIN' && !node.tag;
