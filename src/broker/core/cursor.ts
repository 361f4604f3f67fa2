import { PRIORITIES } from '../../jms/dispatch-policy';

/** What a cursor needs of a list of messages. With a priority, each method looks only at the messages that have it. */
export interface Keys {
  readonly purgedUpTo: number;
  readonly evictedUpTo: number;
  /** Undefined if the messages may differ in priority. */
  readonly onlyPriority: number | undefined;
  lastKeyOf(priority: number | undefined): number;
  keysOnDisk(after: number, limit: number, priority: number | undefined): number[];
  keyInMemory(after: number, priority: number | undefined): number | undefined;
}

/** Lets a cursor pass over many messages at once. */
export interface Filter {
  /** A key behind `after` such that no message between the two is of interest. No message need have it. */
  next(after: number, priority: number | undefined): number;
}

/** A place in a list of messages. It can hand out the key of a message that has just gone, which then does not load. */
export interface Cursor {
  /** Whether higher priorities come first. Otherwise keys come in the order of arrival. */
  readonly prioritized: boolean;
  /** The highest key that the cursor has passed. */
  readonly after: number;
  readonly atEnd: boolean;
  next(): number | undefined;
  /** Takes back the key that `next` has just handed out. */
  putBack(key: number): void;
  /** Makes `next` hand out this key again, and all higher ones. */
  rewindTo(key: number): void;
  /** The keys that are still to come, of one priority or of all, without moving the cursor or asking its filter. */
  rest(priority?: number): Generator<number>;
}

const READ_AHEAD_KEYS = 128;

/** Hands out keys in the order of arrival. With a priority, it hands out only those of messages that have it. */
export class ArrivalCursor implements Cursor {
  readonly prioritized = false;
  after: number;
  private readonly list: Keys;
  private readonly upTo: number;
  private readonly priority: number | undefined;
  private readonly filter: Filter | undefined;
  /** Keys read from disk and not yet handed out, the next one last. */
  private ahead: number[] = [];

  constructor(list: Keys, after: number, upTo: number, priority?: number, filter?: Filter) {
    this.list = list;
    this.after = after;
    this.upTo = upTo;
    this.priority = priority;
    this.filter = filter;
  }

  get atEnd(): boolean {
    return this.after >= this.upTo || this.after >= this.list.lastKeyOf(this.priority);
  }

  next(): number | undefined {
    const { list, priority } = this;
    if (this.after < list.purgedUpTo) this.moveTo(list.purgedUpTo);
    if (this.atEnd) return undefined;
    const key = this.filter ? this.filter.next(this.after, priority) : this.following();
    this.after = key ?? list.lastKeyOf(priority);
    return this.after <= this.upTo ? key : undefined;
  }

  private following(): number | undefined {
    const { list, priority } = this;
    if (this.ahead.length === 0 && this.after < list.evictedUpTo) {
      this.ahead = list.keysOnDisk(this.after, READ_AHEAD_KEYS, priority).reverse();
    }
    return this.ahead.pop() ?? list.keyInMemory(this.after, priority);
  }

  putBack(key: number): void {
    this.moveTo(key - 1);
  }

  rewindTo(key: number): void {
    // An edit can give a message this cursor's priority, and then its key is missing from those read ahead.
    if (key <= this.after || this.priority !== undefined) this.moveTo(Math.min(this.after, key - 1));
  }

  *rest(priority = this.priority): Generator<number> {
    const copy = new ArrivalCursor(this.list, this.after, this.upTo, priority);
    for (let key = copy.next(); key !== undefined; key = copy.next()) yield key;
  }

  private moveTo(after: number): void {
    this.after = after;
    if (this.ahead.length > 0) this.ahead = [];
  }
}

/** Hands out the keys of the highest priority first, and those of one priority in the order of arrival. */
export class PriorityCursor implements Cursor {
  readonly prioritized = true;
  private readonly list: Keys;
  /** By priority. */
  private readonly cursors: ArrivalCursor[];
  private lastUsed: ArrivalCursor;

  constructor(list: Keys, upTo: number, filter?: Filter) {
    this.list = list;
    this.cursors = PRIORITIES.map((priority) => new ArrivalCursor(list, 0, upTo, priority, filter));
    this.lastUsed = this.cursors[0]!;
  }

  get after(): number {
    return Math.max(...this.cursors.map(({ after }) => after));
  }

  get atEnd(): boolean {
    return this.cursors.every(({ atEnd }) => atEnd);
  }

  next(): number | undefined {
    const { onlyPriority } = this.list;
    for (let priority = onlyPriority ?? PRIORITIES.length - 1; priority >= (onlyPriority ?? 0); priority--) {
      this.lastUsed = this.cursors[priority]!;
      const key = this.lastUsed.next();
      if (key !== undefined) return key;
    }
    return undefined;
  }

  putBack(key: number): void {
    this.lastUsed.putBack(key);
  }

  rewindTo(key: number): void {
    for (const cursor of this.cursors) cursor.rewindTo(key);
  }

  *rest(priority?: number): Generator<number> {
    for (const each of priority === undefined ? PRIORITIES.toReversed() : [priority]) yield* this.cursors[each]!.rest();
  }
}
