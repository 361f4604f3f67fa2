import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import { Emitter } from '../../bridge/events';
import type { SessionMode } from '../../bridge/messaging/messaging';
import { isTopic } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import type { Message } from '../../jms/message';
import { ManualSession, type SessionLoss, type SessionOwner } from './manual-session';
import { type InterruptedSession, InterruptedSessions } from './interrupted';
import { Journal } from './journal';
import type { ConfirmLastDelivery } from './last-delivery';
import { Subscriber, type Subscription } from './subscriber';

export interface SessionsOptions {
  confirmLastDelivery: ConfirmLastDelivery;
  /** Where open work is journaled, so that it outlives the window. Without this option there is no journal. */
  journal?: { folder: string; onError: (error: unknown) => void };
}

/** The sessions and subscribers that the user has opened in one window. */
export class Sessions {
  private readonly changes = new Emitter();
  private readonly losses = new Emitter<SessionLoss>();
  private readonly sessions = new Map<string, ManualSession>();
  private readonly subscribed = new Map<string, Subscriber>();
  private readonly numbers = new Map<string, number>();

  /** Also fires for every message, so a listener that redraws should throttle. */
  readonly onDidChange = this.changes.event;
  /** A session whose connection is lost has left the list by the time this fires. */
  readonly onDidLose = this.losses.event;

  readonly interrupted: InterruptedSessions | undefined;

  constructor(private readonly options: SessionsOptions) {
    this.interrupted = options.journal && new InterruptedSessions(options.journal.folder);
    this.interrupted?.onDidChange(() => this.changes.fire());
  }

  /** Oldest first; those of one connection if its id is given. */
  all(connectionId?: string): ManualSession[] {
    return onConnection(this.sessions, connectionId);
  }

  get(id: string): ManualSession | undefined {
    return this.sessions.get(id);
  }

  subscribers(connectionId?: string): Subscriber[] {
    return onConnection(this.subscribed, connectionId);
  }

  subscriber(id: string): Subscriber | undefined {
    return this.subscribed.get(id);
  }

  /** A message that the session or subscriber with this id lists. */
  load(id: string, key: string): Message | undefined {
    return this.get(id)?.load(key) ?? this.subscriber(id)?.received.load(key);
  }

  /** Without a label it is "Transaction 1", "Session 1" and so on. */
  async open(
    connection: Connection,
    { mode, label, clientId, signal }: { mode: SessionMode; label?: string; clientId?: string } & CallOptions,
  ): Promise<ManualSession> {
    const opened = await connection.messaging.openSession({ mode, clientId, signal });
    const name = this.nextName(mode === 'transacted' ? 'Transaction' : 'Session');
    const { confirmLastDelivery, journal } = this.options;
    const header = {
      label: label?.trim() || name,
      connectionId: connection.id,
      connectionName: connection.name,
      transacted: mode === 'transacted',
    };
    const owner: SessionOwner = {
      confirmLastDelivery,
      heldIds: ({ id }) => new Set(this.all(id).flatMap((each) => each.unacknowledged.summaries().map(({ id }) => id))),
      changed: () => this.changes.fire(),
      keptSends: async () => void (await this.interrupted?.refresh().catch(journal?.onError)),
      ended: ({ id }, loss) => {
        this.sessions.delete(id);
        this.changes.fire();
        if (loss) this.losses.fire(loss);
      },
    };
    const ownJournal = journal && new Journal(journal.folder, header, journal.onError);
    const session = new ManualSession(idOf(name), header.label, connection, opened, owner, ownJournal);
    this.sessions.set(session.id, session);
    this.changes.fire();
    return session;
  }

  /** The session for a receive outside any chosen session. Its list keeps the consumed message available to view. */
  async autoSession(connection: Connection, options: CallOptions = {}): Promise<ManualSession> {
    const existing = this.all(connection.id).find(({ mode, isOpen }) => mode === 'auto' && isOpen);
    return existing ?? this.open(connection, { mode: 'auto', ...options });
  }

  /** The subscriber starts online. A durable one that is listed already is brought back instead. */
  async subscribe(
    connection: Connection,
    { label, signal, ...subscription }: Subscription & { label?: string } & CallOptions,
  ): Promise<Subscriber> {
    if (!isTopic(subscription.topic)) {
      throw new JmsError('InvalidDestinationException', `${subscription.topic.name} is a queue; subscribe to a topic.`);
    }
    const known = this.subscribers(connection.id).find((each) => sameDurable(each.subscription, subscription));
    const subscriber = known ?? this.createSubscriber(connection, subscription, label);
    await subscriber.goOnline({ signal });
    this.subscribed.set(subscriber.id, subscriber);
    this.changes.fire();
    return subscriber;
  }

  /** Sends an interrupted transaction's messages again, in a new transaction that stays open. It is all or nothing. */
  async restore(
    connection: Connection,
    kept: InterruptedSession,
    { signal }: CallOptions = {},
  ): Promise<ManualSession> {
    const interrupted = this.interrupted!;
    const session = await this.open(connection, { mode: 'transacted', signal });
    try {
      for await (const message of interrupted.sendsOf(kept)) {
        signal?.throwIfAborted();
        const timeToLive = Number(message.expiration) - message.timestamp;
        await session.send(message, {
          timeToLive: timeToLive > 0 && Number.isSafeInteger(timeToLive) ? timeToLive : undefined,
        });
      }
    } catch (error) {
      await session.close();
      throw error;
    }
    await interrupted.discard(kept);
    return session;
  }

  /** Closes everything, or all that is on one connection. Uncommitted sends are kept, and `onDidLose` tells of them. */
  async closeAll(connectionId?: string): Promise<void> {
    await Promise.all([
      ...this.all(connectionId).map((each) => each.closeWithConnection()),
      ...this.subscribers(connectionId).map((each) => each.close()),
    ]);
  }

  /** Closes everything because the window is closing. The next window reports the open work. */
  async closeWithWindow(): Promise<void> {
    await Promise.all([
      ...this.all().map((each) => each.closeWithWindow()),
      ...this.subscribers().map((each) => each.close()),
    ]);
  }

  private createSubscriber(connection: Connection, subscription: Subscription, label?: string): Subscriber {
    const name = this.nextName('Subscriber');
    return new Subscriber(idOf(name), label?.trim() || subscription.durable?.name || name, connection, subscription, {
      changed: () => this.changes.fire(),
      ended: ({ id }) => {
        this.subscribed.delete(id);
        this.changes.fire();
      },
    });
  }

  private nextName(noun: string): string {
    const number = (this.numbers.get(noun) ?? 0) + 1;
    this.numbers.set(noun, number);
    return `${noun} ${number}`;
  }
}

const idOf = (name: string): string => name.toLowerCase().replace(' ', '-');

function onConnection<T extends { connection: Connection }>(items: Map<string, T>, connectionId?: string): T[] {
  return [...items.values()].filter(({ connection }) => connectionId === undefined || connection.id === connectionId);
}

function sameDurable(a: Subscription, b: Subscription): boolean {
  const identity = ({ durable, topic, selector }: Subscription): string =>
    JSON.stringify([durable?.clientId, durable?.name, topic.name, selector || '']);
  return a.durable !== undefined && identity(a) === identity(b);
}
