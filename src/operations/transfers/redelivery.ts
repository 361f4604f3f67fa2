import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import type { MessageSource } from '../../jms/browsing';
import {
  checkSingleDestination,
  type Destination,
  formatDestination,
  isTopic,
  matchesWildcard,
  membersOf,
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
  const stored = listed && listed.source.kind !== 'recent' ? listed : await findInQueue(connection, message, options);
  const queue = stored?.source.kind === 'queue' ? stored.source.destination : undefined;
  const isDeadLetter = !sameDestination(first.destination, message.destination);
  // A virtual topic can be set to leave its own name on the copies in its queues.
  const destination = isDeadLetter ? first.destination : (queue ?? first.destination);
  const name = formatDestination(destination);
  const common = { messageId: id, destination, consumers: await countConsumers(connection, destination, options) };

  if (stored && queue && isDeadLetter) {
    const selection = { connection, source: stored.source, messages: [{ key: stored.key, id }] };
    const { leftAlone, targets, publishes } = await planRetry(selection, options);
    if (leftAlone[0]) throw new Error(`This message cannot be delivered again. ${leftAlone[0].reason}`);
    const move = `It is moved from ${formatDestination(queue)} back to ${name}.`;
    return {
      ...common,
      description: isTopic(destination) ? `${move} ${targets[0]}` : move,
      reachesOthers: publishes,
      async run() {
        // A broker that has restarted since the plan may have given the key to another message.
        const now = await connection.browsing.load(stored.source, stored.key);
        if (!now || formatMessageId(now.id) !== id) throw new Error('The message is no longer there.');
        return retryMessages(selection);
      },
    };
  }
  if (stored) {
    const description = 'The message has not been consumed yet, so it was not sent again.';
    return { ...common, description, reachesOthers: false, run: undefined };
  }

  checkAllowed(connection, 'send', 'copy');
  checkSingleDestination(destination);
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
  const { destinations, clients } = await management.overview(options);
  const counts = findDestination(destinations, destination);
  // A virtual topic's consumers are on its queues.
  if (counts) return counts.passesTo ? undefined : counts.consumers;
  // Only a wildcard can have consumers for a destination that does not exist yet.
  return clients
    ?.flatMap(({ consumers }) => consumers)
    .filter((each) => membersOf(each.destination).some((member) => matchesWildcard(member, destination))).length;
}
