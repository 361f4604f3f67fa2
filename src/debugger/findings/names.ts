import type { ConnectionInfo, ConsumerSnapshot, DestinationSnapshot } from '../../jms/broker-state';
import {
  type Destination,
  formatDestination,
  isAdvisory,
  isTemporary,
  matchesWildcard,
  membersOf,
  topic,
} from '../../jms/destination';
import { formatMessageId, type Message } from '../../jms/message';
import { consumerQueueName, type VirtualTopic } from '../../jms/routing-policy';
import { adviceFor } from './advice';
import { consumesMessages, type Context, onDestination, isCoreClient } from './context';
import { type Candidate, type Detector, REMEMBERED_MS } from './findings';
import { nearMiss } from './near-miss';

// A sender and a consumer that miss each other, because they name different destinations.

/** How long to wait for a consumer, where nothing but its absence suggests a mistake. */
const CONSUMER_PATIENCE_MS = 5000;
const SAME_TIME_MS = 5000;
/** Each unread destination is compared with each idle one, so only the newest of either are. */
const MOST_COMPARED = 60;

/** A queue that is meant to be fed by a virtual topic: the parts before `VirtualTopic.`, and the topic's name. */
const MEANT_AS_CONSUMER_QUEUE = /^(Consumers?\.(?:.*?\.)??)(VirtualTopic\..+)$/i;

/** The virtual topic that feeds a queue or, going by the queue's name, is meant to. */
function meantTopicOf({ destination, policy }: DestinationSnapshot): string | undefined {
  return policy.fedBy?.[0]?.topic.name ?? MEANT_AS_CONSUMER_QUEUE.exec(destination.name)?.[2];
}

/** A rule that makes every topic virtual says nothing about what a queue of the same name was meant to be. */
function isNamedLikeVirtualTopic({ destination: { kind, name }, policy }: DestinationSnapshot): boolean {
  const covers = (rule: VirtualTopic): boolean =>
    !/^[*>]/.test(rule.name) && matchesWildcard(topic(rule.name), topic(name));
  return kind === 'queue' && !policy.fedBy && policy.allVirtualTopics.some(covers);
}

type Explanation = Pick<Candidate, 'kind' | 'title' | 'happened' | 'change' | 'patienceMs'>;

