import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectError } from '../../bridge/endpoint';
import { InDoubtError, type Session } from '../../bridge/messaging/messaging';
import { isTopic } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import { formatMessageId, type Message } from '../../jms/message';
import { withSession } from '../with-session';
import { forwardedBy, markedAsForwarded, newClientId, newRunId } from './forwarded-by';
import type { ForwardingRule } from './rule';

/** A `waiting` rule resumes by itself when its broker is back. A `failed` one must be resumed by the user. */
export type ForwardingStatus = 'starting' | 'running' | 'waiting' | 'failed' | 'stopped';

const WAIT_MS = 1000;
const BACK_OFF_MS = { first: 250, longest: 5000 };

/** One run of a rule. A message is acknowledged at the source only after the target has confirmed it. */
export class Forwarder {
  /** How many messages the target has confirmed. */
  count = 0;
  /** How many messages were sent again because the target's confirmation was lost, and so may have arrived twice. */
  possibleDuplicates = 0;

  private stopping = new AbortController();
  private running: Promise<void> | undefined;
  private failure: string | undefined;
  private readonly outages: { source?: string; target?: string } = {};
  private hasStarted = false;
  private target: Promise<Session> | undefined;
  /** The id of a message that the target has confirmed but that is not yet acknowledged at the source. */
  private unacknowledged: string | undefined;
  /** A new id at each start, so that Resume can forward a message that stopped the rule as part of a loop. */
  private runId = newRunId();

  constructor(
    readonly id: string,
    /** The rule is replaced only while the forwarder is stopped. */
    public rule: ForwardingRule,
    private readonly changed: () => void,
  ) {}

  get status(): ForwardingStatus {
    if (this.failure) return 'failed';
    if (!this.running) return 'stopped';
    if (this.problem) return 'waiting';
    return this.hasStarted ? 'running' : 'starting';
  }

  /** Set when the rule has failed or is waiting: the reason, as plain text. */
  get problem(): string | undefined {
    return this.failure ?? (this.running && (this.outages.source ?? this.outages.target));
  }

  /** Resolves once the rule is forwarding. If the first attempt fails, it rejects and does not retry. */
  start(): Promise<void> {
    if (this.running) return Promise.resolve();
    const started = Promise.withResolvers<void>();
    this.stopping = new AbortController();
    this.failure = this.outages.source = this.outages.target = undefined;
    this.hasStarted = false;
    this.runId = newRunId();
    this.running = this.run(started.resolve)
      .catch((error) => {
        if (!this.stopping.signal.aborted) this.failure = messageOf(error);
        started.reject(error);
      })
      .then(async () => {
        this.stopping.abort();
        await this.target?.then((session) => session.close()).catch(() => {});
        this.running = this.target = undefined;
        this.changed();
      });
    this.changed();
    return started.promise;
  }

  /** Stops the rule. A message in flight is forwarded first, or requeued if the target is down. */
  async stop(): Promise<void> {
    this.stopping.abort(new Error('Forwarding was stopped.'));
    await this.running;
    this.failure = undefined;
    this.changed();
  }

  private async run(onStarted: () => void): Promise<void> {
    const { signal } = this.stopping;
    await this.targetSession();
    await this.retryThroughOutages('source', (recovered) => {
      const onReady = (): void => {
        this.hasStarted = true;
        recovered();
        onStarted();
      };
      return isTopic(this.rule.from.destination) ? this.mirror(onReady, signal) : this.move(onReady, signal);
    });
  }

  private async mirror(onReady: () => void, signal: AbortSignal): Promise<void> {
    const { from, selector } = this.rule;
    for await (const message of from.connection.messaging.listen(from.destination, { selector, onReady, signal })) {
      await this.deliver(message);
    }
    signal.throwIfAborted();
  }

  private move(onReady: () => void, signal: AbortSignal): Promise<void> {
    const { from, selector } = this.rule;
    return withSession(from.connection, { mode: 'client', signal }, async (session) => {
      const consumer = await session.createConsumer({ destination: from.destination, selector, signal });
      onReady();
      for (;;) {
        // No message is received while the target is known to be down.
        await this.targetSession();
        const message = await consumer.receive({ waitMs: WAIT_MS, signal });
        if (!message) continue;
        const id = formatMessageId(message.id);
        if (id !== this.unacknowledged) await this.deliver(message);
        this.unacknowledged = id;
        await session.acknowledge();
        this.unacknowledged = undefined;
      }
    });
  }

  /** Sends a message, and keeps it in flight through an outage: requeuing it each time would use up its deliveries. */
  private async deliver(message: Message): Promise<void> {
    if (forwardedBy(message).includes(this.runId)) {
      const text = 'A forwarded message came back to the source, so the rule is part of a loop.';
      throw new JmsError('IllegalStateException', text);
    }
    const { connection, destination } = this.rule.to;
    const outgoing = { ...markedAsForwarded(message, this.runId, connection.messaging), destination };
    let inDoubt = false;
    for (;;) {
      const session = await this.targetSession();
      try {
        await session.send(outgoing, { keepTimestamp: true });
        break;
      } catch (error) {
        if (!isOutage(error))
          throw new JmsError('JMSException', `${formatMessageId(message.id)} was not forwarded. ${messageOf(error)}`);
        inDoubt ||= error instanceof InDoubtError;
        await sleep(BACK_OFF_MS.first, undefined, { signal: this.stopping.signal });
      }
    }
    if (inDoubt) this.possibleDuplicates++;
    this.count++;
    this.changed();
  }

  private targetSession(): Promise<Session> {
    const { signal } = this.stopping;
    return (this.target ??= this.retryThroughOutages('target', async (recovered) => {
      const clientId = newClientId(this.runId);
      const session = await this.rule.to.connection.messaging.openSession({ mode: 'auto', clientId, signal });
      session.onDidLose((error) => {
        this.setOutage('target', error);
        this.target = undefined;
        // A failure is ignored here, and reported to the next caller that needs the session.
        this.targetSession().catch(() => {});
      });
      recovered();
      return session;
    }));
  }

  /** Repeats `work` after each outage, with pauses that grow until it calls `recovered`. */
  private async retryThroughOutages<T>(
    side: 'source' | 'target',
    work: (recovered: () => void) => Promise<T>,
  ): Promise<T> {
    const { signal } = this.stopping;
    let pause = BACK_OFF_MS.first;
    for (;;) {
      try {
        return await work(() => {
          pause = BACK_OFF_MS.first;
          this.setOutage(side, undefined);
        });
      } catch (error) {
        if (signal.aborted || !this.hasStarted || !isOutage(error)) throw error;
        this.setOutage(side, error);
      }
      await sleep(pause, undefined, { signal });
      pause = Math.min(2 * pause, BACK_OFF_MS.longest);
    }
  }

  private setOutage(side: 'source' | 'target', error: unknown): void {
    const { name } = (side === 'source' ? this.rule.from : this.rule.to).connection;
    const missed =
      side === 'source' && isTopic(this.rule.from.destination) ? ' What is published meanwhile is not mirrored.' : '';
    this.outages[side] = error ? `Waiting for ${name}. ${messageOf(error)}${missed}` : undefined;
    this.changed();
  }
}

function isOutage(error: unknown): boolean {
  return error instanceof InDoubtError || (error instanceof ConnectError && error.step !== 'login');
}
