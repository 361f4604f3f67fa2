import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import {
  type Consumer,
  type ConsumerOptions,
  type RequeueResult,
  InDoubtError,
  type Session,
  type SessionMode,
} from '../../bridge/messaging/messaging';
import { formatDestination, membersOf } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import { formatMessageId, type Message } from '../../jms/message';
import { Mutex } from '../../system/mutex';
import { checkAllowed } from '../allowed';
import { counted } from '../../jms/wording';
import type { Journal } from './journal';
import { type ConfirmLastDelivery, confirmIfLastDelivery, mayBeLastDelivery } from './last-delivery';
import { BoundedMessageList } from './message-list';
import { findRemoved, type HeldIds } from './removed';
import { type Outgoing, sendCopies, type SendOptions, type Sent } from './send';

export const MODE_NAMES: Record<SessionMode, string> = {
  transacted: 'Transacted',
  auto: 'AUTO_ACKNOWLEDGE',
  client: 'CLIENT_ACKNOWLEDGE',
  'dups-ok': 'DUPS_OK_ACKNOWLEDGE',
};

const DEFAULT_WAIT_MS = 1000;

export type Receipt =
  /** `key` loads the message from the session. With `lastDelivery`, a rollback or recover may dead-letter it. */
  | { outcome: 'received'; message: Message; key: string; lastDelivery: boolean }
  | { outcome: 'empty' }
  /** The user chose not to risk a message's last delivery. */
  | { outcome: 'declined' };

export interface SessionLoss {
  session: ManualSession;
  outcome: 'rolled-back' | 'in-doubt' | 'given-back' | 'nothing-open';
  /** Plain text, in whole sentences. */
  text: string;
  /** The id under which `InterruptedSessions` keeps its uncommitted sends, if it had any. */
  keptAs?: string;
}

/** `removed` counts the received messages that could not be requeued, because they were purged or have expired. */
export type Returned = RequeueResult & { removed: number };

/** What a session needs of the registry that holds it. */
export interface SessionOwner {
  confirmLastDelivery: ConfirmLastDelivery;
  /** The ids of the messages that this window's sessions have received on this connection and not acknowledged. */
  heldIds(connection: Connection): Set<string>;
  changed(): void;
  /** Called when a journal with uncommitted sends has been left in its folder. */
  keptSends(): Promise<void>;
  ended(session: ManualSession, loss?: SessionLoss): void;
}

/** A JMS session that the user operates step by step. Its steps run one at a time, in the order they were asked for. */
export class ManualSession {
  readonly mode: SessionMode;
  /** Sent in the open transaction. */
  readonly uncommitted = new BoundedMessageList();
  /** Where those sends go, by `formatDestination`. */
  readonly uncommittedTo = new Set<string>();
  /** Received, and neither acknowledged nor committed yet. */
  readonly unacknowledged = new BoundedMessageList();
  /** Received and acknowledged or committed, so no longer on the broker. */
  readonly received = new BoundedMessageList();

  private readonly consumersByKey = new Map<string, { options: ConsumerOptions; consumer?: Consumer }>();
  /** What is in `unacknowledged`, by the consumer that received it. */
  private readonly holding = new Map<Consumer, HeldIds>();
  private readonly closing = new AbortController();
  private readonly steps = new Mutex();
  private committing = false;
  private ended = false;
  private loss: SessionLoss | undefined;
  private lossReported: Promise<void> | undefined;

  constructor(
    readonly id: string,
    readonly label: string,
    readonly connection: Connection,
    private readonly session: Session,
    private readonly owner: SessionOwner,
    private readonly journal?: Journal,
  ) {
    this.mode = session.mode;
    session.onDidLose((error) => this.lose(error));
  }

  get isOpen(): boolean {
    return !this.closing.signal.aborted;
  }

  /** Whether closing now would discard sends or requeue messages. */
  get hasOpenWork(): boolean {
    return this.uncommitted.count + this.unacknowledged.count > 0;
  }

