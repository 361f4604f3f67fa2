import { type Destination, isAdvisory } from '../../jms/destination';
import { MiB } from '../../jms/limits';
import { type Message, payloadSize } from '../../jms/message';
import { Cursor } from '../core/cursor';
import { findDestination } from '../core/destinations';
import type { Broker, DestinationState } from '../core/model';
import { MESSAGE_OVERHEAD_BYTES, PinnedBytes } from '../core/pinned';
import type { Head } from '../core/store';

const PER_DESTINATION = 500;
const PER_TRANSACTION = 100;
const BUDGET_BYTES = 32 * MiB;
/** One message may not push out everybody else's. */
const LARGEST_BYTES = 24 * MiB;

export interface RecentMessage {
  key: number;
  message: Message;
}

/** The last messages that arrived at each destination, whether or not they have been consumed since. */
export class Recent {
  readonly listeners = new Set<(recent: RecentMessage) => void>();
  private readonly broker: Broker;
  private readonly lists = new Map<DestinationState, { messages: RecentMessage[]; bytes: number }>();
  private readonly pinned = new PinnedBytes();
  private lastKey = 0;

  constructor(broker: Broker) {
    this.broker = broker;
    broker.listeners.add(['enqueued'], ({ message, replayed }) => replayed || this.add(message));
    broker.listeners.add(['destination-removed'], (event) => {
      for (const [state, { messages }] of this.lists) {
        if (state.destination === event.destination) this.drop(state, messages.length);
      }
    });
  }

  /** Oldest first. */
  of(destination: Destination): RecentMessage[] {
    const state = findDestination(this.broker, destination);
    return (state && this.lists.get(state)?.messages) ?? [];
  }

  /** The first sends of an open transaction, which have not arrived anywhere yet. */
  uncommittedIn(transactionId: string): Head[] {
    const sends = this.broker.transactions.get(transactionId)?.sends;
    if (!sends) return [];
    const cursor = new Cursor(sends);
    const heads: Head[] = [];
    for (let key = cursor.next(); key !== undefined && heads.length < PER_TRANSACTION; key = cursor.next()) {
      const head = sends.loadHead(key);
      if (head) heads.push(head);
    }
    return heads;
  }

  private add(message: Message): void {
    const state = findDestination(this.broker, message.destination);
    if (!state || isAdvisory(state.destination)) return;
    const recent = { key: ++this.lastKey, message };
    for (const listener of this.listeners) listener(recent);
    if (payloadSize(message) > LARGEST_BYTES) return;

    let list = this.lists.get(state);
    if (!list) this.lists.set(state, (list = { messages: [], bytes: 0 }));
    list.bytes += sizeOf(message);
    this.pinned.add(message);
    if (list.messages.push(recent) > PER_DESTINATION) this.drop(state, 1);
    if (this.pinned.total > BUDGET_BYTES) this.trim();
  }

  /** The largest lists pay, so that a busy queue does not erase a quiet one's past. */
  private trim(): void {
    const target = BUDGET_BYTES * 0.9;
    while (this.pinned.total > target) {
      const largestFirst = [...this.lists].sort(([, a], [, b]) => b.bytes - a.bytes);
      const threshold = largestFirst[0]![1].bytes / 2;
      for (const [state, { messages, bytes }] of largestFirst) {
        if (bytes < threshold || this.pinned.total <= target) break;
        this.drop(state, Math.ceil(messages.length / 4));
      }
    }
  }

  private drop(state: DestinationState, count: number): void {
    const list = this.lists.get(state)!;
    for (; count > 0; count--) {
      const { message } = list.messages.shift()!;
      list.bytes -= sizeOf(message);
      this.pinned.remove(message);
    }
    if (list.messages.length === 0) this.lists.delete(state);
  }
}

function sizeOf(message: Message): number {
  return payloadSize(message) + MESSAGE_OVERHEAD_BYTES;
}
