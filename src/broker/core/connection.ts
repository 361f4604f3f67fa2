import type { Refusal } from '../../jms/broker-events';
import type { ConnectionInfo, SubscriptionDefinition, SubscriptionId, Xid } from '../../jms/broker-state';
import { type Destination, membersOf } from '../../jms/destination';
import { JmsError, noSuchDurable } from '../../jms/errors';
import type { Message } from '../../jms/message';
import { forSubscription } from '../../jms/one-subscription';
import { type DurableId, OWN_CONNECTION_PREFIX } from '../../jms/overview';
import { checkQueueOptions, type QueueOptions } from '../../jms/queue-options';
import { STUB_PROTOCOL } from '../../jms/testing';
import type { Checks, Login } from './access';
import { authorizationFor } from './authorization';
import { Consumer } from './consumer';
import { closeConsumer, type LastSeen, openConsumer } from './consumer-lifecycle';
import { deleteDestination, dropDestination, ensureNamed, mayCreate } from './destinations';
import { dispatchAdvisories } from './dispatch';
import { emit } from './events';
import { requestDispatchTo } from './in-flight';
import type { Done } from './journal';
import { durableKey, findSubscription, listedId } from './lookup';
import type {
  BrokerState,
  ConnectionState,
  ConsumerSettings,
  MessageListener,
  ProducerState,
  Transport,
} from './model';
import type { ClientDefaults } from './policy';
import { closeProducer, openProducer, send } from './producers';
import { transactionSnapshot } from './snapshots';
import { createSubscription, dropShared, removeDurable } from './subscriptions';
import { activeTransaction, addTransaction, findTransaction, rollBack, Transaction } from './transactions';

export interface Credentials extends Pick<ConnectionInfo, 'connectionId' | 'clientId' | 'userName' | 'faultTolerant'> {
  password: string | null;
  /** Set if the client was made for a broker whose defaults differ from ActiveMQ Classic's. */
  defaults?: ClientDefaults | undefined;
}

/** What a configuration sets for all connections. */
export interface ConnectionSettings {
  /** ActiveMQ's `brokerName`. */
  name: string;
  /** Each message's JMSXUserID is set to its sender's user name. */
  populatesUserId: boolean;
}

/** A transport with what TLS has established about its client. */
export type ClientTransport = Transport & Pick<Login, 'secure' | 'certificateSubject'>;

export function connect(
  broker: BrokerState,
  settings: ConnectionSettings,
  credentials: Credentials,
  transport: ClientTransport,
): Connection {
  const { connectionId, clientId, userName, password, faultTolerant, defaults } = credentials;
  const { secure, certificateSubject, protocol, address } = transport;
  // A stub is a client inside the broker. No socket can have its protocol.
  const isStub = transport.protocol === STUB_PROTOCOL;
  const rights = isStub
    ? undefined
    : broker.authenticate?.({ userName, password, address, secure, certificateSubject });

  // A failover client can be back before we have noticed that its old socket is dead.
  const former = broker.connections.get(connectionId);
  if (former) {
    const cause = 'it reconnected on another socket';
    disconnect(broker, former, 'unknown', cause);
    former.transport.cut(cause);
  }
  checkClientIdFree(broker, settings, clientId);

  const own = connectionId.startsWith(OWN_CONNECTION_PREFIX);
  const state: ConnectionState = {
    info: { connectionId, clientId, userName, faultTolerant, own, protocol, address, connectedAt: broker.clock.now() },
    transport,
    defaults,
    rights,
    consumers: new Map(),
    producers: new Map(),
    temporaries: new Set(),
    storedBefore: faultTolerant ? broker.store.producerMarks(connectionId) : undefined,
  };
  broker.connections.set(connectionId, state);
  emit(broker, { type: 'connected', connection: state.info });
  return new Connection(broker, state, settings);
}

