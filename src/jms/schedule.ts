import type { BacklogId } from './broker-state';
import { JmsError } from './errors';
import { formatMessageId, type Message, type MessageId } from './message';
import { decodeProperties, hasCoreProperties, mayHaveProperty, withProperties } from './properties';
import { formatValue, int, long, string, type TypedMap } from './values';
import { nextCronTime } from './cron';
import { cutTo } from './wording';

// How a message asks for scheduled delivery, and what it turns into. The broker's scheduler keeps the time.

export const DELAY = 'AMQ_SCHEDULED_DELAY';
export const PERIOD = 'AMQ_SCHEDULED_PERIOD';
const REPEAT = 'AMQ_SCHEDULED_REPEAT';
export const CRON = 'AMQ_SCHEDULED_CRON';
export const JOB_ID = 'scheduledJobId';
/** Only on a job that the broker made of a rejected message: the backlog that gets the message again. */
export const REDELIVER_TO = 'AMQ_SCHEDULED_REDELIVER_TO';
/** Only on a job that is not stored: the message's own expiration. */
const EXPIRATION = 'AMQ_SCHEDULED_EXPIRATION';

/**
 * Only on a job that delivers its message once and unchanged: the subscriptions that the message was published to, as
 * JSON. Those that are made while it waits do not get it.
 */
const DELAYED_FOR = 'AMQ_SCHEDULED_DELAYED_FOR';
/** JMSDeliveryTime, in a message of Artemis's client. */
const DELIVERY_TIME = '_AMQ_SCHED_DELIVERY';

/** ActiveMQ's default `maxRepeatAllowed`. */
const MAX_REPEAT = 1000;
const PREFIX = Buffer.from('AMQ_SCHEDULED_');
const DELIVERY_TIME_BYTES = Buffer.from(DELIVERY_TIME);
const ONCE: Schedule = { delay: 0, period: 0, repeat: 0, cron: undefined };

export interface Schedule {
  delay: number;
  period: number;
  /** Deliveries after the first; negative for ever. */
  repeat: number;
  cron: string | undefined;
}

/** As in ActiveMQ, a message that already has a job id does not. */
export function asksForSchedule(message: Message): boolean {
  if (hasCoreProperties(message) || !mayHaveProperty(message, PREFIX)) return false;
  const properties = decodeProperties(message);
  const has = (name: string): boolean => (properties.get(name)?.type ?? 'null') !== 'null';
  return !has(JOB_ID) && [DELAY, PERIOD, CRON].some(has);
}

/** Undefined for a message to deliver now. */
export function requestedSchedule(message: Message): Schedule | undefined {
  return asksForSchedule(message) ? scheduleIn(decodeProperties(message)) : undefined;
}

/** The message's JMSDeliveryTime, unless it has none or has already waited for it. */
export function deliveryTimeOf(message: Message): number | undefined {
  if (!hasCoreProperties(message) || !mayHaveProperty(message, DELIVERY_TIME_BYTES)) return undefined;
  const properties = decodeProperties(message);
  const time = properties.get(DELIVERY_TIME);
  return (time?.type === 'long' || time?.type === 'int') && !properties.has(JOB_ID) ? Number(time.value) : undefined;
}

/** A job that delivers its message once, with the timestamp, expiration and properties that it has now. */
export function asDelayedJob(sent: Message, subscriptions: BacklogId[]): Message {
  const job = { ...asJob(sent), transactionId: sent.transactionId };
  return withProperties(job, { [DELAYED_FOR]: string(JSON.stringify(subscriptions)) });
}

/** Undefined for a job that `asDelayedJob` did not make. */
export function delayedFor(job: Message): BacklogId[] | undefined {
  const subscriptions = decodeProperties(job).get(DELAYED_FOR);
  return subscriptions?.type === 'string' ? (JSON.parse(subscriptions.value) as BacklogId[]) : undefined;
}

/** A delayed message's time to live runs while it waits, so it shrinks when a test advances the time. */
export function olderBy(job: Message, ms: number): Message {
  const own = withOwnExpiration(job);
  if (!delayedFor(job) || own.expiration <= 0 || own.expiration > Number.MAX_SAFE_INTEGER) return job;
  const expiration = Math.max(1, Number(own.expiration) - ms);
  return own === job ? { ...job, expiration } : withProperties(job, { [EXPIRATION]: long(expiration) });
}

