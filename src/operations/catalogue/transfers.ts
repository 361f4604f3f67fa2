import * as z from 'zod';
import type { Connection } from '../../bridge/connection';
import { type Destination, isTopic, sameDestination } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import { MiB } from '../../jms/limits';
import { formatMessageId, type Message } from '../../jms/message';
import { findDestination } from '../../jms/overview';
import type { MessageSummary } from '../../jms/summary';
import { counted, formatNumber } from '../../jms/wording';
import { findQueue, readMessages } from '../read-messages';
import { askAndPurge } from '../transfers/ask-and-purge';
import { moveMessages, retryMessages } from '../transfers/move';
import { purgeSources } from '../transfers/purge';
import {
  describePlace,
  describeReasons,
  type NotDone,
  type Selected,
  type Selection,
  type TransferOptions,
  type TransferReport,
} from '../transfers/report';
import { describeRetry, planRetry } from '../transfers/retry-plan';
import { destination, LARGEST_PAGE, queueTo, rate, selector } from './fields';
import { defineOperation, InputError, type OperationContext } from './operation';

export const purge = defineOperation({
  name: 'purge',
  description: "Delete a queue's messages.",
  effect: 'destroys',
  input: z.strictObject({ destination: queueTo('purge') }),
  result: z.object({ removed: z.number(), complete: z.boolean(), text: z.string() }),
  async run(connection, { destination }, { signal, progress, confirm }) {
    await findQueue(connection, destination, signal);
    const subject = describePlace({ connection, destination });
    let result = { removed: 0, complete: true, text: `Nothing to purge in ${subject}.` };
    await askAndPurge(connection, [{ kind: 'queue', destination }], {
      confirm: async (_sources, detail) => confirm?.(`${detail} Purge ${subject}?`),
      purge: (agreed) =>
        purgeSources(connection, agreed, { signal, onProgress: (count) => progress?.(`Purged ${counted(count)}`) }),
      onReport: ({ sources, complete, text }) => (result = { removed: sources[0]!.removed, complete, text }),
    });
    return result;
  },
});

const transferResult = z.object({
  count: z.number().describe('how many messages went'),
  left: z.number().describe('how many of those that were found did not'),
  notDone: z.array(z.object({ id: z.string(), reason: z.string() })).describe('the first of those'),
  complete: z.boolean(),
  text: z.string(),
});

export const move = defineOperation({
  name: 'move',
  description: "Move a queue's messages to another queue or topic.",
  effect: 'changes',
  input: z.strictObject({ from: queueTo('move'), to: destination, selector, rate }),
  result: transferResult,
  async run(connection, { from, to, selector, rate }, context) {
    if (sameDestination(from, to)) throw new InputError('to', 'The messages are there already.');
    const target = { connection, destination: to };
    if (isTopic(to) && context.confirm) {
      const { destinations } = await connection.management.overview(context);
      if (!findDestination(destinations, to)?.consumers) {
        const risk = `No subscriber of ${describePlace(target)} is known. Without one, the messages are lost.`;
        await context.confirm(`${risk} Move them?`);
      }
    }
    return transferAll(connection, context, {
      queue: from,
      selector,
      describeDone: (quantity) => `Moved ${quantity} to ${describePlace(target)}`,
      transfer: (selection, options) => moveMessages(selection, target, { ...options, rate }),
    });
  },
});

export const retry = defineOperation({
  name: 'retry',
  description: 'Move dead letters back to where each came from.',
  effect: 'changes',
  input: z.strictObject({ queue: queueTo('retry').describe('as in ActiveMQ.DLQ'), selector, rate }),
  result: transferResult,
  run: (connection, { queue, selector, rate }, context) =>
    transferAll(connection, context, {
      queue,
      selector,
      describeDone: (quantity) => `Retried ${quantity} on ${connection.name}`,
      async transfer(selection, options) {
        const onProgress = (count: number): void => context.progress?.(`Checked ${counted(count)}`);
        const plan = await planRetry(selection, { signal: options.signal, onProgress });
        if (plan.publishes) {
          const { question, detail } = describeRetry(plan, describePlace({ connection, destination: queue }));
          await context.confirm?.(`${detail}\n${question}`);
        }
        return retryMessages(selection, { ...options, rate, leftAlone: plan.leftAlone });
      },
    }),
});

/** A round must fit the cache of browsed messages, or each message would need a browse of its own. */
const ROUND_BYTES = 48 * MiB;
/** Room in the cache for a message's headers and properties. */
const HEADER_BYTES = 4096;

