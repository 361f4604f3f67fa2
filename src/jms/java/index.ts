import { messageOf } from '../errors';
import { formatValue } from '../values';
import { startOf } from '../wording';
import { asText, type Collection, collectionOf } from './library';
import type { JavaNode, JavaView } from './node';
import { type JavaArray, type JavaObject, type JavaValue, ObjectStream } from './stream';

export type { JavaNode, JavaView };

/** Limits on the size of one tree. A few bytes can describe a huge tree, since objects may be shared. */
const SHOWN = { nodes: 10_000, characters: 2_000_000, depth: 50, items: 1000, text: 10_000 };

/** Reads an ObjectMessage's body as data. Nothing in it is executed, and this never throws. */
export function readJavaObject(bytes: Uint8Array): JavaView {
  if (bytes.length === 0) return { className: undefined, problem: 'The message holds no object.' };
  const stream = new ObjectStream(bytes);
  try {
    const root = new Tree().node('', stream.read());
    return { className: root.type, root };
  } catch (error) {
    return { className: stream.firstClassName && sourceName(stream.firstClassName), problem: messageOf(error) };
  }
}

type Child = [name: string, value: JavaValue];

class Tree {
  private nodes = 0;
  private characters = 0;
  private readonly ancestors = new Set<JavaValue>();
  private readonly contents = new Map<JavaValue, Contents>();

  node(name: string, value: JavaValue): JavaNode {
    this.nodes++;
    if (value.type !== 'object' && value.type !== 'array') return this.line({ name, ...leafOf(value) });
    const contents =
      this.contents.get(value) ?? (value.type === 'array' ? arrayContents(value) : objectContents(value));
    this.contents.set(value, contents);
    const { type, text, children, count } = contents;
    if (count === 0) return this.line({ name, type, text });
    if (this.ancestors.has(value)) return this.line({ name, type, text: '(refers back to an object above)' });
    if (this.ancestors.size === SHOWN.depth) return this.line({ name, type, text: '(nested too deep to show)' });

    const node = { ...this.line({ name, type, text }), children: [] as JavaNode[] };
    this.ancestors.add(value);
    for (const child of children) {
      if (this.nodes >= SHOWN.nodes || this.characters >= SHOWN.characters) break;
      node.children.push(this.node(...child));
    }
    this.ancestors.delete(value);
    const left = count - node.children.length;
    if (left > 0) node.children.push({ name: '…', type: '', text: `${left} more not shown` });
    return node;
  }

  private line({ name, type, text }: JavaNode): JavaNode {
    const line = {
      name: cutAndCount(name),
      type: cutAndCount(type),
      ...(text !== undefined && { text: cutAndCount(text) }),
    };
    this.characters += line.name.length + line.type.length + (line.text?.length ?? 0);
    return line;
  }
}

function cutAndCount(text: string): string {
  return text.length > SHOWN.text ? `${startOf(text, SHOWN.text)}… (${text.length} characters)` : text;
}

function leafOf(value: Exclude<JavaValue, JavaObject | JavaArray>): { type: string; text: string } {
  if ('className' in value) return { type: value.className, text: sourceName(value.name) };
  if (value.type === 'null') return { type: '', text: 'null' };
  if (value.type !== 'bytes') {
    return { type: value.type === 'string' ? 'java.lang.String' : value.type, text: formatValue(value) };
  }
  const { length } = value.value;
  const hex = formatValue({ type: 'bytes', value: value.value.subarray(0, SHOWN.items) }).replace(/..(?=.)/g, '$& ');
  return { type: 'byte[]', text: length > SHOWN.items ? `${hex} … (${length} bytes)` : hex };
}

interface Contents {
  type: string;
  text?: string;
  /** The children that are shown, which may be fewer than `count`. */
  children: Child[];
  count: number;
}

function arrayContents({ className, items, length }: JavaArray): Contents {
  const { children } = collectionContents({ kind: 'List', items });
  return { type: sourceName(className), text: counted(length, 'item', 'items'), children, count: length };
}

function objectContents(object: JavaObject): Contents {
  const single = asText(object);
  if (single) return { ...single, children: [], count: 0 };
  let collection: Collection | undefined;
  const own: Child[] = [];
  for (const part of object.parts) {
    // Below a collection, the JDK's subclasses hold only tuning such as a load factor.
    if (collection && part.className.startsWith('java.util.')) continue;
    const found = collection ? undefined : collectionOf(part);
    collection ??= found;
    if (found) continue;
    for (const field of part.fields) own.push(field);
    for (const [index, value] of part.objects.entries()) own.push([`(written object ${index + 1})`, value]);
    if (part.data.length > 0) own.push(['(written data)', { type: 'bytes', value: Buffer.concat(part.data) }]);
  }
  const { text, children = [], count = 0 } = collection ? collectionContents(collection) : {};
  const type =
    collection && object.className === 'java.util.CollSer' ? `java.util.${collection.kind}` : object.className;
  return { type, text, children: own.concat(children), count: own.length + count };
}

function collectionContents({ kind, items }: Collection): Omit<Contents, 'type'> {
  const count = kind === 'Map' ? Math.floor(items.length / 2) : items.length;
  const children = Array.from({ length: Math.min(count, SHOWN.items) }, (_, index): Child =>
    kind === 'Map' ? entryOf(index, items[2 * index]!, items[2 * index + 1]!) : [`[${index}]`, items[index]!],
  );
  return {
    text: kind === 'Map' ? counted(count, 'entry', 'entries') : counted(count, 'item', 'items'),
    children,
    count,
  };
}

/** A map entry. A simple key becomes the name of its value; any other key is shown beside the value. */
function entryOf(index: number, key: JavaValue, value: JavaValue): Child {
  const name = key.type === 'object' ? asText(key) : key.type === 'array' ? undefined : leafOf(key);
  if (name) return [name.text, value];
  const className = 'java.util.Map.Entry';
  const fields = new Map(Object.entries({ key, value }));
  return [`[${index}]`, { type: 'object', className, parts: [{ className, fields, objects: [], data: [] }] }];
}

const counted = (count: number, one: string, many: string): string => `${count} ${count === 1 ? one : many}`;

const PRIMITIVES: Record<string, string> = {
  Z: 'boolean',
  B: 'byte',
  C: 'char',
  S: 'short',
  I: 'int',
  J: 'long',
  F: 'float',
  D: 'double',
};

/** `[[I` is `int[][]`. */
function sourceName(className: string): string {
  const [, brackets, code = '', name] = /^(\[+)(.)([^;]*)/s.exec(className) ?? [];
  return brackets ? `${PRIMITIVES[code] ?? name}${'[]'.repeat(brackets.length)}` : className;
}
