import type { Count, DestinationOverview } from '../../jms/overview';

// A user agrees to lose the messages that were counted, not those that arrive while the question is open.

/** How many messages a source held at one moment, with what is needed to tell later arrivals from them. */
export interface MessageCount {
  count: Count;
  /** Epoch milliseconds on this machine, just after the count. */
  at: number;
  /** The queue's running total of arrivals, where an external broker tells it. */
  enqueued?: Count;
  consumers?: Count;
  /** The JMSMessageIDs of a queue that was counted by browsing it. */
  ids?: ReadonlySet<string>;
  /** The embedded broker's token for the moment of the count. */
  mark?: string;
}

export function countOf({ pending, enqueued, consumers }: DestinationOverview): MessageCount {
  return { count: pending, enqueued, consumers, at: Date.now() };
}

/** Nothing was deleted, because the source may hold messages that the count did not include. */
export class OutdatedCountError extends Error {}

export function checkNothingArrived(counted: MessageCount, now: MessageCount, name: string): void {
  const { ids } = counted;
  const nothingArrived = ids
    ? now.ids !== undefined && [...now.ids].every((id) => ids.has(id))
    : (now.count ?? 0) <= (counted.count ?? 0) && now.enqueued === counted.enqueued;
  if (nothingArrived || now.count === 0) return;
  throw new OutdatedCountError(`Messages arrived in ${name} after the count, so nothing was deleted.`);
}
