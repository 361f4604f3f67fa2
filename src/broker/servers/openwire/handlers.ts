import { malformed } from '../../../jms/bytes';
import { JmsError } from '../../../jms/errors';
import { limits } from '../../../jms/limits';
import { formatProducerId, payloadSize } from '../../../jms/message';
import { hasCoreProperties } from '../../../jms/properties';
import { type Command, DestinationOp, formatConsumerId, LastDelivered } from '../../../wire/openwire/commands';
import { Dispatches } from '../../../wire/openwire/dispatches';
import type { Consumer, LastSeen, MessageListener } from '../../core';
import { onMessageAck } from './acknowledgements';
import { connectionOf, type Conversation, type Reply } from './conversation';
import { onTransactionInfo, withinTransaction } from './transactions';

/** Calls `reply` exactly once, now or later, unless it throws. */
export function handle(conversation: Conversation, command: Command, reply: Reply): void {
  const { peer } = conversation;
  switch (command.command) {
    case 'Message':
      return onMessage(conversation, command, reply);
    case 'MessageAck':
      return onMessageAck(conversation, command, reply);
    case 'TransactionInfo':
      return onTransactionInfo(conversation, command, reply);
    case 'MessagePull': {
      const timeout = Number(command.timeout);
      consumerOf(conversation, command)?.pull(timeout === 0 ? Infinity : Math.max(0, timeout));
      break;
    }
    case 'ConnectionInfo':
      onConnectionInfo(conversation, command);
      break;
    case 'ConsumerInfo':
      onConsumerInfo(conversation, command);
      break;
    case 'ProducerInfo':
      onProducerInfo(conversation, command);
      break;
    case 'RemoveInfo':
      onRemoveInfo(conversation, command);
      break;
    case 'DestinationInfo':
      onDestinationInfo(conversation, command);
      break;
    case 'RemoveSubscriptionInfo': {
      const connection = connectionOf(conversation);
      connection.unsubscribe({
        clientId: command.clientId ?? connection.info.clientId,
        name: command.subscriptionName ?? '',
      });
      break;
    }
    case 'ConsumerControl':
      // A failover client replays its consumers with prefetch 0, and then restores them with this.
      consumerOf(conversation, command)?.setPrefetch(command.prefetch);
      break;
    case 'ControlCommand':
      peer.connection?.report(command.text ?? '');
      break;
    case 'ShutdownInfo':
      peer.connection?.close('unknown');
      reply();
      return peer.end();
    // A session is only a number inside other ids, and ConnectionControl only says "I am a failover client".
    case 'SessionInfo':
    case 'ConnectionControl':
      break;
    // A failover client replays its own placeholder for an answer that it still awaits. ActiveMQ ignores these too.
    case 'Response':
    case 'ExceptionResponse':
    case 'ConnectionError':
      break;
    case 'BrokerInfo':
      throw new JmsError('JMSException', 'Networks of brokers (BrokerInfo from a peer) are not supported.');
    default: {
      const name = command.command === 'Unsupported' ? `of type ${command.type}` : command.command;
      throw new JmsError('JMSException', `The OpenWire command ${name} is not supported.`);
    }
  }
  reply();
}

function consumerOf(
  { consumers }: Conversation,
  { consumerId }: Command<'MessagePull' | 'ConsumerControl'>,
): Consumer | undefined {
  return consumers.get(formatConsumerId(consumerId));
}

function onConnectionInfo({ broker, peer }: Conversation, info: Command<'ConnectionInfo'>): void {
  if (peer.connection?.info.connectionId === info.connectionId) return;
  if (peer.connection) throw new JmsError('JMSException', 'Several connections on one socket are not supported.');
  if (info.clientId === null)
    throw new JmsError('InvalidClientIDException', 'No clientID specified for connection request');
  peer.connection = broker.connect({ ...info, clientId: info.clientId }, peer);
}

