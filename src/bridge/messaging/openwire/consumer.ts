import { isTemporary } from '../../../jms/destination';
import { JmsError } from '../../../jms/errors';
import { MiB } from '../../../jms/limits';
import { BY_HAND } from '../../../jms/failure-cause';
import { isExpired, type Message, payloadSize, type TransactionId } from '../../../jms/message';
import { AckType } from '../../../wire/openwire/commands';
import type { CallOptions } from '../../endpoint';
import type { ConsumerOptions, RequeueResult } from '../messaging';
import { acknowledgeAtOnce, redelivered, type SessionConsumer } from '../session';
import { TIMED_OUT } from '../waiting';
import { ackOf } from './acknowledge';
import type { Attachment, OpenWireLink } from './link';

/** A pull cannot be withdrawn, so a long wait is made of short ones, and a cancel takes effect between them. */
const PULL_MS = 500;
const NO_WAIT = -1;
const TOPIC_PREFETCH = 1000;
const FOLLOWERS = { count: 1000, bytes: 32 * MiB };

/**
 * From a queue or a durable subscription it pulls one message at a time, so that nothing is held or flagged that
 * the user has not seen. The messages of a plain subscriber or a temporary queue are ours alone, and are pushed.
 */
export class OpenWireConsumer implements SessionConsumer<TransactionId> {
  private readonly pushed: boolean;
  private attachment: Attachment | undefined;
  /** The messages received and not yet acknowledged, in the order of their dispatch. */
  private held: Message[] = [];
  private closed = false;

  constructor(
    private readonly link: OpenWireLink,
    private readonly options: ConsumerOptions,
    private readonly acknowledgesItself: boolean,
  ) {
    this.pushed = options.destination.kind !== 'queue' && options.subscriptionName === undefined;
  }

  get holdsMessages(): boolean {
    return this.held.length > 0;
  }

  get isFinished(): boolean {
    return this.closed && !this.attachment;
  }

  async attach(signal?: AbortSignal): Promise<void> {
    if (this.closed || this.attachment) return;
    const { destination, selector, subscriptionName } = this.options;
    const prefetch = this.pushed ? TOPIC_PREFETCH : 0;
    const fields = { destination, selector, subscriptionName, prefetch };
    this.attachment = await this.link.attach(fields, signal);
  }

  async detach(): Promise<void> {
    const { attachment, held } = this;
    this.attachment = undefined;
    this.held = [];
    if (!attachment) return;
    const lastSeen = this.options.returnsUndelivered ? undefined : held.at(-1);
    if (lastSeen) await this.pullPendingRedeliveries(attachment, lastSeen);
    await this.link.detach(attachment, lastSeen);
  }

  async receive({ waitMs, signal }: { waitMs: number } & CallOptions): Promise<Message | undefined> {
    const deadline = performance.now() + waitMs;
    do {
      signal?.throwIfAborted();
      await this.attach(signal);
      const { attachment } = this;
      if (!attachment || this.closed) throw new JmsError('IllegalStateException', 'The consumer is closed.');
      const message = await this.next(attachment, Math.max(0, deadline - performance.now()), signal);
      if (!message) continue;
      if (signal?.aborted && !this.pushed) {
        // A pull cannot be withdrawn. A message that arrives after a cancel is not received, so no delivery is counted.
        attachment.inbox.putBack([message]);
        if (!this.holdsMessages) await this.detach();
        signal.throwIfAborted();
      }
      // The broker has just checked a pulled message for expiry. Our clock may run ahead, and could expire a live one.
      if (this.pushed && isExpired(message, Date.now())) {
        await this.link.request(ackOf(AckType.expired, attachment.consumerId, [message]));
        return this.receive({ waitMs: Math.max(0, deadline - performance.now()), signal });
      }
      this.held.push(message);
      if (this.acknowledgesItself) await acknowledgeAtOnce(this, this.link);
      // This widens the window, which would otherwise close after a prefetch's worth of unsettled messages.
      else if (this.pushed) this.link.post(ackOf(AckType.delivered, attachment.consumerId, [message]));
      return message;
    } while (performance.now() < deadline);
    return undefined;
  }

