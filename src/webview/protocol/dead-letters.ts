import type { Destination } from '../../jms/destination';
import type { GroupBy, GroupFilter } from '../../jms/grouping';
import type { Count } from '../../jms/overview';
import type { MessagePart, Patch, PatchChange } from '../../jms/patch';
import type { Report } from './status';

export interface DeadLetterState {
  connectionId: string;
  queue: Destination;
  groupBy: GroupBy;
  /** The groups that the user has gone into, outermost first. */
  within: GroupFilter[];
  /** The selected group's value. Null selects all that are `within`. */
  selected: string | null;
  patches: Patch[];
  /** Messages a second, as typed. Empty for no limit. */
  rate: string;
}

/** One reading of the queue. */
export interface ReadingView {
  /** Changes with each reading. A request that names an earlier one is refused. */
  version: number;
  count: number;
  at: number;
  incomplete: string | undefined;
  canReadPast: boolean;
  suggestions: MessagePart[];
}

export interface GroupsView {
  /** The messages in all groups. */
  count: number;
  groups: { value: string; label: string; count: number; example: string | undefined }[];
  /** How many further, smaller groups there are. */
  more: number;
}

/** What the user has chosen to retry. */
export interface RetryChoice {
  version: number;
  filters: GroupFilter[];
  patches: Patch[];
}

export interface RetryPreview {
  count: number;
  retriable: number;
  /** How many of the retriable messages the patches change. */
  changed: number;
  /** A sentence for each place that messages go to. */
  targets: string[];
  /** A sentence for each reason to leave messages alone, which names some of them. */
  leftAlone: string[];
  /** The first messages. Those that the patches change come first. */
  samples: { key: string; id: string; body: string; changes: PatchChange[] }[];
}

export interface DeadLetterRequests {
  /** With `pastLimit`, asks the user first, and reads nothing if they decline. */
  readDeadLetters(params: { pastLimit: boolean }): void;
  groupDeadLetters(params: { version: number; within: GroupFilter[]; by: GroupBy }): GroupsView;
  previewRetry(params: RetryChoice): RetryPreview;
  /** Asks the user first. Null if they decline. */
  retryDeadLetters(params: RetryChoice & { rate: number | undefined }): Report | null;
  /** Opens a message as its retry would send it. */
  openDeadLetter(params: RetryChoice & { key: string }): void;
}

export interface DeadLetterEvents {
  /** Null while there is no reading. */
  deadLetters: ReadingView | null;
  /** The size of the queue, if it differs from the size at the reading. */
  deadLettersChanged: { pending: Count };
}