interface Transfer {
  queue: Destination;
  selector: string | undefined;
  /** Turns "3 messages" into "Moved 3 messages to …". */
  describeDone(quantity: string): string;
  transfer(selection: Selection, options: TransferOptions): Promise<TransferReport>;
}

/**
 * Transfers the messages that the queue holds now. An external broker shows only the head of a long queue, so this
 * goes in rounds, each of which uncovers the next messages.
 */
async function transferAll(
  connection: Connection,
  { signal, progress }: OperationContext,
  { queue, selector, describeDone, transfer }: Transfer,
): Promise<z.infer<typeof transferResult>> {
  const source = { kind: 'queue', destination: queue } as const;
  const startedAt = Date.now();
  const pending = (await findQueue(connection, queue, signal))?.pending;
  const notDone: NotDone[] = [];
  let count = 0;
  let problems: string[] = [];
  /** A message may return to the queue, as a dead letter does that fails again. It then has one of these ids. */
  const sentIds = new Set<string>();
  const onSent = ({ id }: Message): void => void sentIds.add(formatMessageId(id));

  /** The ids in the first browse. If that showed the whole queue, any other message has arrived since. */
  const listed = new Set<string>();
  let listedAll = false;
  let total = pending ?? Infinity;

  /** Returns whether another round would reach more. */
  async function round(isFirst: boolean): Promise<boolean> {
    const failed = new Set(notDone.map(({ id }) => id));
    // Later rounds leave out what has arrived since the start, or a busy producer would keep them going for ever.
    const wasThere = ({ id, timestamp }: MessageSummary): boolean =>
      isFirst || listed.has(id) || (!listedAll && (pending !== undefined || timestamp <= startedAt));
    const most = isFirst ? Infinity : total - count - notDone.length;
    const reading = await readMessages({ connection, source, selector }, { signal });
    const messages: Selected[] = [];
    let passedOver = 0;
    let hasReturned = false;
    let room = connection.browsing.loadsByBrowsing ? ROUND_BYTES : Infinity;
    for await (const row of reading.rows) {
      if (messages.length === most || (room < 0 && !isFirst)) break;
      if (sentIds.has(row.id)) hasReturned = true;
      else if (failed.has(row.id)) continue;
      else if (wasThere(row)) {
        messages.push({ key: row.key, id: row.id });
        room -= row.bodyBytes + HEADER_BYTES;
        if (!listed.has(row.id)) progress?.(`Found ${counted(count + messages.length)}`);
      } else if (!listedAll) passedOver++;
    }
    if (isFirst) {
      for (const { id } of messages) listed.add(id);
      listedAll = pending !== undefined && reading.missing.length === 0;
      total = listedAll ? messages.length : Math.max(total, messages.length);
      // The first messages have left the cache again, so the next round reads them once more.
      if (room < 0) return true;
    }
    // A message that has returned lies behind all those that were there at the start.
    problems = messages.length === most || hasReturned ? [] : reading.missing;
    if (passedOver > 0) problems = [`Left ${counted(passedOver)} with a timestamp after the start.`, ...problems];
    if (messages.length === 0) return false;
    const report = await transfer(
      { connection, source, messages },
      { signal, onSent, onProgress: (done, of) => progress?.(describeDone(portion(count + done, count + of))) },
    );
    count += report.done.length;
    for (const message of report.notDone) notDone.push(message);
    const isCutShort = room < 0 && messages.length < most;
    if (!report.failed && !signal?.aborted) return isCutShort || (problems.length > 0 && report.done.length > 0);
    // Going on after a failure would let later messages overtake those that it left.
    if (isCutShort) problems = [`The rest was left untouched${report.failed ? '' : ', since you cancelled'}.`];
    return false;
  }

  let more = await round(true);
  try {
    while (more) more = await round(false);
  } catch (error) {
    // Nothing has changed yet, as when the user declines the first question.
    if (count + notDone.length === 0) throw error;
    problems = [messageOf(error)];
  }
  const left = notDone.length;
  const quantity = left === 0 ? counted(count) : portion(count, count + left);
  return {
    count,
    left,
    notDone: notDone.slice(0, LARGEST_PAGE).map(({ id, reason }) => ({ id, reason })),
    complete: left === 0 && problems.length === 0,
    text: [`${describeDone(quantity)}.`, ...describeReasons(notDone), ...problems].join(' '),
  };
}

const portion = (done: number, total: number): string => `${formatNumber(done)} of ${counted(total)}`;
