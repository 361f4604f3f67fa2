import type { Message } from '../../../jms/message';
import type { CallOptions } from '../../endpoint';
import type { Messaging } from '../../messaging/messaging';
import { Pass, type PassRequest } from './pass';

/** With neither, all that was there has been seen. */
export interface Coverage {
  /** What was out of reach, and why. */
  incomplete?: string;
  /** Why it cannot be told whether the broker showed all. */
  unconfirmed?: string;
}

const UNCOUNTED =
  'This is all that the broker showed. It tells no count to check that against, which needs Jolokia or the statistics plugin.';
const UNLISTED = 'Nor does it tell whether the queue exists.';

/** A queue's whole messages in one browse. Loading each by its key would cost a browse for each. */
export async function* scanQueue(
  messaging: Messaging,
  request: PassRequest,
  { signal }: CallOptions = {},
): AsyncGenerator<Message, Coverage> {
  const pass = new Pass(messaging, request);
  const start = Date.now();
  for await (const { message, matches } of pass.read(signal)) {
    // All that was there at the start has been seen. Following a busy producer could go on for ever.
    if (pass.shown > (pass.total ?? Infinity) && message.timestamp > start) break;
    if (matches()) yield message;
  }
  if (pass.incomplete || pass.total !== undefined) return { incomplete: pass.incomplete };
  return { unconfirmed: request.mayNotExist ? `${UNCOUNTED} ${UNLISTED}` : UNCOUNTED };
}
