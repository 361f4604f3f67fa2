import type { BrokerEvent } from '../../jms/broker-events';
import type { ConnectionInfo, ConsumerSnapshot, ProducerInfo } from '../../jms/broker-state';
import { modifiedUtf8Length } from '../../jms/bytes';
import { ADVISORY_PREFIX, type Destination, isAdvisory, isTemporary, isTopic, topic } from '../../jms/destination';
import { limits } from '../../jms/limits';
import { createMessage, formatMessageId, type Message, type ProducerId } from '../../jms/message';
import { encodeProperties } from '../../jms/properties';
import { compileSelector } from '../../jms/selector';
import { int, string, type TypedValue } from '../../jms/values';
import { DestinationOp, LastDelivered, type ObjectId } from '../../wire/openwire/commands';
import type { LayoutCommand } from '../../wire/openwire/layouts';
import { encodeDataStructure, encodeMessage } from '../../wire/openwire/messages';
import type { BrokerIdentity } from '../control/protocol';
import type { Broker } from '../core';
import { followMessages } from './message-advisories';

// ActiveMQ's advisories. The Java client needs those of temporary destinations: it refuses to send to one that it has
// not heard of, so they are sent even with advisories off.

interface Advisory {
  topic: Destination;
  /** Called only if the advisory topic has a subscriber. */
  build(): { subject: Uint8Array; properties?: Record<string, TypedValue> };
}

const ADVISED: BrokerEvent['type'][] = [
  'connected',
  'disconnected',
  'consumer-opened',
  'consumer-closed',
  'producer-opened',
  'producer-closed',
  'destination-added',
  'destination-removed',
  'durable-removed',
];

export function startAdvisories(broker: Broker, identity: BrokerIdentity): void {
  const asMessage = ({ topic: destination, build }: Advisory): Message => {
    const { subject, properties } = build();
    const origin = {
      originBrokerName: string(broker.name),
      originBrokerId: string(broker.id),
      originBrokerURL: string(identity.openWireUrl),
    };
    return createMessage({
      destination,
      persistent: false,
      priority: 0,
      type: 'Advisory',
      brokerInTime: broker.clock.now(),
      dataStructure: subject,
      properties: encodeProperties(new Map(Object.entries({ ...properties, ...origin }))),
    });
  };

  const { advisorySupport } = broker.features;
  const isSent = (advisory: Advisory | undefined): advisory is Advisory =>
    advisory !== undefined && (advisorySupport || advisory.topic.name.startsWith(`${ADVISORY_PREFIX}Temp`));
  const publish = (advisory: Advisory | undefined): void => {
    if (isSent(advisory) && broker.admin.hasSubscribers(advisory.topic)) broker.admin.publish(asMessage(advisory));
  };

  /**
   * The temporary destinations. Every Java connection asks for them, so listing them must not walk all destinations.
   */
  const temporaries = new Map<Destination, ConnectionInfo | undefined>();

  broker.listeners.add(ADVISED, (event) => {
    if (event.type === 'destination-added' && isTemporary(event.destination))
      temporaries.set(event.destination, event.by);
    if (event.type === 'destination-removed') temporaries.delete(event.destination);
    if (event.type === 'consumer-opened' && isAdvisory(event.consumer.info.destination)) {
      // A new advisory subscriber is first told of what already exists.
      const { info, subscription } = event.consumer;
      const selector = compileSelector(info.selector ?? '');
      for (const advisory of whatExists(broker, info.destination, temporaries)) {
        const message =
          isSent(advisory) && broker.inspect.covers(info.destination, advisory.topic) && asMessage(advisory);
        if (!message || selector?.matches(message) === false) continue;
        broker.admin.publish(message, { backlog: subscription!, origin: 'replay' });
      }
    } else {
      publish(advisoryOf(broker, event));
    }
  });

  if (!advisorySupport) return;
  followMessages(broker, ({ kind, about: destination, message, properties }) => {
    const advisory = about(kind, destination, () => ({ subject: encodeMessage(message), properties }));
    if (kind !== 'NoConsumer') return publish(advisory);
    // This advisory is the message itself.
    if (!advisory || !broker.admin.hasSubscribers(advisory.topic)) return;
    const id = { ...message.id, text: formatMessageId(message.id) };
    const originalDestination = message.originalDestination && message.destination;
    broker.admin.publish({ ...message, id, destination: advisory.topic, originalDestination, transactionId: null });
  });
}

function* whatExists(
  broker: Broker,
  { name }: Destination,
  temporaries: Map<Destination, ConnectionInfo | undefined>,
): Generator<Advisory | undefined> {
  const wants = (...prefixes: string[]): boolean => prefixes.some((prefix) => name.includes(ADVISORY_PREFIX + prefix));
  for (const { destination } of wants('Queue', 'Topic') ? broker.inspect.destinations() : []) {
    if (!isTemporary(destination)) yield aboutDestination(destination, DestinationOp.add, undefined);
  }
  for (const [destination, owner] of temporaries) yield aboutDestination(destination, DestinationOp.add, owner);
  const connections = wants('Connection', 'Consumer.', 'Producer.') ? broker.inspect.connections() : [];
  for (const { info, consumers, producers } of connections) {
    yield aboutConnection(info, true);
    for (const consumer of consumers) yield aboutConsumer(broker, consumer, true);
    for (const producer of producers) yield aboutProducer(broker, producer, true);
  }
}

