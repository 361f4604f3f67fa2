import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import {
  type Consumer,
  type ConsumerOptions,
  type GivenBack,
  InDoubtError,
  type Session,
  type SessionMode,
} from '../../bridge/messaging/messaging';
import { formatDestination } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import type { Message } from '../../jms/message';
import { checkAllowed } from '../allowed';
import { counted } from '../../jms/wording';
import { type ConfirmLastDelivery, confirmIfLastDelivery, mayBeLastDelivery } from './last-delivery';
import { BoundedMessageList } from './message-list';
import { type Outgoing, sendCopies, type SendOptions, type Sent } from './send';

export const MODE_NAMES: Record<SessionMode, string> = {
  transacted: 'Transacted',
  auto: 'AUTO_ACKNOWLEDGE',
  client: 'CLIENT_ACKNOWLEDGE',
  'dups-ok': 'DUPS_OK_ACKNOWLEDGE',
};

const DEFAULT_WAIT_MS = 1000;

export type Receipt =
  /** `key` loads it from the session. With `lastDelivery`, giving it back may make it a dead letter. */
  | { outcome: 'received'; message: Message; key: string; lastDelivery: boolean }
  | { outcome: 'empty' }
  /** The user chose not to risk a message's last delivery. */
  | { outcome: 'declined' };

export interface SessionLoss {
  session: HandSession;
  outcome: 'rolled-back' | 'in-doubt' | 'given-back' | 'nothing-open';
  /** Plain text, in whole sentences. */
  text: string;
}

/** What a session needs of the registry that holds it. */
export interface SessionOwner {
  confirmLastDelivery: ConfirmLastDelivery;
  /** Ids of the messages that sessions by hand hold on this connection. */
  heldIds(connection: Connection): Set<string>;
  changed(): void;
  ended(session: HandSession, loss?: SessionLoss): void;
}

/** A JMS session that a person drives. Its steps run one at a time, in the order they were asked for. */
export class HandSession {
  readonly mode: SessionMode;
  /** Sent in the open transaction. */
  readonly uncommitted = new BoundedMessageList();
  /** Received, and neither acknowledged nor committed yet. */
  readonly unacknowledged = new BoundedMessageList();
  /** Received for good. */
  readonly received = new BoundedMessageList();

  private readonly attached = new Map<string, { options: ConsumerOptions; consumer: Consumer }>();
  private readonly closing = new AbortController();
  private lastStep: Promise<unknown> = Promise.resolve();
  private committing = false;
  private loss: SessionLoss | undefined;

  constructor(
    readonly id: string,
    readonly label: string,
    readonly connection: Connection,
    private readonly session: Session,
    private readonly owner: SessionOwner,
  ) {
    this.mode = session.mode;
    session.onDidLose((error) => this.lose(error));
  }

  get isOpen(): boolean {
    return !this.closing.signal.aborted;
  }

  /** Whether closing now would discard sends or give messages back. */
  get hasOpenWork(): boolean {
    return this.uncommitted.count + this.unacknowledged.count > 0;
  }

  /** A consumer stays attached after a receive, as a program's does, but takes nothing unasked. */
  get consumers(): ConsumerOptions[] {
    return Array.from(this.attached.values(), ({ options }) => options);
  }

  /** From any of the three lists. */
  load(key: string): Message | undefined {
    return this.uncommitted.load(key) ?? this.unacknowledged.load(key) ?? this.received.load(key);
  }

  send(outgoing: Outgoing, options: SendOptions = {}): Promise<Sent> {
    return this.step(() => {
      checkAllowed(this.connection, 'send');
      return sendCopies(outgoing, options, async (message) => {
        const sent = await this.session.send(message, { timeToLive: options.timeToLive });
        if (this.mode === 'transacted') {
          this.uncommitted.add(sent);
          this.owner.changed();
        }
        return sent;
      });
    });
  }

  /** Takes exactly one message. */
  receive(request: ConsumerOptions & { waitMs?: number } & CallOptions): Promise<Receipt> {
    const { destination, selector, subscriptionName, waitMs = DEFAULT_WAIT_MS } = request;
    const signal = AbortSignal.any([this.closing.signal, ...(request.signal ? [request.signal] : [])]);
    const { connection, owner } = this;
    return this.step(async () => {
      checkAllowed(connection, this.mode === 'transacted' ? 'receiveInTransaction' : 'receive');
      const holds = this.mode === 'transacted' || this.mode === 'client';
      const risk = { holds, heldIds: owner.heldIds(connection), confirm: owner.confirmLastDelivery };
      if (!(await confirmIfLastDelivery(connection, { ...request, signal }, risk))) return { outcome: 'declined' };
      const consumer = await this.consumerFor({ destination, selector, subscriptionName }, signal);
      const message = await consumer.receive({ waitMs, signal });
      if (!message) return { outcome: 'empty' };
      const key = (holds ? this.unacknowledged : this.received).add(message);
      return { outcome: 'received', message, key, lastDelivery: holds && mayBeLastDelivery(connection, message) };
    });
  }

