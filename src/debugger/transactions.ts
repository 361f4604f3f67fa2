import type { ConnectionInfo, ConsumerSnapshot, Inspection, TransactionSnapshot } from '../jms/broker-state';
import type { OpenTransaction } from '../jms/debugging';
import { isAdvisory } from '../jms/destination';
import type { Applications } from './applications/applications';

export const ROLLED_BACK_FROM_OUTSIDE = 'It was rolled back from outside, in the JMS Workbench debugger.';

/** Leaves out a transaction that was rolled back from outside, which the broker keeps only so that its commit can fail. */
export function openTransactions(inspect: Inspection): TransactionSnapshot[] {
  return inspect.transactions().filter(({ rollbackOnly }) => rollbackOnly !== ROLLED_BACK_FROM_OUTSIDE);
}

/** A connection's consumers that have unacknowledged messages. */
export function holdersOf(inspect: Inspection, connection: ConnectionInfo | undefined): ConsumerSnapshot[] {
  const consumers = (connection && inspect.connection(connection.connectionId)?.consumers) ?? [];
  return consumers.filter(({ unacknowledged, info }) => unacknowledged > 0 && !isAdvisory(info.destination));
}

export function describeTransaction(
  inspect: Inspection,
  transaction: TransactionSnapshot,
  applications: Applications,
): OpenTransaction {
  const { id, connection, xa, prepared, begunAt, lastActiveAt, sentTo, acknowledged, rollbackOnly } = transaction;
  return {
    id,
    client: connection
      ? {
          connectionId: connection.connectionId,
          clientId: connection.clientId,
          own: connection.own,
          application: applications.of(connection),
        }
      : null,
    xa,
    prepared,
    begunAt,
    lastActiveAt,
    sends: sentTo,
    acknowledged,
    holds: holdersOf(inspect, connection).map(({ info, unacknowledged }) => ({
      consumerId: info.id,
      destination: info.destination,
      count: unacknowledged,
    })),
    doomed: rollbackOnly ?? null,
  };
}
