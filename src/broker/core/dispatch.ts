import type { DispatchRule } from '../../jms/broker-state';
import { costOf, SLICE_MESSAGES, SLICE_MS } from '../../jms/clock';
import { isAdvisory } from '../../jms/destination';
import { priorityOf } from '../../jms/dispatch-policy';
import { isExpired, type Message, payloadSize } from '../../jms/message';
import { emit, emitStoreFailure, passesGates } from './events';
import { assignGroup, belongsToAnother, isNotedForAnother, noteGroup } from './groups';
import { markInFlight, offerAgain, requestDispatch } from './in-flight';
import { isShared } from './lookup';
import type { Backlog, BrokerState, ConsumerState, Reader } from './model';
import type { Page } from './page';
import { enforcePendingLimit } from './pending-limit';
import { exclusiveReader, placeReader } from './readers';
import { deadLetter } from './removal';
import { RETRY_AFTER_MS } from './store';

// Each consumer walks the backlog with a cursor of its own, so a consumer that finds nothing does not block the others,
// and a selector finds its match at any depth unless the policy has a page size.

/** Dispatches from each backlog that asked for it, until the turn's time is used up. */
export function dispatchTurn(broker: BrokerState): void {
  const backlogs = broker.toDispatch;
  const endsAt = broker.clock.now() + SLICE_MS;
  if (backlogs.size > 0) broker.toDispatch = new Set();
  let late: Backlog[] | undefined;
  for (const backlog of backlogs) {
    if (late) late.push(backlog);
    else if (!dispatchOrRetry(broker, backlog, endsAt)) late = [];
  }
  if (late?.length) {
    // These go first in the next turn.
    broker.toDispatch = new Set([...late, ...broker.toDispatch]);
    for (const backlog of late) postpone(broker, backlog);
  }
  for (const consumer of broker.ending) if (hasSeenAll(broker, consumer)) end(broker, consumer);
}

/** A Java client must have heard of a temporary destination before any message tells it to reply there. */
export function dispatchAdvisories(broker: BrokerState): void {
  broker.journal.flush();
  for (const backlog of broker.toDispatch) {
    const advisory = backlog.readers.some(({ consumer }) => isAdvisory(consumer.info.destination));
    if (advisory) dispatchOrRetry(broker, backlog, Infinity);
  }
}

/** Returns whether the turn has time left. */
function dispatchOrRetry(broker: BrokerState, backlog: Backlog, endsAt: number): boolean {
  try {
    dispatch(broker, backlog, endsAt);
  } catch (error) {
    emitStoreFailure(broker, error);
    broker.clock.after(RETRY_AFTER_MS, () => offerAgain(broker, backlog, 0));
  }
  return broker.clock.now() <= endsAt;
}

function postpone(broker: BrokerState, backlog: Backlog): void {
  for (const reader of backlog.readers) reader.allowance = 0;
  requestDispatch(broker, backlog);
}

function dispatch(broker: BrokerState, backlog: Backlog, endsAt: number): void {
  const { readers } = backlog;
  // An allowance is the work that a reader may do in this turn, counted in small messages read.
  const allowance = Math.max(50, Math.floor(SLICE_MESSAGES / readers.length));
  const exclusive = exclusiveReader(backlog);
  for (const reader of readers) {
    reader.allowance = allowance;
    if (reader.consumer.info.browser) browse(broker, reader, endsAt);
  }

  for (let turn = 0; turn < readers.length && backlog.size > backlog.inFlight.size;) {
    const reader = readers[turn]!;
    const { browser, priority } = reader.consumer.info;
    const eligible = !browser && !turnRule(reader, exclusive);
    const delivered = eligible && deliverNext(broker, reader, endsAt);
    const outOfTime = eligible && reader.allowance === OUT_OF_TIME;
    const { roundRobin } = reader.policy;
    if (((delivered && roundRobin) || outOfTime) && !exclusive && readers.length > 1) {
      // The readers before this one have nothing to take, so the search need not begin again.
      readers.splice(turn, 1);
      turn = Math.min(turn, placeReader(reader));
    }
    if (outOfTime) return postpone(broker, backlog);
    if (delivered) continue;
    turn++;
    // A reader whose allowance has run out is not full, so those that get only its overflow wait for its next turn.
    if (!eligible || reader.allowance > 0) continue;
    for (const other of readers) if (!roundRobin || other.consumer.info.priority < priority) other.allowance = 0;
  }
  for (const reader of readers) {
    if (reader.allowance <= 0) requestDispatch(broker, backlog);
    if (reader.consumer.pendingLimit !== Infinity) enforcePendingLimit(broker, reader);
  }
}

