import type { SubscriptionDefinition, SubscriptionId } from '../../jms/broker-state';
import type { Destination } from '../../jms/destination';
import { NOT_DURABLE } from '../../jms/overview';
import { NO_OPTIONS, type QueueOptions } from '../../jms/queue-options';
import { countConsumers, findDestination, findSubscription, queuesAt } from './lookup';
import type { BrokerState } from './model';

interface Counts {
  /** Without browsers. For a topic: its subscriptions. */
  consumers: number;
  messages: number;
}

/** Look-ups for servers. Unlike `Inspection` they do not wait for the journal, so a count can lack the last sends. */
export interface Find {
  destination(destination: Destination): (Counts & { options: QueueOptions }) | undefined;
  subscription(id: SubscriptionId): (SubscriptionDefinition & Counts) | undefined;
  /** The names of the queues at an address, without the queue that has the address's own name. */
  queuesAt(address: string): string[];
  /** The durable and shared subscriptions that name this topic. */
  subscriptionsOf(topic: Destination): SubscriptionId[];
}

export function createFind(broker: BrokerState): Find {
  return {
    destination(destination) {
      const state = findDestination(broker, destination);
      if (!state) return undefined;
      const { backlog, subscriptions } = state;
      if (!backlog) return { consumers: subscriptions.length, messages: 0, options: NO_OPTIONS };
      return { consumers: countConsumers(backlog), messages: backlog.size, options: backlog.options };
    },
    subscription(id) {
      const found = findSubscription(broker, id);
      if (!found) return undefined;
      const { topic, selector, noLocal, shared = false, options } = found.definition;
      const counts = { consumers: countConsumers(found.backlog), messages: found.backlog.size };
      return {
        clientId: id.clientId,
        name: id.name,
        durable: id.durable,
        topic,
        selector,
        noLocal,
        shared,
        options,
        ...counts,
      };
    },
    queuesAt: (address) => queuesAt(broker, address),
    subscriptionsOf: (topic) =>
      (findDestination(broker, topic)?.subscriptions ?? []).flatMap(({ backlog: { id, durable }, topic: { name } }) => {
        if (id.kind !== 'durable' || name !== topic.name) return [];
        return { clientId: id.clientId, name: durable ? id.name : id.name.slice(0, -NOT_DURABLE.length), durable };
      }),
  };
}
