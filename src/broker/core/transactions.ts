import { JmsError, messageOf } from '../../jms/errors';
import type { Message } from '../../jms/message';
import { unbundle } from './bundles';
import { submit } from './change';
import { messagesOf } from './cursor';
import { newBacklog } from './destinations';
import { emit } from './events';
import { giveBack } from './holds';
import type { Done } from './journal';
import type { Slices } from './long-writes';
import type { Broker, Client, Transaction } from './model';
import { carryOut, ensureTargetsOf, isLarge, stage, submitNow } from './staging';
import type { Xid } from './store';
import { countUncommitted } from './uncommitted';

export function newTransaction(
  broker: Broker,
  id: string,
  from: { client?: Client; xid?: Xid | undefined; storedAs?: number },
): Transaction {
  const now = broker.clock.now();
  const transaction: Transaction = {
    id,
    xid: from.xid,
    client: from.client,
    begunAt: now,
    lastActiveAt: now,
    sends: newBacklog(broker, { kind: 'transaction', id }, from.storedAs),
    sentBytes: 0,
    targets: new Map(),
    acks: new Set(),
    acknowledged: 0,
    preparedAs: undefined,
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
  countUncommitted(broker, transaction, message, 1);
  emit(broker, { type: 'sent', message, client, transaction });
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
  let sends: Message[] | undefined;
  try {
    if (transaction.doomed !== undefined) throw new Error(transaction.doomed);
    broker.gates.commit(transaction);
    ensureTargetsOf(broker, transaction);
    if (!isLarge(broker, transaction)) sends = [...messagesOf(transaction.sends)];
  } catch (error) {
    return fail(error);
  }

  const succeed = (): void => {
    forget(broker, transaction);
    if (client) broker.gates.reply(client, transaction, done);
    else done();
  };
  transaction.busy = true;
  if (!sends) {
    return broker.longWrites.start(transaction, commitLarge(broker, transaction), (error) =>
      error ? fail(error) : succeed(),
    );
  }

  const removals = [...transaction.acks].flatMap(unbundle);
  const write = preparedAs === undefined ? undefined : () => broker.store.undefine(preparedAs);
  submit(broker, { sends, removals, write, client, transaction }, (error) => {
    if (error) return fail(error);
    emit(broker, { type: 'committed', transaction });
    succeed();
  });
}

function* commitLarge(broker: Broker, transaction: Transaction): Slices {
  const { preparedAs } = transaction;
  const decide = (id: number): void => broker.store.define(id, { kind: 'commit' });
  if (preparedAs !== undefined) submitNow(broker, { write: () => decide(preparedAs) });
  const id = preparedAs ?? (yield* stage(broker, transaction, decide));
  emit(broker, { type: 'committed', transaction });
  yield* carryOut(broker, transaction, id);
}

/** Carries out the rest of a commit that was decided before the broker stopped. */
export function resumeCommit(broker: Broker, transaction: Transaction): void {
  transaction.busy = true;
  const slices = carryOut(broker, transaction, transaction.sends.id);
  broker.longWrites.start(transaction, slices, () => forget(broker, transaction));
}

/** Lets a commit or a prepare that is under way finish first. Throws if it cannot. */
export function finishWriting(broker: Broker, id: string): void {
  broker.journal.flush();
  const transaction = broker.transactions.get(id);
  broker.longWrites.finish((other) => other === transaction);
  if (transaction && broker.longWrites.has(transaction)) {
    throw new JmsError(
      'IllegalStateException',
      `Transaction '${id}' is committed, and waits for the disk to work again.`,
    );
  }
}

function forget(broker: Broker, transaction: Transaction): void {
  broker.transactions.delete(transaction.id);
  releaseSends(transaction);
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
  const acks = [...transaction.acks];
  transaction.acks.clear();
  transaction.acknowledged = 0;
  for (const delivery of acks) {
    delivery.transaction = undefined;
    // A consumer that is still open keeps its messages: the client redelivers them itself.
    if (!delivery.listed) giveBack(broker, delivery, true, 'its transaction was rolled back');
  }
}

function releaseSends(transaction: Transaction): void {
  const { sends, targets } = transaction;
  transaction.sentBytes = 0;
  sends.clear(Infinity);
  for (const { counters, count } of targets.values()) if (counters) counters.uncommitted -= count;
  targets.clear();
}
