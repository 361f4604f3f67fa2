import type { Destination } from '../../../jms/destination';
import { formatMessageId, type Message } from '../../../jms/message';
import type { Count } from '../../../jms/overview';
import { searchFor } from '../../../jms/search';
import { compileSelector } from '../../../jms/selector';
import { formatNumber } from '../../../jms/wording';
import type { Messaging } from '../../messaging/messaging';

/** Where Classic ends the browse of a queue that has a policy entry, unless that says otherwise. */
const CLASSIC_CAP = 400;

export interface PassRequest {
  queue: Destination;
  /** Whether the queue exists cannot be told. */
  mayNotExist: boolean;
  selector?: string;
  search?: string;
  count(signal: AbortSignal | undefined): Promise<Count>;
}

/** One browse of a queue from its head, which knows at its end whether the broker showed all. */
export class Pass {
  /** The queue's size at the start. */
  total: Count;
  /** Messages so far, matching or not. */
  shown = 0;
  incomplete: string | undefined;

  constructor(
    private readonly messaging: Messaging,
    private readonly request: PassRequest,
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
    // Messages that went meanwhile must not count as out of reach. But at the cap, those that stayed are the unseen.
    const mayHaveGone = before !== undefined && before > this.shown && this.shown !== CLASSIC_CAP;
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
    if (shown !== CLASSIC_CAP) return undefined;
    return `The broker showed ${CLASSIC_CAP} messages, which is where ActiveMQ cuts a browse short (maxBrowsePageSize), so there may be more.`;
  }
  if (shown >= total) return undefined;
  const cause =
    shown === CLASSIC_CAP
      ? "the queue's maxBrowsePageSize ends a browse there"
      : "a browse ends at the queue's maxBrowsePageSize or memory limit, and Artemis leaves out what consumers hold";
  return `The broker showed ${formatNumber(shown)} of ${formatNumber(total)} messages: ${cause}.`;
}
