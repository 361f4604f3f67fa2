import { isAdvisory } from '../../jms/destination';
import { isExpired, type Message, payloadSize } from '../../jms/message';
import type { Backlog } from './backlog';
import { costOf, SLICE } from './cursor';
import { placeReader } from './destinations';
import { emit } from './events';
import { asRedelivered, hold, offerAgain, wake } from './holds';
import type { Broker, Consumer, Counters, Reader } from './model';
import { expire } from './settle';
import { RETRY_AFTER_MS } from './store';

// Each consumer walks the backlog with a cursor of its own, so a selector finds its match at any
// depth, and one that finds nothing holds nobody up.

/** ActiveMQ remembers 1024. */
const MAX_GROUPS = 10_000;

/** Hands out what can be handed out, a slice per backlog. */
export function dispatchTurn(broker: Broker): void {
  const backlogs = broker.awake;
  if (backlogs.size > 0) broker.awake = new Set();
  for (const backlog of backlogs) dispatchOrRetry(broker, backlog);
  for (const consumer of broker.finishing) if (hasSeenAll(broker, consumer)) finish(broker, consumer);
}

/** A Java client must have heard of a temporary destination before any message tells it to reply there. */
export function deliverAdvisories(broker: Broker): void {
  broker.journal.flush();
  for (const backlog of broker.awake) {
    if (backlog.readers.some(({ consumer }) => isAdvisory(consumer.destination))) dispatchOrRetry(broker, backlog);
  }
}

function dispatchOrRetry(broker: Broker, backlog: Backlog): void {
  try {
    dispatch(broker, backlog);
  } catch (error) {
    emit(broker, { type: 'store-failed', error: error as Error });
    broker.clock.after(RETRY_AFTER_MS, () => offerAgain(broker, backlog, 0));
  }
}

function dispatch(broker: Broker, backlog: Backlog): void {
  const { readers } = backlog;
  const allowance = Math.max(50, Math.floor(SLICE / readers.length));
  let exclusive: Reader | undefined;
  for (const reader of readers) {
    reader.allowance = allowance;
    if (reader.consumer.browser) browse(broker, reader);
    else if (reader.consumer.exclusive) exclusive ??= reader;
  }

  for (let turn = 0; turn < readers.length && backlog.size > backlog.held.size;) {
    const reader = readers[turn]!;
    const eligible = !reader.consumer.browser && (!exclusive || reader === exclusive);
    if (!eligible || !deliverNext(broker, reader)) {
      turn++;
      if (eligible && reader.allowance <= 0) holdBackLower(readers, reader);
    } else if (!exclusive && readers.length > 1) {
      // The readers before this one have nothing to take, so the search need not begin again.
      readers.splice(turn, 1);
      turn = Math.min(turn, placeReader(reader));
    }
  }
  if (readers.some((reader) => reader.allowance <= 0)) wake(broker, backlog);
}

/** A reader whose slice has run out is not full, so those of lower priority wait for its next. */
function holdBackLower(readers: Reader[], { consumer }: Reader): void {
  for (const other of readers) if (other.consumer.priority < consumer.priority) other.allowance = 0;
}

function hasRoom(consumer: Consumer): boolean {
  if (consumer.client.link.congested) return false;
  return consumer.prefetch > 0 ? consumer.buffered < consumer.prefetch : consumer.pull !== undefined;
}

function deliverNext(broker: Broker, reader: Reader): boolean {
  const { consumer, backlog, cursor } = reader;
  // A topic's subscriber had its selector applied when the message was published.
  const selector = consumer.subscription ? undefined : consumer.selector;
  while (hasRoom(consumer) && reader.allowance > 0) {
    const key = cursor.next();
    if (key === undefined) return false;
    reader.allowance -= 0.125;
    if (backlog.held.has(key)) continue;

    const seen = selector ? backlog.loadHead(key)?.message : backlog.load(key);
    if (!seen) continue;
    reader.allowance -= costOf(payloadSize(seen));
    if (expireIfDue(broker, backlog, key, seen)) continue;
    if (selector && !selector.matches(asRedelivered(backlog, key, seen))) continue;
    if (belongsToAnother(reader, seen)) continue;

    const message = selector ? backlog.load(key)! : seen;
    if (!broker.gates.dispatch(reader, key, message)) {
      cursor.rewindTo(key);
      return false;
    }
    deliver(broker, reader, key, message);
    return true;
  }
  return false;
}

