import { asBuffer } from '../../../jms/bytes';
import { JmsError, messageOf } from '../../../jms/errors';
import type { TransactionId } from '../../../jms/message';
import { type Command, TransactionOp } from '../../../wire/openwire/commands';
import type { Broker, Transaction } from '../../core/model';
import type { Xid } from '../../core/store';
import { begin, commit, openTransaction, rollBack } from '../../core/transactions';
import { branchId, commitBranch, findBranch, prepare, preparedBranches } from '../../core/xa';
import { clientOf, type Conversation, type Reply } from './conversation';

const XA_OK = 0;
const XA_RDONLY = 3;

export function onTransactionInfo(conversation: Conversation, info: Command<'TransactionInfo'>, reply: Reply): void {
  const { broker } = conversation;
  const client = clientOf(conversation);
  const { transactionId, op } = info;
  if (op === TransactionOp.recover) {
    return reply({ command: 'DataArrayResponse', data: preparedBranches(broker).map(fromXid) });
  }
  if (!transactionId) throw new JmsError('JMSException', 'A TransactionInfo lacks its transaction id.');
  const id = idOf(transactionId);
  const xid = transactionId.kind === 'xa' ? toXid(transactionId) : undefined;

  if (op === TransactionOp.begin) {
    begin(broker, client, id, xid);
  } else if (xid) {
    return onBranch(broker, xid, op, reply);
  } else if (op === TransactionOp.commitOnePhase) {
    return commit(broker, openTransaction(broker, id), reply);
  } else if (op === TransactionOp.rollback) {
    // One that we no longer have, after a failover, is as rolled back as it can be.
    if (broker.transactions.has(id)) rollBack(broker, openTransaction(broker, id));
  } else {
    throw new JmsError('JMSException', `The operation ${op} is not supported on a local transaction.`);
  }
  reply();
}

function onBranch(broker: Broker, xid: Xid, op: number, reply: Reply): void {
  switch (op) {
    case TransactionOp.end:
      findBranch(broker, xid);
      return reply();
    case TransactionOp.prepare:
      return prepare(broker, xid, (vote) =>
        reply(vote instanceof Error ? vote : { command: 'IntegerResponse', result: vote === 'ok' ? XA_OK : XA_RDONLY }),
      );
    case TransactionOp.commitOnePhase:
    case TransactionOp.commitTwoPhase:
      return commitBranch(broker, xid, op === TransactionOp.commitOnePhase, reply);
    case TransactionOp.rollback:
    case TransactionOp.forget:
      rollBack(broker, findBranch(broker, xid));
      return reply();
    default:
      throw new JmsError('JMSException', `The operation ${op} is not supported on an XA transaction.`);
  }
}

/**
 * Does the work of a send or an acknowledgement. If that fails and the client is not waiting to
 * hear, its transaction can no longer commit: it would be missing a part.
 */
export function withinTransaction(
  broker: Broker,
  { transactionId, responseRequired }: Pick<Command<'Message'>, 'transactionId' | 'responseRequired'>,
  reply: Reply,
  work: (transaction: Transaction | undefined) => void,
): void {
  let transaction: Transaction | undefined;
  try {
    // For an XA branch that it does not have, ActiveMQ answers XAER_NOTA.
    if (transactionId?.kind === 'xa' && !broker.transactions.has(idOf(transactionId)))
      findBranch(broker, toXid(transactionId));
    transaction = transactionId ? openTransaction(broker, idOf(transactionId)) : undefined;
    work(transaction);
  } catch (error) {
    if (transaction && !responseRequired) transaction.doomed ??= messageOf(error);
    reply(error as Error);
  }
}

function idOf(id: TransactionId): string {
  return id.kind === 'local' ? `TX:${id.connectionId}:${id.value}` : branchId(toXid(id));
}

function toXid({ formatId, globalId, branchQualifier }: TransactionId & { kind: 'xa' }): Xid {
  const hex = (bytes: Uint8Array): string => asBuffer(bytes).toString('hex');
  return { formatId, globalId: hex(globalId), branchQualifier: hex(branchQualifier) };
}

function fromXid({ formatId, globalId, branchQualifier }: Xid): TransactionId {
  return {
    kind: 'xa',
    formatId,
    globalId: Buffer.from(globalId, 'hex'),
    branchQualifier: Buffer.from(branchQualifier, 'hex'),
  };
}
