import { encodeBody } from '../../jms/body';
import { type Destination, formatDestination } from '../../jms/destination';
import { createMessage, type Message } from '../../jms/message';
import { decodeProperties } from '../../jms/properties';
import { boolean, int, long, string, type TypedValue } from '../../jms/values';
import type { BrokerIdentity } from '../control/protocol';
import { announce } from '../core/change';
import { messagesOf } from '../core/cursor';
import { allDestinations, consumerCount, matchingDestinations, newCounters } from '../core/destinations';
import type { Broker, Consumer, DestinationState } from '../core/model';
import { ensureTargets } from '../core/producers';

// Answers the queries of ActiveMQ's statistics plugin, each with map messages to its JMSReplyTo.

const PREFIX = 'ActiveMQ.Statistics.';
const END_WITH_NULL = `${PREFIX}Destination.List.End.With.Null`;
const FIRST_TIMESTAMP = `${PREFIX}Destination.Include.First.Message.Timestamp`;
const RESET = `${PREFIX}Broker.Reset`;
/** ActiveMQ counts this many bytes for each message, beside its body and properties. */
const MINIMUM_MESSAGE_SIZE = 1024;

type Answer = Record<string, TypedValue>;

export function startStatistics(broker: Broker, identity: BrokerIdentity): void {
  broker.services.push((client, query) => {
    const { replyTo, correlationId } = query;
    if (!replyTo || !/^ActiveMQ\.Statistics\.(Destination|Broker|Subscription)/.test(query.destination.name))
      return false;
    ensureTargets(broker, replyTo, client);
    broker.journal.flush();
    for (const answer of answersTo(broker, identity, query)) {
      const named = answer && { brokerName: string('localhost'), brokerId: string(broker.id), ...answer };
      const body = encodeBody({ type: 'map', entries: new Map(Object.entries(named ?? {})) });
      announce(broker, createMessage({ destination: replyTo, correlationId, ...body }));
    }
    return true;
  });
}

/** Undefined stands for the empty map that ends a list. */
function answersTo(broker: Broker, identity: BrokerIdentity, query: Message): (Answer | undefined)[] {
  const { kind, name } = query.destination;
  const properties = decodeProperties(query);
  if (name.startsWith(`${PREFIX}Broker`)) return [aboutBroker(broker, identity, properties.has(RESET))];
  if (name.startsWith(`${PREFIX}Subscription`)) {
    return [...broker.clients.values()].flatMap((client) => Array.from(client.consumers.values(), aboutConsumer));
  }
  const asked = name.slice(`${PREFIX}Destination`.length).replace(/^\./, '');
  const wanted: Destination = { kind, name: asked.replace(END_WITH_NULL, '') };
  const answers = matchingDestinations(broker, wanted).map((state) =>
    aboutDestination(broker, state, properties.has(FIRST_TIMESTAMP)),
  );
  return asked !== wanted.name || properties.has(END_WITH_NULL) ? [...answers, undefined] : answers;
}

function aboutDestination(broker: Broker, state: DestinationState, withFirst: boolean): Answer {
  const [first] = withFirst && state.backlog ? messagesOf(state.backlog) : [];
  return {
    destinationName: string(formatDestination(state.destination)),
    ...totalsOf([state]),
    ...usage('memory', state.backlog?.bytesInMemory ?? 0, broker.memory.budget),
    ...(first && { firstMessageTimestamp: long(first.brokerInTime) }),
  };
}

function aboutBroker(broker: Broker, identity: BrokerIdentity, reset: boolean): Answer {
  const states = allDestinations(broker);
  for (const { counters } of reset ? states : []) {
    Object.assign(counters, { ...newCounters(), held: counters.held, uncommitted: counters.uncommitted });
  }
  const { stored, spilled, limit } = broker.store.usage();
  return {
    ...totalsOf(states),
    ...usage('memory', broker.memory.used, broker.memory.budget),
    ...usage('store', stored, limit),
    ...usage('temp', spilled, limit),
    openwire: string(identity.openWireUrl),
    stomp: string(identity.stompUrl ?? ''),
    ssl: string(''),
    'stomp+ssl': string(''),
    vm: string(''),
    dataDirectory: string(identity.dataFolder),
  };
}

function totalsOf(states: DestinationState[]): Answer {
  const sum = (of: (state: DestinationState) => number): number =>
    states.reduce((total, state) => total + of(state), 0);
  const enqueued = sum(({ counters }) => counters.enqueued);
  const dispatched = sum(({ counters }) => counters.dispatched);
  const waits = states.map(({ counters }) => counters.waited);
  const double = (value: number): TypedValue => ({ type: 'double', value: dispatched > 0 ? value : 0 });
  return {
    size: long(sum(({ backlog }) => backlog?.size ?? 0)),
    enqueueCount: long(enqueued),
    dequeueCount: long(sum(({ counters }) => counters.dequeued)),
    dispatchCount: long(dispatched),
    expiredCount: long(sum(({ counters }) => counters.expired)),
    inflightCount: long(sum(({ counters }) => counters.held)),
    messagesCached: long(sum(({ backlog }) => backlog?.countInMemory ?? 0)),
    averageMessageSize: long(
      enqueued && Math.floor(sum(({ counters }) => counters.enqueuedBytes) / enqueued) + MINIMUM_MESSAGE_SIZE,
    ),
    averageEnqueueTime: double(sum(({ counters }) => counters.waited.total) / dispatched),
    minEnqueueTime: double(waits.reduce((least, { min }) => Math.min(least, min), Infinity)),
    maxEnqueueTime: double(waits.reduce((most, { max }) => Math.max(most, max), 0)),
    consumerCount: long(sum(consumerCount)),
    producerCount: long(sum(({ producers }) => producers)),
  };
}

function usage(of: string, used: number, limit: number): Answer {
  return {
    [`${of}Usage`]: long(used),
    [`${of}Limit`]: long(Math.round(limit)),
    [`${of}PercentUsage`]: int(Math.floor((100 * used) / limit)),
  };
}

function aboutConsumer(consumer: Consumer): Answer {
  const { client, selector, deliveries, dispatched, acknowledged } = consumer;
  const waiting = consumer.subscription ? consumer.subscription.backlog.size - deliveries.size : 0;
  return {
    destinationName: string(consumer.destination.name),
    clientId: string(client.clientId),
    connectionId: string(client.connectionId),
    sessionId: long(Number(consumer.id.split(':').at(-2))),
    selector: selector ? string(selector.text) : { type: 'null' },
    enqueueCounter: long(dispatched + Math.max(0, waiting)),
    dequeueCounter: long(acknowledged),
    dispatchedCounter: long(dispatched),
    dispatchedQueueSize: long(deliveries.size),
    prefetchSize: int(consumer.prefetch),
    exclusive: boolean(consumer.exclusive),
    retroactive: boolean(consumer.retroactive),
  };
}
