import type { BacklogId, DispatchRule } from './broker-state';

/** Asks about a queue or subscription as a whole or, with `key` or `messageId`, about one message in it. */
export interface WaitingQuestion {
  source: BacklogId;
  /** A key as a browse hands it out. */
  key?: string;
  /** A JMSMessageID, for a caller that has no key. */
  messageId?: string;
}

export type WaitingReason =
  | DispatchRule
  // Nothing waits.
  | 'empty'
  | 'gone'
  // The message is not in a queue or subscription yet.
  | 'scheduled'
  | 'uncommitted-send'
  // The message is on the broker.
  | 'no-consumer'
  | 'offline-durable'
  | 'expired'
  | 'claimed'
  | 'breakpoint'
  | 'pause'
  | 'fault'
  | 'higher-priority'
  | 'next-turn'
  // The message is in flight.
  | 'unacknowledged'
  | 'prefetched'
  | 'redelivery-delay'
  | 'behind-redelivery'
  | 'uncommitted-acknowledgement';

export interface WaitingAnswer {
  reason: WaitingReason;
  /** A few words, for a row or a box in a picture. */
  title: string;
  /** Whole sentences, as are `change` and each of `details`. */
  text: string;
  /** What would let the message go on, unless waiting is all that it takes. */
  change: string | null;
  /** Why each other consumer does not get the message and, for a whole queue, why other messages wait. */
  details: string[];
  /** The message that `text` is about. */
  messageId: string | null;
}

/** The findings about consumers and about messages that wait. */
export type WaitingFindingKind =
  | 'never-acknowledges'
  | 'not-started'
  | 'unacknowledged-limit'
  | 'prefetch-starvation'
  | 'blocked-by-redelivery'
  | 'waits-beside-idle-consumer';
