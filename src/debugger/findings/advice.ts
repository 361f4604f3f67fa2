/** What a finding says differently for each protocol. The texts are whole sentences, unless a comment says otherwise. */
export interface Advice {
  commitOrDropTransaction: string;
  commitBeforeClosing: string;
  /** Whether the client's library rolls back by itself as it closes, with the command that a program would use. */
  closeRollsBack: boolean;

  afterRollback: string;
  afterClose: string;
  /** What happens to a message that keeps coming back. */
  redeliveryLimit: string;
  sendInTransaction: string;

  sendPersistent: string;
  setExpiration: string;
  nameQueueOrTopic: string;
  sendToTopic(name: string): string;
  /** Continues "To keep messages, ". */
  subscribeDurably: string;
  limitPrefetch: string;
  /** How several threads share a topic's messages. */
  shareTopic: string;

  /** Names that this protocol's messages show for a header, and the identifier that a selector needs for each. */
  selectorNames: ReadonlyMap<string, string>;
  /** The calls that set a property of each type. Undefined if all of a sender's properties are strings. */
  setProperty: { number: string; string: string } | undefined;
}

const VIRTUAL_TOPIC = 'To share the work among threads, publish to a virtual topic and listen on its consumer queue.';

const JMS: Advice = {
  commitOrDropTransaction:
    'Call session.commit() when the unit of work is done, or create the session without a transaction.',
  commitBeforeClosing: 'Call session.commit() before closing: close() rolls back whatever is not committed.',
  closeRollsBack: true,

  afterRollback:
    'Look for the exception that makes its consumer roll back, and handle a message that can never succeed.',
  afterClose:
    'Acknowledge or commit before closing: with CLIENT_ACKNOWLEDGE call message.acknowledge(), and in a transaction session.commit().',
  redeliveryLimit:
    'By default a Java client gives up after 7 deliveries, and a persistent message then goes to the dead-letter queue.',
  sendInTransaction:
    'Receive and send in one transacted session, so that a rollback undoes the send. In Spring, a transacted listener and its JmsTemplate need the very same connection factory: with Spring Boot, set spring.jms.cache.enabled=false or use a pool.',

  sendPersistent: 'In Java, send with DeliveryMode.PERSISTENT, which is the default.',
  setExpiration: 'Set a time to live in milliseconds on the producer, and let the client compute JMSExpiration.',
  nameQueueOrTopic:
    'Use createQueue on both sides, or createTopic on both. In Spring, that is the pub-sub-domain setting.',
  sendToTopic: (name) =>
    `Send to the topic, with createTopic("${name}"). A JmsTemplate takes a bare name for a queue unless pubSubDomain is set.`,
  subscribeDurably: 'make its subscription durable',
  limitPrefetch: 'Acknowledge each message yourself, since only then does the prefetch limit anything.',
  shareTopic: VIRTUAL_TOPIC,

  selectorNames: new Map(),
  setProperty: { number: 'setIntProperty or the like', string: 'setStringProperty' },
};

const CORE: Advice = {
  ...JMS,
  // To the broker, a session with CLIENT_ACKNOWLEDGE is a transaction that acknowledge() commits.
  commitOrDropTransaction:
    'Call session.commit() when the unit of work is done or, with CLIENT_ACKNOWLEDGE, message.acknowledge().',
  commitBeforeClosing:
    'Call session.commit() or, with CLIENT_ACKNOWLEDGE, message.acknowledge() before closing: close() rolls back the rest.',
  redeliveryLimit:
    'By default Artemis delivers a message 10 times, and then moves it to DLQ. Its address settings max-delivery-attempts and redelivery-delay change that.',
  shareTopic:
    'To share the work among threads, use a shared subscription: createSharedConsumer, or subscriptionShared on a Spring listener container.',
};

const STOMP: Advice = {
  commitOrDropTransaction: 'Send COMMIT when the unit of work is done, or leave out BEGIN and the transaction header.',
  commitBeforeClosing: 'Send COMMIT before DISCONNECT, which aborts whatever is not committed.',
  closeRollsBack: false,

  afterRollback: 'Look for what makes its consumer send ABORT, and NACK a message that can never succeed.',
  afterClose: 'Send ACK for each message before UNSUBSCRIBE or DISCONNECT, or NACK one that can never succeed.',
  redeliveryLimit: 'Nothing limits how often a STOMP client gets it again.',
  sendInTransaction: 'Give the SEND and the ACK the same transaction header, so that an ABORT undoes both.',

  sendPersistent: 'Over STOMP, add the header persistent:true to SEND: without it a message is not persistent.',
  setExpiration:
    'The expires header is a point in time, in milliseconds since 1970: send the present time in milliseconds plus the time to live.',
  nameQueueOrTopic: 'Begin the destination with /queue/ on both sides, or with /topic/ on both.',
  sendToTopic: (name) => `Send to /topic/${name}.`,
  subscribeDurably: 'connect with a client-id and subscribe with activemq.subscriptionName',
  limitPrefetch:
    'Subscribe with ack:client-individual, and send ACK for each message when it is done. Only then does activemq.prefetchSize limit anything.',
  shareTopic: VIRTUAL_TOPIC,

  selectorNames: new Map([
    ['correlation-id', 'JMSCorrelationID'],
    ['message-id', 'JMSMessageID'],
    ['reply-to', 'JMSReplyTo'],
    ['type', 'JMSType'],
    ['priority', 'JMSPriority'],
    ['timestamp', 'JMSTimestamp'],
    ['expires', 'JMSExpiration'],
    ['redelivered', 'JMSRedelivered'],
    ['destination', 'JMSDestination'],
    ['persistent', 'JMSDeliveryMode'],
  ]),
  setProperty: undefined,
};

const BY_PROTOCOL = new Map([
  ['OpenWire', JMS],
  ['Core', CORE],
  ['STOMP', STOMP],
]);

/** A client that is unknown, or whose protocol has no entry, is taken to use the JMS API. */
export function adviceFor(client: { protocol?: string | undefined } | undefined): Advice {
  return BY_PROTOCOL.get(client?.protocol ?? '') ?? JMS;
}

/** The protocols' defaults differ, so for an unknown sender this gives the advice of each. */
export function persistenceAdvice(protocol: string | undefined): string {
  const advice = protocol === undefined ? BY_PROTOCOL.values() : [adviceFor({ protocol })];
  return [...new Set(Array.from(advice, ({ sendPersistent }) => sendPersistent))].join(' ');
}
