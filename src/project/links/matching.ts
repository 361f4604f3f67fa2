import { type Destination, formatDestination, isTopic, matchesWildcard, membersOf, queue } from '../../jms/destination';
import type { ListenerMethod } from '../../jms/listeners';
import type { ConsumerOverview, Overview } from '../../jms/overview';
import type { Place, PlaceKind, Role } from './place';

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
  return [...new Set(endsOf(destination).flatMap((end) => linkedTo(end, role, all)))];
}

/**
 * The destination, and those that the broker's composite destinations and virtual topics link it to: where its
 * messages go on to, or for `sends` where they come from.
 */
export function routedWith(destination: Destination, role: Role, overview: Overview | undefined): Destination[] {
  const routes = (overview?.destinations ?? []).flatMap(({ destination: own, forwardsTo = [], fedBy = [] }) => [
    ...forwardsTo.map((to) => ({ from: own, to })),
    ...fedBy.map((from) => ({ from, to: own })),
  ]);
  const found = new Map([[formatDestination(destination), destination]]);
  // Iterating a map also visits what is added to it meanwhile.
  for (const reached of found.values()) {
    for (const { from, to } of routes) {
      const [near, far] = role === 'listens' ? [from, to] : [to, from];
      if (near.kind === reached.kind && namesOverlap(near.name, reached.name)) found.set(formatDestination(far), far);
    }
  }
  return [...found.values()];
}

/** Whether a consumer on a broker gets what is sent to the destination. */
export function consumes(consumer: ConsumerOverview, destination: Destination): boolean {
  return endsOf(destination).some((sent) => endsOf(consumer.destination).some((listened) => delivers(sent, listened)));
}

/** The listeners of a method that a running application has named. A lambda is known only by its class. */
export function placesOfMethod<P extends Place>(all: P[], { className, method }: ListenerMethod): P[] {
  return all.filter(
    (place) =>
      place.role === 'listens' && place.className === className && (method === null || place.method === method),
  );
}

/** Keeps those that fit, unless none does: the code may give a selector or a name that is known only at run time. */
export function preferring<T>(items: T[], fits: (item: T) => boolean): T[] {
  const fitting = items.filter(fits);
  return fitting.length > 0 ? fitting : items;
}

const endsOf = (destination: Destination): End[] =>
  membersOf(destination).map((member) => ({ destination: member.name, kind: isTopic(member) ? 'topic' : 'queue' }));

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
