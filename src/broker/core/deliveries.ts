import { formatMessageId } from '../../jms/message';
import { bundleRuns, Bundles, countOf, singlesOf, unbundle } from './bundles';
import { KeyMap } from './key-map';
import type { Delivery, Portions } from './model';

/** What a consumer holds, in the order it was dispatched. Acknowledgements name ranges of this list. */
export class Deliveries {
  /** May be a bundle. */
  oldest: Delivery | undefined;
  private newest: Delivery | undefined;
  private readonly singles = new KeyMap<Delivery>();
  private bundles: Bundles | undefined;
  /** How many were taken and fitted no bundle, at the last try. */
  private leftOver = 0;

  /** Of messages. */
  get size(): number {
    return this.singles.size + (this.bundles?.size ?? 0);
  }

  /** Never a bundle: one that has the key is taken apart. */
  get(key: number): Delivery | undefined {
    const single = this.singles.get(key);
    const bundle = single ? undefined : this.bundles?.with(key);
    return bundle ? unbundle(bundle).find((member) => member.key === key) : single;
  }

  /** The oldest with this JMSMessageID that no transaction has acknowledged. Never a bundle. */
  withId(id: string): Delivery | undefined {
    for (let at = this.oldest; at; at = at.next) {
      const found = !at.transaction && singlesOf(at).find(({ messageId }) => formatMessageId(messageId) === id);
      if (found) return this.get(found.key);
    }
    return undefined;
  }

  all(): Delivery[] {
    const all: Delivery[] = [];
    for (let at = this.oldest; at; at = at.next) all.push(at);
    return all;
  }

  add(delivery: Delivery): void {
    this.insert(delivery, this.newest, undefined);
  }

  remove(delivery: Delivery): void {
    const { previous, next } = delivery;
    if (delivery.bundle) this.bundles!.remove(delivery);
    else this.singles.delete(delivery.key);
    if (previous) previous.next = next;
    else this.oldest = next;
    if (next) next.previous = previous;
    else this.newest = previous;
    delivery.previous = delivery.next = undefined;
  }

  /** Puts others in the place of some that stand in a row. */
  replace(old: Delivery[], fresh: Delivery[]): void {
    let { previous } = old[0]!;
    const { next } = old.at(-1)!;
    for (const delivery of old) this.remove(delivery);
    for (const delivery of fresh) {
      this.insert(delivery, previous, next);
      previous = delivery;
    }
  }

  /** From `first` to `last`. If `first` is not there, the `count` messages that end with `last`, and never more. */
  range(first: Delivery | undefined, last: Delivery, count: number): Delivery[] {
    const range: Delivery[] = [];
    for (let at: Delivery | undefined = last; first && at; at = at.previous) {
      range.push(at);
      if (at === first) return range.reverse();
    }
    range.length = 0;
    for (let at: Delivery | undefined = last; at && count > 0; at = at.previous) {
      if (countOf(at) > count) at = unbundle(at).at(-1)!;
      range.push(at);
      count -= countOf(at);
    }
    return range.reverse();
  }

  /** Bundles what the application has taken, if that is much. Trying again only after twice as many keeps it linear. */
  compact(buffered: number, { bundle }: Portions): void {
    const taken = (): number => this.singles.size - buffered;
    this.leftOver = Math.min(this.leftOver, taken());
    if (taken() < 2 * Math.max(bundle.longest, this.leftOver)) return;
    bundleRuns(this.all(), bundle.shortest, bundle.longest);
    this.leftOver = taken();
  }

  private insert(delivery: Delivery, previous: Delivery | undefined, next: Delivery | undefined): void {
    if (delivery.bundle) (this.bundles ??= new Bundles()).add(delivery);
    else this.singles.set(delivery.key, delivery);
    delivery.previous = previous;
    delivery.next = next;
    if (previous) previous.next = delivery;
    else this.oldest = delivery;
    if (next) next.previous = delivery;
    else this.newest = delivery;
  }
}
