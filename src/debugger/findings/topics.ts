import type { ConnectionInfo, ConsumerInfo, ConsumerSnapshot, DestinationSnapshot } from '../../jms/broker-state';
import { type Destination, formatDestination, isTemporary } from '../../jms/destination';
import { formatMessageId, type MessageId } from '../../jms/message';
import { consumerQueueName } from '../../jms/routing-policy';
import { counted } from '../../jms/wording';
import { BoundedMap } from '../../system/bounded-map';
import { timesOf } from '../words';
import { adviceFor } from './advice';
import { consumesMessages, type Context, onDestination, isCoreClient } from './context';
import { isSameSend } from './duplicates';
import type { Candidate, Detector } from './findings';

/** A subscriber that comes within this time of a publication was probably meant to get it. */
const JUST_AFTER_MS = 30_000;
/** A subscriber that comes within this time of the first publication has lost a race at start-up. */
const RACE_MS = 5000;
/** A topic that has new publications in this many reviews is a steady feed, which subscribers join at any time. */
const STEADY_REVIEWS = 3;
/** Two subscribers on connections of their own may well be different listeners. */
const LEAST_POLLERS = 3;
const MOST_FOLLOWED = 1000;

/** The publications to one topic that were dropped since it last had a subscriber. */
interface Dropped {
  destination: Destination;
  publisher: ConnectionInfo | undefined;
  count: number;
  last: MessageId;
  firstAt: number;
  lastAt: number;
  notedAt: number;
  /** Set once a subscriber has come just after them. */
  late?: {
    subscriber: ConnectionInfo;
    afterMs: number;
    isRace: boolean;
    /** The topic's counter at the last review, and in how many reviews it had risen. */
    dispatched: number;
    rises: number;
  };
}

export function unheardTopics({ inspect, clock, findings, nameOf }: Context): Detector {
  /** By `formatDestination`. */
  const dropped = new Map<string, Dropped>();

  const check = (name: string): Candidate | undefined => {
    const publications = dropped.get(name);
    const topic = publications && inspect.destination(publications.destination);
    if (!publications || !topic) return undefined;
    const { destination, publisher, count, last, late } = publications;
    if (late && topic.counters.dispatched !== late.dispatched) {
      late.dispatched = topic.counters.dispatched;
      if (!late.isRace || ++late.rises >= STEADY_REVIEWS) return undefined;
    }
    if (!late && (topic.consumers > 0 || topic.feedsQueues)) return undefined;
    const lost = `${counted(count)} published to ${name} ${count === 1 ? 'was' : 'were'} dropped, because it had no subscriber.`;
    const after = late ? ` ${nameOf(late.subscriber)} subscribed ${(late.afterMs / 1000).toFixed(1)} s too late.` : '';
    const [rule] = topic.policy.virtualTopics;
    const keep =
      rule && !isCoreClient(publisher)
        ? `A virtual topic copies only to queues that exist already, so create ${consumerQueueName(rule, 'NAME', destination.name)} first.`
        : `To keep messages for a subscriber that is away, ${adviceFor(late?.subscriber ?? publisher).subscribeDurably}, or use a queue.`;
    return {
      id: `unheard-topic ${name}`,
      kind: 'unheard-topic',
      subjects: [onDestination(destination)],
      clients: [publisher, late?.subscriber],
      title: late ? 'Subscribed after the publication' : 'Published to nobody',
      happened: `${lost}${after} A topic keeps nothing for those who come later.`,
      change: `Subscribe before publishing. ${keep}`,
      messageId: formatMessageId(last),
      // After a later publication, only a pause shows that the topic is no steady feed.
      ...(late?.rises ? { patienceMs: RACE_MS, progress: late.rises } : {}),
    };
  };

  const onSubscribed = ({ info }: ConsumerSnapshot): void => {
    for (const [name, publications] of dropped) {
      if (!inspect.covers(info.destination, publications.destination)) continue;
      if (publications.late) {
        // The program may have been put right and started again, so its next delivery clears the finding.
        if (clock.now() - publications.firstAt > RACE_MS) publications.late.isRace = false;
        continue;
      }
      const isRace = clock.now() - publications.firstAt <= RACE_MS;
      const afterMs = clock.now() - publications.lastAt;
      const dispatched = inspect.destination(publications.destination)?.counters.dispatched ?? 0;
      if (afterMs > JUST_AFTER_MS || info.connection.own) dropped.delete(name);
      else publications.late = { subscriber: info.connection, afterMs, isRace, dispatched, rises: 0 };
    }
  };

  return {
    on: {
      'destination-removed': ({ destination }) => dropped.delete(formatDestination(destination)),
      'consumer-opened'({ consumer }) {
        if (consumer.subscription && consumesMessages(consumer.info)) onSubscribed(consumer);
      },
      enqueued(event) {
        if (!event.unheard || event.passedOver > 0) return;
        const { destination, id, brokerInTime } = event.message;
        const name = formatDestination(destination);
        let publications = dropped.get(name);
        if (!publications || publications.late) {
          publications = {
            destination,
            publisher: event.connection,
            count: 0,
            last: id,
            firstAt: clock.now(),
            lastAt: 0,
            notedAt: -Infinity,
          };
          dropped.set(name, publications);
        }
        publications.count++;
        publications.last = id;
        publications.lastAt = clock.now();
        // Under heavy traffic, renewing the finding once a second is enough.
        if (Math.abs(brokerInTime - publications.notedAt) < 1000) return;
        publications.notedAt = brokerInTime;
        findings.remember('unheard-topic', `unheard-topic ${name}`, () => check(name) ?? void dropped.delete(name));
      },
    },
  };
}

/**
 * A listener container with a concurrency above one subscribes once for each thread, in sessions of one connection.
 * With a transaction manager, each thread opens a connection and a subscriber for each poll.
 */
