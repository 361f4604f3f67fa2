import { setTimeout as delay } from 'node:timers/promises';
import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import type { Consumer, Session } from '../../bridge/messaging/messaging';
import { type Destination, sameDestination } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import { type DurableId, findDurable } from '../../jms/overview';
import { Mutex } from '../../system/mutex';
import { checkAllowed } from '../allowed';
import { BoundedMessageList } from './message-list';

export interface Subscription {
  topic: Destination;
  selector?: string;
  durable?: DurableId;
}

/** How long one request for a message stays with the broker before it is renewed. */
const WAIT_MS = 10_000;
/** How long a subscriber waits before it subscribes again. Each failure doubles the wait. */
const RESUME_MS = { first: 500, longest: 30_000 };

/** Our durable subscribers have client ids of their own, so that they never take over an application's subscription. */
export const ownDurable = (name: string): DurableId => ({ clientId: `jms-workbench-${name}`, name });

/** A topic subscriber whose messages arrive by themselves and are acknowledged automatically. */
export class Subscriber {
  readonly received = new BoundedMessageList();
  /** Set when the subscriber went offline without being asked to: the reason. */
  problem: string | undefined;

  private listening: { stop: AbortController; stopped: Promise<void> } | undefined;
  private resuming: AbortController | undefined;
  private readonly steps = new Mutex();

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

  /** Whether the subscriber has lost its connection, and will come back online by itself. */
  get willResume(): boolean {
    return this.resuming !== undefined;
  }

  /** Resolves once the broker has subscribed. */
  goOnline({ signal }: CallOptions = {}): Promise<void> {
    return this.step(() => this.subscribe(signal));
  }

  /** A durable subscription goes on collecting messages; a plain one ends. */
  goOffline(): Promise<void> {
    this.stopResuming();
    return this.step(async () => {
      this.listening?.stop.abort();
      await this.listening?.stopped;
      this.stopResuming();
      this.problem = undefined;
    });
  }

  /** Forgets the subscriber. A durable subscription stays on the broker. */
  async close(): Promise<void> {
    await this.goOffline();
    this.owner.ended(this);
  }

  /** Closes the subscriber, and removes its durable subscription from the broker, backlog included. */
  async unsubscribe({ signal }: CallOptions = {}): Promise<void> {
    await this.goOffline();
    const { durable } = this.subscription;
    if (durable && (await this.durableExists({ signal })) !== false) {
      const session = await this.openSession(signal);
      await session.unsubscribe(durable.name, { signal }).finally(() => session.close());
    }
    this.owner.ended(this);
  }

  /** Whether the subscriber's durable subscription exists on the broker. Undefined if that is unknown. */
  async durableExists({ signal }: CallOptions = {}): Promise<boolean | undefined> {
    const { durable } = this.subscription;
    const { management } = this.connection;
    if (!durable || management.whyNot('durables')) return undefined;
    const { durables } = await management.overview({ signal });
    return durables && findDurable(durables, durable) !== undefined;
  }

  private async subscribe(signal: AbortSignal | undefined): Promise<void> {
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
      this.stopResuming();
      this.listening = { stop, stopped: this.listen(session, consumer, stop.signal) };
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /** Subscribes again once the broker is back. A durable subscription that was deleted meanwhile is not created anew. */
  private async resume(): Promise<void> {
    const { signal } = (this.resuming = new AbortController());
    let waitMs = RESUME_MS.first;
    while (!signal.aborted) {
      try {
        await delay(waitMs, undefined, { signal, ref: false });
        if (this.connection.state.status !== 'connected') continue;
        await this.step(async () => {
          signal.throwIfAborted();
          if ((await this.durableExists({ signal })) !== false) return this.subscribe(signal);
          this.problem = 'Its durable subscription no longer exists. Bringing it online creates a new one.';
          this.stopResuming();
        });
      } catch (error) {
        if (!signal.aborted && error instanceof JmsError) this.problem = messageOf(error);
        waitMs = Math.min(2 * waitMs, RESUME_MS.longest);
      }
    }
  }

  private stopResuming(): void {
    this.resuming?.abort();
    this.resuming = undefined;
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
    if (!signal.aborted) void this.resume();
    this.owner.changed();
  }

  private step(work: () => Promise<void>): Promise<void> {
    return this.steps.run(work).finally(() => this.owner.changed());
  }
}
