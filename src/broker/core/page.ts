import { PRIORITIES } from '../../jms/dispatch-policy';

/**
 * The messages of a queue that consumers may choose from. As in ActiveMQ, the page takes in up to `size` more at a time,
 * and only while fewer than `size` of those in it are waiting. It keeps no keys, so its size costs no memory.
 */
export class Page {
  readonly size: number;
  /** The message that a consumer with room could not look at, until one leaves the page. */
  blockedAt: number | undefined;
  /** By priority: the last key that was taken in, and how many of those up to it are not in flight. */
  private readonly upTo = PRIORITIES.map(() => 0);
  private readonly waiting = PRIORITIES.map(() => 0);
  /** How many more messages the current batch may take in. */
  private batch = 0;

  constructor(size: number) {
    this.size = size;
  }

  /** Whether the message must stay outside. In priority order, messages of lower priority are not in its way. */
  excludes(key: number, priority: number, prioritized: boolean): boolean {
    if (key <= this.upTo[priority]! || this.batch > 0) return false;
    const ahead = prioritized ? this.waiting.slice(priority) : this.waiting;
    // An edit, or a reader in priority order, can leave a message outside that arrived before others in the page.
    return ahead.reduce((sum, count) => sum + count) >= this.size && (prioritized || key > Math.max(...this.upTo));
  }

  /** Takes in the next waiting message of its priority, if need be. Returns whether it is in the page now. */
  admit(key: number, priority: number, prioritized: boolean): boolean {
    if (key <= this.upTo[priority]!) return true;
    if (this.excludes(key, priority, prioritized)) {
      this.blockedAt = key;
      return false;
    }
    this.batch = (this.batch || this.size) - 1;
    this.upTo[priority] = key;
    this.waiting[priority]!++;
    return true;
  }

  /** Every waiting message of this priority is in the page if its key is no higher than this. */
  admittedUpTo(priority: number): number {
    return this.upTo[priority]!;
  }

  /** The queue has no more messages for now. */
  endBatch(): void {
    this.batch = 0;
  }

  /** The message is now in flight. Returns whether a consumer that was blocked should try again. */
  leave(key: number, priority: number): boolean {
    if (key <= this.upTo[priority]!) this.waiting[priority]!--;
    else if (key !== this.blockedAt) return false;
    const wasBlocked = this.blockedAt !== undefined;
    this.blockedAt = undefined;
    return wasBlocked;
  }

  /** The message is no longer in flight, and waits again. */
  reenter(key: number, priority: number): void {
    if (key <= this.upTo[priority]!) this.waiting[priority]!++;
  }
}
