import type { Message } from './message';

/** Roughly what a message's headers and bookkeeping cost. */
export const MESSAGE_OVERHEAD_BYTES = 600;

/** A copy of bytes that are the lesser part of their buffer, since keeping them would keep all of it. */
export function detachedBytes(bytes: Uint8Array): Uint8Array {
  return bytes.length * 2 >= bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
}

/** The same message, for keeping without the chunk that it arrived in. */
export function detached(message: Message): Message {
  const { properties, content } = message;
  return {
    ...message,
    properties: properties && detachedBytes(properties),
    content: content && detachedBytes(content),
  };
}

/**
 * The memory that a set of messages keeps alive. A body is a view of the chunk it arrived in, so
 * one small message can pin a large buffer, and many can share one.
 */
export class PinnedBytes {
  total = 0;
  private readonly users = new Map<ArrayBufferLike, Use>();
  /** The chunk used last, cached because messages are mostly added and removed in the order of their chunks. */
  private last: Use | undefined;

  add(message: Message): void {
    this.count(message, 1);
  }

  remove(message: Message): void {
    this.count(message, -1);
  }

  private count({ content, properties }: Message, change: 1 | -1): void {
    this.total += change * MESSAGE_OVERHEAD_BYTES;
    if (content) this.countBuffer(content.buffer, change);
    if (properties) this.countBuffer(properties.buffer, change);
  }

  private countBuffer(buffer: ArrayBufferLike, change: 1 | -1): void {
    let use = this.last?.buffer === buffer ? this.last : this.users.get(buffer);
    if (!use) {
      this.users.set(buffer, (use = { buffer, count: 0 }));
      this.total += buffer.byteLength;
    }
    use.count += change;
    this.last = use.count > 0 ? use : undefined;
    if (use.count > 0) return;
    this.users.delete(buffer);
    this.total -= buffer.byteLength;
  }
}

interface Use {
  buffer: ArrayBufferLike;
  count: number;
}
