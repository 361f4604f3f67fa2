import type { MapLink, SystemMap } from './system-map';

export interface MapFilter {
  /** A part of a name, in any case. */
  text?: string | undefined;
  status?: 'never-seen' | 'not-in-code' | undefined;
  /** The id of the node whose neighbours are shown. */
  around?: string | undefined;
}

export const hasName = ({ name }: { name: string }, text: string): boolean =>
  name.toLowerCase().includes(text.trim().toLowerCase());

/** The part of a map that passes each part of the filter. A node that passes brings along what it is linked to. */
export function filterMap(map: SystemMap, { text = '', status, around }: MapFilter): SystemMap {
  let shown = map;
  if (map.nodes.some(({ id }) => id === around)) shown = part(map, [around!], linksAround(map, around!));
  if (status) {
    const ids = shown.nodes.filter((node) => node.status === status).map(({ id }) => id);
    const links = shown.links.filter((link) => link.status === status);
    shown = part(shown, ids, links);
  }
  if (text.trim()) {
    const ids = new Set(shown.nodes.filter((node) => hasName(node, text)).map(({ id }) => id));
    const links = shown.links.filter(({ from, to }) => ids.has(from) || ids.has(to));
    shown = part(shown, ids, links);
  }
  return shown;
}

function part({ nodes }: SystemMap, ids: Iterable<string>, links: MapLink[]): SystemMap {
  const kept = new Set([...ids, ...links.flatMap(({ from, to }) => [from, to])]);
  return { nodes: nodes.filter(({ id }) => kept.has(id)), links };
}

/** The links that lead to and from a node, through destinations and as far as the next applications. */
function linksAround({ nodes, links }: SystemMap, id: string): MapLink[] {
  const applications = new Set(nodes.filter(({ kind }) => kind === 'application').map((node) => node.id));
  const found = new Set<MapLink>();
  for (const [near, far] of [['from', 'to'] as const, ['to', 'from'] as const]) {
    const linksAt = Map.groupBy(links, (link) => link[near]);
    const reached = new Set([id]);
    for (const each of reached) {
      for (const link of linksAt.get(each) ?? []) {
        found.add(link);
        if (!applications.has(link[far])) reached.add(link[far]);
      }
    }
  }
  return links.filter((link) => found.has(link));
}
