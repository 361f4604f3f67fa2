import type { ScalarType } from '../jms/values';

// A message as a file spells it: all text, with its placeholders still in it. Every format is read into this.

export const HEADER_KEYS = [
  'to',
  'deliveryMode',
  'priority',
  'timeToLive',
  'correlationId',
  'replyTo',
  'type',
  'groupId',
  'groupSequence',
  'userId',
  'originalDestination',
  'timestamp',
  'expiration',
  'copies',
] as const;
export type HeaderKey = (typeof HEADER_KEYS)[number];

export const BODY_KEYS = [
  'text',
  'bytes',
  'bytesText',
  'bytesBase64',
  'object',
  'map',
  'stream',
  'blob',
  'textFile',
  'bytesFile',
  'objectFile',
] as const;
export type BodyKey = (typeof BODY_KEYS)[number];

/** `text` is what `parseValue` reads. */
export type FieldValue =
  { type: ScalarType; text: string } | { type: 'map'; entries: FieldEntry[] } | { type: 'list'; values: FieldValue[] };
export type FieldEntry = [name: string, value: FieldValue];

/** `bytes` is hex and `object` is base64. The keys that end in `File` hold a path. */
export type FieldBody =
  | { key: 'text'; text: string | null }
  | { key: Exclude<BodyKey, 'text' | 'map' | 'stream' | 'blob'>; text: string }
  | { key: 'map' | 'blob'; entries: FieldEntry[] }
  | { key: 'stream'; values: FieldValue[] };

export interface MessageFields {
  headers: Partial<Record<HeaderKey, string>>;
  properties: FieldEntry[];
  body: FieldBody | undefined;
  /** Nothing in it is a placeholder, and no property stands for a header. */
  literal: boolean;
}

/** Names a field for an error: a header, the body, or one row of the properties or of a map or stream body. */
export type FieldPath = HeaderKey | 'body' | `${'properties' | 'body'}.${number}`;

/** Lines and columns count from 0, as in VS Code. */
export interface Position {
  line: number;
  column: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export interface Problem {
  /** An error stops the whole file. A loss is something that cannot be carried over, and a note is only news. */
  severity: 'error' | 'loss' | 'note';
  message: string;
  range?: Range;
}

/** One message of a file. */
export interface MessageDocument {
  /** Among the file's messages, from 0. */
  index: number;
  /** From its first key to its last line. Other tools' files have no places. */
  range?: Range;
  places?: Map<FieldPath, Range>;
  /** Undefined if `problems` say why there is no message. */
  fields: MessageFields | undefined;
  problems: Problem[];
}

/** As compilers write it, so that terminals link to the place: `orders.jms.yaml:3:11: …`. */
export function formatProblem(fileName: string, { message, range }: Problem): string {
  return `${fileName}${range ? `:${range.start.line + 1}:${range.start.column + 1}` : ''}: ${message}`;
}

/** A user's text inside an error message. */
export function cited(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
