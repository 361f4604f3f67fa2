import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import type { MessageSource } from '../../jms/browsing';
import type { Destination } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import type { Message } from '../../jms/message';
import type { MessageSummary } from '../../jms/summary';
import { counted, formatNumber } from '../../jms/wording';
import { RateLimit } from '../rate';

export type Selected = Pick<MessageSummary, 'key' | 'id'>;

/** The messages that the user selected in one message list. */
export interface Selection {
  connection: Connection;
  source: MessageSource;
  messages: Selected[];
  /** The messages that have been read already, by key. A browse may not reach them a second time. */
  loaded?: ReadonlyMap<string, Message>;
}

/** A destination on a connection. */
export interface Place {
  connection: Connection;
  destination: Destination;
}

/** Cancelling takes effect between messages, and the transfer still returns a report. */
export interface TransferOptions extends CallOptions {
  onProgress?: (done: number, total: number) => void;
  /** The most messages to move a second. */
  rate?: number;
  /** Gets each message as it was sent, with its new id, where a move sends it through a session of its own. */
  onSent?: (message: Message) => void;
}

export type NotDone = Selected & { reason: string };

export interface TransferReport {
  complete: boolean;
  cancelled: boolean;
  /** True if a failure ended the transfer. */
  failed: boolean;
  /** The keys of the messages that were transferred or deleted. */
  done: string[];
  /** Every other selected message. */
  notDone: NotDone[];
  /** The whole report in a few plain sentences. */
  text: string;
}

export const NAMED_IDS = 3;
const NAMED_REASONS = 5;

/** Records what became of each selected message, so that each is in the report exactly once. */
export class Outcomes {
  private readonly open: Map<string, Selected>;
  private readonly total: number;
  private readonly done: string[] = [];
  readonly notDone: NotDone[] = [];
  readonly rateLimit: RateLimit;

  constructor(
    messages: Selected[],
    private readonly options: TransferOptions,
  ) {
    this.open = new Map(messages.map(({ key, id }) => [key, { key, id }]));
    this.total = this.open.size;
    this.rateLimit = new RateLimit(options.rate);
  }

  get remaining(): Selected[] {
    return [...this.open.values()];
  }

  get cancelled(): boolean {
    return this.options.signal?.aborted ?? false;
  }

  /** Waits until the rate lets `count` more messages go. Returns false if the transfer is cancelled. */
  async waitForTurn(count = 1): Promise<boolean> {
    await this.rateLimit.waitForTurn(count, this.options.signal);
    return !this.cancelled;
  }

  succeed({ key }: Pick<Selected, 'key'>): void {
    if (this.open.delete(key)) this.done.push(key);
    this.options.onProgress?.(this.done.length, this.total);
  }

  fail({ key, id }: Selected, reason: string): void {
    if (this.open.delete(key)) this.notDone.push({ key, id, reason });
  }

  /** Runs `work` and reports, even if it fails. `describeDone` turns "3 messages" into "Moved 3 messages to …". */
  async report(describeDone: (quantity: string) => string, work: () => Promise<void>): Promise<TransferReport> {
    let reason = 'Left untouched, since you cancelled.';
    let failed = false;
    try {
      await work();
    } catch (error) {
      failed = !this.cancelled;
      if (failed) reason = `Left untouched after a failure. ${messageOf(error)}`;
    }
    const cancelled = this.cancelled && this.open.size > 0;
    const reasons = describeReasons(this.notDone);
    if (this.open.size > 0) reasons.push(`${counted(this.open.size)}: ${reason}`);
    for (const message of this.remaining) this.fail(message, reason);
    const { done, notDone, total } = this;
    const complete = notDone.length === 0;
    const quantity = complete ? counted(total) : `${formatNumber(done.length)} of ${counted(total)}`;
    return {
      complete,
      cancelled,
      failed,
      done,
      notDone,
      text: [`${describeDone(quantity)}.`, ...reasons].join(' '),
    };
  }
}

/** A sentence for each of the first reasons, which names some of its messages. */
export function describeReasons(notDone: NotDone[]): string[] {
  const groups = [...Map.groupBy(notDone, ({ reason }) => reason)];
  const others = groups.slice(NAMED_REASONS).flatMap(([, messages]) => messages);
  const sentences = groups.slice(0, NAMED_REASONS).map(([reason, messages]) => `${named(messages)}: ${reason}`);
  return others.length > 0 ? [...sentences, `${named(others)}: Other reasons.`] : sentences;
}

function named(messages: Selected[]): string {
  const ids = messages.slice(0, NAMED_IDS).map(({ id }) => id);
  const more = messages.length - ids.length;
  return ids.join(', ') + (more > 0 ? ` and ${formatNumber(more)} more` : '');
}

export function describePlace({ connection, destination }: Place): string {
  return `${destination.kind} ${destination.name} on ${connection.name}`;
}
