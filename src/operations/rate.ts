import { setTimeout as sleep } from 'node:timers/promises';

export const LOWEST_RATE = 0.001;
/** With a rate, batches are small enough that this many go each second. */
const BATCHES_PER_SECOND = 20;
/** How late a turn may be and still be made up for. More would turn a stall into a burst. */
const CATCH_UP_MS = 20;

/** Keeps work to a number of messages a second. Without a rate it never waits. */
export class RateLimit {
  private nextTurn = -Infinity;

  constructor(private readonly rate = Infinity) {
    if (!(rate >= LOWEST_RATE)) throw new Error(`A rate is at least ${LOWEST_RATE} a second.`);
  }

  /** How many messages may go at once. */
  batchSize(most: number): number {
    return Math.min(most, Math.ceil(this.rate / BATCHES_PER_SECOND));
  }

  /** Waits until `count` more messages may go, or until the signal aborts. */
  async waitForTurn(count: number, signal: AbortSignal | undefined): Promise<void> {
    const now = performance.now();
    const turn = Math.max(this.nextTurn, now - CATCH_UP_MS);
    this.nextTurn = turn + (count * 1000) / this.rate;
    if (turn > now) await sleep(turn - now, undefined, { signal }).catch(() => {});
  }
}
