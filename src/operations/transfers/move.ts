import { loadEach } from '../../bridge/browsing/load-each';
import type { Connection } from '../../bridge/connection';
import type { Session } from '../../bridge/messaging/messaging';
import type { MessageSource } from '../../jms/browsing';
import { checkSingleDestination, type Destination, sameDestination } from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import type { Message } from '../../jms/message';
import { findDestination } from '../../jms/overview';
import { checkAllowed } from '../allowed';
import { withSession } from '../with-session';
import { moveOnArtemis, retryOnArtemis } from './artemis';
import { moveClaimed } from './claimed';
import { withTimeToLiveRestarted } from './dead-letters';
import {
  describePlace,
  type NotDone,
  type Place,
  type Selected,
  type Selection,
  Outcomes,
  type TransferOptions,
  type TransferReport,
} from './report';
import { type Edit, retryTargets } from './retry-targets';
import { type Outgoing, outgoingFor, type Route, whereAfterFailure } from './route';
import { takeEach } from './take';

// Each transfer throws if it cannot begin, and then no message was taken. Once it has begun, it returns a report.
// A message that is sent again gets a new JMSMessageID, since brokers and clients drop an id that they have seen.

const MOVES_PER_REQUEST = 100;

const MESSAGE_NOT_FOUND = 'It is no longer there, or is out of reach.';

const ONLY_QUEUES = "Only a queue's pending messages can be moved. Copy these instead.";

/** The reason why `action` is impossible for this kind of source, whatever the target. Undefined if it is possible. */
export function whyNotTransfer(
  connection: Connection,
  kind: MessageSource['kind'],
  action: 'copy' | 'resend' | 'move' | 'retry',
): string | undefined {
  const { messaging } = connection;
  const consumes = action === 'move' || action === 'retry';
  if (consumes && kind !== 'queue') return ONLY_QUEUES;
  if (action === 'move' && brokerCanMove(connection)) return undefined;
  const sendsOnSource = action === 'resend' || action === 'retry';
  return (
    messaging.whyNot('copy') ??
    (consumes ? messaging.whyNot('receive') : undefined) ??
    (sendsOnSource ? messaging.whyNot('send') : undefined)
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
    describeDone: (quantity) => `Copied ${quantity} to ${describePlace(target)}`,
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
      return { message: { ...withTimeToLiveRestarted(message, now), timestamp: now } };
    },
    describeDone: (quantity) => `Resent ${quantity} on ${connection.name}`,
  });
}

export async function moveMessages(
  selection: Selection,
  target: Place,
  options: TransferOptions = {},
): Promise<TransferReport> {
  const { connection } = selection;
  const source = sourceQueueOf(selection, 'move');
  checkTarget(target);
  if (target.connection === connection && sameDestination(target.destination, source.destination)) {
    throw new JmsError('InvalidDestinationException', `The messages are in ${describePlace(source)} already.`);
  }
  const byBroker =
    target.connection === connection &&
    target.destination.kind === 'queue' &&
    brokerCanMove(connection) &&
    (await isUnused(target, options));
  if (!byBroker) checkAllowed(connection, 'copy', 'receive');
  const outcomes = new Outcomes(selection.messages, options);
  const route: Route = (message) => readdressed(message, target.destination);
  // A protocol that cannot read every message faithfully cannot send every message either.
  const checkFirst = target.connection.messaging.whyNot('copy') !== undefined;
  return outcomes.report(
    (quantity) => `Moved ${quantity} to ${describePlace(target)}`,
    async () => {
      if (byBroker) await moveByBroker(source, target.destination, outcomes);
      if (connection.management.isArtemis && target.connection === connection && target.destination.kind === 'queue')
        await moveOnArtemis(source, target.destination, outcomes, options);
      await move(selection, target.connection, { route, checkFirst }, outcomes, options);
    },
  );
}

export interface RetryOptions extends TransferOptions {
  /** Changes each copy before it is sent. A message for which it throws is left alone. */
  edit?: Edit;
  /** The messages that the user was told would be left alone. They are only reported. */
  leftAlone?: NotDone[];
}

/** Moves dead letters back to where each came from. `planRetry` tells beforehand who gets them. */
export async function retryMessages(selection: Selection, options: RetryOptions = {}): Promise<TransferReport> {
  const source = sourceQueueOf(selection, 'retry');
  const outcomes = new Outcomes(selection.messages, options);
  for (const message of options.leftAlone ?? []) outcomes.fail(message, message.reason);
  const { route } = await retryTargets(source, options);
  return outcomes.report(
    (quantity) => `Retried ${quantity} on ${source.connection.name}`,
    async () => {
      if (source.connection.management.isArtemis) {
        checkAllowed(source.connection, 'receive', 'send');
        await retryOnArtemis(
          source,
          routable(selection, source.connection, route, outcomes, options),
          outcomes,
          options,
        );
      }
      await move(selection, source.connection, { route, checkFirst: true }, outcomes, options);
    },
  );
}

const brokerCanMove = ({ management }: Connection): boolean =>
  management.moveMessages !== undefined && !management.whyNot('moveMessages');

/** A move by the broker keeps a message's id, and a queue that has ever had that id drops the message as a duplicate. */
async function isUnused({ connection, destination }: Place, { signal }: TransferOptions): Promise<boolean> {
  const { destinations } = await connection.management.overview({ signal });
  const counts = findDestination(destinations, destination);
  return counts ? counts.enqueued === 0 && counts.pending === 0 : destinations !== undefined;
}

