import { compile, JSONPathQuery, jsonpath, type JSONValue } from 'json-p3';
import { messageOf } from '../../jms/errors';

// Finds and changes values in the text of a JSON document. Parsing and printing it again would round large integers,
// drop a decimal's zeros and reorder numeric keys.

/** Where a value lies in the text. */
interface Span {
  /** The start of the value's key, or of the value if it has no key. */
  memberStart: number;
  start: number;
  end: number;
  /** An object's or array's members, by key or index. Of equal keys the last counts, as for most parsers. */
  members?: Map<string | number, Span>;
}

export interface JsonChange {
  text: string;
  /** The JSON text of each value that the path selected, before and after. */
  values: { before: string | undefined; after: string | undefined }[];
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[^\s{}[\],:"]+/g;

/** Reads a JSONPath. The leading `$.` may be left out. */
export function parsePath(typed: string): JSONPathQuery {
  const path = typed.trim();
  if (!path) throw new Error('Name a field, as in customer.country or items[0].sku.');
  try {
    return compile(/^\$($|[.[])/.test(path) ? path : `$${/^[.[]/.test(path) ? '' : '.'}${path}`);
  } catch (error) {
    throw new Error(`Write a field as customer.country, items[0].sku or ['unit price']: ${messageOf(error)}.`, {
      cause: error,
    });
  }
}

/** The key that a path ends in, if it ends in exactly one. */
export function lastKeyOf({ environment, segments }: JSONPathQuery): string | undefined {
  const selector = segments.at(-1)?.selectors[0];
  const isSingle = new JSONPathQuery(environment, segments.slice(-1)).singularQuery();
  return isSingle && selector instanceof jsonpath.selectors.NameSelector ? selector.name : undefined;
}

/** The JSON text of each value that the path selects. Throws if the text is not JSON. */
export function selectJson(text: string, path: JSONPathQuery): string[] {
  return select(text, path).map(({ start, end }) => text.slice(start, end));
}

/** Sets each value that the path selects. If the path ends in a key, objects that lack the key get it. */
export function setJson(text: string, path: JSONPathQuery, valueFor: (old: string | undefined) => string): JsonChange {
  const key = lastKeyOf(path);
  const replace = ({ start, end }: Span): Edit => {
    const before = text.slice(start, end);
    const after = valueFor(before);
    return { start, end, insert: after, before, after };
  };
  if (key === undefined) return edited(text, select(text, path).map(replace));

  const parents = select(text, new JSONPathQuery(path.environment, path.segments.slice(0, -1)));
  const objects = [...new Set(parents)].filter(({ start }) => text[start] === '{');
  return edited(
    text,
    objects.map(({ start, members }) => {
      const existing = members!.get(key);
      if (existing) return replace(existing);
      const after = valueFor(undefined);
      const at = [...members!.values()].reduce((last, { end }) => Math.max(last, end), start + 1);
      const insert = `${members!.size > 0 ? ',' : ''}${JSON.stringify(key)}:${after}`;
      return { start: at, end: at, insert, before: undefined, after };
    }),
  );
}

/** Removes each value that the path selects, with its key and one comma. */
export function removeJson(text: string, path: JSONPathQuery): JsonChange {
  if (path.segments.length === 0) throw new Error('The whole body cannot be removed.');
  const spans = outermost(select(text, path));
  let result = text;
  // Working from the end keeps the earlier positions valid.
  for (const { memberStart, end } of spans.toReversed()) {
    const [head, tail] = [result.slice(0, memberStart), result.slice(end)];
    const nextComma = /^\s*,\s*/.exec(tail)?.[0];
    if (nextComma) result = head + tail.slice(nextComma.length);
    else result = (head.trimEnd().endsWith(',') ? head.trimEnd().slice(0, -1) : head) + tail;
  }
  return {
    text: result,
    values: spans.map(({ start, end }) => ({ before: text.slice(start, end), after: undefined })),
  };
}

type Edit = { start: number; end: number; insert: string } & JsonChange['values'][number];

function edited(text: string, wanted: Edit[]): JsonChange {
  const edits = outermost(wanted);
  let [result, at] = ['', 0];
  for (const { start, end, insert } of edits) [result, at] = [result + text.slice(at, start) + insert, end];
  return { text: result + text.slice(at), values: edits.map(({ before, after }) => ({ before, after })) };
}

/** Puts ranges in the order of the text, and drops any that lies within another. */
function outermost<Range extends { start: number; end: number }>(ranges: Range[]): Range[] {
  const kept: Range[] = [];
  for (const range of ranges.toSorted((a, b) => a.start - b.start)) {
    if (range.start >= (kept.at(-1)?.end ?? 0)) kept.push(range);
  }
  return kept;
}

function select(text: string, path: JSONPathQuery): Span[] {
  let document: JSONValue;
  try {
    document = JSON.parse(text.replace(/^\uFEFF/, '')) as JSONValue;
  } catch {
    throw new Error('Its body is not JSON.');
  }
  const root = spansOf(text);
  return path
    .query(document)
    .locations()
    .map((location) => location.reduce<Span>((span, step) => span.members!.get(step)!, root));
}

/** The text must be valid JSON. */
function spansOf(text: string): Span {
  const top: Span = { memberStart: 0, start: -1, end: text.length, members: new Map() };
  const open = [top];
  let key: RegExpExecArray | undefined;
  for (const token of text.matchAll(TOKEN)) {
    const [{ index: start, 0: word }, parent] = [token, open.at(-1)!];
    if (word === '}' || word === ']') {
      open.pop()!.end = start + 1;
    } else if (text[parent.start] === '{' && !key) {
      key = token;
    } else {
      const span: Span = { memberStart: key?.index ?? start, start, end: start + word.length };
      parent.members!.set(key ? (JSON.parse(key[0]) as string) : parent.members!.size, span);
      key = undefined;
      if (word === '{' || word === '[') open.push(Object.assign(span, { members: new Map() }));
    }
  }
  return top.members!.get(0)!;
}
