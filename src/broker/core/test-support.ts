import { isAdvisory } from '../../jms/destination';
import type { TestActions } from '../../jms/testing';
import { timeAdvancer } from './advance-time';
import { clear } from './change';
import { forgetAllIds } from './duplicate-ids';
import { allDestinations } from './lookup';
import type { Backlog, BrokerState } from './model';
import { consumerSnapshot } from './snapshots';
import { findTransaction } from './transactions';

const RESET = 'the broker was reset';

export function createTestActions(broker: BrokerState): TestActions {
  return {
    isDispatching() {
      broker.journal.flush();
      return broker.toDispatch.size > 0;
    },
    heldBy({ id, connection }, after) {
      const deliveries = broker.connections.get(connection.connectionId)?.consumers.get(id)?.deliveries;
      if (!deliveries?.oldest) return 0;
      return after === 0 ? deliveries.size : deliveries.all().filter(({ info }) => info.key > after).length;
    },
    idsHeldBy({ id, connection }) {
      const deliveries = broker.connections.get(connection.connectionId)?.consumers.get(id)?.deliveries.all() ?? [];
      return deliveries.map(({ info }) => ({ ...info.messageId, brokerSequence: info.key }));
    },
    consumersNow: () =>
      [...broker.connections.values()].flatMap(({ consumers }) =>
        Array.from(consumers.values(), (consumer) => consumerSnapshot(broker, consumer)),
      ),
    probeOf: ({ connectionId }) => broker.connections.get(connectionId)?.transport.probe,

    deleteAll() {
      broker.journal.flush();
      const backlogs = [...backlogsOfApplications(broker), broker.scheduled].filter(({ size }) => size > 0);
      // One write for all backlogs keeps a reset quick.
      broker.store.atomically(() => {
        for (const { durable, number, lastKey } of backlogs) if (durable) broker.store.discard(number, lastKey);
        forgetAllIds(broker);
      });
      for (const state of allDestinations(broker)) state.retained = undefined;
      return backlogs.reduce((count, backlog) => count + clear(broker, backlog, backlog.lastKey, RESET), 0);
    },

    discardSends(transactionId) {
      const transaction = findTransaction(broker, transactionId);
      if (!transaction?.sends.size) return 0;
      const { sends, targets } = transaction;
      for (const { counters, count } of targets.values()) if (counters) counters.uncommitted -= count;
      targets.clear();
      transaction.sentBytes = 0;
      transaction.duplicateIds = [];
      return clear(broker, sends, sends.lastKey, RESET);
    },

    advanceTime: timeAdvancer(broker, () => backlogsOfApplications(broker)),
  };
}

/** The backlogs of all queues and subscriptions, except those of the advisories that clients need for themselves. */
function backlogsOfApplications(broker: BrokerState): Backlog[] {
  const ofConsumers = [...broker.connections.values()].flatMap(({ consumers }) =>
    [...consumers.values()].flatMap(({ subscription }) => subscription ?? []),
  );
  const subscriptions = [...new Set([...broker.durables.values(), ...ofConsumers])];
  return [
    ...allDestinations(broker).flatMap(({ backlog }) => backlog ?? []),
    ...subscriptions.flatMap(({ topic, backlog }) => (isAdvisory(topic) && !backlog.durable ? [] : backlog)),
  ];
}
