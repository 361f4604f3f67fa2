import type { ConsumerInfo } from '../../jms/broker-state';
import { type Destination, isTopic } from '../../jms/destination';
import type { ConsumerKind, DispatchPolicy } from '../../jms/dispatch-policy';
import type { Selector } from '../../jms/selector';
import { ArrivalCursor, PriorityCursor } from './cursor';
import { requestDispatch } from './in-flight';
import { policyOf } from './lookup';
import type { Backlog, BrokerState, ConnectionState, ConsumerState, Reader } from './model';
import { Page } from './page';
import type { DestinationPolicy } from './policy';
import { BlockBudget, SelectorCache } from './selector-cache';
import { SelectorFilter } from './selector-filter';

// What a destination's policy makes of a consumer: its prefetch, its order of messages, and its place among the others.

/** The editor's own consumers must reach every message, so no policy limits them. */
const UNLIMITED: Partial<DispatchPolicy> = {
  prefetch: {},
  allExclusive: false,
  alwaysRetroactive: false,
  pageSize: undefined,
  browseLimit: undefined,
  pendingLimit: undefined,
  browsesOnlyWaiting: false,
};

export function dispatchPolicyFor(
  broker: BrokerState,
  connection: ConnectionState,
  name: Destination,
): DestinationPolicy {
  const policy = policyOf(broker, name, connection.defaults);
  return connection.info.own ? { ...policy, ...UNLIMITED } : policy;
}

/** The prefetch of a consumer that asks for this one. */
export function prefetchUnder(policy: DispatchPolicy, consumer: ConsumerInfo, asked: number): number {
  const rule = policy.prefetch[kindOf(consumer)];
  return rule?.insteadOf.includes(asked) ? rule.value : asked;
}

function kindOf({ destination, browser, subscriptionName }: ConsumerInfo): ConsumerKind {
  if (isTopic(destination)) return subscriptionName === null ? 'subscriber' : 'durable subscriber';
  return browser ? 'browser' : 'consumer';
}

export function attachReader(broker: BrokerState, consumer: ConsumerState, backlog: Backlog): void {
  const { info, selector, subscription } = consumer;
  const { id } = backlog;
  // A wildcard covers only the queues that its user may read.
  const byWildcard = id.kind === 'queue' && id.destination.name !== info.destination.name;
  if (byWildcard && consumer.connection.rights?.allows('read', id.destination) === false) return;
  let policy = id.kind === 'queue' ? dispatchPolicyFor(broker, consumer.connection, id.destination) : consumer.policy;
  if (backlog.options.exclusive && !info.connection.own) policy = { ...policy, allExclusive: true };
  // A subscription to several topics has one order for them all.
  const policies = [policy, ...(subscription?.topics.map((topic) => topic.policy) ?? [])];
  const prioritized = info.prioritized ?? policies.some((each) => each.prioritized.includes(kindOf(info)));
  const upTo = info.browser && !consumer.connection.defaults?.browsesLaterArrivals ? backlog.lastKey : Infinity;
  const cached = selector !== undefined && cacheValuesFor(broker, backlog, selector);
  const paged = policy.pageSize !== undefined && !info.browser;
  const filter = cached ? new SelectorFilter(backlog, selector, paged, broker.clock) : undefined;
  const cursor = prioritized
    ? new PriorityCursor(backlog, upTo, filter)
    : new ArrivalCursor(backlog, 0, upTo, undefined, filter);
  if (policy.pageSize !== undefined && id.kind === 'queue') backlog.page ??= new Page(policy.pageSize);
  const reader = { consumer, backlog, policy, cursor, filter, groups: 0, allowance: 0 };
  consumer.readers.push(reader);
  placeReader(reader);
  requestDispatch(broker, backlog);
}

/** A cache has a column for each name, also for the messages that lack the property. */
const MOST_CACHED_NAMES = 128;

/** Makes the backlog's cache cover the names in this selector, and returns false if they are too many. */
function cacheValuesFor(broker: BrokerState, backlog: Backlog, selector: Selector): boolean {
  const { selectorCache, readers } = backlog;
  if (selectorCache && selector.names.every((name) => selectorCache.names.includes(name))) return true;
  const inUse = readers.flatMap(({ consumer, filter }) => (filter ? consumer.selector!.names : []));
  const names = [...new Set([...inUse, ...selector.names])];
  if (names.length > MOST_CACHED_NAMES) return false;
  selectorCache?.clear();
  broker.blockBudget ??= new BlockBudget(broker.limits.memoryBytes / 2);
  backlog.selectorCache = new SelectorCache(backlog, names, broker.blockBudget, broker.clock);
  return true;
}

/**
 * Inserts a reader in ActiveMQ's order of turns, and returns its place: higher priority first, then those that own
 * fewer message groups, and last among its equals.
 */
export function placeReader(reader: Reader): number {
  const { readers } = reader.backlog;
  const { priority } = reader.consumer.info;
  const isAhead = (other: Reader): boolean =>
    (other.consumer.info.priority - priority || reader.groups - other.groups) >= 0;
  const place = readers.findLastIndex(isAhead) + 1;
  readers.splice(place, 0, reader);
  return place;
}

/** Of the exclusive readers with the highest consumer priority, the one that came first. */
export function exclusiveReader({ readers }: Backlog): Reader | undefined {
  let found: Reader | undefined;
  for (const reader of readers) {
    const { exclusive, browser, priority, openedAt } = reader.consumer.info;
    if (browser || !(exclusive || reader.policy.allExclusive)) continue;
    const best = found?.consumer.info;
    if (!best || (priority === best.priority && openedAt < best.openedAt)) found = reader;
  }
  return found;
}
