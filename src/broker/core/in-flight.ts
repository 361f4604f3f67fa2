import { priorityOf } from '../../jms/dispatch-policy';
import type { Message } from '../../jms/message';
import { emit } from './events';
import type { Backlog, BrokerState, ConsumerState, Delivery } from './model';

// A message is in flight from its dispatch until it is removed or requeued. No other consumer gets it meanwhile.

export function requestDispatch(broker: BrokerState, backlog: Backlog): void {
  if (backlog.readers.length === 0) return;
  broker.toDispatch.add(backlog);
  broker.requestTurn();
}

/** The consumer may have room for more messages. */
export function requestDispatchTo(broker: BrokerState, { readers, info: { browser } }: ConsumerState): void {
  // A wildcard consumer's queues take turns to go first, or a busy one would starve the rest.
  if (readers.length > 1 && !browser) readers.push(readers.shift()!);
  for (const { backlog } of readers) {
    if (browser || backlog.size > backlog.inFlight.size) requestDispatch(broker, backlog);
  }
}

/** Makes the backlog's consumers look again at this message and those after it. */
export function offerAgain(broker: BrokerState, backlog: Backlog, key: number): void {
  for (const { consumer, cursor } of backlog.readers) if (!consumer.info.browser) cursor.rewindTo(key);
  requestDispatch(broker, backlog);
}

/** Without a consumer, the broker itself takes the message, to remove it. */
export function markInFlight(
  broker: BrokerState,
  backlog: Backlog,
  key: number,
  message: Message,
  consumer?: ConsumerState,
): Delivery {
  const { id: messageId, persistent } = message;
  // A virtual topic's copy in a queue can still name the topic as its destination.
  const destination = backlog.id.kind === 'queue' ? backlog.id.destination : message.destination;
  const since = broker.clock.now();
  const requeues = backlog.redeliveries.get(key) ?? 0;
  const state = backlog === broker.scheduled ? undefined : broker.destinations[destination.kind].get(destination.name);
  const place = consumer?.dispatched ?? 0;
  const delivery: Delivery = {
    info: {
      backlog: backlog.id,
      key,
      messageId,
      destination,
      persistent,
      since,
      requeues,
      place,
      consumer: consumer?.info,
    },
    backlog,
    counters: state?.counters,
    stored: backlog.stores(message),
    priority: priorityOf(message),
    earlierDeliveries: message.redeliveries,
    consumer,
    phase: consumer ? 'buffered' : 'detached',
    transaction: undefined,
    previous: undefined,
    next: undefined,
  };
  backlog.inFlight.set(key, delivery);
  if (backlog.page?.leave(key, delivery.priority)) requestDispatch(broker, backlog);
  consumer?.deliveries.add(delivery);
  if (consumer && state) state.counters.inFlight++;
  return delivery;
}

/** A consumer can still acknowledge a message that was purged while it was in flight. */
export function isPurged({ info, backlog }: Delivery): boolean {
  return info.key <= backlog.purgedUpTo;
}

export function addCredit(broker: BrokerState, consumer: ConsumerState, credit: number): void {
  const hadNone = consumer.credit <= 0;
  consumer.credit += credit;
  if (hadNone && consumer.credit > 0) requestDispatchTo(broker, consumer);
}

/** The application has taken the message from the client's prefetch buffer, which makes room there. */
export function leaveBuffer(broker: BrokerState, delivery: Delivery): void {
  if (delivery.phase !== 'buffered') return;
  delivery.phase = 'taken';
  if (delivery.consumer!.prefetch !== undefined) addCredit(broker, delivery.consumer!, 1);
}

/** The consumer is done with the message, which stays in flight until it is removed or requeued. */
export function leaveConsumer(broker: BrokerState, delivery: Delivery): void {
  leaveBuffer(broker, delivery);
  if (delivery.phase !== 'taken') return;
  const consumer = delivery.consumer!;
  delivery.phase = 'detached';
  if (consumer.deliveries.size === broker.limits.unacknowledged) requestDispatchTo(broker, consumer);
  consumer.deliveries.remove(delivery);
  if (delivery.counters) delivery.counters.inFlight--;
}

/** Lets the message wait in its old place again. `seen`: the application may have had it, so that counts as a delivery. */
export function requeue(broker: BrokerState, delivery: Delivery, seen: boolean, cause: string): void {
  leaveConsumer(broker, delivery);
  if (isPurged(delivery)) return;
  const { backlog, info } = delivery;
  if (seen) backlog.redeliveries.set(info.key, info.requeues + 1);
  waitAgain(broker, delivery);
  emit(broker, { type: 'requeued', delivery: info, seen, cause });
}

/** Lets a message that a user had claimed wait in its place again. */
export function release(broker: BrokerState, delivery: Delivery): void {
  waitAgain(broker, delivery);
  emit(broker, { type: 'released', delivery: delivery.info });
}

function waitAgain(broker: BrokerState, { backlog, info: { key }, priority }: Delivery): void {
  backlog.inFlight.delete(key);
  backlog.page?.reenter(key, priority);
  offerAgain(broker, backlog, key);
}

export function infosOf(deliveries: Delivery[]): Delivery['info'][] {
  return deliveries.map(({ info }) => info);
}
