import type {
  Breakpoint,
  BreakpointSettings,
  DebugState,
  Fault,
  FaultSettings,
  HeldAction,
  MessageHistory,
  TimelineFilter,
  TimelinePage,
  TimelineRequest,
} from '../jms/debugging';
import type { Destination } from '../jms/destination';
import type { Message } from '../jms/message';
import type { Stub, StubSettings } from '../jms/testing';
import type { Traffic } from '../jms/traffic';
import type { Disposable } from './events';
import type { Testing } from './testing';
import type { FlowAnswer, FlowRequest } from '../jms/flows';
import type { WaitingAnswer, WaitingQuestion } from '../jms/waiting';

/** The message debugger of a broker that has one. It outlives restarts, and refuses while the broker is down. */
export interface Debugging {
  /** Set when the debugger cannot be used now: the reason. */
  whyNot(): string | undefined;
  readonly testing: Testing;

  state(): Promise<DebugState>;
  /** Reports the state now and after each change, a few times a second at most. It is empty while the broker is down. */
  follow(listener: (state: DebugState) => void): Disposable;
  /**
   * Set while VS Code is debugging an application, which suspends time-based findings. It may be set while the broker
   * is down.
   */
  setEditorDebugging(on: boolean): void;
  /** Hides a finding until it has cleared and arisen again. */
  dismissFinding(id: string): Promise<void>;

  /** Rolls back a client's transaction and discards its sends. The client's commit then fails. */
  rollBack(transactionId: string): Promise<void>;

  timeline(request: TimelineRequest): Promise<TimelinePage>;
  /** Reports the newest `limit` events, and then only what is new. After a restart it begins again, with another `run`. */
  followTimeline(filter: TimelineFilter, limit: number, listener: (page: TimelinePage) => void): Disposable;
  /** A message's history, even if the message has left the broker. */
  history(messageId: string): Promise<MessageHistory>;
  /** The chains of messages that a text leads to. */
  flow(request: FlowRequest): Promise<FlowAnswer>;
  /** Who has sent to and consumed from which destination, since the broker started or was reset. */
  traffic(): Promise<Traffic>;
  /** Why a message, or the first of a queue or subscription, is not being consumed. */
  whyWaiting(question: WaitingQuestion): Promise<WaitingAnswer>;
  /** An empty name brings back the one that the debugger chose. */
  renameApplication(id: string, name: string): Promise<void>;

  addBreakpoint(settings: BreakpointSettings): Promise<Breakpoint>;
  /** Also releases the messages that the breakpoint holds. */
  removeBreakpoint(id: string): Promise<void>;
  /** Replaces a held message, which stays held. It keeps its id; another destination or delivery mode is refused. */
  editHeld(id: string, message: Message): Promise<void>;
  resolveHeld(id: string, action: HeldAction): Promise<void>;
  /** A paused queue accepts messages but delivers none. */
  setPaused(queue: Destination, paused: boolean): Promise<void>;

  addFault(settings: FaultSettings): Promise<Fault>;
  removeFault(id: string): Promise<void>;
  /** Kills the broker's process now. Resolves once another has taken its place, on the same ports. */
  crash(): Promise<void>;
  /** Closes a client's socket at once, as a network failure would. */
  cutConnection(connectionId: string): Promise<void>;

  /** Of several stubs that match a request, the newest answers it. */
  addStub(settings: StubSettings): Promise<Stub>;
  removeStub(id: string): Promise<void>;

  /** Removes every breakpoint, fault and stub, resumes every queue and releases what is held. */
  clearAll(): Promise<void>;
}
