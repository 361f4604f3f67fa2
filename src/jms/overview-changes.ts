import type { ApplicationOverview } from './applications';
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
export interface OverviewChanges extends Omit<Overview, 'destinations' | 'clients' | 'applications'> {
  /** True if this is a complete overview, which needs no previous one. */
  whole: boolean;
  /** A number is an index into the previous list. Counts that follow an index replace that destination's counts. */
  destinations: (DestinationOverview | number | [place: number, ...counts: Counts])[];
  clients: (ClientOverview | number)[];
  applications: (ApplicationOverview | number)[] | undefined;
}

export function changesOf(now: Overview, before: Overview | undefined): OverviewChanges {
  const findDestination = finder(before?.destinations, ({ destination }) => formatDestination(destination));
  return {
    ...now,
    whole: before === undefined,
    destinations: (now.destinations ?? []).map((destination, hint) => {
      const place = findDestination(destination, hint);
      if (place === undefined || destination.passesTo !== before!.destinations![place]!.passesTo) return destination;
      const [counts, old] = [countsOf(destination), countsOf(before!.destinations![place]!)];
      return counts.every((count, at) => count === old[at]) ? place : [place, ...counts];
    }),
    clients: changedItems(now.clients ?? [], before?.clients, ({ connectionId }) => connectionId),
    applications: now.applications && changedItems(now.applications, before?.applications, ({ id }) => id),
  };
}

/** The list with each unchanged item replaced by its index in the previous list. */
function changedItems<T>(list: T[], before: T[] | undefined, keyOf: (item: T) => string): (T | number)[] {
  const find = finder(before, keyOf);
  return list.map((item, hint) => {
    const place = find(item, hint);
    return place !== undefined && JSON.stringify(item) === JSON.stringify(before![place]) ? place : item;
  });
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
  const { whole, destinations, clients, applications, ...rest } = changes;
  if (!whole && !before) return undefined;
  return {
    ...rest,
    destinations: destinations.map((change) => {
      if (typeof change === 'number') return before!.destinations![change]!;
      if (!Array.isArray(change)) return change;
      const [place, pending, enqueued, dequeued, held, expired, consumers, producers, uncommitted] = change;
      return {
        ...before!.destinations![place]!,
        pending,
        enqueued,
        dequeued,
        held,
        expired,
        consumers,
        producers,
        uncommitted,
      };
    }),
    clients: clients.map((change) => (typeof change === 'number' ? before!.clients![change]! : change)),
    applications: applications?.map((change) => (typeof change === 'number' ? before!.applications![change]! : change)),
  };
}
