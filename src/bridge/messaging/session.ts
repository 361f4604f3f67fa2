import type { Destination } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import type { Message } from '../../jms/message';
import type { CallOptions } from '../endpoint';
import type { Event } from '../events';
import type { AnyLink } from './link';
import type { Consumer, ConsumerOptions, RequeueResult, SendOptions, Session, SessionMode } from './messaging';
import { inDoubtUnlessRefused, stamped } from './outgoing';
import { timeouts, within } from './waiting';

/** What a session asks of its consumers. */
export interface SessionConsumer<Transaction> extends Consumer {
  /** Whether the consumer has received messages that are not yet acknowledged or committed. */
  readonly holdsMessages: boolean;
  /** True once the consumer is closed and the broker has removed it. */
  readonly isFinished: boolean;
  attach(signal?: AbortSignal): Promise<void>;
  /** Removes the consumer from the broker, which requeues its unacknowledged messages. */
  detach(): Promise<void>;
  /** Acknowledges all that the consumer has received. In a transaction that takes effect at the commit. */
  acknowledge(transaction?: Transaction, signal?: AbortSignal): Promise<void>;
  /** Called once the acknowledgement has taken effect. Never fails: the messages are consumed whatever happens now. */
  settled(): Promise<void>;
  /** Returns the held messages to the broker. The consumer may be detached afterwards. */
  requeue(redeliveryLimit?: number): Promise<RequeueResult>;
}

/** The rules of a JMS session, which are the same over either protocol. */
export abstract class LinkSession<Transaction> implements Session {
  readonly onDidLose: Event<Error>;

  private consumers: SessionConsumer<Transaction>[] = [];
  private transaction: Transaction | undefined;

  constructor(
    private readonly sessionLink: AnyLink,
    readonly mode: SessionMode,
    private readonly options: { clientId?: string; redeliveryLimit?: number },
  ) {
    this.onDidLose = sessionLink.onDidLose;
  }

  // These methods throw at once if nothing was sent, and reject if they fail after sending.
  protected abstract transmit(
    message: Message,
    transaction: Transaction | undefined,
    options: SendOptions,
  ): Promise<Message>;
  protected abstract end(transaction: Transaction, how: 'commit' | 'rollback', signal?: AbortSignal): Promise<void>;

  protected abstract begin(): Transaction;
  protected abstract newConsumer(options: ConsumerOptions, acknowledgesItself: boolean): SessionConsumer<Transaction>;
  abstract createTemporaryQueue(options?: CallOptions): Promise<Destination>;
  abstract unsubscribe(subscriptionName: string, options?: CallOptions): Promise<void>;

  async send(message: Message, options: SendOptions = {}): Promise<Message> {
    const transaction = this.mode === 'transacted' ? (this.transaction ??= this.begin()) : undefined;
    return this.transmit(stamped(message, options), transaction, options).catch((error) => {
      if (!transaction) throw inDoubtUnlessRefused(error, 'stored the message');
      // A cancelled send may be part of the transaction or not, so it must never be committed.
      if (!(error instanceof JmsError)) this.sessionLink.lose('a send was cancelled');
      throw error;
    });
  }

  async createConsumer({ signal, ...options }: ConsumerOptions & CallOptions): Promise<Consumer> {
    if (options.subscriptionName !== undefined && !this.options.clientId) {
      throw new JmsError('IllegalStateException', 'A durable subscription needs a session with a client id.');
    }
    const selector = options.selector?.trim() ? options.selector : undefined;
    const consumer = this.newConsumer({ ...options, selector }, this.mode === 'auto' || this.mode === 'dups-ok');
    await consumer.attach(signal);
    this.consumers = [...this.consumers.filter(({ isFinished }) => !isFinished), consumer];
    return {
      receive: async (request) => {
        const message = await consumer.receive(request);
        // As in the Java client, the first receive begins the transaction, so that the broker can list it.
        if (message && this.mode === 'transacted' && this.sessionLink.isOpen) this.transaction ??= this.begin();
        return message;
      },
      close: () => consumer.close(),
    };
  }

