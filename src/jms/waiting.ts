import type { BacklogId } from './broker-state';

export interface WaitingQuestion {
  source: BacklogId;
  key?: string;
}

export interface WaitingAnswer {
  text: string;
}

/** The findings about consumers and about messages that wait. */
export type WaitingFindingKind = 'never-acknowledges' | 'unacknowledged-limit' | 'prefetch-starvation';
