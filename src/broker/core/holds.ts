import type { Message } from '../../jms/message';
import type { Backlog } from './backlog';
import { countOf, isPurged, unbundle } from './bundles';
import { emit } from './events';
import type { Broker, Consumer, Delivery } from './model';

// Taking a message out of everyone else's reach, and putting it back.

export function wake(broker: Broker, backlog: Backlog): void {
  if (backlog.readers.length === 0) return;
  broker.awake.add(backlog);
  broker.requestTurn();
}

export function wakeConsumer(broker: Broker, consumer: Consumer): void {
  const { readers, browser } = consumer;
  // A wildcard consumer's queues take turns to go first, or a busy one would starve the rest.
  if (readers.length > 1 && !browser) readers.push(readers.shift()!);
  for (const { backlog } of readers) if (browser || backlog.size > backlog.held.size) wake(broker, backlog);
}

/** Has the consumers look again at this message and those after it. */
export function offerAgain(broker: Broker, backlog: Backlog, key: number): void {
  for (const { consumer, cursor } of backlog.readers) if (!consumer.browser) cursor.rewindTo(key);
  wake(broker, backlog);
}

export function hold(broker: Broker, backlog: Backlog, key: number, message: Message, consumer?: Consumer): Delivery {
  const { destination } = message;
  const counted = backlog !== broker.scheduled;
  const delivery: Delivery = {
    backlog,
    key,
    messageId: message.id,
    destination,
    counters: counted ? broker.destinations[destination.kind].get(destination.name)?.counters : undefined,
    persistent: message.persistent,
    stored: backlog.stores(message),
    since: broker.clock.now(),
    consumer,
    listed: consumer !== undefined,
    buffered: consumer !== undefined,
    transaction: undefined,
    bundle: undefined,
    previous: undefined,
    next: undefined,
  };
  backlog.held.add(delivery);
  if (consumer) {
    consumer.deliveries.add(delivery);
    consumer.buffered++;
    if (delivery.counters) delivery.counters.held++;
  }
  return delivery;
}

/** The application has taken it, which makes room in the prefetch window. */
export function leaveBuffer(broker: Broker, delivery: Delivery): void {
  const { consumer } = delivery;
  if (!delivery.buffered || !consumer) return;
  delivery.buffered = false;
  if (consumer.buffered-- === consumer.prefetch) wakeConsumer(broker, consumer);
}

/** The consumer is done with it. It stays held until it is removed or given back. */
export function leaveConsumer(broker: Broker, delivery: Delivery): void {
  if (!delivery.listed) return;
  leaveBuffer(broker, delivery);
  delivery.listed = false;
  delivery.consumer?.deliveries.remove(delivery);
  if (delivery.counters) delivery.counters.held -= countOf(delivery);
}

/** `seen`: the application may have had it, so the next delivery is a redelivery. */
export function giveBack(broker: Broker, delivery: Delivery, seen: boolean, cause: string): void {
  leaveConsumer(broker, delivery);
  if (isPurged(delivery)) return;
  for (const member of unbundle(delivery)) {
    const { backlog, key } = member;
    backlog.held.remove(member);
    if (seen) backlog.redeliveries.raise(key);
    offerAgain(broker, backlog, key);
    emit(broker, { type: 'given-back', delivery: member, seen, cause });
  }
}

/** The message with the delivery count it would next arrive with. */
export function asRedelivered(backlog: Backlog, key: number, message: Message): Message {
  const times = backlog.redeliveries.get(key);
  return times ? { ...message, redeliveries: message.redeliveries + times } : message;
}
