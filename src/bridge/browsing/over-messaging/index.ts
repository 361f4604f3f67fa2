import type { BrowsePage, BrowseRequest, MessageSource } from '../../../jms/browsing';
import { type Destination, formatDestination, isComposite, isTopic, isWildcard } from '../../../jms/destination';
import { JmsError } from '../../../jms/errors';
import type { Count } from '../../../jms/overview';
import { messageIdSelector } from '../../../jms/selector/build';
import type { CallOptions } from '../../endpoint';
import type { Disposable } from '../../events';
import type { Messaging } from '../../messaging/messaging';
import { within } from '../../messaging/waiting';
import type { Browsing } from '../browsing';
import { Bodies } from './bodies';
import { idInKey, keyMaker, Look } from './look';
import { watchTopic } from './watch';

/** What the connection's management knows. Each answers undefined if it cannot tell. */
export interface Knowledge {
  /** A fresh count of a queue's pending messages, which shows whether a browse was cut short. */
  count?(queue: Destination, options: CallOptions): Promise<Count>;
  /** ActiveMQ creates whatever is subscribed to, so what is known not to exist is not looked at. */
  exists?(destination: Destination, options: CallOptions): Promise<boolean | undefined>;
}

const KEPT_LOOKS = 16;
/** A slow scan hands back what it has this often. */
const PAGE_MS = 500;

const ONLY_QUEUES: Record<Exclude<MessageSource['kind'], 'queue'>, string> = {
  durable: "A durable subscription's backlog can be seen only through Jolokia: attaching to it would consume it.",
  subscriber: 'Only the embedded broker shows what waits for a subscriber.',
  scheduled: 'Scheduled messages can be browsed only on the embedded broker.',
  recent: 'Only the embedded broker keeps recent messages. Watch a topic to see what is sent from now on.',
  transaction: "Only the embedded broker shows a transaction's uncommitted messages.",
};

