import { JmsError } from './errors';
import type { Message } from './message';
import { decodeProperties, mayHaveProperty } from './properties';
import { formatValue, type TypedMap } from './values';
import { nextCronTime } from './cron';

// How a message asks for scheduled delivery. The broker's scheduler carries it out.

export const DELAY = 'AMQ_SCHEDULED_DELAY';
export const PERIOD = 'AMQ_SCHEDULED_PERIOD';
export const REPEAT = 'AMQ_SCHEDULED_REPEAT';
export const CRON = 'AMQ_SCHEDULED_CRON';
export const JOB_ID = 'scheduledJobId';

/** ActiveMQ's default `maxRepeatAllowed`. */
const MAX_REPEAT = 1000;
const PREFIX = Buffer.from('AMQ_SCHEDULED_');

export interface Schedule {
  delay: number;
  period: number;
  /** Deliveries after the first; negative for ever. */
  repeat: number;
  cron: string | undefined;
}

/** Undefined for a message to deliver now. As in ActiveMQ, that includes one that already has a job id. */
export function requestedSchedule(message: Message): Schedule | undefined {
  if (!mayHaveProperty(message, PREFIX)) return undefined;
  const properties = decodeProperties(message);
  const has = (name: string): boolean => (properties.get(name)?.type ?? 'null') !== 'null';
  return !has(JOB_ID) && [DELAY, PERIOD, CRON].some(has) ? scheduleIn(properties) : undefined;
}

export function scheduleIn(properties: TypedMap): Schedule {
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

/** STOMP clients send numbers as strings. */
export function wholeNumber(properties: TypedMap, name: string): number | undefined {
  const value = properties.get(name);
  if (!value || value.type === 'null') return undefined;
  const text = formatValue(value);
  if (/^[+-]?\d{1,19}$/.test(text)) return Number(text);
  throw new JmsError('MessageFormatException', `${name} must be a whole number, not "${text.slice(0, 100)}".`);
}
