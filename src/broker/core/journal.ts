import type { Store } from './store';

/** Called once: with nothing when the work is safe on disk, or with why none of it happened. */
export type Done = (error?: Error) => void;

export interface Job {
  /** Writes to the store and changes nothing else, because it may be rolled back and run again. */
  write(): void;
  done: Done;
}

/** Group commit: all jobs that arrive together share one sync, and finish in the order they came. */
export class Journal {
  /** While this is above 0, a change is under way and `flush` does nothing. */
  suspensions = 0;
  private jobs: Job[] = [];
  private readonly store: Store;
  private readonly requestFlush: () => void;

  constructor(store: Store, requestFlush: () => void) {
    this.store = store;
    this.requestFlush = requestFlush;
  }

  submit(job: Job): void {
    this.jobs.push(job);
    this.requestFlush();
  }

  /**
   * Finishes every job now. Whatever changes where messages go (a new consumer, a purge) calls this
   * first, so that it never meets a send or an acknowledgement that is half done.
   */
  flush(): void {
    if (this.suspensions > 0) return;
    this.suspensions++;
    try {
      while (this.jobs.length > 0) {
        const jobs = this.jobs;
        this.jobs = [];
        this.run(jobs);
      }
    } finally {
      this.suspensions--;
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
