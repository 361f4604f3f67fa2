const SMALLEST = 8;
const EMPTY = 0;

/**
 * A map by integer other than 0, in no particular order, for entries that come and go with every message.
 *
 * A `Map` under such churn keeps replacing its table, and each old table points at its successor.
 * Once one is in the old generation it drags all later ones there, and every message they held.
 */
export class KeyMap<Value> {
  size = 0;
  /** Two places for each slot: a key and then its value, so that one read from memory brings both. */
  private table = emptyTable<Value>(SMALLEST);
  /** A table of up to this many slots does not shrink. */
  private readonly keptSlots: number;

  constructor(keptSlots = 8 * SMALLEST) {
    this.keptSlots = keptSlots;
  }

  get(key: number): Value | undefined {
    const at = this.placeOf(key);
    return this.table[at] === EMPTY ? undefined : (this.table[at + 1] as Value);
  }

  has(key: number): boolean {
    return this.table[this.placeOf(key)] !== EMPTY;
  }

  set(key: number, value: Value): void {
    const { table } = this;
    const at = this.placeOf(key);
    table[at + 1] = value;
    if (table[at] !== EMPTY) return;
    table[at] = key;
    if (++this.size * 2 > this.slots) this.resize(this.slots * (this.size < 10_000 ? 4 : 2));
  }

  delete(key: number): void {
    const { table } = this;
    const mask = table.length - 1;
    let gap = this.placeOf(key);
    if (table[gap] === EMPTY) return;
    // A search ends at the first empty slot, so entries that were pushed past the gap move back into it.
    for (let at = (gap + 2) & mask; table[at] !== EMPTY; at = (at + 2) & mask) {
      if (((at - homeOf(table[at] as number, mask)) & mask) < ((at - gap) & mask)) continue;
      table[gap] = table[at]!;
      table[gap + 1] = table[at + 1]!;
      gap = at;
    }
    table[gap] = table[gap + 1] = EMPTY;
    if (--this.size * 64 < this.slots && this.slots > this.keptSlots) this.resize(this.slots / 8);
  }

  /** A copy, so entries may be deleted while it is read. */
  all(): Value[] {
    return this.keys().map((key) => this.get(key)!);
  }

  deleteUpTo(upTo: number): void {
    for (const key of this.keys()) if (key <= upTo) this.delete(key);
  }

  private keys(): number[] {
    return this.size === 0 ? [] : (this.table.filter((key, at) => at % 2 === 0 && key !== EMPTY) as number[]);
  }

  private get slots(): number {
    return this.table.length >> 1;
  }

  /** Where the key is, or would go. */
  private placeOf(key: number): number {
    const { table } = this;
    const mask = table.length - 1;
    let at = homeOf(key, mask);
    while (table[at] !== key && table[at] !== EMPTY) at = (at + 2) & mask;
    return at;
  }

  private resize(slots: number): void {
    const old = this.table;
    const table = (this.table = emptyTable(slots));
    for (let from = 0; from < old.length; from += 2) {
      if (old[from] === EMPTY) continue;
      const at = this.placeOf(old[from] as number);
      table[at] = old[from]!;
      table[at + 1] = old[from + 1]!;
    }
  }
}

/** It is filled twice, so that V8 gives all tables the layout for values of any type from the start. */
function emptyTable<Value>(slots: number): (number | Value)[] {
  return new Array<number | Value>(2 * slots).fill(undefined as Value, 0, 1).fill(EMPTY);
}

/** Fibonacci hashing: a backlog's keys often go up in equal steps, which this spreads evenly. */
function homeOf(key: number, mask: number): number {
  return (Math.imul(key, 0x9e3779b1) >>> Math.clz32(mask)) & ~1;
}
