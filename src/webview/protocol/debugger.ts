import type { MessageSource } from '../../jms/browsing';
import type { MessageHistory, TimelineEvent, TimelineFilter, TimelinePage } from '../../jms/debugging';
import type { Finding } from '../../jms/findings';
import type { Draft } from './draft';
import type { Report } from './status';

// The requests and events between the debugger's pages and their host.

export interface TimelineState {
  connectionId: string;
  filter: TimelineFilter;
  /** The message whose history is open. */
  messageId?: string;
  /** The finding that is shown in full. */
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
  /** The experiment's answer, once its last step is done. */
  answer: string | undefined;
  evidence: { run: string; event: TimelineEvent } | undefined;
}

export interface TimelineRequests {
  /**
   * Follows the events that match `filter`, in place of any earlier filter; null stops. Each page of events carries
   * `ticket`.
   */
  followTimeline(params: { filter: TimelineFilter | null; ticket: number }): void;
  earlierEvents(params: { filter: TimelineFilter; before: number }): TimelinePage;
  history(params: { messageId: string }): MessageHistory;
  dismissFinding(params: { id: string }): void;
  /** Runs **Why is it waiting?** on a queue or durable subscription, or on one message in it. */
  explainBacklog(params: { source: MessageSource; messageId?: string }): void;
}

export interface ExperimentRequests {
  /** Begins an experiment, and abandons any run that is under way. */
  beginExperiment(params: ExperimentState): void;
  performSteps(params: { all: boolean }): void;
}

export interface HeldRequests {
  /** Replaces the held message with the draft. */
  replaceHeld(params: { draft: Draft; release: boolean }): Report;
}

export type DebuggerRequests = TimelineRequests & ExperimentRequests & HeldRequests;

export interface DebuggerEvents {
  timeline: { ticket: number; page: TimelinePage };
  findings: Finding[];
  /** Events that the page already has may have got another application or name. */
  renamed: null;
  /** A timeline that was open already is asked to show something else. */
  showInTimeline: TimelineState;
  experiment: ExperimentView;
  showExperiment: ExperimentState;
}
