import type { Clock } from '../../jms/clock';
import type { Store } from './store';

/**
 * Called once: with nothing when the work is safe on disk, or with why none of it happened. Work that stores nothing can
 * call it before the request returns.
 */
export type Done = (error?: Error) => void;

export interface Job {
  /** Writes to the store and changes nothing else, because it may be rolled back and run again. */
  write(): void;
  done: Done;
}

/** How long a job that nobody waits for may wait for others to share its sync. */
const UNAWAITED_MS = 2;

/** Group commit: all jobs that arrive together share one sync, and finish in the order they came. */
export class Journal {
  private changeUnderWay = false;
  private jobs: Job[] = [];
  private readonly store: Store;
  private readonly clock: Clock;
  private readonly requestFlush: () => void;
  private isAwaited = false;
  private hasTimer = false;

  constructor(store: Store, clock: Clock, requestFlush: () => void) {
    this.clock = clock;
    this.store = store;
    this.requestFlush = requestFlush;
  }

  /** A job that is not `awaited` gets no sync of its own at once, since that would hold up the next send. */
  submit(job: Job, awaited = true): void {
    this.jobs.push(job);
    if (awaited) {
      this.isAwaited = true;
      this.requestFlush();
    } else if (!this.hasTimer) {
      this.hasTimer = true;
      this.clock.after(UNAWAITED_MS, () => {
        this.hasTimer = false;
        this.flush();
      });
    }
  }

  /** Whether no change is waiting or under way. */
  get isIdle(): boolean {
    return this.jobs.length === 0 && !this.changeUnderWay;
  }

  flushIfAwaited(): void {
    if (this.isAwaited) this.flush();
  }

  /**
   * Finishes every job now. Whatever changes where messages go (a new consumer, a purge) calls this
   * first, so that it never meets a send or an acknowledgement that is half done.
   */
  flush(): void {
    if (this.changeUnderWay || this.jobs.length === 0) return;
    this.withoutFlush(() => {
      while (this.jobs.length > 0) {
        const jobs = this.jobs;
        this.jobs = [];
        this.isAwaited = false;
        this.run(jobs);
      }
    });
  }

  /** Runs a part of a change. `flush` does nothing meanwhile, so no other change is applied in the middle of it. */
  withoutFlush<Result>(work: () => Result): Result {
    const before = this.changeUnderWay;
    this.changeUnderWay = true;
    try {
      return work();
    } finally {
      this.changeUnderWay = before;
    }
  }

  private run(jobs: Job[]): void {
    try {
      this.store.atomically(() => {
        for (const job of jobs) job.write();
      });
    } catch (error) {
      if (jobs.length === 1) return jobs[0]!.done(error as Error);
      // On a full disk one large message must not take down the removals that would make room.
      for (const job of jobs) this.run([job]);
      return;
    }
    for (const job of jobs) job.done();
  }
}
