import type { Gate } from '../../jms/broker-events';
import { pause } from '../../jms/clock';
import { isAdvisory, isTemporary } from '../../jms/destination';
import type { Message } from '../../jms/message';
import type { AdvanceResult, IdleAnswer, ResetResult, SentRequest } from '../../jms/testing';
import { Mutex } from '../../system/mutex';
import type { RecentMessages } from '../ports';
import { takeHandover, writeHandover } from './handover';
import { Idle, type IdleParts, POLL_MS } from './idle';
import { Leftovers } from './leftovers';
import { ReturningConsumers } from './returning-consumers';
import { SentMessages } from './sent-messages';

/** How long a reset waits for clients: while no message moves, and in all. The Java client redelivers after 1 s. */
const RESET_PATIENCE_MS = 1500;
const LONGEST_RESET_MS = 10_000;

export interface TestingParts extends IdleParts {
  recent: RecentMessages;
  handoverFile: string;
  /** Removes all breakpoints, pauses and faults. */
  disarm(): void;
  /** Forgets the history, the flows and the findings. */
  forget(): void;
}

/** While a reset waits, only requests and replies are delivered, since a listener may be waiting for its reply. */
const ONLY_REQUESTS_AND_REPLIES: Gate = {
  dispatch: ({ selector }, _ref, { destination, replyTo }) =>
    replyTo !== null || isTemporary(destination) || isAdvisory(destination) || !!selector?.includes('JMSCorrelationID'),
};

/** What tests do with the broker: wait for it, ask what was sent, reset it and advance its time. */
export class Testing {
  readonly sent: SentMessages;
  private readonly parts: TestingParts;
  private readonly returning: ReturningConsumers;
  private readonly leftovers: Leftovers;
  private readonly oneAtATime = new Mutex();
  private idleOnceUsed: Idle | undefined;

  constructor(parts: TestingParts) {
    this.parts = parts;
    this.sent = new SentMessages(parts.broker, parts.recent);
    this.returning = new ReturningConsumers(parts.broker);
    this.leftovers = new Leftovers(parts.broker);
  }

  private get idle(): Idle {
    return (this.idleOnceUsed ??= new Idle(this.parts, this.returning, this.leftovers));
  }

  awaitIdle(timeoutMs: number): Promise<IdleAnswer> {
    return this.idle.wait(timeoutMs);
  }

  async sentTo(request: SentRequest): Promise<Message[]> {
    if (!request.awaited) await this.idle.clients.drain();
    return this.sent.find(request);
  }

  advanceTime(ms: number): Promise<AdvanceResult> {
    const { broker, stubs } = this.parts;
    return this.oneAtATime.run(async () => {
      // A request that was just sent must have reached its stub, and a scheduled message the scheduler.
      await this.idle.clients.drain();
      await new Promise<void>((resolve) => broker.clock.soon(resolve));
      const { fellDue, expired } = await broker.admin.forTests.advanceTime(ms);
      return { fellDue: fellDue + stubs.advanceTime(ms), expired };
    });
  }

  /** `forgetMore` is called in the last step, before any new message can arrive. */
  reset(forgetMore: () => void): Promise<ResetResult> {
    const { broker, stubs } = this.parts;
    const { admin, gates } = broker;
    return this.oneAtATime.run(async () => {
      gates.unshift(ONLY_REQUESTS_AND_REPLIES);
      try {
        let removed = admin.forTests.deleteAll();
        this.parts.disarm();
        const unfinished = await this.letClientsFinish();
        stubs.remove();
        removed += admin.forTests.deleteAll() + this.leftovers.setAside(unfinished > 0);
        admin.resetCounters();
        this.sent.record();
        this.parts.forget();
        forgetMore();
        return { removed, unfinished };
      } finally {
        gates.splice(gates.indexOf(ONLY_REQUESTS_AND_REPLIES), 1);
        admin.dispatchAgain();
      }
    });
  }

  /** A client's copy of a message cannot be taken back, so its listener had better get it before the next test. */
  private async letClientsFinish(): Promise<number> {
    const { idle } = this;
    const { broker, stubs } = this.parts;
    const { clock } = broker;
    const startedAt = clock.now();
    const countHeld = (): number =>
      idle.holders().reduce((sum, { consumer, count }) => sum + (consumer.info.connection.own ? 0 : count), 0);
    for (;;) {
      stubs.advanceTime(Infinity);
      if (countHeld() === 0) await idle.clients.drain();
      else await pause(clock, POLL_MS);
      const held = countHeld();
      const endsAt = Math.min(Math.max(startedAt, idle.activeAt) + RESET_PATIENCE_MS, startedAt + LONGEST_RESET_MS);
      if (held === 0 || clock.now() >= endsAt) return held;
    }
  }

  beforeCrash(): void {
    const { stubs, handoverFile } = this.parts;
    const consumers = this.returning.beforeCrash();
    writeHandover(handoverFile, { stubs: stubs.list(), consumers, recording: this.sent.recording });
  }

  afterCrash(): void {
    this.sent.followsCrash = true;
    const { stubs, consumers, recording } = takeHandover(this.parts.handoverFile);
    this.returning.afterCrash(consumers);
    if (recording) this.sent.record(recording);
    for (const stub of stubs) this.parts.stubs.add(stub);
  }
}
