import type { SystemMap } from './system-map';

/** In pixels. All boxes and all labels have one size, so that no number moves the layout. */
export const BOX = { width: 200, height: 44 };
export const LABEL = { width: 64, height: 14 };

export interface Point {
  x: number;
  y: number;
}

/** All that a layout depends on. */
export interface MapOutline {
  nodes: string[];
  links: { id: string; from: string; to: string }[];
}

export interface MapLayout {
  width: number;
  height: number;
  /** The top left corner of each node's box, in reading order: column by column within each connected group. */
  boxes: (Point & { id: string })[];
  /** The points that each link passes between its two boxes, and the middle of its label. */
  arrows: { id: string; points: Point[]; label: Point }[];
}

export function outlineOf({ nodes, links }: SystemMap): MapOutline {
  return { nodes: nodes.map(({ id }) => id), links: links.map(({ id, from, to }) => ({ id, from, to })) };
}
