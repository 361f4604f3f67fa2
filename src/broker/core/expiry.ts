import type { Backlog } from './backlog';
import type { Cancel } from './clock';
import { costOf, SLICE } from './cursor';
import { allDestinations } from './destinations';
import { emit } from './events';
import { hold } from './holds';
import type { Broker } from './model';
import { expire } from './settle';
import type { Deadline } from './store';

/** ActiveMQ's `expireMessagesPeriod`. A message that is dispatched or browsed expires without waiting for it. */
const SWEEP_EVERY_MS = 30_000;
const START: Deadline = { key: 0, deadline: 0 };

/** Expires messages that nobody is looking at. No timer runs while no message has a time to live. */
export function startExpirySweep(broker: Broker): void {
  let cancel: Cancel | undefined;
  const arm = (): void => {
    cancel ??= broker.clock.after(SWEEP_EVERY_MS, () => {
      cancel = undefined;
      const backlogs = allDestinations(broker).flatMap(
        ({ backlog, subscriptions }) => backlog ?? subscriptions.map((subscription) => subscription.backlog),
      );
      const expiring = [...new Set(backlogs)].filter((backlog) => backlog.mayExpire);
      for (const backlog of expiring) sweep(broker, backlog);
      if (expiring.some((backlog) => backlog.mayExpire)) arm();
    });
  };
  broker.listeners.add(['enqueued'], ({ message }) => {
    if (message.expiration > 0) arm();
  });
  arm();
}

/** Starts to expire what is overdue in one backlog. The first slice is done when this returns. */
export function sweep(broker: Broker, backlog: Backlog, after = START): void {
  if (!backlog.mayExpire) return;
  try {
    broker.journal.flush();
    const now = broker.clock.now();
    const rows = backlog.deadlines(after, SLICE / 4);
    if (after === START && rows.length === 0) backlog.mayExpire = false;
    let allowance = SLICE / 4;
    for (const row of rows) {
      if (row.deadline >= now) return;
      const head = backlog.held.has(row.key) ? undefined : backlog.loadHead(row.key);
      if (head) expire(broker, hold(broker, backlog, row.key, head.message));
      allowance -= costOf(head?.bodyBytes ?? 0);
      if (allowance <= 0) return broker.clock.soon(() => sweep(broker, backlog, row));
    }
  } catch (error) {
    emit(broker, { type: 'store-failed', error: error as Error });
  }
}
