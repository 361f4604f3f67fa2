import { encodeBody } from '../../jms/body';
import type { ConsumerSnapshot, DestinationSnapshot } from '../../jms/broker-state';
import { type Destination, formatDestination } from '../../jms/destination';
import { createMessage, type Message } from '../../jms/message';
import { decodeProperties } from '../../jms/properties';
import { boolean, int, long, string, type TypedValue } from '../../jms/values';
import type { BrokerIdentity } from '../control/protocol';
import type { Broker } from '../core';

// Answers the queries of ActiveMQ's statistics plugin, each with map messages to its JMSReplyTo.

const PREFIX = 'ActiveMQ.Statistics.';
const END_WITH_NULL = `${PREFIX}Destination.List.End.With.Null`;
const FIRST_TIMESTAMP = `${PREFIX}Destination.Include.First.Message.Timestamp`;
const RESET = `${PREFIX}Broker.Reset`;
/** ActiveMQ counts this many bytes for each message, beside its body and properties. */
const MINIMUM_MESSAGE_SIZE = 1024;

type Answer = Record<string, TypedValue>;

export function startStatistics(broker: Broker, identity: BrokerIdentity): void {
  broker.services.push((query) => {
    const { replyTo, correlationId } = query;
    if (!replyTo || !/^ActiveMQ\.Statistics\.(Destination|Broker|Subscription)/.test(query.destination.name))
      return undefined;
    return answersTo(broker, identity, query).map((answer) => {
      const named = answer && { brokerName: string(broker.name), brokerId: string(broker.id), ...answer };
      const body = encodeBody({ type: 'map', entries: new Map(Object.entries(named ?? {})) });
      return createMessage({ destination: replyTo, correlationId, ...body });
    });
  });
}

/** Undefined stands for the empty map that ends a list. */
function answersTo(broker: Broker, identity: BrokerIdentity, query: Message): (Answer | undefined)[] {
  const { kind, name } = query.destination;
  const properties = decodeProperties(query);
  if (name.startsWith(`${PREFIX}Broker`)) return [aboutBroker(broker, identity, properties.has(RESET))];
  if (name.startsWith(`${PREFIX}Subscription`)) {
    return broker.inspect.consumers().map(aboutConsumer);
  }
  const asked = name.slice(`${PREFIX}Destination`.length).replace(/^\./, '');
  const wanted: Destination = { kind, name: asked.replace(END_WITH_NULL, '') };
  const answers = broker.inspect
    .destinations(wanted)
    .map((state) => aboutDestination(broker, state, properties.has(FIRST_TIMESTAMP)));
  return asked !== wanted.name || properties.has(END_WITH_NULL) ? [...answers, undefined] : answers;
}

function aboutDestination(broker: Broker, state: DestinationSnapshot, withFirst: boolean): Answer {
  const [first] = withFirst && state.backlog ? broker.inspect.messages(state.backlog.id) : [];
  return {
    destinationName: string(formatDestination(state.destination)),
    ...totalsOf([state]),
    ...usage('memory', { ...broker.admin.usage().memory, used: state.backlog?.inMemory.bytes ?? 0 }),
    ...(first && { firstMessageTimestamp: long(first.head.brokerInTime) }),
  };
}

function aboutBroker(broker: Broker, identity: BrokerIdentity, reset: boolean): Answer {
  if (reset) broker.admin.resetCounters();
  const { memory, store, spill } = broker.admin.usage();
  return {
    ...totalsOf(broker.inspect.destinations()),
    ...usage('memory', memory),
    ...usage('store', store),
    ...usage('temp', spill),
    openwire: string(identity.openWireUrl),
    stomp: string(identity.stompUrl ?? ''),
    ssl: string(''),
    'stomp+ssl': string(''),
    vm: string(''),
    dataDirectory: string(identity.dataFolder),
  };
}

function totalsOf(states: DestinationSnapshot[]): Answer {
  const sum = (of: (state: DestinationSnapshot) => number): number =>
    states.reduce((total, state) => total + of(state), 0);
  const enqueued = sum(({ counters }) => counters.enqueued);
  const dispatched = sum(({ counters }) => counters.dispatched);
  const double = (value: number): TypedValue => ({ type: 'double', value: dispatched > 0 ? value : 0 });
  return {
    size: long(sum(({ backlog }) => backlog?.size ?? 0)),
    enqueueCount: long(enqueued),
    dequeueCount: long(sum(({ counters }) => counters.dequeued)),
    dispatchCount: long(dispatched),
    expiredCount: long(sum(({ counters }) => counters.expired)),
    inflightCount: long(sum(({ counters }) => counters.inFlight)),
    messagesCached: long(sum(({ backlog }) => backlog?.inMemory.messages ?? 0)),
    averageMessageSize: long(
      enqueued && Math.floor(sum(({ counters }) => counters.enqueuedBytes) / enqueued) + MINIMUM_MESSAGE_SIZE,
    ),
    averageEnqueueTime: double(sum(({ counters }) => counters.totalWait) / dispatched),
    minEnqueueTime: double(states.reduce((least, { counters }) => Math.min(least, counters.shortestWait), Infinity)),
    maxEnqueueTime: double(states.reduce((most, { counters }) => Math.max(most, counters.longestWait), 0)),
    consumerCount: long(sum(({ consumers }) => consumers)),
    producerCount: long(sum(({ producers }) => producers)),
  };
}

function usage(of: string, { used, limit }: { used: number; limit: number }): Answer {
  return {
    [`${of}Usage`]: long(used),
    [`${of}Limit`]: long(Math.round(limit)),
    [`${of}PercentUsage`]: int(Math.floor((100 * used) / limit)),
  };
}

function aboutConsumer(consumer: ConsumerSnapshot): Answer {
  const { info, subscription, pending, prefetch, unacknowledged, dispatched, acknowledged } = consumer;
  return {
    destinationName: string(info.destination.name),
    clientId: string(info.connection.clientId),
    connectionId: string(info.connection.connectionId),
    sessionId: long(Number(info.id.split(':').at(-2))),
    selector: info.selector === null ? { type: 'null' } : string(info.selector),
    enqueueCounter: long(dispatched + (subscription ? pending : 0)),
    dequeueCounter: long(acknowledged),
    dispatchedCounter: long(dispatched),
    dispatchedQueueSize: long(unacknowledged),
    prefetchSize: int(prefetch),
    exclusive: boolean(info.exclusive),
    retroactive: boolean(info.retroactive),
  };
}
