import type { BacklogId, ListedMessage } from '../../jms/broker-state';
import type { BrowsePage, BrowseRequest, MessageSource } from '../../jms/browsing';
import { Slice } from '../../jms/clock';
import { formatDestination, isTopic } from '../../jms/destination';
import { JmsError, noSuchDurable } from '../../jms/errors';
import { type Message, payloadSize } from '../../jms/message';
import { privateKey, publicKey } from '../../jms/public-keys';
import { searchFor } from '../../jms/search';
import { compileSelector } from '../../jms/selector';
import { type MessageSummary, summarize } from '../../jms/summary';
import type { Broker } from '../core';
import type { Recent } from '../services/recent';

const LARGEST_PAGE = 1000;
/** Each page costs a round trip, so it is mostly the time that ends a search's slice. */
const SCANNED_A_PAGE = 5000;

/** The number of messages in a source. Throws for a topic, and for a durable subscription that does not exist. */
export function sizeOf(broker: Broker, source: BacklogId): number {
  if (source.kind === 'queue' && isTopic(source.destination)) {
    throw new JmsError('InvalidDestinationException', `${formatDestination(source.destination)} is not a queue.`);
  }
  const backlog = broker.inspect.backlog(source);
  if (!backlog && source.kind === 'durable') throw noSuchDurable(source);
  return backlog?.size ?? 0;
}

/** Throws unless messages can be removed from this source. */
export function changeable(broker: Broker, source: MessageSource): BacklogId {
  if (source.kind === 'recent' || source.kind === 'transaction') {
    throw new JmsError('IllegalStateException', 'Recent and uncommitted messages cannot be removed.');
  }
  sizeOf(broker, source);
  return source;
}

export function loadMessage(broker: Broker, recent: Recent, source: MessageSource, text: string): Message | undefined {
  const key = privateKey(broker.id, text);
  if (source.kind === 'recent') return recent.of(source.destination).find((entry) => entry.key === key)?.message;
  return key === undefined ? undefined : broker.inspect.load({ backlog: source, key });
}

/** Does at most a slice of work, so that a search through a million messages does not block other clients. */
export function browse(broker: Broker, recent: Recent, request: BrowseRequest): BrowsePage {
  const { source, cursor, skip } = request;
  const selector = compileSelector(request.selector ?? '');
  const found = request.search ? searchFor(request.search) : undefined;
  const after = cursor === undefined ? undefined : privateKey(broker.id, cursor);
  if (cursor !== undefined && after === undefined) {
    throw new JmsError('IllegalStateException', 'The broker was restarted since this list began.');
  }
  // As in ActiveMQ, browsing is what makes an overdue message expire.
  if (after === undefined && (source.kind === 'queue' || source.kind === 'durable')) broker.admin.expireOverdue(source);
  const total = source.kind === 'recent' ? recent.of(source.destination).length : sizeOf(broker, source);
  const rows =
    source.kind === 'recent'
      ? recentRows(recent, source, after, skip)
      : broker.inspect.messages(source, { after, skip });

  const messages: MessageSummary[] = [];
  const slice = new Slice(broker.clock, SCANNED_A_PAGE);
  let scanned = 0;
  let next: string | undefined;
  for (const row of rows) {
    if (next) return { messages, next, scanned, total };
    const { head, bodyBytes } = row;
    const key = (): string => publicKey(broker.id, row.key);
    const whole = (): Message =>
      (head.content?.length ?? 0) === bodyBytes ? head : loadMessage(broker, recent, source, key())!;
    const standing = { heldBy: row.heldBy, due: source.kind === 'scheduled' ? row.deadline : undefined };
    scanned++;
    if ((selector?.matches(head) ?? true) && (found?.(whole(), standing) ?? true)) {
      messages.push({
        ...summarize(head, key(), bodyBytes),
        ...(source.kind !== 'recent' && { onDisk: row.stored, ...standing }),
      });
    }
    const spent = slice.spend(found ? bodyBytes * 4 : payloadSize(head));
    if (spent || messages.length >= Math.min(request.limit, LARGEST_PAGE)) next = key();
  }
  return { messages, next: undefined, scanned, total };
}

function recentRows(recent: Recent, source: MessageSource & { kind: 'recent' }, after = 0, skip = 0): ListedMessage[] {
  const entries = recent.of(source.destination).filter(({ key }) => key > after);
  return entries.slice(skip).map(({ key, message }) => ({
    key,
    head: message,
    bodyBytes: message.content?.length ?? 0,
    deadline: 0,
    stored: false,
    heldBy: undefined,
  }));
}
