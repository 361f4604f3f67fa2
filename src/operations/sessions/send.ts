import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import { checkSingleDestination } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import type { Message } from '../../jms/message';
import { checkAllowed } from '../allowed';
import { withSession } from '../with-session';
import { counted, formatNumber } from '../../jms/wording';

export const MAX_COPIES = 1_000_000;

/** The message to send, or a function that makes each copy from its index, which starts at 0. */
export type Outgoing = Message | ((copy: number) => Message);

export interface SendOptions extends CallOptions {
  copies?: number;
  /** In ms from the moment each copy is sent; 0 for never. It overrides the message's expiration. */
  timeToLive?: number;
  onProgress?: (sent: number) => void;
}

export interface Sent {
  /** Fewer than the copies asked for only if it was cancelled. */
  count: number;
  /** The last copy as it was sent, with its id and timestamp. */
  last: Message | undefined;
}

/** Sends outside any transaction: each copy is on the broker once it is counted. */
export async function send(connection: Connection, outgoing: Outgoing, options: SendOptions = {}): Promise<Sent> {
  checkAllowed(connection, 'send');
  const { signal, timeToLive } = options;
  return withSession(connection, { mode: 'auto', signal }, (session) =>
    sendCopies(outgoing, options, (message) => session.send(message, { timeToLive })),
  );
}

/** Cancelling takes effect between copies, so that the count is exact. */
export async function sendCopies(
  outgoing: Outgoing,
  { copies = 1, signal, onProgress }: SendOptions,
  sendOne: (message: Message) => Promise<Message>,
): Promise<Sent> {
  if (!Number.isInteger(copies) || copies < 1 || copies > MAX_COPIES) {
    const most = formatNumber(MAX_COPIES);
    throw new JmsError('JMSException', `The number of copies is a whole number from 1 to ${most}, not ${copies}.`);
  }
  const sent: Sent = { count: 0, last: undefined };
  while (sent.count < copies && !signal?.aborted) {
    try {
      const message = typeof outgoing === 'function' ? outgoing(sent.count) : outgoing;
      checkSingleDestination(message.destination);
      sent.last = await sendOne(message);
    } catch (error) {
      if (sent.count === 0) throw error;
      throw new Error(`Sent ${counted(sent.count)} of ${copies}, then: ${messageOf(error)}`, { cause: error });
    }
    sent.count++;
    onProgress?.(sent.count);
  }
  return sent;
}
