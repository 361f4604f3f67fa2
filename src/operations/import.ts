import { randomInt } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import type { Connection } from '../bridge/connection';
import type { CallOptions } from '../bridge/endpoint';
import { InDoubtError } from '../bridge/messaging/messaging';
import { TIMED_OUT, within } from '../bridge/messaging/waiting';
import {
  type FileMessage,
  formatProblem,
  MAX_ERRORS,
  type MessageDocument,
  type MessageInput,
  messagesOf,
  Placeholders,
  type Problem,
  problemAt,
} from '../files';
import { checkSingleDestination, type Destination, formatDestination } from '../jms/destination';
import { messageOf } from '../jms/errors';
import { MiB } from '../jms/limits';
import { payloadSize } from '../jms/message';
import { checkAllowed } from './allowed';
import { RateLimit } from './rate';
import { withSession } from './with-session';
import { counted, formatNumber, listOf } from '../jms/wording';

export interface ImportOptions extends CallOptions {
  onProgress?: (messages: number) => void;
}

/** What sending a file would do. */
export interface ImportPlan {
  input: MessageInput;
  /** Replaces every destination in the file. */
  to: Destination | undefined;
  /** The seed for placeholders, so that the random values that are sent are the ones that were checked. */
  seed: number;
  count: number;
  /** The destinations as text, in the order of the file. */
  destinations: string[];
  /** If there is any error, nothing is sent. */
  errors: Problem[];
  /** True if one of the errors is a message without a destination. */
  needsDestination: boolean;
  /** What the file holds but the broker will not get. */
  losses: Problem[];
  notes: Problem[];
}

export interface ImportReport {
  /** How many messages the broker confirmed. They are always the first ones in the file. */
  sent: number;
  /** The answer to the last commit never came, so more may have arrived. */
  inDoubt: boolean;
  /** Set if sending stopped early: the reason. */
  stopped: string | undefined;
  /** The whole report in a few plain sentences. */
  text: string;
}

/** One commit for many messages is far faster than one for each, and small enough for any broker's memory. */
const BATCH = { messages: 200, bytes: 4 * MiB };
/** The most bytes sent ahead of confirmation: few enough to cross a slow link before a send times out. */
const UNCONFIRMED_BYTES = MiB;
const SLICE_MS = 30;

/** Reads the whole input and sends nothing. With a connection, also checks that it can carry each message. */
export async function planImport(
  input: MessageInput,
  { to, connection, signal, onProgress }: { to?: Destination; connection?: Connection } & ImportOptions = {},
): Promise<ImportPlan> {
  if (to) checkSingleDestination(to);
  if (connection) checkAllowed(connection, 'send');
  const run = { input, to, seed: randomInt(2 ** 32) };
  const found: Record<Problem['severity'], Problem[]> = { error: [], loss: [], note: [] };
  const onProblem = (problem: Problem): void => void found[problem.severity].push(problem);
  const destinations = new Set<string>();
  let [count, renewals, needsDestination] = [0, 0, false];
  let pause = performance.now() + SLICE_MS;

  const placeholders = new Placeholders(run.seed);
  for await (const document of input.documents()) {
    for await (const { message, renewed } of messagesOf(document, { ...input, to, placeholders, onProblem })) {
      const isNowhere = message.destination.name === '';
      needsDestination ||= isNowhere;
      const refusal = isNowhere
        ? 'This message has no destination. Add one, as in "to: queue://orders", or name one for the whole file.'
        : connection?.messaging.whyNotCarry(message);
      if (refusal) {
        onProblem(problemAt(document, 'to', refusal));
        break;
      }
      destinations.add(formatDestination(message.destination));
      count++;
      if (renewed) renewals++;
      if (performance.now() < pause) continue;
      // Copies need no I/O, so without this the editor would stall and nothing could cancel.
      await setImmediate(undefined, { signal });
      onProgress?.(count);
      pause = performance.now() + SLICE_MS;
    }
    signal?.throwIfAborted();
    if (found.error.length >= MAX_ERRORS) break;
  }
  if (renewals > 0) {
    const message = `The expiration of ${counted(renewals)} has passed, so the original time to live starts again.`;
    onProblem({ severity: 'note', message });
  }
  const { error: errors, loss: losses, note: notes } = found;
  return { ...run, count, destinations: [...destinations], errors, needsDestination, losses, notes };
}

