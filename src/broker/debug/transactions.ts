import type { OpenTransaction } from '../../jms/debugging';
import { isAdvisory } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { isOwn } from '../core/clients';
import type { Broker, Client, Consumer, Transaction } from '../core/model';
import { abort, finishWriting } from '../core/transactions';

const FROM_OUTSIDE = 'It was rolled back from outside, in the JMS Workbench debugger.';

/** One that was rolled back from outside lingers in the core only so that its commit can fail. */
export function openTransactions(broker: Broker): Transaction[] {
  return [...broker.transactions.values()].filter(({ doomed }) => doomed !== FROM_OUTSIDE);
}

/** A client's consumers that hold messages. */
export function holdersOf(client: Client | undefined): Consumer[] {
  const consumers = [...(client?.consumers.values() ?? [])];
  return consumers.filter(({ deliveries, destination }) => deliveries.size > 0 && !isAdvisory(destination));
}

export function describeTransaction(transaction: Transaction): OpenTransaction {
  const { id, client, xid, preparedAs, begunAt, lastActiveAt, targets, acknowledged, doomed } = transaction;
  return {
    id,
    client: client ? { connectionId: client.connectionId, clientId: client.clientId, own: isOwn(client) } : null,
    xa: xid !== undefined,
    prepared: preparedAs !== undefined,
    begunAt,
    lastActiveAt,
    sends: Array.from(targets.values(), ({ destination, count }) => ({ destination, count })),
    acknowledged,
    holds: holdersOf(client).map(({ id, destination, deliveries }) => ({
      consumerId: id,
      destination,
      count: deliveries.size,
    })),
    doomed: doomed ?? null,
  };
}

export function rollBackFromOutside(broker: Broker, id: string): void {
  // A commit that is under way wins.
  finishWriting(broker, id);
  const transaction = openTransactions(broker).find((open) => open.id === id);
  if (!transaction) throw new JmsError('IllegalStateException', `Transaction ${id} has already ended.`);
  abort(broker, transaction, FROM_OUTSIDE);
}
