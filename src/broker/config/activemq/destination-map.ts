import { type Destination, matchesWildcard, membersOf, sameDestination } from '../../../jms/destination';

export interface MapEntry<T> {
  destination: Destination;
  value: T;
}

/** ActiveMQ's `DestinationMap`: values under names, wildcards and composites. */
export class DestinationMap<T> {
  readonly #entries: MapEntry<T>[];

  constructor(entries: MapEntry<T>[]) {
    this.#entries = entries;
  }

  /** The one value that ActiveMQ's `chooseValue` picks. */
  choose(destination: Destination): T | undefined {
    let best: MapEntry<T> | undefined;
    for (const entry of this.#entries) {
      if (sameDestination(entry.destination, destination)) return entry.value;
      if (covers(entry.destination, destination) && (!best || precedes(entry.destination, best.destination)))
        best = entry;
    }
    return best?.value;
  }
}

function covers(pattern: Destination, destination: Destination): boolean {
  return membersOf(pattern).some((member) => matchesWildcard(member, destination));
}

function precedes(a: Destination, b: Destination): boolean {
  return !covers(a, b) && (covers(b, a) || a.name < b.name);
}
