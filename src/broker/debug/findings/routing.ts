import {
  type Destination,
  formatDestination,
  isAdvisory,
  isTemporary,
  matchesWildcard,
} from '../../../jms/destination';
import { formatMessageId, type MessageId } from '../../../jms/message';
import { allDestinations, consumerCount, findDestination } from '../../core/destinations';
import type { Broker, DestinationState } from '../../core/model';
import { isUnheard } from '../unheard';
import { counted } from '../../../jms/wording';
import type { Detector, Suspicion } from './board';
import { type Context, isTaker, onDestination } from './context';

/** The queue of a topic's name, or the topic of a queue's. */
function namesakeOf(broker: Broker, { kind, name }: Destination): DestinationState | undefined {
  return findDestination(broker, { kind: kind === 'queue' ? 'topic' : 'queue', name });
}

/** Messages are sent to one and nobody takes them, while nothing at all is sent to the other. */
function missEachOther(sentTo: DestinationState, read: DestinationState): boolean {
  const unread = (sentTo.backlog?.size ?? sentTo.counters.enqueued) > 0 && sentTo.counters.dispatched === 0;
  const silent = read.counters.enqueued === 0 && read.producers === 0 && !read.backlog?.size;
  return unread && silent && consumerCount(sentTo) === 0;
}

export function queueTopicMismatch({ broker, board }: Context): Detector {
  const describe = (sentTo: DestinationState, read: DestinationState): Suspicion => {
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
    // A short program's consumer has gone by the time anybody looks.
    hears: ['consumer-closed'],
    onEvent(event) {
      if (event.type !== 'consumer-closed' || !isTaker(event.consumer)) return;
      const read = findDestination(broker, event.consumer.destination);
      const sentTo = read && namesakeOf(broker, read.destination);
      if (!read || !sentTo || !missEachOther(sentTo, read)) return;
      const finding = describe(sentTo, read);
      const stands = (): boolean => namesakeOf(broker, sentTo.destination) === read && missEachOther(sentTo, read);
      board.remember(finding.kind, finding.id, () => (stands() ? finding : undefined));
    },
    *look() {
      for (const read of allDestinations(broker)) {
        if (consumerCount(read) === 0 || isTemporary(read.destination) || isAdvisory(read.destination)) continue;
        const sentTo = namesakeOf(broker, read.destination);
        if (sentTo && missEachOther(sentTo, read)) yield describe(sentTo, read);
      }
    },
  };
}

export function unheardTopics({ broker, board }: Context): Detector {
  const tallies = new WeakMap<DestinationState, { count: number; last: MessageId; notedAt: number }>();
  const isHeard = ({ subscriptions, destination }: DestinationState): boolean =>
    subscriptions.length > 0 ||
    [...broker.virtualQueues.values()].some((feeder) => matchesWildcard(feeder, destination));

  const recall = (state: DestinationState): Suspicion | undefined => {
    const { destination } = state;
    const tally = tallies.get(state);
    if (!tally || findDestination(broker, destination) !== state || isHeard(state)) return void tallies.delete(state);
    const name = formatDestination(destination);
    return {
      id: `unheard-topic ${name}`,
      kind: 'unheard-topic',
      subjects: [onDestination(destination)],
      title: 'Published to nobody',
      happened: `${counted(tally.count, 'message')} published to ${name} ${tally.count === 1 ? 'was' : 'were'} dropped, because it had no subscriber. A topic keeps nothing for those who come later.`,
      change:
        'Subscribe before publishing. To keep messages for a subscriber that is away, make its subscription durable, or use a queue.',
      messageId: formatMessageId(tally.last),
    };
  };

  return {
    hears: ['consumer-opened', 'enqueued'],
    onEvent(event) {
      if (event.type === 'consumer-opened') {
        for (const state of event.consumer.subscription?.topics ?? []) tallies.delete(state);
      }
      if (event.type !== 'enqueued' || !isUnheard(broker, event)) return;
      const { destination, id, brokerInTime } = event.message;
      const state = findDestination(broker, destination);
      if (!state || state.subscriptions.length > 0) return;
      const tally = tallies.get(state) ?? { count: 0, last: id, notedAt: -Infinity };
      if (tally.count++ === 0) tallies.set(state, tally);
      tally.last = id;
      // Under a flood, renewing the finding once a second is enough.
      if (Math.abs(brokerInTime - tally.notedAt) < 1000) return;
      tally.notedAt = brokerInTime;
      board.remember('unheard-topic', `unheard-topic ${formatDestination(destination)}`, () => recall(state));
    },
  };
}
