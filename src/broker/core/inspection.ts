import type { BacklogId, Inspection } from '../../jms/broker-state';
import { matchesAddress, sameDestination } from '../../jms/destination';
import { selects } from './dispatch';
import { dispatchState, listed } from './dispatch-state';
import { leadsTo } from './leads-to';
import { allDestinations, covers, findBacklog, findDestination, matchingDestinations } from './lookup';
import type { Backlog, BrokerState, ConsumerState } from './model';
import {
  backlogSnapshot,
  connectionSnapshot,
  consumerSnapshot,
  destinationSnapshot,
  durableSnapshot,
  transactionSnapshot,
} from './snapshots';

export function createInspection(state: BrokerState): Inspection {
  /** The state, once the sends and acknowledgements that have arrived are written. */
  const current = (): BrokerState => (state.journal.flush(), state);
  const backlogOf = (id: BacklogId): Backlog | undefined => findBacklog(current(), id);
  const snapshotsOf = (consumers: Iterable<ConsumerState>) =>
    Array.from(consumers, (each) => consumerSnapshot(state, each));

  return {
    connections: () => Array.from(current().connections.values(), (each) => connectionSnapshot(state, each)),
    connection(connectionId) {
      const connection = current().connections.get(connectionId);
      return connection && connectionSnapshot(state, connection);
    },
    consumers: (id) =>
      id
        ? snapshotsOf(backlogOf(id)?.readers.map(({ consumer }) => consumer) ?? [])
        : [...current().connections.values()].flatMap(({ consumers }) => snapshotsOf(consumers.values())),
    consumer({ id, connection }) {
      const consumer = current().connections.get(connection.connectionId)?.consumers.get(id);
      return consumer && consumerSnapshot(state, consumer);
    },
    destinations: (name) =>
      (name ? matchingDestinations(current(), name) : allDestinations(current())).map((each) =>
        destinationSnapshot(state, each),
      ),
    destination(destination) {
      const found = findDestination(current(), destination);
      return found && destinationSnapshot(state, found);
    },
    durables: () => Array.from(current().durables.values(), durableSnapshot),
    transactions: () => Array.from(current().transactions.values(), transactionSnapshot),
    backlog(id) {
      const backlog = backlogOf(id);
      return backlog && backlogSnapshot(backlog);
    },

    *messages(id, { after, skip = 0 } = {}) {
      const backlog = backlogOf(id);
      if (!backlog) return;
      // From the start of a backlog, skipping needs no reading.
      let passing = after === undefined ? 0 : skip;
      for (const key of backlog.keysAfter(after ?? (skip > 0 ? backlog.keyAt(skip) : 0))) {
        const message = listed(backlog, key);
        if (message && passing-- <= 0) yield message;
      }
    },
    *waiting(id, after) {
      const backlog = backlogOf(id);
      if (!backlog || backlog.size === backlog.inFlight.size) return;
      for (const key of backlog.keysAfter(after)) {
        const message = backlog.inFlight.has(key) ? undefined : listed(backlog, key);
        if (message) yield message;
      }
    },
    countAfter: ({ backlog, key }) => backlogOf(backlog)?.countAfter(key) ?? 0,
    peek({ backlog: id, key }) {
      const backlog = backlogOf(id);
      return backlog && listed(backlog, key);
    },
    load({ backlog: id, key }) {
      const backlog = backlogOf(id);
      const message = backlog?.load(key);
      return message && backlog!.asRedelivered(key, message);
    },

    covers: (name, destination) =>
      [...state.wildcardSubscriptions].some((each) => each.addressWildcard && sameDestination(each.topic, name))
        ? matchesAddress(name, destination)
        : covers(state, name, destination),
    leadsTo: (sentTo, consumed) => leadsTo(state, sentTo, consumed),
    isWanted: (id, message) =>
      backlogOf(id)?.readers.some(({ consumer }) => !consumer.info.browser && selects(consumer, message)) ?? false,
    dispatchState({ backlog: id, key }) {
      const backlog = backlogOf(id);
      return backlog && dispatchState(state, backlog, key);
    },
  };
}