  async acknowledge({ signal }: CallOptions = {}): Promise<void> {
    this.checkReady('client', signal);
    for (const consumer of this.holders) {
      await consumer.acknowledge(undefined, signal).catch((error) => {
        throw this.unanswered(error, 'taken the acknowledgement');
      });
      await consumer.settled();
    }
  }

  async recover({ signal }: CallOptions = {}): Promise<RequeueResult> {
    this.checkReady('client', signal);
    return this.requeue(this.options.redeliveryLimit);
  }

  async commit({ signal }: CallOptions = {}): Promise<void> {
    this.checkReady('transacted');
    const { holders } = this;
    if (!this.transaction && holders.length === 0) return;
    try {
      // Acknowledging only now leaves a rollback nothing to undo at the broker but the sends.
      const transaction = (this.transaction ??= this.begin());
      for (const consumer of holders) await consumer.acknowledge(transaction, signal);
      await this.end(transaction, 'commit', signal).catch((error) => {
        throw this.unanswered(error, 'committed');
      });
    } catch (error) {
      if (this.sessionLink.isOpen) {
        await this.discardSends().catch(() => {});
        await this.requeue(undefined);
      } else if (!(error instanceof JmsError)) {
        // Only a refusal is certain. ActiveMQ can send one and end the connection right behind it.
        throw error;
      }
      const text = `The commit failed, and the transaction was rolled back. ${messageOf(error)}`;
      throw new JmsError('TransactionRolledBackException', text, { cause: error });
    }
    this.transaction = undefined;
    for (const consumer of holders) await consumer.settled();
  }

  async rollBack({ signal }: CallOptions = {}): Promise<RequeueResult> {
    this.checkReady('transacted', signal);
    await this.discardSends();
    return this.requeue(this.options.redeliveryLimit);
  }

  async close(): Promise<void> {
    // Each consumer reports the last message that it received, so that only received messages count a delivery.
    await within(Promise.allSettled(this.holders.map((consumer) => consumer.detach())), timeouts.close);
    await this.sessionLink.close();
  }

  private get holders(): SessionConsumer<Transaction>[] {
    return this.consumers.filter((consumer) => consumer.holdsMessages);
  }

  private async requeue(redeliveryLimit: number | undefined): Promise<RequeueResult> {
    const { holders } = this;
    const results: RequeueResult[] = [];
    for (const consumer of holders) results.push(await consumer.requeue(redeliveryLimit));
    // A consumer that cannot attach again now retries at its next receive, and reports any failure then.
    for (const consumer of holders) await consumer.attach().catch(() => {});
    return { returned: results.flatMap((each) => each.returned), rejected: results.flatMap((each) => each.rejected) };
  }

  private async discardSends(): Promise<void> {
    const { transaction } = this;
    this.transaction = undefined;
    if (transaction) await this.end(transaction, 'rollback');
  }

  private checkReady(mode: 'transacted' | 'client', signal?: AbortSignal): void {
    if (this.mode !== mode) {
      const needed = mode === 'client' ? 'CLIENT_ACKNOWLEDGE' : mode;
      throw new JmsError('IllegalStateException', `This needs a ${needed} session.`);
    }
    signal?.throwIfAborted();
    this.sessionLink.checkOpen();
  }

  /** After a cancel we no longer know what the session holds, so it ends. */
  private unanswered(error: unknown, what: string): Error {
    if (!(error instanceof JmsError)) this.sessionLink.lose('a request was cancelled');
    return inDoubtUnlessRefused(error, what);
  }
}

/** Acknowledges what an AUTO_ACKNOWLEDGE consumer has just received. */
export async function acknowledgeAtOnce(consumer: SessionConsumer<never>, link: AnyLink): Promise<void> {
  try {
    await consumer.acknowledge();
  } catch (error) {
    // If only the answer was lost, ours is the last copy of the message, so the caller must get it.
    if (!link.isOpen) return;
    await consumer.detach();
    throw error;
  }
  await consumer.settled();
}

export const redelivered = (message: Message): Message => ({ ...message, redeliveries: message.redeliveries + 1 });
