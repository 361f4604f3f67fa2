import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import type { MessageSource } from '../../jms/browsing';
import {
  checkSingleDestination,
  type Destination,
  formatDestination,
  isTopic,
  sameDestination,
} from '../../jms/destination';
import type { MessagePlace } from '../../jms/flows';
import { formatMessageId, type Message } from '../../jms/message';
import { type Count, findDestination } from '../../jms/overview';
import { messageIdSelector } from '../../jms/selector/build';
import { checkAllowed } from '../allowed';
import { send } from '../sessions/send';
import { asFirstSent, withTimeToLiveRestarted } from './dead-letters';
import { retryMessages } from './move';
import { planRetry } from './retry-plan';

/** How one message would get to its consumers once more. */
export interface Redelivery {
  messageId: string;
  /** Where its consumers listen. */
  destination: Destination;
  /** How many there are now. */
  consumers: Count;
  /** Whole sentences. */
  description: string;
  /** True if every subscriber of a topic would get the message. */
  reachesOthers: boolean;
  /** Undefined if the message is still on its way, so that sending it again would deliver it twice. */
  run: (() => Promise<{ complete: boolean; text: string }>) | undefined;
}

/**
 * A dead letter is retried, a message that was consumed is sent again as a copy, and one that still waits is left
 * alone. Planning changes nothing on the broker, and throws if the connection cannot do what is needed.
 */
export async function planRedelivery(
  connection: Connection,
  message: Message,
  listed: MessagePlace | undefined,
  options: CallOptions = {},
): Promise<Redelivery> {
  const id = formatMessageId(message.id);
  const first = asFirstSent(message);
  const { destination } = first;
  const stored = listed && listed.source.kind !== 'recent' ? listed : await findInQueue(connection, message, options);
  const common = { messageId: id, destination, consumers: await countConsumers(connection, destination, options) };

  if (stored?.source.kind === 'queue' && !sameDestination(destination, message.destination)) {
    const selection = { connection, source: stored.source, messages: [{ key: stored.key, id }] };
    const { leftAlone, targets, publishes } = await planRetry(selection, options);
    if (leftAlone[0]) throw new Error(`This message cannot be delivered again. ${leftAlone[0].reason}`);
    const description = `It is retried, which moves it out of ${formatDestination(stored.source.destination)}: ${targets[0]}`;
    return { ...common, description, reachesOthers: publishes, run: () => retryMessages(selection) };
  }
  if (stored) {
    const description = 'The message has not been consumed yet, so it was not sent again.';
    return { ...common, description, reachesOthers: false, run: undefined };
  }

  checkAllowed(connection, 'send', 'copy');
  checkSingleDestination(destination);
  const name = formatDestination(destination);
  const reachesOthers = isTopic(destination);
  return {
    ...common,
    reachesOthers,
    description: `A copy is sent to ${name}, with a new id.${reachesOthers ? ' Every subscriber gets it.' : ''}`,
    async run() {
      const now = Date.now();
      await send(connection, { ...withTimeToLiveRestarted(first, now), timestamp: now });
      return { complete: true, text: `Sent a copy of the message to ${name} on ${connection.name}.` };
    },
  };
}

/** A recent message, or one that a session has received, may still lie in its queue. */
async function findInQueue(
  { browsing }: Connection,
  { id, destination }: Message,
  options: CallOptions,
): Promise<MessagePlace | undefined> {
  if (destination.kind !== 'queue' || browsing.whyNot('queue')) return undefined;
  const source: MessageSource = { kind: 'queue', destination };
  const selector = messageIdSelector([formatMessageId(id)]);
  let cursor: string | undefined;
  do {
    const { messages, next } = await browsing.page({ source, selector, cursor, limit: 1 }, options);
    if (messages[0]) return { source, key: messages[0].key };
    cursor = next;
  } while (cursor !== undefined);
  return undefined;
}

async function countConsumers(
  { management }: Connection,
  destination: Destination,
  options: CallOptions,
): Promise<Count> {
  if (management.whyNot('counts')) return undefined;
  const { destinations } = await management.overview(options);
  const counts = findDestination(destinations, destination);
  // A virtual topic's consumers are on its queues.
  return counts?.passesTo ? undefined : counts?.consumers;
}
