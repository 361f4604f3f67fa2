import type { Arrival, Failure, Outcome } from '../../jms/broker-events';
import { isAdvisory } from '../../jms/destination';
import { priorityOf } from '../../jms/dispatch-policy';
import { type Message, type MessageId, payloadSize } from '../../jms/message';
import { asksToBeRetained, asRetained } from '../../jms/retained';
import { emit, emitStoreFailure } from './events';
import { infosOf, isPurged, leaveConsumer, offerAgain, requestDispatch } from './in-flight';
import type { Done, Job } from './journal';
import type { Backlog, BrokerState, ConnectionState, Delivery, TransactionState } from './model';
import { type Route, routesOf } from './routing';
import { Page } from './page';

// Messages enter and leave backlogs only through the functions of this file. ESLint enforces that.

/** Messages to add and to remove, all or nothing. Nobody sees any of it before it is on disk. */
export interface Change {
  /** Read twice, to store and then to enqueue, so that they need not all be in memory at once. */
  sends?: Iterable<Message>;
  /** Replaces the usual routing. */
  route?: (message: Message) => Route[];
  origin?: Arrival['origin'];
  /** Whether the disk limit applies. False for messages that the broker has already accepted, such as dead letters. */
  limited?: boolean;
  /** These must be in flight. */
  removals?: Delivery[];
  outcome?: Outcome | Failure;
  /** Further writes that belong in the same commit of the store. */
  write?: (() => void) | undefined;
  connection?: ConnectionState | undefined;
  transaction?: TransactionState;
  /** False if no client waits to hear that it is stored. */
  awaited?: boolean;
}

/** Writes the change with all others of this turn, and then applies it in memory in one step. */
export function submit(broker: BrokerState, change: Change, done: Done = () => {}): void {
  const { store } = broker;
  const { sends = [], removals = [], limited = false } = change;
  let routes: Route[][] = [];
  let key = 0;

  const job: Job = {
    write() {
      routes = [];
      key = broker.lastKey + 1;
      for (const sent of sends) {
        routes.push(change.route?.(sent) ?? routesOf(broker, sent));
        for (const { backlogs, copy, due } of routes.at(-1)!) {
          const message = copy ? copy(sent) : sent;
          const deadline = due ?? Number(message.expiration);
          for (const backlog of backlogs) {
            broker.lastKey++;
            if (backlog.stores(message)) store.insert(backlog.number, broker.lastKey, deadline, message, limited);
          }
        }
      }
      for (const delivery of removals) {
        const { backlog, info, stored } = delivery;
        if (stored && !isPurged(delivery)) store.remove(backlog.number, info.key, info.messageId.brokerSequence);
      }
      change.write?.();
    },

    done(error) {
      if (error) {
        emitStoreFailure(broker, error);
        return done(error);
      }
      if (removals.length > 0) applyRemovals(broker, change);
      const now = broker.clock.now();
      let place = 0;
      for (const sent of sends) key = enqueueAll(broker, sent, routes[place++]!, key, now, change);
      done();
    },
  };
  broker.journal.submit(job, change.awaited);
}

/** Like `submit`, but returns when the change is applied, and throws if the store fails. Not for listeners and gates. */
export function submitNow(broker: BrokerState, change: Change): void {
  let failure: Error | undefined = new Error('A change cannot wait for the store in the middle of another.');
  submit(broker, change, (error) => (failure = error));
  broker.journal.flush();
  if (failure) throw failure;
}

/**
 * A send that stores nothing need not wait for the end of the turn, unless other changes are ahead of it. Returns
 * whether it was enqueued.
 */
export function enqueueIfUnstored(
  broker: BrokerState,
  sent: Message,
  routes: Route[],
  connection: ConnectionState,
): boolean {
  if (!broker.journal.isIdle) return false;
  let copies = 0;
  for (const { backlogs } of routes) {
    // A route's copy of a message is stored if and only if the message itself would be.
    for (const backlog of backlogs) if (backlog.stores(sent)) return false;
    copies += backlogs.length;
  }
  const key = broker.lastKey + 1;
  broker.lastKey += copies;
  broker.journal.withoutFlush(() => enqueueAll(broker, sent, routes, key, sent.brokerInTime, { connection }));
  return true;
}

/** Removes messages that are in flight at once, if none is in the store. Returns whether it did. */
export function removeIfUnstored(broker: BrokerState, removals: Delivery[]): boolean {
  for (const { stored } of removals) if (stored) return false;
  applyRemovals(broker, { removals });
  return true;
}

function applyRemovals(broker: BrokerState, { removals = [], outcome = 'acknowledged', transaction }: Change): void {
  const how = typeof outcome === 'string' ? outcome : outcome.outcome;
  for (const delivery of removals) {
    leaveConsumer(broker, delivery);
    const { backlog, counters, consumer } = delivery;
    if (consumer && how === 'acknowledged') consumer.acknowledged++;
    const ofQueue = backlog.id.kind === 'queue';
    backlog.inFlight.delete(delivery.info.key);
    if (!isPurged(delivery)) backlog.removeMessage(delivery.info, delivery.stored);
    // A purge has already counted a queue's message.
    else if (ofQueue) continue;
    if (!counters) continue;
    if (how === 'expired') counters.expired++;
    if (ofQueue || how === 'acknowledged' || how === 'rejected') counters.dequeued++;
  }
  if (typeof outcome !== 'string') emit(broker, { type: 'undeliverable', delivery: removals[0]!.info, ...outcome });
  else
    emit(broker, {
      type: 'removed',
      deliveries: infosOf(removals),
      outcome,
      transactionId: transaction?.id,
      time: broker.clock.now(),
    });
}

