import { formatDestination } from '../destination';
import { formatMessageId, formatTransactionId, type Message } from '../message';
import { boolean, int, long, string, type TypedValue } from '../values';

const text = (value: string | null): TypedValue => (value === null ? { type: 'null' } : string(value));

/** The identifiers that a selector reads from the message itself, whatever its properties hold. */
export const HEADERS: ReadonlyMap<string, (message: Message) => TypedValue> = new Map(
  Object.entries<(message: Message) => TypedValue>({
    JMSDestination: (message) => string(formatDestination(message.originalDestination ?? message.destination)),
    JMSReplyTo: ({ replyTo }) => text(replyTo && formatDestination(replyTo)),
    JMSType: ({ type }) => text(type),
    JMSDeliveryMode: ({ persistent }) => string(persistent ? 'PERSISTENT' : 'NON_PERSISTENT'),
    JMSPriority: ({ priority }) => int(priority),
    JMSMessageID: ({ id }) => string(formatMessageId(id)),
    JMSTimestamp: ({ timestamp }) => long(timestamp),
    JMSCorrelationID: ({ correlationId }) => text(correlationId),
    JMSExpiration: ({ expiration }) => long(expiration),
    JMSRedelivered: ({ redeliveries }) => boolean(redeliveries > 0),
    JMSXDeliveryCount: ({ redeliveries }) => int(redeliveries + 1),
    JMSXGroupID: ({ groupId }) => text(groupId),
    JMSXGroupSeq: ({ groupSequence }) => int(groupSequence),
    JMSXUserID: ({ userId }) => text(userId),
    JMSXProducerTXID: ({ transactionId }) => text(transactionId && formatTransactionId(transactionId)),
    JMSActiveMQBrokerInTime: ({ brokerInTime }) => long(brokerInTime),
    // These are set once a consumer has been chosen, so a selector sees them unset.
    JMSActiveMQBrokerOutTime: () => long(0),
    JMSXGroupFirstForConsumer: () => boolean(false),
    // Java's text for the empty path of a message that crossed no network of brokers.
    JMSActiveMQBrokerPath: () => string('null'),
  }),
);
