import type { Connection } from '../../bridge/connection';
import type { MessageSource } from '../../jms/browsing';
import { type Destination, isComposite, isWildcard, membersOf, sameDestination } from '../../jms/destination';
import type { ListenerMethod } from '../../jms/listeners';
import type { Message } from '../../jms/message';
import { type ConsumerOverview, findDurable, type Overview } from '../../jms/overview';
import { lastFailureOf } from '../../operations/last-failure';
import { asFirstSent } from '../../operations/transfers';
import type { Role } from '../../project/links/place';
import type { Target } from '../command';
import type { WorkspacePlace } from './code-index';
import { overviewOf } from './connection';
import { selectorOf } from './last-message';
import { consumes, placesFor, placesOfMethod, preferring, routedWith } from '../../project/links/matching';

// From something on a broker to the code that sends or gets it.

/** What a lens, a page or a row knows of the code to find. */
export interface CodeTarget extends Target {
  places?: WorkspacePlace[];
  /** The message that a page shows. */
  message?: Message;
  applicationName?: string;
  subscription?: string;
  /** The method that got the message, if the Spring add-on has reported it. */
  listener?: ListenerMethod;
}

/** How many of a queue's first messages are read to learn where they came from. */
const SAMPLED = 50;

/** `destinations` is empty if the target stands for none. */
export async function codeOf(
  all: WorkspacePlace[],
  role: Role,
  target: CodeTarget,
): Promise<{ found: WorkspacePlace[]; destinations: Destination[] }> {
  const { connection, message, finding } = target;
  const overview = connection && (await overviewOf(connection));
  const subjects = subjectsOf(target, overview);
  const destinations = subjects.flatMap((subject) => subject.destination ?? []);
  const consumer = subjects.find((subject) => subject.consumer)?.consumer;
  const subscription = subjects.find((subject) => subject.subscription)?.subscription ?? target.subscription;

  const placesOf = (wanted: Destination[]): WorkspacePlace[] => [
    ...wanted.flatMap((each) => placesFor(all, role, each)),
    // A running application tells its listeners even where the source does not tell their destination.
    ...(role === 'listens'
      ? methodsListeningOn(wanted, overview).flatMap((method) => placesOfMethod(all, method))
      : []),
  ];
  let found = placesOf(destinations.flatMap(membersOf).flatMap((each) => routedWith(each, role, overview)));
  if (found.length === 0) {
    const messages = message ? [message] : connection ? await firstMessagesOf(connection, destinations) : [];
    found = placesOf(messages.flatMap((each) => originsOf(each, role)));
  }
  const failure = connection && message && (await lastFailureOf(connection, message));
  const method = target.listener ?? finding?.listener ?? consumer?.listener ?? failure?.listener;
  const reported = role === 'listens' && method ? placesOfMethod(all, method) : [];
  if (reported.length > 0) found = preferring(reported, (place) => found.includes(place));
  found = preferring(found, ({ application }) => application === target.applicationName);
  return {
    found: role === 'listens' ? narrowListeners(found, { message, consumer, subscription }) : found,
    destinations,
  };
}

function methodsListeningOn(destinations: Destination[], overview: Overview | undefined): ListenerMethod[] {
  return (overview?.clients ?? [])
    .flatMap(({ consumers }) => consumers)
    .flatMap((consumer) =>
      consumer.listener && destinations.some((each) => consumes(consumer, each)) ? consumer.listener : [],
    );
}

/** Of several listeners on a destination, keeps those that fit what is known of the consumer or the message. */
function narrowListeners(
  listeners: WorkspacePlace[],
  { message, consumer, subscription }: { message?: Message; consumer?: ConsumerOverview; subscription?: string | null },
): WorkspacePlace[] {
  let found = listeners;
  if (subscription) found = preferring(found, (place) => place.subscription === subscription);
  if (message) found = preferring(found, (place) => selectorOf(place)?.matches(message) !== false);
  if (!consumer) return found;
  const names = consumer.destination.name.split(',').map((name) => name.trim());
  found = preferring(found, ({ destination }) => names.includes(destination!));
  return preferring(found, ({ selector = '' }) => selector.trim() === (consumer.selector ?? '').trim());
}

interface Subject {
  destination?: Destination | null;
  consumer?: ConsumerOverview;
  subscription?: string | null;
}

const subjectOf = (consumer: ConsumerOverview): Subject => ({
  destination: consumer.destination,
  consumer,
  subscription: consumer.subscriptionName,
});

/** What a row or a page's button stands for. */
function subjectsOf(
  { destination, consumer, finding, message }: CodeTarget,
  overview: Overview | undefined,
): Subject[] {
  if (consumer) return [subjectOf(consumer)];
  if (destination) return [{ destination }];
  if (message) return [{ destination: asFirstSent(message).destination }];
  const { clients = [], durables } = overview ?? {};
  const subjects = finding?.subjects ?? [];
  const particular = subjects.flatMap((subject): Subject[] => {
    if (subject.kind === 'destination') return [subject];
    if (subject.kind === 'durable')
      return [{ destination: findDurable(durables, subject)?.topic, subscription: subject.name }];
    if (subject.kind !== 'consumer') return [];
    return clients.flatMap(({ consumers }) => consumers.filter(({ id }) => id === subject.consumerId)).map(subjectOf);
  });
  if (particular.length > 0) return particular;
  return clients
    .filter(({ connectionId }) => subjects.some((each) => 'connectionId' in each && each.connectionId === connectionId))
    .flatMap(({ consumers, producers }) => [...consumers, ...producers]);
}

/**
 * Where a message was before the broker moved it. A dead letter failed at its origin's listener. A copy made for a
 * virtual topic or a composite destination has only its sender there.
 */
function originsOf(message: Message, role: Role): Destination[] {
  const { destination } = asFirstSent(message);
  const failedAt = sameDestination(destination, message.destination) ? [] : [destination];
  return role === 'sends' && message.originalDestination ? [...failedAt, message.originalDestination] : failedAt;
}

/** Of the waiting messages, or else the recent ones: the first from each place that the broker moved some from. */
async function firstMessagesOf({ browsing, state }: Connection, destinations: Destination[]): Promise<Message[]> {
  const queues = destinations.filter((each) => each.kind === 'queue' && !isWildcard(each) && !isComposite(each));
  const sources = queues.flatMap((destination) =>
    (['queue', 'recent'] as const).map((kind): MessageSource => ({ kind, destination })),
  );
  for (const source of sources) {
    if (state.status !== 'connected' || browsing.whyNot(source.kind)) continue;
    const { messages } = await browsing.page({ source, limit: SAMPLED });
    const byOrigin = Map.groupBy(messages, ({ originalDestination, properties }) =>
      JSON.stringify([originalDestination, properties.find(({ name }) => name === '_AMQ_ORIG_ADDRESS')]),
    );
    const loaded = await Promise.all(Array.from(byOrigin.values(), ([first]) => browsing.load(source, first!.key)));
    if (loaded.length > 0) return loaded.filter((each) => each !== undefined);
  }
  return [];
}
