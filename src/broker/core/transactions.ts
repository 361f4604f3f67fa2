import { type Destination, formatDestination, isTemporary, membersOf } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import type { Message } from '../../jms/message';
import { submit } from './change';
import { messagesOf } from './cursor';
import { ensureDestination, findDestination, newBacklog } from './destinations';
import { emit } from './events';
import { giveBack } from './holds';
import type { Done } from './journal';
import type { Broker, Client, Transaction } from './model';
import type { Xid } from './store';

export function newTransaction(
  broker: Broker,
  id: string,
  from: { client?: Client; xid?: Xid | undefined; preparedAs?: number },
): Transaction {
  const now = broker.clock.now();
  const transaction: Transaction = {
    id,
    xid: from.xid,
    client: from.client,
    begunAt: now,
    lastActiveAt: now,
    sends: newBacklog(broker, { kind: 'transaction', id }, from.preparedAs),
    targets: new Map(),
    acks: [],
    preparedAs: from.preparedAs,
    busy: false,
    doomed: undefined,
  };
  broker.transactions.set(id, transaction);
  return transaction;
}

/** The id is unique across the broker. Beginning again joins, as XA and failover clients expect. */
export function begin(broker: Broker, client: Client, id: string, xid?: Xid): Transaction {
  const existing = broker.transactions.get(id);
  if (existing) return existing;
  const transaction = newTransaction(broker, id, { client, xid });
  emit(broker, { type: 'begun', transaction });
  return transaction;
}

/** One that can still take work. */
export function openTransaction(broker: Broker, id: string): Transaction {
  const transaction = broker.transactions.get(id);
  if (!transaction) throw new JmsError('JMSException', `Transaction '${id}' has not been started.`);
  if (transaction.busy || transaction.preparedAs !== undefined) {
    throw new JmsError('IllegalStateException', `Transaction '${id}' is already being completed.`);
  }
  return transaction;
}

export function addSend(broker: Broker, transaction: Transaction, client: Client, message: Message): void {
  transaction.lastActiveAt = broker.clock.now();
  // One that can only roll back need not keep anything.
  if (transaction.doomed !== undefined) return;
  transaction.sends.append(++broker.lastKey, message);
  countUncommitted(broker, transaction, message.destination);
  emit(broker, { type: 'sent', message, client, transaction });
}

export function countUncommitted(broker: Broker, { targets }: Transaction, name: Destination): void {
  for (const destination of membersOf(name)) {
    const key = formatDestination(destination);
    let target = targets.get(key);
    if (!target) {
      target = { destination, counters: findDestination(broker, destination)?.counters, count: 0 };
      targets.set(key, target);
    }
    target.count++;
    if (target.counters) target.counters.uncommitted++;
  }
}

/** A transaction with no more than this in memory is routed once. A larger one is read twice, from disk. */
function sendsOf({ sends }: Transaction): Message[] | (() => Iterable<Message>) {
  return sends.evictedUpTo === 0 ? [...messagesOf(sends)] : () => messagesOf(sends);
}

/** If it fails, the transaction is rolled back, unless it was prepared. */
export function commit(broker: Broker, transaction: Transaction, done: Done): void {
  const { client, preparedAs } = transaction;
  const fail = (error: unknown): void => {
    transaction.busy = false;
    if (preparedAs !== undefined) return done(error as Error);
    discard(broker, transaction, messageOf(error));
    const message = `The transaction was rolled back. ${messageOf(error)}`;
    done(new JmsError('TransactionRolledBackException', message, { cause: error }));
  };
  try {
    if (transaction.doomed !== undefined) throw new Error(transaction.doomed);
    broker.gates.commit(transaction);
    // A destination may have been deleted since the send.
    for (const { destination } of transaction.targets.values()) {
      if (!isTemporary(destination)) ensureDestination(broker, destination, client);
    }
  } catch (error) {
    return fail(error);
  }

  transaction.busy = true;
  const write = preparedAs === undefined ? undefined : () => broker.store.undefine(preparedAs);
  submit(broker, { sends: sendsOf(transaction), removals: transaction.acks, write, client, transaction }, (error) => {
    if (error) return fail(error);
    emit(broker, { type: 'committed', transaction });
    broker.transactions.delete(transaction.id);
    releaseSends(transaction);
    if (client) broker.gates.reply(client, transaction, done);
    else done();
  });
}

/** `cause` says why, if it was not the client's wish. */
export function rollBack(broker: Broker, transaction: Transaction, cause?: string): void {
  const { preparedAs } = transaction;
  if (preparedAs !== undefined) broker.store.atomically(() => broker.store.undefine(preparedAs));
  discard(broker, transaction, cause);
}

/**
 * Rolls back without the client's knowing. The transaction stays, empty and doomed, so that what the
 * client still adds is undone too and its commit fails.
 */
export function abort(broker: Broker, transaction: Transaction, cause: string): void {
  if (transaction.preparedAs !== undefined) return rollBack(broker, transaction, cause);
  transaction.doomed = cause;
  undo(broker, transaction, cause);
}

function discard(broker: Broker, transaction: Transaction, cause: string | undefined): void {
  undo(broker, transaction, cause);
  broker.transactions.delete(transaction.id);
}

function undo(broker: Broker, transaction: Transaction, cause: string | undefined): void {
  emit(broker, { type: 'rolled-back', transaction, cause });
  releaseSends(transaction);
  for (const delivery of transaction.acks.splice(0)) {
    delivery.transaction = undefined;
    // A consumer that is still open keeps its messages: the client redelivers them itself.
    if (!delivery.listed) giveBack(broker, delivery, true, 'its transaction was rolled back');
  }
}

function releaseSends({ sends, targets }: Transaction): void {
  sends.clear(Infinity);
  for (const { counters, count } of targets.values()) if (counters) counters.uncommitted -= count;
  targets.clear();
}
