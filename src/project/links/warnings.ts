import { nearMiss } from '../../debugger/findings/near-miss';
import { baseName } from './files';
import { otherRole } from './matching';
import type { LinkWarning, Place, Role } from './place';

type Sides = Record<Role, Place[]>;

/**
 * The warnings for `places`, such as those of one file, among `all`. A name that has only one side is no warning by
 * itself, since the other side may be another service.
 */
export function warningsFor(places: Place[], all: Place[]): LinkWarning[] {
  const byName = new Map<string, Sides>();
  for (const place of all) {
    if (place.destination === null) continue;
    if (!byName.has(place.destination)) byName.set(place.destination, { sends: [], listens: [] });
    byName.get(place.destination)![place.role].push(place);
  }
  return places.flatMap((place) => {
    const sides = place.destination === null ? undefined : byName.get(place.destination);
    if (!sides) return [];
    const others = sides[otherRole(place.role)];
    return (others.length > 0 ? kindConflict(place, others) : nearMissOf(place, byName)) ?? [];
  });
}

const whatItDoes = ({ role, file, line }: Place): string =>
  `${baseName(file)}:${line} ${role === 'sends' ? 'sends to' : 'listens on'}`;

function kindConflict(place: Place, others: Place[]): LinkWarning | undefined {
  if (place.kind === 'unknown' || others.some(({ kind }) => kind === place.kind || kind === 'unknown'))
    return undefined;
  const other = others[0]!;
  const text = `"${place.destination}" is a ${place.kind} here, but ${whatItDoes(other)} a ${other.kind} of that name.`;
  return { problem: 'queue-and-topic', place, other, text };
}

/** A test often has a name of its own that is like the application's, so only tests are warned of tests. */
function nearMissOf(place: Place, byName: Map<string, Sides>): LinkWarning | undefined {
  for (const [name, sides] of byName) {
    const other = sides[otherRole(place.role)].find(({ inTest }) => place.inTest || !inTest);
    // Two JNDI names, such as queue/orders and orders, may be bound to one destination.
    if (!other || other.jndiName === name || place.jndiName === place.destination) continue;
    const difference = nearMiss(place.destination!, name);
    if (!difference) continue;
    const text = `${whatItDoes(other)} "${name}", which differs from "${place.destination}" only in ${difference}.`;
    return { problem: 'near-miss', place, other, text };
  }
  return undefined;
}
