import type { BacklogId, DeliveryInfo } from '../../jms/broker-state';
import { PRIORITIES, priorityOf } from '../../jms/dispatch-policy';
import { type Message, payloadSize } from '../../jms/message';
import { MESSAGE_OVERHEAD_BYTES } from '../../jms/pinned-bytes';
import { noteGarbage } from '../../system/garbage';
import { firstAbove, KeyMap } from '../../system/key-map';
import { ArrivalCursor } from './cursor';
import type { Memory } from './memory';
import type { StoredEarlier } from './persistence';
import type { SelectorCache } from './selector-cache';
import type { Deadline, Head, KeyRange, MessageRows, Store, StoredBacklog } from './store';

const MOST_OVERDUE = 100;

/**
 * The messages of one backlog, in order of arrival.
 *
 * Only the newest are in memory: those with a key above `evictedUpTo`. Older ones are in the store
 * if they are persistent, and in the spill file if not. Only `change.ts` adds and removes messages.
 */
export class MessageList {
  readonly id: BacklogId;
  /** Its id in the store and the spill file. */
  readonly number: number;
  /** Whether its persistent messages survive a restart. */
  readonly durable: boolean;
  /** Set while persistence is off. */
  storedEarlier: StoredEarlier | undefined;

  /** Includes the messages in flight. */
  size = 0;
  /** How many of the messages are not in the store, and so would be lost in a restart. */
  unstored = 0;
  lastKey = 0;
  /** Messages up to this key were purged. */
  purgedUpTo = 0;
  evictedUpTo = 0;
  /** A rough measure, to choose which backlog gives up memory first. */
  bytesInMemory = 0;
  /** False if no message here has a time to live. */
  mayExpire = false;
  /** The priority of every message since the list was last empty, or undefined if they have differed. */
  onlyPriority: number | undefined = 0;

  /** How often each message was requeued after its consumer had seen it. As in ActiveMQ, a restart forgets this. */
  readonly redeliveries = new KeyMap<number>();
  /** The JMSXGroupID of some messages on disk. See groups.ts. */
  readonly groupIds = new KeyMap<string>();
  /** Set once it has had a consumer with a selector. */
  selectorCache: SelectorCache | undefined;

  private readonly store: Store;
  private readonly memory: Memory;
  private readonly inMemory = new KeyMap<Message>();
  /** The keys of `inMemory` by priority, with some that have since been removed. It is made when a cursor needs it. */
  private orders: number[][] | undefined;
  private removedFromOrders = 0;
  /** Without an `onlyPriority`: for each priority, a key that no message of it lies behind. */
  private lastKeys: number[] = [];
  private spilled = 0;

  constructor(id: BacklogId, number: number, durable: boolean, store: Store, memory: Memory) {
    this.id = id;
    this.number = number;
    this.durable = durable;
    this.store = store;
    this.memory = memory;
  }

  /** Takes over the messages that the store has. None has a key above `lastKey`. */
  restore({ size, purgedUpTo, onlyPriority }: StoredBacklog, lastKey: number): void {
    this.size = size;
    this.purgedUpTo = purgedUpTo;
    this.lastKey = this.evictedUpTo = lastKey;
    this.mayExpire = size > 0;
    if (size === 0) return;
    this.onlyPriority = onlyPriority;
    if (onlyPriority === undefined) this.lastKeys = PRIORITIES.map(() => lastKey);
  }

  get countInMemory(): number {
    return this.inMemory.size;
  }

  /** Whether this message has, or would have, a row in the store. */
  stores(message: Message): boolean {
    // ActiveMQ's scheduler keeps non-persistent messages too.
    return (
      this.durable && (message.persistent || this.id.kind === 'scheduled') && (this.storedEarlier?.has(message) ?? true)
    );
  }

  /** The caller has already stored a persistent message. Without a consumer, such a message is not kept in memory. */
  appendMessage(key: number, message: Message, hasConsumer: boolean): void {
    if (key <= this.purgedUpTo) return;
    const priority = priorityOf(message);
    if (this.size === 0) this.onlyPriority = priority;
    else if (priority !== this.onlyPriority) this.noteOtherPriority(key, priority);
    this.size++;
    if (!this.stores(message)) this.unstored++;
    this.lastKey = key;
    if (message.expiration > 0) this.mayExpire = true;
    if (!hasConsumer && this.inMemory.size === 0 && this.stores(message)) {
      this.evictedUpTo = key;
      return;
    }
    this.inMemory.set(key, message);
    this.orders?.[priority]!.push(key);
    this.bytesInMemory += payloadSize(message) + MESSAGE_OVERHEAD_BYTES;
    this.memory.add(this, message);
  }

