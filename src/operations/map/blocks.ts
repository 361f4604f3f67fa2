import { BOX_HEIGHT, type MapOutline, type PlacedBox, type Point } from './outline';

// Destinations with the same senders and listeners are laid out as one block, a grid. That keeps a large map compact.

/** The room beside a destination for the labels of its links, and for each link on one side. */
const LABEL = { width: 100, height: 16 };
const ROW_GAP = 14;
/** Up to this many destinations stand in one column. */
const MOST_IN_ONE_COLUMN = 16;
const WIDTH_TO_HEIGHT = 1.5;

/** `x` and `y` are the top left corner, once the block has been placed. */
export interface Block extends Point {
  ids: string[];
  width: number;
  height: number;
  rows: number;
  boxWidth: number;
  /** The room on either side of a box, and the height of a row without its gap. */
  margin: number;
  rowHeight: number;
}

/** An application is a block of its own. */
export function blocksOf({ nodes, links }: MapOutline): Block[] {
  const [into, outOf] = [Map.groupBy(links, ({ to }) => to), Map.groupBy(links, ({ from }) => from)];
  const neighboursOf = (id: string): string[][] => [
    (into.get(id) ?? []).map(({ from }) => from).sort(),
    (outOf.get(id) ?? []).map(({ to }) => to).sort(),
  ];
  const alike = Map.groupBy(nodes, ({ id, isApplication }) => JSON.stringify(isApplication ? id : neighboursOf(id)));
  return Array.from(alike.values(), (members) => {
    const { id, isApplication } = members[0]!;
    const linkCount = isApplication ? 0 : neighboursOf(id).flat().length;
    const margin = linkCount > 0 ? LABEL.width : 0;
    const boxWidth = Math.max(...members.map(({ width }) => width));
    const rowHeight = Math.max(BOX_HEIGHT, linkCount * LABEL.height);
    const cell = { width: boxWidth + 2 * margin, height: rowHeight + ROW_GAP };
    const balanced = Math.round(Math.sqrt((members.length * cell.width) / (cell.height * WIDTH_TO_HEIGHT)));
    const rows = Math.min(members.length, Math.max(MOST_IN_ONE_COLUMN, balanced));
    const [width, height] = [Math.ceil(members.length / rows) * cell.width, rows * cell.height - ROW_GAP];
    return { ids: members.map((each) => each.id), x: 0, y: 0, width, height, rows, boxWidth, margin, rowHeight };
  });
}

export function boxIn({ ids, x, y, rows, boxWidth, margin, rowHeight }: Block, id: string): PlacedBox {
  const index = ids.indexOf(id);
  return {
    id,
    width: boxWidth,
    x: x + Math.floor(index / rows) * (boxWidth + 2 * margin) + margin,
    y: y + (index % rows) * (rowHeight + ROW_GAP) + (rowHeight - BOX_HEIGHT) / 2,
  };
}

/**
 * A link's way from a box to the edge of its block, with the middle of its label. `side` is -1 for left and 1 for
 * right. `place` is its number among the links on that side, counted from their middle.
 */
export function wayOut(block: Block, id: string, side: number, place: number): { points: Point[]; label: Point } {
  const box = boxIn(block, id);
  const [x, middle] = [side > 0 ? box.x + box.width : box.x, box.y + BOX_HEIGHT / 2];
  const y = middle + place * LABEL.height;
  const label = { x: x + side * (block.margin / 2 + 2), y };
  if (block.margin === 0) return { points: [{ x, y }], label };

  const atBox = { x, y: Math.max(middle - 10, Math.min(middle + 10, y)) };
  const points = [atBox, { x: x + side * 18, y }, { x: x + side * (block.margin - 14), y }];
  const [cellEdge, blockEdge] = [x + side * block.margin, side > 0 ? block.x + block.width : block.x];
  if (Math.abs(cellEdge - blockEdge) < 1) return { points: [...points, { x: blockEdge, y }], label };
  // From an inner column it runs between the rows: above its own to the left, and below it to the right.
  const lane = middle + side * (block.rowHeight / 2 + ROW_GAP / 3);
  return { points: [...points, { x: cellEdge, y: lane }, { x: blockEdge, y: lane }], label };
}
