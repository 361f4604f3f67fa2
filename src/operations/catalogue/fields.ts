import * as z from 'zod';
import { readDestination } from '../../files/scalars';
import { checkSingleDestination, type Destination, formatDestination, isTopic } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import { compileSelector } from '../../jms/selector';
import { LOWEST_RATE } from '../rate';
import type { OperationContext } from './operation';

// The schemas that operations share. Each takes plain JSON, and gives `run` the checked value.

/** Turns a reader that throws into a zod transform. */
export function reading<In, Out>(read: (value: In) => Out): (value: In, context: z.RefinementCtx) => Out {
  return (value, context) => {
    try {
      return read(value);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
      return z.NEVER;
    }
  };
}

function readSingle(text: string): Destination {
  const destination = readDestination(text);
  checkSingleDestination(destination);
  return destination;
}

/** A queue or topic, which may be a wildcard or a list. */
export const destinationPattern = z
  .string()
  .transform(reading(readDestination))
  .describe('a queue, topic or wildcard, as in orders, topic://prices or orders.>');

/** Exactly one queue or topic. */
export const destination = z
  .string()
  .transform(reading(readSingle))
  .describe('a queue or topic, as in orders or topic://prices');

/** Exactly one queue. `verb` completes the error for a topic: "keeps no messages to browse". */
export function queueTo(verb: string): z.ZodType<Destination, string> {
  const read = (text: string): Destination => {
    const queue = readSingle(text);
    if (isTopic(queue)) throw new Error(`${formatDestination(queue)} keeps no messages to ${verb}. Name a queue.`);
    return queue;
  };
  return z.string().transform(reading(read)).describe('a queue, as in orders or queue://orders');
}

/** Checked here for a precise error, since a broker's error only repeats the selector. */
export const selector = z
  .string()
  .transform(reading((text) => (compileSelector(text), text)))
  .optional()
  .describe('a JMS message selector');

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

function readMilliseconds(value: number | string): number {
  const [, count, unit = 'ms'] = /^(\d+(?:\.\d+)?)\s*(ms|s|m|h|d)?$/.exec(String(value).trim().toLowerCase()) ?? [];
  const millis = Math.round(Number(count) * UNIT_MS[unit]!);
  if (Number.isSafeInteger(millis + Date.now())) return millis;
  throw new Error('A duration is a number of milliseconds, or of s, m, h or d as in 30s.');
}

/** Milliseconds, or a text such as `30s`. `run` gets milliseconds. Give it a default with `.prefault('10s')`. */
export const duration = z.union([z.number(), z.string()]).transform(reading(readMilliseconds));

/** A duration that a timer can wait. A longer one would fire at once. */
export const timeout = duration.refine((millis) => millis <= 24 * UNIT_MS.d!, 'It must be at most 24d.');

export const rate = z.number().min(LOWEST_RATE).optional().describe('the most messages a second');

export const LARGEST_PAGE = 200;

/** The fields of a paged input. */
export const paging = {
  limit: z.int().min(1).max(LARGEST_PAGE).default(50).describe('the most entries of one page'),
  cursor: z.string().optional().describe('the "next" of the previous page'),
};

export const next = z.string().optional().describe('set if there is more: the cursor of the next page');

/** The paging of lists that are in memory. One cursor moves through all of a result's lists together. */
export const listPaging = {
  ...paging,
  cursor: paging.cursor.refine((text) => /^\d*$/.test(text ?? ''), 'It is not the "next" of an earlier page.'),
};

export function pageOf<Lists extends Record<string, unknown[] | null>>(
  lists: Lists,
  { limit, cursor }: { limit: number; cursor?: string },
  { unpaged }: OperationContext,
): Lists & { next?: string } {
  if (unpaged) return lists;
  const start = Number(cursor ?? 0);
  const end = start + limit;
  const page = Object.entries(lists).map(([name, list]) => [name, list && list.slice(start, end)]);
  const hasMore = Object.values(lists).some((list) => list && list.length > end);
  return { ...(Object.fromEntries(page) as Lists), ...(hasMore && { next: String(end) }) };
}

/** An object in a result whose fields a type of `jms/` defines. */
export function objectOf<T>(description: string): z.ZodType<T> {
  return z.looseObject({}).describe(description) as unknown as z.ZodType<T>;
}
