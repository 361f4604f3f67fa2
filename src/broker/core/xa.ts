import { JmsError, messageOf } from '../../jms/errors';
import { submit } from './change';
import { Cursor } from './cursor';
import { emit } from './events';
import type { Done } from './journal';
import type { Slices } from './long-writes';
import type { Broker, Transaction } from './model';
import { isLarge, nextSends, stage, writeWork } from './staging';
import type { Xid } from './store';
import { commit, finishWriting, rollBack } from './transactions';

export const XA_ERROR = { rolledBack: 100, resourceFailed: -7, unknownBranch: -4, protocol: -6 } as const;

/** The Java client reads the code from the end of the text, so a long text must not push it off the wire. */
export function xaError(text: string, code: number): JmsError {
  return new JmsError('XAException', `${text.slice(0, 2000)} xaErrorCode:${code}`);
}

export function branchId({ formatId, globalId, branchQualifier }: Xid): string {
  return `XID:${formatId}:${globalId}:${branchQualifier}`;
}

export function findBranch(broker: Broker, xid: Xid): Transaction {
  try {
    finishWriting(broker, branchId(xid));
  } catch (error) {
    throw xaError(messageOf(error), XA_ERROR.resourceFailed);
  }
  const transaction = broker.transactions.get(branchId(xid));
  if (!transaction) throw xaError(`Transaction '${branchId(xid)}' has not been started.`, XA_ERROR.unknownBranch);
  return transaction;
}

export function preparedBranches(broker: Broker): Xid[] {
  broker.journal.flush();
  broker.longWrites.finish(({ xid }) => xid !== undefined);
  return [...broker.transactions.values()].flatMap(({ xid, preparedAs }) => (xid && preparedAs ? xid : []));
}

export type Vote = 'ok' | 'read-only';

/** Puts the branch's work on disk, where it outlives its connection and the broker. */
export function prepare(broker: Broker, xid: Xid, done: (result: Vote | Error) => void): void {
  const transaction = findBranch(broker, xid);
  const fail = (cause: string): void => {
    rollBack(broker, transaction, cause);
    done(xaError(`The transaction was rolled back. ${cause}`, XA_ERROR.rolledBack));
  };
  if (transaction.preparedAs !== undefined) return done('ok');
  if (transaction.doomed !== undefined) return fail(transaction.doomed);
  if (transaction.sends.size === 0 && transaction.acknowledged === 0) {
    return commit(broker, transaction, (error) => done(error ?? 'read-only'));
  }

  const { store } = broker;
  const define = (id: number): void => store.define(id, { kind: 'branch', xid });
  let id: number;
  const written: Done = (error) => {
    transaction.busy = false;
    if (error) return fail(error.message);
    transaction.preparedAs = id;
    emit(broker, { type: 'prepared', transaction });
    done('ok');
  };
  function* prepareLarge(): Slices {
    id = yield* stage(broker, transaction, define);
  }
  transaction.busy = true;
  if (isLarge(broker, transaction)) return broker.longWrites.start(transaction, prepareLarge(), written);

  id = ++broker.lastBacklogId;
  const write = (): void => {
    define(id);
    writeWork(store, id, nextSends(transaction, new Cursor(transaction.sends), Infinity), [...transaction.acks]);
  };
  submit(broker, { write }, written);
}

export function commitBranch(broker: Broker, xid: Xid, onePhase: boolean, done: (error?: Error) => void): void {
  const transaction = findBranch(broker, xid);
  const prepared = transaction.preparedAs !== undefined;
  if (!onePhase && !prepared) {
    throw xaError('Cannot do 2 phase commit if the transaction has not been prepared.', XA_ERROR.protocol);
  }
  commit(broker, transaction, (error) =>
    done(error && xaError(messageOf(error), prepared ? XA_ERROR.resourceFailed : XA_ERROR.rolledBack)),
  );
}