function advisoryOf(broker: Broker, event: BrokerEvent): Advisory | undefined {
  switch (event.type) {
    case 'connected':
    case 'disconnected':
      return aboutConnection(event.connection, event.type === 'connected');
    case 'consumer-opened':
    case 'consumer-closed':
      return aboutConsumer(broker, event.consumer, event.type === 'consumer-opened');
    case 'producer-opened':
    case 'producer-closed':
      return aboutProducer(broker, event.producer, event.type === 'producer-opened');
    case 'destination-added':
      return aboutDestination(event.destination, DestinationOp.add, event.by);
    case 'destination-removed':
      return aboutDestination(event.destination, DestinationOp.remove, event.by);
    case 'durable-removed': {
      const { topic: name, clientId, name: subscriptionName } = event.durable;
      if (event.replacedBy) return undefined;
      return about('Consumer', name, () => ({
        subject: encodeDataStructure({ command: 'RemoveSubscriptionInfo', clientId, subscriptionName }),
        properties: { consumerCount: countIn(broker, name, 'consumers') },
      }));
    }
    default:
      return undefined;
  }
}

function about(subject: string, destination: Destination, build: Advisory['build']): Advisory | undefined {
  if (isAdvisory(destination)) return undefined;
  // A comma would make the topic a composite; ActiveMQ spells it this way.
  const name = destination.name.replaceAll(',', '&sbquo;');
  const namesTemporaries = subject.startsWith('Message');
  const kind = namesTemporaries ? DESTINATION_TOPICS[destination.kind] : isTopic(destination) ? 'Topic' : 'Queue';
  const topicName = `${ADVISORY_PREFIX}${subject}.${kind}.${name}`;
  // A topic whose name is over OpenWire's string limit could not be dispatched from, so there is no advisory.
  return modifiedUtf8Length(topicName) > limits.stringBytes ? undefined : { topic: topic(topicName), build };
}

const DESTINATION_TOPICS = { queue: 'Queue', topic: 'Topic', 'temp-queue': 'TempQueue', 'temp-topic': 'TempTopic' };

function aboutDestination(destination: Destination, op: number, by: ConnectionInfo | undefined): Advisory | undefined {
  if (isAdvisory(destination)) return undefined;
  const command: LayoutCommand = { command: 'DestinationInfo', connectionId: by?.connectionId, destination, op };
  return {
    topic: topic(ADVISORY_PREFIX + DESTINATION_TOPICS[destination.kind]),
    build: () => ({ subject: encodeDataStructure(command) }),
  };
}

function aboutConnection(
  { connectionId, clientId, userName, faultTolerant, address }: ConnectionInfo,
  open: boolean,
): Advisory {
  const info = { connectionId, clientId, userName, faultTolerant, password: '', clientIp: address };
  return {
    topic: topic(`${ADVISORY_PREFIX}Connection`),
    build: () => ({
      subject: open
        ? encodeDataStructure({ command: 'ConnectionInfo', ...info })
        : removal({ kind: 'connection', id: connectionId }),
    }),
  };
}

function aboutConsumer(
  broker: Broker,
  { info: consumer, prefetch }: ConsumerSnapshot,
  open: boolean,
): Advisory | undefined {
  return about('Consumer', consumer.destination, () => {
    const consumerId = partsOf(consumer.id);
    return {
      subject: open
        ? encodeDataStructure({
            ...consumer,
            command: 'ConsumerInfo',
            consumerId,
            prefetch,
            clientId: consumer.connection.clientId,
          })
        : removal({ kind: 'consumer', id: consumerId }),
      properties: { consumerCount: countIn(broker, consumer.destination, 'consumers') },
    };
  });
}

function aboutProducer(broker: Broker, { id, destination }: ProducerInfo, open: boolean): Advisory | undefined {
  if (!destination) return undefined;
  return about('Producer', destination, () => ({
    subject: open
      ? encodeDataStructure({ command: 'ProducerInfo', producerId: partsOf(id), destination })
      : removal({ kind: 'producer', id: partsOf(id) }),
    properties: { producerCount: countIn(broker, destination, 'producers') },
  }));
}

function countIn(broker: Broker, name: Destination, count: 'consumers' | 'producers'): TypedValue {
  return int(broker.inspect.destinations(name).reduce((sum, destination) => sum + destination[count], 0));
}

function removal(objectId: ObjectId): Uint8Array {
  return encodeDataStructure({ command: 'RemoveInfo', objectId, lastDeliveredSequenceId: LastDelivered.unknown });
}

function partsOf(id: string): ProducerId {
  const parts = id.split(':');
  const [sessionId, value] = parts.splice(-2).map(Number);
  return { connectionId: parts.join(':'), sessionId: sessionId!, value: value! };
}
