import { MiB } from '../../../jms/limits';
import { type Message, payloadSize } from '../../../jms/message';

const KEPT_BYTES = 64 * MiB;
/** Roughly what a message's headers take in memory. */
const OVERHEAD_BYTES = 2048;

const sizeOf = (message: Message): number => payloadSize(message) + OVERHEAD_BYTES;

/** A cache of the most recently seen messages, within a memory budget. */
export class MessageCache {
  private readonly messages = new Map<string, Message>();
  private bytes = 0;

  get(key: string): Message | undefined {
    return this.messages.get(key);
  }

  set(key: string, message: Message): void {
    this.delete(key);
    // A decoded message is a view of the socket's buffer, and would keep all of that alive. `detached` may
    // keep twice the bytes that the budget counts, so this always copies.
    const { content, properties } = message;
    const own = {
      ...message,
      content: content && new Uint8Array(content),
      properties: properties && new Uint8Array(properties),
    };
    this.messages.set(key, own);
    this.bytes += sizeOf(own);
    for (const oldest of this.messages.keys()) {
      if (this.bytes <= KEPT_BYTES || oldest === key) break;
      this.delete(oldest);
    }
  }

  clear(): void {
    this.messages.clear();
    this.bytes = 0;
  }

  private delete(key: string): void {
    const message = this.messages.get(key);
    if (message) this.bytes -= sizeOf(message);
    this.messages.delete(key);
  }
}
