import { Slice, SLICE_MESSAGES } from '../../jms/clock';
import { EXPIRY_COST } from './dispatch';
import { emitStoreFailure } from './events';
import { markInFlight } from './in-flight';
import { allDestinations } from './lookup';
import type { Backlog, BrokerState } from './model';
import { deadLetter } from './removal';
import type { Deadline } from './store';

/** ActiveMQ's `expireMessagesPeriod`. A message that is dispatched or browsed expires without waiting for it. */
const SWEEP_EVERY_MS = 30_000;
const PER_SLICE = SLICE_MESSAGES / EXPIRY_COST;

/** Expires messages that no consumer or browser reaches. No timer runs while no message has a time to live. */
export function startExpirySweep(broker: BrokerState): void {
  let busy = false;
  const arm = (): void => {
    if (busy) return;
    busy = true;
    broker.clock.after(SWEEP_EVERY_MS, () =>
      sweep(broker, expiring(broker), () => {
        busy = false;
        if (expiring(broker).length > 0) arm();
      }),
    );
  };
  broker.listeners.add(['enqueued', 'edited'], (event) => {
    if (event.type === 'edited' || event.message.expiration > 0) arm();
  });
  arm();
}

function expiring(broker: BrokerState): Backlog[] {
  const backlogs = allDestinations(broker).flatMap(
    ({ backlog, subscriptions }) => backlog ?? subscriptions.map((subscription) => subscription.backlog),
  );
  return [...new Set(backlogs)].filter(({ mayExpire }) => mayExpire);
}

/** Expires what is overdue in these backlogs, one slice a turn for all of them together. The first is done at once. */
export function sweep(broker: BrokerState, backlogs: Backlog[], finished: () => void = () => {}): void {
  const steps = expireOverdue(broker, backlogs);
  const runSlice = (): void => {
    try {
      broker.journal.flush();
      const slice = new Slice(broker.clock, PER_SLICE);
      for (let step = steps.next(); !step.done; step = steps.next()) {
        if (slice.spend(step.value)) return broker.clock.soon(runSlice);
      }
    } catch (error) {
      emitStoreFailure(broker, error);
    }
    finished();
  };
  runSlice();
}

/** Yields the bytes that each step has read. */
function* expireOverdue(broker: BrokerState, backlogs: Backlog[]): Generator<number> {
  const now = broker.clock.now();
  for (const backlog of backlogs) {
    let rows: Deadline[] = backlog.mayExpire ? backlog.deadlines({ key: 0, deadline: 0 }, PER_SLICE) : [];
    if (rows.length === 0) backlog.mayExpire = false;
    yield 0;
    for (; rows.length > 0 && rows[0]!.deadline < now; rows = backlog.deadlines(rows.at(-1)!, PER_SLICE)) {
      for (const { key } of rows) {
        // The row may be from an earlier turn, so the message may have gone or been edited since.
        const head = backlog.inFlight.has(key) ? undefined : backlog.loadHead(key);
        const overdue = head && head.deadline > 0 && head.deadline < now;
        if (overdue) deadLetter(broker, markInFlight(broker, backlog, key, head.message));
        yield head?.bodyBytes ?? 0;
      }
    }
  }
}
