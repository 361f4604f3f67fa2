/** Up to this many places of deleted entries are not worth closing up. */
const FEW_GAPS = 32;
/** Up to this many unused places at the end of the arrays are kept for later entries. */
const FEW_SPARE = 4096;

/**
 * A map by number for entries that come and go with every message, mostly in ascending order. It keeps those in two
 * arrays, so one access is next to the last in memory.
 *
 * A `Map` under such churn keeps replacing its table, and each old table points at its successor. Once one is in the
 * old generation it drags all later ones there, and every message they held.
 */
export class KeyMap<Value> {
  size = 0;
  /** Ascending from `first` to before `end`. A deleted entry keeps its key and loses its value. */
  private readonly keys: number[] = [];
  private readonly values: (Value | undefined)[] = [];
  private first = 0;
  private end = 0;
  /** The place of the last search. */
  private last = 0;
  /** The entries that were set while the arrays had a higher key. */
  private others: Map<number, Value> | undefined;

  get(key: number): Value | undefined {
    const at = this.placeOf(key);
    return (at < 0 ? undefined : this.values[at]) ?? this.others?.get(key);
  }

  has(key: number): boolean {
    return this.get(key) !== undefined;
  }

  set(key: number, value: Value): void {
    const { keys, values, others } = this;
    const at = this.placeOf(key);
    if (others?.has(key)) return void others.set(key, value);
    if (at < 0 || values[at] === undefined) this.size++;
    if (at >= 0) {
      values[at] = value;
    } else if (this.end === 0 || key > keys[this.end - 1]!) {
      keys[this.end] = key;
      values[this.end++] = value;
    } else {
      (this.others ??= new Map()).set(key, value);
    }
  }

  delete(key: number): void {
    const { values, others } = this;
    const at = this.placeOf(key);
    if (at >= 0 && values[at] !== undefined) {
      values[at] = undefined;
      this.size--;
      while (this.first < this.end && values[this.first] === undefined) this.first++;
      if (this.first === this.end || this.end > 2 * (this.size - (others?.size ?? 0)) + FEW_GAPS) this.closeGaps();
    } else if (others?.delete(key)) {
      this.size--;
      if (others.size === 0) this.others = undefined;
    }
  }

  deleteUpTo(upTo: number): void {
    for (const key of this.allKeys()) if (key <= upTo) this.delete(key);
  }

  /** A copy, so entries may be deleted while it is read. It is in order if the keys were set in order. */
  allKeys(): number[] {
    const { keys, values, first, end, others } = this;
    const ascending = keys.slice(first, end).filter((_, at) => values[first + at] !== undefined);
    return others ? ascending.concat([...others.keys()]) : ascending;
  }

  /** The lowest key above this one, in a map whose keys were all set in order. */
  keyAfter(after: number): number | undefined {
    const { keys, values, first, end } = this;
    let at = this.placeOf(after) + 1 || firstAbove(keys, after, first, end);
    while (at < end && values[at] === undefined) at++;
    return at < end ? keys[at] : undefined;
  }

  /** -1 if the key is not in `keys`. */
  private placeOf(key: number): number {
    const { keys, first, end, last } = this;
    if (first === end || key > keys[end - 1]! || key < keys[first]!) return -1;
    if (keys[first] === key) return first;
    if (last > first && last < end && keys[last] === key) return last;
    // The key mostly follows the last one, or lies in a run of keys without gaps.
    let at = last >= first && last + 1 < end && keys[last + 1] === key ? last + 1 : end - 1 - (keys[end - 1]! - key);
    if (!(at > first && keys[at] === key)) at = firstAbove(keys, key, first, end) - 1;
    this.last = at;
    return keys[at] === key ? at : -1;
  }

  private closeGaps(): void {
    const { keys, values } = this;
    let end = 0;
    for (let at = this.first; at < this.end; at++) {
      const value = values[at];
      if (value === undefined) continue;
      values[at] = undefined;
      keys[end] = keys[at]!;
      values[end++] = value;
    }
    this.first = 0;
    this.end = end;
    if (keys.length > 4 * end + FEW_SPARE) keys.length = values.length = end;
  }
}

/** The place of the first of these ascending keys that is above `after`, or `high` if there is none. */
export function firstAbove(keys: number[], after: number, low = 0, high = keys.length): number {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (keys[middle]! > after) high = middle;
    else low = middle + 1;
  }
  return low;
}
