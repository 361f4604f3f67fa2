import { JmsError } from '../../../jms/errors';
import { formatMessageId, type MessageId, sameProducer } from '../../../jms/message';
import { AckType, type Command, formatConsumerId } from '../../../wire/openwire/commands';
import {
  acknowledge,
  expireAll,
  noteBrowsed,
  noteTaken,
  rejectAll,
  withoutTransacted,
} from '../../core/acknowledgements';
import { countAll } from '../../core/bundles';
import { emit } from '../../core/events';
import type { Consumer, Delivery } from '../../core/model';
import type { Conversation, Reply } from './conversation';
import { withinTransaction } from './transactions';

export function onMessageAck({ broker, peer }: Conversation, ack: Command<'MessageAck'>, reply: Reply): void {
  // ActiveMQ ignores acknowledgements from a consumer that has closed.
  const consumer = peer.client?.consumers.get(formatConsumerId(ack.consumerId));
  if (!consumer) return reply();
  if (consumer.browser) {
    noteBrowsed(broker, consumer, ack.messageCount);
    return reply();
  }

  const last = deliveryOf(consumer, ack.lastMessageId);
  if (ack.ackType === AckType.delivered) {
    if (last) noteTaken(broker, last);
    return reply();
  }
  const single = ack.ackType === AckType.individual || ack.messageCount <= 1;
  const first = single ? last : deliveryOf(consumer, ack.firstMessageId);
  let range = !last ? [] : single ? [last] : consumer.deliveries.range(first, last, ack.messageCount);
  // What a subscriber that is not durable leaves behind is gone either way.
  const strict = !single && ack.firstMessageId !== null && last?.backlog.owner.kind !== 'subscriber';
  const scattered = strict && last && !ack.transactionId && !isRun(range, first, ack.messageCount);
  if (scattered) range = first && first !== last ? [first, last] : [last];

  switch (ack.ackType) {
    case AckType.standard:
    case AckType.individual:
      return withinTransaction(broker, ack, reply, (transaction) => {
        // An acknowledgement that failover overtook names messages that come again, here or at another consumer.
        const overtaken = !last || (strict && !first);
        if (overtaken && (transaction || ack.responseRequired)) {
          const error = unmatched(last ? ack.firstMessageId : ack.lastMessageId);
          if (!transaction || ack.responseRequired || !consumer.client.faultTolerant) throw error;
          // The commit will say so. An ExceptionListener would take it for a broken connection.
          transaction.doomed ??= error.message;
          return reply();
        }
        if (!scattered || overtaken || ack.messageCount <= 2) return acknowledge(broker, range, transaction, reply);
        acknowledge(broker, range, transaction, (error) => reply(error ?? outOfOrder(ack)));
      });
    case AckType.poison: {
      const { className = 'java.lang.Throwable', message = 'Rejected by its consumer' } = ack.poisonCause ?? {};
      return rejectAll(broker, range, message === null ? className : `${className}: ${message}`, reply);
    }
    case AckType.expired:
      return expireAll(broker, range, reply);
    case AckType.redelivered:
      if (range.length > 0) emit(broker, { type: 'redelivering', deliveries: range });
      return reply();
    default:
      throw new JmsError('JMSException', `The acknowledgement type ${ack.ackType} is not supported.`);
  }
}

/**
 * A client that sorts by priority, redelivers without blocking or has failed over takes messages out of
 * order. Its range then spans some that the application has not had, and only the two ends are certain.
 */
function isRun(range: Delivery[], first: Delivery | undefined, count: number): boolean {
  return range[0] === first && countAll(withoutTransacted(range)) <= count;
}

function outOfOrder({ messageCount }: Command<'MessageAck'>): JmsError {
  const cause = `its ${messageCount} messages were not dispatched in a row, so only the first and the last are acknowledged`;
  return new JmsError('JMSException', `Unmatched acknowledge: ${cause}.`);
}

/** The id hands our key back. After a restart a key can mean another message, so the rest must agree too. */
function deliveryOf(consumer: Consumer, id: MessageId | null): Delivery | undefined {
  if (!id) return undefined;
  const delivery = consumer.deliveries.get(id.brokerSequence);
  const held = delivery?.messageId;
  return held?.sequence === id.sequence && sameProducer(held.producerId, id.producerId) ? delivery : undefined;
}

function unmatched(missing: MessageId | null): JmsError {
  const id = missing ? formatMessageId(missing) : 'no message';
  return new JmsError('JMSException', `Unmatched acknowledge: this consumer does not hold ${id}.`);
}
