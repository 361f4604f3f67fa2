import type { Row } from './row';
import { formatNumber, oneLine } from './text';

/** VS Code redraws all of a row's children when one is added, so a longer list is split into ranges. */
const RANGE_SIZE = 500;

/** Rows for `items` in the order of their names. Those inside a collapsed range cost nothing. */
export function listRows<T>(items: readonly T[], nameOf: (item: T) => string, rowOf: (item: T) => Row): Row[] {
  const sorted = sortByName(items, nameOf);
  if (sorted.length <= RANGE_SIZE) return sorted.map(rowOf);
  return Array.from({ length: Math.ceil(sorted.length / RANGE_SIZE) }, (_, index) => {
    const range = sorted.slice(index * RANGE_SIZE, (index + 1) * RANGE_SIZE);
    return {
      key: `range ${index}`,
      label: `${oneLine(nameOf(range[0]!), 40)} – ${oneLine(nameOf(range.at(-1)!), 40)}`,
      description: formatNumber(range.length),
      icon: 'list-flat',
      children: () => range.map(rowOf),
    };
  });
}

/** Ignores case and reads digits as numbers. Intl.Collator would too, but takes several times as long. */
export function sortByName<T>(items: readonly T[], nameOf: (item: T) => string): T[] {
  return items
    .map((item) => {
      const name = nameOf(item);
      return { item, order: `${name.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, '0'))}\0${name}` };
    })
    .sort((a, b) => (a.order < b.order ? -1 : a.order > b.order ? 1 : 0))
    .map(({ item }) => item);
}

/** Whether a name holds every word of the filter, in any letter case. A `*` separates words as a space does. */
export function filterFor(filter: string): (name: string) => boolean {
  const words = filter
    .toLowerCase()
    .split(/[\s*]+/)
    .filter(Boolean);
  return (name) => words.every((word) => name.toLowerCase().includes(word));
}
