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
  /** The embedded broker's token for the moment of the count. */
  mark?: string;
}

export function countOf({ pending, enqueued, consumers }: DestinationOverview): MessageCount {
  return { count: pending, enqueued, consumers, at: Date.now() };
}

/** Nothing was deleted, because the source may hold messages that the count did not include. */
export class OutdatedCountError extends Error {}

export function checkNothingArrived(counted: MessageCount, now: MessageCount, name: string): void {
  if (now.count === 0 || ((now.count ?? 0) <= (counted.count ?? 0) && now.enqueued === counted.enqueued)) return;
  throw new OutdatedCountError(`Messages arrived in ${name} after the count, so nothing was deleted.`);
}

/**
 * Selects the counted messages that an external queue still holds: the first `limit` that match `selector`.
 * Neither is enough alone. A producer's clock may be behind ours, and a new message of high priority may come first.
 */
export function countedMessages(counted: MessageCount, now: MessageCount): { selector: string; limit: number } {
  const sentBefore = `JMSTimestamp <= ${counted.at}`;
  if (counted.enqueued === undefined || now.enqueued === undefined) {
    return { selector: sentBefore, limit: counted.count ?? Infinity };
  }
  const arrived = now.enqueued - counted.enqueued;
  if (arrived < 0) throw new OutdatedCountError("The broker's counters were reset after the count. Purge again.");
  const limit = Math.max(0, Math.min(counted.count ?? Infinity, (now.count ?? Infinity) - arrived));
  // If nothing has arrived and no consumer can take one, the first messages are the counted ones, whatever their
  // producers' clocks said.
  return { selector: arrived === 0 && now.consumers === 0 ? '' : sentBefore, limit };
}
