import { MiB } from '../../jms/limits';
import { Backlog } from './backlog';
import type { Clock } from './clock';
import { SLICE } from './cursor';
import { dispatchTurn } from './dispatch';
import { Listeners } from './events';
import { startExpirySweep } from './expiry';
import { openGates } from './gates';
import { Journal } from './journal';
import { LongWrites } from './long-writes';
import { Memory } from './memory';
import type { Broker, Policy, Portions } from './model';
import { recover } from './recovery';
import { startScheduler } from './scheduler';
import type { Store } from './store';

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
    longWrites: new LongWrites(clock),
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
