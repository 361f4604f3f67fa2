import type { Connection } from '../../bridge/connection';
import { InDoubtError, type Session } from '../../bridge/messaging/messaging';
import type { MessageSource } from '../../jms/browsing';
import { checkSingleDestination, type Destination, sameDestination } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import { isExpired, type Message } from '../../jms/message';
import { checkAllowed } from '../allowed';
import { withSession } from '../with-session';
import { asRetried, withTimeToLiveRestarted } from './dead-letters';
import {
  describePlace,
  type Place,
  type Selected,
  type Selection,
  Tally,
  type TransferOptions,
  type TransferReport,
} from './report';
import { takeEach } from './take';

// Each of these throws if it cannot begin, and then nothing was taken. Once begun, it reports.
// What is passed on gets a new JMSMessageID, since brokers and clients drop an id they have seen; all else is kept.

const GONE = 'It is no longer there, or is out of reach.';

const ONLY_QUEUES = "Only a queue's pending messages can be moved. Copy these instead.";

/** Why messages of such a source cannot be transferred so, whatever the target. */
export function whyNotTransfer(
  connection: Connection,
  kind: MessageSource['kind'],
  action: 'copy' | 'resend' | 'move' | 'retry',
): string | undefined {
  const { messaging } = connection;
  const takes = action === 'move' || action === 'retry';
  if (takes && kind !== 'queue') return ONLY_QUEUES;
  const sendsHere = action === 'resend' || action === 'retry';
  return (
    messaging.whyNot('copy') ??
    (takes ? messaging.whyNot('receive') : undefined) ??
    (sendsHere ? messaging.whyNot('send') : undefined)
  );
}

export async function copyMessages(
  selection: Selection,
  target: Place,
  options: TransferOptions = {},
): Promise<TransferReport> {
  checkTarget(target);
  return copy(selection, target.connection, options, {
    route: (message) => readdressed(message, target.destination),
    did: (quantity) => `Copied ${quantity} to ${describePlace(target)}`,
  });
}

/** Sends each message again to its own destination, as new and with its time to live begun afresh. */
export async function resendMessages(selection: Selection, options: TransferOptions = {}): Promise<TransferReport> {
  const { connection } = selection;
  checkAllowed(connection, 'send');
  return copy(selection, connection, options, {
    route(message) {
      checkSingleDestination(message.destination);
      const now = Date.now();
      return { ...withTimeToLiveRestarted(message, now), timestamp: now };
    },
    did: (quantity) => `Resent ${quantity} on ${connection.name}`,
  });
}

export async function moveMessages(
  selection: Selection,
  target: Place,
  options: TransferOptions = {},
): Promise<TransferReport> {
  const source = sourceQueueOf(selection);
  checkTarget(target);
  if (target.connection === source.connection && sameDestination(target.destination, source.destination)) {
    throw new JmsError('InvalidDestinationException', `The messages are in ${describePlace(source)} already.`);
  }
  return move(selection, target.connection, options, {
    route: (message) => readdressed(message, target.destination),
    mayRefuse: target.connection.messaging.protocol === 'STOMP',
    did: (quantity) => `Moved ${quantity} to ${describePlace(target)}`,
  });
}

/** Moves dead letters back to where each came from. One from a topic is published again, to all its subscribers. */
export async function retryMessages(selection: Selection, options: TransferOptions = {}): Promise<TransferReport> {
  const { connection, destination } = sourceQueueOf(selection);
  checkAllowed(connection, 'send');
  return move(selection, connection, options, {
    route: (message) => asRetried(message, destination, Date.now()),
    mayRefuse: true,
    did: (quantity) => `Retried ${quantity} on ${connection.name}`,
  });
}

/** Gives the message to send, or throws the reason why there is none. */
type Route = (message: Message) => Message;

const readdressed = (message: Message, destination: Destination): Message => ({ ...message, destination });

function copy(
  selection: Selection,
  target: Connection,
  options: TransferOptions,
  { route, did }: { route: Route; did(quantity: string): string },
): Promise<TransferReport> {
  checkAllowed(selection.connection, 'copy');
  const tally = new Tally(selection.messages, options);
  return withSession(target, { mode: 'auto', signal: options.signal }, (session) =>
    tally.report(did, async () => {
      for await (const [selected, outgoing] of routable(selection, target, route, tally, options)) {
        await session.send(outgoing, { keepTimestamp: true }).catch((error) => {
          tally.fail(selected, messageOf(error));
          throw error;
        });
        tally.succeed(selected);
      }
    }),
  );
}

async function move(
  selection: Selection,
  target: Connection,
  options: TransferOptions,
  { route, mayRefuse, did }: { route: Route; mayRefuse: boolean; did(quantity: string): string },
): Promise<TransferReport> {
  const source = sourceQueueOf(selection);
  const tally = new Tally(selection.messages, options);
  const { signal } = options;

  const run = (from: Session, to: Session): Promise<TransferReport> =>
    tally.report(did, async () => {
      // Receiving a message only to give it back would count a delivery, so find those that cannot go by looking.
      if (mayRefuse) for await (const found of routable(selection, target, route, tally, options)) void found;
      await takeEach(source, from, tally, async (message, selected) => {
        let sent = false;
        try {
          await to.send(route(message), { keepTimestamp: true });
          sent = true;
          await (from === to ? from.commit() : from.acknowledge());
        } catch (error) {
          tally.fail(selected, `${whereAfterFailure(from === to, sent, error)} ${messageOf(error)}`);
          throw error;
        }
        tally.succeed(selected);
      });
    });

  // On one broker a transaction makes the move atomic. Between two, the source is acknowledged last.
  if (target === source.connection)
    return withSession(target, { mode: 'transacted', signal }, (both) => run(both, both));
  return withSession(target, { mode: 'auto', signal }, (to) =>
    withSession(source.connection, { mode: 'client', signal }, (from) => run(from, to)),
  );
}

function whereAfterFailure(atomic: boolean, sent: boolean, error: unknown): string {
  const inDoubt = error instanceof InDoubtError;
  if (atomic) return inDoubt ? 'It is in either the source or the target.' : 'It is still in the source.';
  if (sent) return 'It reached the target, and may still be in the source too.';
  return inDoubt ? 'It is still in the source, and may be in the target too.' : 'It is still in the source.';
}

/** Loads and routes each remaining message. Those that cannot go are accounted for and left out. */
async function* routable(
  { connection, source }: Selection,
  target: Connection,
  route: Route,
  tally: Tally,
  { signal }: TransferOptions,
): AsyncGenerator<[Selected, Message]> {
  for (const selected of tally.remaining) {
    if (tally.cancelled) return;
    const message = await connection.browsing.load(source, selected.key, { signal });
    let outgoing: Message;
    try {
      if (!message) throw new Error(GONE);
      outgoing = route(message);
      if (isExpired(outgoing, Date.now())) throw new Error('It has expired, so the broker would not deliver it.');
      const loss = target.messaging.whyNotCarry(outgoing);
      if (loss) throw new Error(loss);
    } catch (error) {
      tally.fail(selected, messageOf(error));
      continue;
    }
    yield [selected, outgoing];
  }
}

function checkTarget({ connection, destination }: Place): void {
  checkSingleDestination(destination);
  checkAllowed(connection, 'send');
}

function sourceQueueOf({ connection, source }: Selection): Place {
  if (source.kind !== 'queue') throw new JmsError('IllegalStateException', ONLY_QUEUES);
  checkSingleDestination(source.destination);
  checkAllowed(connection, 'copy', 'receive');
  return { connection, destination: source.destination };
}
