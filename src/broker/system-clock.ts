import type { Cancel, Clock } from '../jms/clock';

/** Node.js fires a timer that is longer than this at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The real clock. After `stop` it calls nothing, so the store can be closed. */
export function systemClock(): Clock & { stop(): void } {
  let stopped = false;
  /** After a crash in place the process lives on, and a pending timer would keep the dead broker in memory. */
  const pending = new Set<Cancel>();
  return {
    now: Date.now,
    soon: (run) => void setImmediate(() => stopped || run()),
    after(ms, run) {
      let timer: NodeJS.Timeout;
      const cancel = (): void => {
        clearTimeout(timer);
        pending.delete(cancel);
      };
      const fire = (): void => {
        pending.delete(cancel);
        run();
      };
      const wait = (left: number): void => {
        const next = left > LONGEST_TIMER_MS ? () => wait(left - LONGEST_TIMER_MS) : fire;
        timer = setTimeout(next, Math.min(left, LONGEST_TIMER_MS)).unref();
      };
      if (stopped) return cancel;
      wait(ms);
      pending.add(cancel);
      return cancel;
    },
    stop() {
      stopped = true;
      for (const cancel of pending) cancel();
    },
  };
}