function checkClientIdFree(broker: BrokerState, settings: ConnectionSettings, clientId: string): void {
  for (const { info } of broker.connections.values()) {
    if (info.clientId !== clientId) continue;
    const message = `Broker: ${settings.name} - Client: ${clientId} already connected from ${info.address}`;
    throw new JmsError('InvalidClientIDException', message);
  }
}

function disconnect(broker: BrokerState, state: ConnectionState, lastSeen: LastSeen, cause: string | undefined): void {
  const { info } = state;
  if (broker.connections.get(info.connectionId) !== state) return;
  broker.journal.flush();
  const how = cause === undefined ? 'its connection was closed' : `its connection was lost: ${cause}`;
  for (const transaction of [...broker.transactions.values()]) {
    if (transaction.connection === state && transaction.preparedAs === undefined) rollBack(broker, transaction, how);
  }
  for (const consumer of [...state.consumers.values()]) closeConsumer(broker, consumer, lastSeen, how);
  for (const producer of [...state.producers.values()]) closeProducer(broker, state, producer);
  for (const subscription of [...broker.durables.values()]) {
    const { backlog, connectionId } = subscription;
    const neverRead = !backlog.durable && backlog.readers.length === 0;
    if (neverRead && connectionId === info.connectionId) dropShared(broker, subscription);
  }
  for (const temporary of [...state.temporaries]) {
    dropDestination(broker, temporary, 'its temporary queue ended with the connection that made it', state);
  }
  if (info.faultTolerant && cause === undefined) broker.store.forgetProducers(info.connectionId);
  broker.connections.delete(info.connectionId);
  emit(broker, { type: 'disconnected', connection: info, cause });
}

export interface Producer {
  close(): void;
}

export interface Session {
  createConsumer(settings: ConsumerSettings, listener: MessageListener): Consumer;
  createProducer(id: string, destination: Destination | null): Producer;
  /** Also closes the session's consumers and producers. */
  close(lastSeen: LastSeen): void;
}

/** A client's connection as a server sees it. */
export class Connection {
  readonly info: ConnectionInfo;
  readonly #broker: BrokerState;
  readonly #state: ConnectionState;
  /** Undefined if the user may do everything. */
  readonly #authorization: Checks | undefined;
  readonly #settings: ConnectionSettings;

  constructor(broker: BrokerState, state: ConnectionState, settings: ConnectionSettings) {
    this.#authorization = authorizationFor(broker, state);
    this.#settings = settings;
    this.#broker = broker;
    this.#state = state;
    this.info = state.info;
  }

