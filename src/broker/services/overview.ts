import type { ConnectionSnapshot, DestinationSnapshot, Inspection } from '../../jms/broker-state';
import { isAdvisory, isTemporary } from '../../jms/destination';
import type { ClientOverview, DestinationOverview, Overview, StopLoss } from '../../jms/overview';
import type { Broker } from '../core';

/** Returns a function that gives the broker's current overview. */
export function startOverview({ inspect, listeners }: Broker): () => Overview {
  let everConnected = false;
  listeners.add(['connected'], ({ connection }) => (everConnected ||= !connection.own));
  return () => ({
    destinations: inspect
      .destinations()
      .filter(({ destination }) => !isAdvisory(destination))
      .map(destinationOverview),
    durables: inspect.durables().map((durable) => ({ ...durable, backlog: durable.backlog.size })),
    clients: inspect.connections().map(clientOverview),
    scheduled: inspect.backlog({ kind: 'scheduled' })!.size,
    everConnected,
  });
}

function destinationOverview({
  destination,
  backlog,
  consumers,
  producers,
  counters,
  policy: { forwarding, fedBy },
  policyLines,
  passesTo,
  takesDeadLetters,
}: DestinationSnapshot): DestinationOverview {
  const { enqueued, dequeued, inFlight: held, expired, uncommitted } = counters;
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
    ...(policyLines.length > 0 && { policy: policyLines }),
    ...(passesTo > 0 && { passesTo }),
    ...(forwarding && { forwardsTo: forwarding.forwards.map(({ to }) => to) }),
    ...(fedBy && { fedBy: fedBy.map(({ topic }) => topic) }),
    ...(takesDeadLetters && { takesDeadLetters }),
  };
}

function clientOverview({ info, consumers, producers }: ConnectionSnapshot): ClientOverview {
  const { connectionId, clientId, userName, connectedAt, protocol, address, own } = info;
  return {
    connectionId,
    clientId,
    userName,
    connectedAt,
    protocol,
    address,
    own,
    consumers: consumers
      .filter((consumer) => !isAdvisory(consumer.info.destination))
      .map(
        ({
          info: { id, destination, selector, subscriptionName, subscriptionClientId, browser },
          prefetch,
          creditInBytes,
          unacknowledged,
        }) => ({
          id,
          destination,
          selector,
          subscriptionName,
          ...(subscriptionClientId !== undefined && { subscriptionClientId }),
          browser,
          prefetch: creditInBytes ? undefined : prefetch,
          held: unacknowledged,
        }),
      ),
    producers: producers.map(({ id, destination }) => ({ id, destination })),
  };
}

export function stopWouldLose(inspect: Inspection): StopLoss {
  const loss: StopLoss = { nonPersistent: 0, temporary: 0, transactions: [] };
  for (const { destination, backlog } of inspect.destinations()) {
    loss[isTemporary(destination) ? 'temporary' : 'nonPersistent'] += backlog?.unstored ?? 0;
  }
  for (const { backlog, shared } of inspect.durables()) {
    loss[shared?.durable === false ? 'temporary' : 'nonPersistent'] += backlog.unstored;
  }
  for (const { info, subscription, pending } of inspect.consumers()) {
    if (subscription?.kind !== 'subscriber' || isAdvisory(info.destination)) continue;
    // What was dispatched has reached the subscriber, which may acknowledge it much later.
    loss.temporary += pending;
  }
  for (const { connection, sent, prepared, rollbackOnly } of inspect.transactions()) {
    if (connection && !prepared && rollbackOnly === undefined)
      loss.transactions.push({ own: connection.own, sends: sent });
  }
  return loss;
}
