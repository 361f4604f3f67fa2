import { asBuffer } from '../../../jms/bytes';
import { JmsError, messageOf } from '../../../jms/errors';
import { formatTransactionId, type TransactionId } from '../../../jms/message';
import { type Command, TransactionOp } from '../../../wire/openwire/commands';
import { branchId, type Broker, type Connection, type Transaction } from '../../core';
import type { Xid } from '../../../jms/broker-state';
import { connectionOf, type Conversation, type Reply } from './conversation';

const XA_OK = 0;
const XA_RDONLY = 3;

export function onTransactionInfo(conversation: Conversation, info: Command<'TransactionInfo'>, reply: Reply): void {
  const { broker } = conversation;
  const connection = connectionOf(conversation);
  const { transactionId, op } = info;
  if (op === TransactionOp.recover) {
    return reply({ command: 'DataArrayResponse', data: broker.xa.recover().map(fromXid) });
  }
  if (!transactionId) throw new JmsError('JMSException', 'A TransactionInfo lacks its transaction id.');
  const id = idOf(transactionId);
  const xid = transactionId.kind === 'xa' ? toXid(transactionId) : undefined;

  if (op === TransactionOp.begin) {
    connection.begin(id, xid);
  } else if (xid) {
    return onBranch(broker, xid, op, reply);
  } else if (op === TransactionOp.commitOnePhase) {
    return started(connection, id).commit(reply);
  } else if (op === TransactionOp.rollback) {
    // After a failover the broker no longer has the transaction, and has rolled it back already.
    connection.transaction(id)?.rollback();
  } else {
    throw new JmsError('JMSException', `The operation ${op} is not supported on a local transaction.`);
  }
  reply();
}

function onBranch({ xa }: Broker, xid: Xid, op: number, reply: Reply): void {
  switch (op) {
    case TransactionOp.end:
      xa.check(xid);
      return reply();
    case TransactionOp.prepare:
      return xa.prepare(xid, (vote) =>
        reply(vote instanceof Error ? vote : { command: 'IntegerResponse', result: vote === 'ok' ? XA_OK : XA_RDONLY }),
      );
    case TransactionOp.commitOnePhase:
    case TransactionOp.commitTwoPhase:
      return xa.commit(xid, op === TransactionOp.commitOnePhase, reply);
    case TransactionOp.rollback:
    case TransactionOp.forget:
      xa.rollback(xid);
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
  conversation: Conversation,
  { transactionId, responseRequired }: Pick<Command<'Message'>, 'transactionId' | 'responseRequired'>,
  reply: Reply,
  work: (transaction: Transaction | undefined) => void,
): void {
  let transaction: Transaction | undefined;
  try {
    if (transactionId?.kind === 'xa') conversation.broker.xa.check(toXid(transactionId));
    if (transactionId) transaction = started(connectionOf(conversation), idOf(transactionId));
    work(transaction);
  } catch (error) {
    if (!responseRequired) transaction?.setRollbackOnly(messageOf(error));
    reply(error as Error);
  }
}

function started(connection: Connection, id: string): Transaction {
  const transaction = connection.transaction(id);
  if (!transaction) throw new JmsError('JMSException', `Transaction '${id}' has not been started.`);
  return transaction;
}

/** A transaction's sends come in a row, and a text that is used again as a key need not be hashed again. */
let last = { connectionId: '', value: NaN, text: '' };

function idOf(id: TransactionId): string {
  if (id.kind === 'xa') return branchId(toXid(id));
  const { connectionId, value } = id;
  if (value !== last.value || connectionId !== last.connectionId)
    last = { connectionId, value, text: formatTransactionId(id) };
  return last.text;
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