export function scheduleOfJob(job: Message): Schedule {
  const properties = decodeProperties(job);
  return properties.has(DELAYED_FOR) ? ONCE : scheduleIn(properties);
}

function scheduleIn(properties: TypedMap): Schedule {
  const repeat = wholeNumber(properties, REPEAT) ?? 0;
  if (repeat > MAX_REPEAT) {
    throw new JmsError('MessageFormatException', `${REPEAT} is ${repeat}; ActiveMQ allows at most ${MAX_REPEAT}.`);
  }
  const cron = formatValue(properties.get(CRON) ?? { type: 'null' }) || undefined;
  return { delay: wholeNumber(properties, DELAY) ?? 0, period: wholeNumber(properties, PERIOD) ?? 0, repeat, cron };
}

export function firstDue({ cron, delay, period }: Schedule, now: number): number {
  return (cron ? nextCronTime(cron, now) : now) + Math.max(0, delay > 0 ? delay : period);
}

export function asJob(sent: Message): Message {
  // A sender must not be able to set what only the broker puts on a job.
  const marks = {
    [JOB_ID]: string(formatMessageId(sent.id)),
    [REDELIVER_TO]: undefined,
    [EXPIRATION]: undefined,
    [DELAYED_FOR]: undefined,
  };
  return withProperties({ ...sent, transactionId: null }, marks);
}

/** Outside the store a message's only deadline is its expiration, so that must tell when the job is due. */
export function withDueAsExpiration(job: Message, due: number): Message {
  return withProperties({ ...job, expiration: due }, { [EXPIRATION]: long(job.expiration) });
}

export function withOwnExpiration(job: Message): Message {
  const own = decodeProperties(job).get(EXPIRATION);
  if (own?.type !== 'long') return job;
  const expiration = Number.isSafeInteger(Number(own.value)) ? Number(own.value) : own.value;
  return withProperties({ ...job, expiration }, { [EXPIRATION]: undefined });
}

/** What a job becomes: the message to deliver now, if any, and further jobs with their times, counted from `dueAt`. */
export function runJob(
  job: Message,
  now: number,
  newId: () => MessageId,
  dueAt = now,
): { delivered: Message[]; nextJobs: Map<Message, number> } {
  const schedule = scheduleOfJob(job);
  const { cron, repeat, period } = schedule;
  const nextJobs = new Map<Message, number>();
  if (cron) nextJobs.set(job, nextCronTime(cron, dueAt));
  if (cron && repeat !== 0) {
    // Each time the cron entry comes round it starts a series of its own.
    const id = newId();
    const series = withProperties({ ...job, id }, { [CRON]: undefined, [JOB_ID]: string(formatMessageId(id)) });
    return { delivered: [], nextJobs: nextJobs.set(series, firstDue({ ...schedule, cron: undefined }, dueAt)) };
  }
  const rest = repeat !== 0 && withProperties(job, { [REPEAT]: int(repeat > 0 ? repeat - 1 : repeat) });
  if (rest) nextJobs.set(rest, dueAt + Math.max(1, period));
  return { delivered: [asDelivered(cron || rest ? { ...job, id: newId() } : job, now)], nextJobs };
}

/** As in ActiveMQ, a scheduled message's time to live starts at its delivery. That of a delayed one runs from its send. */
export function asDelivered(job: Message, now: number): Message {
  if (delayedFor(job)) {
    // The job id keeps a message from waiting for its delivery time again.
    const hasDeliveryTime = decodeProperties(job).has(DELIVERY_TIME);
    return withProperties(job, { [DELAYED_FOR]: undefined, ...(!hasDeliveryTime && { [JOB_ID]: undefined }) });
  }
  const timed = job.timestamp > 0 && job.expiration > job.timestamp;
  const message = timed ? { ...job, timestamp: now, expiration: now + Number(job.expiration) - job.timestamp } : job;
  return withProperties(message, { [DELAY]: undefined, [PERIOD]: undefined, [REPEAT]: undefined, [CRON]: undefined });
}

/** STOMP clients send numbers as strings. */
export function wholeNumber(properties: TypedMap, name: string): number | undefined {
  const value = properties.get(name);
  if (!value || value.type === 'null') return undefined;
  const text = formatValue(value);
  if (/^[+-]?\d{1,19}$/.test(text)) return Number(text);
  throw new JmsError('MessageFormatException', `${name} must be a whole number, not "${cutTo(text, 100)}".`);
}
