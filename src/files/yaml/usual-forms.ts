import { limits, PAST_LIMIT } from '../../jms/limits';
import { type Key, keyOf } from './keys';
import { type ListNode, type MapNode, Misread, type Pair, type ScalarNode, type YamlNode } from './nodes';
import { Scanner } from './scanner';

// Reads the YAML that people and programs write, in a tenth of the library's time and memory. At a syntax error,
// an anchor or the like it throws `UnusualForm`, and leaves the text to the library. A test compares the two.

/** A nested value is two collections: its type, and its entries. */
const MAX_DEPTH = 2 * limits.nesting + 3;
/** The rows of a longer body or of more properties are read again when they are needed, instead of being kept. */
const KEPT_ROWS = 10_000;
/** YAML looks only this far ahead for a key's colon. */
const LONGEST_KEY = 1024;

export function readUsualForms(source: string): YamlNode {
  return new Collections(source, 0).document();
}

/** `depth` is the number of collections around a value. A block value ends at the next line that has content. */
class Collections extends Scanner {
  private entries = 0;

  document(): YamlNode {
    this.firstContent();
    if (/^%YAML 1\.2\n---[ \n]/.test(this.source.slice(this.at, this.at + 14))) this.at += '%YAML 1.2\n'.length;
    if (this.indent === 0 && /^---[ \t\n]/.test(this.source.slice(this.at, this.at + 4))) {
      this.at += '---'.length;
      if (this.endsLine()) this.nextLine();
      else if (this.next !== '{') this.unusual();
    }
    if (this.source.startsWith('...', this.at)) this.unusual();
    const node = this.blockNode(-1, 0);
    return this.indent < 0 ? node : this.unusual();
  }

  /** A value at the start of a line or after a dash, where a block map or list may begin. */
  private blockNode(margin: number, depth: number, field?: Key): YamlNode {
    const start = this.at;
    const column = start === 0 ? 0 : start - this.source.lastIndexOf('\n', start - 1) - 1;
    if (this.isAt('-')) return this.list(false, depth, (reader) => reader.blockItems(column, depth + 1));
    if (!this.isAt('?')) {
      const node = this.inline(margin, depth, field);
      this.skipSpaces();
      if (!this.isAt(':')) return (this.nextLine(), node);
      this.at = start;
    }
    return this.map(false, depth, (reader) => reader.blockPairs(column, depth + 1));
  }

  /** The value after a colon or a dash. */
  private blockValue(margin: number, depth: number, after: ':' | '-', field?: Key): YamlNode {
    const hasTab = this.source[++this.at] === '\t';
    this.skipSpaces();
    if (this.next === '\n' || this.next === '#') {
      const nothing = this.nothing();
      this.nextLine();
      // A list may stand at the margin of its key.
      const follows = this.indent > margin || (after === ':' && this.indent === margin && this.isAt('-'));
      return follows ? this.blockNode(margin, depth, field) : nothing;
    }
    if (after === '-')
      return hasTab || this.source[this.at - 1] === '\t' ? this.unusual() : this.blockNode(margin, depth);
    const node = this.inline(margin, depth, field);
    this.nextLine();
    return node;
  }

  private *blockPairs(margin: number, depth: number): Generator<Pair> {
    do {
      const key = this.isAt('?') ? this.longKey(margin) : this.key(this.scalar(margin, false));
      if (!this.isAt(':')) this.unusual();
      yield { key, value: this.blockValue(margin, depth, ':', fieldOf(key, depth)) };
    } while (this.indent === margin);
    if (this.indent > margin) this.unusual();
  }

  private *blockItems(margin: number, depth: number): Generator<YamlNode> {
    do yield this.blockValue(margin, depth, '-');
    while (this.indent === margin && this.isAt('-'));
    if (this.indent > margin) this.unusual();
  }

  /** Checks that a scalar can be a key, and goes on to its colon. */
  private key(node: YamlNode): ScalarNode {
    this.skipSpaces();
    const isShort = this.at - node.start < LONGEST_KEY && !this.source.slice(node.start, node.end).includes('\n');
    return isShort && 'text' in node && !node.tag ? node : this.unusual();
  }

  /** `? name`, with the colon on the next line. */
  private longKey(margin: number): ScalarNode {
    this.at++;
    this.skipSpaces();
    const key = this.scalar(margin, false);
    this.nextLine();
    return this.indent === margin ? key : this.unusual();
  }

  private inline(margin: number, depth: number, field: Key | undefined): YamlNode {
    if (this.next === '|' || this.next === '>') return this.block(margin, mostCharsOf(field));
    return (isText(field) && this.json(margin)) || this.flowNode(margin, depth, false);
  }

