import {
  type BacklogId,
  type DurableDefinition,
  type MessageRef,
  type SubscriptionDefinition,
  ZERO_TOTALS,
} from '../../jms/broker-state';
import { type Destination, formatDestination } from '../../jms/destination';
import { JmsError, noSuchDurable } from '../../jms/errors';
import type { Message } from '../../jms/message';
import type { DurableId } from '../../jms/overview';
import type { TestActions } from '../../jms/testing';
import { edit, newMessageId, submit, submitNow } from './change';
import { deleteDestination, ensureDestination, purge } from './destinations';
import { emit } from './events';
import { sweep } from './expiry';
import { markInFlight, release, requestDispatch, requestDispatchTo } from './in-flight';
import { allDestinations, durableKey, findBacklog, findDestination, subscriptionsOf } from './lookup';
import type { Backlog, BrokerState, Delivery } from './model';
import { admit } from './producers';
import { type Route, routesOfReplacement } from './routing';
import { declareSubscription, ensureDurable, removeDurable } from './subscriptions';
import { createTestActions } from './test-support';
import { abort, findTransaction } from './transactions';

/** What a user, a service or the debugger does to a broker, as opposed to a client. */
export class Administration {
  readonly forTests: TestActions;
  readonly #state: BrokerState;

  constructor(state: BrokerState) {
    this.#state = state;
    this.forTests = createTestActions(state);
  }

