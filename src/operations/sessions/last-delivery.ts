import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import { type ConsumerOptions, DEFAULT_REDELIVERY_LIMIT } from '../../bridge/messaging/messaging';
import { formatMessageId, type Message } from '../../jms/message';

/** Resolves to whether to receive all the same. `warning` is plain text, in whole sentences. */
export type ConfirmLastDelivery = (warning: string, message: Message) => Promise<boolean>;

/** Whether giving the message back once more could send it to the dead-letter queue. */
export function mayBeLastDelivery(connection: Connection, { redeliveries }: Message): boolean {
  // STOMP tells that a message was redelivered, but not how often.
  if (connection.messaging.protocol === 'STOMP') return redeliveries > 0;
  return redeliveries >= (connection.redeliveryLimit ?? DEFAULT_REDELIVERY_LIMIT);
}

/**
 * We reject nothing on an external broker, but the application's own client does so, unseen, once our
 * rollbacks have used up a message's deliveries. So look at the message that is next before taking it.
 */
export async function confirmIfLastDelivery(
  connection: Connection,
  { destination, selector, signal }: ConsumerOptions & CallOptions,
  heldIds: Set<string>,
  confirm: ConfirmLastDelivery,
): Promise<boolean> {
  const { messaging, redeliveryLimit, name } = connection;
  if (redeliveryLimit !== undefined || destination.kind !== 'queue' || messaging.whyNot('browse')) return true;
  let next: Message | undefined;
  for await (const message of messaging.browse(destination, { selector, signal })) {
    if (heldIds.has(formatMessageId(message.id))) continue;
    next = message;
    break;
  }
  if (!next || !mayBeLastDelivery(connection, next)) return true;
  const history =
    messaging.protocol === 'STOMP'
      ? 'has been delivered before, and STOMP does not tell how often'
      : `has been delivered ${next.redeliveries} times`;
  return confirm(
    `The next message in ${destination.name} on ${name} ${history}. A Java consumer gives up after ` +
      `${DEFAULT_REDELIVERY_LIMIT + 1} deliveries by default, so if you receive it and give it back, ` +
      'it may go to the dead-letter queue without the application seeing it.',
    next,
  );
}
