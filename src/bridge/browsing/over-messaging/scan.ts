import type { Message } from '../../../jms/message';
import type { CallOptions } from '../../endpoint';
import type { Messaging } from '../../messaging/messaging';
import { QueueBrowse, type QueueBrowseRequest } from './queue-browse';

/** How much of a queue a scan saw. If neither field is set, it saw every message. */
export interface Coverage {
  /** Set if some messages could not be browsed: which, and why. */
  incomplete?: string;
  /** Set if it is unknown whether the broker showed every message: the reason. */
  unconfirmed?: string;
}

const UNCOUNTED =
  'This is all that the broker showed. Without Jolokia or the statistics plugin, there is no count to check that against.';
const UNLISTED = 'Nor is it known whether the queue exists.';

/** Reads a queue's complete messages in one browse. Loading each by its key would cost a browse for each. */
export async function* scanQueue(
  messaging: Messaging,
  request: QueueBrowseRequest,
  { signal }: CallOptions = {},
): AsyncGenerator<Message, Coverage> {
  const browse = new QueueBrowse(messaging, request);
  const start = Date.now();
  for await (const { message, matches } of browse.read(signal)) {
    // All that was there at the start has been seen. Following a busy producer could go on for ever.
    if (browse.shown > (browse.total ?? Infinity) && message.timestamp > start) break;
    if (matches()) yield message;
  }
  if (browse.incomplete || browse.total !== undefined) return { incomplete: browse.incomplete };
  return { unconfirmed: request.mayNotExist ? `${UNCOUNTED} ${UNLISTED}` : UNCOUNTED };
}
