import type { MessageSource } from '../../jms/browsing';
import type { Destination } from '../../jms/destination';
import type { JavaView } from '../../jms/java/node';
import type { ListenerMethod } from '../../jms/listeners';
import type { BodyType } from '../../jms/message';
import type { ValueType } from '../../jms/values';

/** Identifies a message for the host to load. The message's bytes are never sent to a page. */
export type MessageRef = { connectionId: string } & (
  | { kind: 'listed'; source: MessageSource; key: string; id: string }
  /** No broker lists it, so the host keeps it: it was received, or is being edited. */
  | { kind: 'kept'; id: string }
);

/** What a page knows of the code to go to. Without `destination`, it is where the message was first sent. */
export interface CodeQuestion {
  connectionId: string;
  role: 'sends' | 'listens';
  destination?: Destination;
  message?: MessageRef;
  applicationName?: string;
  subscription?: string;
  listener?: ListenerMethod;
}

/** A message made ready to show. */
export interface MessageView {
  id: string;
  headers: FieldView[];
  properties: FieldView[];
  /** Set if the properties could not be read: the reason. */
  propertiesProblem?: string;
  bodyType: BodyType;
  bodyBytes: number;
  body: BodyView;
  /** Set if what is shown may differ from what was sent: the reason. */
  caveat?: string;
  /** Whether the message's broker keeps message histories. */
  hasHistory?: boolean;
  /** `stackTrace` is set if the cause has stack frames, or the Spring add-on has reported them. */
  deadLetter?: { cause: string; from: string | undefined; stackTrace?: string };
}

export interface FieldView {
  name: string;
  type?: ValueType;
  /** Null for a header that is not set, and for a null value. */
  text: string | null;
  /** An explanation of the value, such as the date of a timestamp. */
  note?: string;
  /** A selector clause that matches this value, where there can be one. */
  clause?: string;
}

/** `cut` and `hexCut` are true if the content was truncated. */
export type BodyView =
  | { kind: 'none'; note: string }
  | { kind: 'text'; text: string; cut: boolean }
  | { kind: 'bytes'; hex: string; hexCut: boolean; text: string | undefined; cut: boolean; problem?: string }
  | { kind: 'fields'; fields: FieldView[]; cut: boolean }
  | ({ kind: 'object'; hex: string; hexCut: boolean } & JavaView);
