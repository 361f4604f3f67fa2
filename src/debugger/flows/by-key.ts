/** A power of two. */
const SLOTS = 4096;

/**
 * A map from a message's key to a value that has that key. Most messages leave soon after they arrive, and a `Map`
 * rebuilds its table again and again under such use. So the newest values lie in an array, and only the rest in a map.
 */
export class ByKey<Value extends { key: number }> {
  private readonly newest = new Array<Value | undefined>(SLOTS).fill(undefined);
  private readonly older = new Map<number, Value>();

  get(key: number): Value | undefined {
    const value = this.newest[key & (SLOTS - 1)];
    return value?.key === key ? value : this.older.get(key);
  }

  add(value: Value): void {
    const slot = value.key & (SLOTS - 1);
    const displaced = this.newest[slot];
    if (displaced && displaced.key !== value.key) this.older.set(displaced.key, displaced);
    if (this.older.size > 0) this.older.delete(value.key);
    this.newest[slot] = value;
  }

  /** Does nothing if another value has taken this one's key. */
  delete(value: Value): void {
    const slot = value.key & (SLOTS - 1);
    if (this.newest[slot] === value) this.newest[slot] = undefined;
    else if (this.older.get(value.key) === value) this.older.delete(value.key);
  }

  values(): Value[] {
    return [...this.newest.filter((value) => value !== undefined), ...this.older.values()];
  }
}
