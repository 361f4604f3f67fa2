import { JmsError } from '../../../jms/errors';
import { formatMessageId, type MessageId, sameProducer } from '../../../jms/message';
import { AckType, type Command, formatConsumerId } from '../../../wire/openwire/commands';
import { isTopic } from '../../../jms/destination';
import type { Consumer } from '../../core';
import type { Conversation, Reply } from './conversation';
import { withinTransaction } from './transactions';

export function onMessageAck(conversation: Conversation, ack: Command<'MessageAck'>, reply: Reply): void {
  // ActiveMQ ignores acknowledgements from a consumer that has closed.
  const consumer = conversation.consumers.get(formatConsumerId(ack.consumerId));
  if (!consumer) return reply();
  const { info } = consumer;
  if (info.browser) {
    consumer.addCredit(Math.max(1, ack.messageCount));
    return reply();
  }

  const last = keyOf(consumer, ack.lastMessageId);
  if (ack.ackType === AckType.delivered) {
    if (last) consumer.markDelivered(last);
    return reply();
  }
  const single = ack.ackType === AckType.individual || ack.messageCount <= 1;
  const first = single ? last : keyOf(consumer, ack.firstMessageId);
  const range = last && !single ? consumer.range(first, last, ack.messageCount) : undefined;
  // Whatever a subscriber that is not durable leaves unacknowledged is dropped anyway, so its ranges are not checked.
  const nonDurableSubscriber = isTopic(info.destination) && info.subscriptionName === null;
  const mustMatchRange = !single && ack.firstMessageId !== null && !(last && nonDurableSubscriber);
  // A client that sorts by priority, redelivers without blocking or has failed over takes messages out of
  // order. Its range then spans some that the application has not had, and only the two ends are certain.
  const rangeHasGaps =
    mustMatchRange && range && !ack.transactionId && (!range.startsAtFirst || range.keys.length > ack.messageCount);
  const keys = range && !rangeHasGaps ? range.keys : endsOf(first, last);

  switch (ack.ackType) {
    case AckType.standard:
    case AckType.individual:
      return withinTransaction(conversation, ack, reply, (transaction) => {
        // After a failover, an acknowledgement can name messages that were requeued and come again, here or elsewhere.
        const namesUnknownMessage = !last || (mustMatchRange && !first);
        if (namesUnknownMessage && (transaction || ack.responseRequired)) {
          const error = unmatched(last ? ack.firstMessageId : ack.lastMessageId);
          if (!transaction || ack.responseRequired || !info.connection.faultTolerant) throw error;
          // The commit reports the error. If it were sent now, an ExceptionListener would take it for a broken
          // connection.
          transaction.setRollbackOnly(error.message);
          return reply();
        }
        if (!rangeHasGaps || namesUnknownMessage || ack.messageCount <= 2)
          return consumer.acknowledge(keys, transaction, reply, ack.responseRequired);
        consumer.acknowledge(keys, transaction, (error) => reply(error ?? outOfOrder(ack)));
      });
    case AckType.poison: {
      const { className = 'java.lang.Throwable', message = 'Rejected by its consumer' } = ack.poisonCause ?? {};
      return consumer.reject(keys, message === null ? className : `${className}: ${message}`, reply);
    }
    case AckType.expired:
      return consumer.reject(keys, undefined, reply);
    case AckType.redelivered:
      consumer.noteRedelivering(keys);
      return reply();
    default:
      throw new JmsError('JMSException', `The acknowledgement type ${ack.ackType} is not supported.`);
  }
}

function endsOf(first: number | undefined, last: number | undefined): number[] {
  if (!last) return [];
  return first && first !== last ? [first, last] : [last];
}

function outOfOrder({ messageCount }: Command<'MessageAck'>): JmsError {
  const cause = `its ${messageCount} messages were not dispatched in a row, so only the first and the last are acknowledged`;
  return new JmsError('JMSException', `Unmatched acknowledge: ${cause}.`);
}

/** A dispatched id has our key as its `brokerSequence`. After a restart a key can mean another message, so the rest must agree too. */
function keyOf(consumer: Consumer, id: MessageId | null): number | undefined {
  const inFlight = id && consumer.messageIdOf(id.brokerSequence);
  return inFlight && inFlight.sequence === id.sequence && sameProducer(inFlight.producerId, id.producerId)
    ? id.brokerSequence
    : undefined;
}

function unmatched(missing: MessageId | null): JmsError {
  const id = missing ? formatMessageId(missing) : 'no message';
  return new JmsError('JMSException', `Unmatched acknowledge: this consumer does not hold ${id}.`);
}
