import type { BacklogId } from '../../jms/broker-state';
import { Slice, SLICE_MESSAGES } from '../../jms/clock';
import type { Destination } from '../../jms/destination';
import { EXPIRY_COST } from './dispatch';
import { emitStoreFailure } from './events';
import { markInFlight } from './in-flight';
import { allDestinations, findDestination } from './lookup';
import type { Backlog, BrokerState } from './model';
import { deadLetter } from './removal';
import type { Deadline } from './store';

const PER_SLICE = SLICE_MESSAGES / EXPIRY_COST;

/**
 * Expires messages that no consumer or browser reaches, with one timer for each `expiryPeriodMs` in use. No timer runs
 * while no message has a time to live.
 */
export function startExpirySweep(broker: BrokerState): void {
  const armed = new Set<number>();
  const arm = (period: number): void => {
    if (period === 0 || armed.has(period)) return;
    armed.add(period);
    broker.clock.after(period, () =>
      sweep(broker, expiring(broker, period), () => {
        armed.delete(period);
        if (expiring(broker, period).length > 0) arm(period);
      }),
    );
  };
  const armFor = (backlog: BacklogId | undefined, published: Destination): void => {
    const state = findDestination(broker, backlog?.kind === 'queue' ? backlog.destination : published);
    if (state) arm(state.policy.expiryPeriodMs);
  };
  broker.listeners.add(['enqueued', 'edited'], (event) => {
    if (event.type === 'edited') armFor(event.delivery.backlog, event.delivery.destination);
    else if (event.message.expiration > 0) armFor(event.backlogs[0], event.message.destination);
  });
  for (const { policy } of allDestinations(broker)) arm(policy.expiryPeriodMs);
}

function expiring(broker: BrokerState, period: number): Backlog[] {
  const backlogs = allDestinations(broker)
    .filter(({ policy }) => policy.expiryPeriodMs === period)
    .flatMap(({ backlog, subscriptions }) => backlog ?? subscriptions.map((subscription) => subscription.backlog));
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
