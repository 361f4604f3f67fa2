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
  private keys = new Array<number>(SMALLEST).fill(EMPTY);
  private values = new Array<Value | undefined>(SMALLEST).fill(undefined);
  /** A table of up to this many slots does not shrink. */
  private readonly keptSlots: number;

  constructor(keptSlots = 8 * SMALLEST) {
    this.keptSlots = keptSlots;
  }

  get(key: number): Value | undefined {
    return this.values[this.slotOf(key)];
  }

  has(key: number): boolean {
    return this.keys[this.slotOf(key)] !== EMPTY;
  }

  set(key: number, value: Value): void {
    const slot = this.slotOf(key);
    this.values[slot] = value;
    if (this.keys[slot] !== EMPTY) return;
    this.keys[slot] = key;
    if (++this.size * 2 > this.keys.length) this.resize(this.keys.length * (this.size < 10_000 ? 4 : 2));
  }

  delete(key: number): void {
    const { keys, values } = this;
    const mask = keys.length - 1;
    let gap = this.slotOf(key);
    if (keys[gap] === EMPTY) return;
    // A search ends at the first empty slot, so entries that were pushed past the gap move back into it.
    for (let at = (gap + 1) & mask; keys[at] !== EMPTY; at = (at + 1) & mask) {
      if (((at - homeOf(keys[at]!, mask)) & mask) < ((at - gap) & mask)) continue;
      keys[gap] = keys[at]!;
      values[gap] = values[at];
      gap = at;
    }
    keys[gap] = EMPTY;
    values[gap] = undefined;
    if (--this.size * 64 < keys.length && keys.length > this.keptSlots) this.resize(keys.length / 8);
  }

  /** A copy, so entries may be deleted while it is read. */
  all(): Value[] {
    return this.values.filter((value) => value !== undefined);
  }

  deleteUpTo(upTo: number): void {
    if (this.size > 0) for (const key of this.keys.filter((each) => each !== EMPTY && each <= upTo)) this.delete(key);
  }

  /** Where the key is, or would go. */
  private slotOf(key: number): number {
    const { keys } = this;
    const mask = keys.length - 1;
    let slot = homeOf(key, mask);
    while (keys[slot] !== key && keys[slot] !== EMPTY) slot = (slot + 1) & mask;
    return slot;
  }

  private resize(slots: number): void {
    const { keys, values } = this;
    this.keys = new Array<number>(slots).fill(EMPTY);
    this.values = new Array<Value | undefined>(slots).fill(undefined);
    for (let at = 0; at < keys.length; at++) {
      if (keys[at] === EMPTY) continue;
      const slot = this.slotOf(keys[at]!);
      this.keys[slot] = keys[at]!;
      this.values[slot] = values[at];
    }
  }
}

/** Fibonacci hashing: a backlog's keys often go up in equal steps, which this spreads evenly. */
function homeOf(key: number, mask: number): number {
  return Math.imul(key, 0x9e3779b1) >>> Math.clz32(mask);
}