/** The copies get the keys from `key` on. Returns the next key. */
function enqueueAll(
  broker: BrokerState,
  sent: Message,
  routes: Route[],
  key: number,
  time: number,
  change: Change,
): number {
  for (const route of routes) {
    enqueue(broker, route.copy ? route.copy(sent) : sent, route, key, time, change);
    key += route.backlogs.length;
  }
  return key;
}

function enqueue(broker: BrokerState, message: Message, route: Route, key: number, time: number, change: Change): void {
  const { state, backlogs, due, routing } = route;
  const connection = change.connection?.info;
  const transactionId = change.transaction?.id;
  let offline = 0;
  for (let i = 0; i < backlogs.length; i++) {
    const backlog = backlogs[i]!;
    backlog.appendMessage(key + i, message, backlog.readers.length > 0);
    if (backlog.readers.length === 0) offline++;
    else requestDispatch(broker, backlog);
  }
  if (due !== undefined) {
    return emit(broker, { type: 'scheduled', message, connection, transactionId, backlog: broker.scheduled.id, due });
  }
  const advisory = isAdvisory(message.destination);
  if (!state && backlogs.length === 0 && !advisory) {
    const cause = 'its destination no longer existed';
    return emit(broker, { type: 'dropped', message, connection, transactionId, cause });
  }
  const keeper = routing?.bypassed ? undefined : state;
  if (keeper) {
    keeper.counters.enqueued++;
    keeper.counters.enqueuedBytes += payloadSize(message);
  }
  const retained = keeper && !keeper.backlog && asksToBeRetained(message) && (keeper.retained = asRetained(message));
  emit(broker, {
    type: 'enqueued',
    message,
    connection,
    transactionId,
    backlogs: backlogs.map(({ id }) => id),
    key,
    time,
    origin: change.origin ?? 'send',
    offline,
    passedOver: Math.max(0, (keeper?.subscriptions.length ?? 0) - backlogs.length),
    unheard: backlogs.length === 0 && !advisory && !retained && !routing,
    routing,
  });
}

/** An uncommitted send is not in the store, since a crash rolls its transaction back. */
export function addUncommitted(broker: BrokerState, transaction: TransactionState, message: Message): void {
  const { id: transactionId, sends, connection } = transaction;
  sends.appendMessage(++broker.lastKey, message, false);
  emit(broker, { type: 'sent', message, connection: connection?.info, transactionId, backlog: sends.id });
}

export function discardUncommitted({ sends }: TransactionState): void {
  sends.removeMessagesUpTo(Infinity);
}

/** Removes the messages up to a key in one step, and returns their number. The store must already have discarded them. */
export function clear(broker: BrokerState, backlog: Backlog, upTo: number, cause: string): number {
  const before = backlog.size;
  backlog.removeMessagesUpTo(upTo);
  backlog.inFlight.deleteUpTo(upTo);
  if (backlog.page) {
    // A page cannot tell how many of its messages are left, so the consumers fill a new one.
    backlog.page = new Page(backlog.page.size);
    offerAgain(broker, backlog, 0);
  }
  const count = before - backlog.size;
  if (count > 0) emit(broker, { type: 'cleared', backlog: backlog.id, upTo, count, cause });
  return count;
}

/** Changes messages that are in flight, and leaves each in its place. In the store it is all or none. */
export function edit(broker: BrokerState, deliveries: Delivery[], changes: Partial<Omit<Message, 'id'>>): void {
  const { store } = broker;
  const newSequence = 'content' in changes ? ++broker.lastSequence : undefined;
  if (newSequence && deliveries.some(({ stored }) => stored)) broker.storedEarlier?.add(newSequence);
  const edits = deliveries.map((delivery) => {
    const old = delivery.backlog.load(delivery.info.key)!;
    const id = { ...old.id, brokerSequence: newSequence ?? old.id.brokerSequence };
    return { delivery, message: { ...old, ...changes, id } };
  });
  store.atomically(() => {
    for (const { delivery, message } of edits) {
      if (delivery.stored) store.replace(delivery.backlog.number, delivery.info.key, message);
    }
  });
  for (const { delivery, message } of edits) {
    delivery.backlog.replaceMessage(delivery.info.key, message);
    delivery.priority = priorityOf(message);
    delivery.info = { ...delivery.info, messageId: message.id };
    emit(broker, { type: 'edited', delivery: delivery.info });
  }
}

/** An id for a message that the broker makes itself. `text` is shown as its JMSMessageID in place of the new id. */
export function newMessageId(broker: BrokerState, text: string | null = null): MessageId {
  const producerId = { connectionId: broker.id, sessionId: 0, value: 0 };
  const sequence = ++broker.lastSequence;
  return { producerId, sequence, brokerSequence: sequence, text };
}