const readdressed = (message: Message, destination: Destination): Outgoing => ({
  message: { ...message, destination },
});

function copy(
  selection: Selection,
  target: Connection,
  options: TransferOptions,
  { route, describeDone }: { route: Route; describeDone(quantity: string): string },
): Promise<TransferReport> {
  checkAllowed(selection.connection, 'copy');
  const outcomes = new Outcomes(selection.messages, options);
  return withSession(target, { mode: 'auto', signal: options.signal }, (session) =>
    outcomes.report(describeDone, async () => {
      for await (const [selected, outgoing] of routable(selection, target, route, outcomes, options)) {
        await session.send(outgoing.message, { keepTimestamp: true }).catch((error) => {
          outcomes.fail(selected, messageOf(error));
          throw error;
        });
        outcomes.succeed(selected);
      }
    }),
  );
}

/** Asks the broker to move the messages, which keeps their ids. Those that it does not move get no outcome yet. */
async function moveByBroker(source: Place, target: Destination, outcomes: Outcomes): Promise<void> {
  const { connection, destination } = source;
  const all = outcomes.remaining;
  const size = outcomes.rateLimit.batchSize(MOVES_PER_REQUEST);
  for (let start = 0; start < all.length && (await outcomes.waitForTurn(size)); start += size) {
    const batch: Selected[] = [];
    for (const selected of all.slice(start, start + size)) {
      const message = await connection.browsing.load({ kind: 'queue', destination }, selected.key);
      // The broker would overwrite a dead letter's origin. And a copy made for a virtual topic or a composite shares
      // its id with the other copies, so one of their queues would drop it as a duplicate.
      if (message && !message.originalDestination) batch.push(selected);
    }
    try {
      for (const key of await connection.management.moveMessages!(destination, batch, target))
        outcomes.succeed({ key });
    } catch (error) {
      // Jolokia's policy forbids the move, so nothing has moved.
      if (error instanceof JmsError && error.type === 'SecurityException') return;
      for (const selected of batch) outcomes.fail(selected, `It is in the source or the target. ${messageOf(error)}`);
      throw error;
    }
  }
}

/** Sends each remaining message where `route` says, and removes it from the source only once the target has it. */
async function move(
  selection: Selection,
  target: Connection,
  { route, checkFirst }: { route: Route; checkFirst: boolean },
  outcomes: Outcomes,
  options: TransferOptions,
): Promise<void> {
  if (outcomes.remaining.length === 0 || outcomes.cancelled) return;
  const source = sourceQueueOf(selection, 'move');
  const { connection, destination } = source;
  const { signal } = options;
  const { claims } = connection.management;
  if (claims) return moveClaimed(source, claims, target, route, outcomes, options);
  checkAllowed(connection, 'copy', 'receive');
  checkSingleDestination(destination);

  // Receiving a message and returning it would count a delivery, so browse first to find those that cannot be sent.
  if (checkFirst) for await (const found of routable(selection, target, route, outcomes, options)) void found;

  const run = (from: Session, to: Session): Promise<void> =>
    takeEach(source, from, outcomes, async (message, selected) => {
      let sent = false;
      try {
        const copy = await to.send(route(message).message, { keepTimestamp: true });
        sent = true;
        options.onSent?.(copy);
        await (from === to ? from.commit() : from.acknowledge());
      } catch (error) {
        outcomes.fail(selected, whereAfterFailure({ atomic: from === to, sent }, error));
        throw error;
      }
      outcomes.succeed(selected);
    });

  // On one broker a transaction makes the move atomic. Between two, the source is acknowledged last.
  if (target === connection) return withSession(target, { mode: 'transacted', signal }, (both) => run(both, both));
  return withSession(target, { mode: 'auto', signal }, (to) =>
    withSession(connection, { mode: 'client', signal }, (from) => run(from, to)),
  );
}

/** Loads and routes each remaining message. One that cannot be sent is recorded as failed, and skipped. */
export async function* routable(
  { connection, source, loaded }: Omit<Selection, 'messages'>,
  target: Connection,
  route: Route,
  outcomes: Outcomes,
  { signal }: TransferOptions,
): AsyncGenerator<[Selected, Outgoing, Message]> {
  if (outcomes.cancelled) return;
  const { browsing } = connection;
  const load: typeof browsing.load = async (from, key, call) => loaded?.get(key) ?? browsing.load(from, key, call);
  for await (const [selected, message] of loadEach(loaded ? { load } : browsing, source, outcomes.remaining, {
    signal,
  })) {
    if (outcomes.cancelled) return;
    let outgoing: Outgoing;
    try {
      if (!message) throw new Error(MESSAGE_NOT_FOUND);
      outgoing = outgoingFor(target, route, message);
    } catch (error) {
      outcomes.fail(selected, messageOf(error));
      continue;
    }
    yield [selected, outgoing, message];
  }
}

function checkTarget({ connection, destination }: Place): void {
  checkSingleDestination(destination);
  checkAllowed(connection, 'send');
}

export function sourceQueueOf({ connection, source }: Selection, action: 'move' | 'retry'): Place {
  const reason = whyNotTransfer(connection, source.kind, action);
  if (reason || source.kind !== 'queue') throw new JmsError('IllegalStateException', reason ?? ONLY_QUEUES);
  return { connection, destination: source.destination };
}
