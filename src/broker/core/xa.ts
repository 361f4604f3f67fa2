import type { Xid } from '../../jms/broker-state';
import { JmsError, messageOf } from '../../jms/errors';
import { submit } from './change';
import { findDuplicate, rememberIds, reserveIds } from './duplicate-ids';
import { emit } from './events';
import { isPurged } from './in-flight';
import type { Done } from './journal';
import type { BrokerState, TransactionState } from './model';
import { transactionSnapshot } from './snapshots';
import { commit, findTransaction, rollBack, whyNotComplete } from './transactions';

const XA_ERROR = { rolledBack: 100, resourceFailed: -7, unknownBranch: -4, protocol: -6 } as const;

/** The Java client reads the code from the end of the text, so a long text must not push it off the wire. */
export function xaError(text: string, code: number): JmsError {
  return new JmsError('XAException', `${text.slice(0, 2000)} xaErrorCode:${code}`);
}

/** The id of an XA branch's transaction. */
export function branchId({ formatId, globalId, branchQualifier }: Xid): string {
  return `XID:${formatId}:${globalId}:${branchQualifier}`;
}

/** Completes XA branches. Any connection may do that, since a prepared branch outlives the one that began it. */
export class XaResource {
  readonly #broker: BrokerState;

  constructor(broker: BrokerState) {
    this.#broker = broker;
  }

  /** Throws XAER_NOTA unless the broker has this branch. */
  check(xid: Xid): void {
    this.#find(xid);
  }

  recover(): Xid[] {
    this.#broker.journal.flush();
    return [...this.#broker.transactions.values()].flatMap(({ xid, preparedAs }) => (xid && preparedAs ? xid : []));
  }

  /** Writes the branch's persistent work to the store, where it outlives its connection and the broker. */
  prepare(xid: Xid, done: (vote: 'ok' | 'read-only' | Error) => void): void {
    const broker = this.#broker;
    const transaction = this.#find(xid);
    const { sends, acks, duplicateIds } = transaction;
    const fail = (cause: string): void => {
      rollBack(broker, transaction, cause);
      done(xaError(`The transaction was rolled back. ${cause}`, XA_ERROR.rolledBack));
    };
    if (transaction.preparedAs !== undefined) return done('ok');
    const refusal = whyNotComplete(broker, transaction) ?? findDuplicate(broker, duplicateIds)?.message;
    if (refusal !== undefined) return fail(refusal);
    if (sends.size + acks.length === 0) return commit(broker, transaction, (error) => done(error ?? 'read-only'));

    const { store } = broker;
    const id = ++broker.lastBacklogId;
    const write = (): void => {
      store.define(id, { kind: 'branch', xid });
      rememberIds(broker, duplicateIds);
      for (const message of sends) if (message.persistent) store.insert(id, ++broker.lastKey, 0, message, true);
      for (const ack of acks)
        if (ack.stored && !isPurged(ack)) store.addBranchAck(id, ack.backlog.number, ack.info.key);
    };
    transaction.completing = true;
    const release = reserveIds(broker, duplicateIds);
    submit(broker, { write }, (error) => {
      release();
      transaction.completing = false;
      if (error) return fail(error.message);
      transaction.preparedAs = id;
      emit(broker, { type: 'prepared', transaction: transactionSnapshot(transaction) });
      done('ok');
    });
  }

  commit(xid: Xid, onePhase: boolean, done: Done): void {
    const transaction = this.#find(xid);
    const prepared = transaction.preparedAs !== undefined;
    if (!onePhase && !prepared) {
      throw xaError('Cannot do 2 phase commit if the transaction has not been prepared.', XA_ERROR.protocol);
    }
    commit(this.#broker, transaction, (error) =>
      done(error && xaError(messageOf(error), prepared ? XA_ERROR.resourceFailed : XA_ERROR.rolledBack)),
    );
  }

  rollback(xid: Xid): void {
    rollBack(this.#broker, this.#find(xid));
  }

  #find(xid: Xid): TransactionState {
    const transaction = findTransaction(this.#broker, branchId(xid));
    if (!transaction) throw xaError(`Transaction '${branchId(xid)}' has not been started.`, XA_ERROR.unknownBranch);
    return transaction;
  }
}
