import type { Breakpoint } from '../../jms/debugging';
import { type Destination, isWildcard, matchesWildcard, sameDestination } from '../../jms/destination';
import type { Count, DestinationOverview, Overview } from '../../jms/overview';
import { counted, formatNumber } from '../../jms/wording';
import type { Place } from '../../project/links/place';
import { dotted, oneLine } from '../../tree/text';
import type { End } from '../../project/links/matching';

// What a lens says, as plain text.

const SHOWN_NAMES = 3;

/** A line's places of one role share a lens. */
export function groupByLine<P extends Place>(places: P[]): P[][] {
  return [...Map.groupBy(places, ({ line, role }) => `${line} ${role}`).values()];
}

/** One place for each name that is known. */
export function distinctEnds<P extends End>(places: P[]): P[] {
  const named = places.filter(({ destination }) => destination !== null);
  return [...new Map(named.map((place) => [`${place.kind} ${place.destination}`, place])).values()];
}

/** `orders`, `orders, invoices and 2 more`, or the code that gives an unknown name. */
export function describeNames(places: Place[]): string {
  const names = distinctEnds(places).map(({ destination }) => oneLine(destination!, 60));
  const unknown = places.find(({ destination }) => destination === null);
  if (unknown && names.length === 0)
    return `unknown destination${unknown.expression && `: ${oneLine(unknown.expression, 60)}`}`;
  if (unknown) names.push('an unknown destination');
  const more = names.length - SHOWN_NAMES;
  return names.slice(0, SHOWN_NAMES).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** A name of unknown kind may be either. */
export function candidatesFor({ destination: name, kind }: End): Destination[] {
  if (name === null) return [];
  return (kind === 'unknown' ? (['queue', 'topic'] as const) : [kind]).map((kind) => ({ kind, name }));
}

/** The broker's destinations that a place names. */
export function destinationsFor(end: End, { destinations = [] }: Overview): DestinationOverview[] {
  return candidatesFor(end).flatMap((wanted) => {
    const wildcard = isWildcard(wanted);
    return destinations.filter(({ destination }) =>
      wildcard
        ? !isWildcard(destination) && matchesWildcard(wanted, destination)
        : destination.name === wanted.name && destination.kind === wanted.kind,
    );
  });
}

/** `3 pending · 1 consumer · 10 enqueued`. A count that the broker does not report is never shown as 0. */
export function describeLiveCounts(places: End[], overview: Overview): string {
  if (!overview.destinations) return 'counts unknown';
  const found = [...new Set(places.flatMap((place) => destinationsFor(place, overview)))];
  if (found.length === 0) return 'not on the broker yet';
  const queues = found.filter(({ destination }) => destination.kind === 'queue');
  const [pending, enqueued] = [sum(queues, 'pending'), sum(found, 'enqueued')];
  // A wildcard's consumer is counted at each destination that it matches.
  const consumers = found.length === 1 ? found[0]!.consumers : undefined;
  const counts = dotted(
    queues.length > 0 && pending !== undefined && `${formatNumber(pending)} pending`,
    consumers !== undefined && counted(consumers, 'consumer'),
    enqueued !== undefined && `${formatNumber(enqueued)} enqueued`,
  );
  return dotted(found.length > 1 && counted(found.length, 'destination'), counts || 'counts unknown');
}

function sum(all: DestinationOverview[], count: 'pending' | 'enqueued'): Count {
  return all.some((each) => each[count] === undefined)
    ? undefined
    : all.reduce((total, each) => total + each[count]!, 0);
}

/** The broker's breakpoints that the lens of these places would have set. */
export function breakpointsOn(places: Place[], breakpoints: Breakpoint[]): Breakpoint[] {
  return breakpoints.filter(({ destination, selector }) =>
    places.some(
      (place) =>
        (selector === null || selector === place.selector?.trim()) &&
        candidatesFor(place).some((each) => sameDestination(each, destination)),
    ),
  );
}
