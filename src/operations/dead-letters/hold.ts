import type { Connection } from '../../bridge/connection';
import { MiB } from '../../jms/limits';
import { type Message, payloadSize } from '../../jms/message';
import { type Count, findDestination } from '../../jms/overview';
import { withSession } from '../with-session';
import type { Place } from '../transfers';

/** The most of a queue that is read into memory at once. */
export const READ_LIMIT = { messages: 50_000, bytes: 256 * MiB };

const WAIT_MS = 1500;
/** Where the broker tells no count, a steady trickle of new messages must not keep the others held for ever. */
const UNCOUNTED_MS = 60_000;

export function canHoldAndReturn({ messaging, browsing }: Connection): boolean {
  return browsing.loadsByBrowsing && !messaging.whyNot('receive') && !messaging.whyNot('returnUndelivered');
}

/**
 * Reaches past ActiveMQ's browse limit: takes the queue's messages as a consumer's prefetch would, and returns them all
 * as never delivered. They keep their order and delivery counts, and stay paged in, where selectors reach them. If the
 * connection is lost meanwhile, the broker counts a delivery for each.
 *
 * It cannot be cancelled: ActiveMQ would put the messages taken so far behind those that were returned earlier.
 */
export async function holdAndReturn(
  { connection, destination }: Place,
  onProgress?: (count: number) => void,
): Promise<{ messages: Message[]; total: Count; timedOut: boolean }> {
  const { destinations } = await connection.management.overview();
  const total = findDestination(destinations, destination)?.pending;
  const wanted = Math.min(total ?? Infinity, READ_LIMIT.messages);
  const deadline = total === undefined ? performance.now() + UNCOUNTED_MS : Infinity;
  const messages: Message[] = [];
  await withSession(connection, { mode: 'client' }, async (session) => {
    const consumer = await session.createConsumer({ destination, returnsUndelivered: true });
    let bytes = 0;
    while (messages.length < wanted && bytes < READ_LIMIT.bytes && performance.now() < deadline) {
      const message = await consumer.receive({ waitMs: WAIT_MS });
      if (!message) break;
      messages.push(message);
      bytes += payloadSize(message);
      onProgress?.(messages.length);
    }
  });
  return { messages, total, timedOut: performance.now() >= deadline };
}
