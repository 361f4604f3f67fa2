import { moveMessage, retryDeadLetter } from '../../bridge/management/artemis';
import { openQueries } from '../../bridge/management/queries';
import { artemisNumberIn } from '../../bridge/messaging/artemis-origins';
import type { Session } from '../../bridge/messaging/messaging';
import type { Destination } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import { formatMessageId, type Message } from '../../jms/message';
import { originOf, originSelectorOf } from '../../jms/origin';
import { withSession } from '../with-session';
import type { Outcomes, Place, Selected, TransferOptions } from './report';
import type { Outgoing } from './route';

// An external Artemis is asked to move a message itself. That keeps what OpenWire cannot carry, and a retry then reaches
// only the queue or subscription that failed.

const WAIT_MS = 1500;

/** Retries those of `routed` that have Artemis's marks. The others get no outcome yet. */
export async function retryOnArtemis(
  { connection, destination }: Place,
  routed: AsyncIterable<[Selected, Outgoing, Message]>,
  outcomes: Outcomes,
  { signal, onSent }: TransferOptions,
): Promise<void> {
  /** Receives a dead letter and sends its edited copy, in one transaction. Returns the reason if it stays. */
  async function replace(session: Session, deadLetter: Message, edited: Message): Promise<string | undefined> {
    const consumer = await session.createConsumer({ destination, selector: originSelectorOf(deadLetter) });
    const taken = await consumer.receive({ waitMs: WAIT_MS });
    await consumer.close();
    if (!taken) return 'It has left the queue, or a consumer holds it.';
    const id = formatMessageId(taken.id);
    if (id !== formatMessageId(deadLetter.id)) throw new Error(`The broker handed out ${id}, which was not asked for.`);
    const copy = await session.send(edited, { keepTimestamp: true });
    onSent?.(copy);
    await session.commit();
    return undefined;
  }

  await withSession(connection, { mode: 'auto', signal }, async (asking) => {
    const ask = await openQueries(asking, { signal });
    await withSession(connection, { mode: 'transacted', signal }, async (session) => {
      for await (const [selected, { message, isEdited }, deadLetter] of routed) {
        if (!originOf(deadLetter) || !(await outcomes.waitForTurn())) continue;
        const moving = isEdited ? replace(session, deadLetter, message) : retryDeadLetter(ask, destination, deadLetter);
        await record(outcomes, selected, moving);
      }
    });
  });
}

/** Moves the remaining messages that a selector cannot reach. The others get no outcome yet. */
export async function moveOnArtemis(
  { connection, destination }: Place,
  target: Destination,
  outcomes: Outcomes,
  { signal }: TransferOptions,
): Promise<void> {
  const unreachable = outcomes.remaining.filter(({ id }) => artemisNumberIn(id) !== undefined);
  if (unreachable.length === 0) return;
  await withSession(connection, { mode: 'auto', signal }, async (session) => {
    const ask = await openQueries(session, { signal });
    // Artemis moves only to a queue that exists, and makes one for a consumer. This one asks for no message.
    await (await session.createConsumer({ destination: target, signal })).close();
    for (const selected of unreachable) {
      if (!(await outcomes.waitForTurn())) return;
      await record(outcomes, selected, moveMessage(ask, destination, artemisNumberIn(selected.id)!, target));
    }
  });
}

/** `moving` gives the reason if the message stays. */
async function record(outcomes: Outcomes, selected: Selected, moving: Promise<string | undefined>): Promise<void> {
  const reason = await moving.catch((error: unknown) => {
    const isRefused = error instanceof JmsError && error.type === 'SecurityException';
    const where = isRefused ? 'still in the source' : 'in either the source or the target';
    outcomes.fail(selected, `It is ${where}. ${messageOf(error)}`);
    throw error;
  });
  if (reason) outcomes.fail(selected, reason);
  else outcomes.succeed(selected);
}
