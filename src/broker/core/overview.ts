import { isAdvisory } from '../../jms/destination';
import type { ClientOverview, DestinationOverview, Overview } from '../../jms/overview';
import { isOwn } from './clients';
import { allDestinations, consumerCount } from './destinations';
import type { Broker, Client, DestinationState } from './model';

export function overviewOf(broker: Broker): Overview {
  return {
    destinations: allDestinations(broker)
      .filter(({ destination }) => !isAdvisory(destination))
      .map(destinationOverview),
    durables: Array.from(broker.durables.values(), ({ clientId, name, topic, selector, consumer, backlog }) => ({
      clientId,
      name,
      topic,
      selector: selector?.text ?? null,
      online: consumer !== undefined,
      backlog: backlog.size,
    })),
    clients: Array.from(broker.clients.values(), clientOverview),
    scheduled: broker.scheduled.size,
    everConnected: broker.everConnected,
  };
}

function destinationOverview(state: DestinationState): DestinationOverview {
  const { destination, backlog, producers } = state;
  const { enqueued, dequeued, held, expired, uncommitted } = state.counters;
  const consumers = consumerCount(state);
  return {
    destination,
    pending: backlog?.size ?? 0,
    enqueued,
    dequeued,
    held,
    expired,
    consumers,
    producers,
    uncommitted,
  };
}

function clientOverview(client: Client): ClientOverview {
  const { connectionId, clientId, userName, connectedAt, link } = client;
  return {
    connectionId,
    clientId,
    userName,
    connectedAt,
    protocol: link.protocol,
    address: link.address,
    own: isOwn(client),
    consumers: [...client.consumers.values()]
      .filter(({ destination }) => !isAdvisory(destination))
      .map(({ id, destination, selector, subscriptionName, browser, prefetch, deliveries }) => ({
        id,
        destination,
        selector: selector?.text ?? null,
        subscriptionName,
        browser,
        prefetch,
        held: deliveries.size,
      })),
    producers: Array.from(client.producers.values(), ({ id, destination }) => ({ id, destination })),
  };
}
