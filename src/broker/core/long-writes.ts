import type { Clock } from './clock';
import type { Done } from './journal';
import type { Transaction } from './model';
import { RETRY_AFTER_MS } from './store';

/** Work that pauses between slices. It yields `failing` if the store refused one that must be tried again. */
export type Slices<Result = void> = Generator<'failing' | void, Result, void>;

type Progress = 'more' | 'failing' | 'ended';

/** The commits and prepares that take many turns. Unlike the journal's jobs, a flush does not finish them. */
export class LongWrites {
  private readonly clock: Clock;
  private readonly running = new Map<Transaction, { slices: Slices; done: Done }>();

  constructor(clock: Clock) {
    this.clock = clock;
  }

  /** Does a slice a turn. `done` gets what the slices throw. */
  start(transaction: Transaction, slices: Slices, done: Done): void {
    const write = { slices, done };
    this.running.set(transaction, write);
    const turn = (): void => {
      if (this.running.get(transaction) !== write) return;
      const progress = this.step(transaction);
      if (progress === 'more') this.clock.soon(turn);
      else if (progress === 'failing') this.clock.after(RETRY_AFTER_MS, turn);
    };
    this.clock.soon(turn);
  }

  has(transaction: Transaction): boolean {
    return this.running.has(transaction);
  }

  /**
   * Finishes them now, while all clients wait, for whatever must not overtake one or meet it half done.
   * One that the disk refuses goes on waiting.
   */
  finish(which: (transaction: Transaction) => boolean = () => true): void {
    for (const transaction of this.running.keys()) {
      if (which(transaction)) while (this.step(transaction) === 'more');
    }
  }

  private step(transaction: Transaction): Progress {
    const { slices, done } = this.running.get(transaction)!;
    transaction.lastActiveAt = this.clock.now();
    let failure: Error | undefined;
    try {
      const next = slices.next();
      if (!next.done) return next.value ?? 'more';
    } catch (error) {
      failure = error as Error;
    }
    this.running.delete(transaction);
    done(failure);
    return 'ended';
  }
}
