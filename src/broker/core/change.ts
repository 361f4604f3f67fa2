import { isTopic } from '../../jms/destination';
import { type Message, type MessageId, payloadSize } from '../../jms/message';
import { decodeProperties, mayHaveProperty, withProperties } from '../../jms/properties';
import { boolean, formatValue } from '../../jms/values';
import { isPurged } from './bundles';
import { emit, type Origin, type Outcome } from './events';
import { leaveConsumer, wake } from './holds';
import type { Done } from './journal';
import type { Broker, Client, Delivery, DestinationState, Transaction } from './model';
import { type Placement, route } from './routing';

/** Messages to add and to remove, all or nothing. Nobody sees any of it before it is on disk. */
export interface Change {
  sends?: Message[];
  /** Messages whose place is already decided. */
  placements?: Placement[];
  /** These must be held, and none a bundle. */
  removals?: Delivery[];
  outcome?: Outcome;
  /** Whatever else belongs in the same commit. It comes first, so that room it frees is used at once. */
  write?: (() => void) | undefined;
  client?: Client | undefined;
  transaction?: Transaction;
}

/** The one way that messages enter and leave backlogs. */
export function submit(broker: Broker, change: Change, done: Done): void {
  const { store } = broker;
  const { sends = [], removals = [] } = change;
  let firstKey = 0;
  let placements: Placement[] = [];

  broker.journal.submit({
    write() {
      const now = broker.clock.now();
      placements =
        sends.length === 1 ? route(broker, sends[0]!, now) : sends.flatMap((sent) => route(broker, sent, now));
      if (change.placements) placements = placements.concat(change.placements);
      change.write?.();
      firstKey = broker.lastKey + 1;
      for (const { message, backlogs, due } of placements) {
        for (const backlog of backlogs) {
          const key = ++broker.lastKey;
          if (backlog.stores(message)) store.insert(backlog.id, key, due ?? Number(message.expiration), message);
        }
      }
      for (const delivery of removals) if (delivery.stored && !isPurged(delivery)) store.remove(delivery.key);
    },

    done(error) {
      if (error) {
        emit(broker, { type: 'store-failed', error });
        return done(error);
      }
      if (removals.length > 0) remove(broker, removals, change.outcome ?? 'acknowledged', change.transaction);
      const origin = { client: change.client, transaction: change.transaction };
      let key = firstKey;
      for (const placement of placements) {
        arrive(broker, placement, key, origin);
        key += placement.backlogs.length;
      }
      done();
    },
  });
}

/** In memory only: whatever is `stored` must already be out of the store. */
export function remove(broker: Broker, deliveries: Delivery[], outcome: Outcome, transaction?: Transaction): void {
  for (const delivery of deliveries) {
    leaveConsumer(broker, delivery);
    const { backlog, counters, consumer } = delivery;
    if (consumer && outcome === 'acknowledged') consumer.acknowledged++;
    const ofQueue = backlog.owner.kind === 'queue';
    if (!isPurged(delivery)) backlog.remove(delivery);
    // A purge has already counted a queue's message.
    else if (ofQueue) continue;
    if (!counters) continue;
    if (outcome === 'expired') counters.expired++;
    if (ofQueue || outcome === 'acknowledged' || outcome === 'rejected') counters.dequeued++;
  }
  emit(broker, { type: 'settled', deliveries, outcome, transaction });
}

function arrive(broker: Broker, placement: Placement, key: number, { client, transaction }: Origin): void {
  const { message, state, backlogs, due } = placement;
  for (let i = 0; i < backlogs.length; i++) {
    backlogs[i]!.append(key + i, message);
    wake(broker, backlogs[i]!);
  }
  if (due !== undefined) return emit(broker, { type: 'scheduled', message, due, client, transaction });
  if (state) {
    state.counters.enqueued++;
    state.counters.enqueuedBytes += payloadSize(message);
    if (!state.backlog && mayHaveProperty(message, RETAIN_BYTES)) retain(state, message);
  } else if (!isTopic(message.destination) || message.destination.kind === 'temp-topic') {
    return emit(broker, { type: 'dropped', message, cause: 'its destination no longer existed', client, transaction });
  }
  emit(broker, { type: 'enqueued', message, backlogs, key, replayed: !state, client, transaction });
}

const RETAIN = 'ActiveMQ.Retain';
const RETAIN_BYTES = Buffer.from(RETAIN);

function retain(state: DestinationState, message: Message): void {
  const asked = decodeProperties(message).get(RETAIN);
  if (!asked || formatValue(asked).toLowerCase() !== 'true') return;
  const changes = { [RETAIN]: undefined, 'ActiveMQ.Retained': boolean(true) };
  state.retained = message.content?.length ? withProperties(message, changes) : undefined;
}

/** An id for a message that the broker makes itself. */
export function ownMessageId(broker: Broker): MessageId {
  const producerId = { connectionId: broker.id, sessionId: 0, value: 0 };
  return { producerId, sequence: ++broker.lastOwnSequence, brokerSequence: 0, text: null };
}

/** Sends a non-persistent message in the broker's own name, to a destination that exists. */
export function announce(broker: Broker, message: Message): void {
  const timestamp = broker.clock.now();
  const own = {
    ...message,
    id: ownMessageId(broker),
    type: 'Advisory',
    persistent: false,
    timestamp,
    brokerInTime: timestamp,
  };
  submit(broker, { sends: [own] }, () => {});
}
