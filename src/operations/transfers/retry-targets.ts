import { isDeepStrictEqual } from 'node:util';
import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import {
  type Destination,
  formatDestination,
  isTopic,
  matchesWildcard,
  membersOf,
  sameDestination,
  topic,
} from '../../jms/destination';
import { failedDestinationOf, failedSubscriptionOf } from '../../jms/dead-letter';
import type { Message } from '../../jms/message';
import { originOf } from '../../jms/origin';
import { type Count, type DestinationOverview, type DurableId, findDurable, type Overview } from '../../jms/overview';
import { compileSelector } from '../../jms/selector';
import { counted, formatNumber, formatSubscription } from '../../jms/wording';
import { asRetried } from './dead-letters';
import type { Place } from './report';
import type { Outgoing, Route } from './route';

// Who gets a dead letter when it is retried.

/** Returns a changed message, or throws the reason why it cannot. */
export type Edit = (message: Message) => Message;

export interface RetryTargets {
  route: Route;
  /** Says where `count` messages that are routed like this one go. */
  describe(outgoing: Outgoing, count: number): string;
}

export async function retryTargets(
  { connection, destination: deadLetterQueue }: Place,
  { edit = (message) => message, signal }: { edit?: Edit } & CallOptions,
): Promise<RetryTargets> {
  // Without an overview, a queue's dead letters can still be retried, and a topic's subscribers count as unknown.
  const overview = await connection.management.overview({ signal }).catch(() => undefined);
  /** The topics whose dead letters are not passed on to queues again. */
  const direct = new Set<string>();
  const counts = new Map<string, ReturnType<typeof countSubscribers>>();
  const subscribersOf = ({ name }: Destination): Count => {
    if (!counts.has(name)) counts.set(name, overview && countSubscribers(connection, overview, topic(name)));
    const count = counts.get(name);
    return count && count.subscribers + (direct.has(name) ? 0 : count.queues);
  };

  return {
    route(deadLetter) {
      const retried = asRetried(deadLetter, deadLetterQueue, Date.now());
      const message = edit(retried);
      const origin = connection.management.isArtemis && originOf(deadLetter);
      if (origin) {
        const isEdited = !isDeepStrictEqual(message, retried);
        if (isEdited && isTopic(message.destination)) {
          throw new Error('On Artemis, only an unchanged message can go back to one subscription.');
        }
        return { message, subscription: origin.subscription, isEdited };
      }
      if (!isTopic(message.destination)) return { message };
      const subscription = connection.management.claims && failedSubscriptionOf(deadLetter);
      if (subscription && overview) checkSubscription(overview, subscription, message);
      // The embedded broker gives such a dead letter to the topic's own subscribers only.
      const isDirect = connection.management.claims !== undefined && failedDestinationOf(deadLetter) !== undefined;
      if (isDirect) direct.add(message.destination.name);
      if (!subscription && subscribersOf(message.destination) === 0) {
        throw new Error(`${formatDestination(message.destination)} has no subscriber, so a retry would be discarded.`);
      }
      return { message, subscription };
    },

    describe({ message: { destination }, subscription, isEdited }, count) {
      const start = `${formatNumber(count)} to ${formatDestination(destination)}`;
      if (!isTopic(destination)) return `${start}.`;
      if (subscription) return `${start}, for subscription ${formatSubscription(subscription)} only.`;
      if (isEdited === false) return `${start}, for the subscriber that failed only, if it is still there.`;
      const all = subscribersOf(destination);
      if (all === undefined) {
        return `${start}: all its subscribers get each again, not only the one that failed. The broker does not tell how many there are; with none, the messages are lost.`;
      }
      if (all === 1) return `${start}, which has one subscriber.`;
      return `${start}: besides the one that failed, ${counted(all - 1, 'other subscriber')} will get each again.`;
    },
  };
}

function checkSubscription({ durables }: Overview, id: DurableId, message: Message): void {
  const durable = findDurable(durables, id);
  const named = `The subscription that failed, ${formatSubscription(id)},`;
  if (!durable || !membersOf(durable.topic).some((member) => matchesWildcard(member, message.destination))) {
    throw new Error(`${named} no longer exists. Move it instead.`);
  }
  if (compileSelector(durable.selector ?? '')?.matches(message) === false) {
    throw new Error(`${named} has a selector that does not match it.`);
  }
}

/** Counts offline durable subscriptions too, and the queues that a virtual or composite topic feeds. */
function countSubscribers(
  { management }: Connection,
  { destinations = [] }: Overview,
  published: Destination,
): { subscribers: number; queues: number } | undefined {
  if (management.whyNot('counts')) return undefined;
  const direct = destinations.find(({ destination }) => sameDestination(destination, published));
  if (direct?.consumers === undefined) return undefined;
  // Another broker does not tell its rules, so ActiveMQ's default is assumed.
  const isFed = ({ destination: { kind, name } }: DestinationOverview): boolean => {
    const fedBy = kind === 'queue' ? /^Consumer\.[^.]+\.(VirtualTopic\..+)$/.exec(name)?.[1] : undefined;
    return fedBy !== undefined && matchesWildcard(topic(fedBy), published);
  };
  const queues = management.claims ? (direct.passesTo ?? 0) : destinations.filter(isFed).length;
  return { subscribers: direct.consumers, queues };
}
