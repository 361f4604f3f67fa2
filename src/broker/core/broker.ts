import { MiB } from '../../jms/limits';
import { Backlog } from './backlog';
import type { Clock } from './clock';
import { messagesOf } from './cursor';
import { addDestination } from './destinations';
import { dispatchTurn } from './dispatch';
import { Listeners } from './events';
import { startExpirySweep } from './expiry';
import { openGates } from './gates';
import { hold } from './holds';
import { Journal } from './journal';
import { Memory } from './memory';
import type { Broker, Policy } from './model';
import { startScheduler } from './scheduler';
import type { Store, StoredBacklog, StoredState } from './store';
import { addDurable } from './subscriptions';
import { countUncommitted, newTransaction } from './transactions';
import { branchId } from './xa';

/** For the messages of all backlogs and transactions together. The rest are read from disk. */
const MEMORY_BUDGET_BYTES = 24 * MiB;

export interface BrokerParts {
  id: string;
  clock: Clock;
  store: Store;
  policy: Policy;
  onFault: Broker['onFault'];
  memoryBudget?: number;
}

/** A broker with all that the store holds. */
export function createBroker(parts: BrokerParts): Broker {
  const { id, clock, store, policy, onFault, memoryBudget = MEMORY_BUDGET_BYTES } = parts;
  const stored = store.recover();
  const memory = new Memory(memoryBudget);
  const scheduler = stored.backlogs.find(({ definition }) => definition.kind === 'scheduler')!;

  // A turn writes all that has arrived in one commit, and then dispatches.
  let turnRequested = false;
  const requestTurn = (): void => {
    if (turnRequested) return;
    turnRequested = true;
    clock.soon(turn);
  };
  const turn = (): void => {
    broker.journal.flush();
    turnRequested = false;
    dispatchTurn(broker);
  };

  const broker: Broker = {
    id,
    clock,
    store,
    policy,
    memory,
    journal: new Journal(store, requestTurn),
    gates: openGates,
    listeners: new Listeners(),
    onFault,
    services: [],
    destinations: { queue: new Map(), topic: new Map(), 'temp-queue': new Map(), 'temp-topic': new Map() },
    virtualQueues: new Map(),
    wildcardConsumers: new Set(),
    wildcardSubscriptions: new Set(),
    durables: new Map(),
    scheduled: new Backlog(scheduler.id, { kind: 'scheduler' }, true, store, memory),
    clients: new Map(),
    transactions: new Map(),
    awake: new Set(),
    finishing: new Set(),
    requestTurn,
    lastKey: stored.lastKey,
    lastBacklogId: stored.lastId,
    lastOwnSequence: 0,
    everConnected: false,
  };
  recover(broker, stored);
  startExpirySweep(broker);
  startScheduler(broker);
  return broker;
}

function recover(broker: Broker, stored: StoredState): void {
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
    for (const { destination } of messagesOf(transaction.sends)) countUncommitted(broker, transaction, destination);
    for (const { branch, backlog: id, key } of stored.branchAcks) {
      const backlog = branch === transaction.preparedAs ? backlogs.get(id) : undefined;
      const head = backlog?.loadHead(key);
      if (!backlog || !head) continue;
      const delivery = hold(broker, backlog, key, head.message);
      delivery.transaction = transaction;
      transaction.acks.push(delivery);
    }
  }
}

function define(broker: Broker, { id, definition }: StoredBacklog): Backlog | undefined {
  switch (definition.kind) {
    case 'destination':
      return addDestination(broker, definition.destination, id).backlog;
    case 'durable':
      return addDurable(broker, id, definition).backlog;
    case 'scheduler':
      return broker.scheduled;
    case 'branch':
      return newTransaction(broker, branchId(definition.xid), { xid: definition.xid, preparedAs: id }).sends;
  }
}
