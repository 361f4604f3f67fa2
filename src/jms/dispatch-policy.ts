import { formatNumber } from './wording';

/** How a destination orders its messages and hands them to consumers. */
export interface DispatchPolicy {
  /** The consumers and browsers of a queue, and durable subscribers, get messages of higher JMSPriority first. */
  prioritized: boolean;
  /** The same for subscribers that are not durable. */
  prioritizedSubscribers: boolean;
  prefetch: Partial<Record<ConsumerKind, PrefetchRule>>;
  /** Every consumer of a queue counts as exclusive. */
  allExclusive: boolean;
  /** A queue's consumers take turns. Otherwise the first gets every message that it has room for. */
  roundRobin: boolean;
  /** Every subscriber counts as retroactive. */
  alwaysRetroactive: boolean;
  /** A queue offers its messages so many at a time, and stops while as many of those are waiting. */
  pageSize: number | undefined;
  /** A browser lists no more messages than this. */
  browseLimit: number | undefined;
  pendingLimit: PendingLimit | undefined;
}

export type ConsumerKind = 'consumer' | 'browser' | 'subscriber' | 'durable subscriber';

/** A consumer that asks for one of the values `insteadOf`, which are its client's defaults, gets `value`. */
export interface PrefetchRule {
  value: number;
  insteadOf: number[];
}

/** How many messages may wait for a subscriber that is not durable, beyond its prefetch, and which are discarded. */
export interface PendingLimit {
  limit: { messages: number } | { timesPrefetch: number };
  /** `superseded`: all but the newest message with each value of the property. */
  evict: 'oldest' | 'lowest-priority' | { superseded: string };
}

/** Short lines for a tooltip: what differs from a broker without a configuration file. */
export function describeDispatch(policy: DispatchPolicy): string[] {
  const { prioritized, prioritizedSubscribers, prefetch, pageSize, browseLimit, pendingLimit } = policy;
  return [
    prioritized && 'Higher priorities first',
    prioritizedSubscribers && 'Higher priorities first, also for subscribers that are not durable',
    ...Object.entries(prefetch).map(
      ([kind, { value, insteadOf }]) =>
        value !== insteadOf[0] && `Prefetch of a ${kind}: ${formatNumber(value)}, unless it sets its own`,
    ),
    policy.allExclusive && 'Every consumer is exclusive',
    !policy.roundRobin && "One consumer's prefetch is filled before the next gets any",
    policy.alwaysRetroactive && 'Every subscriber is retroactive',
    pageSize !== undefined && `Dispatch stops behind ${formatNumber(pageSize)} messages that no consumer takes`,
    browseLimit !== undefined && `An application's browser lists at most ${formatNumber(browseLimit)}`,
    pendingLimit && describePendingLimit(pendingLimit),
  ].filter((line) => typeof line === 'string');
}

function describePendingLimit({ limit, evict }: PendingLimit): string {
  const most = 'messages' in limit ? formatNumber(limit.messages) : `${limit.timesPrefetch} times its prefetch`;
  const which =
    evict === 'oldest'
      ? 'the oldest'
      : evict === 'lowest-priority'
        ? 'the oldest of the lowest priority'
        : `all but the newest with each ${evict.superseded}`;
  return `Pending limit of a subscriber that is not durable: ${most}, then ${which} are discarded`;
}
