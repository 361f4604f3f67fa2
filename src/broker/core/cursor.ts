import type { Message } from '../../jms/message';
import type { Backlog } from './backlog';

const READ_AHEAD_KEYS = 128;

/** A place in a backlog. It can hand out the key of a message that has just gone, which then does not load. */
export class Cursor {
  /** The last key handed out. */
  after: number;
  private readonly backlog: Backlog;
  /** Keys read from disk and not yet handed out, the next one last. */
  private ahead: number[] = [];

  constructor(backlog: Backlog, after = 0) {
    this.backlog = backlog;
    this.after = after;
  }

  next(): number | undefined {
    const { backlog } = this;
    if (this.after < backlog.floor) this.moveTo(backlog.floor);
    if (this.after >= backlog.lastKey) return undefined;
    if (this.ahead.length === 0 && this.after < backlog.evictedUpTo) {
      this.ahead = backlog.keysOnDisk(this.after, READ_AHEAD_KEYS).reverse();
    }
    const key = this.ahead.pop() ?? backlog.keyInMemory(this.after);
    this.after = key ?? backlog.lastKey;
    return key;
  }

  /** Makes sure that this key comes again. */
  rewindTo(key: number): void {
    if (key <= this.after) this.moveTo(key - 1);
  }

  private moveTo(after: number): void {
    this.after = after;
    this.ahead = [];
  }
}

export function* messagesOf(backlog: Backlog): Generator<Message> {
  const cursor = new Cursor(backlog);
  for (let key = cursor.next(); key !== undefined; key = cursor.next()) {
    const message = backlog.load(key);
    if (message) yield message;
  }
}

/** How much one scan does before others get a turn: about 10 ms, counted in small messages read from disk. */
export const SLICE = 1000;

/** What reading so many bytes takes out of a slice. */
export function costOf(bytes: number): number {
  return 1 + (bytes >> 13);
}