  private noteOtherPriority(key: number, priority: number): void {
    if (this.onlyPriority !== undefined) this.lastKeys = PRIORITIES.map((each) => this.lastKeyOf(each));
    this.onlyPriority = undefined;
    this.lastKeys[priority] = Math.max(this.lastKeys[priority]!, key);
  }

  /** No message of this priority, or none at all, has a higher key. */
  lastKeyOf(priority: number | undefined): number {
    if (priority === undefined || priority === this.onlyPriority) return this.lastKey;
    return this.onlyPriority === undefined ? this.lastKeys[priority]! : 0;
  }

  /** The caller has already deleted a `stored` message from the store. */
  removeMessage({ key, messageId }: DeliveryInfo, stored: boolean): void {
    this.size--;
    if (!stored) this.unstored--;
    this.redeliveries.delete(key);
    this.groupIds.delete(key);
    this.selectorCache?.remove(key);
    if (key > this.evictedUpTo) {
      this.release(key);
    } else if (!stored) {
      this.spilled--;
      this.store.spill.remove(this.number, key, messageId.brokerSequence);
    }
  }

  /** Puts another message in one's place. The caller has already done so in the store. */
  replaceMessage(key: number, message: Message): void {
    if (message.expiration > 0) this.mayExpire = true;
    if (priorityOf(message) !== this.onlyPriority) this.noteOtherPriority(key, priorityOf(message));
    this.orders = undefined;
    this.groupIds.delete(key);
    this.selectorCache?.clear();
    if (key > this.evictedUpTo) {
      const old = this.inMemory.get(key)!;
      this.inMemory.set(key, message);
      this.bytesInMemory += payloadSize(message) - payloadSize(old);
      this.memory.remove(this, old);
      this.memory.add(this, message);
    } else if (!this.stores(message)) {
      this.store.spill.replace(this.number, key, message);
    }
  }

  /** Forgets every message up to a key. The caller removes them from the store. */
  removeMessagesUpTo(upTo: number): void {
    const { number, store } = this;
    const last = Math.min(upTo, this.lastKey);
    if (this.spilled > 0) store.spill.discard(number, last);
    for (const key of this.inMemory.allKeys()) if (key <= upTo) this.release(key);
    this.redeliveries.deleteUpTo(upTo);
    this.groupIds.deleteUpTo(Infinity);
    this.selectorCache?.clear();
    this.spilled = this.countIn(store.spill, upTo);
    this.unstored =
      this.spilled + this.inMemory.allKeys().filter((key) => !this.stores(this.inMemory.get(key)!)).length;
    this.size = this.countAfter(upTo);
    this.purgedUpTo = upTo;
    this.evictedUpTo = Math.max(this.evictedUpTo, last);
  }

  countAfter(after: number): number {
    const inMemory = this.inMemory.allKeys().filter((key) => key > after).length;
    return this.files.reduce((sum, rows) => sum + this.countIn(rows, after), inMemory);
  }

  private countIn(rows: MessageRows, after: number): number {
    return after < this.evictedUpTo ? rows.count(this.number, after, this.evictedUpTo) : 0;
  }

  /** Moves the oldest messages out of memory, about so many bytes of them. */
  evict(bytes: number): void {
    const leaving: [number, Message][] = [];
    for (let key = this.inMemory.keyAfter(0); key !== undefined; key = this.inMemory.keyAfter(key)) {
      const message = this.inMemory.get(key)!;
      leaving.push([key, message]);
      bytes -= payloadSize(message) + MESSAGE_OVERHEAD_BYTES;
      if (bytes <= 0) break;
    }
    const spilling = leaving.filter(([, message]) => !this.stores(message));
    if (spilling.length > 0) this.store.spill.insertAll(this.number, spilling);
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
    if (this.orders && ++this.removedFromOrders > this.inMemory.size + 32) this.orders = undefined;
  }

  /** Undefined if the message has gone. */
  load(key: number): Message | undefined {
    if (key > this.evictedUpTo) return this.inMemory.get(key);
    return this.fromDisk(key, (rows) => rows.load(this.number, key));
  }

  loadHead(key: number): Head | undefined {
    if (key <= this.evictedUpTo) return this.fromDisk(key, (rows) => rows.loadHead(this.number, key));
    const message = this.inMemory.get(key);
    return message && { message, bodyBytes: message.content?.length ?? 0, deadline: Number(message.expiration) };
  }

