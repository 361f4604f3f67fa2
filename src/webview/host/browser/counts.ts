import type { MessageSource } from '../../../jms/browsing';
import { type Destination, isWildcard, sameDestination } from '../../../jms/destination';
import { findDestination, findDurable, type Overview } from '../../../jms/overview';
import type { Sample } from '../../protocol/listing';
import { destinationOf } from '../../protocol/sources';

/** The parts of an overview that concern a source. The source is browsed again whenever they change. */
export function changeIndicatorsOf(
  { destinations, durables, scheduled, clients }: Overview,
  source: MessageSource,
): unknown {
  // The consumer count is left out: on an external broker our own browse is a consumer, and would trigger another.
  const trafficOf = (wanted: Destination): unknown => {
    const counts = findDestination(destinations, wanted);
    return counts && [counts.pending, counts.enqueued, counts.dequeued, counts.held];
  };
  switch (source.kind) {
    case 'queue':
    case 'recent':
      return trafficOf(source.destination);
    case 'durable': {
      const durable = findDurable(durables, source);
      // A backlog's messages can change while its size stays the same, so the topic's counts are included.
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

/** One sample for the chart. Without an overview the chart shows a gap. `counted` is true if the broker reports counts. */
export function sampleOf(
  overview: Overview | undefined,
  source: MessageSource,
  counted: boolean,
): Omit<Sample, 'time'> {
  const wanted = destinationOf(source);
  const listed = wanted && !isWildcard(wanted) ? overview?.destinations : undefined;
  const counts = listed?.find(({ destination }) => sameDestination(destination, wanted!));
  // A destination that does not exist yet counts as zero, so that the messages that create it show in the rate.
  if (listed && !counts && counted) return { pending: 0, enqueued: 0, dequeued: 0, consumers: 0 };
  const { pending, enqueued, dequeued, consumers } = counts ?? {};
  return { pending, enqueued, dequeued, consumers };
}
