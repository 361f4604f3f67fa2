import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { Connection } from '../../bridge/connection';
import { type Destination, formatDestination, isTopic, matchesWildcard, membersOf } from '../../jms/destination';
import { type Count, findDestination, type Overview } from '../../jms/overview';
import { WaitTimeoutError } from '../../jms/testing';
import { counted, formatNumber } from '../../jms/wording';
import { testReport } from '../test-report';
import { destination, destinationPattern, listPaging, next, pageOf, selector, timeout } from './fields';
import { maxChars, messageJson, toJson } from './message-json';
import { defineOperation, InputError, type OperationContext } from './operation';

const POLL_MS = { embedded: 10, external: 250 };

const timeoutMs = timeout.prefault('10s').describe('how long to wait');
const optionalMaxChars = maxChars.unwrap().optional().describe('the most characters of each body; whole by default');
const messages = z.object({ messages: z.array(messageJson).describe('oldest first') });

export const wait = defineOperation({
  name: 'wait',
  description: 'Wait until the broker is idle, or a destination has so many consumers or pending messages.',
  effect: 'none',
  input: z.strictObject({
    destination: destination.optional().describe('the queue or topic whose consumers or messages are counted'),
    idle: z
      .boolean()
      .optional()
      .describe('until nothing deliverable waits or is in flight, and no transaction is open'),
    consumers: z.int().min(0).optional().describe('until it has at least so many consumers, or none for 0'),
    pending: z.int().min(0).optional().describe('until exactly so many messages wait in the queue or are in flight'),
    timeoutMs,
  }),
  result: z.object({
    waitedMs: z.number(),
    activity: z.number().optional().describe('after a wait for idle: a number that changes whenever a message moves'),
  }),
  async run(connection, { destination, idle, consumers, pending, timeoutMs }, context) {
    const given = Object.entries({ idle: idle || undefined, consumers, pending }).filter(([, n]) => n !== undefined);
    if (given.length === 0) throw new Error('Say what to wait for, with one of: idle, consumers, pending.');
    if (given.length > 1) throw new InputError(given[1]![0], `It cannot be combined with ${given[0]![0]}.`);
    const startedAt = Date.now();
    if (idle) {
      if (destination) throw new InputError('destination', 'Only the whole broker can be idle, so leave it out.');
      if (!connection.debugging) {
        throw new InputError(
          'idle',
          `Only the embedded broker knows when it is idle, and ${connection.name} is another.`,
        );
      }
      context.progress?.('Waiting until the broker is idle');
      const { busy, activity } = await connection.debugging.testing.awaitIdle(timeoutMs, context);
      if (busy.length === 0) return { waitedMs: Date.now() - startedAt, activity };
      const reasons = busy.map((reason) => `\n  ${reason}`).join('');
      throw await timedOut(connection, `The broker was not idle after ${formatNumber(timeoutMs)} ms.${reasons}`);
    }
    if (!destination) throw new InputError('destination', 'It is missing.');
    if (pending !== undefined && isTopic(destination)) {
      throw new InputError(
        'destination',
        `${formatDestination(destination)} keeps no messages to count. Name a queue.`,
      );
    }
    await awaitCount(connection, destination, { consumers, pending, timeoutMs }, context);
    return { waitedMs: Date.now() - startedAt };
  },
});

