import type { ClientOverview } from '../jms/overview';

/** How long a client, consumer, producer or transaction must last before the tree lists it. */
export const SETTLE_MS = 1000;
const CHURN_MEMORY_MS = 15_000;
const CHURN_CONNECTIONS = 3;

export interface SettledClients {
  listed: ClientOverview[];
  /** True if several connections recently closed before they were old enough to be listed. */
  hasShortLived: boolean;
  /** True if the result will change as time passes, even if the broker reports nothing new. */
  unsettled: boolean;
}

/**
 * Hides short-lived clients. A framework without a cache opens a connection, a consumer or a producer for each message.
 * Listing those would make the tree flicker, so each is listed only after `SETTLE_MS`.
 */
export class SteadyClients {
  private tracked = new Map<string, TrackedClient>();
  private shortLivedClosedAt: number[] = [];

  settle(clients: ClientOverview[], now: number): SettledClients {
    const tracked = new Map<string, TrackedClient>();
    for (const client of clients.filter(({ own }) => !own)) {
      const before = this.tracked.get(client.connectionId);
      tracked.set(
        client.connectionId,
        before?.client === client && before.settled ? before : track(client, before, now),
      );
    }

    for (const [id, { since }] of this.tracked)
      if (!tracked.has(id) && now - since < SETTLE_MS) this.shortLivedClosedAt.push(now);
    this.shortLivedClosedAt = this.shortLivedClosedAt
      .filter((time) => time + CHURN_MEMORY_MS > now)
      .slice(-CHURN_CONNECTIONS);
    const hasShortLived = this.shortLivedClosedAt.length === CHURN_CONNECTIONS;

    this.tracked = tracked;
    const all = [...tracked.values()];
    const listed = all.filter(({ since }) => since + SETTLE_MS <= now).map(({ shown }) => shown);
    return { listed, hasShortLived, unsettled: hasShortLived || all.some(({ settled }) => !settled) };
  }
}

interface TrackedClient {
  client: ClientOverview;
  since: number;
  /** When each of the client's consumers and producers was first seen. */
  firstSeen: Map<string, number>;
  /** The client with only those consumers and producers that have lasted long enough. */
  shown: ClientOverview;
  /** True once the client and all its consumers and producers have lasted long enough to be listed. */
  settled: boolean;
}

function track(client: ClientOverview, before: TrackedClient | undefined, now: number): TrackedClient {
  const since = before?.since ?? now;
  const firstSeen = new Map<string, number>();
  let settled = since + SETTLE_MS <= now;
  const lasted = (id: string): boolean => {
    const seen = before?.firstSeen.get(id) ?? now;
    firstSeen.set(id, seen);
    settled &&= seen + SETTLE_MS <= now;
    return seen + SETTLE_MS <= now;
  };
  const consumers = client.consumers.filter(({ id }) => lasted(`consumer ${id}`));
  const producers = client.producers.filter(({ id }) => lasted(`producer ${id}`));
  return { client, since, firstSeen, shown: { ...client, consumers, producers }, settled };
}
