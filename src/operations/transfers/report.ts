import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import type { MessageSource } from '../../jms/browsing';
import type { Destination } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import type { MessageSummary } from '../../jms/summary';
import { counted, formatNumber } from '../../jms/wording';

export type Selected = Pick<MessageSummary, 'key' | 'id'>;

/** The messages that the user selected in one message list. */
export interface Selection {
  connection: Connection;
  source: MessageSource;
  messages: Selected[];
}

/** A destination on a connection. */
export interface Place {
  connection: Connection;
  destination: Destination;
}

/** Cancelling takes effect between messages, and the transfer still returns a report. */
export interface TransferOptions extends CallOptions {
  onProgress?: (done: number, total: number) => void;
}

export interface TransferReport {
  complete: boolean;
  cancelled: boolean;
  /** The keys of the messages that were transferred or deleted. */
  done: string[];
  /** Every other selected message, with the reason. */
  notDone: (Selected & { reason: string })[];
  /** The whole report in a few plain sentences. */
  text: string;
}

const NAMED_IDS = 3;

/** Records what became of each selected message, so that each is in the report exactly once. */
export class Outcomes {
  private readonly open: Map<string, Selected>;
  private readonly total: number;
  private readonly done: string[] = [];
  private readonly notDone: TransferReport['notDone'] = [];

  constructor(
    messages: Selected[],
    private readonly options: TransferOptions,
  ) {
    this.open = new Map(messages.map(({ key, id }) => [key, { key, id }]));
    this.total = this.open.size;
  }

  get remaining(): Selected[] {
    return [...this.open.values()];
  }

  get cancelled(): boolean {
    return this.options.signal?.aborted ?? false;
  }

  succeed({ key }: Pick<Selected, 'key'>): void {
    if (this.open.delete(key)) this.done.push(key);
    this.options.onProgress?.(this.done.length, this.total);
  }

  fail(message: Selected, reason: string): void {
    if (this.open.delete(message.key)) this.notDone.push({ ...message, reason });
  }

  /** Runs `work` and reports, even if it fails. `describeDone` turns "3 messages" into "Moved 3 messages to …". */
  async report(describeDone: (quantity: string) => string, work: () => Promise<void>): Promise<TransferReport> {
    let reason = 'Cancelled before its turn.';
    try {
      await work();
    } catch (error) {
      if (!this.cancelled) reason = `Left untouched after a failure. ${messageOf(error)}`;
    }
    const cancelled = this.cancelled && this.open.size > 0;
    for (const message of this.remaining) this.fail(message, reason);
    const { done, notDone, total } = this;
    const complete = notDone.length === 0;
    const quantity = complete ? counted(total) : `${formatNumber(done.length)} of ${counted(total)}`;
    const causes = Array.from(
      Map.groupBy(notDone, (each) => each.reason),
      ([why, messages]) => `${named(messages)}: ${why}`,
    );
    return {
      complete,
      cancelled,
      done,
      notDone,
      text: [`${describeDone(quantity)}.`, ...causes.slice(0, 5)].join(' '),
    };
  }
}

function named(messages: Selected[]): string {
  const ids = messages.slice(0, NAMED_IDS).map(({ id }) => id);
  const more = messages.length - ids.length;
  return ids.join(', ') + (more > 0 ? ` and ${formatNumber(more)} more` : '');
}

export function describePlace({ connection, destination }: Place): string {
  return `${destination.kind} ${destination.name} on ${connection.name}`;
}
