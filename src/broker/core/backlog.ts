import { type Message, payloadSize } from '../../jms/message';
import { Held } from './held';
import { KeyMap } from './key-map';
import type { Memory } from './memory';
import type { BacklogOwner, Delivery, Reader } from './model';
import { MESSAGE_OVERHEAD_BYTES } from './pinned';
import type { Deadline, Head, MessageRows, Store } from './store';
import { Tally } from './tally';

/**
 * Messages in order of arrival, for a queue, a subscription, a transaction or the scheduler.
 *
 * Only the newest are in memory: those with a key above `evictedUpTo`. Older ones are in the store
 * if they are persistent, and in the spill file if not.
 */
export class Backlog {
  readonly id: number;
  readonly owner: BacklogOwner;
  /** Whether its persistent messages survive a restart. */
  readonly durable: boolean;

  /** Includes what is held. */
  size = 0;
  /** How many of them a restart would lose. */
  volatile = 0;
  lastKey = 0;
  /** Keys up to this were purged. */
  floor = 0;
  evictedUpTo = 0;
  /** A rough measure, to choose which backlog gives up memory first. */
  bytesInMemory = 0;
  /** Whether the sweep has reason to look here. */
  mayExpire = false;

  /** Messages that are spoken for, by a consumer, a transaction or a removal under way. */
  readonly held = new Held();
  /** How often a message was given back. As in ActiveMQ, a restart forgets this. */
  readonly redeliveries = new Tally();
  /** Consumers in the order of their next turn. */
  readers: Reader[] = [];
  /** Which reader each JMSXGroupID sticks to. */
  groups: Map<string, Reader> | undefined;

  private readonly store: Store;
  private readonly memory: Memory;
  private readonly inMemory = new KeyMap<Message>();
  /** The keys of `inMemory` in order, with some that have since been removed. */
  private order: number[] = [];
  private spilled = 0;

  constructor(id: number, owner: BacklogOwner, durable: boolean, store: Store, memory: Memory) {
    this.id = id;
    this.owner = owner;
    this.durable = durable;
    this.store = store;
    this.memory = memory;
  }

  get countInMemory(): number {
    return this.inMemory.size;
  }

  /** Whether this message has, or would have, a row in the store. */
  stores(message: Message): boolean {
    // ActiveMQ's scheduler keeps non-persistent messages too.
    return this.durable && (message.persistent || this.owner.kind === 'scheduler');
  }

  /** A message that `stores` must already be in the store. */
  append(key: number, message: Message): void {
    if (key <= this.floor) return;
    this.size++;
    if (!this.stores(message)) this.volatile++;
    this.lastKey = key;
    if (message.expiration > 0) this.mayExpire = true;
    if (this.readers.length === 0 && this.inMemory.size === 0 && this.stores(message)) {
      // Nobody is waiting for it, so it need not take up memory.
      this.evictedUpTo = key;
      return;
    }
    this.inMemory.set(key, message);
    this.order.push(key);
    this.bytesInMemory += payloadSize(message) + MESSAGE_OVERHEAD_BYTES;
    this.memory.add(this, message);
  }

  /** A `stored` message must already be out of the store. */
  remove(delivery: Delivery): void {
    const { key, stored } = delivery;
    this.size--;
    if (!stored) this.volatile--;
    this.held.remove(delivery);
    this.redeliveries.delete(key);
    if (key > this.evictedUpTo) {
      this.release(key);
    } else if (!stored) {
      this.spilled--;
      this.store.spill.remove(key);
    }
  }

  /** Puts another message in one's place. One that `stores` must already be replaced in the store. */
  replace(key: number, message: Message): void {
    if (message.expiration > 0) this.mayExpire = true;
    if (key > this.evictedUpTo) {
      const old = this.inMemory.get(key)!;
      this.inMemory.set(key, message);
      this.bytesInMemory += payloadSize(message) - payloadSize(old);
      this.memory.remove(this, old);
      this.memory.add(this, message);
    } else if (!this.stores(message)) {
      this.store.spill.insertAll(this.id, [[key, message]]);
    }
  }

  /** Forgets every message up to `floor`. The caller sees to the store. */
  clear(floor: number): void {
    const { id, store, evictedUpTo } = this;
    if (this.spilled > 0) store.spill.discard(id, Math.min(floor, this.lastKey));
    for (const key of this.keysInMemory()) if (key <= floor) this.release(key);
    if (floor < this.lastKey) {
      this.held.clearUpTo(floor);
    } else {
      this.held.clear();
      this.redeliveries.clear();
    }
    const countIn = (rows: MessageRows): number => (floor < evictedUpTo ? rows.count(id, floor, evictedUpTo) : 0);
    const inMemory = this.keysInMemory().map((key) => this.inMemory.get(key)!);
    this.spilled = countIn(store.spill);
    this.volatile = this.spilled + inMemory.filter((message) => !this.stores(message)).length;
    this.size = this.spilled + countIn(store) + inMemory.length;
    this.floor = floor;
    this.evictedUpTo = Math.max(evictedUpTo, Math.min(floor, this.lastKey));
  }

