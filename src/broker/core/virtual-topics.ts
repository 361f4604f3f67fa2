import { matchesWildcard } from '../../jms/destination';
import type { VirtualTopic } from '../../jms/routing-policy';
import { matchingDestinations } from './lookup';
import type { BrokerState, DestinationState } from './model';

type Topic = Pick<DestinationState, 'destination' | 'policy'>;
type Feeds = readonly { queue: DestinationState; rule: VirtualTopic }[];

const NO_FEEDS: Feeds = [];
/** Every message asks for its topic's feeds, and finding them takes a look at every consumer queue of the broker. */
const known = new WeakMap<Topic, Feeds>();

/** The consumer queues of a virtual topic, each with the rule that feeds it. */
export function feedsOf(broker: BrokerState, topic: Topic): Feeds {
  if (topic.policy.virtualTopics.length === 0) return NO_FEEDS;
  if (!known.has(topic)) known.set(topic, findFeeds(broker, topic));
  return known.get(topic)!;
}

function findFeeds(broker: BrokerState, { destination, policy }: Topic): Feeds {
  const feeds = [];
  for (const queue of broker.consumerQueues) {
    const feed = queue.policy.fedBy!.find(
      ({ rule, topic }) => matchesWildcard(topic, destination) && policy.virtualTopics.includes(rule),
    );
    if (feed) feeds.push({ queue, rule: feed.rule });
  }
  return feeds;
}

export function addConsumerQueue(broker: BrokerState, queue: DestinationState): void {
  broker.consumerQueues.add(queue);
  forgetFeedsTo(broker, queue);
}

export function removeConsumerQueue(broker: BrokerState, queue: DestinationState): void {
  if (broker.consumerQueues.delete(queue)) forgetFeedsTo(broker, queue);
}

function forgetFeedsTo(broker: BrokerState, queue: DestinationState): void {
  for (const { topic } of queue.policy.fedBy!)
    for (const state of matchingDestinations(broker, topic)) known.delete(state);
}
