import { Slice } from '../../jms/clock';
import { nextCronTime } from '../../jms/cron';
import { JmsError } from '../../jms/errors';
import { formatMessageId, type Message } from '../../jms/message';
import { delayedFor, olderBy, scheduleOfJob } from '../../jms/schedule';
import type { AdvanceResult } from '../../jms/testing';
import { formatNumber } from '../../jms/wording';
import { edit, submitNow } from './change';
import { markInFlight, release } from './in-flight';
import type { Backlog, BrokerState } from './model';
import { deadLetter } from './removal';
import { fire, isHeld } from './scheduler';
import type { Deadline } from './store';

// The clock itself never moves: clients keep their own, and write it into every expiration. Instead, the messages that
// are in the broker grow older. Later messages, and everything that measures how long it has waited, notice nothing.

/** The most repeats of scheduled messages in one advance. */
const MOST_REPEATS = 10_000;
const ROWS_PER_READ = 100;
const START: Deadline = { key: 0, deadline: 0 };

/** Returns `TestActions.advanceTime`. Calls of it must not overlap. */
export function timeAdvancer(broker: BrokerState, backlogs: () => Backlog[]): (ms: number) => Promise<AdvanceResult> {
  /** By message id: how far earlier advances have moved a cron job's deadline off its cron entry's times. */
  let cronShifts = new Map<string, { deadline: number; shift: number }>();
  const shiftOf = (job: Message, deadline: number): number => {
    const known = cronShifts.get(formatMessageId(job.id));
    return known?.deadline === deadline ? known.shift : 0;
  };

  return async (ms) => {
    const { clock, scheduled, journal } = broker;
    journal.flush();
    const until = clock.now() + ms;
    checkRepeats(broker, until);
    const pace = pacer(broker);
    /** The messages up to each key have been in the broker for that much of the time that passes. */
    const ages = [{ upTo: broker.lastKey, ms }];
    let fellDue = 0;

    for (let row; (row = nextDue(broker, until)); await pace()) {
      const job = scheduled.load(row.key)!;
      const shift = shiftOf(job, row.deadline);
      const before = broker.lastKey;
      fire(broker, row.key, job, row.deadline + shift);
      journal.flush();
      if (scheduled.load(row.key)) throw new JmsError('JMSException', 'A scheduled message could not be stored.');
      for (const key of shift > 0 ? [...scheduled.keysAfter(before)] : []) {
        const [next, { deadline }] = [scheduled.load(key)!, scheduled.loadHead(key)!];
        reschedule(broker, [{ key, deadline }], shift);
        cronShifts.set(formatMessageId(next.id), { deadline: deadline - shift, shift });
      }
      // A delayed message's time to live has run since it was sent, and a scheduled one's starts when it is due.
      ages.push({ upTo: broker.lastKey, ms: delayedFor(job) ? ms : until - row.deadline });
      fellDue++;
    }

    // Jobs that clients send from here on are timed from the present.
    const lastJob = scheduled.lastKey;
    const shifts: typeof cronShifts = new Map();
    for (let after = 0, rows; (rows = jobsAfter(broker, after, lastJob)).length > 0; after = rows.at(-1)!.key) {
      for (const { deadline, head } of rows) {
        if (!scheduleOfJob(head).cron) continue;
        shifts.set(formatMessageId(head.id), { deadline: deadline - ms, shift: shiftOf(head, deadline) + ms });
      }
      reschedule(broker, rows, ms);
      await pace();
    }
    cronShifts = shifts;

    // A message that fell due reaches a consumer that is ready for it, however short its time to live.
    await nextTurn(broker);
    let expired = 0;
    for (const backlog of backlogs().filter(({ mayExpire }) => mayExpire)) {
      let place = 0;
      for (const key of backlog.keysAfter()) {
        while (place < ages.length && key > ages[place]!.upTo) place++;
        if (place === ages.length) break;
        if (age(broker, backlog, key, ages[place]!.ms)) expired++;
        await pace();
      }
    }
    journal.flush();
    return { fellDue, expired };
  };
}

const nextTurn = ({ clock }: BrokerState): Promise<void> => new Promise((resolve) => clock.soon(resolve));

/** Returns a function to await after each step of long work. It lets clients have their turn now and then. */
function pacer(broker: BrokerState): () => Promise<void> {
  let slice = new Slice(broker.clock);
  return async () => {
    if (!slice.spend(0)) return;
    await nextTurn(broker);
    broker.journal.flush();
    slice = new Slice(broker.clock);
  };
}

