import type { SystemMap } from './system-map';

/** In pixels. A box's width depends on its name alone, so that no number moves the layout. */
export const BOX_HEIGHT = 44;
const BOX_WIDTH = { least: 230, most: 420, padding: 44, character: 9 };

export interface Point {
  x: number;
  y: number;
}

/** All that a layout depends on. */
export interface MapOutline {
  nodes: { id: string; width: number; isApplication: boolean }[];
  links: { id: string; from: string; to: string }[];
}

/** `x` and `y` are the top left corner. */
export type PlacedBox = Point & { id: string; width: number };

export interface MapLayout {
  width: number;
  height: number;
  /** In reading order: column by column within each connected part. */
  boxes: PlacedBox[];
  /** Each link's points from its start to its tip, and the middle of its label. */
  arrows: { id: string; points: Point[]; label: Point }[];
}

export function outlineOf({ nodes, links }: SystemMap): MapOutline {
  const { least, most, padding, character } = BOX_WIDTH;
  return {
    nodes: nodes.map(({ id, name, kind }) => ({
      id,
      width: Math.min(most, Math.max(least, padding + name.length * character)),
      isApplication: kind === 'application',
    })),
    links: links.map(({ id, from, to }) => ({ id, from, to })),
  };
}
