import { setTimeout as delay } from 'node:timers/promises';
import type { Overview } from '../../jms/overview';
import type { Disposable } from '../events';

const INTERVAL_MS = 2000;
/** A broker that is slow to answer spends at most a fifth of its time on us. */
const PAUSE_FACTOR = 4;

/** Reads the overview repeatedly while it has followers, and reports it only when it has changed. */
export class Poller {
  private readonly followers = new Set<{ listener: (overview: Overview) => void; seen?: string }>();
  private readonly read: () => Promise<Overview | undefined>;
  private readonly onIdle: () => void;
  private wake = new AbortController();
  private running = false;

  /** `read` gives undefined if there is nothing to report, and never fails. */
  constructor(read: () => Promise<Overview | undefined>, onIdle: () => void) {
    this.read = read;
    this.onIdle = onIdle;
  }

  get followed(): boolean {
    return this.followers.size > 0;
  }

  follow(listener: (overview: Overview) => void): Disposable {
    const follower = { listener };
    this.followers.add(follower);
    if (this.running) this.refresh();
    else void this.run();
    return {
      dispose: () => {
        if (this.followers.delete(follower) && !this.followed) this.refresh();
      },
    };
  }

  /** Cuts the current wait short. */
  refresh(): void {
    this.wake.abort();
  }

  /** Makes followers get the next overview even if it has not changed. */
  forget(): void {
    for (const follower of this.followers) follower.seen = undefined;
  }

  private async run(): Promise<void> {
    this.running = true;
    try {
      while (this.followed) {
        this.wake = new AbortController();
        const started = Date.now();
        const overview = await this.read();
        if (overview) this.report(overview);
        const pause = Math.max(INTERVAL_MS, (Date.now() - started) * PAUSE_FACTOR);
        await delay(pause, undefined, { signal: this.wake.signal, ref: false }).catch(() => {});
      }
    } finally {
      this.running = false;
      this.onIdle();
    }
  }

  private report(overview: Overview): void {
    const text = JSON.stringify(overview);
    for (const follower of [...this.followers]) {
      if (follower.seen === text) continue;
      follower.seen = text;
      follower.listener(overview);
    }
  }
}
