import type { Destination } from '../../jms/destination';
import type { DispatchPolicy } from './dispatch-policy';

/** All behaviour that can differ by destination. The core gets it from `policyFor` and nowhere else. */
export interface DestinationPolicy extends DispatchPolicy {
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
