import type { Xid } from '../../../jms/broker-state';
import type { TransactionId } from '../../../jms/message';
import type { Fields } from '../../../wire/artemis/packets';
import type { Done, Transaction } from '../../core';
import type { Conversation } from './conversation';

/** The transaction that a session's sends and acknowledgements belong to. Their packets do not name it. */
export class SessionTransaction {
  /** What XAResource.setTransactionTimeout has set. 0 is no timeout. */
  timeoutSeconds = 0;
  private readonly conversation: Conversation;
  private readonly xa: boolean;
  private open: { transaction: Transaction; id: TransactionId } | undefined;

  constructor(conversation: Conversation, { xa }: Fields<'CreateSession'>) {
    this.conversation = conversation;
    this.xa = xa;
  }

  /** The open transaction, without beginning one. */
  get current(): Transaction | undefined {
    return this.open?.transaction;
  }

  get id(): TransactionId | null {
    return this.open?.id ?? null;
  }

  /** Begins a local transaction if there is none. An XA session with no branch attached works without one. */
  join(): Transaction | undefined {
    if (!this.open && !this.xa) {
      const { connection } = this.conversation;
      const { connectionId } = connection.info;
      const value = ++this.conversation.transactionCount;
      const transaction = connection.begin(`TX:${connectionId}:${value}`);
      this.open = { transaction, id: { kind: 'local', value, connectionId } };
    }
    return this.open?.transaction;
  }

  attach(transaction: Transaction, { formatId, globalId, branchQualifier }: Xid): void {
    const bytes = (hex: string): Buffer => Buffer.from(hex, 'hex');
    const id = { kind: 'xa', formatId, globalId: bytes(globalId), branchQualifier: bytes(branchQualifier) } as const;
    this.open = { transaction, id };
  }

  detach(): Transaction | undefined {
    const { current } = this;
    this.open = undefined;
    return current;
  }

  /** Never throws. */
  commit(done: Done): void {
    const transaction = this.xa ? undefined : this.detach();
    if (!transaction) return done();
    try {
      transaction.commit(done);
    } catch (error) {
      done(error as Error);
    }
  }

  /** An XA branch is left to its transaction manager. */
  rollBack(): void {
    const transaction = this.xa ? undefined : this.detach();
    if (transaction) this.conversation.connection.transaction(transaction.id)?.rollback();
  }
}