/** The allowance of a reader whose selector has used up the turn's time. */
const OUT_OF_TIME = -Infinity;

// Every rule that keeps a message from a consumer is in the page or in one of the next three functions, which return
// the rule that refuses. Dispatch and `refusingRule` both call them, so the debugger's explanation is the dispatcher's own decision.

/** Whether the reader takes part in the backlog's turns. */
function turnRule(reader: Reader, exclusive: Reader | undefined): DispatchRule | undefined {
  if (!exclusive || reader === exclusive) return undefined;
  return exclusive.consumer.info.exclusive || reader.policy.allExclusive ? 'exclusive-consumer' : undefined;
}

/** Whether the consumer can take any message now. */
function roomRule({ limits }: BrokerState, consumer: ConsumerState): DispatchRule | undefined {
  if (consumer.stoppedAt !== undefined) return 'stopped';
  if (consumer.connection.transport.congested) return 'congested';
  if (consumer.deliveries.size >= limits.unacknowledged) return 'unacknowledged-limit';
  if (consumer.credit > 0 || consumer.pull !== undefined) return undefined;
  return consumer.prefetch === 0 ? 'no-pull' : 'prefetch-full';
}

/** Whether this message is one for the reader. It is `selected` if the selector is known to match. */
function messageRule(reader: Reader, key: number, head: Message, selected = false): DispatchRule | undefined {
  const { consumer, backlog } = reader;
  if (consumer.selector && !selected && !selects(consumer, backlog.asRedelivered(key, head))) return 'selector';
  return belongsToAnother(reader, head) ? 'message-group' : undefined;
}

/** The rule that keeps this message from the reader. Of several, it is the one that would last longest. */
export function refusingRule(
  broker: BrokerState,
  reader: Reader,
  key: number,
  head: Message,
): DispatchRule | undefined {
  const forMessage = messageRule(reader, key, head);
  if (forMessage === 'selector') return forMessage;
  const rule = turnRule(reader, exclusiveReader(reader.backlog)) ?? forMessage ?? roomRule(broker, reader.consumer);
  return rule ?? (pageOf(reader)?.excludes(key, priorityOf(head), reader.cursor.prioritized) ? 'page-full' : undefined);
}

function pageOf({ policy, backlog }: Reader): Page | undefined {
  return policy.pageSize === undefined ? undefined : backlog.page;
}

/** Whether the consumer's selector takes the message. That of a subscriber was applied when the message was published. */
export function selects({ selector }: ConsumerState, message: Message): boolean {
  return !selector || selector.matches(message);
}

/** Call it after a selector has run, which can take any length of time. */
function checkTime(broker: BrokerState, reader: Reader, endsAt: number): void {
  if (broker.clock.now() > endsAt) reader.allowance = OUT_OF_TIME;
}

/** What the reader's filter knows of the key that its cursor has just handed out. This also charges for the filter's work. */
function verdictOfFilter(broker: BrokerState, reader: Reader, endsAt: number): boolean | undefined {
  const { filter } = reader;
  if (!filter) return undefined;
  reader.allowance -= filter.cost;
  filter.cost = 0;
  checkTime(broker, reader, endsAt);
  return filter.verdict;
}

function deliverNext(broker: BrokerState, reader: Reader, endsAt: number): boolean {
  const { consumer, backlog, cursor } = reader;
  const selecting = consumer.selector !== undefined;
  const page = pageOf(reader);
  while (!roomRule(broker, consumer) && reader.allowance > 0) {
    const key = cursor.next();
    if (key === undefined) {
      page?.endBatch();
      return false;
    }
    const verdict = verdictOfFilter(broker, reader, endsAt);
    // Passing over a key costs far less than reading its message.
    reader.allowance -= 0.125;
    if (verdict === false || backlog.inFlight.has(key) || isNotedForAnother(reader, key)) continue;

    const doubtful = selecting && verdict === undefined;
    const head = doubtful ? backlog.loadHead(key)?.message : backlog.load(key);
    if (!head) continue;
    reader.allowance -= costOf(payloadSize(head));
    if (expireIfDue(broker, reader, key, head)) continue;
    if (page && !page.admit(key, priorityOf(head), cursor.prioritized)) {
      cursor.putBack(key);
      return false;
    }
    const refused = messageRule(reader, key, head, verdict);
    if (doubtful) checkTime(broker, reader, endsAt);
    if (refused === 'message-group') noteGroup(backlog, key, head);
    if (refused) continue;

    const message = doubtful ? backlog.load(key)! : head;
    const ref = { backlog: backlog.id, key };
    if (!passesGates(broker, (gate) => gate.dispatch?.(consumer.info, ref, message))) {
      cursor.putBack(key);
      return false;
    }
    deliver(broker, reader, key, message);
    return true;
  }
  return false;
}

