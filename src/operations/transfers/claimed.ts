import { loadEach } from '../../bridge/browsing/load-each';
import type { Connection } from '../../bridge/connection';
import type { MessageClaims } from '../../bridge/management/management';
import type { Session } from '../../bridge/messaging/messaging';
import { inDoubtUnlessRefused } from '../../bridge/messaging/outgoing';
import { messageOf } from '../../jms/errors';
import { MiB } from '../../jms/limits';
import { payloadSize } from '../../jms/message';
import { withSession } from '../with-session';
import type { Outcomes, Place, Selected, TransferOptions } from './report';
import { type Outgoing, outgoingFor, type Route, whereAfterFailure } from './route';

// To claim a message is to reserve it on the broker, so that no consumer gets it. A move by claims needs no consumer,
// so it works on a paused queue, beside an exclusive consumer and at any depth, and counts no delivery.

const MESSAGES_PER_CLAIM = 100;
const BYTES_PER_WRITE = 8 * MiB;

const HELD = 'A consumer holds it, or a transaction or a breakpoint does.';
const GONE = 'It has left the queue.';

type Move = Selected & Outgoing;

/** Moves each remaining message: atomically on one broker, and otherwise by removing it once the target has it. */
export async function moveClaimed(
  { connection, destination }: Place,
  claims: MessageClaims,
  target: Connection,
  route: Route,
  outcomes: Outcomes,
  { signal }: TransferOptions,
): Promise<void> {
  const source = { kind: 'queue', destination } as const;

  /** Yields the movable messages in batches. A batch stays claimed until the caller asks for the next, or stops. */
  async function* claimedMoves(): AsyncGenerator<Move[]> {
    const all = outcomes.remaining;
    const size = outcomes.rateLimit.batchSize(MESSAGES_PER_CLAIM);
    for (let start = 0; start < all.length && (await outcomes.waitForTurn(size)); start += size) {
      const batch = all.slice(start, start + size);
      const keys = batch.map(({ key }) => key);
      const claimed = await claims.claim(source, keys);
      try {
        let moves: Move[] = [];
        let bytes = 0;
        for await (const [selected, loaded] of loadEach(connection.browsing, source, batch, { signal })) {
          try {
            if (!loaded || !claimed.includes(selected.key)) throw new Error(loaded ? HELD : GONE);
            moves.push({ ...selected, ...outgoingFor(target, route, loaded) });
            bytes += payloadSize(loaded);
          } catch (error) {
            outcomes.fail(selected, messageOf(error));
          }
          if (bytes < BYTES_PER_WRITE) continue;
          yield moves;
          [moves, bytes] = [[], 0];
        }
        if (moves.length > 0) yield moves;
      } finally {
        // A release fails only if the broker has stopped, which ends its claims too.
        await claims.release(source, claimed).catch(() => {});
      }
    }
  }

  async function moveWithinBroker(moves: Move[]): Promise<void> {
    let reason = GONE;
    try {
      for (const key of await claims.replace(source, moves)) outcomes.succeed({ key });
    } catch (error) {
      reason = whereAfterFailure({ atomic: true, sent: false }, inDoubtUnlessRefused(error, 'moved it'));
      throw error;
    } finally {
      for (const { key, id } of moves) outcomes.fail({ key, id }, reason);
    }
  }

  async function moveToOtherBroker(session: Session, { message, ...selected }: Move): Promise<void> {
    let sent = false;
    try {
      await session.send(message, { keepTimestamp: true });
      sent = true;
      await connection.management.removeMessages(source, [selected]);
    } catch (error) {
      outcomes.fail(selected, whereAfterFailure({ atomic: false, sent }, error));
      throw error;
    }
    outcomes.succeed(selected);
  }

  if (target === connection) {
    for await (const moves of claimedMoves()) await moveWithinBroker(moves);
    return;
  }
  await withSession(target, { mode: 'auto', signal }, async (session) => {
    for await (const moves of claimedMoves()) {
      for (const move of moves) if (!outcomes.cancelled) await moveToOtherBroker(session, move);
    }
  });
}
