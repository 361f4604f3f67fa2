import { MiB } from '../../jms/limits';
import { Backlog } from './backlog';
import type { Clock } from './clock';
import { messagesOf, SLICE } from './cursor';
import { addDestination } from './destinations';
import { dispatchTurn } from './dispatch';
import { Listeners } from './events';
import { startExpirySweep } from './expiry';
import { openGates } from './gates';
import { hold } from './holds';
import { Journal } from './journal';
import { Memory } from './memory';
import type { Broker, Policy, Portions } from './model';
import { startScheduler } from './scheduler';
import { discardDraft } from './staging';
import type { Store, StoredBacklog, StoredState } from './store';
import { addDurable } from './subscriptions';
import { newTransaction, resumeCommit } from './transactions';
import { countUncommitted } from './uncommitted';
import { branchId } from './xa';

/** For the messages of all backlogs and transactions together. The rest are read from disk. */
const MEMORY_BUDGET_BYTES = 24 * MiB;

/** Writing `atOnce` keeps other clients waiting for up to a tenth of a second. In slices, each send is written twice. */
const PORTIONS: Portions = {
  atOnce: { messages: 5 * SLICE, bytes: 32 * MiB },
  slice: SLICE,
  bundle: { shortest: 8, longest: 1024 },
};

export interface BrokerParts {
  id: string;
  clock: Clock;
  store: Store;
  policy: Policy;
  onFault: Broker['onFault'];
  memoryBudget?: number;
  portions?: Portions;
}

/** A broker with all that the store holds. */
export function createBroker(parts: BrokerParts): Broker {
  const { id, clock, store, policy, onFault, memoryBudget = MEMORY_BUDGET_BYTES, portions = PORTIONS } = parts;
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
    portions,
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
    for (const message of messagesOf(transaction.sends)) countUncommitted(broker, transaction, message, 1);
    for (const { branch, backlog: id, key } of stored.branchAcks) {
      const backlog = branch === transaction.preparedAs ? backlogs.get(id) : undefined;
      const head = backlog?.loadHead(key);
      if (!backlog || !head) continue;
      const delivery = hold(broker, backlog, key, head.message);
      delivery.transaction = transaction;
      transaction.acks.add(delivery);
      transaction.acknowledged++;
    }
  }

  // Before any client can look, so that none finds half of a transaction.
  for (const transaction of [...broker.transactions.values()]) {
    if (!transaction.xid) resumeCommit(broker, transaction, transaction.preparedAs!);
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
    case 'commit':
      return newTransaction(broker, `TX:recovered:${id}`, { preparedAs: id }).sends;
    case 'draft':
      return void discardDraft(broker, id);
  }
}
