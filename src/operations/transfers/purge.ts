import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import { checkNothingArrived, type MessageCount, OutdatedCountError } from '../../bridge/management/counts';
import { BROWSE_CAP } from '../../bridge/management/source';
import type { MessageSource } from '../../jms/browsing';
import { checkSingleDestination, type Destination, formatDestination } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import { formatMessageId } from '../../jms/message';
import { counted } from '../../jms/wording';
import { withSession } from '../with-session';
import { whyNotRemove } from './remove';

// A purge has two steps: count, then remove. The user confirms in between, and only the counted messages are removed.
// An external broker cannot tell those from later arrivals: a dead letter, for one, keeps its old timestamp. So it
// removes nothing if any have arrived, and the user is asked again.

const RECEIVE_WAIT_MS = 1000;

export interface CountedSource {
  source: MessageSource;
  /** Undefined if the user has agreed to lose later arrivals too. */
  counted: MessageCount | undefined;
}

export interface PurgeReport {
  /** False if a source had a problem. Leaving messages that arrived after the count is not a problem. */
  complete: boolean;
  sources: { source: MessageSource; removed: number; problem?: string; outdated?: boolean }[];
  /** The whole report in a few plain sentences. */
  text: string;
}

/** Throws the reason if one of the sources cannot be purged. */
export async function countForPurge(
  connection: Connection,
  sources: MessageSource[],
): Promise<{ source: MessageSource; counted: MessageCount }[]> {
  const { management } = connection;
  for (const source of sources) {
    const reason = whyNotRemove(connection, source.kind, 'purge');
    if (reason) throw new JmsError('IllegalStateException', reason);
    // Purging by consuming from a wildcard or composite name would empty other queues.
    if (source.kind === 'queue' && management.whyNot('purge')) checkSingleDestination(source.destination);
  }
  const counts = await countMessages(connection, sources);
  return sources.map((source, index) => ({ source, counted: counts[index]! }));
}

/** Where the broker tells no count, a queue that is short enough to browse whole is counted that way. */
async function countMessages(
  connection: Connection,
  sources: MessageSource[],
  options?: CallOptions,
): Promise<MessageCount[]> {
  const { management, messaging } = connection;
  const counts = await management.countMessages(sources, options);
  for (const [index, source] of sources.entries()) {
    if (counts[index]!.count !== undefined || source.kind !== 'queue' || messaging.whyNot('browse')) continue;
    const ids: string[] = [];
    for await (const { id } of messaging.browse(source.destination, options)) {
      if (ids.push(formatMessageId(id)) === BROWSE_CAP) break;
    }
    if (ids.length < BROWSE_CAP) counts[index] = { count: ids.length, ids: new Set(ids), at: Date.now() };
  }
  return counts;
}

/** One source's failure does not stop the others. `onProgress` gets the number of messages removed so far. */
export async function purgeSources(
  connection: Connection,
  sources: CountedSource[],
  { signal, onProgress }: { onProgress?: (removed: number) => void } & CallOptions = {},
): Promise<PurgeReport> {
  const results: PurgeReport['sources'] = [];
  let total = 0;
  for (const each of sources) {
    const result: PurgeReport['sources'][number] = { source: each.source, removed: 0 };
    try {
      signal?.throwIfAborted();
      await purge(connection, each, signal, (count) => {
        result.removed += count;
        total += count;
        onProgress?.(total);
      });
    } catch (error) {
      result.problem = signal?.aborted ? 'Cancelled.' : messageOf(error);
      if (error instanceof OutdatedCountError) result.outdated = true;
    }
    results.push(result);
  }
  const purged = results.filter(({ problem }) => !problem).map(({ source }) => source);
  const recounted = await connection.management.countMessages(purged).catch(() => []);
  const left = recounted.reduce((sum, { count = 0 }) => sum + count, 0);
  const where = (source: MessageSource): string =>
    `${source.kind === 'queue' ? 'queue ' : ''}${describeSource(source)} on ${connection.name}`;
  const problems = results.flatMap(({ source, problem }) =>
    problem ? `Not emptied: ${where(source)}. ${problem}` : [],
  );
  const noun = sources.every(({ source }) => source.kind === 'queue') ? 'queue' : 'list';
  const from = sources.length === 1 ? where(sources[0]!.source) : counted(sources.length, noun);
  const kept = left > 0 ? [`Left ${counted(left)} that arrived later or could not be reached.`] : [];
  const text = [`Purged ${counted(total)} from ${from}.`, ...kept, ...problems].join(' ');
  return { complete: problems.length === 0, sources: results, text };
}

export function describeSource(source: MessageSource): string {
  if (source.kind === 'durable') return `the backlog of ${source.name}`;
  return 'destination' in source ? source.destination.name : `the ${source.kind} messages`;
}

async function purge(
  connection: Connection,
  { source, counted }: CountedSource,
  signal: AbortSignal | undefined,
  onRemoved: (count: number) => void,
): Promise<void> {
  const { management, messaging } = connection;
  if (counted?.count === 0) return;
  if (source.kind !== 'queue') return onRemoved(await management.purge(source, { counted, signal }));
  if (!management.whyNot('purge')) {
    try {
      return onRemoved(await management.purge(source, { counted, signal }));
    } catch (error) {
      // A read-only Jolokia is discovered only when it refuses a change. The queue is then purged by consuming.
      if (!management.whyNot('purge') || messaging.whyNot('receive')) throw error;
    }
  }
  await consumeCounted(connection, source.destination, counted, signal, onRemoved);
}

async function consumeCounted(
  connection: Connection,
  destination: Destination,
  counted: MessageCount | undefined,
  signal: AbortSignal | undefined,
  onRemoved: (count: number) => void,
): Promise<void> {
  checkSingleDestination(destination);
  const now = (await countMessages(connection, [{ kind: 'queue', destination }], { signal }))[0]!;
  if (counted) checkNothingArrived(counted, now, formatDestination(destination));
  const limit = now.count ?? Infinity;
  if (limit === 0) return;
  // If another consumer takes a counted message, a new one must not be taken in its place.
  const selector = now.consumers === 0 ? undefined : `JMSTimestamp <= ${now.at}`;
  let removed = 0;
  await withSession(connection, { mode: 'auto', signal }, async (session) => {
    const consumer = await session.createConsumer({ destination, selector, signal });
    for (; removed < limit && (await consumer.receive({ waitMs: RECEIVE_WAIT_MS, signal })); removed++) onRemoved(1);
  });
  if (removed === limit) return;
  for await (const message of connection.messaging.browse(destination, { signal })) {
    if (message) throw new Error('What is left is held by consumers, or has a timestamp after the start of the purge.');
  }
}