/** The jobs that are due by then, soonest first, without those that a user has claimed. */
function* dueBy(broker: BrokerState, until: number, rowsPerRead: number): Generator<Deadline> {
  const { scheduled } = broker;
  for (let after = START, rows; (rows = scheduled.deadlines(after, rowsPerRead)).length > 0; after = rows.at(-1)!) {
    for (const row of rows) {
      if (row.deadline > until) return;
      if (!scheduled.inFlight.has(row.key) && !isHeld(broker, scheduled.loadHead(row.key)!.message)) yield row;
    }
  }
}

function nextDue(broker: BrokerState, until: number): Deadline | undefined {
  const [row] = dueBy(broker, until, 1);
  return row;
}

function checkRepeats(broker: BrokerState, until: number): void {
  let repeats = 0;
  for (const { key, deadline } of dueBy(broker, until, ROWS_PER_READ)) {
    const { cron, period, repeat } = scheduleOfJob(broker.scheduled.loadHead(key)!.message);
    const inSeries = Math.min(repeat < 0 ? Infinity : repeat, Math.floor((until - deadline) / Math.max(1, period)));
    repeats += inSeries;
    for (let at = deadline; cron && repeats <= MOST_REPEATS && (at = nextCronTime(cron, at)) <= until;) {
      repeats += 1 + inSeries;
    }
    if (repeats <= MOST_REPEATS) continue;
    const problem = `In that time, scheduled messages would repeat more than ${formatNumber(MOST_REPEATS)} times, which is the limit. Advance the time by less.`;
    throw new JmsError('ResourceAllocationException', problem);
  }
}

function jobsAfter(broker: BrokerState, after: number, upTo: number): (Deadline & { head: Message })[] {
  const { scheduled } = broker;
  const rows = [];
  for (const key of scheduled.keysAfter(after)) {
    if (key > upTo || rows.length === ROWS_PER_READ) break;
    const found = scheduled.inFlight.has(key) ? undefined : scheduled.loadHead(key);
    if (found && !isHeld(broker, found.message)) rows.push({ key, deadline: found.deadline, head: found.message });
  }
  return rows;
}

/** Makes jobs due earlier. A job's deadline is in its row of the store or, with persistence off, in its expiration. */
function reschedule(broker: BrokerState, rows: Deadline[], earlierByMs: number): void {
  const { scheduled, store } = broker;
  const write = (): void => {
    for (const { key, deadline } of rows) {
      const job = scheduled.load(key)!;
      if (!scheduled.stores(job)) continue;
      store.remove(scheduled.number, key, job.id.brokerSequence);
      store.insert(scheduled.number, key, deadline - earlierByMs, olderBy(job, earlierByMs), false);
    }
  };
  submitNow(broker, { write });
  for (const { key, deadline } of rows) {
    const job = scheduled.loadHead(key)!.message;
    const delivery = markInFlight(broker, scheduled, key, job);
    try {
      if (!delivery.stored) {
        edit(broker, [delivery], {
          expiration: deadline - earlierByMs,
          properties: olderBy(job, earlierByMs).properties,
        });
      }
    } finally {
      // The release also has the scheduler set its timer anew.
      release(broker, delivery);
    }
  }
}

/** Makes a message with a time to live older, and returns whether it has expired. */
function age(broker: BrokerState, backlog: Backlog, key: number, ms: number): boolean {
  const head = backlog.loadHead(key)?.message;
  const held = backlog.inFlight.get(key);
  // The time to live of a message at a breakpoint stands still.
  if (!head || head.expiration <= 0 || head.expiration > Number.MAX_SAFE_INTEGER || held?.phase === 'claimed') {
    return false;
  }
  const expiration = Math.max(1, Number(head.expiration) - ms);
  const timestamp = head.timestamp > 0 ? Math.max(1, head.timestamp - ms) : 0;
  // A client's copy cannot be changed, so a message in flight expires only if it comes back.
  if (held) {
    edit(broker, [held], { expiration, timestamp });
    return false;
  }

  const delivery = markInFlight(broker, backlog, key, head);
  if (expiration <= broker.clock.now()) {
    deadLetter(broker, delivery);
    return true;
  }
  try {
    edit(broker, [delivery], { expiration, timestamp });
  } finally {
    release(broker, delivery);
  }
  return false;
}
