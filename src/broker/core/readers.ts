import type { ConsumerInfo } from '../../jms/broker-state';
import { type Destination, isTopic } from '../../jms/destination';
import type { ConsumerKind, DispatchPolicy } from '../../jms/dispatch-policy';
import { ArrivalCursor, PriorityCursor } from './cursor';
import { requestDispatch } from './in-flight';
import { policyOf } from './lookup';
import type { Backlog, BrokerState, ConnectionState, ConsumerState, Reader } from './model';
import { Page } from './page';
import type { DestinationPolicy } from './policy';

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
  const { info, subscription } = consumer;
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
  const cursor = prioritized ? new PriorityCursor(backlog, upTo) : new ArrivalCursor(backlog, 0, upTo);
  if (policy.pageSize !== undefined && id.kind === 'queue') backlog.page ??= new Page(policy.pageSize);
  const reader = { consumer, backlog, policy, cursor, groups: 0, allowance: 0 };
  consumer.readers.push(reader);
  placeReader(reader);
  requestDispatch(broker, backlog);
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
