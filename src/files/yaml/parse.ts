import { limits, PAST_LIMIT } from '../../jms/limits';
import { BODY_VALUE_TYPES } from '../../jms/values';
import { quoteForError } from '../../jms/wording';
import {
  BODY_KEYS,
  type BodyKey,
  type FieldBody,
  type FieldEntry,
  MAX_ERRORS,
  type FieldValue,
  type HeaderKey,
  type MessageDocument,
  type MessageFields,
  type Problem,
  type Range,
} from '../fields';
import { isJson } from '../json-extent';
import { FORMAT_VERSION, hintForKey, isNull, type Key, keyOf, typeOfPlain } from './keys';
import { type ListNode, type MapNode, Misread, type Pair, type Span, STRING_TAG, type YamlNode } from './nodes';
import { Places } from './places';
import { type DocumentText, splitDocuments } from './split';
import { nodesOf, QUOTE_IT } from './syntax';

export type YamlDocument = MessageDocument & { range: Range };

/** The messages of a `*.jms.yaml` text. Their values are checked later, by `problemsOf` or when they are sent. */
export function parseMessageFile(text: string): YamlDocument[] {
  return splitDocuments(text).map(parseMessage);
}

export function parseMessage(document: DocumentText): YamlDocument {
  return new Reader(document).read();
}

