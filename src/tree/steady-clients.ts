import type { ClientOverview } from '../jms/overview';

/** How long a client, consumer, producer or transaction must last before the tree lists it. */
export const SETTLE_MS = 1000;
const CHURN_MEMORY_MS = 15_000;
const CHURN_CONNECTIONS = 3;

export interface SettledClients {
  steady: ClientOverview[];
  /** Several connections lately closed before they could be listed. */
  comingAndGoing: boolean;
  /** The answer will change with time, even if the broker reports nothing new. */
  unsettled: boolean;
}

/**
 * Keeps the list of clients calm. A framework without a cache opens a connection, a consumer or a producer for each
 * message; listing those would make the tree flicker, so each must last a moment first.
 */
export class SteadyClients {
  private known = new Map<string, Known>();
  private briefAt: number[] = [];

  settle(clients: ClientOverview[], now: number): SettledClients {
    const known = new Map<string, Known>();
    for (const client of clients.filter(({ own }) => !own)) {
      const before = this.known.get(client.connectionId);
      known.set(client.connectionId, before?.client === client && before.settled ? before : look(client, before, now));
    }

    for (const [id, { since }] of this.known) if (!known.has(id) && now - since < SETTLE_MS) this.briefAt.push(now);
    this.briefAt = this.briefAt.filter((time) => time + CHURN_MEMORY_MS > now).slice(-CHURN_CONNECTIONS);
    const comingAndGoing = this.briefAt.length === CHURN_CONNECTIONS;

    this.known = known;
    const all = [...known.values()];
    const steady = all.filter(({ since }) => since + SETTLE_MS <= now).map(({ shown }) => shown);
    return { steady, comingAndGoing, unsettled: comingAndGoing || all.some(({ settled }) => !settled) };
  }
}

interface Known {
  client: ClientOverview;
  since: number;
  /** When each of its consumers and producers was first seen. */
  parts: Map<string, number>;
  /** The client with only those consumers and producers that have lasted long enough. */
  shown: ClientOverview;
  /** True once the client and all its consumers and producers have lasted long enough to be listed. */
  settled: boolean;
}

function look(client: ClientOverview, before: Known | undefined, now: number): Known {
  const since = before?.since ?? now;
  const parts = new Map<string, number>();
  let settled = since + SETTLE_MS <= now;
  const lasted = (id: string): boolean => {
    const seen = before?.parts.get(id) ?? now;
    parts.set(id, seen);
    settled &&= seen + SETTLE_MS <= now;
    return seen + SETTLE_MS <= now;
  };
  const consumers = client.consumers.filter(({ id }) => lasted(`consumer ${id}`));
  const producers = client.producers.filter(({ id }) => lasted(`producer ${id}`));
  return { client, since, parts, shown: { ...client, consumers, producers }, settled };
}