  /** For a client that names itself after it has connected. Throws if the id must be unique and another has it. */
  setClientId(clientId: string, mustBeUnique = true): void {
    const formerClientId = this.info.clientId;
    if (clientId === formerClientId) return;
    if (mustBeUnique) checkClientIdFree(this.#broker, this.#settings, clientId);
    // Everything that the connection has opened refers to this one object.
    (this.info as { clientId: string }).clientId = clientId;
    emit(this.#broker, { type: 'client-id-set', connection: this.info, formerClientId });
  }

  /** The server numbers a connection's sessions. */
  session(sessionId: number): Session {
    const [broker, state, authorization] = [this.#broker, this.#state, this.#authorization];
    const close = (producer: ProducerState): void => {
      if (state.info.faultTolerant) broker.store.forgetProducers(state.info.connectionId, producer.info.id);
      closeProducer(broker, state, producer);
    };
    const inSession = <T extends { sessionId: number }>(all: Map<string, T>): T[] =>
      [...all.values()].filter((each) => each.sessionId === sessionId);
    return {
      createConsumer(settings, listener) {
        authorization?.checkConsumer(settings);
        return new Consumer(broker, openConsumer(broker, state, sessionId, settings, listener));
      },
      createProducer(id, destination) {
        if (destination) authorization?.checkProducer(destination);
        const producer = openProducer(broker, state, sessionId, id, destination);
        return { close: () => close(producer) };
      },
      close(lastSeen) {
        for (const consumer of inSession(state.consumers))
          closeConsumer(broker, consumer, lastSeen, 'its session was closed');
        inSession(state.producers).forEach(close);
        emit(broker, { type: 'session-closed', connection: state.info });
      },
    };
  }

  /**
   * The broker keeps and stamps the message object. Throws if it refuses at once; later failures go to `done`. With
   * `only`, no other subscription of the topic gets the message.
   */
  send(sent: Message, transaction: Transaction | undefined, done: Done, only?: SubscriptionId): void {
    this.#authorization?.checkSend(sent);
    if (only && !findSubscription(this.#broker, only)) throw noSuchDurable(only);
    const message = only ? forSubscription(sent, listedId(only)) : sent;
    if (this.#settings.populatesUserId) (message as { userId: string | null }).userId = this.info.userName;
    send(this.#broker, this.#state, message, transaction && activeTransaction(this.#broker, transaction.id), done);
  }

  /** A server calls this for every send that it answers with an error, whether the core or the server refused it. */
  noteRefusal(refusal: Refusal): void {
    emit(this.#broker, { type: 'refused', connection: this.info, ...refusal });
  }

  /** Passes a report of the Spring add-on to the broker's listeners. It needs no right, and is no message. */
  report(text: string): void {
    emit(this.#broker, { type: 'reported', connection: this.info, text });
  }

  /** The id must be unique in the broker. Beginning a transaction again joins it, as XA and failover clients expect. */
  begin(id: string, xid?: Xid): Transaction {
    const broker = this.#broker;
    if (!findTransaction(broker, id)) {
      const transaction = transactionSnapshot(addTransaction(broker, id, { connection: this.#state, xid }));
      emit(broker, { type: 'begun', transaction });
    }
    return new Transaction(broker, id);
  }

  /** Undefined if the transaction was never begun, or has ended. */
  transaction(id: string): Transaction | undefined {
    return findTransaction(this.#broker, id) && new Transaction(this.#broker, id);
  }

  /** Whether the configuration lets this client create the destination by using it. */
  mayAutoCreate(destination: Destination): boolean {
    return mayCreate(this.#broker, destination, this.#state);
  }

  /** A temporary destination then belongs to this connection. A queue that exists keeps the options that it has. */
  createDestination(name: Destination, options?: QueueOptions): void {
    this.#authorization?.checkCreate(name, options?.address);
    if (options) this.#broker.journal.flush();
    ensureNamed(this.#broker, name, this.#state, options && checkQueueOptions(options));
    dispatchAdvisories(this.#broker);
  }

  deleteDestination(name: Destination): void {
    this.#authorization?.checkRemove(name);
    for (const member of membersOf(name)) deleteDestination(this.#broker, member, this.#state);
    dispatchAdvisories(this.#broker);
  }

  /** Creates a subscription for consumers to join, unless an equal one exists. Throws if one of that name differs. */
  subscribe(definition: SubscriptionDefinition): void {
    if (!findSubscription(this.#broker, definition)) this.#authorization?.checkSubscribe(definition);
    createSubscription(this.#broker, definition, this.#state);
  }

  unsubscribe(durable: DurableId): void {
    const found = this.#broker.durables.get(durableKey(durable));
    if (found)
      this.#authorization?.checkUnsubscribe({ ...durable, topic: found.topic, durable: found.backlog.durable });
    removeDurable(this.#broker, durable);
  }

  /** Calls back once everything that this connection has asked for so far is stored or refused. */
  whenDone(callback: () => void): void {
    this.#broker.journal.flush();
    callback();
  }

  /** The transport is no longer congested. */
  resume(): void {
    for (const consumer of this.#state.consumers.values()) requestDispatchTo(this.#broker, consumer);
    this.#broker.requestTurn();
  }

  /** `cause` says how the connection was lost, unless the client closed it. Closing again does nothing. */
  close(lastSeen: LastSeen, cause?: string): void {
    disconnect(this.#broker, this.#state, lastSeen, cause);
  }
}
