import type { Clock } from '../../jms/clock';
import { PRIORITIES } from '../../jms/dispatch-policy';
import type { Selector } from '../../jms/selector';
import { firstAbove } from '../../system/key-map';
import type { Filter } from './cursor';
import type { MessageList } from './message-list';
import type { Page } from './page';
import { REMOVED } from './selector-cache';

/** In small messages read: testing a row of the cache, and asking the store's index for one correlation id. */
const ROW_COST = 1 / 128;
const LOOK_UP_COST = 4;
/** A selector with more correlation ids than this is quicker with the cache. */
const MOST_LOOKED_UP = 100;

interface Filtered extends MessageList {
  readonly inFlight: { has(key: number): boolean };
  readonly page: Page | undefined;
}

/**
 * Passes over the messages that a selector does not match, without reading them. It stops at any that dispatch would do
 * more with than pass it: one that may match, is overdue, or does not fit in the page.
 */
export class SelectorFilter implements Filter {
  /** Of the last key from `next`: true if the selector matches, false if it is of no interest, or undefined if unknown. */
  verdict: boolean | undefined;
  /** The work done, in small messages read. The caller resets it. */
  cost = 0;
  private readonly backlog: Filtered;
  private readonly selector: Selector;
  private readonly paged: boolean;
  private readonly clock: Clock;
  /** The cache has the delivery count that a message arrived with. */
  private readonly readsDeliveryCount: boolean;

  constructor(backlog: Filtered, selector: Selector, paged: boolean, clock: Clock) {
    this.backlog = backlog;
    this.selector = selector;
    this.paged = paged;
    this.clock = clock;
    this.readsDeliveryCount = selector.names.some((name) => name === 'JMSRedelivered' || name === 'JMSXDeliveryCount');
  }

  next(after: number, priority: number | undefined): number {
    const page = this.paged ? this.backlog.page : undefined;
    return this.nextInIndex(after, priority, page) ?? this.nextInCache(after, priority, page);
  }

  /** The store finds a correlation id at any depth. Undefined where its index is of no use. */
  private nextInIndex(after: number, priority: number | undefined, page: Page | undefined): number | undefined {
    const { backlog } = this;
    const { correlationIds } = this.selector;
    if (!correlationIds || correlationIds.length > MOST_LOOKED_UP || after >= backlog.evictedUpTo) return undefined;
    let upTo = backlog.evictedUpTo;
    // A page must count each message that it takes in.
    for (const each of !page ? [] : priority === undefined ? PRIORITIES : [priority]) {
      if (backlog.lastKeyOf(each) > page!.admittedUpTo(each)) upTo = Math.min(upTo, page!.admittedUpTo(each));
    }
    if (after >= upTo) return undefined;
    this.cost += LOOK_UP_COST * correlationIds.length;
    const key = backlog.firstCorrelatedOrOverdue({ after, upTo, priority }, correlationIds, this.clock.now());
    this.verdict = key === Infinity ? false : undefined;
    return key === Infinity ? upTo : key;
  }

  /** Goes no further than the end of one block. */
  private nextInCache(after: number, priority: number | undefined, page: Page | undefined): number {
    const { backlog, selector } = this;
    const block = backlog.selectorCache!.blockAfter(after, priority, this);
    const { keys, priorities, expirations } = block.rows;
    const requeued = this.readsDeliveryCount && backlog.redeliveries.size > 0 ? backlog.redeliveries : undefined;
    const first = firstAbove(keys, after);
    let now: number | undefined;
    let verdict: boolean | undefined = false;
    let row = first;
    for (; verdict === false && row < keys.length; row++) {
      if (priorities[row] === REMOVED) continue;
      const key = keys[row]!;
      const overdue = expirations[row]! > 0 && expirations[row]! < (now ??= this.clock.now());
      if (overdue || requeued?.has(key)) verdict = undefined;
      else if (!page || key <= page.admittedUpTo(priorities[row]!)) verdict = selector.matchesRow(block.columns, row);
      else if (backlog.inFlight.has(key)) continue;
      else if (page.admit(key, priorities[row]!, priority !== undefined))
        verdict = selector.matchesRow(block.columns, row);
      else verdict = undefined;
    }
    this.cost += (row - first + 1) * ROW_COST;
    this.verdict = verdict;
    return verdict === false ? block.upTo : keys[row - 1]!;
  }
}
