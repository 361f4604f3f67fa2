import { modifiedUtf8Length } from '../../jms/bytes';
import { ADVISORY_PREFIX, type Destination, isAdvisory, isTopic, topic } from '../../jms/destination';
import { limits } from '../../jms/limits';
import { createMessage, formatMessageId, type Message, type ProducerId } from '../../jms/message';
import { encodeProperties } from '../../jms/properties';
import { int, string, type TypedValue } from '../../jms/values';
import { DestinationOp, LastDelivered, type ObjectId } from '../../wire/openwire/commands';
import type { RegularCommand } from '../../wire/openwire/layouts';
import { encodeDataStructure, encodeMessage } from '../../wire/openwire/messages';
import { ownMessageId, submit } from '../core/change';
import {
  allDestinations,
  consumerCount,
  covers,
  findDestination,
  matchingDestinations,
  subscriptionsOf,
} from '../core/destinations';
import type { BrokerEvent } from '../core/events';
import type { Broker, Client, Consumer, Producer, Subscription } from '../core/model';

// The advisories that ActiveMQ sends by default. The Java client needs those of temporary
// destinations: it refuses to send to one that it has not heard of.

interface Advisory {
  topic: Destination;
  /** Called only if somebody listens. */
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
  'dead',
];

export function startAdvisories(broker: Broker, brokerUrl: string): void {
  const asMessage = ({ topic: destination, build }: Advisory): Message => {
    const { subject, properties } = build();
    const origin = {
      originBrokerName: string('localhost'),
      originBrokerId: string(broker.id),
      originBrokerURL: string(brokerUrl),
    };
    return createMessage({
      id: ownMessageId(broker),
      destination,
      persistent: false,
      priority: 0,
      type: 'Advisory',
      brokerInTime: broker.clock.now(),
      dataStructure: subject,
      properties: encodeProperties(new Map(Object.entries({ ...properties, ...origin }))),
    });
  };

  const publish = (advisory: Advisory | undefined): void => {
    if (!advisory || subscriptionsOf(broker, advisory.topic, findDestination(broker, advisory.topic)).length === 0)
      return;
    submit(broker, { sends: [asMessage(advisory)] }, () => {});
  };

  broker.listeners.add(ADVISED, (event) => {
    if (event.type === 'consumer-opened' && isAdvisory(event.consumer.destination)) {
      return replay(broker, event.consumer.subscription!, asMessage);
    }
    if (event.type !== 'dead') return publish(advisoryOf(broker, event));
    if (event.outcome === 'expired') publish(aboutDeadMessage('Expired', event.message));
    if (event.movedTo) publish(aboutDeadMessage('MessageDLQd', event.message));
  });
}

/** A new listener first hears of what already exists. */
function replay(broker: Broker, subscription: Subscription, asMessage: (advisory: Advisory) => Message): void {
  const wants = (prefix: string): boolean => subscription.topic.name.includes(ADVISORY_PREFIX + prefix);
  const clients = wants('Connection') || wants('Consumer.') || wants('Producer.') ? [...broker.clients.values()] : [];
  const { 'temp-queue': queues, 'temp-topic': topics } = broker.destinations;
  // Every Java connection asks for the temporary ones, so that must not cost a walk of all the others.
  const states = wants('Queue') || wants('Topic') ? allDestinations(broker) : [...queues.values(), ...topics.values()];
  const placements = [
    ...states.map(({ destination, owner }) => aboutDestination(destination, DestinationOp.add, owner)),
    ...clients.flatMap((client) => [
      aboutClient(client, true),
      ...Array.from(client.consumers.values(), (consumer) => aboutConsumer(broker, consumer, true)),
      ...Array.from(client.producers.values(), (producer) => aboutProducer(broker, producer, true)),
    ]),
  ]
    .flatMap((advisory) => (advisory && covers(subscription.topic, advisory.topic) ? asMessage(advisory) : []))
    .filter((message) => subscription.selector?.matches(message) ?? true)
    .map((message) => ({ message, state: undefined, backlogs: [subscription.backlog] }));
  if (placements.length > 0) submit(broker, { placements }, () => {});
}

