import { type Gate, Listeners } from '../../jms/broker-events';
import type { Inspection } from '../../jms/broker-state';
import type { Clock } from '../../jms/clock';
import { MiB } from '../../jms/limits';
import { type BrokerFeatures, DEFAULT_FEATURES } from '../../jms/routing-policy';
import { Administration } from './administration';
import { Aliases } from './aliases';
import {
  type ClientTransport,
  connect,
  type Connection,
  type ConnectionSettings,
  type Credentials,
} from './connection';
import { dispatchTurn } from './dispatch';
import { startDisplacement } from './displacement';
import { forgetAllIds } from './duplicate-ids';
import { startExpirySweep } from './expiry';
import { createFind, type Find } from './find';
import { startInactiveRemoval } from './inactive';
import { createInspection } from './inspection';
import { Journal } from './journal';
import { Memory } from './memory';
import { Backlog, type BrokerParts, type BrokerState, type Limits, type Service } from './model';
import { StoredEarlier } from './persistence';
import { recover } from './recovery';
import { startScheduler } from './scheduler';
import { XaResource } from './xa';

/** docs/broker.md states these. All but the first bound the memory and the time that one commit takes. */
const LIMITS: Limits = {
  memoryBytes: 24 * MiB,
  transactionMessages: 100_000,
  transactionCopies: 1_000_000,
  transactionBytes: 512 * MiB,
  unacknowledged: 100_000,
};

export interface Broker {
  readonly id: string;
  /** ActiveMQ's `brokerName`. */
  readonly name: string;
  readonly clock: Clock;
  readonly features: BrokerFeatures;
  readonly needsLogin: boolean;
  /** Throws if the login or the client id is refused. */
  connect(credentials: Credentials, transport: ClientTransport): Connection;
  readonly xa: XaResource;
  readonly admin: Administration;
  readonly inspect: Inspection;
  readonly find: Find;
  readonly aliases: Aliases;
  readonly listeners: Pick<Listeners, 'add' | 'on'>;
  /** Callers add their gates and services to these lists. */
  readonly gates: Gate[];
  readonly services: Service[];
  /** Stores what has arrived, and tells listeners nothing more. The caller then stops the clock and closes the store. */
  close(): void;
}

/** Opens a broker with all that the store holds. */
export function openBroker(
  { name = 'localhost', populatesUserId = false, ...parts }: BrokerParts & Partial<ConnectionSettings>,
  limits: Partial<Limits> = {},
): Broker {
  const state = createState(parts, { ...LIMITS, ...limits });
  const { id, clock, authenticate, listeners, gates, services } = state;
  return {
    id,
    name,
    clock,
    features: parts.features ?? DEFAULT_FEATURES,
    needsLogin: authenticate !== undefined,
    connect: (credentials, transport) => connect(state, { name, populatesUserId }, credentials, transport),
    xa: new XaResource(state),
    admin: new Administration(state),
    inspect: createInspection(state),
    find: createFind(state),
    aliases: new Aliases(state),
    listeners,
    gates,
    services,
    close() {
      state.journal.flush();
      listeners.clear();
      // The sockets that close next must not write to the store.
      state.connections.clear();
    },
  };
}

function createState(parts: BrokerParts, limits: Limits): BrokerState {
  const { clock, store } = parts;
  const stored = store.recover();
  const memory = new Memory(limits.memoryBytes);
  const scheduler = stored.backlogs.find(({ definition }) => definition.kind === 'scheduler')!;

  // A turn writes all that has arrived in one commit of the store, and then dispatches.
  let turnRequested = false;
  const requestTurn = (): void => {
    if (turnRequested) return;
    turnRequested = true;
    clock.soon(turn);
  };
  const turn = (): void => {
    broker.journal.flushIfAwaited();
    turnRequested = false;
    dispatchTurn(broker);
  };

  const broker: BrokerState = {
    ...parts,
    limits,
    memory,
    journal: new Journal(store, clock, requestTurn),
    gates: [],
    listeners: new Listeners(),
    services: [],
    destinations: { queue: new Map(), topic: new Map(), 'temp-queue': new Map(), 'temp-topic': new Map() },
    consumerQueues: new Set(),
    addresses: new Map(),
    wildcardQueues: new Set(),
    wildcardConsumers: new Set(),
    wildcardSubscriptions: new Set(),
    durables: new Map(),
    scheduled: new Backlog({ kind: 'scheduled' }, scheduler.id, true, store, memory),
    connections: new Map(),
    transactions: new Map(),
    unwrittenIds: new Set(),
    toDispatch: new Set(),
    ending: new Set(),
    requestTurn,
    storedEarlier: parts.features?.persistent === false ? new StoredEarlier(stored.lastSequence) : undefined,
    lastKey: stored.lastKey,
    lastSequence: stored.lastSequence,
    lastBacklogId: stored.lastId,
  };
  recover(broker, stored);
  // Without persistence the messages of the last run are gone, so their senders must be able to repeat them.
  if (broker.storedEarlier) store.atomically(() => forgetAllIds(broker));
  startDisplacement(broker);
  startExpirySweep(broker);
  startScheduler(broker);
  startInactiveRemoval(broker);
  return broker;
}
