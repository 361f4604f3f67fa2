import type { DestinationSnapshot, Inspection } from '../../jms/broker-state';
import { type Destination, formatDestination, isAdvisory, isTemporary } from '../../jms/destination';
import { formatMessageId, type MessageId } from '../../jms/message';
import { counted } from '../../jms/wording';
import type { Candidate, Detector } from './findings';
import { type Context, consumesMessages, onDestination } from './context';

/** The queue of a topic's name, or the topic of a queue's. */
function otherKindOf(inspect: Inspection, { kind, name }: Destination): DestinationSnapshot | undefined {
  return inspect.destination({ kind: kind === 'queue' ? 'topic' : 'queue', name });
}

/** Messages are sent to one and nobody takes them, while nothing at all is sent to the other. */
function missEachOther(sentTo: DestinationSnapshot, read: DestinationSnapshot): boolean {
  const unread = (sentTo.backlog?.size ?? sentTo.counters.enqueued) > 0 && sentTo.counters.dispatched === 0;
  const silent = read.counters.enqueued === 0 && read.producers === 0 && !read.backlog?.size;
  return unread && silent && sentTo.consumers === 0;
}

export function queueTopicMismatch({ inspect, findings }: Context): Detector {
  const describe = (sentTo: DestinationSnapshot, read: DestinationSnapshot): Candidate => {
    const [target, source] = [sentTo, read].map(({ destination }) => formatDestination(destination));
    return {
      id: `queue-topic-mismatch ${target}`,
      kind: 'queue-topic-mismatch',
      subjects: [onDestination(sentTo.destination), onDestination(read.destination)],
      title: 'Queue and topic of the same name',
      happened: `Messages are sent to ${target}, where nobody takes them, and a consumer listens on ${source}, where nothing is sent. A queue and a topic have nothing in common but their name.`,
      change: 'Use createQueue on both sides, or createTopic on both. In Spring, that is the pub-sub-domain setting.',
    };
  };
  return {
    // A short program's consumer has closed by the next review, so it is checked as it closes.
    events: ['consumer-closed'],
    onEvent(event) {
      if (event.type !== 'consumer-closed' || !consumesMessages(event.consumer.info)) return;
      const read = inspect.destination(event.consumer.info.destination);
      const sentTo = read && otherKindOf(inspect, read.destination);
      if (!read || !sentTo || !missEachOther(sentTo, read)) return;
      const finding = describe(sentTo, read);
      const stands = (): boolean => {
        const [target, source] = [sentTo, read].map(({ destination }) => inspect.destination(destination));
        return target !== undefined && source?.destination === read.destination && missEachOther(target, source);
      };
      findings.remember(finding.kind, finding.id, () => (stands() ? finding : undefined));
    },
    *look({ destinations }) {
      for (const read of destinations) {
        if (read.consumers === 0 || isTemporary(read.destination) || isAdvisory(read.destination)) continue;
        const sentTo = otherKindOf(inspect, read.destination);
        if (sentTo && missEachOther(sentTo, read)) yield describe(sentTo, read);
      }
    },
  };
}

export function unheardTopics({ inspect, findings }: Context): Detector {
  /** By `formatDestination`: how many publications were dropped since the topic last had a subscriber. */
  const dropped = new Map<string, { destination: Destination; count: number; last: MessageId; notedAt: number }>();

  const check = (name: string): Candidate | undefined => {
    const publications = dropped.get(name);
    const topic = publications && inspect.destination(publications.destination);
    if (!publications || !topic || topic.consumers > 0 || topic.feedsQueues) return void dropped.delete(name);
    const { destination, count, last } = publications;
    return {
      id: `unheard-topic ${name}`,
      kind: 'unheard-topic',
      subjects: [onDestination(destination)],
      title: 'Published to nobody',
      happened: `${counted(count, 'message')} published to ${name} ${count === 1 ? 'was' : 'were'} dropped, because it had no subscriber. A topic keeps nothing for those who come later.`,
      change:
        'Subscribe before publishing. To keep messages for a subscriber that is away, make its subscription durable, or use a queue.',
      messageId: formatMessageId(last),
    };
  };

  return {
    events: ['consumer-opened', 'destination-removed', 'enqueued'],
    onEvent(event) {
      if (event.type === 'destination-removed') dropped.delete(formatDestination(event.destination));
      if (event.type === 'consumer-opened' && event.consumer.subscription && consumesMessages(event.consumer.info)) {
        for (const [name, { destination }] of dropped) {
          if (inspect.covers(event.consumer.info.destination, destination)) dropped.delete(name);
        }
      }
      if (event.type !== 'enqueued' || !event.unheard || event.passedOver > 0) return;
      const { destination, id, brokerInTime } = event.message;
      const name = formatDestination(destination);
      const publications = dropped.get(name) ?? { destination, count: 0, last: id, notedAt: -Infinity };
      if (publications.count++ === 0) dropped.set(name, publications);
      publications.last = id;
      // Under heavy traffic, renewing the finding once a second is enough.
      if (Math.abs(brokerInTime - publications.notedAt) < 1000) return;
      publications.notedAt = brokerInTime;
      findings.remember('unheard-topic', `unheard-topic ${name}`, () => check(name));
    },
  };
}