export function createBrowsingOverMessaging(messaging: Messaging, knowledge: Knowledge = {}): Browsing & Disposable {
  const looks = new Map<string, { subject: string; look: Look }>();
  const browsed = new Bodies();
  const watched = new Bodies();
  const last = { look: 0, watched: 0 };

  const whyNot: Browsing['whyNot'] = (kind) => (kind === 'queue' ? messaging.whyNot('browse') : ONLY_QUEUES[kind]);
  const whyNotWatch: Browsing['whyNotWatch'] = (destination) =>
    isTopic(destination) ? undefined : 'Watching a queue would consume its messages, except on the embedded broker.';
  const bodyKey = (queue: Destination, key: string): string => `${formatDestination(queue)}\n${key}`;

  function queueOf(source: MessageSource): Destination {
    const reason = whyNot(source.kind);
    if (reason || source.kind !== 'queue') throw new JmsError('IllegalStateException', reason ?? '');
    return source.destination;
  }

  /** Undefined if it cannot be told. */
  async function exists(destination: Destination, signal: AbortSignal | undefined): Promise<boolean | undefined> {
    if (isWildcard(destination) || isComposite(destination)) return true;
    return knowledge.exists?.(destination, { signal }).catch(() => undefined);
  }

  /** The look that the request goes on with, if it is still at hand. */
  function lookFor({ cursor, skip }: BrowseRequest, subject: string): { id?: string; start: number } {
    if (cursor !== undefined) {
      const [id = '', row] = cursor.split(':');
      const known = looks.get(id);
      if (known?.subject === subject && known.look.reaches(Number(row))) return { id, start: Number(row) };
      // Counting rows afresh could pass over messages unseen, had the head of the queue been consumed since.
      throw new JmsError('IllegalStateException', 'This part of the list is no longer at hand. Refresh it.');
    }
    if (skip === undefined) return { start: 0 };
    const [id, latest] = [...looks].findLast(([, each]) => each.subject === subject) ?? [];
    return { id: latest?.look.reaches(skip) ? id : undefined, start: skip };
  }

  function begin(
    queue: Destination,
    { selector, search }: BrowseRequest,
    subject: string,
    mayNotExist: boolean,
  ): string {
    const look = new Look(messaging, {
      queue,
      mayNotExist,
      selector,
      search,
      count: async (signal) => knowledge.count?.(queue, { signal }).catch(() => undefined),
      onMatch: (key, message) => browsed.set(bodyKey(queue, key), message),
    });
    looks.set(String(++last.look), { subject, look });
    return String(last.look);
  }

  /** The looks in use stay; one that is dropped leaves the broker by itself. */
  function use(id: string): Look {
    const entry = looks.get(id)!;
    looks.delete(id);
    looks.set(id, entry);
    if (looks.size > KEPT_LOOKS) looks.delete(looks.keys().next().value!);
    return entry.look;
  }

  return {
    whyNot,
    whyNotWatch,
    loadsByBrowsing: true,

    async page(request, { onProgress, signal } = {}): Promise<BrowsePage> {
      const queue = queueOf(request.source);
      const subject = JSON.stringify([formatDestination(queue), request.selector || '', request.search || '']);
      const { id: known, start } = lookFor(request, subject);
      const isThere = known ? true : await exists(queue, signal);
      if (isThere === false) return { messages: [], next: undefined, scanned: 0, total: 0 };
      const id = known && looks.has(known) ? known : begin(queue, request, subject, !isThere);
      const look = use(id);
      const scannedBefore = look.scanned;
      await fill(look, start, start + request.limit, signal, () => onProgress?.(look.scanned - scannedBefore));
      const messages = look.slice(start, start + request.limit);
      const reached = start + messages.length;
      const isLast = look.ended && reached >= look.length;
      return {
        messages,
        next: isLast ? undefined : `${id}:${reached}`,
        scanned: request.selector || request.search ? look.newlyScanned() : messages.length,
        total: look.total,
        incomplete: isLast ? look.incomplete : undefined,
      };
    },

    async load(source, key, { signal } = {}) {
      if (source.kind === 'recent') return watched.get(key);
      const queue = queueOf(source);
      const kept = browsed.get(bodyKey(queue, key));
      if (kept) return kept;
      const isThere = await exists(queue, signal);
      if (isThere === false) return undefined;
      const selector = messageIdSelector([idInKey(key)]);
      const keyOf = keyMaker();
      for await (const message of messaging.browse(queue, { selector, mayNotExist: !isThere, signal })) {
        if (keyOf(message) !== key) continue;
        browsed.set(bodyKey(queue, key), message);
        return message;
      }
      return undefined;
    },

    async watch(destination, listener, { signal } = {}) {
      const reason = whyNotWatch(destination);
      if (reason) throw new JmsError('IllegalStateException', reason);
      const isThere = await exists(destination, signal);
      if (isThere === false) {
        const text = `${formatDestination(destination)} does not exist, and watching would create it. Check the name, or watch ${destination.name}.> to wait for it.`;
        throw new JmsError('InvalidDestinationException', text);
      }
      return watchTopic(messaging, destination, listener, {
        signal,
        mayNotExist: !isThere,
        keep(message) {
          watched.set(String(++last.watched), message);
          return String(last.watched);
        },
      });
    },

    dispose() {
      for (const { look } of looks.values()) look.pause();
      looks.clear();
      browsed.clear();
      watched.clear();
    },
  };
}

/** Waits for the rows from `start` to `end` and for whether more follow, or until a part of them is overdue. */
async function fill(
  look: Look,
  start: number,
  end: number,
  signal: AbortSignal | undefined,
  onProgress: () => void,
): Promise<void> {
  const [since, lengthBefore, scannedBefore] = [performance.now(), look.length, look.scanned];
  while (!look.ended && look.length <= end) {
    // A search that finds nothing is news too, but a jump has none until it lands on its rows.
    const hasNews = look.length > start || (look.length === lengthBefore && look.scanned > scannedBefore);
    if (hasNews && performance.now() - since >= PAGE_MS) return;
    look.readUpTo(end);
    const progress = Promise.withResolvers<void>();
    const listening = look.onDidProgress(progress.resolve);
    try {
      await within(progress.promise, PAGE_MS, signal);
    } catch (error) {
      look.pause();
      throw error;
    } finally {
      listening.dispose();
    }
    if (look.failure) throw look.failure;
    onProgress();
  }
}
