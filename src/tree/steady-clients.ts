import type { ApplicationOverview } from '../jms/applications';
import { applicationsOf, connectionsFinder } from '../jms/applications-of';
import { type Destination, formatDestination, isTemporary } from '../jms/destination';
import type { ClientOverview, Overview } from '../jms/overview';

/** How long an application, connection, consumer, producer or transaction must last before the tree lists it. */
export const SETTLE_MS = 1000;
/** The same for what replaces something that closed moments ago, as each poll of a listener container does. */
const REPLACEMENT_SETTLE_MS = 10_000;
/** How long an application counts as reconnecting after it was seen to replace a connection. */
const RECONNECTING_MS = 15_000;

export interface SettledApplication extends ApplicationOverview {
  /** The connections that have lasted, with only the consumers and producers that have. */
  connections: ClientOverview[];
}

export interface SettledClients {
  listed: SettledApplication[];
  /** True if the result will change as time passes, even if the broker reports nothing new. */
  unsettled: boolean;
}

/**
 * Keeps the tree from flickering. A framework without a cache opens a connection, a consumer or a producer for each
 * message, so each is listed only once it has lasted, and its application stays listed in between.
 */
export class SteadyClients {
  private readonly tracked = new Map<string, Tracked>();

  settle(overview: Overview, now: number): SettledClients {
    const connectionsOf = connectionsFinder(overview.clients);
    const present = new Map(applicationsOf(overview)?.map((application) => [application.id, application]));
    for (const [id, application] of present) {
      if (!this.tracked.has(id))
        this.tracked.set(id, { application, since: now, open: new Map(), closed: new Map(), reopenedAt: -Infinity });
    }
    // The embedded broker sees every connection, and says itself whether an application is only between two.
    const isSampled = overview.applications === undefined;
    const listed: SettledApplication[] = [];
    let unsettled = false;
    for (const [id, tracked] of this.tracked) {
      const current = present.get(id);
      const application = (tracked.application = current ?? tracked.application);
      const { connections, waiting } = lasting(tracked, current ? connectionsOf(current) : [], now);
      const seenReconnecting = isSampled && now - tracked.reopenedAt < RECONNECTING_MS;
      const reconnects = application.reconnects || seenReconnecting;
      const isNew = now - tracked.since < SETTLE_MS;
      if (!current && !(isSampled && (seenReconnecting || tracked.closed.size > 0))) this.tracked.delete(id);
      else if (!isNew && (current || seenReconnecting)) listed.push({ ...application, reconnects, connections });
      unsettled ||= this.tracked.has(id) && (waiting || isNew || seenReconnecting);
    }
    return { listed, unsettled };
  }
}

interface Tracked {
  application: ApplicationOverview;
  since: number;
  /** Its open connections, consumers and producers, and when each will have lasted long enough. */
  open: Map<string, { purpose: string; listedFrom: number }>;
  /** When something of each purpose last closed, if that was moments ago. */
  closed: Map<string, number>;
  /** When a connection last replaced another. */
  reopenedAt: number;
  /** Its connections at the last look, if all of them had lasted, with all that they had open. */
  settled?: ClientOverview[] | undefined;
}

function lasting(
  tracked: Tracked,
  clients: ClientOverview[],
  now: number,
): { connections: ClientOverview[]; waiting: boolean } {
  const { open: before, closed, settled } = tracked;
  for (const [purpose, time] of closed) if (now - time >= REPLACEMENT_SETTLE_MS) closed.delete(purpose);
  // An overview keeps the objects of unchanged clients, so thousands of consumers need not be looked at again.
  if (settled?.length === clients.length && settled.every((client, place) => client === clients[place]))
    return { connections: clients, waiting: false };

  // What replaces something has the same purpose, and another id.
  const purposes = new Map(
    clients.flatMap(({ connectionId, consumers, producers }): [string, string][] => [
      [`connection ${connectionId}`, 'connection'],
      ...consumers.map(({ id, destination }): [string, string] => [
        `consumer ${id}`,
        purposeOf('consumer', destination),
      ]),
      ...producers.map(({ id, destination }): [string, string] => [
        `producer ${id}`,
        purposeOf('producer', destination),
      ]),
    ]),
  );
  for (const [key, { purpose }] of before) if (!purposes.has(key)) closed.set(purpose, now);
  tracked.open = new Map();
  for (const [key, purpose] of purposes) {
    if (purpose === 'connection' && closed.has(purpose) && !before.has(key)) tracked.reopenedAt = now;
    const listedFrom = now + (closed.has(purpose) ? REPLACEMENT_SETTLE_MS : SETTLE_MS);
    tracked.open.set(key, before.get(key) ?? { purpose, listedFrom });
  }

  const lasted = (key: string): boolean => tracked.open.get(key)!.listedFrom <= now;
  const connections = clients
    .filter(({ connectionId }) => lasted(`connection ${connectionId}`))
    .map((client) => ({
      ...client,
      consumers: client.consumers.filter(({ id }) => lasted(`consumer ${id}`)),
      producers: client.producers.filter(({ id }) => lasted(`producer ${id}`)),
    }));
  const waiting = ![...purposes.keys()].every(lasted);
  tracked.settled = waiting ? undefined : clients;
  return { connections, waiting };
}

function purposeOf(role: string, destination: Destination | null): string {
  return `${role} ${destination && (isTemporary(destination) ? 'temporary' : formatDestination(destination))}`;
}
