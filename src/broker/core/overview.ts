import { isAdvisory } from '../../jms/destination';
import type { ClientOverview, DestinationOverview, Overview, StopLoss } from '../../jms/overview';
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

export function stopWouldLose(broker: Broker): StopLoss {
  const loss: StopLoss = { nonPersistent: 0, temporary: 0, transactions: [] };
  for (const { backlog } of [...allDestinations(broker), ...broker.durables.values()]) {
    if (backlog) loss[backlog.durable ? 'nonPersistent' : 'temporary'] += backlog.volatile;
  }
  for (const { consumers } of broker.clients.values()) {
    for (const { subscription, destination, deliveries } of consumers.values()) {
      if (!subscription || subscription.backlog.durable || isAdvisory(destination)) continue;
      // What was dispatched has reached the subscriber, which may acknowledge it much later.
      loss.temporary += Math.max(0, subscription.backlog.size - deliveries.size);
    }
  }
  for (const { client, sends, preparedAs, doomed } of broker.transactions.values()) {
    const open = client && preparedAs === undefined && doomed === undefined;
    if (open) loss.transactions.push({ own: isOwn(client), sends: sends.size });
  }
  return loss;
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