  async acknowledge(transactionId?: TransactionId, signal?: AbortSignal): Promise<void> {
    if (!this.attachment || !this.holdsMessages) return;
    const ack = ackOf(AckType.standard, this.attachment.consumerId, this.held);
    // A temporary queue ends with the session, so there is nothing to confirm, and replies can come in thousands.
    if (this.acknowledgesItself && isTemporary(this.options.destination)) this.link.post(ack);
    else await this.link.request({ ...ack, transactionId }, signal);
  }

  async settled(): Promise<void> {
    // A consumer that got one message of a group owns the group, and would starve the application while idle.
    const ownsGroup = !this.pushed && this.held.some(({ groupId }) => groupId !== null);
    this.held = [];
    if (!this.closed && !ownsGroup) return;
    await this.detach()
      .then(() => this.attach())
      .catch(() => {});
  }

  async requeue(redeliveryLimit = Infinity): Promise<RequeueResult> {
    const { attachment, held } = this;
    if (!attachment) return { returned: [], rejected: [] };
    const rejected = held.filter(({ redeliveries }) => redeliveries >= redeliveryLimit);
    const returned = held.filter(({ redeliveries }) => redeliveries < redeliveryLimit);
    for (const message of rejected) {
      const cause = `Delivery[${message.redeliveries + 1}] exceeds redelivery policy limit of ${redeliveryLimit} redeliveries; ${BY_HAND}`;
      const poisonCause = { className: 'java.lang.Throwable', message: cause };
      await this.link.request({ ...ackOf(AckType.poison, attachment.consumerId, [message]), poisonCause });
    }
    this.held = returned;
    if (this.pushed && !this.closed) {
      // Detaching would end the subscription and lose its messages.
      attachment.inbox.putBack(returned.map(redelivered));
      this.held = [];
    } else {
      await this.detach();
    }
    return { returned, rejected };
  }

  /** As in JMS, the messages that the consumer has received stay part of the session's work. */
  async close(): Promise<void> {
    this.closed = true;
    if (!this.holdsMessages) await this.detach().catch(() => {});
  }

  private async next(attachment: Attachment, ms: number, signal?: AbortSignal): Promise<Message | null> {
    if (this.pushed) {
      const message = await attachment.inbox.take(ms, signal);
      return message === TIMED_OUT ? null : message;
    }
    // A time-out of 0 would mean for ever.
    const timeout = Math.max(1, Math.min(PULL_MS, Math.ceil(ms)));
    return this.pull(attachment, timeout);
  }

  private async pull({ consumerId, inbox }: Attachment, timeout: number): Promise<Message | null> {
    const { link } = this;
    const { destination } = this.options;
    if (inbox.isEmpty) link.post({ command: 'MessagePull', consumerId, destination, timeout });
    const message = await link.expect(inbox);
    // Artemis keeps the credit of a pull that found nothing, and would push a later message at us unasked.
    if (!message && link.server.product === 'ActiveMQ Artemis') {
      link.post({ command: 'ConsumerControl', consumerId, destination, prefetch: 0 });
    }
    return message;
  }

  /**
   * Classic requeues a message behind others that await redelivery. Pulling those too, without receiving them, and
   * requeuing all together keeps the order, and counts no delivery for them.
   */
  private async pullPendingRedeliveries(attachment: Attachment, lastSeen: Message): Promise<void> {
    if (this.link.server.product !== 'ActiveMQ Classic' || this.options.destination.kind !== 'queue') return;
    let [last, bytes]: [Message | null, number] = [lastSeen, 0];
    for (let count = 0; last?.redeliveries && count < FOLLOWERS.count && bytes < FOLLOWERS.bytes; count++) {
      last = await this.pull(attachment, NO_WAIT);
      bytes += last ? payloadSize(last) : 0;
    }
  }
}
