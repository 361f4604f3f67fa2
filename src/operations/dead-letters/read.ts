import { keyMaker } from '../../bridge/browsing/over-messaging/browsed-list';
import { loadEach } from '../../bridge/browsing/load-each';
import type { CallOptions } from '../../bridge/endpoint';
import { formatMessageId, type Message, payloadSize } from '../../jms/message';
import type { Count } from '../../jms/overview';
import { formatNumber } from '../../jms/wording';
import type { Place, Selected } from '../transfers';
import { canHoldAndReturn, holdAndReturn, READ_LIMIT } from './hold';

export interface DeadLetter extends Selected {
  message: Message;
}

/** The messages that a queue held at one moment. Groups, previews and retries all work on these and no others. */
export interface DeadLetters {
  letters: DeadLetter[];
  /** The size of the queue at that moment. */
  total: Count;
  /** Set if some messages were not read: which, and why. */
  incomplete: string | undefined;
  /** Set if `readPastBrowseLimit` can read more. */
  canReadPast: boolean;
}

interface ReadOptions extends CallOptions {
  onProgress?: (read: number) => void;
}

const PAGE_ROWS = 100;

/** Browses the queue, which changes nothing. */
export async function readDeadLetters(
  { connection, destination }: Place,
  { signal, onProgress }: ReadOptions = {},
): Promise<DeadLetters> {
  const { browsing } = connection;
  const source = { kind: 'queue', destination } as const;
  const letters: DeadLetter[] = [];
  let page = await browsing.page({ source, limit: PAGE_ROWS }, { signal });
  const { total } = page;
  for (let bytes = 0, listed = 0; ;) {
    for await (const [{ key, id }, message] of loadEach(browsing, source, page.messages, { signal })) {
      if (letters.length >= READ_LIMIT.messages || bytes >= READ_LIMIT.bytes) {
        return { letters, total, incomplete: tooMany(letters.length), canReadPast: false };
      }
      if (!message) continue;
      letters.push({ key, id, message });
      bytes += payloadSize(message);
      onProgress?.(letters.length);
    }
    listed += page.messages.length;
    // Following a queue that keeps growing could go on for ever.
    if (page.next === undefined || listed >= (total ?? Infinity)) break;
    page = await browsing.page({ source, cursor: page.next, limit: PAGE_ROWS }, { signal });
  }
  const { incomplete } = page;
  return { letters, total, incomplete, canReadPast: incomplete !== undefined && canHoldAndReturn(connection) };
}

/** Reads the queue by holding its messages for a moment. Ask the user first: see `holdAndReturn`. */
export async function readPastBrowseLimit(queue: Place, { onProgress }: ReadOptions = {}): Promise<DeadLetters> {
  const { messages, total, timedOut } = await holdAndReturn(queue, onProgress);
  const keyOf = keyMaker();
  const letters = messages.map((message) => ({ key: keyOf(message), id: formatMessageId(message.id), message }));
  const bytes = messages.reduce((sum, message) => sum + payloadSize(message), 0);
  let incomplete: string | undefined;
  if (letters.length >= READ_LIMIT.messages || bytes >= READ_LIMIT.bytes) incomplete = tooMany(letters.length);
  else if (timedOut) incomplete = `The read ran out of time after ${formatNumber(letters.length)} messages.`;
  else if (letters.length < (total ?? 0)) {
    incomplete = `The broker handed over ${formatNumber(letters.length)} of ${formatNumber(total!)} messages: a consumer holds the others, or the queue's memory limit was reached.`;
  }
  return { letters, total, incomplete, canReadPast: false };
}

function tooMany(read: number): string {
  return `Only the first ${formatNumber(read)} messages fit in memory. The next are read once these have gone.`;
}
