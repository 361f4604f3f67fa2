import { TIMED_OUT, within } from './waiting';

/** The deliveries that have arrived for one consumer and have not been received yet. */
export class Inbox<T> {
  /** The size of what is waiting, by `sizeOf`. */
  bytes = 0;
  private items: T[] = [];
  private failure: Error | undefined;
  private wake: (() => void) | undefined;

  constructor(private readonly sizeOf: (item: T) => number) {}

  get isEmpty(): boolean {
    return this.items.length === 0;
  }

  put(item: T): void {
    this.items.push(item);
    this.bytes += this.sizeOf(item);
    this.wake?.();
  }

  /** Puts items at the front, in this order. */
  putBack(items: T[]): void {
    this.items = [...items, ...this.items];
    for (const item of items) this.bytes += this.sizeOf(item);
    this.wake?.();
  }

  /** Fails the inbox and drops its deliveries, which the broker has requeued. */
  fail(error: Error): void {
    this.failure ??= error;
    this.wake?.();
  }

  async take(ms: number, signal?: AbortSignal): Promise<T | typeof TIMED_OUT> {
    signal?.throwIfAborted();
    if (this.items.length === 0 && !this.failure) {
      await within(new Promise<void>((resolve) => (this.wake = resolve)), ms, signal);
    }
    if (this.failure) throw this.failure;
    if (this.items.length === 0) return TIMED_OUT;
    const item = this.items.shift() as T;
    this.bytes -= this.sizeOf(item);
    return item;
  }
}
