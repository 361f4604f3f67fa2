import type { ConsumerInfo } from '../../jms/broker-state';
import type { MessageId } from '../../jms/message';
import { closeConsumer, type LastSeen, requeueAll } from './consumer-lifecycle';
import { cancelPull, end } from './dispatch';
import { emit } from './events';
import { addCredit, infosOf, leaveBuffer, requestDispatchTo } from './in-flight';
import type { Done } from './journal';
import type { BrokerState, ConsumerState, Delivery } from './model';
import { pendingLimitOf } from './pending-limit';
import { prefetchUnder } from './readers';
import { consume, deadLetter } from './removal';
import { activeTransaction, addAcks, type Transaction } from './transactions';

/**
 * A consumer as a server sees it. Its messages are named by the keys that `onMessage` was given. A key that is not in
 * flight to this consumer is ignored, and so is one that an open transaction has acknowledged.
 */
export class Consumer {
  readonly info: ConsumerInfo;
  readonly #broker: BrokerState;
  readonly #state: ConsumerState;

  constructor(broker: BrokerState, state: ConsumerState) {
    this.#broker = broker;
    this.#state = state;
    this.info = state.info;
  }

  /** While a consumer is stopped, nothing is dispatched to it. */
  stop(): void {
    this.#state.stoppedAt ??= this.#broker.clock.now();
  }

  start(): void {
    this.#state.stoppedAt = undefined;
    requestDispatchTo(this.#broker, this.#state);
  }

  /** Adds credit, in messages or bytes as the consumer was opened. A browser gets its credit back only this way. */
  addCredit(credit: number): void {
    const { prefetch = Infinity, credit: left } = this.#state;
    addCredit(this.#broker, this.#state, Math.min(credit, prefetch - left));
  }

  setPrefetch(asked: number): void {
    const state = this.#state;
    if (state.prefetch === undefined) return;
    const prefetch = prefetchUnder(state.policy, this.info, asked);
    if (prefetch === 0 && asked !== 0) state.listener.onPullOnly?.();
    if (this.info.browser && state.prefetch === 0 && prefetch > 0) this.#broker.ending.add(state);
    const change = Math.max(0, prefetch) - state.prefetch;
    state.prefetch += change;
    state.pendingLimit = pendingLimitOf(state);
    addCredit(this.#broker, state, change);
  }

  /** Asks for one message, for a consumer without a prefetch. If none comes within `waitMs`, `onEnd` is called. */
  pull(waitMs: number): void {
    const [broker, state] = [this.#broker, this.#state];
    if (state.prefetch) return;
    cancelPull(broker, state);
    const timed = waitMs > 0 && waitMs < Infinity;
    state.pull = { cancelTimer: timed ? broker.clock.after(waitMs, () => end(broker, state)) : undefined };
    if (waitMs === 0 || this.info.browser) broker.ending.add(state);
    requestDispatchTo(broker, state);
    broker.requestTurn();
  }

  /** The id of the message that is in flight under this key, also if a transaction has acknowledged it. */
  messageIdOf(key: number): MessageId | undefined {
    return this.#state.deliveries.get(key)?.info.messageId;
  }

  /** The key of the oldest unacknowledged message with this JMSMessageID. */
  keyOf(messageId: string): number | undefined {
    return this.#state.deliveries.withId(messageId)?.info.key;
  }

  /**
   * The unacknowledged keys from `first` to `last`, in the order of dispatch. Unless `first` was dispatched before
   * `last`, the range is the `count` messages that end with `last`, and `startsAtFirst` is false.
   */
  range(first: number | undefined, last: number, count: number): { keys: number[]; startsAtFirst: boolean } {
    const { deliveries } = this.#state;
    const [start, stop] = [first === undefined ? undefined : deliveries.get(first), deliveries.get(last)];
    const range = stop ? deliveries.range(start, stop, count) : [];
    const keys = range.filter(({ transaction }) => !transaction).map(({ info }) => info.key);
    return { keys, startsAtFirst: start !== undefined && range[0] === start };
  }

  /** The application has taken all messages up to this one from the prefetch buffer, without acknowledging them. */
  markDelivered(last: number): void {
    for (let at = this.#state.deliveries.get(last); at?.phase === 'buffered'; at = at.previous)
      leaveBuffer(this.#broker, at);
  }

  /** The client will deliver these again from its own buffer. */
  noteRedelivering(keys: number[]): void {
    const deliveries = infosOf(this.#find(keys));
    if (deliveries.length > 0) emit(this.#broker, { type: 'redelivering', deliveries });
  }

  /**
   * Throws if the transaction refuses the acknowledgement. Later failures go to `done`. `awaited` is whether the client
   * waits for the answer.
   */
  acknowledge(keys: number[], transaction: Transaction | undefined, done: Done, awaited = true): void {
    const broker = this.#broker;
    const deliveries = this.#find(keys);
    if (deliveries.length === 0) return done();
    if (!transaction) return consume(broker, deliveries, done, awaited);
    addAcks(broker, activeTransaction(broker, transaction.id), deliveries);
    done();
  }

  /** The client gives up on these messages, and `cause` is its exception. Without a cause, they expired in its buffer. */
  reject(keys: number[], cause: string | undefined, done: Done): void {
    const deliveries = this.#find(keys);
    let left = deliveries.length;
    let failure: Error | undefined;
    if (left === 0) return done();
    for (const delivery of deliveries) {
      deadLetter(this.#broker, delivery, cause, (error) => {
        failure ??= error;
        if (--left === 0) done(failure);
      });
    }
  }

  /** Has the broker deliver all unacknowledged messages again, for a client that has emptied its buffer. */
  recover(lastSeen: LastSeen): void {
    requeueAll(this.#broker, this.#state, lastSeen, 'its session was recovered');
  }

  /** `cause` completes "The message was requeued, since …". */
  close(lastSeen: LastSeen, cause: string): void {
    closeConsumer(this.#broker, this.#state, lastSeen, cause);
  }

  #find(keys: number[]): Delivery[] {
    return keys.map((key) => this.#state.deliveries.get(key)).filter(isOpen);
  }
}

const isOpen = (delivery: Delivery | undefined): delivery is Delivery =>
  delivery !== undefined && !delivery.transaction;
