import { STOP_SIGNALS } from '../../system/signals';

export class Interrupted extends Error {}

/** Runs work that Ctrl+C, or closing the terminal, cancels cleanly. A second Ctrl+C ends the process at once. */
export async function untilInterrupted<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const cancelling = new AbortController();
  const cancel = (): void => cancelling.abort(new Interrupted('Cancelled.'));
  for (const signal of STOP_SIGNALS) process.once(signal, cancel);
  try {
    return await work(cancelling.signal);
  } catch (error) {
    throw cancelling.signal.aborted ? cancelling.signal.reason : error;
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, cancel);
  }
}
