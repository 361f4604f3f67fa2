import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import { type ConsumerOptions, DEFAULT_REDELIVERY_LIMIT } from '../../bridge/messaging/messaging';
import { decodeBody } from '../../jms/body';
import { JmsError } from '../../jms/errors';
import { formatMessageId, type Message } from '../../jms/message';

/** Asks the user whether to receive despite `warning`, which is plain text in whole sentences. */
export type ConfirmLastDelivery = (warning: string, message: Message) => Promise<boolean>;

/** Whether one more rollback or recover could send the message to the dead-letter queue. */
export function mayBeLastDelivery(connection: Connection, { redeliveries }: Message): boolean {
  // Without a count, any redelivery may be the last.
  if (connection.messaging.whyNot('countDeliveries')) return redeliveries > 0;
  return redeliveries >= (connection.redeliveryLimit ?? DEFAULT_REDELIVERY_LIMIT);
}

/**
 * Browses the next message before it is received, and asks the user if receiving could lose it. We reject nothing on an
 * external broker, but the application's own client silently does once our rollbacks have used up a message's
 * deliveries. And some protocols consume a body that they cannot show. `holds` is true if the session can requeue it.
 */
export async function confirmIfLastDelivery(
  connection: Connection,
  { destination, selector, signal }: ConsumerOptions & CallOptions,
  { holds, heldIds, confirm }: { holds: boolean; heldIds: Set<string>; confirm: ConfirmLastDelivery },
): Promise<boolean> {
  const { messaging, redeliveryLimit, name } = connection;
  const hidesBodies = messaging.whyNot('copy') !== undefined;
  if (redeliveryLimit !== undefined || destination.kind !== 'queue' || !(holds || hidesBodies)) return true;
  const next = await firstOf(messaging.browse(destination, { selector, signal }), heldIds);
  if (!next) return true;
  const subject = `The next message in ${destination.name} on ${name}`;
  if (holds && mayBeLastDelivery(connection, next)) {
    const history = messaging.whyNot('countDeliveries')
      ? 'before, and this connection does not tell how often'
      : `${next.redeliveries} times`;
    return confirm(
      `${subject} has been delivered ${history}. A Java consumer gives up after ${DEFAULT_REDELIVERY_LIMIT + 1} ` +
        'deliveries by default, so if you receive it and give it back, it may go to the dead-letter queue without ' +
        'the application seeing it.',
      next,
    );
  }
  const body = decodeBody(next);
  if (holds || body.type !== 'text' || body.text) return true;
  return confirm(
    `${subject} arrives as empty text, as any map, object or stream body does over ${messaging.protocol}. Receiving ` +
      'it consumes a body that you may never see. Connect over OpenWire to read it.',
    next,
  );
}

async function firstOf(messages: AsyncIterable<Message>, heldIds: Set<string>): Promise<Message | undefined> {
  try {
    for await (const message of messages) if (!heldIds.has(formatMessageId(message.id))) return message;
  } catch (error) {
    // A queue that does not exist has no message at risk.
    if (!(error instanceof JmsError && error.type === 'DestinationDoesNotExistException')) throw error;
  }
  return undefined;
}
