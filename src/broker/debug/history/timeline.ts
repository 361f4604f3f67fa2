import type { TimelineEvent, TimelineFilter, TimelinePage, TimelineRequest } from '../../../jms/debugging';
import { type Destination, formatDestination, membersOf } from '../../../jms/destination';
import { formatMessageId, type Message, type MessageId } from '../../../jms/message';
import { summarize } from '../../../jms/summary';
import { covers } from '../../core/destinations';
import type { Recent } from '../../services/recent';
import type { Entry, History } from './history';

const LARGEST_PAGE = 2000;
const PREVIEW_CHARS = 80;

export function readTimeline(history: History, recent: Recent, run: string, request: TimelineRequest): TimelinePage {
  const { filter = {}, after = 0, before = Infinity } = request;
  const limit = Math.min(request.limit, LARGEST_PAGE);
  const passes = compileFilter(filter);
  const last = Math.min(history.last, before - 1);
  const entries: Entry[] = [];
  let skipped = 0;
  for (let sequence = last; sequence > after && sequence >= history.first; sequence--) {
    const entry = history.read(sequence);
    if (!passes(entry)) continue;
    if (entries.length < limit) entries.push(entry);
    else skipped++;
  }
  const present = presenter(recent);
  const events = entries.reverse().map((entry) => present(entry));
  return { run, events, last, skipped, forgotten: Math.max(0, Math.min(history.first - 1, last) - after) };
}

function compileFilter(filter: TimelineFilter): (entry: Entry) => boolean {
  const { kinds, clientId, transactionId, destination: wanted, messageId, search } = filter;
  const isMessage = messageId === undefined ? undefined : isId(messageId);
  const isWanted = wanted && remembered((name) => membersOf(name).some((member) => covers(wanted, member)));
  const needle = search?.trim().toLowerCase();
  const has = (text: string | undefined): boolean => text?.toLowerCase().includes(needle!) ?? false;
  return (entry) => {
    if (kinds && !kinds.includes(entry.step.kind)) return false;
    if (clientId !== undefined && entry.clientId !== clientId) return false;
    if (transactionId !== undefined && entry.transactionId !== transactionId) return false;
    if (isMessage && !isMessage(entry.messageId)) return false;
    if (isWanted && !(entry.destination && isWanted(entry.destination))) return false;
    return (
      !needle ||
      has(entry.clientId) ||
      has(entry.destination && formatDestination(entry.destination)) ||
      has(entry.messageId && formatMessageId(entry.messageId)) ||
      has(entry.transactionId)
    );
  };
}

/** Neighbouring entries mostly share one destination object. */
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

type Previewable = { message: Message; bodyBytes?: number };

/** Puts entries into words. The history has no bodies, so a preview is borrowed from the recent or uncommitted messages. */
export function presenter(recent: Recent): (entry: Entry, text?: string) => TimelineEvent {
  const lists = new Map<string, Map<string, Previewable>>();
  const find = (name: string, list: () => Previewable[], id: string): Previewable | undefined => {
    if (!lists.has(name)) lists.set(name, new Map(list().map((each) => [formatMessageId(each.message.id), each])));
    return lists.get(name)!.get(id);
  };
  const previewOf = ({ place }: Entry, destination: Destination, id: string): string | null => {
    const found =
      find(formatDestination(destination), () => recent.of(destination), id) ??
      (place?.kind === 'transaction' ? find(place.id, () => recent.uncommittedIn(place.id), id) : undefined);
    return found ? summarize(found.message, '', found.bodyBytes).preview.slice(0, PREVIEW_CHARS) : null;
  };
  return (entry, text = entry.step.words(entry)) => {
    const { sequence, time, step, clientId = null, destination = null, transactionId = null } = entry;
    const messageId = entry.messageId ? formatMessageId(entry.messageId) : null;
    const preview = destination && messageId ? previewOf(entry, destination, messageId) : null;
    return { sequence, time, kind: step.kind, clientId, destination, messageId, transactionId, preview, text };
  };
}
