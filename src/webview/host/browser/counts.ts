import type { MessageSource } from '../../../jms/browsing';
import { type Destination, sameDestination } from '../../../jms/destination';
import type { Overview } from '../../../jms/overview';
import type { Sample } from '../../protocol/listing';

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
      const durable = durables?.find(({ clientId, name }) => clientId === source.clientId && name === source.name);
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

/** Without an overview, it marks a gap. */
export function sampleOf(overview: Overview | undefined, source: MessageSource, time: number): Sample {
  const counts =
    'destination' in source
      ? overview?.destinations?.find(({ destination }) => sameDestination(destination, source.destination))
      : undefined;
  const { pending, enqueued, dequeued, consumers } = counts ?? {};
  return { time, pending, enqueued, dequeued, consumers };
}
