import { type Destination, type DestinationKind, isAdvisory } from '../../jms/destination';
import { MiB } from '../../jms/limits';
import { type Message, payloadSize } from '../../jms/message';
import { MESSAGE_OVERHEAD_BYTES, PinnedBytes } from '../../jms/pinned-bytes';
import type { Broker } from '../core';

const PER_DESTINATION = 500;
const BUDGET_BYTES = 32 * MiB;
/** A larger message is not kept, since it would push out all others. */
const LARGEST_BYTES = 24 * MiB;

export interface RecentMessage {
  key: number;
  message: Message;
}

interface List {
  destination: Destination;
  /** Those before `first` have been dropped. Moving the others up each time would cost too much. */
  messages: (RecentMessage | undefined)[];
  first: number;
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
      if (list) this.drop(list, countIn(list));
    });
  }

  /** Oldest first. */
  of({ kind, name }: Destination): RecentMessage[] {
    const list = this.lists[kind].get(name);
    return list ? (list.messages.slice(list.first) as RecentMessage[]) : [];
  }

  clear(): void {
    for (const lists of Object.values(this.lists)) for (const list of lists.values()) this.drop(list, countIn(list));
  }

  private add(message: Message): void {
    const { destination } = message;
    if (isAdvisory(destination)) return;
    const recent = { key: ++this.lastKey, message };
    for (const listener of this.listeners) listener(recent);
    if (payloadSize(message) > LARGEST_BYTES) return;

    const lists = this.lists[destination.kind];
    let list = lists.get(destination.name);
    if (!list) lists.set(destination.name, (list = { destination, messages: [], first: 0, bytes: 0 }));
    list.bytes += sizeOf(message);
    this.pinned.add(message);
    list.messages.push(recent);
    if (countIn(list) > PER_DESTINATION) this.drop(list, 1);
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
        this.drop(list, Math.ceil(countIn(list) / 4));
      }
    }
  }

  private drop(list: List, count: number): void {
    for (; count > 0; count--) {
      const { message } = list.messages[list.first]!;
      list.messages[list.first++] = undefined;
      list.bytes -= sizeOf(message);
      this.pinned.remove(message);
    }
    if (countIn(list) === 0) this.lists[list.destination.kind].delete(list.destination.name);
    else if (list.first > countIn(list)) [list.messages, list.first] = [list.messages.slice(list.first), 0];
  }
}

function countIn({ messages, first }: List): number {
  return messages.length - first;
}

function sizeOf(message: Message): number {
  return payloadSize(message) + MESSAGE_OVERHEAD_BYTES;
}
