import { malformed } from '../../../jms/bytes';
import { sameDestination } from '../../../jms/destination';
import { JmsError, messageOf } from '../../../jms/errors';
import type { Frame } from '../../../wire/stomp/frames';
import type { Done, Transaction } from '../../core';
import type { Conversation } from './conversation';
import { toMessage } from './messages';
import { consumerIdIn, type Named, SESSION_ID, Subscription, warnOfIgnoredHeaders } from './subscription';

/** What the frames between CONNECT and DISCONNECT do. Refusals use ActiveMQ's words, which clients match on. */
export class Session {
  private readonly conversation: Conversation;
  /** By the id of their consumer, in the order they were made. */
  private readonly subscriptions = new Map<string, Subscription>();
  /** By the client's id for them. ActiveMQ lets an id be used twice, and UNSUBSCRIBE then ends the later one. */
  private readonly subscriptionsById = new Map<string | undefined, Subscription[]>();
  private lastConsumer = 0;
  private lastMessage = 0;
  private lastTransaction = 0;
  /** By the client's name for it, the number of each open transaction. As in ActiveMQ, JMSXProducerTXID shows that. */
  private readonly numbers = new Map<string, number>();

  constructor(conversation: Conversation) {
    this.conversation = conversation;
  }

  /** Calls `done` exactly once, now or later, unless it throws. */
  handle(frame: Frame, done: Done): void {
    switch (frame.command) {
      case 'SEND':
        return this.send(frame, done);
      case 'ACK':
      case 'NACK':
        return this.acknowledge(frame, done);
      case 'COMMIT':
        return this.endTransaction(frame).commit(done);
      case 'ABORT':
        this.endTransaction(frame).rollback();
        break;
      case 'BEGIN': {
        const name = frame.headers.get('transaction');
        if (name === undefined) throw malformed('Must specify the transaction you are beginning');
        if (this.numbers.has(name)) throw malformed(`The transaction was already started: ${name}`);
        this.conversation.connection.begin(this.transactionId(name));
        this.numbers.set(name, ++this.lastTransaction);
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

  private send(frame: Frame, done: Done): void {
    const { broker, connection, names } = this.conversation;
    const { connectionId } = connection.info;
    const producerId = { connectionId, sessionId: SESSION_ID, value: 1 };
    const id = { producerId, sequence: ++this.lastMessage, brokerSequence: 0, text: null };
    const finish: Done = (error) => {
      if (error) {
        const destination = names.find(frame.headers.get('destination') ?? '');
        connection.noteRefusal({ destination, messageId: id, cause: error.message });
      }
      done(error);
    };
    let transaction: Transaction | undefined;
    try {
      transaction = this.transaction(frame);
      const value = transaction && this.numbers.get(frame.headers.get('transaction')!);
      const transactionId = value ? { kind: 'local' as const, connectionId, value } : null;
      connection.send({ ...toMessage(frame, id, names, broker.clock.now()), transactionId }, transaction, finish);
    } catch (error) {
      // A client that asked for no receipt may commit before it sees the ERROR.
      if (!frame.headers.has('receipt')) transaction?.setRollbackOnly(messageOf(error));
      finish(error as Error);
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

    const awaited = headers.has('receipt');
    const named: Named = version === '1.2' ? { ack: value } : { messageId: value };
    for (const subscription of this.mayHold(named, subscriptionId)) {
      if (command === 'ACK' ? subscription.ack(named, transaction, done, awaited) : subscription.nack(named, done))
        return;
    }
    throw malformed(`Unexpected ${command} received for message-id [${value}]`);
  }

  private mayHold(named: Named, subscriptionId: string | undefined): Iterable<Subscription> {
    if (subscriptionId !== undefined) return this.subscriptionsById.get(subscriptionId) ?? [];
    if (!('ack' in named)) return this.subscriptions.values();
    const subscription = this.subscriptions.get(consumerIdIn(named.ack));
    return subscription ? [subscription] : [];
  }

  private subscribe(frame: Frame): void {
    const { connection, version } = this.conversation;
    const id = frame.headers.get('id');
    if (id === undefined && version !== '1.0') throw malformed('SUBSCRIBE received without a subscription id!');
    const consumerId = `${connection.info.connectionId}:${SESSION_ID}:${++this.lastConsumer}`;
    const subscription = new Subscription(this.conversation, consumerId, frame);
    this.subscriptions.set(consumerId, subscription);
    this.subscriptionsById.set(id, [...(this.subscriptionsById.get(id) ?? []), subscription]);
  }

  private unsubscribe({ headers }: Frame): void {
    const { connection, names, version } = this.conversation;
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
      return connection.unsubscribe({ clientId: version === '1.0' ? name : connection.info.clientId, name });
    const subscription =
      id === undefined
        ? [...this.subscriptions.values()].findLast(({ consumer }) =>
            sameDestination(consumer.info.destination, names.read(destination!)),
          )
        : this.subscriptionsById.get(id)?.at(-1);
    if (!subscription) throw malformed('No subscription matched.');
    this.subscriptions.delete(subscription.consumer.info.id);
    const others = this.subscriptionsById.get(subscription.id)!.filter((other) => other !== subscription);
    if (others.length > 0) this.subscriptionsById.set(subscription.id, others);
    else this.subscriptionsById.delete(subscription.id);
    subscription.close();
  }

  private transactionId(name: string): string {
    return `TX:${this.conversation.connection.info.connectionId}:${name}`;
  }

  private transaction({ headers }: Frame): Transaction | undefined {
    const name = headers.get('transaction');
    if (name === undefined) return undefined;
    const transaction = this.conversation.connection.transaction(this.transactionId(name));
    if (!transaction) throw malformed(`Invalid transaction id: ${name}`);
    return transaction;
  }

  /** The client may use the transaction's name again at once, without waiting for a receipt. */
  private endTransaction(frame: Frame): Transaction {
    const transaction = this.transaction(frame);
    if (!transaction) throw malformed(`${frame.command} must name its transaction.`);
    this.numbers.delete(frame.headers.get('transaction')!);
    return transaction;
  }
}
