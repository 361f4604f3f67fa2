import type { MessageSource } from '../../jms/browsing';
import type { BodyType } from '../../jms/message';
import type { ValueType } from '../../jms/values';

/** Names a message for the host to load. Its bytes never travel to a page. */
export type MessageRef = { connectionId: string } & (
  | { kind: 'listed'; source: MessageSource; key: string }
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
  deadLetter?: { cause: string | undefined; from: string | undefined };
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

/** `cut` says that only the start is here. */
export type BodyView =
  | { kind: 'none'; note: string }
  | { kind: 'text'; text: string; cut: boolean }
  | { kind: 'bytes'; hex: string; text: string | undefined; cut: boolean; problem?: string }
  | { kind: 'fields'; fields: FieldView[]; cut: boolean }
  | {
      kind: 'object';
      className: string | undefined;
      root: ObjectNode | undefined;
      problem?: string;
      hex: string;
      cut: boolean;
    };

/** A field of a serialized Java object. */
export interface ObjectNode {
  name: string;
  type: string;
  text: string;
  children: ObjectNode[];
}
