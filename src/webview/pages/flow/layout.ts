import { Graph, layout } from '@dagrejs/dagre';
import type { Hop } from '../../../jms/flows';

/** In pixels. Every box has the same size, so that a refresh moves none. */
export const BOX = { width: 272, height: 104 };
const GAP = { across: 16, down: 39 };
const MARGIN = 16;

export interface Point {
  x: number;
  y: number;
}

export interface Layout {
  width: number;
  height: number;
  /** The top left corner of each hop's box, by the hop's id. */
  corners: Map<number, Point>;
}

/** Lays a flow out from top to bottom. */
export function layOut(chain: Hop[]): Layout {
  const graph = new Graph();
  graph.setGraph({ nodesep: GAP.across, ranksep: GAP.down, marginx: MARGIN, marginy: MARGIN });
  for (const { id, link } of chain) {
    graph.setNode(`hop ${id}`, { ...BOX });
    if (link) graph.setEdge(`hop ${link.from}`, `hop ${id}`, {});
  }
  // The chain is a tree in the order of sending, so that order has no crossings and is the one to keep.
  layout(graph, { disableOptimalOrderHeuristic: true });
  const cornerOf = (id: number): Point => {
    const { x, y } = graph.node(`hop ${id}`) as Point;
    return { x: x - BOX.width / 2, y: y - BOX.height / 2 };
  };
  const { width, height } = graph.graph() as { width: number; height: number };
  return { width, height, corners: new Map(chain.map(({ id }) => [id, cornerOf(id)])) };
}

/** An SVG path from the bottom of one box to the top of another. Links from one box share their first part. */
export function pathBetween(from: Point, to: Point): string {
  const [startX, endX] = [from.x + BOX.width / 2, to.x + BOX.width / 2];
  const startY = from.y + BOX.height;
  return `M${startX} ${startY}V${startY + GAP.down / 3}H${endX}V${to.y - 1}`;
}