const STRAYS: [RegExp, string][] = [
  [/\0/, 'The file holds a NUL character. Save it as UTF-8, not UTF-16.'],
  [/^```/m, 'Remove the lines of ``` that Markdown put around the text.'],
  [/^ *([\w-]+:)?\u00a0/m, 'This line has a no-break space, as web pages use. Type a plain space in its place.'],
];
const FIRST_CONTENT = /(?<=^(?:---)?[ \t]*)(?!---\s)[^\s#%]/m;
const COMMENT = /\s*#/y;
const TIGHT_COMMENT = / ?#[^\s#]/y;
const TYPES = [...BODY_VALUE_TYPES, 'map', 'list'] as const;
/** Keys whose value may be any text, so that a # in it need not be meant as a comment. */
const FREE_TEXT_KEYS: Key[] = ['text', 'bytesText', 'correlationId', 'type', 'groupId', 'userId'];

class Reader {
  private readonly document: DocumentText;
  private readonly source: string;
  private readonly places: Places;
  private readonly problems: Problem[] = [];
  private readonly fields: MessageFields = { headers: {}, properties: [], body: undefined, literal: false };

  constructor(document: DocumentText) {
    this.document = document;
    this.source = document.source;
    this.places = new Places(document);
  }

  read(): YamlDocument {
    const { problems, places, source } = this;
    let start: number | undefined;
    this.attempt(() => {
      const root = nodesOf(source);
      start = root?.start;
      if (root) this.message(root);
    });
    if (problems.length > 0 || source.includes('\0')) this.blameStrayCharacters();
    const range = places.rangeOf({
      start: start ?? Math.max(0, source.search(FIRST_CONTENT)),
      end: source.trimEnd().length,
    });
    const fields = problems.length === 0 ? this.fields : undefined;
    return { index: this.document.index, range, places, problems, fields };
  }

  /** Replaces the parser's errors, which would mislead, if the text holds one of the `STRAYS`. */
  private blameStrayCharacters(): void {
    for (const [pattern, cause] of STRAYS) {
      const at = this.source.search(pattern);
      if (at < 0) continue;
      this.problems.length = 0;
      return this.report(cause, { start: at, end: at + 1 });
    }
  }

  private message(node: YamlNode): void {
    if (node.kind !== 'map') {
      const hint =
        node.kind === 'list' ? 'Separate messages by a line of ---, not as a list.' : 'Put a space after each colon.';
      throw new Misread(node, `A message is a set of keys, such as "to: queue://orders" and "text: hello". ${hint}`);
    }
    const entries = Array.from(node.items, (pair) => ({ ...pair, name: this.text(pair.key) }));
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

  private field(key: Key, entry: Pair): void {
    const { fields } = this;
    const { value } = entry;
    if (key === 'version') return;
    if (FREE_TEXT_KEYS.includes(key)) this.refuseComment(value, entry.key);
    if (key === 'properties') {
      this.places.set(key, entry.key);
      fields.properties = this.named(value, key, 'properties');
    } else if (key === 'literal') {
      const word = this.text(value).toLowerCase();
      if (word !== 'true' && word !== 'false') throw new Misread(value ?? entry.key, 'literal is true or false.');
      fields.literal = word === 'true';
    } else if (BODY_KEYS.includes(key as BodyKey)) {
      if (fields.body)
        throw new Misread(entry.key, `A message has one body, but here are ${fields.body.key} and ${key}.`);
      this.places.set('body', placeOf(entry));
      fields.body = this.body(key as BodyKey, value);
    } else if (!this.isUnset(value)) {
      this.places.set(key as HeaderKey, placeOf(entry));
      fields.headers[key as HeaderKey] = this.text(value);
    }
  }

  private body(key: BodyKey, node: YamlNode | null): FieldBody {
    if (key === 'map' || key === 'blob') return { key, entries: this.named(node, key, 'body') };
    if (key === 'stream') {
      const values: FieldValue[] = [];
      for (const item of this.items(node, key)) {
        this.places.addRow('body', item);
        this.attempt(() => values.push(this.value(item, node!, 0)));
      }
      return { key, values };
    }
    if (key !== 'text' && key !== 'bytesText') return { key, text: this.isUnset(node) ? '' : this.text(node) };
    const text = this.json(node) ?? this.text(node);
    return key === 'text' && text !== '' && this.isUnset(node) ? { key, text: null } : { key, text };
  }

  /** JSON pasted as a body is also YAML, but is meant as text. */
  private json(node: YamlNode | null): string | undefined {
    const text = isCollection(node) && node.flow ? this.source.slice(node.start, node.end) : undefined;
    return text && isJson(text) ? text : undefined;
  }

  private named(node: YamlNode | null, what: string, list?: 'properties' | 'body', depth = 0): FieldEntry[] {
    const names = new Set<string>();
    const entries: FieldEntry[] = [];
    for (const pair of this.pairs(node, what)) {
      const { key, value } = pair;
      const name = this.text(key);
      if (list) this.places.addRow(list, placeOf(pair));
      this.attempt(() => {
        if (names.size === names.add(name).size) throw new Misread(key, `${quoteForError(name)} is given twice.`);
        if (!value) {
          const hint = `Write "name: value". In braces a comma ends a value, so put one that has a comma in quotes.`;
          throw new Misread(key, `${quoteForError(name)} has no value. ${hint}`);
        }
        entries.push([name, this.value(value, key, depth)]);
      });
    }
    return entries;
  }

  /** `owner` is the value's key, or the list that it is in. */
  private value(node: YamlNode, owner: YamlNode, depth: number): FieldValue {
    if (!isCollection(node)) {
      const text = this.text(node);
      const type = isPlain(node) ? typeOfPlain(text) : 'string';
      if (type === 'string' || text === '') this.refuseComment(node, owner);
      return { type, text: type === 'null' ? '' : text };
    }
    if (depth > limits.nesting) throw new Misread(node, PAST_LIMIT.nesting);
    const [entry, another] = node.kind === 'map' ? node.items : [];
    const word = entry && this.text(entry.key).toLowerCase();
    const type = TYPES.find((name) => name === word);
    if (!entry || another || !type) {
      const types = TYPES.join(', ');
      throw new Misread(node, `Write one value, or one type and its value as in { long: 5 }. The types are ${types}.`);
    }
    if (type === 'map') return { type, entries: this.named(entry.value, type, undefined, depth + 1) };
    if (type === 'list') {
      const items = this.items(entry.value, type);
      return { type, values: Array.from(items, (item) => this.value(item, entry.value!, depth + 1)) };
    }
    if (type === 'string') this.refuseComment(entry.value, entry.key);
    return { type, text: type === 'null' ? '' : this.text(entry.value) };
  }

  private pairs(node: YamlNode | null, what: string): Iterable<Pair> {
    if (!node || this.isUnset(node)) return [];
    if (node.kind !== 'map')
      throw new Misread(node, `${what} takes "name: value" on indented lines, with a space after the colon.`);
    return node.items;
  }

  private items(node: YamlNode | null, what: string): Iterable<YamlNode> {
    if (!node || this.isUnset(node)) return [];
    if (node.kind !== 'list')
      throw new Misread(node, `${what} takes a list, each value on a line that starts with "- ".`);
    return node.items;
  }

  private isUnset(node: YamlNode | null): boolean {
    return !node || (isPlain(node) && isNull(this.text(node)));
  }

  /** Refuses the spellings in which YAML would silently drop part of what was typed. */
  private text(node: YamlNode | null): string {
    if (!node) return '';
    if (node.anchored) throw new Misread(node, `YAML reads * and & as aliases and anchors. ${QUOTE_IT}`);
    if (isCollection(node)) {
      throw new Misread(node, 'Text is expected here. Put it in quotes, or write | and indent it on the lines below.');
    }
    if (node.tag && node.tag !== STRING_TAG) {
      throw new Misread(node, `YAML reads ! as a tag. ${QUOTE_IT} A type is written as in { long: 5 }.`);
    }
    if (node.kind === 'plain' && matchesAt(TIGHT_COMMENT, this.source, node.end)) {
      throw new Misread(
        node,
        `YAML reads what follows # as a comment. ${QUOTE_IT} For a comment, put a space after #.`,
      );
    }
    return node.text;
  }

  /**
   * Refuses a # that YAML reads as a comment but that may be part of unquoted text: one on the text's own line, between
   * the key and the text, or on the next line if that is indented as a continuation of the text would be.
   */
  private refuseComment(node: YamlNode | null, owner: YamlNode): void {
    if (node?.kind !== 'plain') return;
    const { source, places } = this;
    let follows = matchesAt(COMMENT, source, node.end);
    if (follows) {
      const comment = COMMENT.lastIndex - 1;
      follows =
        !source.slice(node.end, comment).includes('\n') || places.columnOf(comment) > places.columnOf(owner.start);
    }
    const precedes = owner.kind !== 'list' && source.slice(owner.end, node.start).includes('#');
    if (!follows && !precedes) return;
    throw new Misread(
      node,
      'YAML reads what follows # as a comment, and would not send it. ' +
        'Put the value in quotes: with the # part to send that too, or without it to keep the comment.',
    );
  }

  private attempt(read: () => void): void {
    if (this.problems.length >= MAX_ERRORS) return;
    try {
      read();
    } catch (error) {
      if (!(error instanceof Misread)) throw error;
      this.report(error.message, error.span);
    }
  }

  private report(message: string, span: Span): void {
    this.problems.push({ severity: 'error', message, range: this.places.rangeOf(span) });
  }
}

const isPlain = (node: YamlNode): boolean => node.kind === 'plain' && !node.tag;
const isCollection = (node: YamlNode | null): node is MapNode | ListNode =>
  node?.kind === 'map' || node?.kind === 'list';

/** An error in a field is shown at its value, or at its key if the value is empty. */
const placeOf = ({ key, value }: Pair): Span => (value && value.end > value.start ? value : key);

function matchesAt(sticky: RegExp, text: string, at: number): boolean {
  sticky.lastIndex = at;
  return sticky.test(text);
}
