import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectError } from '../../bridge/endpoint';
import { InDoubtError, type Session } from '../../bridge/messaging/messaging';
import { isTopic } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import { formatMessageId, type Message } from '../../jms/message';
import { withSession } from '../with-session';
import { forwardedBy, markedAsForwarded, newClientId, newRunId } from './forwarded-by';
import type { ForwardingRule } from './rule';

/** `waiting` is for a broker to come back, and resumes by itself. `failed` needs a person. */
export type ForwardingStatus = 'starting' | 'running' | 'waiting' | 'failed' | 'stopped';

const WAIT_MS = 1000;
const BACK_OFF_MS = { first: 250, longest: 5000 };

/** One run of a rule. A message is acknowledged at the source only after the target has confirmed it. */
export class Forwarder {
  /** Confirmed by the target. */
  count = 0;
  /** Sent again because the target's answer was lost, so they may be there twice. */
  possibleDuplicates = 0;

  private stopping = new AbortController();
  private running: Promise<void> | undefined;
  private failure: string | undefined;
  private readonly outages: { source?: string; target?: string } = {};
  private hasStarted = false;
  private target: Promise<Session> | undefined;
  /** The id of a message that the target has and the source has not been told of. */
  private unacknowledged: string | undefined;
  /** New at each start, so that Resume forwards a message that the rule failed at as a loop. */
  private runId = newRunId();

  constructor(
    readonly id: string,
    /** Replaced only while it is stopped. */
    public rule: ForwardingRule,
    private readonly changed: () => void,
  ) {}

  get status(): ForwardingStatus {
    if (this.failure) return 'failed';
    if (!this.running) return 'stopped';
    if (this.problem) return 'waiting';
    return this.hasStarted ? 'running' : 'starting';
  }

  /** Why it has failed or is waiting, as plain text. */
  get problem(): string | undefined {
    return this.failure ?? (this.running && (this.outages.source ?? this.outages.target));
  }

  /** Resolves once it forwards. If it cannot get that far, it rejects and does not keep trying. */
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

  /** A message on its way is finished first, or given back if the target is away. */
  async stop(): Promise<void> {
    this.stopping.abort(new Error('Forwarding was stopped.'));
    await this.running;
    this.failure = undefined;
    this.changed();
  }

  private async run(onStarted: () => void): Promise<void> {
    const { signal } = this.stopping;
    await this.targetSession();
    await this.persist('source', (recovered) => {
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
        // Nothing is taken while the target is known to be away.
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

  /** Holds on to the message through an outage: giving it back each time would use up its deliveries. */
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
    return (this.target ??= this.persist('target', async (recovered) => {
      const clientId = newClientId(this.runId);
      const session = await this.rule.to.connection.messaging.openSession({ mode: 'auto', clientId, signal });
      session.onDidLose((error) => {
        this.setOutage('target', error);
        this.target = undefined;
        // Whoever needs the session next hears of a failure.
        this.targetSession().catch(() => {});
      });
      recovered();
      return session;
    }));
  }

  /** Repeats the work after each outage, with growing pauses until it says that it has recovered. */
  private async persist<T>(side: 'source' | 'target', work: (recovered: () => void) => Promise<T>): Promise<T> {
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
