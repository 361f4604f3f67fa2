import { KeyMap } from './key-map';
import type { Delivery } from './model';

/** What a consumer holds, in the order it was dispatched. Acknowledgements name ranges of this list. */
export class Deliveries {
  private readonly byKey = new KeyMap<Delivery>();
  private first: Delivery | undefined;
  private last: Delivery | undefined;

  get size(): number {
    return this.byKey.size;
  }

  get(key: number): Delivery | undefined {
    return this.byKey.get(key);
  }

  /** The oldest that matches. */
  find(matches: (delivery: Delivery) => boolean): Delivery | undefined {
    for (let at = this.first; at; at = at.next) if (matches(at)) return at;
    return undefined;
  }

  all(): Delivery[] {
    return this.last ? this.range(this.first, this.last, Infinity) : [];
  }

  add(delivery: Delivery): void {
    this.byKey.set(delivery.key, delivery);
    delivery.previous = this.last;
    if (this.last) this.last.next = delivery;
    else this.first = delivery;
    this.last = delivery;
  }

  remove(delivery: Delivery): void {
    const { previous, next } = delivery;
    this.byKey.delete(delivery.key);
    if (previous) previous.next = next;
    else this.first = next;
    if (next) next.previous = previous;
    else this.last = previous;
    delivery.previous = delivery.next = undefined;
  }

  /** From `first` to `last`. If `first` is not there, the `count` that end with `last`, and never more. */
  range(first: Delivery | undefined, last: Delivery, count: number): Delivery[] {
    const range: Delivery[] = [];
    for (let at: Delivery | undefined = last; at && (first || range.length < count); at = at.previous) {
      range.push(at);
      if (at === first) return range.reverse();
    }
    return range.slice(0, count).reverse();
  }
}
