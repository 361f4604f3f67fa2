import type { MessageSource } from '../../jms/browsing';
import type { JavaView } from '../../jms/java/node';
import type { BodyType } from '../../jms/message';
import type { ValueType } from '../../jms/values';

/** Names a message for the host to load. Its bytes never travel to a page. */
export type MessageRef = { connectionId: string } & (
  | { kind: 'listed'; source: MessageSource; key: string; id: string }
  /** No broker lists it, so the host keeps it: it was received, or is being edited. */
  | { kind: 'kept'; id: string }
);

/** A message made ready to show. */
export interface MessageView {
  id: string;
  headers: FieldView[];
  properties: FieldView[];
  /** Why the properties could not be read. */
  propertiesProblem?: string;
  bodyType: BodyType;
  bodyBytes: number;
  body: BodyView;
  /** Why what is shown may not be what was sent. */
  caveat?: string;
  /** Whether its broker keeps histories. */
  hasHistory?: boolean;
  deadLetter?: { cause: string; from: string | undefined };
}

export interface FieldView {
  name: string;
  type?: ValueType;
  /** Null for a header that is not set, and for a null value. */
  text: string | null;
  /** What it means, such as the date of a timestamp. */
  note?: string;
  /** A selector clause that matches this value, where there can be one. */
  clause?: string;
}

/** `cut` and `hexCut` say that only the start is here. */
export type BodyView =
  | { kind: 'none'; note: string }
  | { kind: 'text'; text: string; cut: boolean }
  | { kind: 'bytes'; hex: string; hexCut: boolean; text: string | undefined; cut: boolean; problem?: string }
  | { kind: 'fields'; fields: FieldView[]; cut: boolean }
  | ({ kind: 'object'; hex: string; hexCut: boolean } & JavaView);
