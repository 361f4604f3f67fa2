import type { BrowsePage, BrowseRequest, MessageSource } from '../../jms/browsing';
import type {
  Breakpoint,
  BreakpointSettings,
  DebugState,
  Fault,
  FaultSettings,
  HeldAction,
  MessageHistory,
  TimelinePage,
  TimelineRequest,
} from '../../jms/debugging';
import type { Destination } from '../../jms/destination';
import type { JmsErrorType } from '../../jms/errors';
import type { DurableId, Overview, StopLoss } from '../../jms/overview';
import type { OverviewChanges } from '../../jms/overview-changes';
import type { MessageSummary } from '../../jms/summary';
import type { AdvanceResult, IdleAnswer, ResetResult, SentRequest, Stub, StubSettings } from '../../jms/testing';
import type { FlowAnswer, FlowRequest } from '../../jms/flows';
import type { Traffic } from '../../jms/traffic';
import type { WaitingAnswer, WaitingQuestion } from '../../jms/waiting';
import type { WithMessages } from '../../wire/control';
import type { BrokerIdentity } from './start';

export type * from './start';

// JSON-RPC over a local socket or named pipe. This is all that the bridge knows of the broker.

/** Raise it whenever this file or `wire/control.ts` changes in a way an older window or broker would misread. */
export const CONTROL_VERSION = 8;

/** In the data folder while a broker runs, and after a crash. Only its user can read it. */
export const CONTROL_FILE = 'broker.json';
/** In the data folder: the log of a broker that an editor started, a line an entry. */
export const LOG_FILE = 'broker.log';
/** In the data folder, beside SQLite's `-wal` file of the same name. */
export const STORE_FILE = 'store.db';

/** In the data folder: the debugger's breakpoints and paused queues. */
export const BREAKPOINTS_FILE = 'breakpoints.json';
/** In the data folder: how many non-persistent messages wait where, so that the next broker can say what was lost. */
export const NON_PERSISTENT_FILE = 'non-persistent.json';

export interface ControlFile {
  version: number;
  pid: number;
  socket: string;
  token: string;
  /** The debugger has crashed this broker, and another is starting in its place. */
  succeeded?: boolean;
}

export interface LogEntry {
  time: number;
  level: 'info' | 'warn' | 'error';
  text: string;
}

/** Each takes one object of parameters. A refusal's `data` is a `ControlErrorData`. */
export interface BrokerRequests {
  /** Must come first. `hello` and `stop` keep their shape in every version, so that any window can restart any broker. */
  hello(params: { token: string }): BrokerIdentity;
  /** Answers, then stops in good order. The control socket closes only once ports and store are free. */
  stop(params: object): null;

  overview(params: object): Overview;
  /** Turns the `overviewChanges` notification on or off. The next one is whole. */
  followOverview(params: { on: boolean }): null;
  /** Returns the latest entries and turns the `log` notification on. */
  followLog(params: object): LogEntry[];

  stopWouldLose(params: object): StopLoss;
  /** See `Management.leadsTo`. */
  leadsTo(params: { sentTo: Destination; consumed: Destination }): boolean;

  /** Returns false if the destination existed. Refuses an advisory topic and a temporary destination. */
  createDestination(params: { destination: Destination }): boolean;
  /**
   * Returns false if there was no such destination. The name is taken literally, never as a wildcard. Refused while the
   * destination has a consumer or a durable subscription, or holds a message that arrived after `mark`.
   */
  deleteDestination(params: { destination: Destination; mark?: string }): boolean;
  createDurable(params: DurableId & { topic: Destination; selector: string | null }): null;
  /** Refused while the subscription is online, or holds a message that arrived after `mark`. */
  removeDurable(params: DurableId & { mark?: string }): null;

  browse(params: BrowseRequest): BrowsePage;
  /** Null for a message that has gone. The answer ends once it is large, so it may cover only the first keys. */
  load(params: { source: MessageSource; keys: string[] }): WithMessages<Uint8Array | null>;
  /** `mark` names the moment of the count. A request with a mark from before a restart is refused. */
  countMessages(params: { source: MessageSource }): { count: number; mark: string };
  /** Returns how many messages it removed. With a mark, it leaves those that arrived later. */
  purge(params: { source: MessageSource; mark?: string }): number;

