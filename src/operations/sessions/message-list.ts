import { MiB } from '../../jms/limits';
import { type Message, payloadSize } from '../../jms/message';
import { type MessageSummary, summarize } from '../../jms/summary';

const KEPT_MESSAGES = 1000;
const KEPT_BYTES = 64 * MiB;

/** The latest messages that a session or subscriber has sent or received, for display. */
export interface MessageList {
  /** How many messages were added, including those no longer kept. */
  readonly count: number;
  /** The messages that are still kept, oldest first. */
  summaries(): MessageSummary[];
  load(key: string): Message | undefined;
}

let lastKey = 0;

export class BoundedMessageList implements MessageList {
  count = 0;
  private readonly kept = new Map<string, { message: Message; summary: MessageSummary }>();
  private bytes = 0;

  /** Returns the message's key, which is unique among all lists. */
  add(message: Message, key = String(++lastKey)): string {
    this.count++;
    this.kept.set(key, { message, summary: summarize(message, key) });
    this.bytes += payloadSize(message);
    for (const [oldKey, old] of this.kept) {
      if (oldKey === key || (this.kept.size <= KEPT_MESSAGES && this.bytes <= KEPT_BYTES)) break;
      this.kept.delete(oldKey);
      this.bytes -= payloadSize(old.message);
    }
    return key;
  }

  /** The messages keep their keys, so a page that shows one can still load it. */
  moveTo(other: BoundedMessageList): void {
    for (const [key, { message }] of this.kept) other.add(message, key);
    other.count += this.count - this.kept.size;
    this.clear();
  }

  clear(): void {
    this.kept.clear();
    this.count = this.bytes = 0;
  }

  summaries(): MessageSummary[] {
    return Array.from(this.kept.values(), ({ summary }) => summary);
  }

  load(key: string): Message | undefined {
    return this.kept.get(key)?.message;
  }
}
