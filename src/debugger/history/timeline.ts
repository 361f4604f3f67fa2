import type { Application } from '../../jms/applications';
import type { Inspection } from '../../jms/broker-state';
import type { TimelineEvent, TimelineFilter, TimelinePage, TimelineRequest } from '../../jms/debugging';
import { type Destination, formatDestination, membersOf } from '../../jms/destination';
import { formatMessageId, type MessageId } from '../../jms/message';
import type { Applications } from '../applications/applications';
import type { Entry, History } from './history';
import type { PreviewOf } from './previews';

const LARGEST_PAGE = 2000;

/** What reading the timeline needs of the broker. */
interface Source {
  run: string;
  covers: Inspection['covers'];
  previewOf: PreviewOf;
  applications?: Applications;
}

/** An entry whose `clientId` is its application's name, so that its words use that name. */
interface NamedEntry extends Entry {
  client?: { clientId: string; application: Application };
}

function namedEntry(entry: Entry, applications: Applications): NamedEntry {
  const { clientId, time } = entry;
  if (clientId === undefined) return entry;
  const application = applications.ofClient(clientId, time);
  return { ...entry, clientId: application.name, client: { clientId, application } };
}

/** The history as `readMessageHistory` reads it for one message, with applications' names for client ids. */
export function namedHistory(
  history: History,
  applications: Applications,
  messageId: string,
): Pick<History, 'first' | 'last' | 'read'> {
  const isMessage = isId(messageId);
  return {
    first: history.first,
    last: history.last,
    read(sequence) {
      const entry = history.read(sequence);
      // Most entries are about other messages, and naming those would only take time.
      return entry.messageId && !isMessage(entry.messageId) ? entry : namedEntry(entry, applications);
    },
  };
}

export function readTimeline(
  history: History,
  { run, covers, previewOf, applications }: Source,
  request: TimelineRequest,
): TimelinePage {
  const { filter = {}, after = 0, before = Infinity } = request;
  const limit = Math.min(request.limit, LARGEST_PAGE);
  const passes = compileFilter(filter, covers, applications);
  const last = Math.min(history.last, before - 1);
  const entries: Entry[] = [];
  let skipped = 0;
  for (let sequence = last; sequence > after && sequence >= history.first; sequence--) {
    const entry = history.read(sequence);
    if (!passes(entry)) continue;
    if (entries.length < limit) entries.push(entry);
    else skipped++;
  }
  const events = entries
    .reverse()
    .map((entry) => toTimelineEvent(applications ? namedEntry(entry, applications) : entry, previewOf));
  return { run, events, last, skipped, forgotten: Math.max(0, Math.min(history.first - 1, last) - after) };
}

function compileFilter(
  filter: TimelineFilter,
  covers: Source['covers'],
  applications: Source['applications'],
): (entry: Entry) => boolean {
  const { kinds, clientId, transactionId, destination: wanted, messageId, search } = filter;
  const isMessage = messageId === undefined ? undefined : isId(messageId);
  const isWanted = wanted && remembered((name) => membersOf(name).some((member) => covers(wanted, member)));
  const needle = search?.trim().toLowerCase();
  const has = (text: string | undefined): boolean => text?.toLowerCase().includes(needle!) ?? false;
  const name = filter.application && applications?.nameOf(filter.application);
  const nameIn = ({ clientId, time }: Entry): string | undefined =>
    clientId && applications?.ofClient(clientId, time).name;
  return (entry) => {
    if (kinds && !kinds.includes(entry.step.kind)) return false;
    if (clientId !== undefined && entry.clientId !== clientId) return false;
    if (transactionId !== undefined && entry.transactionId !== transactionId) return false;
    if (isMessage && !isMessage(entry.messageId)) return false;
    if (isWanted && !(entry.destination && isWanted(entry.destination))) return false;
    if (name !== undefined && nameIn(entry) !== name) return false;
    return (
      !needle ||
      has(entry.clientId) ||
      has(entry.destination && formatDestination(entry.destination)) ||
      has(entry.messageId && formatMessageId(entry.messageId)) ||
      has(entry.transactionId) ||
      has(nameIn(entry))
    );
  };
}

/** Keeps the last result, since neighbouring entries mostly share one destination object. */
function remembered(test: (destination: Destination) => boolean): (destination: Destination) => boolean {
  let last: { destination: Destination; result: boolean } | undefined;
  return (destination) => {
    if (last?.destination !== destination) last = { destination, result: test(destination) };
    return last.result;
  };
}

/** Tells whether an id is this JMSMessageID, mostly without formatting it. */
export function isId(text: string): (id: MessageId | undefined) => boolean {
  const sequence = Number(text.slice(text.lastIndexOf(':') + 1));
  return (id) => id !== undefined && (id.text !== null || id.sequence === sequence) && formatMessageId(id) === text;
}

export function toTimelineEvent(
  entry: NamedEntry,
  previewOf: PreviewOf,
  text = entry.step.words(entry),
): TimelineEvent {
  const { sequence, time, step, destination = null, transactionId = null } = entry;
  const { clientId = null, application = null } = entry.client ?? { clientId: entry.clientId };
  const messageId = entry.messageId ? formatMessageId(entry.messageId) : null;
  const preview = messageId === null ? null : previewOf(entry, messageId);
  const failure = step.failure?.(entry);
  return {
    sequence,
    time,
    kind: step.kind,
    clientId,
    application,
    destination,
    messageId,
    transactionId,
    preview,
    text,
    ...(failure && { listener: failure.method, exception: failure.exception }),
  };
}
