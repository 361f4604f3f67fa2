import { JmsError, messageOf } from '../../jms/errors';
import type { Message } from '../../jms/message';
import { PinnedBytes } from '../../jms/pinned-bytes';

/** What `Memory` needs of a backlog. */
interface Evictable {
  readonly bytesInMemory: number;
  evict(bytes: number): void;
}

/** Keeps the messages of all backlogs within one budget, by moving the oldest of the largest to disk. */
export class Memory {
  readonly budget: number;
  private readonly pinned = new PinnedBytes();
  private readonly backlogs = new Set<Evictable>();
  /** Set while messages cannot be moved to disk: the error of the last attempt. */
  private failure: unknown;

  constructor(budget: number) {
    this.budget = budget;
  }

  get used(): number {
    return this.pinned.total;
  }

  add(backlog: Evictable, message: Message): void {
    this.pinned.add(message);
    this.backlogs.add(backlog);
    if (this.used > this.budget && this.failure === undefined) this.trim();
  }

  remove(backlog: Evictable, message: Message): void {
    this.pinned.remove(message);
    if (backlog.bytesInMemory === 0) this.backlogs.delete(backlog);
  }

  /** Refuses new messages while the budget is used up and nothing can be moved to disk. */
  checkRoom(): void {
    if (this.failure === undefined) return;
    this.trim();
    if (this.failure === undefined) return;
    const message = `The broker's memory for messages is full. ${messageOf(this.failure)}`;
    throw new JmsError('ResourceAllocationException', message, { cause: this.failure });
  }

  private trim(): void {
    this.failure = undefined;
    // A sixteenth at a time keeps each pause short, and each write worth its commit.
    const step = this.budget / 16;
    try {
      while (this.used > this.budget - step) {
        const largestFirst = [...this.backlogs].sort((a, b) => b.bytesInMemory - a.bytesInMemory);
        for (const backlog of largestFirst) if (this.used > this.budget - step) backlog.evict(step);
      }
    } catch (error) {
      this.failure = error;
    }
  }
}