export function concurrentSubscribers(context: Context): Detector {
  const { inspect, findings, applications, recent, senderOf, nameOf } = context;
  /** The first publication that each subscriber got. */
  const firstReceived = new WeakMap<ConsumerInfo, MessageId>();
  /** By `keyOf` and message id: how many subscribers got that one publication and closed. */
  const polls = new BoundedMap<string, number>(MOST_FOLLOWED);
  /** By `keyOf`: the latest such count, until the application polls again. */
  const pollers = new BoundedMap<string, number>(MOST_FOLLOWED);
  /** By finding id: the connection factory whose polls were reported. */
  const polling = new BoundedMap<string, string>(MOST_FOLLOWED);

  const parentOf = (id: string): string => id.slice(0, id.lastIndexOf(':'));
  const sessionsIn = (group: ConsumerSnapshot[]): number => new Set(group.map(({ info }) => parentOf(info.id))).size;
  const keyOf = ({ info }: ConsumerSnapshot): string =>
    JSON.stringify([applications.of(info.connection).id, info.destination.name, info.selector]);
  const idOf = ({ destination }: ConsumerInfo): string => `topic-concurrency ${formatDestination(destination)}`;
  const isPlainSubscriber = ({ info, subscription }: ConsumerSnapshot): boolean =>
    subscription?.kind === 'subscriber' && consumesMessages(info) && !info.connection.own;

  /** Whether two sessions have just sent the same after these subscribers got a message, as two threads of one listener would. */
  const sendsTwice = (group: ConsumerSnapshot[], destinations: DestinationSnapshot[]): boolean =>
    destinations.some(({ destination }) => {
      if (inspect.covers(group[0]!.info.destination, destination)) return false;
      const [a, b] = recent(destination)
        .slice(-2)
        .map(({ message }) => message)
        .filter((message) => group.some(({ info }) => info.connection === senderOf(message)));
      if (!a || !b) return false;
      const [ofA, ofB] = [a.id.producerId, b.id.producerId];
      return (ofA.connectionId !== ofB.connectionId || ofA.sessionId !== ofB.sessionId) && isSameSend(a, b);
    });

  const report = (subscriber: ConsumerInfo, threads: number, where: string): void => {
    const { connection, destination } = subscriber;
    const id = idOf(subscriber);
    findings.remember('topic-concurrency', id, () =>
      inspect.destinations(destination).length === 0
        ? undefined
        : {
            id,
            kind: 'topic-concurrency',
            subjects: [onDestination(destination)],
            clients: [connection],
            title: `Each publication is delivered ${timesOf(threads)}`,
            happened: `${nameOf(connection)} seems to listen to ${formatDestination(destination)} with a concurrency of ${threads}: it subscribed in ${threads} ${where}. Those do not share the work, and each gets a copy of every message.`,
            change: `Set the topic listener's concurrency to 1. ${adviceFor(connection).shareTopic} If these are different listeners, nothing is wrong.`,
          },
    );
  };

  const onOpened = (consumer: ConsumerSnapshot): void => {
    const { info } = consumer;
    const factory = parentOf(info.connection.connectionId);
    // The program has been started again, and is judged anew.
    if (polling.get(idOf(info)) !== factory) findings.forget(idOf(info));
    const threads = pollers.size > 0 && isPlainSubscriber(consumer) ? pollers.get(keyOf(consumer)) : undefined;
    if (threads === undefined) return;
    pollers.delete(keyOf(consumer));
    polling.set(idOf(info), factory);
    report(info, threads, 'threads that subscribe anew for each poll');
  };

  const onClosed = (consumer: ConsumerSnapshot): void => {
    const { info, dispatched } = consumer;
    const first = firstReceived.get(info);
    if (!first || dispatched > 1 || !isPlainSubscriber(consumer) || info.connection.protocol !== 'OpenWire') return;
    const poll = `${keyOf(consumer)} ${formatMessageId(first)}`;
    const count = (polls.get(poll) ?? 0) + 1;
    polls.set(poll, count);
    if (count >= LEAST_POLLERS) pollers.set(keyOf(consumer), count);
  };

  return {
    on: {
      'consumer-opened': ({ consumer }) => onOpened(consumer),
      'consumer-closed': ({ consumer }) => onClosed(consumer),
      dispatched({ delivery: { consumer, destination, messageId } }) {
        if (destination.kind === 'topic' && !firstReceived.has(consumer!)) firstReceived.set(consumer!, messageId);
      },
    },
    look({ consumers, destinations }) {
      const served = consumers.filter((consumer) => isPlainSubscriber(consumer) && consumer.dispatched > 0);
      for (const ofApplication of Map.groupBy(served, keyOf).values()) {
        const byConnection = Map.groupBy(ofApplication, ({ info }) => info.connection);
        const isOneProcess = ofApplication.every(({ info }) =>
          applications.sameProcess(info.connection, ofApplication[0]!.info.connection),
        );
        if (byConnection.size > 1 && isOneProcess && sendsTwice(ofApplication, destinations))
          report(ofApplication[0]!.info, sessionsIn(ofApplication), 'sessions, which send the same messages');
        for (const [connection, group] of byConnection) {
          const threads = sessionsIn(group);
          if (threads < 2) continue;
          const subscriber = group[0]!.info;
          // Where all of an application's listeners share a connection, two may well be different listeners.
          const isShared = consumers.some(
            ({ info }) =>
              info.connection === connection &&
              consumesMessages(info) &&
              !isTemporary(info.destination) &&
              info.destination.name !== subscriber.destination.name,
          );
          if (threads > 2 || !isShared || sendsTwice(group, destinations))
            report(subscriber, threads, 'sessions of one connection');
        }
      }
      return [];
    },
  };
}
