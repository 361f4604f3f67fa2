import type { Browsing } from '../../../bridge/browsing/browsing';
import type { MessageSource } from '../../../jms/browsing';
import type { Destination } from '../../../jms/destination';
import { messageIdSelector } from '../../../jms/selector/build';
import type { RowId } from '../../protocol/listing';
import { destinationOf } from '../../protocol/sources';
import type { Keeper } from '../message/loader';
import { connectionOf, type Services } from '../services';
import { receive, type Received } from '../sessions';

/** The message is known to be there, but a selector takes a while to reach the end of a long queue. */
const WAIT_MS = 10_000;

/** Receives one listed message by a selector on its id, which is JMS's only way to take a particular message. */
export async function receiveRow(
  services: Services,
  keeper: Keeper,
  request: { connectionId: string; sessionId: string | null; source: MessageSource; row: RowId },
  signal: AbortSignal,
): Promise<Received> {
  const { connectionId, sessionId, source, row } = request;
  const { browsing } = connectionOf(services.connections, connectionId);
  const queue = destinationOf(source)!;
  // The keys of recent messages are not those of the queue.
  const key = source.kind === 'queue' ? row.key : undefined;
  const reason = await whyNotReceiveById(browsing, queue, { id: row.id, key }, signal);
  if (reason) return { report: { level: 'warning', text: `Received nothing. ${reason}` } };
  const text =
    'Received nothing. The broker did not deliver this message: the queue may be paused, or the message kept for ' +
    'another consumer, or deeper in the queue than the broker lets a selector reach.';
  return receive(services, keeper, {
    connectionId,
    sessionId,
    destination: queue,
    selector: messageIdSelector([row.id]),
    waitMs: WAIT_MS,
    ifNone: { level: 'warning', text },
    signal,
  });
}

/**
 * The reason why a selector on the id would get another message or none. Dead letters from one topic, for example,
 * share an id.
 */
export async function whyNotReceiveById(
  browsing: Browsing,
  queue: Destination,
  wanted: { id: string; key: string | undefined },
  signal?: AbortSignal,
): Promise<string | undefined> {
  const source: MessageSource = { kind: 'queue', destination: queue };
  const selector = messageIdSelector([wanted.id]);
  let cursor: string | undefined;
  let twinAhead = false;
  do {
    const page = await browsing.page({ source, selector, cursor, limit: 1 }, { signal });
    for (const { key, heldBy } of page.messages) {
      if (wanted.key !== undefined && key !== wanted.key) twinAhead ||= heldBy === undefined;
      else if (heldBy !== undefined) return `This message is held by ${heldBy}.`;
      else return twinAhead ? 'A message ahead of this one has the same id, and would come in its place.' : undefined;
    }
    cursor = page.next;
  } while (cursor !== undefined);
  return `This message is no longer waiting in ${queue.name}.`;
}