  private fromDisk<T>(key: number, read: (rows: MessageRows) => T | undefined): T | undefined {
    if (key <= this.purgedUpTo) return undefined;
    const { store, spilled, durable } = this;
    // A query that finds nothing costs nearly as much, so the file with more of the messages is asked first.
    if (spilled > this.size - this.unstored) return read(store.spill) ?? (durable ? read(store) : undefined);
    return (durable ? read(store) : undefined) ?? (spilled > 0 ? read(store.spill) : undefined);
  }

  private get files(): MessageRows[] {
    return [...(this.durable ? [this.store] : []), ...(this.spilled > 0 ? [this.store.spill] : [])];
  }

  /** The first keys after this one among those no longer in memory. */
  keysOnDisk(after: number, limit: number, priority: number | undefined): number[] {
    const only = priority === this.onlyPriority ? undefined : priority;
    const keys = this.files.flatMap((rows) => rows.keys(this.number, after, this.evictedUpTo, limit, only));
    return keys.sort((a, b) => a - b).slice(0, limit);
  }

  /**
   * Of messages no longer in memory, the first that is overdue or may have one of these correlation ids, or Infinity.
   * Undefined if too many are overdue to tell quickly.
   */
  firstCorrelatedOrOverdue(range: KeyRange, correlationIds: string[], now: number): number | undefined {
    let first = Infinity;
    for (const rows of this.mayExpire ? this.files : []) {
      const overdue = rows.overdue(this.number, range, now, MOST_OVERDUE);
      if (overdue.length === MOST_OVERDUE) return undefined;
      first = Math.min(first, ...overdue);
    }
    for (const rows of this.files) {
      const before = { ...range, upTo: Math.min(range.upTo, first) };
      first = rows.firstCorrelated(this.number, before, correlationIds) ?? first;
    }
    return first;
  }

  /** The message with the delivery count that it would next arrive with. */
  asRedelivered(key: number, message: Message): Message {
    const times = this.redeliveries.size > 0 && this.redeliveries.get(key);
    return times ? { ...message, redeliveries: message.redeliveries + times } : message;
  }

  /** In the order of arrival. */
  keysAfter(after = 0): Generator<number> {
    return new ArrivalCursor(this, after, Infinity).rest();
  }

  /** Loads one message at a time, so a backlog of any size can be read in bounded memory. */
  *[Symbol.iterator](): Generator<Message> {
    for (const key of this.keysAfter()) {
      const message = this.load(key);
      if (message) yield message;
      noteGarbage(message?.content?.length ?? 0);
    }
  }

  keyInMemory(after: number, priority: number | undefined): number | undefined {
    if (priority === undefined || priority === this.onlyPriority) return this.inMemory.keyAfter(after);
    const order = this.orderOf(priority);
    let place = firstAbove(order, after);
    while (place < order.length && !this.inMemory.has(order[place]!)) place++;
    return order[place];
  }

  private orderOf(priority: number): number[] {
    if (!this.orders) {
      this.orders = PRIORITIES.map(() => []);
      this.removedFromOrders = 0;
      for (const key of this.inMemory.allKeys()) this.orders[priorityOf(this.inMemory.get(key)!)]!.push(key);
    }
    return this.orders[priority]!;
  }

  /** The key of the message in this place, counting from 1, or `lastKey` if there are fewer. */
  keyAt(place: number): number {
    const onDisk = this.size - this.inMemory.size;
    if (place > onDisk) return this.inMemory.allKeys()[place - onDisk - 1] ?? this.lastKey;
    const files = onDisk === this.spilled ? [this.store.spill] : this.files;
    // Stepping half the way in each of two files cannot overshoot, whichever is denser.
    let after = this.purgedUpTo;
    let left = place;
    const reached = files.map(() => this.purgedUpTo);
    while (left > 0) {
      const step = files.length === 1 ? left : Math.max(1, left >> 1);
      const keys = files.map((rows, i) => rows.keyAt(this.number, reached[i]!, step) ?? Infinity);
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
      for (const row of rows.deadlines(this.number, this.purgedUpTo, after, limit)) found.set(row.key, row);
    }
    for (const key of this.inMemory.allKeys()) {
      const { expiration } = this.inMemory.get(key)!;
      const row = { key, deadline: Number(expiration) };
      if (expiration > 0 && byDeadline(row, after) > 0) found.set(key, row);
    }
    return [...found.values()].sort(byDeadline).slice(0, limit);
  }
}

function byDeadline(a: Deadline, b: Deadline): number {
  return a.deadline - b.deadline || a.key - b.key;
}
