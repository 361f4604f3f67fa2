import type { CallOptions } from '../endpoint';
import type { Messaging, ServerInfo } from '../messaging/messaging';
import { newConnectionId } from '../messaging/outgoing';
import { Advisories } from './advisories';
import { artemisSource } from './artemis';
import type { JolokiaEndpoint } from './jolokia/client';
import { Jolokia } from './jolokia/jolokia';
import { type Ask, openQueries } from './queries';
import { noSource, type OverviewSource } from './source';
import { openStatistics } from './statistics';

/** An external broker that we are connected to. */
export interface ReachedBroker {
  /** Allows sends even on a read-only connection, since a query is a send that changes nothing. */
  messaging: Messaging;
  server: ServerInfo;
  jolokia: JolokiaEndpoint | undefined;
  /** Awaited when Jolokia has refused the login, before that is reported as the problem. */
  onJolokiaRefused?: () => Promise<void> | undefined;
}

export async function openJolokia(
  messaging: Messaging,
  endpoint: JolokiaEndpoint,
  { signal }: CallOptions,
): Promise<Jolokia> {
  // The session exists only so that Jolokia can be checked to list it.
  const clientId = newConnectionId();
  const session = await messaging.openSession({ mode: 'auto', clientId, signal });
  try {
    return await Jolokia.open(endpoint, clientId, { signal });
  } finally {
    await session.close();
  }
}

/** Opens the best overview source that works over the messaging protocol itself, without Jolokia. */
export async function openBrokerSource(
  { messaging, server }: ReachedBroker,
  options: CallOptions,
): Promise<OverviewSource> {
  /** Undefined if the broker does not answer such queries, or not for this user. */
  const overQueries = async (
    open: (ask: Ask, options: CallOptions) => OverviewSource | Promise<OverviewSource>,
  ): Promise<OverviewSource | undefined> => {
    const session = await messaging.openSession({ mode: 'auto', ...options });
    try {
      const source = await open(await openQueries(session, options), options);
      await source.overview(options);
      return { ...source, close: () => void session.close() };
    } catch {
      await session.close();
      options.signal?.throwIfAborted();
      return undefined;
    }
  };

  switch (server.product) {
    case 'ActiveMQ Classic':
    case 'JMS Workbench':
      return (await overQueries(openStatistics)) ?? new Advisories(messaging);
    case 'ActiveMQ Artemis':
      if (messaging.protocol === 'STOMP')
        return noSource('To see the queues of Artemis, connect with tcp:// or ssl://.');
      return (
        (await overQueries(artemisSource)) ?? noSource('To see the queues of Artemis, use a login that may manage it.')
      );
    case 'unknown':
      return noSource('This server is not ActiveMQ, and asking it for its destinations could create some.');
  }
}
