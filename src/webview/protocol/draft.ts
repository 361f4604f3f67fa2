import type { FieldBody, FieldValue, MessageFields } from '../../files/fields';
import { DEFAULT_PRIORITY } from '../../jms/message';
import type { ValueType } from '../../jms/values';

/** A message as it stands in the editor: all text, and not necessarily valid. An empty header is not set. */
export interface Draft {
  destination: string;
  persistent: boolean;
  priority: string;
  timeToLive: string;
  correlationId: string;
  replyTo: string;
  type: string;
  properties: DraftRow[];
  body: DraftBody;
  copies: string;
  /** Whether `${uuid}` and the like are filled in, or are just text. */
  placeholders: boolean;
  /** Headers that the form has no field for, or cannot tell from unset. They are sent and saved with the rest. */
  otherHeaders: MessageFields['headers'];
}

/** A property, a map entry or, without a name, a stream value. */
export interface DraftRow {
  name: string;
  type: ValueType;
  text: string;
  /** The name that the row was loaded with. That name is used as it is; a typed one is trimmed and checked. */
  givenName?: string;
  /** The value, while the type is `map` or `list`. */
  nested?: FieldValue;
}

/** Holds every type's content, so that trying another type loses nothing. */
export interface DraftBody {
  /** `original` is a body that cannot be edited here, and is sent as it is. */
  type: 'text' | 'bytes' | 'map' | 'stream' | 'none' | 'original';
  text: string;
  /** An empty text stands for a TextMessage whose text is null. */
  nullText?: boolean;
  bytes: string;
  bytesAs: 'text' | 'hex';
  entries: DraftRow[];
  values: DraftRow[];
  /** `note` says why it cannot be edited. Without `field`, the host has its bytes. */
  original?: { note: string; field?: FieldBody };
}

export type RowList = 'properties' | 'entries' | 'values';
export type TextField = 'destination' | 'priority' | 'timeToLive' | 'correlationId' | 'replyTo' | 'type' | 'copies';
export type DraftField = TextField | 'body' | 'otherHeaders' | `${RowList}.${number}.${'name' | 'text'}`;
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
    placeholders: false,
    otherHeaders: {},
  };
}
