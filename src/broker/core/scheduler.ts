import { isTemporary, membersOf } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { formatMessageId, type Message, payloadSize } from '../../jms/message';
import { decodeProperties, withProperties } from '../../jms/properties';
import { formatValue, int, string } from '../../jms/values';
import { announce, ownMessageId, submit } from './change';
import type { Cancel } from './clock';
import { nextCronTime } from './cron';
import { costOf, Cursor, SLICE } from './cursor';
import { ensureDestination } from './destinations';
import { emit } from './events';
import { hold } from './holds';
import type { Broker, Client } from './model';
import { ensureTargets } from './producers';
import { type Placement, redirect, scheduledPlacement } from './routing';
import { CRON, DELAY, firstDue, JOB_ID, PERIOD, REPEAT, scheduleIn, wholeNumber } from './schedule';
import { giveBackLater, settle } from './settle';

// A job is a message in the `scheduled` backlog whose deadline is when it is next due.

const RETRY_AFTER_MS = 2000;

export function startScheduler(broker: Broker): void {
  const { scheduled, clock } = broker;
  let timer: { due: number; cancel: Cancel } | undefined;

  const arm = (due: number): void => {
    if (timer && timer.due <= due) return;
    timer?.cancel();
    timer = { due, cancel: clock.after(Math.max(0, due - clock.now()), run) };
  };

  const run = (): void => {
    timer = undefined;
    try {
      broker.journal.flush();
      let allowance = SLICE / 4;
      for (const { key, deadline } of scheduled.deadlines({ key: 0, deadline: 0 }, allowance + 1)) {
        if (deadline > clock.now() || allowance <= 0) return arm(deadline);
        const job = scheduled.held.has(key) ? undefined : scheduled.load(key);
        if (job) fire(broker, key, job);
        allowance -= costOf(job?.content?.length ?? 0);
      }
    } catch (error) {
      emit(broker, { type: 'store-failed', error: error as Error });
      arm(clock.now() + RETRY_AFTER_MS);
    }
  };

  broker.listeners.add(['scheduled', 'given-back'], (event) => {
    if (event.type === 'scheduled') arm(event.due);
    else if (event.delivery.backlog === scheduled) arm(clock.now());
  });
  broker.services.push((client, message) => manage(broker, client, message));
  if (scheduled.size > 0) arm(clock.now());
}

/** Delivers a job and puts it back for its next time, in one commit. */
function fire(broker: Broker, key: number, job: Message): void {
  const now = broker.clock.now();
  const schedule = scheduleIn(decodeProperties(job));
  const { cron, repeat, period } = schedule;
  const sends: Message[] = [];
  const placements: Placement[] = [];
  if (cron) placements.push(scheduledPlacement(broker, job, nextCronTime(cron, now)));
  if (cron && repeat !== 0) {
    // Each time the cron entry comes round it starts a series of its own.
    const id = ownMessageId(broker);
    const series = withProperties({ ...job, id }, { [CRON]: undefined, [JOB_ID]: string(formatMessageId(id)) });
    placements.push(scheduledPlacement(broker, series, firstDue({ ...schedule, cron: undefined }, now)));
  } else {
    sends.push(asDelivered(cron || repeat !== 0 ? { ...job, id: ownMessageId(broker) } : job, now));
    if (repeat !== 0) {
      const rest = withProperties(job, { [REPEAT]: int(repeat > 0 ? repeat - 1 : repeat) });
      placements.push(scheduledPlacement(broker, rest, now + Math.max(1, period)));
    }
  }

  if (placements.length > 0) {
    // A job that comes round again makes messages without end, so it waits for room as a sender would.
    broker.memory.checkRoom();
    broker.store.checkRoom(payloadSize(job));
  }
  for (const member of membersOf(job.destination)) if (!isTemporary(member)) ensureDestination(broker, member);
  const removals = [hold(broker, broker.scheduled, key, job)];
  submit(broker, { sends, placements, removals }, (error) => error && giveBackLater(broker, removals, error));
}

/** Its time to live starts now, not when it was sent. */
function asDelivered(job: Message, now: number): Message {
  const timed = job.timestamp > 0 && job.expiration > job.timestamp;
  const message = timed ? { ...job, timestamp: now, expiration: now + Number(job.expiration) - job.timestamp } : job;
  return withProperties(message, { [DELAY]: undefined, [PERIOD]: undefined, [REPEAT]: undefined, [CRON]: undefined });
}

/** ActiveMQ's requests to list and remove jobs. */
function manage(broker: Broker, client: Client, request: Message): boolean {
  if (!request.destination.name.startsWith('ActiveMQ.Scheduler.Management')) return false;
  const properties = decodeProperties(request);
  const text = (name: string, of = properties): string => formatValue(of.get(name) ?? { type: 'null' });
  const action = text('AMQ_SCHEDULER_ACTION');
  const from = wholeNumber(properties, 'ACTION_START_TIME');
  const to = wholeNumber(properties, 'ACTION_END_TIME');
  const { replyTo } = request;
  if (action === 'BROWSE' && replyTo) {
    ensureTargets(broker, replyTo, client);
  } else if (action !== 'REMOVEALL' && !(action === 'REMOVE' && text(JOB_ID))) {
    const usage = `BROWSE with a JMSReplyTo, REMOVE with a ${JOB_ID}, or REMOVEALL`;
    throw new JmsError('JMSException', `AMQ_SCHEDULER_ACTION "${action.slice(0, 100)}" must be ${usage}.`);
  }

  broker.journal.flush();
  const { scheduled } = broker;
  const cursor = new Cursor(scheduled);
  for (let key = cursor.next(); key !== undefined; key = cursor.next()) {
    const head = scheduled.held.has(key) ? undefined : scheduled.loadHead(key);
    if (!head || (from !== undefined && to !== undefined && (head.deadline < from || head.deadline > to))) continue;
    const named = action === 'REMOVE' && text(JOB_ID) === text(JOB_ID, decodeProperties(head.message));
    if (action === 'BROWSE' && replyTo) {
      announce(broker, redirect(scheduled.load(key)!, replyTo));
      // Once in its backlog a copy can move to disk, so the jobs need not all fit in memory.
      broker.journal.flush();
    }
    if (named || action === 'REMOVEALL')
      settle(broker, [hold(broker, scheduled, key, head.message)], 'deleted', () => {});
  }
  broker.journal.flush();
  return true;
}
