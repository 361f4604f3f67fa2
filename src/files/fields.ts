import type { ScalarType } from '../jms/values';

// A message as it is written in a file: all values are text, and placeholders are not filled in yet. Every file format
// is read into this form.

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
  /** If true, placeholders are not filled in, and no property is treated as a header. */
  literal: boolean;
}

/** Names a field for an error: a header, the properties, the body, or one row of the properties or of a map or stream body. */
export type FieldPath = HeaderKey | 'properties' | 'body' | `${'properties' | 'body'}.${number}`;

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
  /** An `error` stops the whole file, a `loss` is data that cannot be imported, and a `note` is only information. */
  severity: 'error' | 'loss' | 'note';
  message: string;
  range?: Range;
}

/** A file or a message with more errors than this is not read to its end. */
export const MAX_ERRORS = 100;

/** One message of a file. */
export interface MessageDocument {
  /** The message's position in the file, from 0. */
  index: number;
  /** From the message's first key to its last line. Undefined for other tools' files. */
  range?: Range;
  places?: { get(path: FieldPath): Range | undefined };
  /** Undefined if the message could not be read; `problems` then has the reason. */
  fields: MessageFields | undefined;
  problems: Problem[];
}

/** Reads a file's messages as its text arrives. It throws if the rest of the file cannot be read. */
export interface FormatReader {
  push(chunk: string): Iterable<MessageDocument>;
  end(): Iterable<MessageDocument>;
}

/** Formats a problem as compilers do, so that terminals link to the place: `orders.jms.yaml:3:11: …`. */
export function formatProblem(fileName: string, { message, range }: Problem): string {
  return `${fileName}${range ? `:${range.start.line + 1}:${range.start.column + 1}` : ''}: ${message}`;
}
