import type { BrowsePage, BrowseRequest, MessageSource } from '../../jms/browsing';
import { formatDestination } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { type Message, payloadSize } from '../../jms/message';
import { searchFor } from '../../jms/search';
import { compileSelector } from '../../jms/selector';
import { type MessageSummary, summarize } from '../../jms/summary';
import type { Backlog } from '../core/backlog';
import { costOf, Cursor, SLICE } from '../core/cursor';
import { findDestination } from '../core/destinations';
import { sweep } from '../core/expiry';
import { asRedelivered } from '../core/holds';
import type { Broker } from '../core/model';
import { findDurable } from '../core/subscriptions';
import type { Recent } from '../services/recent';
import { privateKey, publicKey } from './keys';

const LARGEST_PAGE = 1000;

type BacklogSource = Exclude<MessageSource, { kind: 'recent' }>;

export function backlogOf(broker: Broker, source: MessageSource): Backlog | undefined {
  switch (source.kind) {
    case 'queue': {
      const state = findDestination(broker, source.destination);
      if (!state || state.backlog) return state?.backlog;
      throw new JmsError('InvalidDestinationException', `${formatDestination(source.destination)} is not a queue.`);
    }
    case 'durable':
      return findDurable(broker, source).backlog;
    case 'subscriber':
      return broker.clients.get(source.connectionId)?.consumers.get(source.consumerId)?.subscription?.backlog;
    case 'scheduled':
      return broker.scheduled;
    case 'transaction':
      return broker.transactions.get(source.id)?.sends;
    case 'recent':
      return undefined;
  }
}

export function changeableBacklog(broker: Broker, source: MessageSource): Backlog | undefined {
  if (source.kind !== 'recent' && source.kind !== 'transaction') return backlogOf(broker, source);
  throw new JmsError('IllegalStateException', 'Recent and uncommitted messages cannot be removed.');
}

export function loadMessage(broker: Broker, recent: Recent, source: MessageSource, text: string): Message | undefined {
  const backlog = backlogOf(broker, source);
  const key = privateKey(broker, backlog, text);
  if (source.kind === 'recent') return recent.of(source.destination).find((entry) => entry.key === key)?.message;
  const message = key === undefined ? undefined : backlog?.load(key);
  return message && asRedelivered(backlog!, key!, message);
}

/** Does at most a slice of work, so that a search through a million messages holds nobody up. */
export function browse(broker: Broker, recent: Recent, request: BrowseRequest): BrowsePage {
  const { source } = request;
  const selector = compileSelector(request.selector ?? '');
  const found = request.search ? searchFor(request.search) : undefined;
  broker.journal.flush();
  const list =
    source.kind === 'recent' ? recentList(broker, recent, source, request) : backlogList(broker, source, request);

  const messages: MessageSummary[] = [];
  let scanned = 0;
  let allowance = SLICE;
  for (const row of list.rows) {
    scanned++;
    allowance -= costOf(found ? row.bodyBytes * 4 : payloadSize(row.head));
    if ((selector?.matches(row.head) ?? true) && (found?.(row.whole()) ?? true)) messages.push(row.summary());
    if (messages.length >= Math.min(request.limit, LARGEST_PAGE) || allowance <= 0) {
      const next = list.rows.next().done ? undefined : row.key;
      return { messages, next, scanned, total: list.total };
    }
  }
  return { messages, next: undefined, scanned, total: list.total };
}

interface List {
  total: number;
  rows: Generator<{ key: string; head: Message; bodyBytes: number; whole(): Message; summary(): MessageSummary }>;
}

function backlogList(broker: Broker, source: BacklogSource, { cursor: from, skip }: BrowseRequest): List {
  const backlog = backlogOf(broker, source);
  if (backlog && from === undefined && (source.kind === 'queue' || source.kind === 'durable')) {
    // As in ActiveMQ, looking is what makes an overdue message expire.
    sweep(broker, backlog);
    broker.journal.flush();
  }
  function* rows(): List['rows'] {
    if (!backlog) return;
    const cursor = new Cursor(
      backlog,
      from === undefined ? (skip ? backlog.keyAt(skip) : 0) : resume(broker, backlog, from),
    );
    let passing = from === undefined ? 0 : (skip ?? 0);
    for (let next = cursor.next(); next !== undefined; next = cursor.next()) {
      const key = next;
      const stored = backlog.loadHead(key);
      if (!stored || passing-- > 0) continue;
      const { bodyBytes, deadline } = stored;
      const head = asRedelivered(backlog, key, stored.message);
      const name = publicKey(broker, backlog, key);
      const summary = (): MessageSummary => ({
        ...summarize(head, name, bodyBytes),
        onDisk: backlog.stores(head),
        heldBy: holderOf(backlog, key),
        due: source.kind === 'scheduled' ? deadline : undefined,
      });
      const whole = (): Message => ((head.content?.length ?? 0) === bodyBytes ? head : backlog.load(key)!);
      yield { key: name, head, bodyBytes, whole, summary };
    }
  }
  return { total: backlog?.size ?? 0, rows: rows() };
}

function holderOf(backlog: Backlog, key: number): string | undefined {
  const delivery = backlog.held.get(key);
  return delivery?.consumer?.client.clientId ?? delivery?.transaction?.id;
}

function recentList(
  broker: Broker,
  recent: Recent,
  source: MessageSource & { kind: 'recent' },
  request: BrowseRequest,
): List {
  const all = recent.of(source.destination);
  const after = request.cursor === undefined ? 0 : resume(broker, undefined, request.cursor);
  function* rows(): List['rows'] {
    for (const { key, message } of all.filter((entry) => entry.key > after).slice(request.skip)) {
      const name = publicKey(broker, undefined, key);
      const bodyBytes = message.content?.length ?? 0;
      yield { key: name, head: message, bodyBytes, whole: () => message, summary: () => summarize(message, name) };
    }
  }
  return { total: all.length, rows: rows() };
}

function resume(broker: Broker, backlog: Backlog | undefined, cursor: string): number {
  const key = privateKey(broker, backlog, cursor);
  if (key !== undefined) return key;
  throw new JmsError('IllegalStateException', 'The broker was restarted or the queue replaced since this list began.');
}