  /** Covers everything the session has received, as in JMS. Returns how many that was. */
  acknowledge(): Promise<number> {
    return this.step(async () => {
      this.checkMode('client', 'Acknowledge');
      await this.session.acknowledge();
      const { count } = this.unacknowledged;
      this.unacknowledged.moveTo(this.received);
      return count;
    });
  }

  recover(): Promise<GivenBack> {
    return this.step(async () => {
      this.checkMode('client', 'Recover');
      const givenBack = await this.session.recover();
      this.unacknowledged.clear();
      return givenBack;
    });
  }

  /** The session stays open, and its next step begins a new transaction. */
  commit(): Promise<{ sent: number; received: number }> {
    return this.step(async () => {
      this.checkMode('transacted', 'Commit');
      const done = { sent: this.uncommitted.count, received: this.unacknowledged.count };
      this.committing = true;
      try {
        await this.session.commit();
        this.unacknowledged.moveTo(this.received);
        return done;
      } catch (error) {
        if (error instanceof InDoubtError) this.lose(error);
        if (this.loss?.outcome === 'in-doubt') throw new InDoubtError(this.loss.text, { cause: error });
        throw error;
      } finally {
        // A commit that the broker refuses is rolled back.
        this.committing = false;
        this.uncommitted.clear();
        this.unacknowledged.clear();
      }
    });
  }

  /** `discarded` counts the uncommitted sends. */
  rollBack(): Promise<GivenBack & { discarded: number }> {
    return this.step(async () => {
      this.checkMode('transacted', 'Roll Back');
      const discarded = this.uncommitted.count;
      const givenBack = await this.session.rollBack();
      this.uncommitted.clear();
      this.unacknowledged.clear();
      return { ...givenBack, discarded };
    });
  }

  /** Rolls back an open transaction, and gives back what is unacknowledged. */
  async close(): Promise<void> {
    if (!this.isOpen) return;
    this.closing.abort(new JmsError('IllegalStateException', `${this.label} is closed.`));
    // A commit under way must be heard out. Anything else ends with the session.
    if (this.committing) await this.lastStep;
    await this.session.close();
    this.owner.ended(this);
  }

  private async consumerFor(options: ConsumerOptions, signal: AbortSignal): Promise<Consumer> {
    const key = JSON.stringify([
      formatDestination(options.destination),
      options.selector || '',
      options.subscriptionName,
    ]);
    const consumer = this.attached.get(key)?.consumer ?? (await this.session.createConsumer({ ...options, signal }));
    this.attached.set(key, { options, consumer });
    return consumer;
  }

  private checkMode(mode: SessionMode, action: string): void {
    if (this.mode === mode) return;
    const text = `${action} needs a session that is ${MODE_NAMES[mode]}, and ${this.label} is ${MODE_NAMES[this.mode]}.`;
    throw new JmsError('IllegalStateException', text);
  }

  private step<T>(work: () => Promise<T>): Promise<T> {
    const result = this.lastStep.then(async () => {
      this.closing.signal.throwIfAborted();
      try {
        return await work();
      } finally {
        this.owner.changed();
      }
    });
    this.lastStep = result.catch(() => undefined);
    return result;
  }

  private lose(error: Error): void {
    if (!this.isOpen) return;
    const [outcome, consequence] = this.outcomeOfLoss();
    const text = `${this.label} lost its connection to ${this.connection.name}. ${consequence}${messageOf(error)}`;
    this.loss = { session: this, outcome, text };
    this.closing.abort(new JmsError('IllegalStateException', text));
    void this.session.close();
    this.owner.ended(this, this.loss);
  }

  private outcomeOfLoss(): [SessionLoss['outcome'], string] {
    if (!this.hasOpenWork) return ['nothing-open', ''];
    if (this.mode !== 'transacted') {
      return ['given-back', `The broker takes back ${counted(this.unacknowledged.count, 'unacknowledged message')}. `];
    }
    const work = `${counted(this.uncommitted.count, 'send')}, ${counted(this.unacknowledged.count, 'receive')}`;
    return this.committing
      ? ['in-doubt', `Its commit was under way, so the transaction (${work}) is in doubt: look before you repeat it. `]
      : ['rolled-back', `Its transaction (${work}) was rolled back. `];
  }
}
