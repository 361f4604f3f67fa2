import { type Destination, type DestinationKind, isAdvisory } from '../../jms/destination';
import { MiB } from '../../jms/limits';
import { type Message, payloadSize } from '../../jms/message';
import { MESSAGE_OVERHEAD_BYTES, PinnedBytes } from '../../jms/pinned-bytes';
import type { Broker } from '../core';

const PER_DESTINATION = 500;
/** A list grows by this many more before it is cut back, since each cut moves all that stays. */
const SLACK = 32;
const BUDGET_BYTES = 32 * MiB;
/** A larger message is not kept, since it would push out all others. */
const LARGEST_BYTES = 24 * MiB;

export interface RecentMessage {
  key: number;
  message: Message;
}

interface List {
  destination: Destination;
  messages: RecentMessage[];
  bytes: number;
}

/** The last messages that arrived at each destination, whether or not they have been consumed since. */
export class Recent {
  readonly listeners = new Set<(recent: RecentMessage) => void>();
  /** By kind and name of their destination. */
  private readonly lists: Record<DestinationKind, Map<string, List>> = {
    queue: new Map(),
    topic: new Map(),
    'temp-queue': new Map(),
    'temp-topic': new Map(),
  };
  private readonly pinned = new PinnedBytes();
  private lastKey = 0;

  constructor(broker: Broker) {
    broker.listeners.add(['enqueued'], ({ message, origin }) => origin === 'replay' || this.add(message));
    broker.listeners.add(['destination-removed'], ({ destination: { kind, name } }) => {
      const list = this.lists[kind].get(name);
      if (list) this.drop(list, list.messages.length);
    });
  }

  /** Oldest first. */
  of({ kind, name }: Destination): RecentMessage[] {
    const list = this.lists[kind].get(name);
    if (list && list.messages.length > PER_DESTINATION) this.drop(list, list.messages.length - PER_DESTINATION);
    return list?.messages ?? [];
  }

  clear(): void {
    for (const lists of Object.values(this.lists))
      for (const list of lists.values()) this.drop(list, list.messages.length);
  }

  private add(message: Message): void {
    const { destination } = message;
    if (isAdvisory(destination)) return;
    const recent = { key: ++this.lastKey, message };
    for (const listener of this.listeners) listener(recent);
    if (payloadSize(message) > LARGEST_BYTES) return;

    const lists = this.lists[destination.kind];
    let list = lists.get(destination.name);
    if (!list) lists.set(destination.name, (list = { destination, messages: [], bytes: 0 }));
    list.bytes += sizeOf(message);
    this.pinned.add(message);
    if (list.messages.push(recent) === PER_DESTINATION + SLACK) this.drop(list, SLACK);
    if (this.pinned.total > BUDGET_BYTES) this.trim();
  }

  /** Drops messages from the largest lists, so that a busy queue does not push out a quiet one's messages. */
  private trim(): void {
    const target = BUDGET_BYTES * 0.9;
    while (this.pinned.total > target) {
      const all = Object.values(this.lists).flatMap((lists) => [...lists.values()]);
      const largestFirst = all.sort((a, b) => b.bytes - a.bytes);
      const threshold = largestFirst[0]!.bytes / 2;
      for (const list of largestFirst) {
        if (list.bytes < threshold || this.pinned.total <= target) break;
        this.drop(list, Math.ceil(list.messages.length / 4));
      }
    }
  }

  private drop(list: List, count: number): void {
    for (const { message } of list.messages.splice(0, count)) {
      list.bytes -= sizeOf(message);
      this.pinned.remove(message);
    }
    if (list.messages.length === 0) this.lists[list.destination.kind].delete(list.destination.name);
  }
}

function sizeOf(message: Message): number {
  return payloadSize(message) + MESSAGE_OVERHEAD_BYTES;
}
