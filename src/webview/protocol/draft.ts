import { DEFAULT_PRIORITY } from '../../jms/message';
import type { ValueType } from '../../jms/values';

/** A message as it stands in the editor: all text, and not necessarily valid. */
export interface Draft {
  destination: string;
  persistent: boolean;
  priority: string;
  /** Milliseconds; empty for never. */
  timeToLive: string;
  correlationId: string;
  replyTo: string;
  type: string;
  properties: DraftRow[];
  body: DraftBody;
  copies: string;
}

/** A property, a map entry or, without a name, a stream value. */
export interface DraftRow {
  name: string;
  type: ValueType;
  text: string;
  /** Its place in the original, which supplies the exact value for as long as type and text are unchanged. */
  origin?: number;
}

/** Holds every type's content, so that trying another type loses nothing. */
export interface DraftBody {
  /** `original` is a body that cannot be edited here, and is sent as it is. */
  type: 'text' | 'bytes' | 'map' | 'stream' | 'none' | 'original';
  text: string;
  bytes: string;
  bytesAs: 'text' | 'hex';
  entries: DraftRow[];
  values: DraftRow[];
}

export type RowList = 'properties' | 'entries' | 'values';
export type DraftField = Exclude<keyof Draft, 'persistent' | 'properties'> | `${RowList}.${number}.${'name' | 'text'}`;
export type DraftErrors = Partial<Record<DraftField, string>>;

export const EMPTY_BODY: DraftBody = { type: 'text', text: '', bytes: '', bytesAs: 'text', entries: [], values: [] };

export function emptyDraft(destination: string): Draft {
  return {
    destination,
    persistent: true,
    priority: String(DEFAULT_PRIORITY),
    timeToLive: '',
    correlationId: '',
    replyTo: '',
    type: '',
    properties: [],
    body: EMPTY_BODY,
    copies: '1',
  };
}
