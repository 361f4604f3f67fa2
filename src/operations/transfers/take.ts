import { earlierKeyWithSameId } from '../../bridge/browsing/over-messaging/browsed-list';
import { artemisNumberIn } from '../../bridge/messaging/artemis-origins';
import type { Session } from '../../bridge/messaging/messaging';
import { formatMessageId, type Message } from '../../jms/message';
import { messageIdSelector } from '../../jms/selector/build';
import type { Place, Selected, Outcomes } from './report';

/** Keeps a selector well inside the 10 kB that a STOMP header may have. */
const IDS_PER_SELECTOR = 50;
const WAIT_MS = 1500;

const UNREACHABLE = 'A consumer holds it, or it lies deeper in the queue than the broker lets a selector reach.';
const SHARES_ID = 'An earlier message in the queue has the same id, and the broker would hand over that one.';
const NOT_SELECTABLE =
  'Artemis lets OpenWire select only what an OpenWire client sent. Move it to a queue of this broker, or copy it.';
const GONE = 'It has left the queue, a consumer holds it, or it lies deeper than the broker lets a browse reach.';

/**
 * Receives each message that has no outcome yet by its id, and hands it to `settle` while the session holds it.
 * No other message is consumed or flagged.
 */
export async function takeEach(
  source: Place,
  session: Session,
  outcomes: Outcomes,
  settle: (message: Message, selected: Selected) => Promise<void>,
): Promise<void> {
  const { connection, destination } = source;

  // A selector that still names the id of a handled message can fetch an unselected message with the same id. So one
  // consumer takes several messages only where such a message can be returned as never delivered.
  const returnsUndelivered = !connection.messaging.whyNot('returnUndelivered');

  /** Returns the messages that the broker did not deliver. */
  async function take(wanted: Selected[]): Promise<Selected[]> {
    const left = [...wanted];
    while (left.length > 0 && (await outcomes.waitForTurn())) {
      const selector = messageIdSelector(left.map(({ id }) => id));
      const consumer = await session.createConsumer({ destination, selector, returnsUndelivered });
      let isFirst = true;
      let holdsUnselected: boolean;
      do {
        const message = await consumer.receive({ waitMs: WAIT_MS });
        if (!message || !returnsUndelivered) await consumer.close();
        if (!message) return left;
        const index = left.findIndex(({ id }) => id === formatMessageId(message.id));
        if (index < 0 && isFirst)
          throw new Error(`The broker handed out ${formatMessageId(message.id)}, which was not asked for.`);
        holdsUnselected = index < 0;
        if (holdsUnselected) break;
        await settle(message, left.splice(index, 1)[0]!);
        isFirst = false;
      } while (returnsUndelivered && left.length > 0 && (await outcomes.waitForTurn()));
      await consumer.close();
      if (holdsUnselected) await (session.mode === 'transacted' ? session.rollBack() : session.recover());
    }
    return left;
  }

  const reachable = new Set<string>();
  for (const selected of outcomes.remaining.toSorted((a, b) => parseInt(a.key) - parseInt(b.key))) {
    const earlier = earlierKeyWithSameId(selected.key);
    const isHidden = connection.management.isArtemis && artemisNumberIn(selected.id) !== undefined;
    if (isHidden) outcomes.fail(selected, NOT_SELECTABLE);
    else if (earlier === undefined || reachable.has(earlier)) reachable.add(selected.key);
    else outcomes.fail(selected, SHARES_ID);
  }

  const all = outcomes.remaining;
  for (let start = 0; start < all.length && !outcomes.cancelled; start += IDS_PER_SELECTOR) {
    const missed = await take(all.slice(start, start + IDS_PER_SELECTOR));
    if (missed.length === 0 || outcomes.cancelled) continue;
    // A browse shows which messages are still there, and makes ActiveMQ Classic read further into the queue than a
    // consumer does.
    const present = new Set<string>();
    const selector = messageIdSelector(missed.map(({ id }) => id));
    for await (const { id } of connection.messaging.browse(destination, { selector })) present.add(formatMessageId(id));
    for (const message of missed) if (!present.has(message.id)) outcomes.fail(message, GONE);
    const unreachable = await take(missed.filter(({ id }) => present.has(id)));
    if (!outcomes.cancelled) for (const message of unreachable) outcomes.fail(message, UNREACHABLE);
  }
}