export function misnamedDestinations({ inspect, clock, recent, senderOf, nameOf }: Context): Detector {
  /** The latest consumer of each destination. It still counts after it has closed, for a short or killed program. */
  const readers = new WeakMap<Destination, { connection: ConnectionInfo; seenAt: number }>();
  const readerOf = ({ destination, consumers }: DestinationSnapshot): ConnectionInfo | undefined => {
    const reader = readers.get(destination);
    return reader && (consumers > 0 || clock.now() < reader.seenAt + REMEMBERED_MS) ? reader.connection : undefined;
  };
  const latestIn = ({ destination }: DestinationSnapshot): Message | undefined => recent(destination).at(-1)?.message;
  const lastArrival = (state: DestinationSnapshot | undefined): number => (state && latestIn(state)?.brokerInTime) ?? 0;
  const senderTo = (state: DestinationSnapshot): ConnectionInfo | undefined => {
    const latest = latestIn(state);
    return latest && senderOf(latest);
  };

  /** Messages have arrived, and no application has come to take them. */
  const isUnread = (state: DestinationSnapshot): boolean =>
    (state.backlog?.size ?? state.counters.enqueued) > 0 &&
    (state.backlog ? !readerOf(state) : state.counters.dispatched === 0 && state.subscriptions.length === 0) &&
    !state.feedsQueues &&
    !state.policy.forwarding &&
    !state.takesDeadLetters &&
    !(state.backlog && inspect.consumers(state.backlog.id).some(({ info }) => consumesMessages(info)));
  const isSilent = ({ counters, producers, backlog, policy }: DestinationSnapshot): boolean =>
    !policy.forwarding && counters.enqueued === 0 && producers === 0 && !backlog?.size;

  const candidate = (sentTo: DestinationSnapshot, read: DestinationSnapshot[], found: Explanation): Candidate => {
    const latest = latestIn(sentTo);
    const names = [sentTo, ...read].map(({ destination }) => formatDestination(destination));
    return {
      ...found,
      id: `${found.kind} ${names.slice(0, 2).join(' ')}`,
      subjects: [sentTo, ...read].map(({ destination }) => onDestination(destination)),
      clients: [senderTo(sentTo), ...read.map(readerOf)],
      messageId: latest && formatMessageId(latest.id),
      explains: ({ id }) => id === `unheard-topic ${names[0]}`,
    };
  };

  function* virtualTopicAsQueue(sentTo: DestinationSnapshot, all: DestinationSnapshot[]): Generator<Candidate> {
    const { name } = sentTo.destination;
    const meant = inspect.destination(topic(name));
    // A later publication shows that the sender has been put right.
    if (lastArrival(meant) > lastArrival(sentTo)) return;
    const read = all.filter((other) => meantTopicOf(other) === name);
    if (meant && readerOf(meant)) read.push(meant);
    const sender = senderTo(sentTo);
    yield candidate(sentTo, read.slice(0, 5), {
      kind: 'virtual-topic-name',
      title: 'Sent to a queue instead of the virtual topic',
      happened: `Messages from ${nameOf(sender)} wait in the queue ${name}, where nobody takes them. Only the topic ${name} is a virtual topic, so ${read[0] ? formatDestination(read[0].destination) : 'a consumer queue'} gets no copy.`,
      change: adviceFor(sender).sendToTopic(name),
      patienceMs: read.length > 0 ? 0 : CONSUMER_PATIENCE_MS,
    });
  }

  function* unfedConsumerQueue(read: DestinationSnapshot): Generator<Candidate> {
    const { name } = read.destination;
    const [, prefix, topicName] = MEANT_AS_CONSUMER_QUEUE.exec(name) ?? [];
    if (!prefix || !topicName || read.policy.fedBy) return;
    const sentTo = inspect
      .destinations(topic(topicName))
      .find((each) => each.counters.enqueued && !each.policy.forwarding);
    if (!sentTo) return;
    const consumerName = prefix.split('.').slice(1, -1).join('-');
    const listens = `${nameOf(readerOf(read))} listens on ${formatDestination(read.destination)}, which gets nothing of what is published to ${formatDestination(sentTo.destination)}.`;
    const [virtual] = sentTo.policy.virtualTopics;
    if (!virtual) {
      // A topic such as virtualtopic.Orders is not virtual by default either, and no configuration is to blame.
      if (!topicName.startsWith('VirtualTopic.')) return;
      return yield candidate(sentTo, [read], {
        kind: 'virtual-topic-name',
        title: 'Not a virtual topic in this configuration',
        happened: `The configuration turns ActiveMQ's default virtual topics off, with useVirtualTopics or with <destinationInterceptors> of its own. ${listens}`,
        change: 'Add <virtualTopic name="VirtualTopic.>"/> to the virtual destinations of the configuration.',
      });
    }
    const right = consumerQueueName(virtual, consumerName || 'NAME', topicName);
    const corrected = inspect.destination({ kind: 'queue', name: right });
    if (read.consumers === 0 && corrected && readerOf(corrected)) return;
    const hasDot = prefix.split('.').length > 3 && virtual.prefix === 'Consumer.*.';
    const rule = hasDot
      ? `The consumer name ${prefix.split('.').slice(1, -1).join('.')} has a dot, and a virtual topic copies only to queues where that name is one part.`
      : virtual.source
        ? `The rule ${virtual.source} copies only to queues named ${consumerQueueName(virtual, 'NAME', topicName)}.`
        : 'A virtual topic copies only to queues named Consumer.NAME. followed by its own name.';
    yield candidate(sentTo, [read], {
      kind: 'virtual-topic-name',
      title: hasDot ? 'Dot in the name of a virtual topic consumer' : 'Not a consumer queue of the virtual topic',
      happened: `${rule} ${listens}`,
      change: `Listen on the queue ${right}.`,
    });
  }

  const explain = (sentTo: DestinationSnapshot, read: DestinationSnapshot): Explanation | undefined => {
    const [target, source] = [sentTo.destination, read.destination];
    // A consumer queue listens to the virtual topic that its name ends with.
    const virtualTopic = source.kind === 'queue' && target.kind === 'topic' ? meantTopicOf(read) : undefined;
    const listenedTo = virtualTopic ?? source.name;
    const isSameKind = target.kind === source.kind || virtualTopic !== undefined;
    const difference = isSameKind ? nearMiss(target.name, listenedTo) : undefined;
    if (isSameKind ? !difference : target.name !== source.name || !isSilent(read)) return undefined;
    const [sender, reader] = [senderTo(sentTo), readerOf(read)];
    const happened = `Messages from ${nameOf(sender)} go to ${formatDestination(target)}, where nobody takes them, while ${nameOf(reader)} listens on ${formatDestination(source)} and gets nothing.`;
    if (!difference) {
      const advice = new Set([sender ?? reader, reader].map((client) => adviceFor(client).nameQueueOrTopic));
      return {
        kind: 'queue-topic-mismatch',
        title: 'Queue and topic of the same name',
        happened: `${happened} A queue and a topic have nothing in common but their name.`,
        change: [...advice].join(' '),
      };
    }
    // A name that was in use at the same time or later is a destination of its own.
    if (latestIn(read) && lastArrival(read) > lastArrival(sentTo) - SAME_TIME_MS) return undefined;
    return {
      kind: 'near-miss-name',
      title: difference === 'letter case' ? 'Names differ in letter case' : 'Name looks misspelled',
      happened: `${happened} The names differ only in ${difference}, and the broker creates whatever name it is given.`,
      change: `Write the same name on both sides: "${listenedTo}" or "${target.name}". Names are case-sensitive.`,
    };
  };

  const noteReader = ({ consumer: { info } }: { consumer: ConsumerSnapshot }): void => {
    if (!consumesMessages(info) || isTemporary(info.destination)) return;
    // Move and Delete take their messages with a selector, which says nothing about the application.
    if (info.connection.own && info.selector !== null) return;
    for (const member of membersOf(info.destination)) {
      const state = inspect.destination(member);
      if (state) readers.set(state.destination, { connection: info.connection, seenAt: clock.now() });
    }
  };

  return {
    on: {
      'consumer-opened': noteReader,
      'consumer-closed': noteReader,
    },
    *look({ destinations }) {
      const named = destinations.filter(({ destination }) => !isTemporary(destination) && !isAdvisory(destination));
      const idle = named.filter((state) => readerOf(state) && state.backlog?.size === state.backlog?.inFlight);
      for (const read of idle) if (isSilent(read) && !isCoreClient(readerOf(read))) yield* unfedConsumerQueue(read);
      for (const sentTo of named.filter(isUnread).slice(-MOST_COMPARED)) {
        const { name } = sentTo.destination;
        if (isNamedLikeVirtualTopic(sentTo) && !isCoreClient(senderTo(sentTo))) {
          yield* virtualTopicAsQueue(sentTo, named);
          continue;
        }
        const namesakes = idle.filter(({ destination }) => destination.name === name);
        for (const read of new Set([...namesakes, ...idle.slice(-MOST_COMPARED)])) {
          const found = read === sentTo ? undefined : explain(sentTo, read);
          if (found) yield candidate(sentTo, [read], found);
        }
      }
    },
  };
}
