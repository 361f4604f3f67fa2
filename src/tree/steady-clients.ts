import type { ClientOverview } from '../jms/overview';

/** What has not lasted this long is not listed yet. */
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
  private connections = new Map<string, number>();
  private parts = new Map<string, number>();
  private briefAt: number[] = [];

  settle(clients: ClientOverview[], now: number): SettledClients {
    const connections = new Map<string, number>();
    const parts = new Map<string, number>();
    let waiting = false;
    const lasted = (id: string, before: Map<string, number>, after: Map<string, number>): boolean => {
      const since = before.get(id) ?? now;
      after.set(id, since);
      waiting ||= since + SETTLE_MS > now;
      return since + SETTLE_MS <= now;
    };

    const steady = clients
      .filter(({ own }) => !own)
      .map((client) => ({
        ...client,
        consumers: client.consumers.filter(({ id }) => lasted(`consumer ${id}`, this.parts, parts)),
        producers: client.producers.filter(({ id }) => lasted(`producer ${id}`, this.parts, parts)),
      }))
      .filter(({ connectionId }) => lasted(connectionId, this.connections, connections));

    for (const [id, since] of this.connections) {
      if (!connections.has(id) && now - since < SETTLE_MS) this.briefAt.push(now);
    }
    this.briefAt = this.briefAt.filter((time) => time + CHURN_MEMORY_MS > now).slice(-CHURN_CONNECTIONS);
    const comingAndGoing = this.briefAt.length === CHURN_CONNECTIONS;

    this.connections = connections;
    this.parts = parts;
    return { steady, comingAndGoing, unsettled: waiting || comingAndGoing };
  }
}
