import type { Application } from './applications';
import type { MessageSource } from './browsing';
import type { Destination } from './destination';
import type { Finding } from './findings';
import type { ExceptionChain, ListenerMethod } from './listeners';
import type { MessageSummary } from './summary';
import type { Stub } from './testing';

// What the message debugger shows and takes. All of it is safe to pass as JSON. Times are epoch
// milliseconds. Every text is plain, and may quote names that a client chose.

/** All that the debugger has to show, apart from the timeline. */
export interface DebugState {
  transactions: OpenTransaction[];
  findings: Finding[];
  breakpoints: Breakpoint[];
  held: HeldMessage[];
  paused: Destination[];
  faults: Fault[];
  stubs: Stub[];
  /** Changes when events that were read earlier may have got another application or name. */
  namesVersion: number;
}

export const EMPTY_DEBUG_STATE: DebugState = {
  transactions: [],
  findings: [],
  breakpoints: [],
  held: [],
  paused: [],
  faults: [],
  stubs: [],
  namesVersion: -1,
};

export interface OpenTransaction {
  /** Its uncommitted sends are the source `{ kind: 'transaction', id }`. */
  id: string;
  /** A transaction names its connection, not its session. Null for an XA branch recovered from the store. */
  client: { connectionId: string; clientId: string; own: boolean; application: Application } | null;
  xa: boolean;
  prepared: boolean;
  begunAt: number;
  lastActiveAt: number;
  sends: { destination: Destination; count: number }[];
  /** Acknowledgements that wait for the commit. A Java client sends them only as it commits. */
  acknowledged: number;
  /** What the connection's consumers hold, whether prefetched or received, in this session or another. */
  holds: { consumerId: string; destination: Destination; count: number }[];
  /** Why its commit will fail, if that is already certain. */
  doomed: string | null;
}

export const TIMELINE_KINDS = [
  'sent',
  'scheduled',
  'committed',
  'rolled-back',
  'dispatched',
  'acknowledged',
  /** A listener threw, as the Spring add-on reports. */
  'threw',
  'redelivered',
  /** Given back to its queue or subscription by a consumer that left. */
  'returned',
  'expired',
  'dead-lettered',
  'dropped',
  /** Held at a breakpoint, edited or released; a queue paused or resumed. */
  'breakpoint',
  'fault',
  /** A client or a consumer came or went, or the broker started. */
  'connection',
] as const;

export type TimelineKind = (typeof TIMELINE_KINDS)[number];

export interface TimelineEvent {
  /** Rises by one with each event, from 1 when the broker starts. */
  sequence: number;
  time: number;
  kind: TimelineKind;
  /** Null for what the broker did by itself. */
  clientId: string | null;
  /** The client's application, under the name that it had when the event was read. `text` uses that name too. */
  application: Application | null;
  destination: Destination | null;
  /** The JMSMessageID. */
  messageId: string | null;
  transactionId: string | null;
  /** The start of the body, while the message is among its destination's recent ones, or uncommitted. */
  preview: string | null;
  /** In plain words, without a subject: "dropped: the topic had no subscriber". */
  text: string;
  /** For `threw`. Only the latest exceptions are kept whole. */
  listener?: ListenerMethod | undefined;
  exception?: ExceptionChain | undefined;
}

/** An event must pass every part that is given. */
export interface TimelineFilter {
  kinds?: TimelineKind[];
  /** May be a wildcard. */
  destination?: Destination;
  /** All runs of this application. */
  application?: Application;
  clientId?: string;
  messageId?: string;
  transactionId?: string;
  /** Text to find, in any case, in the application's name, the destination, or the id of the client, message or transaction. */
  search?: string;
}

export interface TimelineRequest {
  filter?: TimelineFilter;
  /** Only events after this sequence: the previous page's `last`. */
  after?: number;
  /** Only events before this sequence, to page backwards. */
  before?: number;
  /** If more match, the newest are returned. At most 2,000. */
  limit: number;
}

export interface TimelinePage {
  /** Names this run of the broker. When it changes, sequences have begun again. */
  run: string;
  /** Oldest first. */
  events: TimelineEvent[];
  /** The newest sequence that was looked at, matching or not. */
  last: number;
  /** Matching events, older than these, that were left out for the limit. `before` reaches them. */
  skipped: number;
  /** Events in the range asked for, matching or not, that the history no longer had. */
  forgotten: number;
}

export interface MessageHistory {
  messageId: string;
  /** Oldest first. */
  steps: TimelineEvent[];
  /** Whole sentences: where it is now, or why it is gone. */
  now: string;
  /** A sentence, if the steps do not begin at the beginning. */
  incomplete: string | null;
}

export interface BreakpointSettings {
  /** A queue or topic, or a wildcard. */
  destination: Destination;
  selector: string | null;
}

export interface Breakpoint extends BreakpointSettings {
  id: string;
  hits: number;
}

/** Stopped before delivery. Those behind it wait, so that a breakpoint never reorders messages. */
export interface HeldMessage {
  id: string;
  /** Null if it was reached by a step. */
  breakpointId: string | null;
  /** Browsing loads it from `source` by `message.key`, like any other. */
  source: MessageSource;
  message: MessageSummary;
  since: number;
  /** On a topic: how many subscribers' copies are held. Whatever is done is done to all of them. */
  copies: number;
  /** Messages that wait behind it. */
  waiting: number;
  edited: boolean;
}

/** `step` releases it and holds the next message, whether or not that matches. */
export type HeldAction = 'release' | 'step' | 'drop';

export type FaultKind = 'crash' | 'cut' | 'fail' | 'lose-reply' | 'duplicate' | 'delay';
export type FaultMoment = 'send' | 'commit' | 'delivery';

/** The moments at which each kind of fault can strike, and what it then does. */
export const FAULTS: Record<FaultKind, Partial<Record<FaultMoment, string>>> = {
  fail: { send: 'Fail a send', commit: 'Fail a commit' },
  'lose-reply': { send: 'Lose the reply to a send', commit: 'Lose the reply to a commit' },
  duplicate: { delivery: 'Deliver a message twice' },
  delay: { send: 'Delay the reply to a send', commit: 'Delay the reply to a commit', delivery: 'Delay a delivery' },
  cut: {
    send: 'Cut the connection before a send is stored',
    commit: 'Cut the connection before a commit is stored',
    delivery: 'Cut the connection after a delivery',
  },
  crash: {
    send: 'Crash the broker before a send is stored',
    commit: 'Crash the broker before a commit is stored',
    delivery: 'Crash the broker after a delivery',
  },
};

export const LONGEST_DELAY_MS = 600_000;

export interface FaultSettings {
  kind: FaultKind;
  on: FaultMoment;
  /** Null for any. May be a wildcard. A commit matches if it sends to or acknowledges from it. */
  destination: Destination | null;
  /** Null for any. */
  clientId: string | null;
  /** Otherwise it strikes until it is cleared. */
  once: boolean;
  /** For `delay`. */
  delayMs?: number;
}

export interface Fault extends FaultSettings {
  id: string;
  hits: number;
  /** All of the above in a line. */
  description: string;
}
