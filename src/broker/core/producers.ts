import { type Destination, formatDestination, isAdvisory, membersOf } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { formatProducerId, type Message, payloadSize } from '../../jms/message';
import { decodeProperties } from '../../jms/properties';
import { submit } from './change';
import { ensureTarget, findDestination, isPattern } from './destinations';
import { emit } from './events';
import type { Done } from './journal';
import type { Broker, Client, Producer, Transaction } from './model';
import { firstDue, requestedSchedule } from './schedule';
import { addSend } from './transactions';

/** Names that the broker answers to, which are not worth a row in the tree. */
const SERVICE_NAME = /^ActiveMQ\.(Statistics\.|Scheduler\.Management)/;

export function openProducer(broker: Broker, client: Client, id: string, destination: Destination | null): void {
  if (client.producers.has(id)) return;
  const countedIn = (destination ? membersOf(destination) : [])
    .filter((member) => !isPattern(member) && !isAdvisory(member) && !SERVICE_NAME.test(member.name))
    .map((member) => ensureTarget(broker, member, client));
  for (const state of countedIn) state.producers++;
  const producer: Producer = { id, client, destination, countedIn };
  client.producers.set(id, producer);
  emit(broker, { type: 'producer-opened', producer });
}

export function closeProducer(broker: Broker, producer: Producer): void {
  producer.client.producers.delete(producer.id);
  for (const state of producer.countedIn) state.producers--;
  emit(broker, { type: 'producer-closed', producer });
}

/** Throws if it refuses the message outright; later failures go to `done`. */
export function send(
  broker: Broker,
  client: Client,
  message: Message,
  transaction: Transaction | undefined,
  done: Done,
): void {
  if (message.destination.name.startsWith('ActiveMQ.') && broker.services.some((serve) => serve(client, message))) {
    return done();
  }
  admit(broker, client, message);
  if (transaction) {
    addSend(broker, transaction, client, message);
    return done();
  }

  let write: (() => void) | undefined;
  if (client.faultTolerant && message.persistent) {
    const producerId = formatProducerId(message.id.producerId);
    if (message.id.sequence <= (client.storedBefore?.get(producerId) ?? -Infinity)) {
      const cause = 'it was already stored before its failover client reconnected and sent it again';
      emit(broker, { type: 'dropped', message, cause, client, transaction });
      return done();
    }
    write = () => broker.store.markProducer(client.connectionId, producerId, message.id.sequence);
  }
  submit(broker, { sends: [message], write, client }, (error) => {
    if (error) done(error);
    else broker.gates.reply(client, message, done);
  });
}

/** Everything that could make a message fail later is checked now, while its sender is listening. */
export function admit(broker: Broker, client: Client | undefined, message: Message): void {
  if (message.properties) {
    decodeProperties(message);
    const schedule = requestedSchedule(message);
    if (schedule) firstDue(schedule, broker.clock.now());
  }
  broker.memory.checkRoom();
  broker.store.checkRoom(payloadSize(message));
  if (!findDestination(broker, message.destination)) ensureTargets(broker, message.destination, client);
  if (client) broker.gates.enqueue(client, message);
}

export function ensureTargets(broker: Broker, name: Destination, client?: Client): void {
  const members = membersOf(name);
  if (members.length === 0 || members.some(isPattern)) {
    const message = `Sending to a wildcard or an empty list is not supported: ${formatDestination(name)}.`;
    throw new JmsError('InvalidDestinationException', message);
  }
  for (const member of members) if (!isAdvisory(member)) ensureTarget(broker, member, client);
}
