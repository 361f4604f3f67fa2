import { type Destination, isTopic, matchesWildcard, membersOf, queue } from '../../jms/destination';
import type { Place, PlaceKind, Role } from '../../project/links/place';

// Which code sends to or listens on a destination. The other side need not write the same name.

/** One side of a link. A null name is unknown, and matches nothing. */
export type End = Pick<Place, 'destination' | 'kind'>;

/** ActiveMQ's default rule: the queue Consumer.billing.VirtualTopic.orders gets what is published to the topic. */
const CONSUMER_QUEUE = /^Consumer\.[^.]+\.(VirtualTopic\..+)$/;

export const otherRole = (role: Role): Role => (role === 'sends' ? 'listens' : 'sends');

/** Whether what one end sends can reach the other. */
export function delivers(sent: End, listened: End): boolean {
  if (sent.destination === null || listened.destination === null) return false;
  if (canBe(sent.kind, listened.kind) && namesOverlap(sent.destination, listened.destination)) return true;
  // Artemis's address::queue names one queue of an address.
  const [address, queueName] = listened.destination.split('::');
  if (queueName !== undefined) return namesOverlap(sent.destination, address!) || sent.destination === queueName;
  const topicName = canBe(listened.kind, 'queue') && CONSUMER_QUEUE.exec(listened.destination)?.[1];
  return !!topicName && canBe(sent.kind, 'topic') && namesOverlap(sent.destination, topicName);
}

/** The listeners of a sender, or the senders to a listener. */
export function otherSideOf<P extends Place>(place: Place, all: P[]): P[] {
  return linkedTo(place, otherRole(place.role), all);
}

/** The places that send to, or listen on, a destination of a broker. It may be a wildcard or a composite. */
export function placesFor<P extends Place>(all: P[], role: Role, destination: Destination): P[] {
  const ends = membersOf(destination).map((member): End => ({
    destination: member.name,
    kind: isTopic(member) ? 'topic' : 'queue',
  }));
  return [...new Set(ends.flatMap((end) => linkedTo(end, role, all)))];
}

/** Keeps those that fit, unless none does: the code may give a selector or a name that is known only at run time. */
export function preferring<T>(items: T[], fits: (item: T) => boolean): T[] {
  const fitting = items.filter(fits);
  return fitting.length > 0 ? fitting : items;
}

function linkedTo<P extends Place>(end: End, role: Role, all: P[]): P[] {
  return all.filter((place) => place.role === role && (role === 'sends' ? delivers(place, end) : delivers(end, place)));
}

const canBe = (a: PlaceKind, b: PlaceKind): boolean => a === b || a === 'unknown' || b === 'unknown';

function namesOverlap(a: string, b: string): boolean {
  return a === b || covers(a, b) || covers(b, a);
}

/** Artemis writes # for ActiveMQ's >. */
function covers(pattern: string, name: string): boolean {
  return /[*>#]/.test(pattern) && matchesWildcard(queue(pattern.replace(/(?<=^|\.)#$/, '>')), queue(name));
}
