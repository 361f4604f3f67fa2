import { type Destination, formatDestination, matchesWildcard, queue } from '../../jms/destination';
import { covers, findDestination, queuesAt } from './lookup';
import type { BrokerState } from './model';
import { wildcardQueuesOf } from './routing';
import { feedsOf } from './virtual-topics';

/** Whether the policies can pass a message from `sentTo` to a consumer of `consumed`, whatever their selectors. */
export function leadsTo(broker: BrokerState, sentTo: Destination, consumed: Destination): boolean {
  const fedBy = broker.policyFor(consumed).fedBy ?? [];
  const reached = new Map([[formatDestination(sentTo), sentTo]]);
  for (const destination of reached.values()) {
    const policy = findDestination(broker, destination)?.policy ?? broker.policyFor(destination);
    if (covers(broker, consumed, destination)) return true;
    // A consumer queue comes into being with its first consumer, so `feedsOf` may not list this one yet.
    if (fedBy.some(({ rule, topic }) => policy.virtualTopics.includes(rule) && matchesWildcard(topic, destination))) {
      return true;
    }
    const forwards = policy.forwarding?.forwards.map(({ to }) => to) ?? [];
    const queues = feedsOf(broker, { destination, policy }).map((feed) => feed.queue.destination);
    const atAddress = destination.kind === 'queue' ? queuesAt(broker, destination.name).map(queue) : [];
    const copies = wildcardQueuesOf(broker, destination).map((each) => each.destination);
    for (const next of [...forwards, ...queues, ...atAddress, ...copies]) reached.set(formatDestination(next), next);
  }
  return false;
}
