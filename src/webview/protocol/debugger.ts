import type { Finding, MessageHistory, TimelineEvent, TimelineFilter, TimelinePage } from '../../jms/debugging';
import type { Draft } from './draft';
import type { Report } from './status';

// What passes between the debugger's pages and their host.

export interface TimelineState {
  connectionId: string;
  filter: TimelineFilter;
  /** The message whose history is open. */
  messageId?: string;
  /** The finding that is spelt out. */
  findingId?: string;
}

export interface ExperimentState {
  number: number;
}

export interface ExperimentView {
  number: number;
  of: number;
  title: string;
  question: string;
  steps: { action: string; expected: string; observed: string | undefined }[];
  problem: string | undefined;
  timeline: TimelinePage[];
  histories: Record<string, MessageHistory>;
  /** Once the last step is done. */
  answer: string | undefined;
  evidence: { run: string; event: TimelineEvent } | undefined;
}

export interface TimelineRequests {
  /** Replaces what was followed before; null follows nothing. Its pages carry `ticket`. */
  followTimeline(params: { filter: TimelineFilter | null; ticket: number }): void;
  earlierEvents(params: { filter: TimelineFilter; before: number }): TimelinePage;
  history(params: { messageId: string }): MessageHistory;
  dismissFinding(params: { id: string }): void;
}

export interface ExperimentRequests {
  /** Gives up the run that is under way. */
  beginExperiment(params: ExperimentState): void;
  performSteps(params: { all: boolean }): void;
}

export interface HeldRequests {
  /** Puts the draft in the place of the held message. */
  replaceHeld(params: { draft: Draft; release: boolean }): Report;
}

export type DebuggerRequests = TimelineRequests & ExperimentRequests & HeldRequests;

export interface DebuggerEvents {
  timeline: { ticket: number; page: TimelinePage };
  findings: Finding[];
  /** A timeline that was open already is asked to show something else. */
  showInTimeline: TimelineState;
  experiment: ExperimentView;
  showExperiment: ExperimentState;
}
