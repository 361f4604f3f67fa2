import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import type { MessageSource } from '../../jms/browsing';
import { checkSingleDestination, sameDestination } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import { counted } from '../../jms/wording';
import { withSession } from '../with-session';
import { describePlace, type Place, type Selection, Tally, type TransferOptions, type TransferReport } from './report';
import { takeEach } from './take';

// Management removes messages where it may. Elsewhere, as on a stock ActiveMQ, a queue's messages are consumed.

const BATCH = 200;
const DRAIN_WAIT_MS = 1000;

/** Why messages cannot be deleted from such a source, or it purged, by either means. */
export function whyNotRemove(
  connection: Connection,
  kind: MessageSource['kind'],
  action: 'removeMessages' | 'purge',
): string | undefined {
  const unmanaged = connection.management.whyNot(action);
  return unmanaged && kind === 'queue' ? connection.messaging.whyNot('receive') : unmanaged;
}

export async function deleteMessages(selection: Selection, options: TransferOptions = {}): Promise<TransferReport> {
  const { connection, source } = selection;
  const reason = whyNotRemove(connection, source.kind, 'removeMessages');
  if (reason) throw new JmsError('IllegalStateException', reason);
  const tally = new Tally(selection.messages, options);
  return tally.report(
    (quantity) => `Deleted ${quantity} on ${connection.name}`,
    () =>
      source.kind === 'queue' && connection.management.whyNot('removeMessages')
        ? consumeSelected({ connection, destination: source.destination }, tally)
        : removeSelected(selection, tally),
  );
}

async function removeSelected({ connection, source }: Selection, tally: Tally): Promise<void> {
  const all = tally.remaining;
  for (let start = 0; start < all.length && !tally.cancelled; start += BATCH) {
    const batch = all.slice(start, start + BATCH);
    try {
      for (const key of await connection.management.removeMessages(source, batch)) tally.succeed({ key });
    } catch (error) {
      // A Jolokia that refuses changes says so only when asked.
      if (
        source.kind === 'queue' &&
        connection.management.whyNot('removeMessages') &&
        !connection.messaging.whyNot('receive')
      ) {
        return consumeSelected({ connection, destination: source.destination }, tally);
      }
      for (const message of batch) tally.fail(message, `Its deletion was not confirmed. ${messageOf(error)}`);
      throw error;
    }
    for (const message of batch) tally.fail(message, 'A consumer holds it, or it had gone already.');
  }
}

function consumeSelected(source: Place, tally: Tally): Promise<void> {
  checkSingleDestination(source.destination);
  return withSession(source.connection, { mode: 'client' }, (session) =>
    takeEach(source, session, tally, async (_message, selected) => {
      await session.acknowledge().catch((error) => {
        tally.fail(selected, messageOf(error));
        throw error;
      });
      tally.succeed(selected);
    }),
  );
}

export interface PurgeReport {
  complete: boolean;
  /** `problem` says why a queue may not be empty. */
  queues: (Place & { removed: number; problem?: string })[];
  /** The whole report in a few plain sentences. */
  text: string;
}

/** One queue's failure does not stop the others. */
export async function purgeQueues(
  queues: Place[],
  { signal, onProgress }: { onProgress?: (queuesDone: number, removed: number) => void } & CallOptions = {},
): Promise<PurgeReport> {
  const results: PurgeReport['queues'] = [];
  let total = 0;
  for (const queue of queues) {
    const result: PurgeReport['queues'][number] = { ...queue, removed: 0 };
    try {
      signal?.throwIfAborted();
      await purge(queue, signal, (count) => {
        result.removed += count;
        total += count;
        onProgress?.(results.length, total);
      });
    } catch (error) {
      result.problem = signal?.aborted ? 'Cancelled.' : messageOf(error);
    }
    results.push(result);
    onProgress?.(results.length, total);
  }
  const problems = results
    .filter(({ problem }) => problem)
    .map((each) => `Not emptied: ${describePlace(each)}. ${each.problem}`);
  const from = queues.length === 1 ? describePlace(queues[0]!) : counted(queues.length, 'queue');
  const text = [`Purged ${counted(total)} from ${from}.`, ...problems].join(' ');
  return { complete: problems.length === 0, queues: results, text };
}

async function purge(queue: Place, signal: AbortSignal | undefined, onRemoved: (count: number) => void): Promise<void> {
  const { connection, destination } = queue;
  const { management, messaging } = connection;
  const reason = whyNotRemove(connection, 'queue', 'purge');
  if (reason) throw new JmsError('IllegalStateException', reason);
  if (!management.whyNot('purge')) {
    try {
      return onRemoved(await management.purge({ kind: 'queue', destination }, { signal }));
    } catch (error) {
      if (!management.whyNot('purge') || messaging.whyNot('receive')) throw error;
    }
  }
  checkSingleDestination(destination);
  await drain(queue, signal, onRemoved);
}

/** With a producer at work, consuming until the queue is empty would never end, and would eat what is new. */
async function drain(
  { connection, destination }: Place,
  signal: AbortSignal | undefined,
  onRemoved: (count: number) => void,
): Promise<void> {
  const selector = `JMSTimestamp <= ${Date.now()}`;
  // Timestamps can be off, or disabled, so the count bounds it too where it is known.
  const overview = await connection.management.overview({ signal }).catch(() => undefined);
  const listed = overview?.destinations?.find((each) => sameDestination(each.destination, destination));
  let left = listed?.pending ?? Infinity;
  await withSession(connection, { mode: 'auto', signal }, async (session) => {
    const consumer = await session.createConsumer({ destination, selector, signal });
    while (left-- > 0 && (await consumer.receive({ waitMs: DRAIN_WAIT_MS, signal }))) onRemoved(1);
  });
  for await (const message of connection.messaging.browse(destination, { signal })) {
    if (message) throw new Error('What is left is held by consumers, or was sent after the purge began.');
  }
}
