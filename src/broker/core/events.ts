import type { Destination } from '../../jms/destination';
import type { Message } from '../../jms/message';
import type { Backlog } from './backlog';
import type { Broker, Client, Consumer, Delivery, Durable, Producer, Transaction } from './model';

/** How a message left its backlog. `rejected` is a poison acknowledgement; `deleted` and `moved` were by hand. */
export type Outcome = 'acknowledged' | 'expired' | 'rejected' | 'deleted' | 'moved';

/**
 * Every change emits one of these, after it has happened. They point at live state, so a listener
 * that wants to remember one copies what it needs.
 */
export type BrokerEvent =
  | { type: 'connected'; client: Client }
  /** `cause` is undefined after a goodbye. */
  | { type: 'disconnected'; client: Client; cause: string | undefined }
  /** Follows the closing of its consumers and producers. */
  | { type: 'session-closed'; client: Client }
  | { type: 'producer-opened' | 'producer-closed'; producer: Producer }
  | { type: 'consumer-opened' | 'consumer-closed'; consumer: Consumer }
  | { type: 'destination-added' | 'destination-removed'; destination: Destination; client: Client | undefined }
  | { type: 'durable-added'; durable: Durable }
  /** With `replacedBy`, its subscriber came back with another topic or selector. */
  | { type: 'durable-removed'; durable: Durable; discarded: number; replacedBy: string | undefined }
  /** A large transaction is `committed` when that is decided, so before its messages are `settled` and `enqueued`. */
  | { type: 'begun' | 'prepared' | 'committed'; transaction: Transaction }
  /** `cause` is undefined if the client asked for it. The transaction still has its work. */
  | { type: 'rolled-back'; transaction: Transaction; cause: string | undefined }
  /** Into a transaction. It is `enqueued` at the commit. */
  | { type: 'sent'; message: Message; client: Client; transaction: Transaction }
  /** For a topic, `backlogs` are those of the subscribers that match; their keys count up from `key`. */
  /** `replayed`: the message was published earlier, and this is a copy for a subscriber that came later. */
  | ({ type: 'enqueued'; message: Message; backlogs: Backlog[]; key: number; replayed: boolean } & Origin)
  | ({ type: 'scheduled'; message: Message; due: number } & Origin)
  | ({ type: 'dropped'; message: Message; cause: string } & Origin)
  | { type: 'dispatched'; delivery: Delivery; message: Message; redeliveries: number }
  /** The client says that it will deliver these again from its own buffer. Some may be bundles. */
  | { type: 'redelivering'; deliveries: Delivery[] }
  /** Back in its backlog. `seen`: its delivery count went up. */
  | { type: 'given-back'; delivery: Delivery; seen: boolean; cause: string }
  /** One acknowledgement covers all of `deliveries`, and names the last. Some may be bundles. */
  | { type: 'acknowledged-in-transaction'; deliveries: Delivery[]; transaction: Transaction }
  | { type: 'settled'; deliveries: Delivery[]; outcome: Outcome; transaction: Transaction | undefined }
  /** Follows `settled` for each expired or rejected message. Without `movedTo` it is gone. */
  | { type: 'dead'; delivery: Delivery; message: Message; outcome: Outcome; cause: string; movedTo?: Destination }
  /** All that a backlog had, up to its `floor`: purged, or gone with its destination or subscriber. */
  | { type: 'cleared'; backlog: Backlog; count: number; cause: string }
  | { type: 'store-failed'; error: Error };

/** No client means the broker itself: a dead letter, an advisory, a scheduled message falling due. */
export interface Origin {
  client: Client | undefined;
  transaction: Transaction | undefined;
}

export type EventOf<Type extends BrokerEvent['type']> = BrokerEvent & { type: Type };

interface Listener {
  /** Undefined for all. */
  readonly types: BrokerEvent['type'][] | undefined;
  hear(event: BrokerEvent): void;
}

/**
 * Listeners hear in the order they were added. They run in the middle of a change, so they may send
 * but must not open, close or purge.
 */
export class Listeners {
  private all: Listener[] = [];
  private readonly byType = new Map<BrokerEvent['type'], Listener[]>();

  /** Returns what removes the listener. */
  add<Type extends BrokerEvent['type']>(types: Type[] | 'all', hear: (event: EventOf<Type>) => void): () => void {
    const listener = { types: types === 'all' ? undefined : types, hear } as Listener;
    this.replace([...this.all, listener]);
    return () => this.replace(this.all.filter((other) => other !== listener));
  }

  clear(): void {
    this.replace([]);
  }

  of(type: BrokerEvent['type']): Listener[] {
    let listeners = this.byType.get(type);
    if (!listeners) this.byType.set(type, (listeners = this.all.filter(({ types }) => types?.includes(type) ?? true)));
    return listeners;
  }

  private replace(all: Listener[]): void {
    this.all = all;
    this.byType.clear();
  }
}

export function emit(broker: Broker, event: BrokerEvent): void {
  for (const listener of broker.listeners.of(event.type)) {
    try {
      listener.hear(event);
    } catch (error) {
      // An onlooker must not leave the change half done, let alone end the process.
      broker.onFault(error as Error);
    }
  }
}