/** What it costs to write a dead letter, in small messages read. */
export const EXPIRY_COST = 4;

function expireIfDue(broker: BrokerState, reader: Reader, key: number, message: Message): boolean {
  if (message.expiration === 0 || !isExpired(message, broker.clock.now())) return false;
  reader.allowance -= EXPIRY_COST;
  if (!reader.backlog.inFlight.has(key)) deadLetter(broker, markInFlight(broker, reader.backlog, key, message));
  return true;
}

function deliver(broker: BrokerState, reader: Reader, key: number, message: Message): void {
  const { consumer, backlog } = reader;
  const opensGroup =
    message.groupId !== null &&
    (!consumer.subscription || isShared(consumer.subscription)) &&
    assignGroup(broker, reader, key, message);
  const { info, counters } = markInFlight(broker, backlog, key, message, consumer);
  const redeliveries = message.redeliveries + info.requeues;
  consumer.dispatched++;
  if (counters) {
    const waited = info.since - message.brokerInTime;
    counters.dispatched++;
    counters.totalWait += waited;
    counters.shortestWait = Math.min(counters.shortestWait, waited);
    counters.longestWait = Math.max(counters.longestWait, waited);
  }
  handOver(broker, consumer, message, key, redeliveries, opensGroup, info.since);
  emit(broker, { type: 'dispatched', delivery: info, message, redeliveries });
}

function handOver(
  broker: BrokerState,
  consumer: ConsumerState,
  message: Message,
  key: number,
  redeliveries: number,
  opensGroup: boolean,
  now: number,
): void {
  if (consumer.pull) cancelPull(broker, consumer);
  const bytes = consumer.listener.onMessage(message, key, redeliveries, opensGroup, now);
  consumer.credit -= consumer.prefetch === undefined ? (bytes ?? 0) : 1;
}

/** As in ActiveMQ Classic, a browser usually lists messages that are in flight, but not those that an open transaction has acknowledged. */
function browse(broker: BrokerState, reader: Reader, endsAt: number): void {
  const { consumer, backlog, cursor } = reader;
  while (!roomRule(broker, consumer) && reader.allowance > 0 && consumer.browseLeft > 0) {
    const key = cursor.next();
    if (key === undefined) return;
    if (verdictOfFilter(broker, reader, endsAt) === false) continue;
    const held = backlog.inFlight.get(key);
    const stored = held && (held.transaction || reader.policy.browsesOnlyWaiting) ? undefined : backlog.load(key);
    reader.allowance -= costOf(stored ? payloadSize(stored) : 0);
    if (!stored || expireIfDue(broker, reader, key, stored)) continue;
    const message = backlog.asRedelivered(key, stored);
    const selected = selects(consumer, message);
    if (consumer.selector) checkTime(broker, reader, endsAt);
    if (!selected) continue;
    consumer.browseLeft--;
    handOver(broker, consumer, message, key, message.redeliveries, false, broker.clock.now());
  }
}

function hasSeenAll(broker: BrokerState, { connection, info, readers, browseLeft }: ConsumerState): boolean {
  if (connection.transport.congested) return false;
  if (info.browser) return browseLeft === 0 || readers.every(({ cursor }) => cursor.atEnd);
  return readers.every(({ backlog, allowance }) => allowance > 0 || !broker.toDispatch.has(backlog));
}

/** Tells the consumer that its browse is complete, or that its pull found nothing. */
export function end(broker: BrokerState, consumer: ConsumerState): void {
  cancelPull(broker, consumer);
  consumer.listener.onEnd();
}

export function cancelPull(broker: BrokerState, consumer: ConsumerState): void {
  consumer.pull?.cancelTimer?.();
  consumer.pull = undefined;
  broker.ending.delete(consumer);
}
