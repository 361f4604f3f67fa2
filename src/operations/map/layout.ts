import { Graph, layout } from '@dagrejs/dagre';
import { type Block, blocksOf, boxIn, wayOut } from './blocks';
import { type MapLayout, type MapOutline, type Point } from './outline';

const GAP = { blocks: 22, links: 10, columns: 70, groups: 28 };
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
    for (const box of boxes) whole.boxes.push({ ...box, ...moved(box) });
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
  const neighbours = new Map(nodes.map(({ id }): [string, string[]] => [id, []]));
  for (const { from, to } of links) {
    neighbours.get(from)!.push(to);
    neighbours.get(to)!.push(from);
  }
  const firstOf = new Map<string, string>();
  for (const { id: first } of nodes) {
    if (firstOf.has(first)) continue;
    const reached = new Set([first]);
    for (const id of reached) {
      firstOf.set(id, first);
      for (const next of neighbours.get(id)!) reached.add(next);
    }
  }
  const linksOf = Map.groupBy(links, ({ from }) => firstOf.get(from));
  const nodesOf = Map.groupBy(nodes, ({ id }) => firstOf.get(id));
  return Array.from(nodesOf, ([first, own]) => ({ nodes: own, links: linksOf.get(first) ?? [] }));
}

function layOutGroup(outline: MapOutline): MapLayout {
  const blocks = blocksOf(outline);
  const blockOf = new Map(blocks.flatMap((block) => block.ids.map((id): [string, Block] => [id, block])));
  const keys = new Map(blocks.map((block, index) => [block, `block ${index}`]));
  const edgeOf = ({ from, to }: MapOutline['links'][number]): { v: string; w: string } => ({
    v: keys.get(blockOf.get(from)!)!,
    w: keys.get(blockOf.get(to)!)!,
  });
  const graph = new Graph();
  graph.setGraph({ rankdir: 'LR', nodesep: GAP.blocks, edgesep: GAP.links, ranksep: GAP.columns, acyclicer: 'greedy' });
  for (const [{ width, height }, key] of keys) graph.setNode(key, { width, height });
  for (const link of outline.links) graph.setEdge(edgeOf(link), {});
  layout(graph);
  for (const [block, key] of keys) {
    const { x, y } = graph.node(key) as Point;
    Object.assign(block, { x: x - block.width / 2, y: y - block.height / 2 });
  }

  // Each link has two ends. `toward` is the next point on its way, by which the ends on one side of a box are ordered.
  const routes = outline.links.map((link) => {
    const [from, to] = [blockOf.get(link.from)!, blockOf.get(link.to)!];
    const side = to.x > from.x ? 1 : -1;
    const passed = (graph.edge(edgeOf(link)) as { points: Point[] }).points.slice(1, -1);
    const start = { id: link.from, block: from, side, toward: passed[0] ?? to, place: 0 };
    const tip = { id: link.to, block: to, side: -side, toward: passed.at(-1) ?? from, place: 0 };
    // Between neighbouring columns one curve reads better than a detour through dagre's single point.
    return { id: link.id, start, tip, passed: passed.length > 1 ? passed : [] };
  });
  const ends = routes.flatMap(({ start, tip }) => [start, tip]).filter(({ block }) => block.margin > 0);
  for (const beside of Map.groupBy(ends, ({ id, side }) => `${side} ${id}`).values()) {
    beside.sort((a, b) => a.toward.y - b.toward.y);
    for (const [index, end] of beside.entries()) end.place = index - (beside.length - 1) / 2;
  }
  const arrows = routes.map(({ id, start, tip, passed }) => {
    const [out, back] = [start, tip].map((end) => wayOut(end.block, end.id, end.side, end.place));
    const { label } = start.block.margin > 0 ? out! : back!;
    return { id, points: [...out!.points, ...passed, ...back!.points.reverse()], label };
  });

  blocks.sort((a, b) => a.x + a.width / 2 - (b.x + b.width / 2) || a.y - b.y);
  const { width, height } = graph.graph() as { width: number; height: number };
  return { width, height, boxes: blocks.flatMap((block) => block.ids.map((id) => boxIn(block, id))), arrows };
}
