import { randomUUID } from 'node:crypto';
import { decodeBody, encodeBody } from '../../jms/body';
import { asBuffer } from '../../jms/bytes';
import type { Destination } from '../../jms/destination';
import { createMessage, type Message } from '../../jms/message';
import { encodeProperties } from '../../jms/properties';
import { string } from '../../jms/values';
import { type CallOptions, ConnectError } from '../endpoint';
import type { Session } from '../messaging/messaging';

export interface Query extends CallOptions {
  to: Destination;
  properties?: Record<string, string>;
  text?: string;
  /** Without it, there is one reply. */
  isLast?: (reply: Message) => boolean;
  /** How long each reply may take. */
  waitMs: number;
}

/** Sends a query and returns its replies, up to and with the last. One query at a time. */
export type Ask = (query: Query) => Promise<Message[]>;

/** Queries that the broker itself answers, on one temporary queue that ends with the session. */
export async function openQueries(session: Session, options: CallOptions): Promise<Ask> {
  const replyTo = await session.createTemporaryQueue(options);
  const consumer = await session.createConsumer({ destination: replyTo, ...options });

  return async ({ to, properties = {}, text = '', isLast = () => true, waitMs, signal }) => {
    const correlationId = randomUUID();
    const query = createMessage({
      destination: to,
      persistent: false,
      replyTo,
      correlationId,
      properties: encodeProperties(new Map(Object.entries(properties).map(([name, value]) => [name, string(value)]))),
      ...encodeBody({ type: 'text', text }),
    });
    await session.send(query, { signal });
    const replies: Message[] = [];
    for (let reply; (reply = await consumer.receive({ waitMs, signal }));) {
      // A late reply to an earlier query.
      if (reply.correlationId !== correlationId) continue;
      replies.push(reply);
      if (isLast(reply)) return replies;
    }
    throw new ConnectError('timeout', `The broker did not answer a query within ${waitMs / 1000} s.`);
  };
}

/** Over STOMP, a text that the broker made may arrive as bytes. */
export function textOf(message: Message): string {
  const body = decodeBody(message);
  if (body.type === 'bytes') return asBuffer(body.bytes).toString();
  return body.type === 'text' ? (body.text ?? '') : '';
}
