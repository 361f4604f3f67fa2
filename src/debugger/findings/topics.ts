import type { ConnectionInfo, ConsumerSnapshot, DestinationSnapshot } from '../../jms/broker-state';
import { type Destination, formatDestination, isTemporary } from '../../jms/destination';
import { formatMessageId, type MessageId } from '../../jms/message';
import { counted } from '../../jms/wording';
import { timesOf } from '../words';
import { adviceFor } from './advice';
import { consumesMessages, type Context, onDestination } from './context';
import { isSameSend } from './duplicates';
import type { Candidate, Detector } from './findings';

/** A subscriber that comes within this time of a publication was probably meant to get it. */
const JUST_AFTER_MS = 30_000;

/** The publications to one topic that were dropped since it last had a subscriber. */
interface Dropped {
  destination: Destination;
  publisher: ConnectionInfo | undefined;
  count: number;
  last: MessageId;
  lastAt: number;
  notedAt: number;
  /** Set once a subscriber has come just after them. `dispatched` is the topic's counter at that moment. */
  late?: { subscriber: ConnectionInfo; afterMs: number; dispatched: number };
}

export function unheardTopics({ inspect, clock, findings, nameOf }: Context): Detector {
  /** By `formatDestination`. */
  const dropped = new Map<string, Dropped>();

  const check = (name: string): Candidate | undefined => {
    const publications = dropped.get(name);
    const topic = publications && inspect.destination(publications.destination);
    if (!publications || !topic) return undefined;
    const { destination, publisher, count, last, late } = publications;
    if (late ? topic.counters.dispatched !== late.dispatched : topic.consumers > 0 || topic.feedsQueues)
      return undefined;
    const lost = `${counted(count)} published to ${name} ${count === 1 ? 'was' : 'were'} dropped, because it had no subscriber.`;
    const after = late ? ` ${nameOf(late.subscriber)} subscribed ${(late.afterMs / 1000).toFixed(1)} s too late.` : '';
    const keep = destination.name.startsWith('VirtualTopic.')
      ? `A virtual topic copies only to queues that exist already, so create Consumer.NAME.${destination.name} first.`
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
    };
  };

  const onSubscribed = ({ info }: ConsumerSnapshot): void => {
    for (const [name, publications] of dropped) {
      if (publications.late || !inspect.covers(info.destination, publications.destination)) continue;
      const afterMs = clock.now() - publications.lastAt;
      const dispatched = inspect.destination(publications.destination)?.counters.dispatched ?? 0;
      if (afterMs > JUST_AFTER_MS || info.connection.own) dropped.delete(name);
      else publications.late = { subscriber: info.connection, afterMs, dispatched };
    }
  };

  return {
    events: ['consumer-opened', 'destination-removed', 'enqueued'],
    onEvent(event) {
      if (event.type === 'destination-removed') dropped.delete(formatDestination(event.destination));
      if (event.type === 'consumer-opened' && event.consumer.subscription && consumesMessages(event.consumer.info))
        onSubscribed(event.consumer);
      if (event.type !== 'enqueued' || !event.unheard || event.passedOver > 0) return;
      const { destination, id, brokerInTime } = event.message;
      const name = formatDestination(destination);
      let publications = dropped.get(name);
      if (!publications || publications.late) {
        publications = { destination, publisher: event.connection, count: 0, last: id, lastAt: 0, notedAt: -Infinity };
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
  };
}

/** A listener container with a concurrency above one subscribes once for each thread, in sessions of one connection. */
export function concurrentSubscribers({ inspect, findings, recent, nameOf }: Context): Detector {
  const sessionOf = ({ info }: ConsumerSnapshot): string => info.id.slice(0, info.id.lastIndexOf(':'));
  const keyOf = ({ info }: ConsumerSnapshot): string =>
    JSON.stringify([info.connection.connectionId, info.destination.name, info.selector]);
  const idOf = ({ info }: ConsumerSnapshot): string => `topic-concurrency ${formatDestination(info.destination)}`;
  const isPlainSubscriber = ({ info, subscription }: ConsumerSnapshot): boolean =>
    subscription?.kind === 'subscriber' && consumesMessages(info) && !info.connection.own;

  /** Whether two sessions of the connection have just sent the same, as two threads of one listener would. */
  const sendsTwice = ({ connectionId }: ConnectionInfo, destinations: DestinationSnapshot[]): boolean =>
    destinations.some(({ destination }) => {
      const [a, b] = recent(destination)
        .slice(-2)
        .map(({ message }) => message)
        .filter(({ id }) => id.producerId.connectionId === connectionId);
      return a && b && a.id.producerId.sessionId !== b.id.producerId.sessionId && isSameSend(a, b);
    });

  return {
    // The program has been started again, and is judged anew.
    events: ['consumer-opened'],
    onEvent: (event) => event.type === 'consumer-opened' && findings.forget(idOf(event.consumer)),
    look({ consumers, destinations }) {
      const served = consumers.filter((consumer) => isPlainSubscriber(consumer) && consumer.dispatched > 0);
      for (const group of Map.groupBy(served, keyOf).values()) {
        const threads = new Set(group.map(sessionOf)).size;
        if (threads < 2) continue;
        const { connection, destination } = group[0]!.info;
        // Where all of an application's listeners share a connection, two may well be different listeners.
        const isShared = consumers.some(
          ({ info }) =>
            info.connection === connection &&
            consumesMessages(info) &&
            !isTemporary(info.destination) &&
            info.destination.name !== destination.name,
        );
        if (threads === 2 && isShared && !sendsTwice(connection, destinations)) continue;
        const id = idOf(group[0]!);
        const subjects = [onDestination(destination)];
        findings.remember('topic-concurrency', id, () =>
          inspect.destinations(destination).length === 0
            ? undefined
            : {
                id,
                kind: 'topic-concurrency',
                subjects,
                clients: [connection],
                title: `Each publication is delivered ${timesOf(threads)}`,
                happened: `${nameOf(connection)} seems to listen to ${formatDestination(destination)} with a concurrency of ${threads}: it subscribed in ${threads} sessions of one connection. Those do not share the work, and each gets a copy of every message.`,
                change:
                  "Set the topic listener's concurrency to 1. To share the work among threads, publish to a virtual topic and listen on its consumer queue. If these are different listeners that share a connection, nothing is wrong.",
              },
        );
      }
      return [];
    },
  };
}
