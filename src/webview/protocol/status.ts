import type { SessionMode } from '../../bridge/messaging/messaging';

/** What a page shows of a connection. */
export interface ConnectionView {
  id: string;
  name: string;
  url: string;
  /** Set when the connection cannot be used at all: the reason. */
  problem: string | undefined;
  /** The reason for each action that is not offered. */
  whyNot: Partial<Record<'send' | 'receive' | 'receiveInTransaction', string>>;
  sessions: SessionView[];
}

export interface SessionView {
  id: string;
  label: string;
  mode: SessionMode;
  modeName: string;
  uncommitted: number;
  unacknowledged: number;
}

export type SessionStep = 'commit' | 'rollBack' | 'acknowledge' | 'recover';

/** How an action ended, in plain text. */
export interface Report {
  level: 'info' | 'warning' | 'error';
  text: string;
  /** One line for each thing that was left undone. */
  details?: string[];
}

export interface Progress {
  text: string;
}
