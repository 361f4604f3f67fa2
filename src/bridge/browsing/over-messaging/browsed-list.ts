import { formatMessageId, type Message } from '../../../jms/message';
import type { Count } from '../../../jms/overview';
import { type MessageSummary, summarize } from '../../../jms/summary';
import { formatNumber } from '../../../jms/wording';
import { Emitter } from '../../events';
import type { Messaging } from '../../messaging/messaging';
import { QueueBrowse, type QueueBrowseRequest } from './queue-browse';

/** More than ActiveMQ's browse limit, so that most lists are complete, and their browser closed, after one page. */
const READ_AHEAD_ROWS = 500;
const KEPT_ROWS = 20_000;
/** Limits memory, since the key of each scanned message is kept. */
const MAX_SCANNED = 500_000;
/** An open browser counts as a consumer and pins messages in the broker's memory. */
const IDLE_MS = 3000;

export interface ListRequest extends QueueBrowseRequest {
  onMatch(key: string, message: Message): void;
}

/** Tells apart messages that share an id, by their order in the queue. */
export function keyMaker(): (message: Message) => string {
  const occurrences = new Map<string, number>();
  return (message) => {
    const id = formatMessageId(message.id);
    const occurrence = (occurrences.get(id) ?? 0) + 1;
    occurrences.set(id, occurrence);
    return `${occurrence} ${id}`;
  };
}

/** The key of the message that has the same id and comes just before this one, if there is one. */
export function earlierKeyWithSameId(key: string): string | undefined {
  const occurrence = parseInt(key);
  return occurrence > 1 ? `${occurrence - 1} ${idInKey(key)}` : undefined;
}

export const idInKey = (key: string): string => key.slice(key.indexOf(' ') + 1);

/**
 * The messages of a queue that match a query. It reads only as far as it is asked to, and can resume after its queue
 * browser was closed.
 */
export class BrowsedList {
  /** Rows found so far. */
  length = 0;
  total: Count;
  ended = false;
  incomplete: string | undefined;
  failure: unknown;

  private readonly progress = new Emitter();
  readonly onDidProgress = this.progress.event;

  private readonly rows = new Map<number, MessageSummary>();
  private readonly seen = new Set<string>();
  private wanted = 0;
  private reported = 0;
  private reading: AbortController | undefined;
  private wake: (() => void) | undefined;

  constructor(
    private readonly messaging: Messaging,
    private readonly request: ListRequest,
  ) {}

  get scanned(): number {
    return this.seen.size;
  }

  /** How many messages were scanned since the last call. */
  newlyScanned(): number {
    const count = this.scanned - this.reported;
    this.reported = this.scanned;
    return count;
  }

  /** Whether the row is still cached, or has yet to be read. */
  reaches(row: number): boolean {
    return row >= this.length - this.rows.size;
  }

  slice(start: number, end: number): MessageSummary[] {
    const count = Math.max(0, Math.min(end, this.length) - start);
    return Array.from({ length: count }, (_, index) => this.rows.get(start + index)).filter((row) => !!row);
  }

  readUpTo(row: number): void {
    this.wanted = Math.max(this.wanted, row + READ_AHEAD_ROWS);
    if (this.ended || this.length > row) return;
    this.wake?.();
    if (this.reading) return;
    const reading = (this.reading = new AbortController());
    this.failure = undefined;
    void this.read(reading.signal)
      .catch((error) => void (reading.signal.aborted || (this.failure = error)))
      .then(() => {
        if (this.reading === reading) this.reading = undefined;
        this.progress.fire();
      });
  }

  /** Closes the queue browser. The next `readUpTo` opens another. */
  pause(): void {
    this.reading?.abort();
    this.reading = undefined;
    this.wake?.();
  }

  private async read(signal: AbortSignal): Promise<void> {
    const browse = new QueueBrowse(this.messaging, this.request);
    const keyOf = keyMaker();
    for await (const { message, matches } of browse.read(signal)) {
      this.total = browse.total;
      const key = keyOf(message);
      if (this.seen.has(key)) continue;
      if (this.scanned === MAX_SCANNED)
        return this.end(`Only the first ${formatNumber(MAX_SCANNED)} messages were looked at.`);
      this.seen.add(key);
      if (matches()) {
        this.rows.set(this.length, summarize(message, key));
        this.rows.delete(this.length++ - KEPT_ROWS);
        this.request.onMatch(key, message);
      }
      this.progress.fire();
      if (this.length >= this.wanted) await this.waitForDemand();
    }
    this.total = browse.total;
    this.end(browse.incomplete);
  }

  private end(incomplete: string | undefined): void {
    this.ended = true;
    this.incomplete = incomplete;
    if (!incomplete) this.total = this.scanned;
  }

  private async waitForDemand(): Promise<void> {
    const idle = setTimeout(() => this.pause(), IDLE_MS);
    await new Promise<void>((resolve) => (this.wake = resolve));
    clearTimeout(idle);
  }
}
