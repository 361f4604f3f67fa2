import { malformed } from '../../../jms/bytes';
import { sameDestination } from '../../../jms/destination';
import { JmsError, messageOf } from '../../../jms/errors';
import type { Frame } from '../../../wire/stomp/frames';
import type { Done } from '../../core/journal';
import type { Transaction } from '../../core/model';
import { send } from '../../core/producers';
import { removeDurable } from '../../core/subscriptions';
import { begin, commit, finishWriting, openTransaction, rollBack } from '../../core/transactions';
import type { Conversation } from './conversation';
import { toMessage } from './messages';
import { type Named, Subscription, warnOfIgnoredHeaders } from './subscription';

/** What the frames between CONNECT and DISCONNECT do. Refusals use ActiveMQ's words, which clients match on. */
export class Session {
  private readonly conversation: Conversation;
  private readonly subscriptions = new Set<Subscription>();
  private committing: Transaction | undefined;
  private lastConsumer = 0;
  private lastMessage = 0;
  private lastTransaction = 0;
  /** ActiveMQ numbers a connection's transactions, and JMSXProducerTXID shows that number. */
  private readonly numbers = new WeakMap<Transaction, number>();

  constructor(conversation: Conversation) {
    this.conversation = conversation;
  }

  /** Calls `done` exactly once, now or later, unless it throws. */
  handle(frame: Frame, done: Done): void {
    const { broker, client } = this.conversation;
    switch (frame.command) {
      case 'SEND':
        return this.send(frame, done);
      case 'ACK':
      case 'NACK':
        return this.acknowledge(frame, done);
      case 'COMMIT':
        return this.commit(frame, done);
      case 'ABORT':
        rollBack(broker, this.requiredTransaction(frame));
        break;
      case 'BEGIN': {
        const name = frame.headers.get('transaction');
        if (name === undefined) throw malformed('Must specify the transaction you are beginning');
        if (this.isOpen(name)) throw malformed(`The transaction was already started: ${name}`);
        const transaction = begin(broker, client, this.transactionId(name));
        this.numbers.set(transaction, ++this.lastTransaction);
        break;
      }
      case 'SUBSCRIBE':
        this.subscribe(frame);
        break;
      case 'UNSUBSCRIBE':
        this.unsubscribe(frame);
        break;
      default:
        throw new JmsError('JMSException', `Unknown STOMP action: ${frame.command}`);
    }
    done();
  }

  /** A client need not wait for the receipt of a large COMMIT, and its next frame must not overtake that. */
  finishCommit(): void {
    const { broker } = this.conversation;
    if (this.committing && broker.longWrites.has(this.committing)) finishWriting(broker, this.committing.id);
    this.committing = undefined;
  }

  private commit(frame: Frame, done: Done): void {
    const { broker } = this.conversation;
    const transaction = (this.committing = this.requiredTransaction(frame));
    commit(broker, transaction, done);
    // Without a receipt the client takes it as done already, and may go on from another connection.
    if (!frame.headers.has('receipt')) broker.longWrites.finish((other) => other === transaction);
  }

  private send(frame: Frame, done: Done): void {
    const { broker, client, names } = this.conversation;
    const transaction = this.transaction(frame);
    const producerId = { connectionId: client.connectionId, sessionId: -1, value: 1 };
    const id = { producerId, sequence: ++this.lastMessage, brokerSequence: 0, text: null };
    try {
      const { connectionId } = client;
      const transactionId = transaction
        ? { kind: 'local' as const, connectionId, value: this.numbers.get(transaction)! }
        : null;
      const message = { ...toMessage(frame, id, names, broker.clock.now()), transactionId };
      send(broker, client, message, transaction, done);
    } catch (error) {
      // A client that asked for no receipt may commit before it sees the ERROR.
      if (transaction && !frame.headers.has('receipt')) transaction.doomed ??= messageOf(error);
      throw error;
    }
  }

  private acknowledge(frame: Frame, done: Done): void {
    const { command, headers } = frame;
    const { version } = this.conversation;
    if (command === 'NACK' && version === '1.0') throw malformed('NACK received but connection is in v1.0 mode.');
    const header = version === '1.2' ? 'id' : 'message-id';
    const value = headers.get(header);
    if (value === undefined)
      throw malformed(`${command} received without ${header === 'id' ? 'an ack id' : 'a message-id'}!`);
    const subscriptionId = version === '1.2' ? undefined : headers.get('subscription');
    if (version === '1.1' && subscriptionId === undefined)
      throw malformed(`${command} received without a subscription id!`);
    const transaction = this.transaction(frame);
    if (transaction && command === 'NACK') throw malformed('A NACK cannot be part of a transaction.');

    const named: Named = version === '1.2' ? { ack: value } : { messageId: value };
    for (const subscription of this.subscriptions) {
      if (subscriptionId !== undefined && subscription.id !== subscriptionId) continue;
      if (command === 'ACK' ? subscription.ack(named, transaction, done) : subscription.nack(named, done)) return;
    }
    throw malformed(`Unexpected ${command} received for message-id [${value}]`);
  }

  private subscribe(frame: Frame): void {
    const { client, version } = this.conversation;
    const id = frame.headers.get('id');
    if (id === undefined && version !== '1.0') throw malformed('SUBSCRIBE received without a subscription id!');
    // ActiveMQ lets an id be used twice, and UNSUBSCRIBE then ends the later one.
    this.subscriptions.add(
      new Subscription(this.conversation, `${client.connectionId}:-1:${++this.lastConsumer}`, frame),
    );
  }

  private unsubscribe({ headers }: Frame): void {
    const { broker, client, names, version } = this.conversation;
    const id = headers.get('id');
    const destination = headers.get('destination');
    if (id === undefined && version !== '1.0') throw malformed('UNSUBSCRIBE received without a subscription id!');
    if (id === undefined && destination === undefined) {
      throw malformed('Must specify the subscriptionId or the destination you are unsubscribing from');
    }
    warnOfIgnoredHeaders(this.conversation.peer, 'UNSUBSCRIBE', headers);
    const name = headers.get('activemq.subscriptionName');
    // In STOMP 1.0, ActiveMQ takes the subscription's name for its client id too.
    if (name !== undefined)
      return removeDurable(broker, { clientId: version === '1.0' ? name : client.clientId, name });
    const subscription = [...this.subscriptions].findLast((candidate) =>
      id === undefined
        ? destination !== undefined && sameDestination(candidate.consumer.destination, names.read(destination))
        : candidate.id === id,
    );
    if (!subscription) throw malformed('No subscription matched.');
    this.subscriptions.delete(subscription);
    subscription.close();
  }

  private transactionId(name: string): string {
    return `TX:${this.conversation.client.connectionId}:${name}`;
  }

  /** A client may use a name again without waiting for the receipt of its COMMIT. */
  private isOpen(name: string): boolean {
    const { transactions, journal } = this.conversation.broker;
    if (transactions.get(this.transactionId(name))?.busy) journal.flush();
    return transactions.has(this.transactionId(name));
  }

  private transaction({ headers }: Frame): Transaction | undefined {
    const name = headers.get('transaction');
    if (name === undefined) return undefined;
    if (!this.isOpen(name)) throw malformed(`Invalid transaction id: ${name}`);
    return openTransaction(this.conversation.broker, this.transactionId(name));
  }

  private requiredTransaction(frame: Frame): Transaction {
    const transaction = this.transaction(frame);
    if (!transaction) throw malformed(`${frame.command} must name its transaction.`);
    return transaction;
  }
}
