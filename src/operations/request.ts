import { randomUUID } from 'node:crypto';
import type { Connection } from '../bridge/connection';
import type { CallOptions } from '../bridge/endpoint';
import { checkSingleDestination, isTopic, sameDestination } from '../jms/destination';
import { JmsError, messageOf } from '../jms/errors';
import { formatMessageId, type Message } from '../jms/message';
import { headerClause } from '../jms/selector/build';
import { checkAllowed } from './allowed';
import { withSession } from './with-session';

const DEFAULT_REPLY_TIMEOUT_MS = 30_000;

export interface Exchange {
  /** As sent, with its id and JMSReplyTo. */
  request: Message;
  /** Undefined if none came in time, or if the wait was cancelled. */
  reply: Message | undefined;
  /** From the send to the reply, or to giving up. */
  elapsedMs: number;
}

/**
 * Sends a message and waits for its reply, on a temporary queue unless the message names a JMSReplyTo. From a named
 * one, which others may share, it takes only a reply that is correlated by the request's id or correlation id.
 * Once the request has been sent, cancelling only ends the wait, and an error says that it was sent.
 */
export async function request(
  connection: Connection,
  message: Message,
  {
    timeoutMs = DEFAULT_REPLY_TIMEOUT_MS,
    timeToLive,
    signal,
  }: { timeoutMs?: number; timeToLive?: number } & CallOptions = {},
): Promise<Exchange> {
  const named = message.replyTo;
  checkSingleDestination(message.destination);
  checkAllowed(connection, 'send');
  if (named) {
    checkSingleDestination(named);
    checkAllowed(connection, isTopic(named) ? 'subscribe' : 'receive');
    if (sameDestination(named, message.destination)) {
      throw new JmsError('InvalidDestinationException', 'The request would be its own reply. Change its JMSReplyTo.');
    }
  }
  return withSession(connection, { mode: 'auto', signal }, async (session) => {
    const replyTo = named ?? (await session.createTemporaryQueue({ signal }));
    // A named queue keeps the reply until we know the id to select it by. Any other destination needs its consumer
    // before the send.
    const early = !named || isTopic(named) ? await session.createConsumer({ destination: replyTo, signal }) : undefined;
    // A sender that does not learn its message's id needs another one to recognise the reply by.
    const needsOwnId = named && connection.messaging.whyNot('learnSentId') !== undefined;
    const correlationId = message.correlationId ?? (needsOwnId ? randomUUID() : null);
    signal?.throwIfAborted();
    const start = performance.now();
    // The send itself takes no signal, since cancelling it would leave open whether the request arrived.
    const sent = await session.send({ ...message, replyTo, correlationId }, { timeToLive });
    const ids = [formatMessageId(sent.id), ...(correlationId === null ? [] : [correlationId])];
    const selector = ids.map((id) => headerClause('JMSCorrelationID', id)).join(' OR ');
    let reply: Message | undefined;
    try {
      const consumer = early ?? (await session.createConsumer({ destination: replyTo, selector, signal }));
      do reply = await consumer.receive({ waitMs: Math.max(0, start + timeoutMs - performance.now()), signal });
      while (reply && named && !ids.includes(reply.correlationId ?? ''));
    } catch (error) {
      reply = undefined;
      if (!signal?.aborted) {
        throw new Error(`The request was sent, but waiting for its reply failed. ${messageOf(error)}`, {
          cause: error,
        });
      }
    }
    return { request: sent, reply, elapsedMs: performance.now() - start };
  });
}
