import type { Connection } from '../../bridge/connection';
import type { MessageSource } from '../../jms/browsing';
import { type Destination, formatDestination, isComposite, isWildcard, sameDestination } from '../../jms/destination';
import type { Finding } from '../../jms/findings';
import type { Message } from '../../jms/message';
import { type ConsumerOverview, findDurable } from '../../jms/overview';
import { counted, listOf } from '../../jms/wording';
import { asFirstSent } from '../../operations/transfers';
import type { Role } from '../../project/links/place';
import { iconOf } from '../../tree/rows/destinations';
import type { Target } from '../command';
import type { Context } from '../context';
import { pickUnlessOne } from '../ui/prompts';
import type { CodeIndex, WorkspacePlace } from './code-index';
import { selectorOf } from './last-message';
import { describeNames } from './lens-text';
import { otherSideOf, placesFor, preferring } from './matching';
import { openPlace, pickPlace } from './open-place';
import { placesAtCursor } from './positions';

/** What a lens, a page or a row knows of the code to find. */
export interface CodeTarget extends Target {
  places?: WorkspacePlace[];
  /** The message that a page shows. */
  message?: Message;
  applicationName?: string;
  subscription?: string;
}

/** How many of a queue's first messages are read to learn where they came from. */
const SAMPLED = 50;

export async function goTo(context: Context, role: Role, target: CodeTarget): Promise<void> {
  const title = role === 'sends' ? 'Go to Sender' : 'Go to Listener';
  const index = await context.report.progress('Reading the code', () => context.code(), { cancellable: false });
  const { found, names } = await find(index, role, target, title);
  if (found.length > 0) return openPlace(await pickPlace(found, `${title} of ${names}`));
  context.report.info(describeNone(index, role, names));
}

/** Says no more than the index knows: a place whose name is unknown may be the one. */
export function describeNone(index: CodeIndex, role: Role, names: string): string {
  const unknown = index.places().filter((place) => place.role === role && place.destination === null).length;
  const [verb, noun] = role === 'sends' ? ['sends to', 'sender'] : ['listens on', 'listener'];
  const rest = unknown > 0 ? `The destination of ${counted(unknown, noun)} is unknown.` : 'Another service may.';
  return `No code was found in this workspace that ${verb} ${names}. ${rest}`;
}

async function find(
  index: CodeIndex,
  role: Role,
  target: CodeTarget,
  title: string,
): Promise<{ found: WorkspacePlace[]; names: string }> {
  const all = index.places();
  const { connection, message } = target;
  const { destinations, consumer, subscription = target.subscription } = await subjectOf(target);
  if (destinations.length === 0) {
    if (target.finding) throw new Error('This finding concerns no queue or topic that is still in use.');
    const here = (target.places ?? placesAtCursor(index)).filter((place) => place.role !== role);
    if (here.length > 0) return { found: here.flatMap((place) => otherSideOf(place, all)), names: describeNames(here) };
    return pickName(all, role, title);
  }

  const placesOf = (wanted: Destination[]): WorkspacePlace[] => wanted.flatMap((each) => placesFor(all, role, each));
  let found = placesOf(destinations);
  if (found.length === 0) {
    const messages = message ? [message] : connection ? await firstMessagesOf(connection, destinations) : [];
    found = placesOf(messages.flatMap((each) => originsOf(each, role)));
  }
  const applicationName = target.applicationName ?? target.application?.name;
  found = preferring(found, ({ application }) => application === applicationName);
  if (role === 'listens') found = narrowListeners(found, { message, consumer, subscription });
  return { found, names: listOf(new Set(destinations.map(formatDestination))) };
}

/** Of several listeners on a destination, keeps those that fit what is known of the consumer or the message. */
export function narrowListeners(
  listeners: WorkspacePlace[],
  { message, consumer, subscription }: { message?: Message; consumer?: ConsumerOverview; subscription?: string },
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
  destinations: Destination[];
  consumer?: ConsumerOverview;
  subscription?: string;
}

/** The destinations that a row or a page's button stands for. */
async function subjectOf({
  destination,
  consumer,
  finding,
  durable,
  message,
  connection,
}: CodeTarget): Promise<Subject> {
  if (consumer)
    return { destinations: [consumer.destination], consumer, subscription: consumer.subscriptionName ?? undefined };
  if (destination) return { destinations: [destination] };
  if (message) return { destinations: [asFirstSent(message).destination] };
  const subjects: Finding['subjects'] = finding?.subjects ?? (durable ? [{ kind: 'durable', ...durable }] : []);
  if (!connection || subjects.length === 0) return { destinations: [] };

  const { clients = [], durables } = await connection.management.overview();
  const parts = subjects.map((subject): Subject => {
    if (subject.kind === 'destination') return { destinations: [subject.destination] };
    if (subject.kind === 'durable') {
      const topic = findDurable(durables, subject)?.topic;
      return { destinations: topic ? [topic] : [], subscription: subject.name };
    }
    const client = clients.find(
      ({ connectionId }) => 'connectionId' in subject && connectionId === subject.connectionId,
    );
    if (subject.kind !== 'consumer') {
      // A connection or a transaction leads to code only if the finding names nothing more particular.
      const ends =
        subjects.some(({ kind }) => kind === 'destination') || !client
          ? []
          : [...client.consumers, ...client.producers];
      return { destinations: ends.flatMap((end) => end.destination ?? []) };
    }
    const found = client?.consumers.find(({ id }) => id === subject.consumerId);
    return { destinations: found ? [found.destination] : [], consumer: found };
  });
  return {
    destinations: parts.flatMap((part) => part.destinations),
    consumer: parts.find((part) => part.consumer)?.consumer,
    subscription: parts.find((part) => part.subscription)?.subscription,
  };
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

/** From the palette, away from any place: offers the names that the code has. */
async function pickName(
  all: WorkspacePlace[],
  role: Role,
  title: string,
): Promise<{ found: WorkspacePlace[]; names: string }> {
  const named = all.filter((place) => place.role === role && place.destination !== null);
  const choices = [...Map.groupBy(named, ({ destination }) => destination!)]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([names, found]) => {
      const { kind } = found[0]!;
      return {
        value: { found, names },
        label: names,
        icon: kind === 'unknown' ? 'question' : iconOf({ kind, name: names }),
      };
    });
  const none = `No code was found in this workspace that ${role === 'sends' ? 'sends to' : 'listens on'} a known destination.`;
  return pickUnlessOne(choices, { title, placeholder: 'Destination', none });
}
