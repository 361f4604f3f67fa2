import type { Connection } from '../../bridge/connection';
import type { MessageSource } from '../../jms/browsing';
import { checkSingleDestination } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import { withSession } from '../with-session';
import { type Place, type Selection, Outcomes, type TransferOptions, type TransferReport } from './report';
import { takeEach } from './take';

// Messages are removed through management where that is allowed. Elsewhere, as on a stock ActiveMQ, a queue's messages
// are consumed.

const BATCH = 200;

/** The reason why neither management nor a consumer can delete or purge messages of this kind of source. */
export function whyNotRemove(
  connection: Connection,
  kind: MessageSource['kind'],
  action: 'removeMessages' | 'purge',
): string | undefined {
  const unmanaged = connection.management.whyNot(action);
  if (kind !== 'queue') return unmanaged ?? connection.management.whyNot('removeFromSubscriptions');
  return unmanaged && connection.messaging.whyNot('receive');
}

export async function deleteMessages(selection: Selection, options: TransferOptions = {}): Promise<TransferReport> {
  const { connection, source } = selection;
  const reason = whyNotRemove(connection, source.kind, 'removeMessages');
  if (reason) throw new JmsError('IllegalStateException', reason);
  const outcomes = new Outcomes(selection.messages, options);
  return outcomes.report(
    (quantity) => `Deleted ${quantity} on ${connection.name}`,
    () =>
      source.kind === 'queue' && connection.management.whyNot('removeMessages')
        ? consumeSelected({ connection, destination: source.destination }, outcomes)
        : removeSelected(selection, outcomes),
  );
}

async function removeSelected({ connection, source }: Selection, outcomes: Outcomes): Promise<void> {
  const all = outcomes.remaining;
  for (let start = 0; start < all.length && !outcomes.cancelled; start += BATCH) {
    const batch = all.slice(start, start + BATCH);
    try {
      for (const key of await connection.management.removeMessages(source, batch)) outcomes.succeed({ key });
    } catch (error) {
      // A read-only Jolokia is discovered only when it refuses a change. The messages are then consumed.
      if (
        source.kind === 'queue' &&
        connection.management.whyNot('removeMessages') &&
        !connection.messaging.whyNot('receive')
      ) {
        return consumeSelected({ connection, destination: source.destination }, outcomes);
      }
      for (const message of batch) outcomes.fail(message, `Its deletion was not confirmed. ${messageOf(error)}`);
      throw error;
    }
    for (const message of batch) outcomes.fail(message, 'A consumer holds it, or it had gone already.');
  }
}

function consumeSelected(source: Place, outcomes: Outcomes): Promise<void> {
  checkSingleDestination(source.destination);
  return withSession(source.connection, { mode: 'client' }, (session) =>
    takeEach(source, session, outcomes, async (_message, selected) => {
      await session.acknowledge().catch((error) => {
        outcomes.fail(selected, messageOf(error));
        throw error;
      });
      outcomes.succeed(selected);
    }),
  );
}
