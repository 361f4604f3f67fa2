import type { Connection } from '../../bridge/connection';
import type { Destination } from '../../jms/destination';
import { formatMessageId } from '../../jms/message';
import { messageIdSelectors } from '../../jms/selector/build';

const LOOK_TIMEOUT_MS = 3000;

/** The JMSMessageIDs that a consumer has received and not yet acknowledged. */
export interface HeldIds {
  destination: Destination;
  ids: string[];
}

/**
 * The ids of the received messages that their queues no longer hold. A purge also removes what a consumer holds, and
 * does not tell the consumer. Where a browse cannot tell or fails, the messages count as still there.
 */
export async function findRemoved({ messaging }: Connection, held: HeldIds[]): Promise<Set<string>> {
  const removed = new Set<string>();
  if (messaging.whyNot('browseHeld')) return removed;
  const signal = AbortSignal.timeout(LOOK_TIMEOUT_MS);
  for (const { destination, ids } of held) {
    if (destination.kind !== 'queue') continue;
    const missing = new Set(ids);
    try {
      for (const selector of messageIdSelectors(ids)) {
        for await (const { id } of messaging.browse(destination, { selector, signal })) {
          missing.delete(formatMessageId(id));
          if (missing.size === 0) break;
        }
      }
    } catch {
      continue;
    }
    for (const id of missing) removed.add(id);
  }
  return removed;
}
