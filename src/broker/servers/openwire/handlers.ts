import { isAdvisory, membersOf } from '../../../jms/destination';
import { JmsError } from '../../../jms/errors';
import { formatProducerId, payloadSize } from '../../../jms/message';
import { type Command, DestinationOp, formatConsumerId, LastDelivered } from '../../../wire/openwire/commands';
import { Dispatches } from '../../../wire/openwire/dispatches';
import { connect, disconnect } from '../../core/clients';
import { closeConsumer, type LastSeen, openConsumer, pull, setPrefetch } from '../../core/consumers';
import { deleteDestination } from '../../core/destinations';
import { deliverAdvisories } from '../../core/dispatch';
import { emit } from '../../core/events';
import type { Consumer, Outlet } from '../../core/model';
import { closeProducer, openProducer, send } from '../../core/producers';
import { ensureNamed, removeDurable } from '../../core/subscriptions';
import { onMessageAck } from './acknowledgements';
import { clientOf, type Conversation, type Reply } from './conversation';
import { onTransactionInfo, withinTransaction } from './transactions';

/** Calls `reply` exactly once, now or later, unless it throws. */
export function handle(conversation: Conversation, command: Command, reply: Reply): void {
  const { broker, peer } = conversation;
  switch (command.command) {
    case 'Message':
      return onMessage(conversation, command, reply);
    case 'MessageAck':
      return onMessageAck(conversation, command, reply);
    case 'TransactionInfo':
      return onTransactionInfo(conversation, command, reply);
    case 'MessagePull': {
      const consumer = consumerOf(conversation, command);
      const timeout = Number(command.timeout);
      if (consumer) pull(broker, consumer, timeout === 0 ? Infinity : Math.max(0, timeout));
      break;
    }
    case 'ConnectionInfo':
      onConnectionInfo(conversation, command);
      break;
    case 'ConsumerInfo':
      onConsumerInfo(conversation, command);
      break;
    case 'ProducerInfo': {
      const id = formatProducerId(command.producerId);
      openProducer(broker, clientOf(conversation), id, command.destination);
      if (command.windowSize > 0) conversation.windowed.add(id);
      break;
    }
    case 'RemoveInfo':
      onRemoveInfo(conversation, command);
      break;
    case 'DestinationInfo':
      onDestinationInfo(conversation, command);
      break;
    case 'RemoveSubscriptionInfo': {
      const { clientId } = clientOf(conversation);
      removeDurable(broker, { clientId: command.clientId ?? clientId, name: command.subscriptionName ?? '' });
      break;
    }
    case 'ConsumerControl': {
      // A failover client replays its consumers with prefetch 0, and then restores them with this.
      const consumer = consumerOf(conversation, command);
      if (consumer) setPrefetch(broker, consumer, command.prefetch);
      break;
    }
    case 'ShutdownInfo':
      if (peer.client) disconnect(broker, peer.client, 'unknown', undefined);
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
  { peer }: Conversation,
  { consumerId }: Command<'MessagePull' | 'ConsumerControl'>,
): Consumer | undefined {
  return peer.client?.consumers.get(formatConsumerId(consumerId));
}

function onConnectionInfo({ broker, peer }: Conversation, info: Command<'ConnectionInfo'>): void {
  if (peer.client?.connectionId === info.connectionId) return;
  if (peer.client) throw new JmsError('JMSException', 'Several connections on one socket are not supported.');
  if (info.clientId === null)
    throw new JmsError('InvalidClientIDException', 'No clientID specified for connection request');
  peer.client = connect(broker, { ...info, clientId: info.clientId }, peer);
}

function onMessage(conversation: Conversation, command: Command<'Message'>, reply: Reply): void {
  const { broker, windowed } = conversation;
  const { producerId } = command;
  const client = clientOf(conversation);
  // Nobody else has it yet, so it need not be copied.
  const message = Object.assign(command.message, { brokerInTime: broker.clock.now() });
  let done = reply;
  if (windowed.size > 0 && !command.responseRequired && windowed.has(formatProducerId(producerId))) {
    // Also after a refusal, or the producer would block for ever. The size is the client's own estimate.
    done = (result) => {
      conversation.write({ command: 'ProducerAck', producerId, size: 1024 + payloadSize(message) });
      reply(result);
    };
  }
  withinTransaction(broker, command, done, (transaction) => send(broker, client, message, transaction, done));
}

function onConsumerInfo(conversation: Conversation, info: Command<'ConsumerInfo'>): void {
  const { broker, peer } = conversation;
  const { consumerId, destination, selector, subscriptionName, prefetch, priority } = info;
  const { browser, exclusive, noLocal, retroactive } = info;
  const dispatches = new Dispatches(consumerId);
  const outlet: Outlet = {
    deliver: (message, key, redeliveries, opensGroup) =>
      dispatches.write(peer.writer, message, key, redeliveries, opensGroup, broker.clock.now()),
    finish: () => conversation.write({ command: 'MessageDispatch', consumerId }),
  };
  const id = formatConsumerId(consumerId);
  const settings = {
    id,
    destination,
    selector,
    subscriptionName,
    prefetch,
    priority,
    browser,
    exclusive,
    noLocal,
    retroactive,
  };
  openConsumer(broker, clientOf(conversation), settings, outlet);
  if (isAdvisory(destination)) deliverAdvisories(broker);
}

function onDestinationInfo(conversation: Conversation, { destination, op }: Command<'DestinationInfo'>): void {
  const { broker } = conversation;
  const client = clientOf(conversation);
  if (op === DestinationOp.add) {
    ensureNamed(broker, destination, client);
  } else if (op === DestinationOp.remove) {
    for (const member of membersOf(destination)) deleteDestination(broker, member, client);
  } else {
    throw new JmsError('JMSException', `The operation ${op} is not supported on a destination.`);
  }
  deliverAdvisories(broker);
}

function onRemoveInfo({ broker, peer, windowed }: Conversation, command: Command<'RemoveInfo'>): void {
  const { client } = peer;
  if (!client) return;
  const { objectId, lastDeliveredSequenceId: last } = command;
  const lastSeen: LastSeen = last === LastDelivered.unknown ? 'unknown' : last === LastDelivered.none ? 'none' : last;
  if (objectId.kind === 'connection') {
    disconnect(broker, client, lastSeen, undefined);
    peer.client = undefined;
    return windowed.clear();
  }

  // A session's consumers and producers get no RemoveInfo of their own.
  const closing = <T extends { id: string }>(kind: 'consumer' | 'producer', open: Map<string, T>): T[] => {
    if (objectId.kind === 'session') {
      return [...open.values()].filter(({ id }) => id.startsWith(`${objectId.id.connectionId}:${objectId.id.value}:`));
    }
    const found = objectId.kind === kind ? open.get(formatConsumerId(objectId.id)) : undefined;
    return found ? [found] : [];
  };
  for (const consumer of closing('consumer', client.consumers)) {
    closeConsumer(broker, consumer, lastSeen, `its ${objectId.kind} was closed`);
  }
  for (const producer of closing('producer', client.producers)) {
    windowed.delete(producer.id);
    if (client.faultTolerant) broker.store.forgetProducers(client.connectionId, producer.id);
    closeProducer(broker, producer);
  }
  if (objectId.kind === 'session') emit(broker, { type: 'session-closed', client });
}
