import { Bundles } from './bundles';
import { KeyMap } from './key-map';
import type { Delivery } from './model';

/** As many as fit a small integer. */
const KEYS_PER_WORD = 30;

/** The holds on a backlog's messages. */
export class Held {
  private readonly singles = new KeyMap<Delivery>();
  /** With a bit for each of their keys, since every dispatch asks about one. */
  private bundled: { bundles: Bundles; words: KeyMap<number>; last: Delivery | undefined } | undefined;

  get size(): number {
    return this.singles.size + (this.bundled?.bundles.size ?? 0);
  }

  has(key: number): boolean {
    return this.singles.has(key) || this.isBundled(key);
  }

  /** May be a bundle. */
  get(key: number): Delivery | undefined {
    if (!this.isBundled(key)) return this.singles.get(key);
    // A browser asks for one key after another.
    const bundled = this.bundled!;
    return bundled.last?.bundle!.keys.includes(key) ? bundled.last : (bundled.last = bundled.bundles.with(key));
  }

  add(delivery: Delivery): void {
    if (!delivery.bundle) return this.singles.set(delivery.key, delivery);
    this.bundled ??= { bundles: new Bundles(), words: new KeyMap(), last: undefined };
    this.bundled.bundles.add(delivery);
    this.flip(delivery.bundle.keys);
  }

  remove(delivery: Delivery): void {
    if (!delivery.bundle) return this.singles.delete(delivery.key);
    const bundled = this.bundled!;
    bundled.bundles.remove(delivery);
    bundled.last = undefined;
    if (bundled.bundles.size === 0) this.bundled = undefined;
    else this.flip(delivery.bundle.keys);
  }

  clear(): void {
    this.singles.clear();
    this.bundled = undefined;
  }

  private isBundled(key: number): boolean {
    return this.bundled !== undefined && ((this.bundled.words.get(wordOf(key)) ?? 0) & bitOf(key)) !== 0;
  }

  private flip(keys: Float64Array): void {
    const { words } = this.bundled!;
    for (const key of keys) {
      const bits = (words.get(wordOf(key)) ?? 0) ^ bitOf(key);
      if (bits === 0) words.delete(wordOf(key));
      else words.set(wordOf(key), bits);
    }
  }
}

const wordOf = (key: number): number => 1 + Math.floor(key / KEYS_PER_WORD);
const bitOf = (key: number): number => 1 << (key % KEYS_PER_WORD);
