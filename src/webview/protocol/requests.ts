import type { MessageSource } from '../../jms/browsing';
import type { Destination } from '../../jms/destination';
import type { MessagePlace } from '../../jms/flows';
import type { StackFrame } from '../../jms/listeners';
import type { BrowserRequests } from './browser';
import type { DebuggerEvents, DebuggerRequests, ExperimentState, TimelineState } from './debugger';
import type { Draft, DraftErrors } from './draft';
import type { BrowserOffers, ListQuery, ListStatus, Sample } from './listing';
import type { MapRequests, MapState } from './map';
import type { CodeQuestion, MessageRef, MessageView } from './message';
import type { ConnectionView, Progress, Report, SessionStep } from './status';
import type { FlowEvents, FlowRequests, FlowState } from './flow';
import type { DeadLetterEvents, DeadLetterRequests, DeadLetterState } from './dead-letters';

// Everything that passes between the pages and their host. Both sides are checked against this file.

/** What each page saves, and starts from again after a reload. */
export interface PageStates {
  editor: EditorState;
  browser: BrowserState;
  viewer: ViewerState;
  timeline: TimelineState;
  experiment: ExperimentState;
  'dead-letters': DeadLetterState;
  flow: FlowState;
  map: MapState;
}
export type PageName = keyof PageStates;

export interface EditorState {
  connectionId: string;
  /** Null sends outside any session. */
  sessionId: string | null;
  draft: Draft;
  /** Names the draft among the unsaved ones that the host keeps. A tab that version 0.1.0 opened has none. */
  draftId?: string;
  /** Set once the user has changed the draft. */
  edited?: boolean;
  /** The message being edited, which supplies the bytes of all that the draft leaves unchanged. */
  original?: { keptId: string; id: string };
  file?: DraftFile;
  /** The original is held at a breakpoint, and the draft takes its place instead of being sent. */
  heldId?: string;
}

/** The place in a message file that a draft came from, or was saved to. */
export interface DraftFile {
  uri: string;
  name: string;
  index: number;
  /** The message as the file had it, to detect a change by somebody else. Undefined if the file had none. */
  written: string | undefined;
  /** The draft as it was when it was opened or saved, as JSON. */
  saved: string;
}

export interface BrowserState {
  connectionId: string;
  source: MessageSource;
  query: ListQuery;
  sessionId: string | null;
  /** The columns chosen, if they are not the usual ones. */
  columns?: string[];
  widths?: Record<string, number>;
  chart?: boolean;
  /** The detail pane's share of the height. */
  split?: number;
}

export interface ViewerState {
  message: MessageRef & { kind: 'kept' };
  sessionId: string | null;
  /** Where the session would receive its next message from. */
  next?: { destination: Destination; selector?: string };
}

export interface SessionRequests {
  /** Connects, or offers to start the embedded broker. */
  connect(params: { connectionId: string }): void;
  beginTransaction(params: { connectionId: string }): { sessionId: string };
  sessionStep(params: { sessionId: string; step: SessionStep }): Report;
  /** Takes one message. Without a session it is consumed at once. */
  receive(params: { connectionId: string; sessionId: string | null; destination: Destination; selector?: string }): {
    report: Report;
    message?: MessageRef & { kind: 'kept' };
  };
}

export interface MessageRequests {
  /** Null if the message has gone. */
  describe(params: { message: MessageRef }): MessageView | null;
  editAndResend(params: { message: MessageRef }): void;
  openBody(params: { message: MessageRef; formatted: boolean }): void;
  saveBody(params: { message: MessageRef }): Report | null;
  compare(params: { left: MessageRef; right: MessageRef }): void;
  showHistory(params: { connectionId: string; messageId: string }): void;
  /** `stored` is where the message lies, if the page knows that. */
  follow(params: { connectionId: string; messageId: string; stored?: MessagePlace }): void;
  explainWaiting(params: { message: MessageRef & { kind: 'listed' } }): void;
  goToCode(params: CodeQuestion): void;
  openStackFrame(params: StackFrame): void;
  debugMessage(params: { message: MessageRef }): void;
  copyText(params: { text: string }): void;
}

export interface EditorRequests {
  /** Sent on every change, since a page cannot send anything when its tab closes. */
  stateChanged(params: EditorState): void;
  check(params: EditorState): { errors: DraftErrors; whyNotCarry: string | undefined };
  /** The destinations to suggest while one is typed. */
  destinations(params: { connectionId: string }): string[];
  send(params: EditorState): Report;
  sendRequest(params: EditorState): { report: Report; reply?: MessageRef };
  /** Asks for a file, and opens it in an editor of its own. */
  openFile(params: { connectionId: string }): void;
  /** Null if the user chose no file. */
  saveFile(params: { state: EditorState; asNew: boolean }): DraftFile | null;
}

export interface Requests
  extends
    DeadLetterRequests,
    FlowRequests,
    MapRequests,
    SessionRequests,
    MessageRequests,
    EditorRequests,
    BrowserRequests,
    DebuggerRequests {}

export interface Events extends DeadLetterEvents, FlowEvents, DebuggerEvents {
  connections: ConnectionView[];
  /** The progress of the request that is running. */
  progress: Progress;
  list: ListStatus;
  offers: BrowserOffers;
  sample: Sample;
  /** A browser that was open already is asked for another view. */
  showView: ListQuery['view'];
  /** A viewer that was open already is given another message. */
  showMessage: ViewerState;
}
