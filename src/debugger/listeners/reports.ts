import type { Destination } from '../../jms/destination';
import type { ExceptionChain, ListenerMethod, StackFrame, Thrown } from '../../jms/listeners';
import { cutTo } from '../../jms/wording';

// Reads the JSON that java/spring writes in Reports.java. Any client can send anything here.

/** docs/spring-add-on.md states these. */
const LONGEST_REPORT = 32_000;
const LONGEST_TEXT = 1001;
const MOST_CAUSES = 8;
const MOST_FRAMES = 60;
const MOST_CONSUMERS = 100;

export interface ListenerReport {
  type: 'listener';
  /** Unique to one listener container in one run of an application. */
  id: string;
  method: ListenerMethod;
  destination: Destination;
  selector: string | null;
  /** False if its container keeps no consumers, so that the add-on cannot name them. */
  namesConsumers: boolean;
  /** An id that begins with a colon follows the id of the connection that reports it. */
  consumerIds: string[];
}

export type Report =
  | { type: 'application'; name: string }
  | ListenerReport
  /** `lost`: the session acknowledges the message regardless. `messageId` is null if its producer has disabled ids. */
  | { type: 'threw'; listenerId: string; messageId: string | null; lost: boolean; exception: ExceptionChain }
  /** A message that was reported as lost has come to its listener again. */
  | { type: 'redelivered'; listenerId: string; messageId: string };

type Fields = Record<string, unknown>;

/** Undefined for anything but a whole report of a known type, so that a newer add-on does no harm. */
export function parseReport(json: string): Report | undefined {
  if (json.length > LONGEST_REPORT) return undefined;
  try {
    return reportOf(JSON.parse(json) as Fields);
  } catch {
    return undefined;
  }
}

function reportOf(fields: Fields): Report | undefined {
  switch (fields.type) {
    case 'application':
      return { type: 'application', name: line(fields.name) };
    case 'listener':
      return {
        type: 'listener',
        id: line(fields.id),
        method: { className: line(fields.className), method: orNull(fields.method, line) },
        destination: { kind: fields.topic === true ? 'topic' : 'queue', name: line(fields.destination) },
        selector: orNull(fields.selector, text),
        namesConsumers: fields.namesConsumers === true,
        consumerIds: list(fields.consumerIds, MOST_CONSUMERS).map(line),
      };
    case 'threw': {
      const [thrown, ...causes] = list(fields.exception, MOST_CAUSES).map(thrownOf);
      const about = { listenerId: line(fields.listenerId), messageId: orNull(fields.messageId, line) };
      return thrown && { type: 'threw', ...about, lost: fields.lost === true, exception: [thrown, ...causes] };
    }
    case 'redelivered':
      return { type: 'redelivered', listenerId: line(fields.listenerId), messageId: line(fields.messageId) };
    default:
      return undefined;
  }
}

function thrownOf(value: unknown): Thrown {
  const { className, message, frames, omitted } = value as Fields;
  return {
    className: line(className),
    message: orNull(message, text),
    frames: list(frames, MOST_FRAMES).map(frameOf),
    omitted: positive(omitted) ?? 0,
  };
}

function frameOf(value: unknown): StackFrame {
  const fields = value as Fields;
  return {
    className: line(fields.className),
    method: line(fields.method),
    file: orNull(fields.file, line),
    line: positive(fields.line),
  };
}

function text(value: unknown): string {
  if (typeof value !== 'string') throw new TypeError('A text is missing.');
  return cutTo(value, LONGEST_TEXT).toWellFormed();
}

const line = (value: unknown): string => text(value).replace(/\p{Cc}+/gu, ' ');
const list = (value: unknown, most: number): unknown[] => (Array.isArray(value) ? value.slice(0, most) : []);
const positive = (value: unknown): number | null =>
  Number.isSafeInteger(value) && Number(value) > 0 ? Number(value) : null;
const orNull = (value: unknown, read: (value: unknown) => string): string | null =>
  value === null || value === undefined ? null : read(value);
