import type { MessagePart } from './patch';

/** What dead letters are grouped by. */
export type GroupBy = { kind: 'cause' | 'origin' } | MessagePart;

/** Names one group: the messages that have this value. */
export interface GroupFilter {
  by: GroupBy;
  value: string;
}
