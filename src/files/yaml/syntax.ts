import { type Document, isAlias, isMap, isScalar, type ParsedNode, parseDocument } from 'yaml';
import { MiB, PAST_LIMIT } from '../../jms/limits';
import { Misread, type YamlNode } from './nodes';
import { UnusualForm } from './scanner';
import { readUsualForms } from './usual-forms';

/** The library can need 500 times a document's size in memory. */
const LIBRARY_CHARS = MiB;

export const QUOTE_IT = 'Put the value in quotes.';
const SYNTAX_HINTS: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: 'Line up the keys, and put a value that holds ": " in quotes.',
  MULTILINE_IMPLICIT_KEY: 'Each key needs a colon and a space after it.',
  BAD_DQ_ESCAPE: 'Use single quotes around text with backslashes.',
  BAD_SCALAR_START: QUOTE_IT,
  UNEXPECTED_TOKEN: 'Put a value with { } [ ] or quotes in it in single quotes.',
  TAB_AS_INDENT: 'Indent with spaces.',
};

/** The structure of one document. Throws a `Misread` for a syntax error. */
export function nodesOf(source: string): YamlNode | null {
  try {
    return readUsualForms(source);
  } catch (error) {
    if (!(error instanceof UnusualForm)) throw error;
    if (source.length <= LIBRARY_CHARS) return readAnyForm(source);
    throw new Misread(
      { start: error.at, end: error.at + 1 },
      `The YAML has an error here, or a rare form that a message of over ${LIBRARY_CHARS / MiB} MiB may not use. ` +
        'Line up the keys with spaces, and put the value in quotes.',
    );
  }
}

export function readAnyForm(source: string): YamlNode | null {
  const { contents, errors } = parseYaml(source);
  // The first syntax error causes most of the others.
  const [error] = errors;
  if (!error) return contents && nodeOf(contents);
  const message = `${error.message}. ${SYNTAX_HINTS[error.code] ?? ''}`.trim();
  const [start, end] = error.pos;
  throw new Misread({ start, end }, error.code === 'RESOURCE_EXHAUSTION' ? PAST_LIMIT.nesting : message);
}

export function parseYaml(source: string): Document.Parsed {
  return parseDocument(source, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
}

function nodeOf(node: ParsedNode): YamlNode {
  const [start, end] = node.range;
  if (isAlias(node)) return { kind: 'quoted', start, end, text: '', anchored: true };
  const common = { start, end, anchored: Boolean(node.anchor), tag: node.tag };
  if (isScalar(node)) {
    return { ...common, kind: node.type === 'PLAIN' ? 'plain' : 'quoted', text: String(node.value ?? '') };
  }
  const flow = node.flow ?? false;
  if (!isMap(node)) return { ...common, kind: 'list', flow, items: node.items.map(nodeOf) };
  const items = node.items.map(({ key, value }) => ({ key: nodeOf(key), value: value && nodeOf(value) }));
  return { ...common, kind: 'map', flow, items };
}
