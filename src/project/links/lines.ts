import type { FileFacts } from './facts';
import type { Position } from './place';

const lineStarts = new WeakMap<FileFacts, number[]>();

function startsOf(facts: FileFacts): number[] {
  if (!lineStarts.has(facts))
    lineStarts.set(facts, [0, ...[...facts.text.matchAll(/\n/g)].map(({ index }) => index + 1)]);
  return lineStarts.get(facts)!;
}

export function positionAt(facts: FileFacts, offset: number): Position {
  const starts = startsOf(facts);
  const index = indexOfLastUpTo(starts, offset);
  return { line: index + 1, column: offset - starts[index]! + 1 };
}

/** A binary search for the last of the sorted numbers that is not above `limit`. */
export function indexOfLastUpTo(sorted: number[], limit: number): number {
  let [low, high] = [0, sorted.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (sorted[middle]! <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function offsetAt(facts: FileFacts, { line, column }: Position): number {
  return (startsOf(facts)[line - 1] ?? facts.text.length) + column - 1;
}
