import { CST } from 'yaml';
import { PAST_LIMIT } from '../../jms/limits';
import { countOf, replaceEach } from '../../system/text';
import { endOfString, isJson, JsonExtent } from '../json-extent';
import { Misread, type ScalarNode, STRING_TAG } from './nodes';

/** Thrown at a syntax error, or at a form that only the YAML library reads. */
export class UnusualForm extends Error {
  readonly at: number;

  constructor(at: number) {
    super('The YAML has an error or an unusual form.');
    this.at = at;
  }
}

const PLAIN_START = /[^ \t\n[\]{},#&*!|>'"%@`?:\uFEFF-]|[?:-][^ \t\n[\]{},]/y;
const PLAIN_STOP = /:(?=[ \t\n])|#(?<=[ \t]#)|\n/g;
const PLAIN_STOP_IN_FLOW = /:(?=[ \t\n,[\]{}])|#(?<=[ \t]#)|[\n,[\]{}]/g;
const BLOCK_HEADER = /([|>])(?:([+-])([1-9])?|([1-9])([+-])?)?(?:[ \t]+(?:#[^\n]*)?)?(?=\n)/y;
/** The line ends between two lines of a folded scalar that both start at its margin. */
const FOLD = /\n(?<=(?:^|\n)[^ \t\n][^\n]*\n)(\n*)(?=[^ \t\n])/g;

/**
 * Reads the scalars of a document that ends with a line end, and steps over the space between them. In each method,
 * `margin` is the indentation of the block map or list around the value, or -1 if there is none.
 */
export class Scanner {
  readonly source: string;
  at: number;
  /** The indentation of the line that `nextLine` went to, or -1 at the end of the document. */
  indent = 0;

  constructor(source: string, at: number) {
    this.source = source;
    this.at = at;
  }

  get next(): string | undefined {
    return this.source[this.at];
  }

  unusual(): never {
    throw new UnusualForm(this.at);
  }

  /** Whether this sign is next, with a space or a line end after it. */
  isAt(sign: string): boolean {
    return this.source[this.at] === sign && isWhite(this.source[this.at + 1]);
  }

  skipSpaces(): void {
    while (this.next === ' ' || this.next === '\t') this.at++;
  }

  /** Steps over spaces and a comment, and returns whether the line ends there. */
  endsLine(): boolean {
    this.skipSpaces();
    const isComment = this.next === '#' && (this.at === 0 || isWhite(this.source[this.at - 1]));
    if (isComment) this.at = this.source.indexOf('\n', this.at);
    return this.next === '\n';
  }

  /** Goes from the end of a line to the next thing that is not a comment. */
  nextLine(inFlow = false): void {
    if (!this.endsLine()) this.unusual();
    this.at++;
    this.firstContent(inFlow);
  }

  /** The same from the start of a line. Only within brackets may a tab stand before the line's content. */
  firstContent(inFlow = false): void {
    for (; ; this.at++) {
      const lineStart = this.at;
      while (this.next === ' ') this.at++;
      this.indent = this.next === undefined ? -1 : this.at - lineStart;
      const hasTab = this.next === '\t';
      if (!this.endsLine()) return hasTab && !inFlow ? this.unusual() : undefined;
    }
  }

  /** A plain or quoted scalar. */
  scalar(margin: number, inFlow: boolean): ScalarNode {
    if (this.next === '"' || this.next === "'") return this.quoted(margin);
    if (!this.source.startsWith('!!str ', this.at)) return this.plain(margin, inFlow);
    this.at += '!!str '.length;
    return this.next === '!' ? this.unusual() : { ...this.scalar(margin, inFlow), tag: STRING_TAG };
  }

  /** The value that is left out after a colon or a dash. */
  nothing(): ScalarNode {
    return { kind: 'plain', start: this.at, end: this.at, text: '' };
  }

  /** A JSON object or array as one text, if one is next. */
  json(margin: number): ScalarNode | undefined {
    if (this.next !== '{' && this.next !== '[') return undefined;
    const [start, end] = [this.at, new JsonExtent().endIn(this.source, this.at)];
    const text = this.source.slice(start, end);
    // The closing bracket may stand at the margin.
    if (end < 0 || !isIndented(text.slice(0, -1), margin) || !isJson(text)) return undefined;
    this.at = end;
    return { kind: 'quoted', start, end, text };
  }

  /** A scalar that starts with `|` or `>`. One of over `mostChars`, without its line ends, is refused unread. */
  block(margin: number, mostChars: number): ScalarNode {
    const { source, at: start } = this;
    BLOCK_HEADER.lastIndex = start;
    const [header, style, chomp1, digit1, digit2, chomp2] = BLOCK_HEADER.exec(source) ?? this.unusual();
    const [chomp, digit] = [chomp1 ?? chomp2, digit1 ?? digit2];
    const from = start + header.length;
    // Finds the first line with content, and the most spaces on any line up to it.
    let [first, widest] = [from, 0];
    for (this.at = from; this.next === '\n' || this.next === ' '; this.at++) {
      if (this.next === '\n') first = this.at + 1;
      widest = Math.max(widest, this.at + 1 - first);
    }
    const indent = digit ? margin + Number(digit) : this.at - first;
    if (margin < 0 || indent <= margin || this.at - first < Math.max(indent, widest) || !this.next) this.unusual();

    const end = lessIndented(source, from, indent) ?? source.length - 1;
    // A line that is indented with a tab may be meant as part of the text, even if it looks like a comment.
    if (/^ *\t/.test(source.slice(end + 1, end + 1 + indent))) throw new UnusualForm(end + 1);
    const typed = source.slice(from + 1, end + 1);
    if (typed.length > mostChars && typed.length - (indent + 1) * countOf('\n', typed) > mostChars) {
      throw new Misread({ start, end: from }, PAST_LIMIT.frameBytes);
    }
    const lines = unindent(typed, indent);
    let length = lines.length;
    while (lines[length - 1] === '\n') length--;
    // The library counts a last line of spaces by other rules if the indentation is given.
    if (digit && lines[length - 1] === ' ') this.unusual();
    let text = lines.slice(0, chomp === '+' ? undefined : chomp === '-' ? length : length + 1);
    if (style === '>') text = replaceEach(text, FOLD, ([, empty]) => empty || ' ');
    this.at = end;
    return { kind: 'quoted', start, end: end + 1, text };
  }

  private plain(margin: number, inFlow: boolean): ScalarNode {
    const { source, at: start } = this;
    const stop = inFlow ? PLAIN_STOP_IN_FLOW : PLAIN_STOP;
    PLAIN_START.lastIndex = start;
    if (!PLAIN_START.test(source)) this.unusual();
    for (let line = start; ;) {
      stop.lastIndex = line;
      stop.test(source);
      const stopsAt = stop.lastIndex - 1;
      if (stopsAt === line) this.unusual();
      for (this.at = stopsAt; isWhite(source[this.at - 1]);) this.at--;
      const continuation = source[stopsAt] === '\n' ? this.continuation(stopsAt, margin, inFlow) : undefined;
      if (continuation === undefined) {
        const typed = source.slice(start, this.at);
        return { kind: 'plain', start, end: this.at, text: line === start ? typed : this.resolve('scalar', typed) };
      }
      line = continuation;
    }
  }

  /** Where a plain scalar goes on after this line end, if it does. */
  private continuation(lineEnd: number, margin: number, inFlow: boolean): number | undefined {
    const { source } = this;
    let at = lineEnd;
    for (; source[at] === '\n' || source[at] === ' '; at++) if (source[at] === '\n') lineEnd = at;
    const next = source[at];
    if (next === undefined || next === '#' || next === '\t' || at - lineEnd - 1 <= margin) return undefined;
    return inFlow && ',]}'.includes(next) ? undefined : at;
  }

  private quoted(margin: number): ScalarNode {
    const { source, at: start } = this;
    const isSingle = this.next === "'";
    let end = isSingle ? source.indexOf("'", start + 1) + 1 : endOfString(source, start);
    while (isSingle && end > 0 && source[end] === "'") end = source.indexOf("'", end + 1) + 1;
    const typed = source.slice(start, end);
    if (end <= 0 || !isIndented(typed, margin)) this.unusual();
    const text = isSingle ? this.singleQuoted(typed) : this.doubleQuoted(typed);
    this.at = end;
    return { kind: 'quoted', start, end, text };
  }

  private singleQuoted(typed: string): string {
    if (typed.includes('\n')) return this.resolve('single-quoted-scalar', typed);
    return replaceEach(typed.slice(1, -1), /''/g, "'");
  }

  private doubleQuoted(typed: string): string {
    try {
      return JSON.parse(typed) as string;
    } catch {
      // YAML has more escapes than JSON, and lets a string span lines.
      return this.resolve('double-quoted-scalar', typed);
    }
  }

  /** Has the library fold a scalar's lines and read its escapes. */
  private resolve(type: 'scalar' | 'single-quoted-scalar' | 'double-quoted-scalar', source: string): string {
    return CST.resolveAsScalar({ type, source, offset: 0, indent: 0 }, true, () => this.unusual()).value;
  }
}

const isWhite = (character: string | undefined): boolean =>
  character === ' ' || character === '\n' || character === '\t';

/** Whether each line after the first is empty, or starts to the right of the margin. */
function isIndented(text: string, margin: number): boolean {
  return margin < 0 || !text.includes('\n') || lessIndented(text, 0, margin + 1) === undefined;
}

const LESS_INDENTED = new Map<number, RegExp>();

/** The line end before the next line that has content and less than this indentation. */
function lessIndented(text: string, from: number, indent: number): number | undefined {
  const pattern = LESS_INDENTED.get(indent) ?? new RegExp(`\\n {0,${indent - 1}}[^ \\n]`, 'g');
  LESS_INDENTED.set(indent, pattern);
  pattern.lastIndex = from;
  return pattern.exec(text)?.index;
}

const [LF, SPACE] = [10, 32];

/** Works on bytes, since a string for each line would take many times the size of a text of short lines. */
function unindent(lines: string, indent: number): string {
  const bytes = Buffer.from(lines);
  let length = 0;
  for (let at = 0, skipped = 0; at < bytes.length; at++) {
    const byte = bytes[at]!;
    if (byte === SPACE && skipped++ < indent) continue;
    if (byte === LF) skipped = 0;
    bytes[length++] = byte;
  }
  return bytes.toString('utf8', 0, length);
}
