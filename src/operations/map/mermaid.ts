import { type MapLink, type MapNode, STATUS_WORDS, type SystemMap } from './system-map';

const SHAPES: Record<MapNode['kind'], [open: string, close: string]> = {
  application: ['[', ']'],
  queue: ['([', '])'],
  topic: ['{{', '}}'],
  unknown: ['(', ')'],
};

export const LINK_WORDS: Partial<Record<MapLink['kind'], string>> = {
  forwards: 'forwards',
  'dead-letters': 'dead letters',
  matches: 'matches',
};

/** A Mermaid flowchart. It has no counts, which would be out of date in a document. */
export function toMermaid({ nodes, links }: SystemMap): string {
  const ids = new Map(nodes.map(({ id }, index) => [id, `n${index + 1}`]));
  const boxes = nodes.map(
    ({ id, kind, name }) => `${ids.get(id)}${SHAPES[kind][0]}"${asText(name)}"${SHAPES[kind][1]}`,
  );
  const arrows = links.map(({ from, to, kind, status }) => {
    const isMismatch = status === 'never-seen' || status === 'not-in-code';
    const label = [LINK_WORDS[kind], isMismatch && STATUS_WORDS[status]].filter(Boolean).join(', ');
    return `${ids.get(from)} ${status === 'never-seen' ? '-.->' : '-->'}${label && `|${label}|`} ${ids.get(to)}`;
  });
  return ['flowchart LR', ...[...boxes, ...arrows].map((line) => `  ${line}`), ''].join('\n');
}

/**
 * Mermaid reads Markdown, HTML and directives even between quotes, so all but words are written as its entity codes.
 * It also takes any line with "direction LR" in it for a statement.
 */
function asText(name: string): string {
  return name.replace(/([\p{L}\p{N}]+(?:(?:[._-]|(?<!direction) )[\p{L}\p{N}]+)*)|./gsu, (char, words?: string) =>
    words === undefined ? `#${char.codePointAt(0)};` : words,
  );
}