function expireIfDue(broker: Broker, backlog: Backlog, key: number, message: Message): boolean {
  if (message.expiration === 0 || !isExpired(message, broker.clock.now())) return false;
  if (!backlog.held.has(key)) expire(broker, hold(broker, backlog, key, message));
  return true;
}

function deliver(broker: Broker, reader: Reader, key: number, message: Message): void {
  const { consumer, backlog } = reader;
  const opensGroup = message.groupId !== null && !consumer.subscription && claimGroup(broker, reader, key, message);
  const { portions } = broker;
  if (consumer.dispatched % (2 * portions.bundle.longest) === 0)
    consumer.deliveries.compact(consumer.buffered, portions);
  const delivery = hold(broker, backlog, key, message, consumer);
  const { redeliveries } = asRedelivered(backlog, key, message);
  consumer.dispatched++;
  if (delivery.counters) countDispatch(delivery.counters, delivery.since - message.brokerInTime);
  if (consumer.pull) endPull(broker, consumer);
  consumer.outlet.deliver(message, key, redeliveries, opensGroup);
  emit(broker, { type: 'dispatched', delivery, message, redeliveries });
}

function countDispatch(counters: Counters, waitedMs: number): void {
  const { waited } = counters;
  counters.dispatched++;
  waited.total += waitedMs;
  waited.min = Math.min(waited.min, waitedMs);
  waited.max = Math.max(waited.max, waitedMs);
}

/** As in ActiveMQ, JMSXGroupSeq 1 starts a group afresh, for whoever's turn it is. */
function belongsToAnother(reader: Reader, { groupId, groupSequence }: Message): boolean {
  if (groupId === null || groupSequence === 1) return false;
  return (reader.backlog.groups?.get(groupId) ?? reader) !== reader;
}

/** Returns whether the group is new to this reader. */
function claimGroup(broker: Broker, reader: Reader, key: number, { groupId, groupSequence }: Message): boolean {
  const { backlog } = reader;
  const groups = (backlog.groups ??= new Map<string, Reader>());
  const owner = groups.get(groupId!);
  // Deleting first keeps the map in order of last use.
  const forget = (id: string): void => {
    const former = groups.get(id);
    if (former) former.groups--;
    groups.delete(id);
  };
  forget(groupId!);
  if (groupSequence < 0) {
    offerAgain(broker, backlog, key + 1);
  } else {
    groups.set(groupId!, reader);
    reader.groups++;
  }

  const forgetting = groups.size > MAX_GROUPS;
  if (forgetting) for (const id of [...groups.keys()].slice(0, MAX_GROUPS / 2)) forget(id);
  // Readers have passed over messages that may now be theirs.
  if (forgetting || (owner && owner !== reader)) offerAgain(broker, backlog, 0);
  return owner !== reader || groupSequence === 1;
}

/** As in ActiveMQ, a browser lists what consumers hold, but not what an open transaction has acknowledged. */
function browse(broker: Broker, reader: Reader): void {
  const { consumer, backlog, cursor } = reader;
  while (hasRoom(consumer) && reader.allowance > 0 && cursor.after < reader.upTo) {
    const key = cursor.next();
    if (key === undefined || key > reader.upTo) return;
    const stored = backlog.held.get(key)?.transaction ? undefined : backlog.load(key);
    reader.allowance -= costOf(stored ? payloadSize(stored) : 0);
    if (!stored || expireIfDue(broker, backlog, key, stored)) continue;
    const message = asRedelivered(backlog, key, stored);
    if (consumer.selector && !consumer.selector.matches(message)) continue;
    consumer.buffered++;
    if (consumer.pull) endPull(broker, consumer);
    consumer.outlet.deliver(message, key, message.redeliveries, false);
  }
}

function hasSeenAll(broker: Broker, consumer: Consumer): boolean {
  if (consumer.client.link.congested) return false;
  if (consumer.browser) return consumer.readers.every(({ cursor, upTo }) => cursor.after >= upTo);
  return consumer.readers.every(({ backlog, allowance }) => allowance > 0 || !broker.awake.has(backlog));
}

export function finish(broker: Broker, consumer: Consumer): void {
  endPull(broker, consumer);
  consumer.outlet.finish();
}

export function endPull(broker: Broker, consumer: Consumer): void {
  consumer.pull?.cancelTimer?.();
  consumer.pull = undefined;
  broker.finishing.delete(consumer);
}
