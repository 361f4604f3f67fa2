import type { ConnectionInfo, ConsumerInfo, ConsumerSnapshot } from './broker-state';
import type { Destination } from './destination';
import type { MessageId } from './message';

// What a test asks of the embedded broker. Apart from the last two interfaces, all of it is safe to pass as JSON.

/** A wait has run out of time. The message says what was awaited, and what the broker holds. */
export class WaitTimeoutError extends Error {
  override readonly name = 'WaitTimeoutError';
}

/** A wait for an idle broker waits for a late reply or a redelivery only if its delay is shorter than this. */
export const AWAITED_DELAY_MS = 10_000;

export interface IdleAnswer {
  /** Sentences on what was still under way when the time ran out. Empty if the broker is idle. */
  busy: string[];
  /** Changes whenever a message moves. */
  activity: number;
}

export interface SentRequest {
  /** A queue or topic, or a wildcard. */
  destination: Destination;
  selector: string | null;
  /** Waits until so many match, and returns the first of them. Without it, all that match are returned at once. */
  awaited?: { count: number; timeoutMs: number };
}

export interface ResetResult {
  /** How many messages were deleted. */
  removed: number;
  /** How many deleted messages a client still has, since it did not finish with them in time. */
  unfinished: number;
}

export interface AdvanceResult {
  /** How many scheduled messages and late replies of stubs were sent. */
  fellDue: number;
  expired: number;
}

export interface StubSettings {
  /** A queue or topic, or a wildcard. */
  destination: Destination;
  selector: string | null;
  /** The template of the reply's text. Null for a reply without a body. */
  body: string | null;
  /** The reply's properties. A text is a template. */
  properties: Record<string, string | number | boolean>;
  /** The reply's JMSType. */
  type: string | null;
  /** Where the reply goes if the request has no JMSReplyTo. */
  replyTo: Destination | null;
  delayMs: number;
  /** The stub consumes requests and answers none. */
  never: boolean;
}

export interface Stub extends StubSettings {
  id: string;
  /** How many requests it has consumed. */
  hits: number;
  /** The settings in a line. */
  description: string;
}

/** `ConnectionInfo.protocol` of a stub, which is a client inside the broker. */
export const STUB_PROTOCOL = 'stub';

/** Questions that a server can put to its client without the application noticing. A client may never answer. */
export interface ClientProbe {
  /** Calls back once the client has answered, and so all that it had written before has been handled. */
  roundTrip(answered: () => void): void;
  /**
   * Calls back once the consumer's listener, if it has one, has returned from all messages dispatched so far. `held` is
   * `TestActions.idsHeldBy` for that consumer.
   */
  afterListener(consumer: ConsumerInfo, held: () => MessageId[], answered: () => void): void;
  /** Has the consumer send the acknowledgements that it keeps back. That includes one for a listener that is running. */
  flushAcknowledgements(consumerId: string, prefetch: number): void;
}

/** What the tools for tests need of a broker, beyond what the rest of the debugger does. */
export interface TestActions {
  /** Whether the dispatcher has yet to look at some messages. */
  isDispatching(): boolean;
  /** How many messages with a higher key than `after` the consumer has not acknowledged, purged ones included. */
  heldBy(consumer: ConsumerInfo, after: number): number;
  /** The consumer's unacknowledged messages in the order of dispatch, each with its key as its `brokerSequence`. */
  idsHeldBy(consumer: ConsumerInfo): MessageId[];
  /** Unlike `Inspection.consumers`, this finishes no write, so a crash that follows loses what it should. */
  consumersNow(): ConsumerSnapshot[];
  probeOf(connection: ConnectionInfo): ClientProbe | undefined;
  /** Deletes the messages of all queues and subscriptions and of the scheduler, and returns their number. */
  deleteAll(): number;
  /** Deletes what a transaction has sent so far, and returns the number of messages. It can still commit. */
  discardSends(transactionId: string): number;
  /** Brings every due time and expiration that much nearer, and resolves once what became due has happened. */
  advanceTime(ms: number): Promise<AdvanceResult>;
}
