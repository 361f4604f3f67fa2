import type { Clock } from '../jms/clock';

/** Node.js fires a timer that is longer than this at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The real clock. After `stop` it calls nothing, so the store can be closed. */
export function systemClock(): Clock & { stop(): void } {
  let stopped = false;
  return {
    now: Date.now,
    soon: (run) => void setImmediate(() => stopped || run()),
    after(ms, run) {
      let timer: NodeJS.Timeout;
      const wait = (left: number): void => {
        const next = left > LONGEST_TIMER_MS ? () => wait(left - LONGEST_TIMER_MS) : () => stopped || run();
        timer = setTimeout(next, Math.min(left, LONGEST_TIMER_MS)).unref();
      };
      wait(ms);
      return () => clearTimeout(timer);
    },
    stop: () => void (stopped = true),
  };
}
