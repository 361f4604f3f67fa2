import type { BacklogId } from '../../jms/broker-state';
import type { Clock } from '../../jms/clock';
import type { TimelineKind } from '../../jms/debugging';
import { type Destination, sameDestination } from '../../jms/destination';
import type { ExceptionChain, ListenerMethod } from '../../jms/listeners';
import { type MessageId, type ProducerId, sameProducer } from '../../jms/message';

/** Sending, dispatching and acknowledging one message are three events. */
const KEPT_EVENTS = 100_000;

/** A kind of thing that happens, and how to say it. Nothing is put into words until somebody reads. */
export interface Step<Detail = never> {
  kind: TimelineKind;
  /** The entry's text in the timeline. */
  words(entry: Entry<Detail>): string;
  /** What the message then is in the entry's backlog, to follow "It is". Null if it has left that backlog. */
  state?: ((entry: Entry<Detail>) => string) | null;
  /** Backlogs other than the entry's that the message comes to wait in. */
  reaches?(entry: Entry<Detail>): readonly BacklogId[];
  /** For a step that names no message and ends all that were in its backlog: the words for one of them. */
  wordsForEach?(entry: Entry<Detail>): string;
  /** For a listener's exception. */
  failure?(entry: Entry<Detail>): { method: ListenerMethod; exception: ExceptionChain | undefined; lost: boolean };
  /** The first step that a message takes. */
  origin?: boolean;
}

export interface Entry<Detail = never> {
  sequence: number;
  time: number;
  step: Step<Detail>;
  clientId: string | undefined;
  destination: Destination | undefined;
  messageId: MessageId | undefined;
  transactionId: string | undefined;
  backlog: BacklogId | undefined;
  /** The values that the step's text needs, such as a count and a cause. Each step in steps.ts says what they hold. */
  number: number;
  detail: Detail;
}

/** The client, destination, message and transaction that an entry added with `note` is listed under. */
export type About = Partial<Pick<Entry, 'clientId' | 'destination' | 'messageId' | 'transactionId' | 'backlog'>>;

const REFERENCES = 7;
const NUMBERS = 3;

/**
 * The latest events, in a ring. Adding one makes no object and keeps none that came with the
 * message: whatever outlives a young-generation collection is what would make history costly.
 */
export class History {
  /** The sequence of the newest event. */
  last = 0;
  /** The newest entry that an injected fault wrote. */
  lastFault: Entry | undefined;
  private clearedUpTo = 0;
  private readonly clock: Clock;
  private readonly capacity: number;
  private readonly references: unknown[] = [];
  private readonly numbers: Float64Array;
  private producer: ProducerId | undefined;
  private destination: Destination | undefined;

  constructor(clock: Clock, capacity = KEPT_EVENTS) {
    this.clock = clock;
    this.capacity = capacity;
    this.numbers = new Float64Array(capacity * NUMBERS);
  }

  /** The sequence of the oldest event that is still kept. */
  get first(): number {
    return Math.max(this.clearedUpTo + 1, this.last - this.capacity + 1);
  }

  /** Forgets all events. Sequences go on. */
  clear(): void {
    this.clearedUpTo = this.last;
    this.lastFault = undefined;
  }

  add<Detail>(
    step: Step<Detail>,
    clientId: string | undefined,
    destination: Destination | undefined,
    messageId: MessageId | undefined,
    transactionId: string | undefined,
    backlog: BacklogId | undefined,
    number: number,
    detail: Detail,
    time = this.clock.now(),
  ): void {
    const { references, numbers } = this;
    const slot = this.last++ % this.capacity;
    let at = slot * REFERENCES;
    references[at++] = step;
    references[at++] = clientId;
    references[at++] = destination && this.sharedDestination(destination);
    references[at++] = messageId && (messageId.text === null ? this.sharedProducer(messageId.producerId) : messageId);
    references[at++] = transactionId;
    references[at++] = backlog;
    references[at] = detail;
    at = slot * NUMBERS;
    numbers[at++] = time;
    numbers[at++] = messageId ? messageId.sequence : 0;
    numbers[at] = number;
  }

  /** Adds an event that is rare enough to be put into words at once. */
  note(kind: TimelineKind, words: string, about: About = {}, state?: string | null): void {
    const { clientId, destination, messageId, transactionId, backlog } = about;
    const step: Step<undefined> = { kind, words: () => words, state: typeof state === 'string' ? () => state : state };
    this.add(step, clientId, destination, messageId, transactionId, backlog, 0, undefined);
    if (kind === 'fault') this.lastFault = this.read(this.last);
  }

  read(sequence: number): Entry {
    const { references, numbers } = this;
    const slot = (sequence - 1) % this.capacity;
    const at = slot * REFERENCES;
    const id = references[at + 3] as MessageId | ProducerId | undefined;
    const whole = !id || 'text' in id;
    return {
      sequence,
      time: numbers[slot * NUMBERS]!,
      step: references[at] as Step,
      clientId: references[at + 1] as string | undefined,
      destination: references[at + 2] as Destination | undefined,
      messageId: whole ? id : { producerId: id, sequence: numbers[slot * NUMBERS + 1]!, brokerSequence: 0, text: null },
      transactionId: references[at + 4] as string | undefined,
      backlog: references[at + 5] as BacklogId | undefined,
      number: numbers[slot * NUMBERS + 2]!,
      detail: references[at + 6] as never,
    };
  }

  // Each message brings its own copy of its producer and destination, and most repeat the last one's.

  private sharedProducer(producer: ProducerId): ProducerId {
    const last = this.producer;
    return last && sameProducer(last, producer) ? last : (this.producer = producer);
  }

  private sharedDestination(destination: Destination): Destination {
    const last = this.destination;
    return last && sameDestination(last, destination) ? last : (this.destination = destination);
  }
}
