import type { Connection } from '../../bridge/connection';
import { InDoubtError, type Session } from '../../bridge/messaging/messaging';
import {
  checkSingleDestination,
  type Destination,
  isTemporary,
  queue,
  sameDestination,
  topic,
} from '../../jms/destination';
import { JmsError, messageOf } from '../../jms/errors';
import type { Message } from '../../jms/message';
import { decodeProperties, withProperties } from '../../jms/properties';
import { checkAllowed } from '../allowed';
import { withSession } from '../with-session';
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

export async function copyMessages(
  selection: Selection,
  target: Place,
  options: TransferOptions = {},
): Promise<TransferReport> {
  checkAllowed(selection.connection, 'copy');
  checkTarget(target);
  const tally = new Tally(selection.messages, options);
  const route: Route = (message) => readdressed(message, target.destination);
  return withSession(target.connection, { mode: 'auto', signal: options.signal }, (session) =>
    tally.report(
      (quantity) => `Copied ${quantity} to ${describePlace(target)}`,
      async () => {
        for await (const [selected, copy] of routable(selection, target.connection, route, tally, options)) {
          await session.send(copy, { keepTimestamp: true }).catch((error) => {
            tally.fail(selected, messageOf(error));
            throw error;
          });
          tally.succeed(selected);
        }
      },
    ),
  );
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
    route: (message) => revived(message, destination),
    mayRefuse: true,
    did: (quantity) => `Retried ${quantity} on ${connection.name}`,
  });
}

/** Where a dead letter came from, if it says. */
export function originOf(message: Message): Destination | undefined {
  if (message.originalDestination) return message.originalDestination;
  const properties = decodeProperties(message);
  const [address, routing] = [properties.get('_AMQ_ORIG_ADDRESS'), properties.get('_AMQ_ORIG_ROUTING_TYPE')];
  if (address?.type !== 'string') return undefined;
  // Artemis numbers multicast 0 and anycast 1.
  return (routing?.type === 'byte' && routing.value === 0 ? topic : queue)(address.value);
}

/** Gives the message to send, or throws the reason why there is none. */
type Route = (message: Message) => Message;

const readdressed = (message: Message, destination: Destination): Message => ({ ...message, destination });

const MARKS_OF_DEATH = /^(dlqDeliveryFailureCause|originalExpiration|_AMQ_ORIG_\w+|_AMQ_ACTUAL_EXPIRY)$/;

function revived(message: Message, deadLetterQueue: Destination): Message {
  const origin = originOf(message);
  if (!origin || sameDestination(origin, deadLetterQueue))
    throw new Error('It does not say where it came from. Move it instead.');
  if (isTemporary(origin)) throw new Error('It came from a temporary destination. Move it instead.');
  checkSingleDestination(origin);
  const marks = [...decodeProperties(message).keys()].filter((name) => MARKS_OF_DEATH.test(name));
  const cleaned = withProperties(message, Object.fromEntries(marks.map((name) => [name, undefined])));
  return { ...cleaned, destination: origin, originalDestination: null };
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
  if (source.kind !== 'queue') {
    throw new JmsError('IllegalStateException', "Only a queue's pending messages can be moved. Copy these instead.");
  }
  checkSingleDestination(source.destination);
  checkAllowed(connection, 'copy', 'receive');
  return { connection, destination: source.destination };
}
