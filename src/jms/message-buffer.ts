import { MiB } from './limits';
import { type Message, payloadSize } from './message';
import { detached, MESSAGE_OVERHEAD_BYTES } from './pinned-bytes';

const BUDGET_BYTES = 32 * MiB;

/** Holds messages for a reader that may be slow. Once it is full, it only counts further ones until it is emptied. */
export class MessageBuffer {
  private messages: Message[] = [];
  private bytes = 0;
  private dropped = 0;

  get isEmpty(): boolean {
    return this.messages.length === 0;
  }

  add(message: Message): void {
    if (this.bytes >= BUDGET_BYTES) return void this.dropped++;
    this.messages.push(detached(message));
    this.bytes += payloadSize(message) + MESSAGE_OVERHEAD_BYTES;
  }

  /** Empties the buffer. */
  take(): { messages: Message[]; dropped: number } {
    const { messages, dropped } = this;
    this.messages = [];
    this.bytes = this.dropped = 0;
    return { messages, dropped };
  }
}
