import type { Connection } from '../../bridge/connection';
import type { MessageSource } from '../../jms/browsing';
import type { Destination } from '../../jms/destination';
import type { Message } from '../../jms/message';
import { compileSelector, type Selector } from '../../jms/selector';
import type { MessageSummary } from '../../jms/summary';
import type { Place } from '../../project/links/place';

/** How many of the newest messages are tried against a listener's selector. */
const TRIED = 100;

/**
 * The newest message of a destination that the selector takes, consumed or not. Only a broker that keeps recent
 * messages is asked: on any other, finding the end of a queue means reading all of it.
 */
export async function lastMessageOf(
  { browsing }: Connection,
  destination: Destination,
  selector?: Selector,
): Promise<Message | undefined> {
  if (browsing.whyNot('recent')) return undefined;
  // A restart forgets the recent messages, but not those that wait in a queue.
  for (const kind of destination.kind === 'queue' ? (['recent', 'queue'] as const) : (['recent'] as const)) {
    const source: MessageSource = { kind, destination };
    for (const { key } of await newestOf(browsing, source, selector ? TRIED : 1)) {
      const message = await browsing.load(source, key);
      if (message && selector?.matches(message) !== false) return message;
    }
  }
  return undefined;
}

/** Newest first. */
async function newestOf(
  browsing: Connection['browsing'],
  source: MessageSource,
  limit: number,
): Promise<MessageSummary[]> {
  const { total } = await browsing.page({ source, limit: 1 });
  if (!total) return [];
  return (await browsing.page({ source, limit, skip: Math.max(0, total - limit) })).messages.toReversed();
}

/** Undefined if the place has none, or if its text is no selector because a part of it is known only at run time. */
export function selectorOf(place: Place | undefined): Selector | undefined {
  try {
    return compileSelector(place?.selector?.trim() ?? '');
  } catch {
    return undefined;
  }
}
