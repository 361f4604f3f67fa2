import { SLICE_MESSAGES } from '../../jms/clock';
import { type PendingLimit, PRIORITIES } from '../../jms/dispatch-policy';
import { decodeProperties } from '../../jms/properties';
import { formatNumber } from '../../jms/wording';
import { markInFlight, requestDispatch } from './in-flight';
import type { BrokerState, ConsumerState, Reader } from './model';
import { discard, drop } from './removal';

// A subscriber that is not durable, and whose prefetch is full, can lose the messages that wait for it.

/** Each arrival compares up to a slice of messages, so a turn takes fewer of them. */
const SUPERSEDED_PER_TURN = 100;

/** How many messages may wait for this consumer, or Infinity. */
export function pendingLimitOf({ policy, prefetch, subscription, ownPendingLimit }: ConsumerState): number {
  const limit = policy.pendingLimit?.limit;
  if (!limit || subscription?.backlog.id.kind !== 'subscriber') return Infinity;
  const most =
    'messages' in limit ? limit.messages : prefetch === undefined ? -1 : Math.trunc(prefetch * limit.timesPrefetch);
  return Math.min(most < 0 ? Infinity : most, ownPendingLimit > 0 ? ownPendingLimit : Infinity);
}

/** Discards a slice of what waits beyond the limit. While the consumer has credit, it is the broker that is behind. */
export function enforcePendingLimit(broker: BrokerState, reader: Reader): void {
  const { consumer, backlog } = reader;
  const excess = (): number => backlog.size - backlog.inFlight.size - consumer.pendingLimit;
  if (consumer.credit > 0 || consumer.pull || excess() <= 0) return;
  const { evict, source } = consumer.policy.pendingLimit!;
  const cause = `its subscriber's prefetch was full, and ${source} lets only ${formatNumber(consumer.pendingLimit)} more wait for it`;
  for (const key of toEvict(reader, evict, Math.min(excess(), SLICE_MESSAGES))) {
    const { message } = backlog.loadHead(key)!;
    const delivery = markInFlight(broker, backlog, key, message);
    // With a limit of 0, ActiveMQ never takes the message in for the subscriber, so it does not become a dead letter.
    if (consumer.pendingLimit > 0) discard(broker, delivery, cause);
    else drop(broker, delivery, message, cause);
  }
  if (excess() > 0) requestDispatch(broker, backlog);
}

/** At least one key. A strategy that evicts superseded messages may give more than `count`. */
function toEvict(reader: Reader, evict: PendingLimit['evict'], count: number): number[] {
  if (evict === 'oldest') return firstWaiting(reader, count);
  if (evict !== 'lowest-priority') return superseded(reader, evict.superseded, count);
  const keys: number[] = [];
  for (const priority of PRIORITIES) keys.push(...firstWaiting(reader, count - keys.length, priority));
  return keys;
}

function firstWaiting({ backlog, cursor }: Reader, count: number, priority?: number): number[] {
  const keys: number[] = [];
  for (const key of count > 0 ? cursor.rest(priority) : []) {
    if (!backlog.inFlight.has(key) && keys.push(key) === count) break;
  }
  return keys;
}

/**
 * ActiveMQ decides as each message arrives, so this goes through them in that order. At the limit it keeps only the newest
 * message with each value of the property. If none has the property, or no two have the same value, the oldest goes.
 */
function superseded(reader: Reader, property: string, count: number): number[] {
  const { backlog, consumer } = reader;
  const limit = Math.min(consumer.pendingLimit, SLICE_MESSAGES);
  const evicted: number[] = [];
  let kept: { key: number; value: string | undefined; timestamp: number | bigint }[] = [];
  for (const key of firstWaiting(reader, limit + Math.min(count, SUPERSEDED_PER_TURN))) {
    const { message } = backlog.loadHead(key)!;
    const found = decodeProperties(message).get(property);
    const value = found && found.type !== 'null' ? `${found.type} ${String(found.value)}` : undefined;
    if (kept.push({ key, value, timestamp: message.timestamp }) <= limit) continue;
    const newest = new Map<string | undefined, (typeof kept)[number]>();
    for (const each of kept) {
      if (each.value !== undefined && each.timestamp > (newest.get(each.value)?.timestamp ?? -1))
        newest.set(each.value, each);
    }
    const staying = new Set(newest.size === 0 || newest.size === kept.length ? kept.slice(1) : newest.values());
    for (const each of kept) if (!staying.has(each)) evicted.push(each.key);
    kept = kept.filter((each) => staying.has(each));
    if (evicted.length >= count) break;
  }
  return evicted;
}
