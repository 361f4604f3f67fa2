/** In milliseconds. */
export const timeouts = {
  /** For each address: reaching it, the greeting and the login together. */
  connect: 10_000,
  /** A broker's answer, not counting the time that a large message takes to travel. */
  answer: 30_000,
  /** For a clean disconnect, after which the socket is simply dropped. */
  close: 2_000,
  /** The silence after which a peer counts as gone. */
  inactivity: 30_000,
};

/** The time to allow for the answer to so many bytes, on a link as slow as 100 kB a second. */
export const answerTimeFor = (bytes: number): number => timeouts.answer + bytes / 100;

/** Node.js fires a timer that is longer than this at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const TIMED_OUT = Symbol('timed out');

/** Settles as the promise does, unless the signal aborts or the time passes first. */
export function within<T>(promise: Promise<T>, ms: number, signal?: AbortSignal): Promise<T | typeof TIMED_OUT> {
  let stop = (): void => {};
  return new Promise<T | typeof TIMED_OUT>((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    const timer = ms <= LONGEST_TIMER_MS ? setTimeout(resolve, ms, TIMED_OUT) : undefined;
    stop = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    };
    promise.then(resolve, reject);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
  }).finally(() => stop());
}

export function anyOf(...signals: (AbortSignal | undefined)[]): AbortSignal {
  return AbortSignal.any(signals.filter((signal) => signal !== undefined));
}
