import type { Xid } from '../../jms/broker-state';
import { formatDestination, isTemporary, membersOf } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import { MiB } from '../../jms/limits';
import { type Message, payloadSize } from '../../jms/message';
import { counted } from '../../jms/wording';
import { addUncommitted, discardUncommitted, submit } from './change';
import { ensureRoutable, mayCreate, newBacklog } from './destinations';
import { duplicateIdOf, findDuplicate, forgetIds, rememberIds, reserveIds } from './duplicate-ids';
import { emit, passesGates, replyThroughGates } from './events';
import { infosOf, leaveBuffer } from './in-flight';
import type { Done } from './journal';
import { findDestination } from './lookup';
import type { BrokerState, ConnectionState, Delivery, TransactionState } from './model';
import { redeliver } from './removal';
import { mostCopies, reusingRoutes, routesOf } from './routing';
import { transactionSnapshot } from './snapshots';

export function addTransaction(
  broker: BrokerState,
  id: string,
  from: { connection?: ConnectionState; xid?: Xid | undefined; preparedAs?: number },
): TransactionState {
  const now = broker.clock.now();
  const transaction: TransactionState = {
    id,
    xid: from.xid,
    connection: from.connection,
    begunAt: now,
    lastActiveAt: now,
    sends: newBacklog(broker, { kind: 'transaction', id }, from.preparedAs),
    sentBytes: 0,
    targets: new Map(),
    acks: [],
    duplicateIds: [],
    preparedAs: from.preparedAs,
    completing: false,
    rollbackOnly: undefined,
  };
  broker.transactions.set(id, transaction);
  return transaction;
}

/** If the transaction's commit or prepare is in the journal, that is finished first. */
export function findTransaction(broker: BrokerState, id: string): TransactionState | undefined {
  if (broker.transactions.get(id)?.completing) broker.journal.flush();
  return broker.transactions.get(id);
}

/** Throws unless the transaction can still take work. */
export function activeTransaction(broker: BrokerState, id: string): TransactionState {
  const transaction = broker.transactions.get(id);
  if (!transaction) throw new JmsError('JMSException', `Transaction '${id}' has not been started.`);
  if (transaction.completing || transaction.preparedAs !== undefined) {
    throw new JmsError('IllegalStateException', `Transaction '${id}' is already being completed.`);
  }
  return transaction;
}

export function addSend(broker: BrokerState, transaction: TransactionState, message: Message): void {
  transaction.lastActiveAt = broker.clock.now();
  // A transaction that is rollback-only need not keep anything.
  if (transaction.rollbackOnly !== undefined) return;
  const { transactionMessages, transactionBytes } = broker.limits;
  if (transaction.sends.size >= transactionMessages)
    exceed(broker, transaction, `send ${counted(transactionMessages)}`);
  if (transaction.sentBytes + payloadSize(message) > transactionBytes) {
    exceed(broker, transaction, `send ${transactionBytes / MiB} MiB`);
  }
  countSend(broker, transaction, message);
  addUncommitted(broker, transaction, message);
}

/** Counts a send in its transaction and as uncommitted in each of its destinations. */
export function countSend(broker: BrokerState, transaction: TransactionState, message: Message): void {
  const { targets } = transaction;
  transaction.sentBytes += payloadSize(message);
  const id = duplicateIdOf(broker, message);
  if (id) transaction.duplicateIds.push(id);
  for (const destination of membersOf(message.destination)) {
    const name = formatDestination(destination);
    let target = targets.get(name);
    if (!target)
      targets.set(name, (target = { destination, counters: findDestination(broker, destination)?.counters, count: 0 }));
    target.count++;
    if (target.counters) target.counters.uncommitted++;
  }
}

/** The messages stay in flight until the transaction commits. */
export function addAcks(broker: BrokerState, transaction: TransactionState, deliveries: Delivery[]): void {
  const { transactionMessages } = broker.limits;
  if (transaction.acks.length + deliveries.length > transactionMessages) {
    exceed(broker, transaction, `acknowledge ${counted(transactionMessages)}`);
  }
  for (const delivery of deliveries) {
    leaveBuffer(broker, delivery);
    delivery.transaction = transaction;
    transaction.acks.push(delivery);
  }
  transaction.lastActiveAt = broker.clock.now();
  emit(broker, { type: 'acknowledged-in-transaction', deliveries: infosOf(deliveries), transactionId: transaction.id });
}

function exceed(broker: BrokerState, transaction: TransactionState, limit: string): never {
  abort(broker, transaction, pastLimit(limit));
  throw new JmsError('ResourceAllocationException', pastLimit(limit));
}

const pastLimit = (limit: string): string =>
  `A transaction can ${limit} at most, and this one has passed that limit. Commit more often.`;

