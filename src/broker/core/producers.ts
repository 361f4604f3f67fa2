import { type Destination, formatDestination, isAdvisory, membersOf } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { formatProducerId, type Message, payloadSize } from '../../jms/message';
import { checkProperties } from '../../jms/properties';
import { firstDue } from '../../jms/schedule';
import { enqueueIfUnstored, newMessageId, submit, submitNow } from './change';
import { ensureForwardTargets, ensureTargets, meansAddressWildcard } from './destinations';
import { duplicateIdOf, explainDuplicate, isRemembered, rememberIds, reserveIds } from './duplicate-ids';
import { emit, passesGates, replyThroughGates } from './events';
import type { Done } from './journal';
import { findTarget, hasPattern, isPattern, SERVICE_NAME } from './lookup';
import type { BrokerState, ConnectionState, ProducerState, SentId, TransactionState } from './model';
import { type Route, routesOf, scheduleOf } from './routing';
import { addSend } from './transactions';

export function openProducer(
  broker: BrokerState,
  connection: ConnectionState,
  sessionId: number,
  id: string,
  destination: Destination | null,
): ProducerState {
  const members = (destination ? membersOf(destination) : []).filter(
    (member) =>
      !isPattern(broker, member) &&
      !meansAddressWildcard(broker, member, connection) &&
      !isAdvisory(member) &&
      !SERVICE_NAME.test(member.name),
  );
  const countedIn = ensureTargets(broker, members, connection);
  for (const state of countedIn) state.producers++;
  const producer = { info: { id, connection: connection.info, destination }, sessionId, countedIn };
  connection.producers.set(id, producer);
  emit(broker, { type: 'producer-opened', producer: producer.info });
  return producer;
}

export function closeProducer(broker: BrokerState, connection: ConnectionState, producer: ProducerState): void {
  if (!connection.producers.delete(producer.info.id)) return;
  for (const state of producer.countedIn) state.producers--;
  emit(broker, { type: 'producer-closed', producer: producer.info });
}

export function send(
  broker: BrokerState,
  connection: ConnectionState,
  message: Message,
  transaction: TransactionState | undefined,
  done: Done,
): void {
  if (message.destination.name.startsWith('ActiveMQ.') && serve(broker, connection, message)) return done();
  admit(broker, message, connection);
  const { info } = connection;
  passesGates(broker, (gate) => gate.send?.(info, message));
  if (transaction) {
    addSend(broker, transaction, message);
    if (transaction.rollbackOnly !== undefined) {
      const cause = `its transaction can only roll back (${transaction.rollbackOnly})`;
      emit(broker, { type: 'dropped', message, connection: info, transactionId: transaction.id, cause });
    }
    return done();
  }

  const marksProducer = needsMark(connection, message);
  if (marksProducer && wasStoredBefore(connection, message)) {
    const cause = 'it was already stored before its failover client reconnected and sent it again';
    emit(broker, { type: 'dropped', message, connection: info, transactionId: undefined, cause });
    return done();
  }
  // Routing now makes the time that subscribers' selectors take count against this client's share of the turn.
  const routes = routesOf(broker, message);
  const id = duplicateIdOf(broker, message);
  if (!id && !marksProducer && enqueueIfUnstored(broker, message, routes, connection))
    replyThroughGates(broker.gates, info, message, done);
  else submitSend(broker, connection, message, routes, id, done);
}

/** A failover client sends again after a reconnect, so the store marks how far each of its producers got. */
function needsMark({ info }: ConnectionState, message: Message): boolean {
  return info.faultTolerant && message.persistent;
}

function wasStoredBefore({ storedBefore }: ConnectionState, { id }: Message): boolean {
  return id.sequence <= (storedBefore?.get(formatProducerId(id.producerId)) ?? -Infinity);
}

function submitSend(
  broker: BrokerState,
  connection: ConnectionState,
  message: Message,
  routes: Route[],
  id: SentId | undefined,
  done: Done,
): void {
  const { info } = connection;
  const { producerId, sequence } = message.id;
  const write = (): void => {
    if (needsMark(connection, message))
      broker.store.markProducer(info.connectionId, formatProducerId(producerId), sequence);
  };
  const release = id && reserveIds(broker, [id]);
  let isDuplicate = false;
  // This runs inside the write, so a message is dropped only if the first one with its id is stored too.
  const route = (): Route[] => {
    if (!id) return routes;
    isDuplicate = isRemembered(broker, id);
    if (!isDuplicate) rememberIds(broker, [id]);
    return isDuplicate ? [] : routes;
  };
  submit(broker, { sends: [message], route, limited: true, write, connection }, (error) => {
    release?.();
    if (error) return done(error);
    if (id && isDuplicate) {
      emit(broker, {
        type: 'dropped',
        message,
        connection: info,
        transactionId: undefined,
        cause: explainDuplicate(id),
      });
    }
    replyThroughGates(broker.gates, info, message, done);
  });
}

/** Returns whether a service has answered the request. */
function serve(broker: BrokerState, connection: ConnectionState, request: Message): boolean {
  for (const service of broker.services) {
    const replies = service(request);
    if (!replies) continue;
    for (const reply of replies) {
      const own = { id: newMessageId(broker), type: 'Advisory', persistent: false, timestamp: broker.clock.now() };
      const message = { ...reply, ...own };
      admit(broker, message, connection);
      // Once in its backlog a reply can move to disk, so the replies need not all fit in memory.
      submitNow(broker, { sends: [message] });
    }
    return true;
  }
  return false;
}

/** Checks all that could make the message fail later, while its sender is listening. Then stamps it, in place. */
export function admit(broker: BrokerState, message: Message, by?: ConnectionState): void {
  const { destination } = message;
  const now = broker.clock.now();
  if (message.properties) {
    checkProperties(message);
    const schedule = scheduleOf(broker, message);
    if (schedule) firstDue(schedule, now);
  }
  broker.memory.checkRoom();
  broker.store.checkRoom(payloadSize(message));
  const state = findTarget(broker, destination);
  if (state) {
    ensureForwardTargets(broker, state);
  } else {
    const members = membersOf(destination);
    if (members.length === 0 || hasPattern(broker, destination) || meansAddressWildcard(broker, destination, by)) {
      const refusal = `Sending to a wildcard or an empty list is not supported: ${formatDestination(destination)}.`;
      throw new JmsError('InvalidDestinationException', refusal);
    }
    const named = members.filter((member) => !isAdvisory(member));
    for (const target of ensureTargets(broker, named, by)) ensureForwardTargets(broker, target);
  }
  (message as { brokerInTime: number }).brokerInTime = now;
  // With persistence off, a stored message that is moved by hand must stay stored under its new sequence.
  const staysStored = !by && message.id.brokerSequence > 0 && broker.storedEarlier?.has(message);
  (message.id as { brokerSequence: number }).brokerSequence = ++broker.lastSequence;
  if (staysStored) broker.storedEarlier!.add(broker.lastSequence);
}
