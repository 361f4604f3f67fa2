import { formatNumber } from '../jms/wording';
import type { Row } from './row';
import { oneLine } from './text';

/** VS Code redraws all of a row's children when one is added, so a longer list is split into ranges. */
const RANGE_SIZE = 500;

/** Rows for `items`, sorted by name. Rows inside a collapsed range are not built. */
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
  return orderOf(items.map(nameOf)).map((place) => items[place]!);
}

/** Caches the order of long lists, which are sorted again whenever a count changes, mostly with the same names. */
const longLists: { names: string[]; order: number[] }[] = [];
const REMEMBERED_LISTS = 8;

function orderOf(names: string[]): number[] {
  const same = (other: string[]): boolean => other.length === names.length && other.every((n, at) => n === names[at]);
  const known = longLists.find((list) => same(list.names));
  if (known) return known.order;
  const keys = names.map((name) => `${name.toLowerCase().replace(/\d+/g, (run) => run.padStart(12, '0'))}\0${name}`);
  const order = [...keys.keys()].sort((a, b) => (keys[a]! < keys[b]! ? -1 : keys[a]! > keys[b]! ? 1 : 0));
  if (names.length > RANGE_SIZE && longLists.unshift({ names, order }) > REMEMBERED_LISTS) longLists.pop();
  return order;
}

/** Whether a name holds every word of the filter, in any letter case. A `*` separates words as a space does. */
export function filterFor(filter: string): (name: string) => boolean {
  const words = filter
    .toLowerCase()
    .split(/[\s*]+/)
    .filter(Boolean);
  return (name) => words.every((word) => name.toLowerCase().includes(word));
}