function advisoryOf(broker: Broker, event: BrokerEvent): Advisory | undefined {
  switch (event.type) {
    case 'connected':
    case 'disconnected':
      return aboutClient(event.client, event.type === 'connected');
    case 'consumer-opened':
    case 'consumer-closed':
      return aboutConsumer(broker, event.consumer, event.type === 'consumer-opened');
    case 'producer-opened':
    case 'producer-closed':
      return aboutProducer(broker, event.producer, event.type === 'producer-opened');
    case 'destination-added':
      return aboutDestination(event.destination, DestinationOp.add, event.client);
    case 'destination-removed':
      return aboutDestination(event.destination, DestinationOp.remove, event.client);
    case 'durable-removed': {
      const { topic: name, clientId, name: subscriptionName } = event.durable;
      if (event.replacedBy) return undefined;
      return about('Consumer', name, () => ({
        subject: encodeDataStructure({ command: 'RemoveSubscriptionInfo', clientId, subscriptionName }),
        properties: { consumerCount: countIn(broker, name, consumerCount) },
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
  const topicName = `${ADVISORY_PREFIX}${subject}.${isTopic(destination) ? 'Topic' : 'Queue'}.${name}`;
  // Nobody could be sent a message from a topic whose name is past the limit.
  return modifiedUtf8Length(topicName) > limits.stringBytes ? undefined : { topic: topic(topicName), build };
}

const DESTINATION_TOPICS = { queue: 'Queue', topic: 'Topic', 'temp-queue': 'TempQueue', 'temp-topic': 'TempTopic' };

function aboutDestination(destination: Destination, op: number, client: Client | undefined): Advisory | undefined {
  if (isAdvisory(destination)) return undefined;
  const command: RegularCommand = { command: 'DestinationInfo', connectionId: client?.connectionId, destination, op };
  return {
    topic: topic(ADVISORY_PREFIX + DESTINATION_TOPICS[destination.kind]),
    build: () => ({ subject: encodeDataStructure(command) }),
  };
}

function aboutClient({ connectionId, clientId, userName, faultTolerant, link }: Client, open: boolean): Advisory {
  const info = { connectionId, clientId, userName, faultTolerant, password: '', clientIp: link.address };
  return {
    topic: topic(`${ADVISORY_PREFIX}Connection`),
    build: () => ({
      subject: open
        ? encodeDataStructure({ command: 'ConnectionInfo', ...info })
        : removal({ kind: 'connection', id: connectionId }),
    }),
  };
}

function aboutConsumer(broker: Broker, consumer: Consumer, open: boolean): Advisory | undefined {
  return about('Consumer', consumer.destination, () => {
    const consumerId = partsOf(consumer.id);
    const selector = consumer.selector?.text ?? null;
    return {
      subject: open
        ? encodeDataStructure({
            ...consumer,
            command: 'ConsumerInfo',
            consumerId,
            selector,
            clientId: consumer.client.clientId,
          })
        : removal({ kind: 'consumer', id: consumerId }),
      properties: { consumerCount: countIn(broker, consumer.destination, consumerCount) },
    };
  });
}

function aboutProducer(broker: Broker, { id, destination }: Producer, open: boolean): Advisory | undefined {
  if (!destination) return undefined;
  return about('Producer', destination, () => ({
    subject: open
      ? encodeDataStructure({ command: 'ProducerInfo', producerId: partsOf(id), destination })
      : removal({ kind: 'producer', id: partsOf(id) }),
    properties: { producerCount: countIn(broker, destination, (state) => state.producers) },
  }));
}

function aboutDeadMessage(subject: 'Expired' | 'MessageDLQd', message: Message): Advisory | undefined {
  return about(subject, message.destination, () => ({
    subject: encodeMessage({ ...message, content: null, dataStructure: null }),
    // The misspelling is ActiveMQ's.
    properties: subject === 'Expired' ? { orignalMessageId: string(formatMessageId(message.id)) } : undefined,
  }));
}

function countIn(broker: Broker, name: Destination, count: typeof consumerCount): TypedValue {
  return int(matchingDestinations(broker, name).reduce((sum, state) => sum + count(state), 0));
}

function removal(objectId: ObjectId): Uint8Array {
  return encodeDataStructure({ command: 'RemoveInfo', objectId, lastDeliveredSequenceId: LastDelivered.unknown });
}

function partsOf(id: string): ProducerId {
  const parts = id.split(':');
  const [sessionId, value] = parts.splice(-2).map(Number);
  return { connectionId: parts.join(':'), sessionId: sessionId!, value: value! };
}