  /**
   * Keeps messages from all consumers until this window releases, removes or moves them, or closes its socket. Returns
   * the keys it claimed, which `load` reads. It leaves out a message that has gone, or that a consumer, a transaction,
   * a breakpoint or another claim holds.
   */
  claimMessages(params: { source: MessageSource; keys: string[] }): string[];
  /** The messages keep their places and their delivery counts. */
  releaseMessages(params: { source: MessageSource; keys: string[] }): null;
  /** Returns the keys it removed: those that this window has claimed or could claim. */
  removeMessages(params: { source: MessageSource; keys: string[] }): string[];
  /**
   * In one write, removes messages as `removeMessages` does and sends an attached one in place of each, under a new id.
   * With `subscription`, a topic's message goes to that durable subscription only. Returns the keys it moved. After a
   * refusal nothing has moved.
   */
  moveMessages(
    params: WithMessages & {
      source: MessageSource;
      moves: { key: string; subscription?: DurableId }[];
    },
  ): string[];

  /** Turns the `traffic` notification on or off for a queue or topic, or a wildcard. It consumes nothing. */
  followTraffic(params: { destination: Destination; on: boolean }): null;
  /** The same for the `wholeTraffic` notification. */
  followWholeTraffic(params: { destination: Destination; on: boolean }): null;
}

/** The message debugger. `bridge/debugging.ts` says what each does. */
export interface DebugRequests {
  debugState(params: object): DebugState;
  /** Turns the `debugState` notification on or off. */
  followDebugState(params: { on: boolean }): null;
  /** Holds for this window, until it says otherwise or goes. */
  setEditorDebugging(params: { on: boolean }): null;
  dismissFinding(params: { id: string }): null;
  rollBackTransaction(params: { id: string }): null;

  timeline(params: TimelineRequest): TimelinePage;
  /** Turns the `timelineGrew` notification on or off. */
  followTimeline(params: { on: boolean }): null;
  messageHistory(params: { messageId: string }): MessageHistory;
  flow(params: FlowRequest): FlowAnswer;
  traffic(params: object): Traffic;
  whyWaiting(params: WaitingQuestion): WaitingAnswer;
  renameApplication(params: { id: string; name: string }): null;

  addBreakpoint(params: BreakpointSettings): Breakpoint;
  removeBreakpoint(params: { id: string }): null;
  editHeld(params: WithMessages & { id: string }): null;
  resolveHeld(params: { id: string; action: HeldAction }): null;
  setPaused(params: { queue: Destination; paused: boolean }): null;

  addFault(params: FaultSettings): Fault;
  removeFault(params: { id: string }): null;
  /** Answers, then starts a successor and kills itself. */
  crash(params: object): null;
  cutConnection(params: { connectionId: string }): null;
  clearDebugger(params: object): null;
}

/** Stubs and the tools for tests. `bridge/debugging.ts` and `bridge/testing.ts` say what each does. */
export interface TestRequests {
  awaitIdle(params: { timeoutMs: number }): IdleAnswer;
  sentTo(params: SentRequest): WithMessages;
  latestMessageIds(params: object): string[];
  latestProblems(params: object): string[];
  reset(params: object): ResetResult;
  advanceTime(params: { ms: number }): AdvanceResult;
  addStub(params: StubSettings): Stub;
  removeStub(params: { id: string }): null;
}

export type ControlRequests = BrokerRequests & DebugRequests & TestRequests;

export interface ControlNotifications {
  debugState: DebugState;
  /** There are events up to this sequence. */
  timelineGrew: { last: number };
  /** After a change, a few times a second at most. */
  overviewChanges: OverviewChanges;
  log: { entries: LogEntry[] };
  /** The keys are those of the `recent` source of each message's destination. `dropped` came too fast to report. */
  traffic: { destination: Destination; messages: MessageSummary[]; dropped: number };
  wholeTraffic: WithMessages & { destination: Destination; dropped: number };
}

/** Refuses a request whose `mark` is out of date: messages have arrived since, or the broker was restarted. */
export class OutdatedMarkError extends Error {}

export interface ControlErrorData {
  type: JmsErrorType | 'OutdatedMark';
}