  /** Moves the oldest messages out of memory, about so many bytes of them. */
  evict(bytes: number): void {
    const leaving: [number, Message][] = [];
    for (const key of this.order) {
      const message = this.inMemory.get(key);
      if (!message) continue;
      leaving.push([key, message]);
      bytes -= payloadSize(message) + MESSAGE_OVERHEAD_BYTES;
      if (bytes <= 0) break;
    }
    const spilling = leaving.filter(([, message]) => !this.stores(message));
    if (spilling.length > 0) this.store.spill.insertAll(this.id, spilling);
    this.spilled += spilling.length;
    for (const [key] of leaving) {
      this.release(key);
      this.evictedUpTo = key;
    }
  }

  private release(key: number): void {
    const message = this.inMemory.get(key)!;
    this.inMemory.delete(key);
    this.bytesInMemory -= payloadSize(message) + MESSAGE_OVERHEAD_BYTES;
    this.memory.remove(this, message);
    if (this.order.length > 2 * this.inMemory.size + 32) this.order = this.keysInMemory();
  }

  private keysInMemory(): number[] {
    return this.order.filter((key) => this.inMemory.has(key));
  }

  /** The key must have come from this backlog. Undefined if its message has gone. */
  load(key: number): Message | undefined {
    if (key > this.evictedUpTo) return this.inMemory.get(key);
    return this.fromDisk(key, (rows) => rows.load(key));
  }

  loadHead(key: number): Head | undefined {
    if (key <= this.evictedUpTo) return this.fromDisk(key, (rows) => rows.loadHead(key));
    const message = this.inMemory.get(key);
    return message && { message, bodyBytes: message.content?.length ?? 0, deadline: Number(message.expiration) };
  }

  private fromDisk<T>(key: number, read: (rows: MessageRows) => T | undefined): T | undefined {
    if (key <= this.floor) return undefined;
    return (this.durable ? read(this.store) : undefined) ?? (this.spilled > 0 ? read(this.store.spill) : undefined);
  }

  private get files(): MessageRows[] {
    return [...(this.durable ? [this.store] : []), ...(this.spilled > 0 ? [this.store.spill] : [])];
  }

  /** The first keys after this one among those no longer in memory. */
  keysOnDisk(after: number, limit: number): number[] {
    const keys = this.files.flatMap((rows) => rows.keys(this.id, after, this.evictedUpTo, limit));
    return keys.sort((a, b) => a - b).slice(0, limit);
  }

  keyInMemory(after: number): number | undefined {
    const { order } = this;
    let low = 0;
    for (let high = order.length; low < high;) {
      const middle = (low + high) >> 1;
      if (order[middle]! > after) high = middle;
      else low = middle + 1;
    }
    while (low < order.length && !this.inMemory.has(order[low]!)) low++;
    return order[low];
  }

  /** The key of the message in this place, counting from 1, or `lastKey` if there are fewer. */
  keyAt(place: number): number {
    const onDisk = this.size - this.inMemory.size;
    if (place > onDisk) return this.keysInMemory()[place - onDisk - 1] ?? this.lastKey;
    const files = onDisk === this.spilled ? [this.store.spill] : this.files;
    // Stepping half the way in each of two files cannot overshoot, whichever is denser.
    let after = this.floor;
    let left = place;
    const reached = files.map(() => this.floor);
    while (left > 0) {
      const step = files.length === 1 ? left : Math.max(1, left >> 1);
      const keys = files.map((rows, i) => rows.keyAt(this.id, reached[i]!, step) ?? Infinity);
      const nearest = Math.min(...keys);
      if (nearest === Infinity) return this.lastKey;
      reached[keys.indexOf(nearest)] = nearest;
      after = Math.max(after, nearest);
      left -= step;
    }
    return after;
  }

  /** Messages with a deadline, soonest first, starting behind `after`. */
  deadlines(after: Deadline, limit: number): Deadline[] {
    const found = new Map<number, Deadline>();
    for (const rows of this.files) {
      for (const row of rows.deadlines(this.id, this.floor, after, limit)) found.set(row.key, row);
    }
    for (const key of this.order) {
      const expiration = this.inMemory.get(key)?.expiration ?? 0;
      const row = { key, deadline: Number(expiration) };
      if (expiration > 0 && byDeadline(row, after) > 0) found.set(key, row);
    }
    return [...found.values()].sort(byDeadline).slice(0, limit);
  }
}

function byDeadline(a: Deadline, b: Deadline): number {
  return a.deadline - b.deadline || a.key - b.key;
}
