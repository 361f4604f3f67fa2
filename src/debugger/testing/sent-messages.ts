import { pause } from '../../jms/clock';
import { type Destination, formatDestination, isAdvisory, sameDestination } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { MiB } from '../../jms/limits';
import type { Message } from '../../jms/message';
import { PinnedBytes } from '../../jms/pinned-bytes';
import { compileSelector } from '../../jms/selector';
import type { SentRequest } from '../../jms/testing';
import type { DebuggedBroker, RecentMessages } from '../ports';
import { POLL_MS } from './idle';

/** With their headers, this is about 100,000 small messages. */
const BUDGET_BYTES = 64 * MiB;

/** Every message that has arrived since the last reset, in order. */
export interface Recording {
  messages: Message[];
  /** Set once a message did not fit. No later one is recorded either. */
  isFull: boolean;
}

/** Answers what was sent to a destination, consumed or not. Before the first reset it records nothing itself. */
export class SentMessages {
  recording: Recording | undefined;
  /** Set if a crash has lost what was sent before it. */
  followsCrash = false;
  private readonly broker: DebuggedBroker;
  private readonly recent: RecentMessages;
  private stopRecording: (() => void) | undefined;

  constructor(broker: DebuggedBroker, recent: RecentMessages) {
    this.broker = broker;
    this.recent = recent;
  }

  /** Starts anew, or goes on with the recording of a broker that crashed. */
  record(recording: Recording = { messages: [], isFull: false }): void {
    const pinned = new PinnedBytes();
    for (const message of recording.messages) pinned.add(message);
    this.recording = recording;
    this.stopRecording?.();
    this.stopRecording = this.broker.listeners.add(
      ['enqueued'],
      ({ message, origin, connection, backlogs: [backlog] }) => {
        // A duplicate that a fault made, and a redelivery by the broker, were not sent by anyone.
        const isRepeat = origin === 'replay' || (origin === 'send' && !connection && message.redeliveries > 0);
        if (recording.isFull || isRepeat || isAdvisory(message.destination)) return;
        pinned.add(message);
        if (pinned.total > BUDGET_BYTES) return void (recording.isFull = true);
        // A virtual topic's copy in a queue can still name the topic.
        const destination = backlog?.kind === 'queue' ? backlog.destination : message.destination;
        recording.messages.push(
          sameDestination(destination, message.destination) ? message : { ...message, destination },
        );
      },
    );
  }

  /** With `awaited`, returns fewer messages than its count only if the time ran out. */
  async find({ destination, selector: text, awaited }: SentRequest): Promise<Message[]> {
    const { clock, inspect, admin } = this.broker;
    const selector = compileSelector(text ?? '');
    const { count = Infinity, timeoutMs = 0 } = awaited ?? {};
    const endsAt = clock.now() + timeoutMs;
    const matches = (message: Message): boolean =>
      inspect.covers(destination, message.destination) && (selector?.matches(message) ?? true);
    let searched: { messages?: Message[]; upTo: number; found: Message[] } = { upTo: 0, found: [] };
    for (;;) {
      // Asking this finishes the writes of the sends that have arrived.
      admin.lastKey();
      const { messages, isFull } = this.recording ?? this.fromRecent(destination);
      if (messages !== searched.messages) searched = { messages, upTo: 0, found: [] };
      const { found } = searched;
      for (; searched.upTo < messages.length && found.length < count; searched.upTo++) {
        if (matches(messages[searched.upTo]!)) found.push(messages[searched.upTo]!);
      }
      if (found.length === count) return found;
      if (isFull) {
        const problem = `More was sent since the last reset than the ${BUDGET_BYTES / MiB} MiB that the broker records, so it cannot tell all that went to ${formatDestination(destination)}.`;
        throw new JmsError('ResourceAllocationException', problem);
      }
      if (clock.now() >= endsAt) return found;
      await pause(clock, this.recording ? POLL_MS : 10 * POLL_MS);
    }
  }

  /** The newest first. */
  latest(most: number): Message[] {
    const all = this.recording?.messages ?? this.recentOf(this.broker.inspect.destinations());
    return all.slice(-most).reverse();
  }

  private fromRecent(destination: Destination): Recording {
    const covered = this.broker.inspect.destinations(destination);
    const hasLost = covered.some((each) => each.counters.enqueued > this.recent(each.destination).length);
    if (!hasLost && !this.followsCrash) return { messages: this.recentOf(covered), isFull: false };
    const limit = hasLost
      ? 'only the last 500 messages of a destination, within 32 MiB for all'
      : 'none across a crash';
    const problem = `The broker cannot tell all that went to ${formatDestination(destination)}. Until its first reset, it keeps ${limit}.`;
    throw new JmsError('ResourceAllocationException', problem);
  }

  private recentOf(destinations: { destination: Destination }[]): Message[] {
    const all = destinations.flatMap(({ destination }) => this.recent(destination));
    const isSent = ({ redeliveries, originalDestination }: Message): boolean =>
      redeliveries === 0 || !!originalDestination;
    return all
      .sort((a, b) => a.key - b.key)
      .map(({ message }) => message)
      .filter(isSent);
  }
}