function onMessage(conversation: Conversation, command: Command<'Message'>, reply: Reply): void {
  const { windowed } = conversation;
  const { producerId, message } = command;
  const connection = connectionOf(conversation);
  let done = reply;
  if (windowed.size > 0 && !command.responseRequired && windowed.has(formatProducerId(producerId))) {
    // A refused send is acknowledged too, or the producer would block for ever. The size is the client's own estimate.
    done = (result) => {
      conversation.write({ command: 'ProducerAck', producerId, size: 1024 + payloadSize(message) });
      reply(result);
    };
  }
  withinTransaction(conversation, command, done, (transaction) => {
    // The broker would take these bytes for Core's format.
    if (hasCoreProperties(message)) throw malformed(`The properties announce more than ${limits.entries} entries.`);
    connection.send(message, transaction, done);
  });
}

// A failover client may announce a producer or a consumer twice.

function onProducerInfo(conversation: Conversation, info: Command<'ProducerInfo'>): void {
  const { producers, windowed } = conversation;
  const id = formatProducerId(info.producerId);
  const session = connectionOf(conversation).session(info.producerId.sessionId);
  if (!producers.has(id)) producers.set(id, session.createProducer(id, info.destination));
  if (info.windowSize > 0) windowed.add(id);
}

function onConsumerInfo(conversation: Conversation, info: Command<'ConsumerInfo'>): void {
  const { peer, consumers } = conversation;
  const { consumerId, destination, selector, subscriptionName, prefetch, priority } = info;
  const { browser, exclusive, noLocal, retroactive, optimizedAcknowledge } = info;
  const id = formatConsumerId(consumerId);
  if (consumers.has(id)) return;
  const dispatches = new Dispatches(consumerId, conversation.version);
  const listener: MessageListener = {
    onMessage: (message, key, redeliveries, opensGroup, now) =>
      dispatches.write(peer.writer, message, key, redeliveries, opensGroup, now),
    onEnd: () => conversation.write({ command: 'MessageDispatch', consumerId }),
    onPullOnly: () => conversation.write({ command: 'ConsumerControl', consumerId, prefetch: 0 }),
  };
  const flags = { browser, exclusive, noLocal, retroactive, optimizedAcknowledge };
  const settings = {
    id,
    destination,
    selector,
    subscriptionName,
    priority,
    pendingLimit: info.maxPendingLimit,
    ...flags,
  };
  const session = connectionOf(conversation).session(consumerId.sessionId);
  consumers.set(id, session.createConsumer({ ...settings, credit: { prefetch }, redelivery: 'client' }, listener));
}

function onDestinationInfo(conversation: Conversation, { destination, op }: Command<'DestinationInfo'>): void {
  const connection = connectionOf(conversation);
  if (op === DestinationOp.add) connection.createDestination(destination);
  else if (op === DestinationOp.remove) connection.deleteDestination(destination);
  else throw new JmsError('JMSException', `The operation ${op} is not supported on a destination.`);
}

function onRemoveInfo({ peer, consumers, producers, windowed }: Conversation, command: Command<'RemoveInfo'>): void {
  const { objectId, lastDeliveredSequenceId: last } = command;
  const lastSeen: LastSeen = last === LastDelivered.unknown ? 'unknown' : last === LastDelivered.none ? 'none' : last;
  const forget = (prefix: string): void => {
    for (const open of [consumers, producers, windowed]) {
      for (const id of open.keys()) if (id.startsWith(prefix)) open.delete(id);
    }
  };
  switch (objectId.kind) {
    case 'connection':
      peer.connection?.close(lastSeen);
      peer.connection = undefined;
      return forget('');
    // A session's consumers and producers get no RemoveInfo of their own.
    case 'session':
      peer.connection?.session(objectId.id.value).close(lastSeen);
      return forget(`${objectId.id.connectionId}:${objectId.id.value}:`);
    case 'consumer': {
      const id = formatConsumerId(objectId.id);
      consumers.get(id)?.close(lastSeen, 'its consumer was closed');
      return void consumers.delete(id);
    }
    case 'producer': {
      const id = formatProducerId(objectId.id);
      producers.get(id)?.close();
      producers.delete(id);
      return void windowed.delete(id);
    }
  }
}