/** Why the transaction can be neither committed nor prepared, if it cannot. */
export function whyNotComplete(
  broker: BrokerState,
  { rollbackOnly, preparedAs, sends, targets }: TransactionState,
): string | undefined {
  if (rollbackOnly !== undefined || preparedAs !== undefined) return rollbackOnly;
  const { transactionCopies } = broker.limits;
  let copies = 0;
  for (const { destination, count } of targets.values()) copies += count * mostCopies(broker, destination);
  if (copies <= transactionCopies) return undefined;
  // Selectors may keep it within the limit after all.
  copies = 0;
  for (const message of sends) {
    for (const { backlogs } of routesOf(broker, message)) copies += backlogs.length || 1;
    if (copies > transactionCopies) return pastLimit(`put ${counted(transactionCopies)} in queues and subscriptions`);
  }
  return undefined;
}

/** One write, which takes effect in one step. If it fails, the transaction is rolled back, unless it was prepared. */
export function commit(broker: BrokerState, transaction: TransactionState, done: Done): void {
  const { connection, preparedAs, sends, acks, targets } = transaction;
  const snapshot = transactionSnapshot(transaction);
  // A prepared transaction has stored its duplicate ids already.
  const ids = preparedAs === undefined ? transaction.duplicateIds : [];
  const fail = (error: unknown): void => {
    transaction.completing = false;
    if (preparedAs !== undefined) return done(error as Error);
    rollBack(broker, transaction, messageOf(error));
    const message = `The transaction was rolled back. ${messageOf(error)}`;
    done(new JmsError('TransactionRolledBackException', message, { cause: error }));
  };
  try {
    const refusal = whyNotComplete(broker, transaction);
    if (refusal !== undefined) throw new Error(refusal);
    const duplicate = ids.length > 0 && findDuplicate(broker, ids);
    if (duplicate) throw duplicate;
    passesGates(broker, (gate) => gate.commit?.(snapshot));
    // A destination may have been deleted since the send.
    for (const { destination } of targets.values()) {
      if (!isTemporary(destination))
        ensureRoutable(broker, destination, mayCreate(broker, destination, connection) ? connection : undefined);
    }
  } catch (error) {
    return fail(error);
  }

  transaction.completing = true;
  const release = reserveIds(broker, ids);
  const write = (): void => (preparedAs === undefined ? rememberIds(broker, ids) : broker.store.undefine(preparedAs));
  const route = reusingRoutes(broker);
  const change = { sends, route, removals: acks, limited: preparedAs === undefined, write, connection, transaction };
  submit(broker, change, (error) => {
    release();
    if (error) return fail(error);
    broker.transactions.delete(transaction.id);
    releaseSends(transaction);
    emit(broker, { type: 'committed', transaction: snapshot });
    if (connection) replyThroughGates(broker.gates, connection.info, snapshot, done);
    else done();
  });
}

/** `cause` says why, if the client did not ask for the rollback. */
export function rollBack(broker: BrokerState, transaction: TransactionState, cause?: string): void {
  const { preparedAs } = transaction;
  if (preparedAs !== undefined) {
    broker.store.atomically(() => {
      broker.store.undefine(preparedAs);
      forgetIds(broker, transaction.duplicateIds);
    });
  }
  undo(broker, transaction, cause);
  broker.transactions.delete(transaction.id);
}

/**
 * Rolls back without the client's asking. The transaction stays, empty and rollback-only, so that
 * what the client still adds is undone too and its commit fails.
 */
export function abort(broker: BrokerState, transaction: TransactionState, cause: string): void {
  if (transaction.preparedAs !== undefined) return rollBack(broker, transaction, cause);
  transaction.rollbackOnly = cause;
  undo(broker, transaction, cause);
}

function undo(broker: BrokerState, transaction: TransactionState, cause: string | undefined): void {
  const { acks } = transaction;
  emit(broker, {
    type: 'rolled-back',
    transaction: transactionSnapshot(transaction),
    deliveries: infosOf(acks),
    cause,
  });
  releaseSends(transaction);
  transaction.acks = [];
  for (const delivery of acks) {
    delivery.transaction = undefined;
    // A client that redelivers by itself keeps the messages of its open consumers.
    if (delivery.phase === 'taken' && delivery.consumer!.redelivery === 'client')
      delivery.consumer!.deliveries.noteRollback();
    else redeliver(broker, delivery, true, 'its transaction was rolled back');
  }
}

function releaseSends(transaction: TransactionState): void {
  discardUncommitted(transaction);
  transaction.sentBytes = 0;
  transaction.duplicateIds = [];
  for (const { counters, count } of transaction.targets.values()) if (counters) counters.uncommitted -= count;
  transaction.targets.clear();
}

/** A transaction as a server sees it. `commit` and `rollback` throw if it has ended. */
export class Transaction {
  readonly id: string;
  readonly #broker: BrokerState;

  constructor(broker: BrokerState, id: string) {
    this.#broker = broker;
    this.id = id;
  }

  commit(done: Done): void {
    commit(this.#broker, activeTransaction(this.#broker, this.id), done);
  }

  rollback(): void {
    rollBack(this.#broker, activeTransaction(this.#broker, this.id));
  }

  /** Makes the commit fail with this reason, after a failure that the client was not waiting to hear of. */
  setRollbackOnly(reason: string): void {
    const transaction = this.#broker.transactions.get(this.id);
    if (transaction && transaction.preparedAs === undefined) transaction.rollbackOnly ??= reason;
  }
}
