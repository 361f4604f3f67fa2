export type Cancel = () => void;

/** The broker and the debugger read time only here, so that a test can move it by hand. */
export interface Clock {
  now(): number;
  after(ms: number, run: () => void): Cancel;
  /** Runs once the input that has already arrived is handled. */
  soon(run: () => void): void;
}

/** One thread serves all clients, so long work stops after this many small messages and goes on in a later turn. */
export const SLICE_MESSAGES = 1000;
/** The same limit as a time, for work whose cost does not follow from a message's size, such as a selector's. */
export const SLICE_MS = 10;

/** How many small messages cost as much to read as this many bytes. */
export function costOf(bytes: number): number {
  return 1 + (bytes >> 13);
}

/** The work that a long scan may still do before it must yield to the event loop. */
export class Slice {
  private readonly clock: Clock;
  private readonly endsAt: number;
  private left: number;

  constructor(clock: Clock, messages = SLICE_MESSAGES) {
    this.clock = clock;
    this.endsAt = clock.now() + SLICE_MS;
    this.left = messages;
  }

  /** Counts a message of this size, and returns whether the slice is now used up. */
  spend(bytes: number): boolean {
    this.left -= costOf(bytes);
    return this.left <= 0 || this.clock.now() > this.endsAt;
  }
}

export function pause(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => clock.after(ms, resolve));
}