  private flowNode(margin: number, depth: number, inFlow: boolean): YamlNode {
    if (this.next === '{') return this.map(true, depth, (reader) => reader.flowPairs(margin, depth + 1, inFlow));
    if (this.next === '[') return this.list(true, depth, (reader) => reader.flowItems(margin, depth + 1, inFlow));
    return this.scalar(margin, inFlow);
  }

  private *flowPairs(margin: number, depth: number, isInner: boolean): Generator<Pair> {
    for (let isFirst = true; this.nextInFlow('}', isFirst, margin, isInner); isFirst = false) {
      yield this.flowPair(this.key(this.scalar(margin, true)), margin, depth);
    }
  }

  private *flowItems(margin: number, depth: number, isInner: boolean): Generator<YamlNode> {
    for (let isFirst = true; this.nextInFlow(']', isFirst, margin, isInner); isFirst = false) {
      const node = this.flowNode(margin, depth, true);
      this.skipSpaces();
      // `[long: 5]` is short for `[{ long: 5 }]`.
      const items = this.next === ':' && [this.flowPair(this.key(node), margin, depth + 1)];
      yield items ? { kind: 'map', start: node.start, end: this.at, flow: true, items } : node;
    }
  }

  private flowPair(key: ScalarNode, margin: number, depth: number): Pair {
    if (this.source[this.at] !== ':') return { key, value: null };
    this.at++;
    this.skipSpaces();
    if (this.next === ',' || this.next === '}') return { key, value: this.nothing() };
    this.skipInFlow(margin, true);
    return { key, value: (isText(fieldOf(key, depth)) && this.json(margin)) || this.flowNode(margin, depth, true) };
  }

  /** Steps over the opening bracket or a comma. Returns false after the closing bracket. */
  private nextInFlow(closing: string, isFirst: boolean, margin: number, isInner: boolean): boolean {
    if (!isFirst) this.skipInFlow(margin, isInner);
    if (isFirst || this.next === ',') {
      this.at++;
      this.skipInFlow(margin, isInner);
      if (this.next !== closing) return true;
    }
    if (this.next !== closing) this.unusual();
    this.at++;
    return false;
  }

  private skipInFlow(margin: number, isInner: boolean): void {
    if (!this.endsLine()) return;
    this.nextLine(true);
    const mayStandAtMargin = !isInner && (this.next === '}' || this.next === ']');
    if (this.indent < 0 || this.indent < (mayStandAtMargin ? margin : margin + 1)) this.unusual();
  }

  private map(flow: boolean, depth: number, read: (reader: Collections) => Iterable<Pair>): MapNode {
    const start = this.at;
    const { items, last } = this.collect(depth, read);
    return { kind: 'map', start, end: flow ? this.at : last!.value!.end, flow, items };
  }

  private list(flow: boolean, depth: number, read: (reader: Collections) => Iterable<YamlNode>): ListNode {
    const start = this.at;
    const { items, last } = this.collect(depth, read);
    return { kind: 'list', start, end: flow ? this.at : last!.end, flow, items };
  }

  /** Stops early where a limit is passed for certain. `toMessage` counts exactly. */
  private collect<T>(depth: number, read: (reader: Collections) => Iterable<T>): { items: Iterable<T>; last?: T } {
    const { source, at: start } = this;
    if (depth > MAX_DEPTH) throw new Misread({ start, end: start + 1 }, PAST_LIMIT.nesting);
    const kept: T[] = [];
    let count = 0;
    let last: T | undefined;
    for (last of read(this)) {
      // A value's type, as in `{ long: 5 }`, is no entry. The properties and the body each have the whole limit.
      if (++count > 1 || depth % 2 === 1) this.entries++;
      if (count > limits.entries || this.entries > 2 * limits.entries + KEPT_ROWS) {
        throw new Misread({ start, end: start + 1 }, PAST_LIMIT.entries);
      }
      if (depth !== 1 || count <= KEPT_ROWS) kept.push(last);
    }
    if (kept.length === count) return { items: kept, last };
    return { items: { [Symbol.iterator]: () => read(new Collections(source, start))[Symbol.iterator]() }, last };
  }
}

/** The key of a message that this is, if it stands at the top. */
const fieldOf = ({ text }: ScalarNode, depth: number): Key | undefined => (depth === 1 ? keyOf(text) : undefined);

/** JSON pasted as a body is also YAML, but is meant as text. */
const isText = (field: Key | undefined): boolean => field === 'text' || field === 'bytesText';

/** Base64 takes four characters for three bytes, and hex with spaces three for one. */
function mostCharsOf(field: Key | undefined): number {
  return limits.frameBytes * (isText(field) ? 1 : field === 'bytesBase64' || field === 'object' ? 1.34 : 3);
}
