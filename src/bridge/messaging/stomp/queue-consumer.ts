import { setTimeout as sleep } from 'node:timers/promises';
import { JmsError } from '../../../jms/errors';
import { formatMessageId, type Message } from '../../../jms/message';
import { messageIdSelector } from '../../../jms/selector/build';
import type { CallOptions } from '../../endpoint';
import type { ConsumerOptions, RequeueResult } from '../messaging';
import { acknowledgeAtOnce, type SessionConsumer } from '../session';
import { TIMED_OUT } from '../waiting';
import type { StompLink, Subscription } from './link';
import { endsBrowse, messageIn, subscriptionHeaders } from './messages';

/** How many browsed ids to try. A browse also lists messages in flight to other consumers, and those never arrive. */
const CANDIDATES = 5;
const SILENCE_MS = 1000;
const LOOK_AGAIN_MS = 250;

/**
 * STOMP has no pull: each acknowledgement makes the broker dispatch the next message, which unsubscribing then flags as
 * redelivered. So this consumer browses for the next message's id, and subscribes to that one message.
 */
export class StompQueueConsumer implements SessionConsumer<string> {
  private held: { message: Message; ackId: string | undefined; subscription: Subscription }[] = [];
  private closed = false;

  constructor(
    private readonly link: StompLink,
    private readonly options: ConsumerOptions,
    private readonly acknowledgesItself: boolean,
    /** Shared by all the consumers of the session. */
    private readonly heldIds: Set<string>,
  ) {}

  get holdsMessages(): boolean {
    return this.held.length > 0;
  }

  get isFinished(): boolean {
    return this.closed && !this.holdsMessages;
  }

  /**
   * The consumer subscribes only to receive. A browse now reports a bad selector or a missing right where JMS would.
   */
  async attach(signal?: AbortSignal): Promise<void> {
    if (!this.closed) await this.firstIds(1, signal);
  }

  async receive({ waitMs, signal }: { waitMs: number } & CallOptions): Promise<Message | undefined> {
    if (this.closed) throw new JmsError('IllegalStateException', 'The consumer is closed.');
    const deadline = performance.now() + waitMs;
    for (;;) {
      const ids = await this.firstIds(this.heldIds.size + CANDIDATES, signal);
      for (const id of ids.filter((each) => !this.heldIds.has(each))) {
        signal?.throwIfAborted();
        const message = await this.take(id);
        if (message) return message;
      }
      const left = deadline - performance.now();
      if (left <= 0) return undefined;
      await sleep(Math.min(left, LOOK_AGAIN_MS));
    }
  }

  async acknowledge(transaction?: string, signal?: AbortSignal): Promise<void> {
    for (const { ackId } of this.held) await this.link.request('ACK', { id: ackId, transaction }, signal);
  }

  /** Unsubscribes only now: any earlier, the broker would confirm the commit and consume nothing. */
  settled(): Promise<void> {
    return this.detach().catch(() => {});
  }

  /** Requeues by unsubscribing, never by NACK, which dead-letters or destroys a message. */
  async requeue(): Promise<RequeueResult> {
    const returned = this.held.map(({ message }) => message);
    await this.detach();
    return { returned, rejected: [] };
  }

  async detach(): Promise<void> {
    const held = this.held.splice(0);
    for (const { message } of held) this.heldIds.delete(formatMessageId(message.id));
    await Promise.all(held.map(({ subscription }) => this.link.unsubscribe(subscription)));
  }

  async close(): Promise<void> {
    this.closed = true;
  }

  /** A browse that acknowledges nothing stops at its prefetch. */
  private async firstIds(count: number, signal: AbortSignal | undefined): Promise<string[]> {
    const { link, options } = this;
    const headers = subscriptionHeaders(options.destination, options.selector, link.server);
    const browsing = { browser: 'true', ack: 'client', 'activemq.prefetchSize': String(count) };
    const subscription = await link.subscribe({ ...headers, ...browsing }, signal);
    try {
      const ids: string[] = [];
      while (ids.length < count) {
        const frame = await link.expect(subscription.inbox, signal);
        if (endsBrowse(frame)) break;
        ids.push(frame.headers.get('message-id') ?? '');
      }
      return ids;
    } finally {
      await link.unsubscribe(subscription);
    }
  }

  private async take(id: string): Promise<Message | undefined> {
    const { link, options } = this;
    const headers = subscriptionHeaders(options.destination, messageIdSelector([id]), link.server);
    const asked = performance.now();
    const subscription = await link.subscribe({ ...headers, ack: 'client-individual', 'activemq.prefetchSize': '1' });
    // A slow broker gets longer: giving up on a message that is on its way would flag it.
    const frame = await link.poll(subscription.inbox, SILENCE_MS + 5 * (performance.now() - asked));
    if (frame === TIMED_OUT) return void (await link.unsubscribe(subscription));
    const message = messageIn(frame, options.destination);
    this.held.push({ message, ackId: frame.headers.get('ack'), subscription });
    this.heldIds.add(formatMessageId(message.id));
    if (this.acknowledgesItself) await acknowledgeAtOnce(this, link);
    return message;
  }
}
