import { Graph, layout } from '@dagrejs/dagre';
import type { Hop } from '../../../jms/flows';

/** In pixels. Every box of a flow has the same size, so that a refresh moves none. */
export const BOX = { width: 272, height: 104 };
/** The boxes have one more line in a flow whose listeners are known. */
const LISTENER_HEIGHT = 18;
const GAP = { across: 16, down: 39 };
const MARGIN = 16;

export interface Point {
  x: number;
  y: number;
}

export interface Layout {
  width: number;
  height: number;
  boxHeight: number;
  /** The top left corner of each hop's box, by the hop's id. */
  corners: Map<number, Point>;
}

/** Lays a flow out from top to bottom. */
export function layOut(chain: Hop[]): Layout {
  const boxHeight = BOX.height + (chain.some(({ listener }) => listener) ? LISTENER_HEIGHT : 0);
  const graph = new Graph();
  graph.setGraph({ nodesep: GAP.across, ranksep: GAP.down, marginx: MARGIN, marginy: MARGIN });
  for (const { id, link } of chain) {
    graph.setNode(`hop ${id}`, { width: BOX.width, height: boxHeight });
    if (link) graph.setEdge(`hop ${link.from}`, `hop ${id}`, {});
  }
  // The chain is a tree in the order of sending, so that order has no crossings and is the one to keep.
  layout(graph, { disableOptimalOrderHeuristic: true });
  const cornerOf = (id: number): Point => {
    const { x, y } = graph.node(`hop ${id}`) as Point;
    return { x: x - BOX.width / 2, y: y - boxHeight / 2 };
  };
  const { width, height } = graph.graph() as { width: number; height: number };
  return { width, height, boxHeight, corners: new Map(chain.map(({ id }) => [id, cornerOf(id)])) };
}

/** An SVG path from the bottom of one box to the top of another. Links from one box share their first part. */
export function pathBetween(from: Point, to: Point, boxHeight: number): string {
  const [startX, endX] = [from.x + BOX.width / 2, to.x + BOX.width / 2];
  const startY = from.y + boxHeight;
  return `M${startX} ${startY}V${startY + GAP.down / 3}H${endX}V${to.y - 1}`;
}
