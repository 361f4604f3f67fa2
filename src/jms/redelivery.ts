import type { BacklogId } from './broker-state';
import type { Message } from './message';
import { decodeProperties, mayHaveProperty, withProperties } from './properties';
import type { RedeliveryDelay, RedeliveryRule } from './routing-policy';
import { asDelayedJob, asDelivered, asJob, DELAY, REDELIVER_TO } from './schedule';
import { long, string } from './values';

// With a redelivery rule, a rejected message waits in the scheduler as a job, and then returns to its backlog.

const REDELIVER_TO_BYTES = Buffer.from(REDELIVER_TO);
/** Keeps a delay that grows without limit within what a date can hold. */
const LONGEST_DELAY_MS = 1e15;

/** The delay for a message that has been redelivered so many times. `random` gives numbers from 0 to 1. */
export function redeliveryDelay(rule: RedeliveryRule, redeliveries: number, random: () => number): number {
  const { firstDelayMs, delayMs, multiplier, maxDelayMs, spread } = rule;
  if (redeliveries === 0) return firstDelayMs;
  const grown = firstDelayMs * multiplier ** redeliveries;
  const delay = multiplier <= 1 ? delayMs : grown > maxDelayMs ? Math.max(maxDelayMs, delayMs) : grown;
  return Math.floor(Math.min(delay, LONGEST_DELAY_MS) * (1 + spread * (2 * random() - 1)));
}

/** `redeliveryDelay` tells ActiveMQ's client not to count the broker's redeliveries against its own limit. */
export function asRedeliveryJob(rejected: Message, backlog: BacklogId, delayMs: number): Message {
  return withProperties(asJob({ ...rejected, redeliveries: rejected.redeliveries + 1 }), {
    redeliveryDelay: long(delayMs),
    [DELAY]: long(delayMs),
    [REDELIVER_TO]: string(JSON.stringify(backlog)),
  });
}

/** How long a message waits after so many deliveries. */
export function delayAfter(deliveries: number, rule: RedeliveryDelay, random: () => number): number {
  const delay = rule.firstMs * rule.multiplier ** (deliveries - 1) * (1 + rule.spread * (2 * random() - 1));
  return Math.floor(Math.min(delay || 0, rule.maxMs, LONGEST_DELAY_MS));
}

/** A job that returns the message to its backlog unchanged, apart from its count of deliveries. */
export function asDelayedRedelivery(message: Message, backlog: BacklogId, deliveries: number): Message {
  const job = asDelayedJob({ ...message, redeliveries: deliveries }, []);
  return withProperties(job, { [REDELIVER_TO]: string(JSON.stringify(backlog)) });
}

/** Undefined for an ordinary job. */
export function redeliveryTargetOf(job: Message): BacklogId | undefined {
  const target = mayHaveProperty(job, REDELIVER_TO_BYTES) ? decodeProperties(job).get(REDELIVER_TO) : undefined;
  return target?.type === 'string' ? (JSON.parse(target.value) as BacklogId) : undefined;
}

export function asRedelivered(job: Message, now: number): Message {
  return withProperties(asDelivered(job, now), { [REDELIVER_TO]: undefined });
}
