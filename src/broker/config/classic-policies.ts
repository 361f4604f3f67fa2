import { DEAD_LETTER_QUEUE, queue, sameDestination, topic } from '../../jms/destination';
import type { PolicyFor } from '../core';
import { CLASSIC_DISPATCH } from './classic-dispatch';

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
      ...CLASSIC_DISPATCH,
      deadLetterQueue: shared ? undefined : own,
      deadLettersEverything: false,
      takesDeadLetters: shared || (individual && name.startsWith(deadLetterPrefix) && name.endsWith(deadLetterSuffix)),
      maxDeliveries: Infinity,
      virtual: kind === 'topic' && name.startsWith('VirtualTopic.'),
      fedBy: feeder === undefined ? undefined : topic(feeder),
    };
  };
}
