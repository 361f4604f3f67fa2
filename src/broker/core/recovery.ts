import type { Backlog } from './backlog';
import { bundleRuns } from './bundles';
import { messagesOf } from './cursor';
import { addDestination } from './destinations';
import { hold } from './holds';
import type { Broker, Transaction } from './model';
import { discardDraft } from './staging';
import type { StoredBacklog, StoredState } from './store';
import { addDurable } from './subscriptions';
import { newTransaction, resumeCommit } from './transactions';
import { countUncommitted } from './uncommitted';
import { branchId } from './xa';

/** Gives a new broker all that its store holds. */
export function recover(broker: Broker, stored: StoredState): void {
  const backlogs = new Map<number, Backlog>();
  for (const record of stored.backlogs) {
    const backlog = define(broker, record);
    if (!backlog) continue;
    backlog.size = record.size;
    backlog.floor = record.floor;
    backlog.lastKey = backlog.evictedUpTo = stored.lastKey;
    backlog.mayExpire = record.size > 0;
    backlogs.set(record.id, backlog);
  }

  for (const transaction of broker.transactions.values()) {
    for (const message of messagesOf(transaction.sends)) countUncommitted(broker, transaction, message, 1);
    holdAcknowledged(broker, transaction, backlogs);
    if (transaction.preparedAs === undefined) resumeCommit(broker, transaction);
  }
  // Before any client can look.
  broker.longWrites.finish();
}

function define(broker: Broker, { id, definition }: StoredBacklog): Backlog | undefined {
  switch (definition.kind) {
    case 'destination':
      return addDestination(broker, definition.destination, id).backlog;
    case 'durable':
      return addDurable(broker, id, definition).backlog;
    case 'scheduler':
      return broker.scheduled;
    case 'branch': {
      const branch = newTransaction(broker, branchId(definition.xid), { xid: definition.xid, storedAs: id });
      branch.preparedAs = id;
      return branch.sends;
    }
    case 'commit':
      return newTransaction(broker, `TX:recovered:${id}`, { storedAs: id }).sends;
    case 'draft':
      return void discardDraft(broker, id);
  }
}

function holdAcknowledged(broker: Broker, transaction: Transaction, backlogs: Map<number, Backlog>): void {
  const { shortest, longest } = broker.portions.bundle;
  const pageAfter = (key: number) => broker.store.branchAcks(transaction.sends.id, key, longest);
  for (let page = pageAfter(0); page.length > 0; page = pageAfter(page.at(-1)!.key)) {
    const deliveries = page.flatMap(({ backlog: id, key }) => {
      const backlog = backlogs.get(id);
      const head = backlog?.loadHead(key);
      return backlog && head ? hold(broker, backlog, key, head.message) : [];
    });
    for (const delivery of deliveries) transaction.acks.add(Object.assign(delivery, { transaction }));
    transaction.acknowledged += deliveries.length;
    bundleRuns(deliveries, shortest, longest);
  }
}
