import type { Destination } from './destination';
import type { ExceptionChain, ListenerMethod } from './listeners';
import type { DurableId } from './overview';
import type { WaitingFindingKind } from './waiting';

export type FindingKind =
  | WaitingFindingKind
  | 'idle-transaction'
  | 'closed-without-commit'
  | 'unheard-topic'
  | 'topic-concurrency'
  | 'queue-topic-mismatch'
  | 'near-miss-name'
  | 'virtual-topic-name'
  | 'selector-matches-nothing'
  | 'selector-type-mismatch'
  | 'duplicate-send'
  | 'late-reply'
  | 'redelivery-loop'
  | 'dead-letter'
  | 'lost-after-exception'
  | 'expiration-unit'
  | 'schedule-ignored'
  | 'dropped-by-policy'
  | 'not-authorized'
  | 'needs-scheduler'
  | 'deep-selector'
  | 'auto-ack-drains'
  | 'durable-backlog-discarded'
  | 'lost-in-restart';

/** A row of the tree. */
export type FindingSubject =
  | { kind: 'destination'; destination: Destination }
  | ({ kind: 'durable' } & DurableId)
  | { kind: 'consumer'; connectionId: string; consumerId: string }
  | { kind: 'connection'; connectionId: string }
  | { kind: 'transaction'; id: string };

export interface Finding {
  /** Stays the same for as long as the finding stands. */
  id: string;
  kind: FindingKind;
  /** The rows concerned, the most particular first. There is at least one. */
  subjects: FindingSubject[];
  /** A few words, for a row. */
  title: string;
  /** Whole sentences, as is `change`. */
  happened: string;
  change: string;
  /** A message whose history shows it. */
  messageId: string | null;
  /** Set if the Spring add-on has reported what a listener threw for that message. */
  listener?: ListenerMethod | undefined;
  exception?: ExceptionChain | undefined;
  since: number;
}
