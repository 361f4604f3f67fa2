import type { MessageSource } from '../../../jms/browsing';
import { type Destination, isWildcard, sameDestination } from '../../../jms/destination';
import { findDurable, type Overview } from '../../../jms/overview';
import type { Sample } from '../../protocol/listing';
import { destinationOf } from '../../protocol/sources';

/** What an overview says of a source. Its list is looked at again whenever this changes. */
export function factsOf({ destinations, durables, scheduled, clients }: Overview, source: MessageSource): unknown {
  // Not the number of consumers: on an external broker our own browse is one, and would set off the next.
  const trafficOf = (wanted: Destination): unknown => {
    const counts = destinations?.find(({ destination }) => sameDestination(destination, wanted));
    return counts && [counts.pending, counts.enqueued, counts.dequeued, counts.held];
  };
  switch (source.kind) {
    case 'queue':
    case 'recent':
      return trafficOf(source.destination);
    case 'durable': {
      const durable = findDurable(durables, source);
      // A backlog can turn over and keep its size.
      const topic = durable && trafficOf(durable.topic);
      return [durable, topic, clients?.find(({ clientId }) => clientId === source.clientId)?.consumers];
    }
    case 'subscriber':
      return [destinations, clients?.find(({ connectionId }) => connectionId === source.connectionId)?.consumers];
    case 'scheduled':
      return scheduled;
    case 'transaction':
      return destinations?.map(({ uncommitted }) => uncommitted);
  }
}

/** Without an overview, it marks a gap. `counted` says that the overview's source gives counts at all. */
export function sampleOf(
  overview: Overview | undefined,
  source: MessageSource,
  counted: boolean,
): Omit<Sample, 'time'> {
  const wanted = destinationOf(source);
  const listed = wanted && !isWildcard(wanted) ? overview?.destinations : undefined;
  const counts = listed?.find(({ destination }) => sameDestination(destination, wanted!));
  // A destination comes to exist with its first messages, and those belong in the rate.
  if (listed && !counts && counted) return { pending: 0, enqueued: 0, dequeued: 0, consumers: 0 };
  const { pending, enqueued, dequeued, consumers } = counts ?? {};
  return { pending, enqueued, dequeued, consumers };
}
