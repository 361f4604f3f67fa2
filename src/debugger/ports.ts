import type { Gate, Listeners } from '../jms/broker-events';
import type { BacklogId, ConnectionInfo, ConsumerInfo, Inspection, MessageRef } from '../jms/broker-state';
import type { Clock } from '../jms/clock';
import type { Destination } from '../jms/destination';
import type { BrokerFeatures } from '../jms/routing-policy';
import type { Message } from '../jms/message';
import type { TestActions } from '../jms/testing';

/** All that the debugger knows of a broker. Anything that offers these three ports can be debugged. */
export interface DebuggedBroker {
  /** Differs in each run of the broker. */
  readonly id: string;
  readonly clock: Clock;
  readonly features: BrokerFeatures;
  /** Port 1: events. */
  readonly listeners: Pick<Listeners, 'add' | 'on'>;
  /** Port 2: gates. The debugger adds its own to this list. */
  readonly gates: Gate[];
  /** Port 3: questions and actions. */
  readonly inspect: Inspection;
  readonly admin: Actions;
  /** Connects a stub, as a server connects a client. */
  connect(
    login: Pick<ConnectionInfo, 'connectionId' | 'clientId' | 'userName' | 'faultTolerant'> & { password: null },
    transport: Pick<ConnectionInfo, 'protocol' | 'address'> & { congested: boolean; cut(): void },
  ): ClientConnection;
}

type Done = (error?: Error) => void;

export interface ClientConnection {
  readonly info: ConnectionInfo;
  session(id: number): {
    createConsumer(
      settings: Omit<ConsumerInfo, 'connection' | 'openedAt'> & { credit: { prefetch: number }; redelivery: 'broker' },
      listener: { onMessage(message: Message, key: number): void; onEnd(): void },
    ): ClientConsumer;
  };
  send(message: Message, transaction: undefined, done: Done): void;
  close(lastSeen: 'none'): void;
}

export interface ClientConsumer {
  acknowledge(keys: number[], transaction: undefined, done: Done): void;
  reject(keys: number[], cause: string, done: Done): void;
}

export interface Actions {
  /** Keeps a message from all consumers. Returns false if it has gone or is in flight. */
  claim(ref: MessageRef): boolean;
  /** These three take claimed messages. */
  release(refs: MessageRef[]): void;
  edit(refs: MessageRef[], changes: Partial<Omit<Message, 'id'>>): void;
  remove(refs: MessageRef[]): unknown;
  /** Adds a message to a backlog. It gets a new id, which is shown as its `id.text`. */
  publish(message: Message, only: { backlog: BacklogId; origin: 'send' }): void;
  /** Has the dispatch gate asked again, for one backlog or for all. */
  dispatchAgain(backlog?: BacklogId): void;
  rollBack(transactionId: string, cause: string): void;
  cut(connectionId: string, cause: string): void;
  /** Every message that arrives from now on has a higher key than this. */
  lastKey(): number;
  resetCounters(): void;
  readonly forTests: TestActions;
}

/** The last messages that arrived at a destination, consumed or not, oldest first. Events alone keep no bodies. */
export type RecentMessages = (destination: Destination) => { key: number; message: Message }[];

/** The non-persistent messages that the last run of the broker lost, by queue and durable subscription. */
export interface Losses {
  /** False after a kill, when the counts may be a moment old. */
  exact: boolean;
  losses: {
    owner: BacklogId & { kind: 'queue' | 'durable' };
    count: number;
    /** The protocol of the last client that sent one. */
    protocol?: string | undefined;
  }[];
}