  /** The state, once the sends and acknowledgements that have arrived are written. */
  get #broker(): BrokerState {
    this.#state.journal.flush();
    return this.#state;
  }

  /** Every message that arrives from now on has a higher key than this. */
  lastKey(): number {
    return this.#broker.lastKey;
  }

  /** Returns false if the destination existed. */
  createDestination(destination: Destination): boolean {
    const existed = findDestination(this.#broker, destination);
    return ensureDestination(this.#broker, destination) !== existed;
  }

  /** Returns false if there was no such destination. */
  deleteDestination(destination: Destination): boolean {
    return deleteDestination(this.#broker, destination);
  }

  /** Returns false, and changes nothing, if the client id has a subscription of this name. */
  createDurable(definition: DurableDefinition): boolean {
    if (this.#broker.durables.has(durableKey(definition))) return false;
    ensureDurable(this.#broker, definition);
    return true;
  }

  /** Creates a subscription of a configuration, or gives a stored one that definition. */
  declareSubscription(definition: SubscriptionDefinition): void {
    declareSubscription(this.#broker, definition);
  }

  removeDurable(id: DurableId): void {
    removeDurable(this.#broker, id);
  }

  /** Removes the messages up to a key, also those in flight, and returns their number. */
  purge(id: BacklogId, upTo = Infinity): number {
    const backlog = findBacklog(this.#broker, id);
    return backlog ? purge(this.#broker, backlog, upTo) : 0;
  }

  /** Starts to expire the backlog's overdue messages now, without waiting for the next sweep. */
  expireOverdue(id: BacklogId): void {
    const backlog = findBacklog(this.#broker, id);
    if (backlog) sweep(this.#broker, [backlog]);
  }

  /** Keeps a message from all consumers. Returns false if it has gone or is in flight. */
  claim({ backlog: id, key }: MessageRef): boolean {
    const backlog = findBacklog(this.#broker, id);
    const head = backlog?.inFlight.has(key) ? undefined : backlog?.loadHead(key);
    if (!backlog || !head) return false;
    const delivery = markInFlight(this.#state, backlog, key, head.message);
    delivery.phase = 'claimed';
    emit(this.#state, { type: 'claimed', delivery: delivery.info });
    return true;
  }

  /** Lets claimed messages wait in their places again. This and the next two pass over any that a purge has taken. */
  release(refs: MessageRef[]): void {
    for (const delivery of this.#claimed(refs)) release(this.#state, delivery);
  }

  /** Changes claimed messages. Each keeps its id and its place. */
  edit(refs: MessageRef[], changes: Partial<Omit<Message, 'id'>>): void {
    if (changes.content) this.#state.store.checkRoom(changes.content.length);
    edit(this.#state, this.#claimed(refs), changes);
  }

  /**
   * Removes claimed messages and returns their keys. In the same write, sends each one's replacement under a new id:
   * to its destination, or only to the durable subscription that comes with it.
   */
  remove(refs: MessageRef[], replacement?: (key: number) => { message: Message; subscription?: DurableId }): number[] {
    const broker = this.#broker;
    const removals = this.#claimed(refs);
    const keys = removals.map(({ info }) => info.key);
    const only = new Map<Message, Backlog>();
    const replaced = new Map<Message, Delivery>();
    const sends = (replacement ? keys.map(replacement) : []).map(({ message, subscription }, place) => {
      const sent = { ...message, id: newMessageId(broker) };
      replaced.set(sent, removals[place]!);
      if (removals[place]!.stored) broker.storedEarlier?.add(sent.id.brokerSequence);
      if (subscription) {
        const backlog = findBacklog(broker, { kind: 'durable', ...subscription });
        if (!backlog) throw noSuchDurable(subscription);
        only.set(sent, backlog);
      }
      admit(broker, sent);
      return sent;
    });
    const route = (sent: Message): Route[] =>
      only.has(sent)
        ? [{ state: findDestination(broker, sent.destination), backlogs: [only.get(sent)!] }]
        : routesOfReplacement(broker, sent, replaced.get(sent)!);
    for (const sent of sends) checkNotDropped(sent, route(sent));
    submitNow(broker, { sends, route, limited: true, removals, outcome: replacement ? 'moved' : 'deleted' });
    return keys;
  }

  /** Whether publishing to this topic would reach any subscription. */
  hasSubscribers(topic: Destination): boolean {
    return subscriptionsOf(this.#state, topic, findDestination(this.#state, topic)).length > 0;
  }

  /**
   * Sends a message in the broker's own name, to its destination or to one backlog only. The message gets a new id,
   * which is shown as its `id.text` if it has one. A `replay` does not count as enqueued.
   */
  publish(message: Message, only?: { backlog: BacklogId; origin: 'send' | 'replay' }): void {
    const broker = this.#state;
    const sends = [{ ...message, id: newMessageId(broker, message.id.text) }];
    if (!only) return submit(broker, { sends });
    const state = only.origin === 'send' ? findDestination(broker, message.destination) : undefined;
    const backlog = findBacklog(broker, only.backlog);
    if (backlog) submit(broker, { sends, origin: only.origin, route: () => [{ state, backlogs: [backlog] }] });
  }

  /** Asks the dispatch gates again, for one backlog or for all. */
  dispatchAgain(id?: BacklogId): void {
    const broker = this.#state;
    const backlog = id && findBacklog(broker, id);
    if (backlog) requestDispatch(broker, backlog);
    for (const { consumers } of id ? [] : broker.connections.values()) {
      for (const consumer of consumers.values()) requestDispatchTo(broker, consumer);
    }
  }

  /** Undoes a transaction's work without its client, whose commit then fails with `cause`. A commit under way wins. */
  rollBack(id: string, cause: string): void {
    const transaction = findTransaction(this.#broker, id);
    if (!transaction || transaction.rollbackOnly === cause) {
      throw new JmsError('IllegalStateException', `Transaction ${id} has already ended.`);
    }
    abort(this.#state, transaction, cause);
  }

  /** Drops a client's socket without telling it. */
  cut(connectionId: string, cause: string): void {
    this.#state.connections.get(connectionId)?.transport.cut(cause);
  }

  resetCounters(): void {
    for (const { counters } of allDestinations(this.#broker)) Object.assign(counters, ZERO_TOTALS);
    emit(this.#state, { type: 'counters-reset' });
  }

  /** In bytes. */
  usage(): Record<'memory' | 'store' | 'spill', { used: number; limit: number }> {
    const { memory, store } = this.#broker;
    const { stored, spilled, limit } = store.usage();
    return {
      memory: { used: memory.used, limit: memory.budget },
      store: { used: stored, limit },
      spill: { used: spilled, limit },
    };
  }

  #claimed(refs: MessageRef[]): Delivery[] {
    const found = refs.flatMap(({ backlog, key }) => findBacklog(this.#broker, backlog)?.inFlight.get(key) ?? []);
    return [...new Set(found)].filter(({ phase }) => phase === 'claimed');
  }
}

/** A user who moves a message to a composite destination expects it to arrive somewhere. */
function checkNotDropped({ destination }: Message, routes: Route[]): void {
  const routing = routes[0]?.routing;
  if (!routing?.bypassed || routes.some(({ backlogs }) => backlogs.length > 0)) return;
  const text = `A message to ${formatDestination(destination)} would reach no queue or subscription: it ${routing.explanation}.`;
  throw new JmsError('InvalidDestinationException', text);
}
