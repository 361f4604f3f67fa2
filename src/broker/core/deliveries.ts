import type { DeliveryInfo } from '../../jms/broker-state';
import { formatMessageId } from '../../jms/message';
import { KeyMap } from '../../system/key-map';

/** What the list needs of a delivery. */
interface Linked<Delivery> {
  info: DeliveryInfo;
  /** Set once an open transaction has acknowledged the delivery. */
  transaction: object | undefined;
  previous: Delivery | undefined;
  next: Delivery | undefined;
}

/** A consumer's unacknowledged messages, in the order they were dispatched. Acknowledgements name ranges of this list. */
export class Deliveries<Delivery extends Linked<Delivery>> {
  oldest: Delivery | undefined;
  private newest: Delivery | undefined;
  private readonly byKey = new KeyMap<Delivery>();
  /** Transactions have acknowledged this delivery and all before it, so a search for open ones starts behind it. */
  private lastTransacted: Delivery | undefined;

  get size(): number {
    return this.byKey.size;
  }

  get(key: number): Delivery | undefined {
    return this.byKey.get(key);
  }

  /** The oldest with this JMSMessageID that no transaction has acknowledged. */
  withId(id: string): Delivery | undefined {
    let at = this.firstOpen();
    while (at && (at.transaction || formatMessageId(at.info.messageId) !== id)) at = at.next;
    return at;
  }

  all(): Delivery[] {
    const all: Delivery[] = [];
    for (let at = this.oldest; at; at = at.next) all.push(at);
    return all;
  }

  /** From `first` to `last`. If `first` is not before it, the `count` deliveries that end with `last`. */
  range(first: Delivery | undefined, last: Delivery, count: number): Delivery[] {
    const range: Delivery[] = [];
    for (let at: Delivery | undefined = last; first && at; at = at.previous) {
      range.push(at);
      if (at === first) return range.reverse();
    }
    range.length = 0;
    const stop = this.firstOpen()?.previous;
    for (let at: Delivery | undefined = last; at && at !== stop && count-- > 0; at = at.previous) range.push(at);
    return range.reverse();
  }

  add(delivery: Delivery): void {
    this.byKey.set(delivery.info.key, delivery);
    delivery.previous = this.newest;
    if (this.newest) this.newest.next = delivery;
    else this.oldest = delivery;
    this.newest = delivery;
  }

  remove(delivery: Delivery): void {
    const { previous, next } = delivery;
    this.byKey.delete(delivery.info.key);
    if (this.lastTransacted === delivery) this.lastTransacted = previous;
    if (previous) previous.next = next;
    else this.oldest = next;
    if (next) next.previous = previous;
    else this.newest = previous;
    delivery.previous = delivery.next = undefined;
  }

  /** A rollback has made some of these deliveries open again. */
  noteRollback(): void {
    this.lastTransacted = undefined;
  }

  private firstOpen(): Delivery | undefined {
    let at = this.lastTransacted ? this.lastTransacted.next : this.oldest;
    for (; at?.transaction; at = at.next) this.lastTransacted = at;
    return at;
  }
}
