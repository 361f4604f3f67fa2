import { addDestination } from './destinations';
import { markInFlight } from './in-flight';
import type { Backlog, BrokerState } from './model';
import type { StoredBacklog, StoredState } from './store';
import { addDurable } from './subscriptions';
import { addTransaction, commit, countSend } from './transactions';
import { branchId } from './xa';

/** Gives a new broker all that its store holds. */
export function recover(broker: BrokerState, stored: StoredState): void {
  const backlogs = new Map<number, Backlog>();
  for (const record of stored.backlogs) {
    const backlog = define(broker, record);
    if (!backlog) continue;
    backlog.restore(record, stored.lastKey);
    backlogs.set(record.id, backlog);
  }

  let failure: Error | undefined;
  for (const transaction of [...broker.transactions.values()]) {
    for (const message of transaction.sends) countSend(broker, transaction, message);
    for (const { backlog: id, key } of broker.store.branchAcks(transaction.sends.number)) {
      const backlog = backlogs.get(id);
      const head = backlog?.loadHead(key);
      if (!backlog || !head) continue;
      transaction.acks.push(Object.assign(markInFlight(broker, backlog, key, head.message), { transaction }));
    }
    if (!transaction.xid) commit(broker, transaction, (error) => (failure ??= error));
  }
  broker.journal.flush();
  if (failure) throw failure;
}

function define(broker: BrokerState, { id, definition }: StoredBacklog): Backlog | undefined {
  switch (definition.kind) {
    case 'destination':
      return addDestination(broker, definition, id).backlog;
    case 'durable':
      return addDurable(broker, id, definition).backlog;
    case 'scheduler':
      return broker.scheduled;
    case 'branch': {
      const { xid } = definition;
      return addTransaction(broker, xid ? branchId(xid) : `TX:recovered:${id}`, { xid, preparedAs: id }).sends;
    }
  }
}
