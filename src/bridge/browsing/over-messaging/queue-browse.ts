import { BROWSE_CAP } from '../../management/source';
import type { Destination } from '../../../jms/destination';
import { formatMessageId, type Message } from '../../../jms/message';
import type { Count } from '../../../jms/overview';
import { searchFor } from '../../../jms/search';
import { compileSelector } from '../../../jms/selector';
import { formatNumber } from '../../../jms/wording';
import type { Messaging } from '../../messaging/messaging';

export interface QueueBrowseRequest {
  queue: Destination;
  /** True if it is unknown whether the queue exists. */
  mayNotExist: boolean;
  selector?: string;
  search?: string;
  count(signal: AbortSignal | undefined): Promise<Count>;
}

/** One browse of a queue from its head. At the end, `incomplete` is set if the broker did not show every message. */
export class QueueBrowse {
  /** The queue's size at the start. */
  total: Count;
  /** How many messages the broker has shown so far, matching or not. */
  shown = 0;
  incomplete: string | undefined;

  constructor(
    private readonly messaging: Messaging,
    private readonly request: QueueBrowseRequest,
  ) {}

  async *read(signal: AbortSignal | undefined): AsyncGenerator<{ message: Message; matches: () => boolean }> {
    const { queue, mayNotExist, search, count } = this.request;
    const selects = await this.selection(signal);
    const finds = search ? searchFor(search) : () => true;
    const before = (this.total = await count(signal));
    // The selector is applied here, since a broker that applies it does not tell how far it looked.
    for await (const message of this.messaging.browse(queue, { mayNotExist, signal })) {
      signal?.throwIfAborted();
      this.shown++;
      yield { message, matches: () => selects(message) && finds(message) };
    }
    // Count again, so that messages consumed meanwhile are not reported as missing. But not if the browse stopped at
    // the limit: the messages that remain may then be the very ones that it did not show.
    const mayHaveGone = before !== undefined && before > this.shown && this.shown !== BROWSE_CAP;
    const total = mayHaveGone ? Math.min(before, (await count(signal)) ?? before) : before;
    signal?.throwIfAborted();
    this.incomplete = shortfall(this.shown, total);
  }

  private async selection(signal: AbortSignal | undefined): Promise<(message: Message) => boolean> {
    const { queue, mayNotExist, selector } = this.request;
    const compiled = compileSelector(selector ?? '');
    if (!compiled) return () => true;
    if (this.messaging.protocol === 'OpenWire') return (message) => compiled.matches(message);
    // Over STOMP the properties have lost their types, so only the broker can tell which messages match.
    const ids = new Set<string>();
    for await (const { id } of this.messaging.browse(queue, { selector, mayNotExist, signal })) {
      ids.add(formatMessageId(id));
    }
    return ({ id }) => ids.has(formatMessageId(id));
  }
}

function shortfall(shown: number, total: Count): string | undefined {
  if (total === undefined) {
    if (shown !== BROWSE_CAP) return undefined;
    return `The broker showed ${BROWSE_CAP} messages, which is where ActiveMQ cuts a browse short (maxBrowsePageSize), so there may be more.`;
  }
  if (shown >= total) return undefined;
  const cause =
    shown === BROWSE_CAP
      ? "the queue's maxBrowsePageSize ends a browse there"
      : "a browse ends at the queue's maxBrowsePageSize or memory limit, and Artemis leaves out what consumers hold";
  return `The broker showed ${formatNumber(shown)} of ${formatNumber(total)} messages: ${cause}.`;
}
