import { type Clock, costOf, Slice } from '../../jms/clock';
import { priorityOf } from '../../jms/dispatch-policy';
import type { Message } from '../../jms/message';
import { addRows, type Column } from '../../jms/selector';
import { firstAbove } from '../../system/key-map';
import { ArrivalCursor, type Keys } from './cursor';
import type { Head } from './store';

// Every consumer with a selector passes every message of its queue. So that a message is read and decoded once, and not
// once for each of them, the headers and properties that their selectors name are kept in blocks.

/** Reading a block, or testing all of its rows, is done without a break. */
const BLOCK_ROWS = 256;
const BLOCK_BYTES = 1000;
const ROW_BYTES = 32;

/** A row for each message with `after < key <= upTo`, in the order of arrival. */
export interface Block {
  after: number;
  upTo: number;
  /** The priority of a message that has gone is `REMOVED`. */
  readonly rows: { keys: number[]; priorities: number[]; expirations: number[] };
  readonly columns: Map<string, Column>;
  /** How many of the rows are `REMOVED`. */
  removed: number;
  bytes: number;
}

export const REMOVED = -1;

interface Source extends Keys {
  readonly readers: unknown[];
  loadHead(key: number): Head | undefined;
}

/** Keeps the blocks of all backlogs within a number of bytes, by dropping those that were read longest ago. */
export class BlockBudget {
  private left: number;
  /** Each block with the list that it is in, the oldest first. */
  private readonly blocks = new Map<Block, Block[]>();

  constructor(bytes: number) {
    this.left = bytes;
  }

  /**
   * Counts so many more bytes for the block, and drops others until all fit. `passed` is the block that the list's only
   * reader has just left. If the oldest block is in the same list, `passed` is dropped first. A pass over a deep queue
   * then leaves the queue's start cached for the next consumer, and the blocks that it drops are still cheap to collect.
   */
  charge(block: Block, list: Block[], bytes: number, passed: Block | undefined): void {
    block.bytes += bytes;
    this.left -= bytes;
    this.blocks.set(block, list);
    if (this.left < 0 && passed && this.blocks.values().next().value === list) this.drop(passed);
    if (this.left >= 0) return;
    for (const oldest of this.blocks.keys()) {
      if (oldest !== block) this.drop(oldest);
      if (this.left >= 0) return;
    }
  }

  drop(block: Block): void {
    const list = this.blocks.get(block)!;
    list.splice(list.lastIndexOf(block), 1);
    this.blocks.delete(block);
    this.left += block.bytes;
  }
}

/** The values that selectors read from one backlog's messages. Any block can be dropped, and is then read again. */
export class SelectorCache {
  readonly names: string[];
  private readonly source: Source;
  private readonly budget: BlockBudget;
  private readonly clock: Clock;
  /** Blocks in the order of their keys, with gaps between some. A cursor for one priority has a list of its own. */
  private readonly lists = new Map<number | undefined, Block[]>();

  constructor(source: Source, names: string[], budget: BlockBudget, clock: Clock) {
    this.source = source;
    this.names = names;
    this.budget = budget;
    this.clock = clock;
  }

  /** The block that goes on behind this key. The cost of reading it, in small messages, is added to `work`. */
  blockAfter(after: number, priority: number | undefined, work: { cost: number }): Block {
    let list = this.lists.get(priority);
    if (!list) this.lists.set(priority, (list = []));
    const place = placeAfter(list, after);
    const next = list[place];
    if (next && next.after <= after) return next;

    const previous = place > 0 ? list[place - 1] : undefined;
    const extend = previous?.upTo === after && previous.rows.keys.length < BLOCK_ROWS;
    const block = extend ? previous : this.newBlock(after);
    // Everything is read before the block changes, since the store can fail.
    const keys: number[] = [];
    const messages: Message[] = [];
    const cursor = new ArrivalCursor(this.source, after, next?.after ?? Infinity, priority);
    const slice = new Slice(this.clock, BLOCK_ROWS - block.rows.keys.length);
    for (let key = cursor.next(); key !== undefined; key = cursor.next()) {
      const head = this.source.loadHead(key);
      if (!head) continue;
      keys.push(key);
      messages.push(head.message);
      const bytes = head.bodyBytes + (head.message.properties?.length ?? 0);
      work.cost += costOf(bytes);
      if (slice.spend(bytes)) break;
    }

    block.upTo = Math.min(cursor.after, next?.after ?? Infinity);
    block.rows.keys.push(...keys);
    for (const message of messages) {
      block.rows.priorities.push(priorityOf(message));
      block.rows.expirations.push(Number(message.expiration));
    }
    if (!extend) list.splice(place, 0, block);
    const bytes = (extend ? 0 : BLOCK_BYTES) + keys.length * ROW_BYTES + addRows(block.columns, messages);
    const alone = this.source.readers.length === 1;
    this.budget.charge(block, list, bytes, alone && !extend ? previous : undefined);
    return block;
  }

  private newBlock(after: number): Block {
    const columns = new Map<string, Column>(this.names.map((name) => [name, []]));
    return { after, upTo: after, rows: { keys: [], priorities: [], expirations: [] }, columns, removed: 0, bytes: 0 };
  }

  /** Marks the message's row, and drops a block whose messages have all gone. */
  remove(key: number): void {
    for (const list of this.lists.values()) {
      const place = placeAfter(list, key - 1);
      const block = list[place];
      const row = block ? firstAbove(block.rows.keys, key - 1) : 0;
      if (block?.rows.keys[row] !== key) continue;
      block.rows.priorities[row] = REMOVED;
      if (++block.removed < block.rows.keys.length) continue;
      // A neighbour takes over its keys, or a reader would have to ask the store whether any message has them.
      if (place > 0 && list[place - 1]!.upTo === block.after) list[place - 1]!.upTo = block.upTo;
      else if (list[place + 1]?.after === block.upTo) list[place + 1]!.after = block.after;
      this.budget.drop(block);
    }
  }

  clear(): void {
    for (const list of this.lists.values()) while (list.length > 0) this.budget.drop(list.at(-1)!);
  }
}

/** The place of the first block that ends behind this key. */
function placeAfter(list: Block[], after: number): number {
  let low = 0;
  for (let high = list.length; low < high;) {
    const middle = (low + high) >> 1;
    if (list[middle]!.upTo > after) high = middle;
    else low = middle + 1;
  }
  return low;
}
