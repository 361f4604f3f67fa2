import { isTemporary } from '../../../jms/destination';
import { JmsError } from '../../../jms/errors';
import { isExpired, type Message } from '../../../jms/message';
import type { CallOptions } from '../../endpoint';
import type { ConsumerOptions, RequeueResult } from '../messaging';
import { acknowledgeAtOnce, type SessionConsumer } from '../session';
import { TIMED_OUT } from '../waiting';
import type { Frame } from './frames';
import type { StompLink, Subscription } from './link';
import { messageIn, subscriptionHeaders } from './messages';

/** The prefetch is also the most messages that a session can leave unacknowledged. */
const PREFETCH = 1000;

/** For a topic or a temporary queue: the messages are ours alone, so the broker may push them. */
export class StompSubscriptionConsumer implements SessionConsumer<string> {
  private subscription: Subscription | undefined;
  private held: Frame[] = [];
  /**
   * The ids of requeued messages. Classic's STOMP omits the redelivered flag for a durable subscriber, so we set it.
   */
  private readonly requeuedIds = new Set<string | undefined>();
  private closed = false;

  constructor(
    private readonly link: StompLink,
    private readonly options: ConsumerOptions,
    private readonly acknowledgesItself: boolean,
  ) {}

  get holdsMessages(): boolean {
    return this.held.length > 0;
  }

  get isFinished(): boolean {
    return this.closed && !this.subscription;
  }

  async attach(signal?: AbortSignal): Promise<void> {
    if (this.closed || this.subscription) return;
    const { destination, selector, subscriptionName } = this.options;
    // Going offline flags whatever a durable subscriber was sent.
    const prefetch = subscriptionName !== undefined && this.acknowledgesItself ? 1 : PREFETCH;
    const headers = {
      ...subscriptionHeaders(destination, selector, this.link.server),
      ack: 'client-individual',
      'activemq.prefetchSize': String(prefetch),
      'activemq.subscriptionName': subscriptionName,
    };
    this.subscription = await this.link.subscribe(headers, signal);
  }

  async receive({ waitMs, signal }: { waitMs: number } & CallOptions): Promise<Message | undefined> {
    await this.attach(signal);
    if (!this.subscription || this.closed) throw new JmsError('IllegalStateException', 'The consumer is closed.');
    const deadline = performance.now() + waitMs;
    for (;;) {
      const frame = await this.subscription.inbox.take(Math.max(0, deadline - performance.now()), signal);
      if (frame === TIMED_OUT) return undefined;
      if (this.requeuedIds.delete(frame.headers.get('message-id'))) frame.headers.set('redelivered', 'true');
      const message = messageIn(frame, this.options.destination);
      if (isExpired(message, Date.now())) {
        await this.link.request('ACK', { id: frame.headers.get('ack') });
        continue;
      }
      this.held.push(frame);
      if (this.acknowledgesItself) await acknowledgeAtOnce(this, this.link);
      return message;
    }
  }

  async acknowledge(transaction?: string, signal?: AbortSignal): Promise<void> {
    for (const { headers } of this.held) {
      const ack = { id: headers.get('ack'), transaction };
      // A temporary queue ends with the session, so there is nothing to confirm.
      if (this.acknowledgesItself && isTemporary(this.options.destination)) this.link.post('ACK', ack);
      else await this.link.request('ACK', ack, signal);
    }
  }

  async settled(): Promise<void> {
    this.held = [];
    if (this.closed) await this.close();
  }

  async requeue(): Promise<RequeueResult> {
    const held = this.held.splice(0);
    const returned = held.map((frame) => messageIn(frame, this.options.destination));
    for (const { headers } of held) this.requeuedIds.add(headers.get('message-id'));
    if (this.closed || this.options.subscriptionName !== undefined) {
      await this.detach();
    } else {
      // Unsubscribing would end a non-durable subscription and lose its messages.
      this.subscription?.inbox.putBack(held);
    }
    return { returned, rejected: [] };
  }

  async detach(): Promise<void> {
    const { subscription } = this;
    this.subscription = undefined;
    this.held = [];
    if (subscription) await this.link.unsubscribe(subscription);
  }

  async close(): Promise<void> {
    this.closed = true;
    if (!this.holdsMessages) await this.detach().catch(() => {});
  }
}
