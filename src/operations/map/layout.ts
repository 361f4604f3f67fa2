import { Graph, layout } from '@dagrejs/dagre';
import { BOX, LABEL, type MapLayout, type MapOutline, type Point } from './outline';

const GAP = { boxes: 12, columns: 44, groups: 28 };
const MARGIN = 20;
/** The groups are arranged to fill a picture of about a window's proportions. */
const WIDTH_TO_HEIGHT = 1.8;

/** Lays a map out from left to right. It can take seconds, so the editor runs it in a thread of its own. */
export function layOut(outline: MapOutline): MapLayout {
  // dagre alone would put all unconnected groups into one tall column.
  const groups = groupsOf(outline).map(layOutGroup);
  groups.sort((a, b) => b.height - a.height || b.width - a.width);
  const area = groups.reduce((sum, { width, height }) => sum + (width + GAP.groups) * (height + GAP.groups), 0);
  const rowWidth = groups.reduce((most, { width }) => Math.max(most, width), Math.sqrt(area * WIDTH_TO_HEIGHT));

  const whole: MapLayout = { width: 0, height: 0, boxes: [], arrows: [] };
  let corner = { x: 0, y: 0 };
  let bottom = 0;
  for (const { width, height, boxes, arrows } of groups) {
    if (corner.x + width > rowWidth) corner = { x: 0, y: bottom + GAP.groups };
    const moved = ({ x, y }: Point): Point => ({ x: x + corner.x + MARGIN, y: y + corner.y + MARGIN });
    for (const box of boxes) whole.boxes.push({ id: box.id, ...moved(box) });
    for (const { id, points, label } of arrows)
      whole.arrows.push({ id, points: points.map(moved), label: moved(label) });
    bottom = Math.max(bottom, corner.y + height);
    whole.width = Math.max(whole.width, corner.x + width + 2 * MARGIN);
    corner = { x: corner.x + width + GAP.groups, y: corner.y };
  }
  return { ...whole, height: bottom + 2 * MARGIN };
}

/** The parts of a map that have no link between them. */
function groupsOf({ nodes, links }: MapOutline): MapOutline[] {
  const neighbours = new Map(nodes.map((id): [string, string[]] => [id, []]));
  for (const { from, to } of links) {
    neighbours.get(from)!.push(to);
    neighbours.get(to)!.push(from);
  }
  const firstOf = new Map<string, string>();
  for (const first of nodes) {
    if (firstOf.has(first)) continue;
    const reached = new Set([first]);
    for (const id of reached) {
      firstOf.set(id, first);
      for (const next of neighbours.get(id)!) reached.add(next);
    }
  }
  const linksOf = Map.groupBy(links, ({ from }) => firstOf.get(from));
  const nodesOf = Map.groupBy(nodes, (id) => firstOf.get(id));
  return Array.from(nodesOf, ([first, own]) => ({ nodes: own, links: linksOf.get(first) ?? [] }));
}

function layOutGroup({ nodes, links }: MapOutline): MapLayout {
  if (links.length === 0) return { ...BOX, boxes: [{ id: nodes[0]!, x: 0, y: 0 }], arrows: [] };
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ rankdir: 'LR', nodesep: GAP.boxes, edgesep: 6, ranksep: GAP.columns, acyclicer: 'greedy' });
  // dagre builds keys from ids, which a user's name could confuse.
  const keys = new Map(nodes.map((id, index) => [id, `n${index}`]));
  for (const key of keys.values()) graph.setNode(key, { ...BOX });
  const edges = links.map(({ from, to }, index) => ({ v: keys.get(from)!, w: keys.get(to)!, name: `e${index}` }));
  for (const edge of edges) graph.setEdge(edge, { ...LABEL, labelpos: 'c' });
  layout(graph);

  const boxes = nodes.map((id) => {
    const { x, y } = graph.node(keys.get(id)!) as Point;
    return { id, x: x - BOX.width / 2, y: y - BOX.height / 2 };
  });
  const arrows = links.map(({ id }, index) => {
    const { points, x, y } = graph.edge(edges[index]!) as Point & { points: Point[] };
    return { id, points: points.slice(1, -1), label: { x, y } };
  });
  const { width, height } = graph.graph() as { width: number; height: number };
  return { width, height, boxes: boxes.sort((a, b) => a.x - b.x || a.y - b.y), arrows };
}
