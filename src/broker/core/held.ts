import { Bundles, unbundle } from './bundles';
import { KeyMap } from './key-map';
import type { Delivery } from './model';
import { Tally } from './tally';

/** The holds on a backlog's messages. */
export class Held {
  private readonly singles = new KeyMap<Delivery>();
  /** With a mark for each of their keys, since every dispatch asks about one. */
  private bundled: { bundles: Bundles; marks: Tally; last: Delivery | undefined } | undefined;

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
    this.bundled ??= { bundles: new Bundles(), marks: new Tally(), last: undefined };
    this.bundled.bundles.add(delivery);
    for (const key of delivery.bundle.keys) this.bundled.marks.raise(key);
  }

  remove(delivery: Delivery): void {
    if (!delivery.bundle) return this.singles.delete(delivery.key);
    const bundled = this.bundled!;
    bundled.bundles.remove(delivery);
    bundled.last = undefined;
    if (bundled.bundles.size === 0) this.bundled = undefined;
    else for (const key of delivery.bundle.keys) bundled.marks.delete(key);
  }

  clearUpTo(floor: number): void {
    for (const bundle of this.bundled?.bundles.all() ?? []) unbundle(bundle);
    for (const delivery of this.singles.all()) if (delivery.key <= floor) this.remove(delivery);
  }

  clear(): void {
    this.singles.clear();
    this.bundled = undefined;
  }

  private isBundled(key: number): boolean {
    return this.bundled !== undefined && this.bundled.marks.get(key) > 0;
  }
}
