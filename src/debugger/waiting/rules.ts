import type { ConsumerInfo, ConsumerSnapshot, DispatchRule, DispatchState } from '../../jms/broker-state';
import { isTopic } from '../../jms/destination';
import { CONVERT_STRINGS_PREFIX } from '../../jms/selector';
import { counted, formatNumber } from '../../jms/wording';
import { shorten } from '../words';

// The dispatcher's rules in words, with advice for the client's protocol. A new rule does not compile until it is here.

export interface RuleWords {
  title: string;
  /** Completes a sentence that begins with the refused consumer. */
  because: string;
  change: string;
}

/** `nameOf` gives words such as "a consumer of billing". */
type Explain = (
  consumer: ConsumerSnapshot,
  state: DispatchState,
  nameOf: (consumer: ConsumerInfo) => string,
) => RuleWords;

export const RULES: Record<DispatchRule, Explain> = {
  selector: ({ info }) => ({
    title: 'No selector matches',
    because: `has the selector ${shorten(info.selector!.replace(CONVERT_STRINGS_PREFIX, ''))}, which does not match the message`,
    change: 'Correct the selector or the message, or start a consumer that selects it.',
  }),
  'message-group': (_, { message, groupOwner }, nameOf) => ({
    title: 'Its group belongs to another consumer',
    because: `cannot take the message, because its group "${shorten(message.head.groupId!)}" belongs to ${nameOf(groupOwner!)}`,
    change:
      'Find out what keeps the owner of the group busy, or spread the messages over more values of JMSXGroupID. A group passes to another consumer only when its owner closes.',
  }),
  'exclusive-consumer': (_, { exclusive, allExclusive }, nameOf) => ({
    title: 'Another consumer is exclusive',
    because: `gets nothing while ${nameOf(exclusive!)} is the exclusive consumer${allExclusive ? ", since the queue's policy makes every consumer exclusive" : ''}`,
    change: `If the consumers should share the work, remove ${allExclusive ? allExclusiveSetting(exclusive!) : isStomp(exclusive!) ? 'activemq.exclusive:true from the SUBSCRIBE frame' : 'consumer.exclusive=true from the destination, or exclusiveConsumer from the connection factory'}.`,
  }),
  stopped: () => ({
    title: 'Its consumer is stopped',
    because: 'is stopped',
    change: 'Call connection.start().',
  }),
  congested: () => ({
    title: 'Its consumer is not reading',
    because: 'has not read from its socket what the broker has already sent',
    change: 'See whether the process is suspended, or busy in the thread that reads the socket.',
  }),
  'unacknowledged-limit': ({ info, unacknowledged }) => ({
    title: 'Too many unacknowledged messages',
    because: `has ${counted(unacknowledged, 'unacknowledged message')}, which is the broker's limit`,
    change: isStomp(info) ? 'Send ACK frames, or COMMIT, sooner.' : 'Acknowledge or commit more often.',
  }),
  'no-pull': ({ info }) => ({
    title: 'Its consumer has not asked for it',
    because: `has a prefetch of 0${byPolicy(info)}, and ${isStomp(info) ? 'STOMP cannot ask for a message' : 'is not waiting in receive()'}`,
    change: info.connection.own
      ? 'Receive it in the Sessions view.'
      : isStomp(info)
        ? "Subscribe with activemq.prefetchSize:1, which takes precedence over the broker's policy."
        : 'Call receive(). With a prefetch of 0, each call fetches one message.',
  }),
  'prefetch-full': ({ info, prefetch, unacknowledged }) =>
    isCore(info)
      ? {
          title: "Its consumer's window is full",
          because: `has used up its consumerWindowSize, with ${counted(unacknowledged, 'unacknowledged message')}`,
          change:
            'The consumer gets more when the application takes those that it has or, with a window of 0, asks for one. If it is only slow, add consumers.',
        }
      : {
          title: "Its consumer's prefetch is full",
          because: `has used up its ${prefetch > 0 ? `prefetch of ${formatNumber(prefetch)}` : 'credit'}${byPolicy(info)}, with ${counted(unacknowledged, 'unacknowledged message')}`,
          change: `The consumer gets more when it ${isStomp(info) ? 'sends ACK frames' : 'acknowledges or commits'}. If it is only slow, add consumers.`,
        },
  'page-full': (_, { page }) => ({
    title: 'Behind a full page',
    because: `cannot reach the message: ${counted(page!.size)} or more that it cannot take wait ahead of it, and the broker looks no further than its maxPageSize`,
    change:
      "Consume or expire the messages ahead of it, give each kind a queue of its own, or raise maxPageSize in the queue's <policyEntry>.",
  }),
};

function allExclusiveSetting(consumer: ConsumerInfo): string {
  return isCore(consumer)
    ? "the queue's option exclusive"
    : "allConsumersExclusiveByDefault from the broker's configuration";
}

function byPolicy({ prefetchByPolicy }: ConsumerInfo): string {
  return prefetchByPolicy ? " (set by the broker's policy)" : '';
}

export function isStomp({ connection }: ConsumerInfo): boolean {
  return connection.protocol === 'STOMP';
}

export function isCore({ connection }: Pick<ConsumerInfo, 'connection'>): boolean {
  return connection.protocol === 'Core';
}

export function lowerPrefetch(consumer: ConsumerInfo): string {
  const how = isStomp(consumer)
    ? 'subscribe with activemq.prefetchSize:1'
    : isCore(consumer)
      ? 'add consumerWindowSize=0 to the broker URL'
      : 'add jms.prefetchPolicy.queuePrefetch=1 to the broker URL';
  return `Lower the prefetch of the consumer that holds the messages, so that work goes to whoever is free: ${how}.`;
}

/** What an application that holds messages and acknowledges none may have left out. */
export function howToAcknowledge(consumer: ConsumerInfo, transacted: boolean): string {
  if (consumer.connection.own) return `${transacted ? 'Commit' : 'Acknowledge'} it in the Sessions view.`;
  if (isStomp(consumer)) {
    return transacted
      ? 'Its connection has an open transaction: send an ACK frame for each message, and then COMMIT.'
      : 'Send an ACK frame for each message once it is handled.';
  }
  return transacted
    ? 'Its connection has an open transaction: call session.commit() after receiving.'
    : 'With CLIENT_ACKNOWLEDGE, call message.acknowledge() once a message is handled.';
}

/** Whether a healthy consumer of this kind may keep back the acknowledgements of messages that it has finished with. */
export function mayAcknowledgeLazily(consumer: ConsumerInfo): boolean {
  // DUPS_OK_ACKNOWLEDGE is lazy only on a topic, and the client does not tell the broker its mode.
  return consumer.optimizedAcknowledge === true || (!isStomp(consumer) && isTopic(consumer.destination));
}

export const NON_BLOCKING =
  'Add jms.nonBlockingRedelivery=true to the broker URL (in Spring Boot, spring.activemq.broker-url), so that other messages go ahead while one waits for its retry. That gives up their order. If the order matters, shorten the delays of the redelivery policy.';

/** Leaves a destination's name, such as `queue://a`, as it is. */
export function capitalized(words: string): string {
  return /^\w+ /.test(words) ? words[0]!.toUpperCase() + words.slice(1) : words;
}
