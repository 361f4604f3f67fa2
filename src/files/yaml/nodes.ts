// The structure of one YAML document. Every scalar is the text that was typed; `typeOfPlain` decides which are numbers.

export interface Span {
  start: number;
  end: number;
}

interface Marks {
  /** Set if the node has an anchor or is an alias. */
  anchored?: boolean;
  tag?: string;
}

/** A block scalar counts as quoted. */
export type ScalarNode = Span & Marks & { kind: 'plain' | 'quoted'; text: string };
export type MapNode = Span & Marks & { kind: 'map'; flow: boolean; items: Iterable<Pair> };
export type ListNode = Span & Marks & { kind: 'list'; flow: boolean; items: Iterable<YamlNode> };
export type YamlNode = ScalarNode | MapNode | ListNode;

/** The value is null if the key has no colon, as in `{ a }`. */
export interface Pair {
  key: YamlNode;
  value: YamlNode | null;
}

export const STRING_TAG = 'tag:yaml.org,2002:str';

/** Something in a document that cannot be read, and its place. */
export class Misread extends Error {
  readonly span: Span;

  constructor(span: Span, message: string) {
    super(message);
    this.span = span;
  }
}
