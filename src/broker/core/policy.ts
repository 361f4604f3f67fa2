import { DEAD_LETTER_QUEUE, type Destination, queue, sameDestination, topic } from '../../jms/destination';

/** All behaviour that can differ by destination. The core gets it from `policyFor` and nowhere else. */
export interface DestinationPolicy {
  /** Where expired and rejected messages go. Without it they are dropped. */
  deadLetterQueue: Destination | undefined;
  /** Otherwise only a persistent message in a queue or a durable subscription becomes a dead letter. */
  deadLettersEverything: boolean;
  /** Whether this is the dead-letter queue of some destination. */
  takesDeadLetters: boolean;
  /** Where the broker redelivers, it rejects a message that comes back unacknowledged this many times. */
  maxDeliveries: number;
  /** A virtual topic copies what is published to the queues that it feeds. */
  virtual: boolean;
  /** For a consumer queue of virtual topics: the topic or wildcard that feeds it. */
  fedBy: Destination | undefined;
}

export type PolicyFor = (destination: Destination) => DestinationPolicy;

export interface PolicySettings {
  /** With either set, each queue has a dead-letter queue of its own. */
  deadLetterPrefix?: string | undefined;
  deadLetterSuffix?: string | undefined;
}

const CONSUMER_QUEUE = /^Consumer\.[^.*>]+\.(VirtualTopic\..+)$/;

/** The policies of an ActiveMQ Classic with its default configuration. */
export function classicPolicies({ deadLetterPrefix = '', deadLetterSuffix = '' }: PolicySettings): PolicyFor {
  return (destination) => {
    const { kind, name } = destination;
    const individual = kind === 'queue' && deadLetterPrefix + deadLetterSuffix !== '';
    const shared = sameDestination(destination, DEAD_LETTER_QUEUE);
    const feeder = kind === 'queue' ? CONSUMER_QUEUE.exec(name)?.[1] : undefined;
    const own = individual ? queue(deadLetterPrefix + name + deadLetterSuffix) : DEAD_LETTER_QUEUE;
    return {
      deadLetterQueue: shared ? undefined : own,
      deadLettersEverything: false,
      takesDeadLetters: shared || (individual && name.startsWith(deadLetterPrefix) && name.endsWith(deadLetterSuffix)),
      maxDeliveries: Infinity,
      virtual: kind === 'topic' && name.startsWith('VirtualTopic.'),
      fedBy: feeder === undefined ? undefined : topic(feeder),
    };
  };
}