/** Sends what was planned, in order. It returns a report even after a failure or a cancellation. */
export async function importMessages(
  connection: Connection,
  plan: ImportPlan,
  { signal, onProgress, rate }: ImportOptions & { rate?: number } = {},
): Promise<ImportReport> {
  const [error] = plan.errors;
  if (error) throw new Error(formatProblem(plan.input.name, error));
  const rateLimit = new RateLimit(rate);
  const batchSize = rateLimit.batchSize(BATCH.messages);
  let sent = 0;
  let stopped: string | undefined;
  let inDoubt = false;
  try {
    await withSession(connection, { mode: 'transacted', signal }, async (session) => {
      let open = { messages: 0, bytes: 0 };
      /**
       * The sends awaiting confirmation, each resolving to its error, if any. Awaiting them singly would cost a round
       * trip each.
       */
      let unconfirmed = { sends: [] as Promise<Error | void>[], bytes: 0 };
      const reached = new Set<string>();
      const confirm = async (): Promise<void> => {
        const results = await within(Promise.all(unconfirmed.sends), Infinity, signal);
        const failure = results !== TIMED_OUT && results.find((result) => result !== undefined);
        if (failure) throw failure;
        unconfirmed = { sends: [], bytes: 0 };
      };
      const commit = async (): Promise<void> => {
        // Confirm the sends before committing, or the broker would commit the batch without a message that it refused.
        await confirm();
        await session.commit().catch((error) => {
          if (!(error instanceof InDoubtError)) throw error;
          throw new InDoubtError(`The next ${counted(open.messages)} may or may not have arrived. ${error.message}`);
        });
        sent += open.messages;
        open = { messages: 0, bytes: 0 };
        onProgress?.(sent);
      };
      for await (const [{ message, timeToLive, keepTimestamp }, document] of plannedMessages(plan)) {
        if (open.messages === 0) await rateLimit.waitForTurn(batchSize, signal);
        signal?.throwIfAborted();
        const refused = (error: unknown): Error =>
          new Error(formatProblem(plan.input.name, problemAt(document, 'to', messageOf(error))));
        unconfirmed.bytes += payloadSize(message);
        open.bytes += payloadSize(message);
        open.messages++;
        const endsBatch = open.messages === Math.min(batchSize, plan.count - sent) || open.bytes >= BATCH.bytes;
        const waits = endsBatch || unconfirmed.bytes >= UNCONFIRMED_BYTES;
        // The first send to a destination is the likeliest to be refused, so it is confirmed alone to report its line.
        const destination = formatDestination(message.destination);
        const confirmAtCommit = !waits && reached.has(destination);
        reached.add(destination);
        const sending = session.send(message, { timeToLive, keepTimestamp, confirmAtCommit });
        unconfirmed.sends.push(sending.then(() => {}, refused));
        if (waits) await (endsBatch ? commit() : confirm());
      }
      if (open.messages > 0) await commit();
    });
    if (sent !== plan.count) stopped = `${plan.input.name} changed while it was being sent.`;
  } catch (error) {
    inDoubt = error instanceof InDoubtError;
    stopped = signal?.aborted && !inDoubt ? 'Cancelled.' : messageOf(error);
  }
  const where = `${describeDestinations(plan)} on ${connection.name}`;
  if (!stopped) return { sent, inDoubt, stopped, text: `Sent ${counted(sent)} to ${where}.` };
  const part = sent === 0 ? 'none' : `the first ${formatNumber(sent)}`;
  return { sent, inDoubt, stopped, text: `Sent ${part} of ${counted(plan.count)} to ${where}. ${stopped}` };
}

async function* plannedMessages({ input, to, seed }: ImportPlan): AsyncGenerator<[FileMessage, MessageDocument]> {
  const placeholders = new Placeholders(seed);
  const onProblem = (problem: Problem): void => {
    // A body file may have gone since the check.
    if (problem.severity === 'error') throw new Error(formatProblem(input.name, problem));
  };
  for await (const document of input.documents()) {
    for await (const made of messagesOf(document, { ...input, to, placeholders, onProblem })) yield [made, document];
  }
}

export function describeDestinations({ destinations }: Pick<ImportPlan, 'destinations'>): string {
  if (destinations.length === 0) return 'no destination';
  if (destinations.length > 3) return counted(destinations.length, 'destination');
  return listOf(destinations);
}
