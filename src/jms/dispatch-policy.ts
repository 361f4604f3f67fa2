import { formatNumber } from './wording';

/** How a destination orders its messages and hands them to consumers. */
export interface DispatchPolicy {
  /** These get messages of higher JMSPriority first. */
  prioritized: ConsumerKind[];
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
  /** A browser leaves out the messages that consumers hold. */
  browsesOnlyWaiting?: boolean;
  /** A browser also lists the messages that arrive while it is open. It counts only among a client's defaults. */
  browsesLaterArrivals?: boolean;
  /** JMSXGroupSeq 1 does not start a message group afresh. */
  keepsGroupAtSequenceOne?: boolean;
  /**
   * Wildcards are read as in `matchesAddress`, and a consumer of a wildcard queue takes nothing from the queues that
   * match: the wildcard is a queue of its own, which gets a copy of each of their messages.
   */
  addressWildcards?: boolean;
}

export type ConsumerKind = 'consumer' | 'browser' | 'subscriber' | 'durable subscriber';

/** A consumer that asks for one of the values `insteadOf`, which are its client's defaults, gets `value`. */
export interface PrefetchRule {
  value: number;
  insteadOf: number[];
}

/** How many messages may wait for a subscriber that is not durable, beyond its prefetch, and which are discarded. */
export interface PendingLimit {
  /** A negative limit is none, unless the subscriber sets its own. */
  limit: { messages: number } | { timesPrefetch: number };
  /** `superseded`: all but the newest message with each value of the property. */
  evict: 'oldest' | 'lowest-priority' | { superseded: string };
  /** Names the place in the configuration, for the debugger. */
  source: string;
}

/** Short lines for a tooltip: what differs from a broker without a configuration file. */
export function describeDispatch(policy: DispatchPolicy): string[] {
  const { prioritized, prefetch, pageSize, browseLimit, pendingLimit } = policy;
  return [
    prioritized.length > 0 &&
      `Higher priorities first${prioritized.join() === 'durable subscriber' ? ', for durable subscribers' : ''}`,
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

function describePendingLimit({ limit, evict }: PendingLimit): string | undefined {
  if (('messages' in limit ? limit.messages : limit.timesPrefetch) < 0) return undefined;
  const most = 'messages' in limit ? formatNumber(limit.messages) : `${limit.timesPrefetch} times its prefetch`;
  const which =
    evict === 'oldest'
      ? 'the oldest'
      : evict === 'lowest-priority'
        ? 'the oldest of the lowest priority'
        : `all but the newest with each ${evict.superseded}`;
  return `Pending limit of a subscriber that is not durable: ${most}, then ${which} are discarded`;
}

/** The values of JMSPriority, lowest first. */
export const PRIORITIES: readonly number[] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];

/** A client can send any byte as a priority. One outside the range counts as the nearest inside it. */
export function priorityOf({ priority }: { priority: number }): number {
  return priority > 9 ? 9 : priority < 0 ? 0 : priority;
}
