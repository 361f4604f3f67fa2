import type { Message } from '../../jms/message';

/** Roughly what a message's headers and bookkeeping cost. */
export const MESSAGE_OVERHEAD_BYTES = 600;

/**
 * The memory that a set of messages keeps alive. A body is a view of the chunk it arrived in, so
 * one small message can pin a large buffer, and many can share one.
 */
export class PinnedBytes {
  total = 0;
  private readonly users = new Map<ArrayBufferLike, number>();

  add(message: Message): void {
    this.count(message, 1);
  }

  remove(message: Message): void {
    this.count(message, -1);
  }

  private count({ content, properties }: Message, change: 1 | -1): void {
    this.total += change * MESSAGE_OVERHEAD_BYTES;
    const buffer = content?.buffer;
    if (buffer) this.countBuffer(buffer, change);
    if (properties && properties.buffer !== buffer) this.countBuffer(properties.buffer, change);
  }

  private countBuffer(buffer: ArrayBufferLike, change: 1 | -1): void {
    const before = this.users.get(buffer) ?? 0;
    const after = before + change;
    if (after === 0) this.users.delete(buffer);
    else this.users.set(buffer, after);
    if (before === 0 || after === 0) this.total += change * buffer.byteLength;
  }
}