async function awaitCount(
  connection: Connection,
  destination: Destination,
  { consumers, pending, timeoutMs }: { consumers?: number; pending?: number; timeoutMs: number },
  { signal, progress }: OperationContext,
): Promise<void> {
  const { management, debugging } = connection;
  const endsAt = Date.now() + timeoutMs;
  const wanted = consumers ?? pending!;
  const [noun, countIn] = consumers === undefined ? ['pending message', pendingIn] : ['consumer', consumersIn];
  const pollMs = POLL_MS[debugging ? 'embedded' : 'external'];
  const pause = (): Promise<void> =>
    sleep(Math.max(0, Math.min(pollMs, endsAt - Date.now() + 1)), undefined, { signal });
  for (; ; await pause()) {
    let overview: Overview;
    try {
      overview = await management.overview({ signal });
    } catch (error) {
      // A fault may have crashed the broker, which then comes back.
      if (debugging?.whyNot() && Date.now() < endsAt) continue;
      throw error;
    }
    const count = countIn(overview, destination);
    if (count === undefined) {
      const why = management.problem ?? management.whyNot('counts') ?? '';
      throw new Error(
        `${connection.name} does not tell how many ${noun}s ${formatDestination(destination)} has. ${why}`.trim(),
      );
    }
    if (consumers ? count >= wanted : count === wanted) return;
    const state = `${formatDestination(destination)} has ${counted(count, noun)}, not ${formatNumber(wanted)}`;
    if (Date.now() >= endsAt) throw await timedOut(connection, `After ${formatNumber(timeoutMs)} ms, ${state}.`);
    progress?.(`Waiting: ${state}`);
  }
}

/** A queue that does not exist yet has no messages, if the broker would tell. */
function pendingIn({ destinations }: Overview, queue: Destination): Count {
  const found = findDestination(destinations, queue);
  if (found) return found.pending;
  return destinations?.every(({ pending }) => pending !== undefined) ? 0 : undefined;
}

function consumersIn({ destinations, durables = [], clients }: Overview, destination: Destination): Count {
  const covers = (name: Destination): boolean => membersOf(name).some((each) => matchesWildcard(each, destination));
  const found = findDestination(destinations, destination);
  if (found?.consumers !== undefined) {
    // A topic's count includes its durable subscriptions that are offline.
    return Math.max(0, found.consumers - durables.filter(({ online, topic }) => !online && covers(topic)).length);
  }
  const listed = clients?.flatMap(({ consumers }) =>
    consumers.filter((each) => !each.browser && covers(each.destination)),
  );
  return listed?.length ?? (destinations && !found ? 0 : undefined);
}

async function timedOut(connection: Connection, text: string): Promise<WaitTimeoutError> {
  // The time-out matters more than a failure of its report.
  const report = connection.debugging && (await testReport(connection).catch(() => undefined));
  return new WaitTimeoutError(report ? `${text}\n\n${report}` : text);
}

export const awaitMessage = defineOperation({
  name: 'await-message',
  description:
    'Wait until a destination has been sent a message since the last reset, consumed or not. It consumes nothing.',
  effect: 'none',
  embeddedOnly: true,
  input: z.strictObject({
    destination: destinationPattern,
    selector,
    count: z.int().min(1).default(1).describe('how many messages to wait for; the first so many are returned'),
    timeoutMs,
    maxChars: optionalMaxChars,
  }),
  result: messages,
  async run(connection, { destination, selector, count, timeoutMs, maxChars }, context) {
    const request = { destination, selector: selector ?? null, awaited: { count, timeoutMs } };
    const found = await connection.debugging!.testing.sentTo(request, context);
    if (found.length === count) return { messages: found.map((message) => toJson(message, maxChars)) };
    const which = `${formatNumber(found.length)} of ${counted(count)}${selector ? ` where ${selector}` : ''}`;
    const text = `After ${formatNumber(timeoutMs)} ms, ${formatDestination(destination)} has been sent ${which}.`;
    throw await timedOut(connection, text);
  },
});

export const sentTo = defineOperation({
  name: 'sent-to',
  description: 'List the messages that a destination has been sent since the last reset, consumed or not.',
  effect: 'none',
  embeddedOnly: true,
  input: z.strictObject({ destination: destinationPattern, selector, ...listPaging, maxChars: optionalMaxChars }),
  result: messages.extend({ next }),
  async run({ debugging }, { destination, selector, maxChars, ...paging }, context) {
    const found = await debugging!.testing.sentTo({ destination, selector: selector ?? null }, context);
    const page = pageOf({ found }, paging, context);
    return { messages: page.found.map((message) => toJson(message, maxChars)), next: page.next };
  },
});
