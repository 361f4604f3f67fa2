import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import type { Consumer, Session } from '../../bridge/messaging/messaging';
import { type Destination, sameDestination } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import { type DurableId, findDurable } from '../../jms/overview';
import { checkAllowed } from '../allowed';
import { BoundedMessageList } from './message-list';

export interface Subscription {
  topic: Destination;
  selector?: string;
  durable?: DurableId;
}

/** How long one request for a message stays with the broker before it is renewed. */
const WAIT_MS = 10_000;

/** A topic subscriber whose messages arrive by themselves and are acknowledged automatically. */
export class Subscriber {
  readonly received = new BoundedMessageList();
  /** Why it is offline, if nobody asked for that. */
  problem: string | undefined;

  private listening: { stop: AbortController; stopped: Promise<void> } | undefined;
  private lastStep: Promise<unknown> = Promise.resolve();

  constructor(
    readonly id: string,
    readonly label: string,
    readonly connection: Connection,
    readonly subscription: Subscription,
    private readonly owner: { changed(): void; ended(subscriber: Subscriber): void },
  ) {}

  get online(): boolean {
    return this.listening !== undefined;
  }

  /** Resolves once the broker has subscribed. */
  goOnline({ signal }: CallOptions = {}): Promise<void> {
    return this.step(async () => {
      if (this.listening) return;
      const { topic, selector, durable } = this.subscription;
      checkAllowed(this.connection, durable ? 'durable' : 'subscribe');
      await this.checkBacklogIsSafe(signal);
      const session = await this.openSession(signal);
      try {
        const options = { destination: topic, selector, subscriptionName: durable?.name, signal };
        const consumer = await session.createConsumer(options);
        const stop = new AbortController();
        this.problem = undefined;
        this.listening = { stop, stopped: this.listen(session, consumer, stop.signal) };
      } catch (error) {
        await session.close();
        throw error;
      }
    });
  }

  /** A durable subscription goes on collecting messages; a plain one ends. */
  goOffline(): Promise<void> {
    return this.step(async () => {
      this.listening?.stop.abort();
      await this.listening?.stopped;
    });
  }

  /** Forgets the subscriber. A durable subscription stays on the broker. */
  async close(): Promise<void> {
    await this.goOffline();
    this.owner.ended(this);
  }

  /** Closes it, and removes its durable subscription from the broker, backlog included. */
  async unsubscribe({ signal }: CallOptions = {}): Promise<void> {
    await this.goOffline();
    const { durable } = this.subscription;
    if (durable) {
      const session = await this.openSession(signal);
      await session.unsubscribe(durable.name, { signal }).finally(() => session.close());
    }
    this.owner.ended(this);
  }

  /** A broker silently discards the backlog of a durable subscription that returns with another topic or selector. */
  private async checkBacklogIsSafe(signal: AbortSignal | undefined): Promise<void> {
    const { topic, selector, durable } = this.subscription;
    const { management } = this.connection;
    if (!durable || management.whyNot('durables')) return;
    const { durables } = await management.overview({ signal });
    const existing = findDurable(durables, durable);
    if (!existing || existing.backlog === 0) return;
    const wanted = selector?.trim() ? selector : '';
    if (sameDestination(existing.topic, topic) && (existing.selector ?? '') === wanted) return;
    const filter = existing.selector ? `the selector ${existing.selector}` : 'no selector';
    throw new JmsError(
      'IllegalStateException',
      `The durable subscription ${durable.name} is to ${existing.topic.name} with ${filter}, and changing that would ` +
        'discard its backlog. Subscribe as before, choose another name, or remove it first.',
    );
  }

  private openSession(signal: AbortSignal | undefined): Promise<Session> {
    return this.connection.messaging.openSession({
      mode: 'auto',
      clientId: this.subscription.durable?.clientId,
      signal,
    });
  }

  private async listen(session: Session, consumer: Consumer, signal: AbortSignal): Promise<void> {
    try {
      while (!signal.aborted) {
        const message = await consumer.receive({ waitMs: WAIT_MS, signal });
        if (!message) continue;
        this.received.add(message);
        this.owner.changed();
      }
    } catch (error) {
      if (!signal.aborted) this.problem = messageOf(error);
    }
    await session.close();
    this.listening = undefined;
    this.owner.changed();
  }

  private step(work: () => Promise<void>): Promise<void> {
    const result = this.lastStep.then(work).finally(() => this.owner.changed());
    this.lastStep = result.catch(() => undefined);
    return result;
  }
}
