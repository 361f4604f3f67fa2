import type { Destination } from './destination';
import type { QueueOptions } from './queue-options';
import type { Selector } from './selector';

// Where a destination's messages go, as plain data. Each rule's `source` names what made it, for explanations:
// `<compositeQueue> at activemq.xml:12`. A rule of the default configuration has none.

export interface RoutingPolicy {
  /** What becomes of a message that its consumer rejects, and of one that expires. */
  rejected: DeadLetterRule;
  expired: DeadLetterRule;
  /** Whether this is the dead-letter queue of some destination. */
  takesDeadLetters: boolean;
  /** Where the broker redelivers, it rejects a message that comes back unacknowledged this many times. */
  maxDeliveries: number;
  /** With it, such a message waits before each further delivery, while the messages behind it go on. */
  redeliveryDelay?: RedeliveryDelay | undefined;
  /** With it, a rejected message is delivered again later, until the redeliveries are used up. */
  redelivery: RedeliveryRule | undefined;
  /** Set for a composite destination. */
  forwarding: Forwarding | undefined;
  /** The virtual topic rules that apply to this topic. */
  virtualTopics: VirtualTopic[];
  /** All such rules of the broker, so that a name that nearly fits one can be recognised. */
  allVirtualTopics: VirtualTopic[];
  /** Set for a consumer queue of virtual topics. */
  fedBy: Feed[] | undefined;
  /** The optional advisories that are on. */
  advisories: OptionalAdvisory[];
  /** Whether an advisory about a message includes that message's body. */
  advisoriesIncludeBody: boolean;
  /**
   * The destination is removed once it has been empty and unused for this long. With `onlyAfterConsumer`, it stays
   * until it has had a consumer, and producers do not count as use.
   */
  removeInactive: { afterMs: number; checkEveryMs: number; onlyAfterConsumer?: true; source: string } | undefined;
  /** How often messages that no consumer reaches are checked for expiry. 0 for never. */
  expiryPeriodMs: number;
  /** Changes the expiration of a message as it arrives. `never` clears it. */
  expiryDelay?: ExpiryDelay | 'never' | undefined;
  /** The options of this queue. Those that a client gave when it created the queue win. */
  queueOptions?: QueueOptions | undefined;
  /** False if no application may create this destination. */
  autoCreate?: false | undefined;
  /** What becomes of a message that is published to a topic without any subscription. */
  unrouted?: DeadLetterRule | undefined;
  /** With it, a message is dropped if one of the last `remembered` had the same value of this property. */
  duplicateIds?: { property: string; remembered: number } | undefined;
}

/** The wait after delivery n is `firstMs * multiplier ** (n - 1)`, varied at random by up to `spread`, and at most `maxMs`. */
export interface RedeliveryDelay {
  firstMs: number;
  multiplier: number;
  maxMs: number;
  spread: number;
  source: string;
}

/** A message without an expiration lives for `defaultMs`, if that is set. Any time to live is kept within the two limits. */
export interface ExpiryDelay {
  defaultMs: number | undefined;
  minMs: number;
  maxMs: number;
}

export interface DeadLetterRule {
  /** Without it the message is dropped. */
  to: Destination | undefined;
  /** `to` is not created. If it does not exist, the message is dropped. */
  onlyIfExists?: true | undefined;
  /** Gets a second copy of the dead letter, and is created if need be. */
  alsoTo?: Destination | undefined;
  /** With it, a durable subscription's dead letters go to `before`, its client id, `:`, its name and `after`. */
  perDurable?: { before: string; after: string } | undefined;
  /** Whether a non-persistent message becomes a dead letter. */
  nonPersistent: boolean;
  /** Whether a message of a non-durable subscriber becomes a dead letter. */
  nonDurable: boolean;
  /** The dead letter's time to live. 0 for ever. */
  timeToLiveMs: number;
  /** The dead letter has the properties of origin.ts in place of a failure cause, and keeps its delivery mode. */
  marksOrigin?: boolean;
  source: string | undefined;
}

export interface RedeliveryRule {
  /** Infinity for no limit. */
  maxRedeliveries: number;
  firstDelayMs: number;
  /** The later delays, if `multiplier` is 1. Otherwise each is the last one multiplied, up to `maxDelayMs`. */
  delayMs: number;
  multiplier: number;
  maxDelayMs: number;
  /** Each later delay varies at random by up to this fraction. */
  spread: number;
  source: string;
}

export interface Forwarding {
  forwards: Forward[];
  /** When the destination itself gets the message too. `unmatched`: only if it was forwarded nowhere. */
  keeps: 'always' | 'never' | 'unmatched';
  source: string;
}

export interface Forward {
  to: Destination;
  /** Without it every message is forwarded. */
  selector: Selector | undefined;
  /** `to` is not created. If it does not exist, the copy is dropped. */
  onlyIfExists?: true | undefined;
  /** A divert's copy has the properties of origin.ts. If an exclusive one matches, the others do not apply. */
  divert?: { name: string; exclusive: boolean } | undefined;
  source: string;
}

/** What is published to a topic that `name` covers is copied to the queues named prefix, topic and postfix. */
export interface VirtualTopic {
  name: string;
  prefix: string;
  postfix: string;
  /** A queue gets a copy only if one of its open consumers selects the message. */
  selectorAware: boolean;
  /** Whether a copy's JMSDestination is its queue. Otherwise it stays the topic. */
  setOriginalDestination: boolean;
  source: string | undefined;
}

export interface Feed {
  /** The topic or wildcard that the queue's name contains. */
  topic: Destination;
  rule: VirtualTopic;
}

export type OptionalAdvisory =
  'MessageDelivered' | 'MessageDispatched' | 'MessageConsumed' | 'MessageDiscarded' | 'NoConsumer';

/** What a policy did with a message at one destination. */
export interface Routing {
  /** Completes "The message …". Undefined if only the default configuration was at work. */
  explanation: string | undefined;
  /** The destination itself did not get the message. */
  bypassed: boolean;
  /** How many other destinations it passed the message to. */
  copies: number;
}

/** The part of a destination's snapshot that tells of its policy. */
export interface PolicySnapshot {
  policy: RoutingPolicy;
  /** What differs from the default configuration, as short lines for a person. */
  policyLines: string[];
  /** How many destinations it forwards to or, as a virtual topic, feeds. */
  passesTo: number;
}

/** What a configuration can switch for a whole broker. */
export interface BrokerFeatures {
  /** Without it, new messages are not stored. Those that an earlier run stored stay stored. */
  persistent: boolean;
  /** Without it, a message's delay is ignored. Jobs that an earlier run stored wait for a run that has it. */
  schedulerSupport: boolean;
  /** Without it, only the advisories that clients need for temporary destinations are sent. */
  advisorySupport: boolean;
  /** The name of the configuration file, if one is in force. */
  file?: string | undefined;
}

/** ActiveMQ's default `expireMessagesPeriod`. */
export const DEFAULT_EXPIRY_PERIOD_MS = 30_000;

export const DEFAULT_FEATURES: BrokerFeatures = {
  persistent: true,
  schedulerSupport: true,
  advisorySupport: true,
};

/** Completes a sentence with the rule that was at work, if a configuration made it. */
export function bySource(source: string | undefined): string {
  return source === undefined ? '' : ` by ${source}`;
}

/** The queue in which the consumer of this name gets the topic's messages. */
export function consumerQueueName({ prefix, postfix }: VirtualTopic, consumer: string, topicName: string): string {
  return [prefix.split('*').join(consumer), topicName, postfix.split('*').join(consumer)].join('');
}
