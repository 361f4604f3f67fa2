import type { BrowsePage, BrowseRequest, MessageSource } from '../../../jms/browsing';
import { type Destination, formatDestination, isComposite, isTopic, isWildcard } from '../../../jms/destination';
import { JmsError } from '../../../jms/errors';
import type { Count } from '../../../jms/overview';
import { messageIdSelector } from '../../../jms/selector/build';
import type { CallOptions } from '../../endpoint';
import type { Disposable } from '../../events';
import { artemisNumberIn } from '../../messaging/artemis-origins';
import type { Messaging } from '../../messaging/messaging';
import { within } from '../../messaging/waiting';
import type { Browsing } from '../browsing';
import { MessageCache } from './message-cache';
import { idInKey, keyMaker, BrowsedList } from './browsed-list';
import { watchTopic } from './watch';

/** What browsing asks of the connection's management. Each returns undefined if the answer is unknown. */
export interface QueueLookup {
  /** A fresh count of a queue's pending messages, which shows whether a browse was cut short. */
  count?(queue: Destination, options: CallOptions): Promise<Count>;
  /** ActiveMQ creates any destination that is subscribed to, so one that is known not to exist is not browsed. */
  exists?(destination: Destination, options: CallOptions): Promise<boolean | undefined>;
}

const CACHED_LISTS = 16;
/** A slow scan returns a partial page this often. */
const PAGE_MS = 500;

const ONLY_QUEUES: Record<Exclude<MessageSource['kind'], 'queue'>, string> = {
  durable: "A durable subscription's backlog can be seen only through Jolokia: attaching to it would consume it.",
  subscriber: 'Only the embedded broker shows what waits for a subscriber.',
  scheduled: 'Scheduled messages can be browsed only on the embedded broker.',
  recent: 'Only the embedded broker keeps recent messages. Watch a topic to see what is sent from now on.',
  transaction: "Only the embedded broker shows a transaction's uncommitted messages.",
};

