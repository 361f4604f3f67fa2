import { formatDestination } from './destination';
import type { ClientOverview, Count, DestinationOverview, Overview } from './overview';

type Counts = [
  pending: Count,
  enqueued: Count,
  dequeued: Count,
  held: Count,
  expired: Count,
  consumers: Count,
  producers: Count,
  uncommitted: Count,
];

function countsOf(d: DestinationOverview): Counts {
  return [d.pending, d.enqueued, d.dequeued, d.held, d.expired, d.consumers, d.producers, d.uncommitted];
}

/**
 * The differences between an overview and the previous one. With thousands of destinations a whole overview is
 * megabytes of JSON, most of it names that the reader already has.
 */
export interface OverviewChanges extends Omit<Overview, 'destinations' | 'clients'> {
  /** True if this is a complete overview, which needs no previous one. */
  whole: boolean;
  /** A number is an index into the previous list. Counts that follow an index replace that destination's counts. */
  destinations: (DestinationOverview | number | [place: number, ...counts: Counts])[];
  clients: (ClientOverview | number)[];
}

export function changesOf(now: Overview, before: Overview | undefined): OverviewChanges {
  const findDestination = finder(before?.destinations, ({ destination }) => formatDestination(destination));
  const findClient = finder(before?.clients, ({ connectionId }) => connectionId);
  return {
    ...now,
    whole: before === undefined,
    destinations: (now.destinations ?? []).map((destination, hint) => {
      const place = findDestination(destination, hint);
      if (place === undefined) return destination;
      const [counts, old] = [countsOf(destination), countsOf(before!.destinations![place]!)];
      return counts.every((count, at) => count === old[at]) ? place : [place, ...counts];
    }),
    clients: (now.clients ?? []).map((client, hint) => {
      const place = findClient(client, hint);
      return place !== undefined && JSON.stringify(client) === JSON.stringify(before!.clients![place]) ? place : client;
    }),
  };
}

/** Returns a function that finds an item's index in a list. The hint is usually right, which saves building a map. */
function finder<T>(list: T[] = [], keyOf: (item: T) => string): (item: T, hint: number) => number | undefined {
  let places: Map<string, number> | undefined;
  return (item, hint) => {
    const key = keyOf(item);
    if (hint < list.length && keyOf(list[hint]!) === key) return hint;
    return (places ??= new Map(list.map((each, place) => [keyOf(each), place]))).get(key);
  };
}

/** Applies changes to the previous overview, keeping unchanged objects. Undefined if that is needed and missing. */
export function applyChanges(changes: OverviewChanges, before: Overview | undefined): Overview | undefined {
  const { whole, destinations, clients, ...rest } = changes;
  if (!whole && !before) return undefined;
  return {
    ...rest,
    destinations: destinations.map((change) => {
      if (typeof change === 'number') return before!.destinations![change]!;
      if (!Array.isArray(change)) return change;
      const [place, pending, enqueued, dequeued, held, expired, consumers, producers, uncommitted] = change;
      const { destination } = before!.destinations![place]!;
      return { destination, pending, enqueued, dequeued, held, expired, consumers, producers, uncommitted };
    }),
    clients: clients.map((change) => (typeof change === 'number' ? before!.clients![change]! : change)),
  };
}
