import type { BacklogId } from '../../jms/broker-state';
import { type Cancel, Slice, SLICE_MESSAGES } from '../../jms/clock';
import { isTemporary, membersOf } from '../../jms/destination';
import { type Message, payloadSize } from '../../jms/message';
import { asRedelivered, redeliveryTargetOf } from '../../jms/redelivery';
import { delayedFor, runJob, withOwnExpiration } from '../../jms/schedule';
import { newMessageId, submit } from './change';
import { ensureDestination, ensureRoutable } from './destinations';
import { emitStoreFailure } from './events';
import { markInFlight } from './in-flight';
import { findBacklog, findDestination } from './lookup';
import type { Backlog, BrokerState } from './model';
import { requeueLater } from './removal';
import { type Route, routesAfterDelay, routesOf, toScheduler } from './routing';
import { type Deadline, RETRY_AFTER_MS } from './store';

// A job is a message in the `scheduled` backlog whose deadline is when it is next due.

const JOBS_PER_SLICE = SLICE_MESSAGES / 4;

export function startScheduler(broker: BrokerState): void {
  const { scheduled, clock } = broker;
  scheduled.storedEarlier = broker.storedEarlier;
  let timer: { due: number; cancel: Cancel } | undefined;

  const arm = (due: number): void => {
    if (timer && timer.due <= due) return;
    timer?.cancel();
    timer = { due, cancel: clock.after(Math.max(0, due - clock.now()), run) };
  };

  /** The last job that is held or found no room. The jobs behind it still run, since consuming their messages makes room. */
  let passed: Deadline | undefined;
  let blocked = false;

  const run = (): void => {
    timer = undefined;
    try {
      broker.journal.flush();
      const slice = new Slice(clock, JOBS_PER_SLICE);
      for (const row of soonestFirst(scheduled, passed ?? { key: 0, deadline: 0 })) {
        if (row.deadline > clock.now()) {
          arm(row.deadline);
          break;
        }
        const job = scheduled.inFlight.has(row.key) ? undefined : scheduled.load(row.key);
        try {
          if (job && isHeld(broker, job)) passed = row;
          else if (job) fire(broker, row.key, job);
        } catch (error) {
          if (!blocked) emitStoreFailure(broker, error);
          blocked = true;
          passed = row;
        }
        if (slice.spend(job?.content?.length ?? 0)) return arm(clock.now());
      }
      if (blocked) arm(clock.now() + RETRY_AFTER_MS);
    } catch (error) {
      emitStoreFailure(broker, error);
      arm(clock.now() + RETRY_AFTER_MS);
    }
    passed = undefined;
    blocked = false;
  };

  broker.listeners.add(['scheduled', 'requeued', 'released'], (event) => {
    if (event.type === 'scheduled') arm(event.due);
    else if (event.delivery.backlog === scheduled.id) arm(clock.now());
  });
  if (scheduled.size > 0) arm(clock.now());
}

/** Mostly only a job or two are due, so this reads few rows at first. */
function* soonestFirst(scheduled: Backlog, after: Deadline): Generator<Deadline> {
  for (let limit = 4; ; limit *= 4) {
    const rows = scheduled.deadlines(after, Math.min(limit, JOBS_PER_SLICE));
    yield* rows;
    if (rows.length < Math.min(limit, JOBS_PER_SLICE)) return;
    after = rows.at(-1)!;
  }
}

/** With the scheduler off, the scheduled messages of an earlier run stay stored. A delivery delay is JMS's own, and works. */
export function isHeld({ features }: BrokerState, job: Message): boolean {
  return features?.schedulerSupport === false && !delayedFor(job);
}

/** Delivers a job and schedules its next time, in one commit. `dueAt` differs from the present when a test advances the time. */
export function fire(broker: BrokerState, key: number, waiting: Message, dueAt = broker.clock.now()): void {
  const job = broker.storedEarlier ? withOwnExpiration(waiting) : waiting;
  const target = redeliveryTargetOf(job);
  if (target) return fireRedelivery(broker, key, job, target);
  const { delivered, nextJobs } = runJob(job, broker.clock.now(), () => newMessageId(broker), dueAt);

  // A job that comes round again makes messages without end, so it waits for room as a sender would. It does not wait
  // if its destination is empty, or jobs alone could fill the disk and leave nothing to consume.
  const isEmpty = ({ backlogs }: Route): boolean => backlogs.every(({ size }) => size === 0);
  const limited = nextJobs.size > 0 && !delivered.some((message) => routesOf(broker, message).every(isEmpty));
  if (limited) {
    broker.memory.checkRoom();
    broker.store.checkRoom(payloadSize(job));
  }
  for (const member of membersOf(job.destination)) if (!isTemporary(member)) ensureRoutable(broker, member);
  const removals = [markInFlight(broker, broker.scheduled, key, job)];
  const subscriptions = delayedFor(job);
  const route = (message: Message): Route[] => {
    if (subscriptions) return routesAfterDelay(broker, message, subscriptions);
    return nextJobs.has(message) ? [toScheduler(broker, nextJobs.get(message)!)] : routesOf(broker, message);
  };
  submit(broker, { sends: [...delivered, ...nextJobs.keys()], route, limited, removals }, (error) => {
    if (error) requeueLater(broker, removals, error);
  });
}

/** Returns a rejected message to the queue or subscription that it failed in. Nobody else gets it again. */
function fireRedelivery(broker: BrokerState, key: number, job: Message, target: BacklogId): void {
  const state =
    target.kind === 'queue' && !isTemporary(target.destination)
      ? ensureDestination(broker, target.destination)
      : findDestination(broker, job.destination);
  // A subscription that has been removed meanwhile took its messages with it.
  const backlog = findBacklog(broker, target);
  const routes = [backlog ? { state, backlogs: [backlog] } : { state: undefined, backlogs: [] }];
  const removals = [markInFlight(broker, broker.scheduled, key, job)];
  submit(broker, { sends: [asRedelivered(job, broker.clock.now())], route: () => routes, removals }, (error) => {
    if (error) requeueLater(broker, removals, error);
  });
}