  /** What the session has tried to receive from, oldest first. */
  get consumers(): ConsumerOptions[] {
    return Array.from(this.consumersByKey.values(), ({ options }) => options);
  }

  /** Those of `consumers` that are on the broker now. A queue's consumer stays only while it holds a message. */
  get attachedConsumers(): ConsumerOptions[] {
    return [...this.consumersByKey.values()].flatMap(({ options, consumer }) => (consumer ? options : []));
  }

  /** Finds a message in `uncommitted`, `unacknowledged` or `received`. */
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
          for (const member of membersOf(sent.destination)) this.uncommittedTo.add(formatDestination(member));
          if (!this.ended) this.journal?.addSend(sent);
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
      if (holds) {
        if (!this.holding.has(consumer)) this.holding.set(consumer, { destination, ids: [] });
        this.holding.get(consumer)!.ids.push(formatMessageId(message.id));
        if (!this.ended) this.journal?.addReceive(destination);
      }
      const key = (holds ? this.unacknowledged : this.received).add(message);
      return { outcome: 'received', message, key, lastDelivery: holds && mayBeLastDelivery(connection, message) };
    });
  }

  /** Acknowledges everything the session has received, as in JMS. Returns the number of messages. */
  acknowledge(): Promise<number> {
    return this.step(async () => {
      this.checkMode('client', 'Acknowledge');
      await this.session.acknowledge();
      const { count } = this.unacknowledged;
      this.unacknowledged.moveTo(this.received);
      await this.clearOpenWork();
      return count;
    });
  }

  recover(): Promise<Returned> {
    return this.step(() => {
      this.checkMode('client', 'Recover');
      return this.requeue(() => this.session.recover());
    });
  }

  /** The session stays open, and its next step begins a new transaction. */
  commit(): Promise<{ sent: number; received: number }> {
    return this.step(async () => {
      this.checkMode('transacted', 'Commit');
      const done = { sent: this.uncommitted.count, received: this.unacknowledged.count };
      this.committing = true;
      this.journal?.addCommit('commit-started');
      try {
        await this.session.commit();
        this.unacknowledged.moveTo(this.received);
        return done;
      } catch (error) {
        if (error instanceof InDoubtError) this.lose(error);
        await this.lossReported;
        if (this.loss?.outcome === 'in-doubt') throw new InDoubtError(this.loss.text, { cause: error });
        // A commit that the broker refuses is rolled back.
        this.journal?.addCommit('commit-refused');
        await this.keepSends();
        throw error;
      } finally {
        this.committing = false;
        await this.clearOpenWork();
      }
    });
  }

  /** `discarded` counts the uncommitted sends. */
  rollBack(): Promise<Returned & { discarded: number }> {
    return this.step(async () => {
      this.checkMode('transacted', 'Roll Back');
      const discarded = this.uncommitted.count;
      return { ...(await this.requeue(() => this.session.rollBack())), discarded };
    });
  }

  /** How many of the session's unacknowledged messages the broker still has, and so would requeue. */
  async countHeld(): Promise<number> {
    const removed = await findRemoved(this.connection, [...this.holding.values()]);
    return Math.max(0, this.unacknowledged.count - removed.size);
  }

  /** Rolls back an open transaction, discards its sends, and requeues what is unacknowledged. */
  async close(): Promise<void> {
    if (!(await this.end())) return;
    await this.journal?.clear();
    this.owner.ended(this);
  }

  /** Closes the session because its connection is being closed. Its uncommitted sends are kept. */
  async closeWithConnection(): Promise<void> {
    if (!(await this.end())) return;
    const [outcome, consequence] = this.outcomeOfLoss();
    const text = `${this.label} was closed with its connection to ${this.connection.name}. ${consequence}`.trim();
    const keptAs = await this.keepSends();
    this.owner.ended(this, keptAs ? { session: this, outcome, text, keptAs } : undefined);
  }

  /** Closes the session because its window is closing. The next window reports its open work. */
  async closeWithWindow(): Promise<void> {
    if (await this.end()) await this.journal?.keep('unreported');
  }

  /** Returns false if the session had ended already. */
  private async end(): Promise<boolean> {
    if (!this.isOpen) return false;
    this.closing.abort(new JmsError('IllegalStateException', `${this.label} is closed.`));
    // A commit under way must get its answer. Any other step ends with the session.
    if (this.committing) await this.steps.run(() => {});
    await this.session.close();
    this.ended = true;
    return true;
  }

  private async requeue(step: () => Promise<RequeueResult>): Promise<Returned> {
    // Check before the messages are requeued: afterwards another consumer could take one at once, so it would seem
    // removed.
    const removed = await findRemoved(this.connection, [...this.holding.values()]);
    const { returned, rejected } = await step();
    await this.clearOpenWork();
    const exists = ({ id }: Message): boolean => !removed.has(formatMessageId(id));
    return { returned: returned.filter(exists), rejected: rejected.filter(exists), removed: removed.size };
  }

  private async clearOpenWork(): Promise<void> {
    this.uncommitted.clear();
    this.uncommittedTo.clear();
    this.unacknowledged.clear();
    this.holding.clear();
    await this.journal?.clear();
  }

  private async keepSends(): Promise<string | undefined> {
    if (this.uncommitted.count === 0) return void (await this.journal?.clear());
    const id = await this.journal?.keep('reported');
    if (id) await this.owner.keptSends();
    return id;
  }

  private async consumerFor(options: ConsumerOptions, signal: AbortSignal): Promise<Consumer> {
    const key = JSON.stringify([
      formatDestination(options.destination),
      options.selector || '',
      options.subscriptionName,
    ]);
    const consumer =
      this.consumersByKey.get(key)?.consumer ?? (await this.session.createConsumer({ ...options, signal }));
    this.consumersByKey.set(key, { options, consumer });
    return consumer;
  }

  /**
   * An idle consumer would keep its queue from being deleted. A topic's consumer stays, or its subscription would end.
   */
  private async closeIdleConsumers(): Promise<void> {
    for (const entry of this.consumersByKey.values()) {
      const { consumer, options } = entry;
      if (!consumer || options.destination.kind !== 'queue' || this.holding.has(consumer)) continue;
      entry.consumer = undefined;
      await consumer.close();
    }
  }

  private checkMode(mode: SessionMode, action: string): void {
    if (this.mode === mode) return;
    const text = `${action} needs a session that is ${MODE_NAMES[mode]}, and ${this.label} is ${MODE_NAMES[this.mode]}.`;
    throw new JmsError('IllegalStateException', text);
  }

  private step<T>(work: () => Promise<T>): Promise<T> {
    return this.steps.run(async () => {
      this.closing.signal.throwIfAborted();
      try {
        return await work();
      } finally {
        if (this.isOpen) await this.closeIdleConsumers();
        this.owner.changed();
      }
    });
  }

  private lose(error: Error): void {
    if (!this.isOpen) return;
    const [outcome, consequence] = this.outcomeOfLoss();
    const text = `${this.label} lost its connection to ${this.connection.name}. ${consequence}${messageOf(error)}`;
    this.loss = { session: this, outcome, text };
    this.closing.abort(new JmsError('IllegalStateException', text));
    this.ended = true;
    void this.session.close();
    this.lossReported = this.keepSends().then((keptAs) =>
      this.owner.ended(this, { session: this, outcome, text, keptAs }),
    );
  }

  private outcomeOfLoss(): [SessionLoss['outcome'], string] {
    if (!this.hasOpenWork) return ['nothing-open', ''];
    if (this.mode !== 'transacted') {
      return ['given-back', `It had not acknowledged ${counted(this.unacknowledged.count)}. `];
    }
    const work = `${counted(this.uncommitted.count, 'send')}, ${counted(this.unacknowledged.count, 'receive')}`;
    return this.committing
      ? [
          'in-doubt',
          `Its commit was under way, so the transaction (${work}) is in doubt: check whether it took effect before you repeat it. `,
        ]
      : ['rolled-back', `Its transaction (${work}) was rolled back. `];
  }
}