export function createBrowsingOverMessaging(messaging: Messaging, lookup: QueueLookup = {}): Browsing & Disposable {
  const lists = new Map<string, { queryKey: string; list: BrowsedList }>();
  const browsed = new MessageCache();
  const watched = new MessageCache();
  const last = { list: 0, watched: 0 };

  const whyNot: Browsing['whyNot'] = (kind) => (kind === 'queue' ? messaging.whyNot('browse') : ONLY_QUEUES[kind]);
  const whyNotWatch: Browsing['whyNotWatch'] = (destination) =>
    isTopic(destination) ? undefined : 'Watching a queue would consume its messages, except on the embedded broker.';
  const bodyKey = (queue: Destination, key: string): string => `${formatDestination(queue)}\n${key}`;

  function queueOf(source: MessageSource): Destination {
    const reason = whyNot(source.kind);
    if (reason || source.kind !== 'queue') throw new JmsError('IllegalStateException', reason ?? '');
    return source.destination;
  }

  /** Whether the destination exists, or undefined if that is unknown. */
  async function exists(destination: Destination, signal: AbortSignal | undefined): Promise<boolean | undefined> {
    if (isWildcard(destination) || isComposite(destination)) return true;
    return lookup.exists?.(destination, { signal }).catch(() => undefined);
  }

  /** Finds the cached list that the request continues, if there is one, and the row to start at. */
  function findList({ cursor, skip }: BrowseRequest, queryKey: string): { id?: string; start: number } {
    if (cursor !== undefined) {
      const [id = '', row] = cursor.split(':');
      const known = lists.get(id);
      if (known?.queryKey === queryKey && known.list.reaches(Number(row))) return { id, start: Number(row) };
      // Starting again and counting rows could skip messages, if the head of the queue has been consumed since.
      throw new JmsError('IllegalStateException', 'This part of the list is no longer cached. Refresh it.');
    }
    if (skip === undefined) return { start: 0 };
    const [id, latest] = [...lists].findLast(([, each]) => each.queryKey === queryKey) ?? [];
    return { id: latest?.list.reaches(skip) ? id : undefined, start: skip };
  }

  function begin(
    queue: Destination,
    { selector, search }: BrowseRequest,
    queryKey: string,
    mayNotExist: boolean,
  ): string {
    const list = new BrowsedList(messaging, {
      queue,
      mayNotExist,
      selector,
      search,
      count: async (signal) => lookup.count?.(queue, { signal }).catch(() => undefined),
      onMatch: (key, message) => browsed.set(bodyKey(queue, key), message),
    });
    lists.set(String(++last.list), { queryKey, list });
    return String(last.list);
  }

  /** Marks a list as recently used, and evicts the oldest. An evicted list closes its browser once it is idle. */
  function use(id: string): BrowsedList {
    const entry = lists.get(id)!;
    lists.delete(id);
    lists.set(id, entry);
    if (lists.size > CACHED_LISTS) lists.delete(lists.keys().next().value!);
    return entry.list;
  }

  return {
    whyNot,
    whyNotWatch,
    loadsByBrowsing: true,

    async page(request, { onProgress, signal } = {}): Promise<BrowsePage> {
      const queue = queueOf(request.source);
      const queryKey = JSON.stringify([formatDestination(queue), request.selector || '', request.search || '']);
      const { id: known, start } = findList(request, queryKey);
      const isThere = known ? true : await exists(queue, signal);
      if (isThere === false) return { messages: [], next: undefined, scanned: 0, total: 0 };
      const id = known && lists.has(known) ? known : begin(queue, request, queryKey, !isThere);
      const list = use(id);
      const scannedBefore = list.scanned;
      await fill(list, start, start + request.limit, signal, () => onProgress?.(list.scanned - scannedBefore));
      const messages = list.slice(start, start + request.limit);
      const reached = start + messages.length;
      const isLast = list.ended && reached >= list.length;
      return {
        messages,
        next: isLast ? undefined : `${id}:${reached}`,
        scanned: request.selector || request.search ? list.newlyScanned() : messages.length,
        total: list.total,
        incomplete: isLast ? list.incomplete : undefined,
      };
    },

    async load(source, key, { signal } = {}) {
      if (source.kind === 'recent') return watched.get(key);
      const queue = queueOf(source);
      const kept = browsed.get(bodyKey(queue, key));
      if (kept) return kept;
      const isThere = await exists(queue, signal);
      if (isThere === false) return undefined;
      const selector = artemisNumberIn(idInKey(key)) === undefined ? messageIdSelector([idInKey(key)]) : undefined;
      const keyOf = keyMaker();
      for await (const message of messaging.browse(queue, { selector, mayNotExist: !isThere, signal })) {
        if (keyOf(message) !== key) continue;
        browsed.set(bodyKey(queue, key), message);
        return message;
      }
      return undefined;
    },

    async watch(destination, listener, { signal, onMessage } = {}) {
      const reason = whyNotWatch(destination);
      if (reason) throw new JmsError('IllegalStateException', reason);
      const isThere = await exists(destination, signal);
      if (isThere === false) {
        const text = `${formatDestination(destination)} does not exist, and watching would create it. Check the name, or watch ${destination.name}.> to wait for it.`;
        throw new JmsError('InvalidDestinationException', text);
      }
      return watchTopic(messaging, destination, listener, {
        signal,
        onMessage,
        mayNotExist: !isThere,
        keep(message) {
          watched.set(String(++last.watched), message);
          return String(last.watched);
        },
      });
    },

    dispose() {
      for (const { list } of lists.values()) list.pause();
      lists.clear();
      browsed.clear();
      watched.clear();
    },
  };
}

/** Waits for the rows from `start` to `end` and for whether more follow, or until a partial page is due. */
async function fill(
  list: BrowsedList,
  start: number,
  end: number,
  signal: AbortSignal | undefined,
  onProgress: () => void,
): Promise<void> {
  const [since, lengthBefore, scannedBefore] = [performance.now(), list.length, list.scanned];
  while (!list.ended && list.length <= end) {
    // A search reports progress even without matches, but a jump has nothing to report until it reaches its rows.
    const hasProgress = list.length > start || (list.length === lengthBefore && list.scanned > scannedBefore);
    if (hasProgress && performance.now() - since >= PAGE_MS) return;
    list.readUpTo(end);
    const progress = Promise.withResolvers<void>();
    const listening = list.onDidProgress(progress.resolve);
    try {
      await within(progress.promise, PAGE_MS, signal);
    } catch (error) {
      list.pause();
      throw error;
    } finally {
      listening.dispose();
    }
    if (list.failure) throw list.failure;
    onProgress();
  }
}
