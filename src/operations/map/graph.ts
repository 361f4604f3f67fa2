import type { Destination } from '../../jms/destination';
import type { PlaceKind, Role } from '../../project/links/place';
import type { Module } from './modules';
import type { ApplicationNode, DestinationNode, MapLink } from './system-map';

/** A node or link while the map is built. The code or a rule of the broker may declare it, and the broker may see it. */
export type Draft<Part> = Omit<Part, 'status'> & { declared?: true; seen?: true };

/** ActiveMQ's wildcards and Artemis's. */
export const WILDCARD = /(^|\.)[*>#](\.|$)/;

/** A map that is being built. Each method returns a node or a link, and adds it first if it is new. */
export class Graph {
  readonly applications = new Map<string, Draft<ApplicationNode>>();
  readonly destinations = new Map<string, Draft<DestinationNode>>();
  readonly links = new Map<string, Draft<MapLink>>();

  application(id: string, name: string): Draft<ApplicationNode> {
    return added(this.applications, {
      kind: 'application',
      id,
      name,
      knownAs: [],
      connected: undefined,
      unresolved: [],
    });
  }

  module({ folder, name }: Module): Draft<ApplicationNode> {
    return this.application(`module ${folder}`, name);
  }

  tests({ folder, name }: Module): Draft<ApplicationNode> {
    return Object.assign(this.application(`tests ${folder}`, `${name} (test code)`), { inTest: true });
  }

  destination(kind: PlaceKind, name: string): Draft<DestinationNode> {
    return added(this.destinations, {
      kind,
      id: `${kind}://${name}`,
      name,
      ...(WILDCARD.test(name) && { wildcard: true }),
    });
  }

  /** A queue or topic that the broker knows. */
  seen({ kind, name }: Destination): Draft<DestinationNode> {
    return Object.assign(this.destination(kind as PlaceKind, name), { seen: true });
  }

  /** A name of unknown kind is the queue or the topic of that name, if the map has just one of them. */
  named(kind: PlaceKind, name: string): Draft<DestinationNode> {
    const known = ['queue', 'topic'].flatMap((each) => this.destinations.get(`${each}://${name}`) ?? []);
    return kind === 'unknown' && known.length === 1 ? known[0]! : this.destination(kind, name);
  }

  use(application: { id: string }, role: Role, destination: { id: string }): Draft<MapLink> {
    return role === 'sends' ? this.link(role, application, destination) : this.link(role, destination, application);
  }

  link(kind: MapLink['kind'], from: { id: string }, to: { id: string }): Draft<MapLink> {
    return added(this.links, {
      id: JSON.stringify([from.id, to.id, kind]),
      kind,
      from: from.id,
      to: to.id,
      places: [],
    });
  }
}

function added<Part extends { id: string }>(parts: Map<string, Part>, part: NoInfer<Part>): Part {
  if (!parts.has(part.id)) parts.set(part.id, part);
  return parts.get(part.id)!;
}
