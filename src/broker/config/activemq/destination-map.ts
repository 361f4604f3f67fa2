import { type Destination, isComposite, membersOf, sameDestination } from '../../../jms/destination';

export interface MapEntry<T> {
  destination: Destination;
  value: T;
}

/** A destination with its name split at the dots. */
interface Path extends Destination {
  parts: string[];
}

const pathOf = ({ kind, name }: Destination): Path => ({ kind, name, parts: name.split('.') });

/** ActiveMQ's `DestinationMap`: values under names, wildcards and composites. */
export class DestinationMap<T> {
  readonly #entries: { whole: Path; members: Path[]; value: T }[];

  constructor(entries: MapEntry<T>[]) {
    this.#entries = entries.map(({ destination, value }) => ({
      whole: pathOf(destination),
      members: membersOf(destination).map(pathOf),
      value,
    }));
  }

  /** The one value that ActiveMQ's `chooseValue` picks. The order of the entries plays no part. */
  choose(destination: Destination): T | undefined {
    const key = pathOf(destination);
    const keys = isComposite(destination) ? membersOf(destination).map(pathOf) : [key];
    let best: { whole: Path; value: T } | undefined;
    for (const entry of this.#entries) {
      const { whole, members } = entry;
      if (!members.some((member) => keys.some((each) => overlaps(member, each, true)))) continue;
      if (sameDestination(whole, key)) return entry.value;
      if (members.some((member) => filterMatches(member, key)) && (!best || precedes(whole, best.whole))) best = entry;
    }
    return best?.value;
  }

  /**
   * The values of all entries that match a name or overlap a wildcard. Unless `deep`, a `>` in the wildcard does not
   * reach the entries below it, so that a right to `a.b` is no right to `a.>`.
   */
  matching(destination: Destination, deep = true): T[] {
    const keys = membersOf(destination).map(pathOf);
    return this.#entries
      .filter(({ members }) => members.some((member) => keys.some((key) => overlaps(member, key, deep))))
      .map(({ value }) => value);
  }

  /** The values of the entries that match everything that a wildcard matches. */
  containing(wildcard: Destination): T[] {
    const key = pathOf(wildcard);
    return this.#entries.filter(({ members }) => members.some((each) => contains(each, key))).map(({ value }) => value);
  }
}

/** The walk of ActiveMQ's `DestinationMapNode.appendMatchingValues`, for one entry. */
function overlaps(entry: Path, key: Path, deep: boolean): boolean {
  if (entry.kind !== key.kind) return false;
  for (const [index, part] of key.parts.entries()) {
    const own = entry.parts[index];
    if (own === '>' || (deep && part === '>')) return true;
    // Below a `*` of an entry, ActiveMQ always searches deep.
    if (own === '*') deep = true;
    else if (own === undefined || (part !== '*' && part !== own)) return false;
  }
  const rest = entry.parts.length - key.parts.length;
  return rest === 0 || (rest === 1 && entry.parts.at(-1) === '>');
}

function contains(outer: Path, inner: Path): boolean {
  if (outer.kind !== inner.kind) return false;
  for (const [index, part] of outer.parts.entries()) {
    const other = inner.parts[index];
    if (part === '>') return true;
    if (other === undefined || other === '>' || (part !== '*' && part !== other)) return false;
  }
  return outer.parts.length === inner.parts.length;
}

/** ActiveMQ's `DestinationFilter`. It takes the wildcards in `name` as text, apart from a `*` under a final `>`. */
function filterMatches(filter: Path, { kind, parts }: Path): boolean {
  if (filter.kind !== kind) return false;
  if (filter.parts.at(-1) !== '>') {
    return filter.parts.length === parts.length && filter.parts.every((part, i) => part === '*' || part === parts[i]);
  }
  const prefix = filter.parts.slice(0, filter.parts.findLastIndex((part) => part !== '>') + 1);
  return (
    parts.length >= prefix.length && prefix.every((part, i) => part === '*' || parts[i] === '*' || part === parts[i])
  );
}

/** `ActiveMQDestination.compare`: a pattern comes after what it matches, and otherwise the names' order decides. */
function precedes(a: Path, b: Path): boolean {
  if (a.name === b.name) return false;
  const aMatchesB = !isComposite(a) && filterMatches(a, b);
  const bMatchesA = !isComposite(b) && filterMatches(b, a);
  if (aMatchesB !== bMatchesA) return bMatchesA;
  // Between two patterns that match each other, as `a.*` and `a.>` do, ActiveMQ picks by chance. We take the narrower.
  if (aMatchesB && contains(a, b) !== contains(b, a)) return contains(b, a);
  return a.name < b.name;
}
