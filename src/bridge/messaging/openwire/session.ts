import type { Destination } from '../../../jms/destination';
import { JmsError, messageOf } from '../../../jms/errors';
import type { Message, ProducerId } from '../../../jms/message';
import { DestinationOp, type TransactionId, TransactionOp } from '../../../wire/openwire/commands';
import type { CallOptions } from '../../endpoint';
import type { Event } from '../../events';
import type { Consumer, ConsumerOptions, GivenBack, SendOptions, Session, SessionMode } from '../messaging';
import { checkMode, inDoubtUnlessRefused, stamped } from '../outgoing';
import { timeouts, within } from '../waiting';
import { OpenWireConsumer } from './consumer';
import { type OpenWireLink, SESSION } from './link';

export class OpenWireSession implements Session {
  readonly onDidLose: Event<Error>;

  private readonly producerId: ProducerId;
  private consumers: OpenWireConsumer[] = [];
  private transactionId: TransactionId | undefined;
  /** Numbers messages, transactions and temporary queues. */
  private readonly last = { message: 0, transaction: 0, queue: 0 };

  constructor(
    private readonly link: OpenWireLink,
    readonly mode: SessionMode,
    private readonly redeliveryLimit: number | undefined,
  ) {
    this.onDidLose = link.onDidLose;
    this.producerId = { connectionId: link.connectionId, sessionId: SESSION, value: 1 };
  }

  async send(message: Message, options: SendOptions = {}): Promise<Message> {
    const { link, producerId } = this;
    const fresh = stamped(message, options);
    // A producer without a destination creates none.
    if (this.last.message === 0) link.post({ command: 'ProducerInfo', producerId });
    const sent = { ...fresh, id: { producerId, sequence: ++this.last.message, brokerSequence: 0, text: null } };
    const transactionId = this.mode === 'transacted' ? this.begin() : undefined;
    await link
      .request({ command: 'Message', producerId, transactionId, message: sent }, options.signal)
      .catch((error) => {
        throw transactionId ? error : inDoubtUnlessRefused(error, 'stored the message');
      });
    return sent;
  }

  async createConsumer({ signal, ...options }: ConsumerOptions & CallOptions): Promise<Consumer> {
    if (options.subscriptionName !== undefined && this.link.clientId === this.link.connectionId) {
      throw new JmsError('IllegalStateException', 'A durable subscription needs a session with a client id.');
    }
    const consumer = new OpenWireConsumer(this.link, options, this.mode === 'auto' || this.mode === 'dups-ok');
    await consumer.attach(signal);
    this.consumers = [...this.consumers.filter(({ isFinished }) => !isFinished), consumer];
    return consumer;
  }

  async createTemporaryQueue({ signal }: CallOptions = {}): Promise<Destination> {
    const { connectionId } = this.link;
    const destination: Destination = { kind: 'temp-queue', name: `${connectionId}:${++this.last.queue}` };
    await this.link.request({ command: 'DestinationInfo', connectionId, destination, op: DestinationOp.add }, signal);
    return destination;
  }

  async unsubscribe(subscriptionName: string, { signal }: CallOptions = {}): Promise<void> {
    const { connectionId, clientId } = this.link;
    await this.link.request({ command: 'RemoveSubscriptionInfo', connectionId, clientId, subscriptionName }, signal);
  }

  async acknowledge({ signal }: CallOptions = {}): Promise<void> {
    checkMode(this.mode, 'client');
    signal?.throwIfAborted();
    this.link.checkOpen();
    for (const consumer of this.consumers) {
      await consumer.acknowledge(undefined, signal).catch((error) => {
        throw this.unanswered(error, 'taken the acknowledgement');
      });
      await consumer.settled();
    }
  }

  async recover({ signal }: CallOptions = {}): Promise<GivenBack> {
    checkMode(this.mode, 'client');
    signal?.throwIfAborted();
    return this.giveBack(this.redeliveryLimit);
  }

  async commit({ signal }: CallOptions = {}): Promise<void> {
    checkMode(this.mode, 'transacted');
    this.link.checkOpen();
    if (!this.transactionId && !this.holdsMessages) return;
    try {
      // Acknowledging only now leaves a rollback nothing to undo at the broker but the sends.
      const transactionId = this.begin();
      for (const consumer of this.consumers) await consumer.acknowledge(transactionId, signal);
      await this.request(TransactionOp.commitOnePhase, signal).catch((error) => {
        throw this.unanswered(error, 'committed');
      });
    } catch (error) {
      if (!this.link.isOpen) throw error;
      await this.discardSends().catch(() => {});
      await this.giveBack(undefined);
      const text = `The commit failed, and the transaction was rolled back. ${messageOf(error)}`;
      throw new JmsError('TransactionRolledBackException', text, { cause: error });
    }
    this.transactionId = undefined;
    for (const consumer of this.consumers) await consumer.settled();
  }

  async rollBack({ signal }: CallOptions = {}): Promise<GivenBack> {
    checkMode(this.mode, 'transacted');
    signal?.throwIfAborted();
    await this.discardSends();
    return this.giveBack(this.redeliveryLimit);
  }

  async close(): Promise<void> {
    // Each consumer says for itself what it has seen, so that just those messages count a delivery.
    const leaving = Promise.allSettled(this.consumers.map((consumer) => consumer.detach()));
    await within(leaving, timeouts.close);
    await this.link.close();
  }

  private get holdsMessages(): boolean {
    return this.consumers.some((consumer) => consumer.holdsMessages);
  }

  private async giveBack(redeliveryLimit: number | undefined): Promise<GivenBack> {
    this.link.checkOpen();
    if (!this.holdsMessages) return { returned: [], rejected: [] };
    const leaving = this.consumers.filter((consumer) => consumer.holdsMessages);
    const results: GivenBack[] = [];
    for (const consumer of leaving) results.push(await consumer.giveBack(redeliveryLimit));
    // One that cannot return now tries again at its next receive, and reports then.
    for (const consumer of leaving) await consumer.attach().catch(() => {});
    return { returned: results.flatMap((each) => each.returned), rejected: results.flatMap((each) => each.rejected) };
  }

  private begin(): TransactionId {
    if (this.transactionId) return this.transactionId;
    const { connectionId } = this.link;
    const transactionId = { kind: 'local', connectionId, value: ++this.last.transaction } as const;
    this.link.post({ command: 'TransactionInfo', connectionId, transactionId, op: TransactionOp.begin });
    return (this.transactionId = transactionId);
  }

  private async discardSends(): Promise<void> {
    if (this.transactionId) await this.request(TransactionOp.rollback).finally(() => (this.transactionId = undefined));
  }

  private request(op: number, signal?: AbortSignal): Promise<void> {
    const { link, transactionId } = this;
    return link.request({ command: 'TransactionInfo', connectionId: link.connectionId, transactionId, op }, signal);
  }

  /** After a cancel we no longer know what the session holds, so it ends. */
  private unanswered(error: unknown, what: string): Error {
    if (!(error instanceof JmsError)) this.link.lose('a request was cancelled');
    return inDoubtUnlessRefused(error, what);
  }
}
