import { messageOf } from '../jms/errors';
import { partsOf, replaceEach } from '../system/text';

/** Control characters, which a terminal would act on, and characters that reorder the text around them. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const SHORT: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Makes users' text one line that is safe to print. It uses JSON's escapes, so JSON output keeps its meaning. */
export function escapeForTerminal(text: string): string {
  return replaceEach(
    text,
    UNSAFE,
    ([unsafe]) => SHORT[unsafe] ?? `\\u${unsafe.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** The reader of standard output has closed the pipe, as `head` does. */
export class ClosedPipeError extends Error {}

export const BLOCK_CHARS = 64 * 1024;

let unwritten = '';
let hasFailed = false;
/** The last write. It rejects if that or an earlier one has failed. */
let writing: Promise<void> = Promise.resolve();

/** A line that may be huge comes in parts, since each copy of the whole would take as much memory again. */
export type Line = string | Generator<string>;

/**
 * Adds a line to the output, which is written a block at a time, and whenever the command waits for something. It
 * returns a promise after a full block, so that a slow reader slows the command.
 */
export function queueLine(line: Line): Promise<void> | undefined {
  if (typeof line === 'string') return line.length > BLOCK_CHARS ? queueParts([line]) : queue(line, '\n');
  return queueParts(line);
}

async function queueParts(parts: Iterable<string>): Promise<void> {
  for (const part of parts) {
    for (const block of partsOf(part, BLOCK_CHARS)) {
      const writing = queue(block);
      if (writing) await writing;
    }
  }
  return queue('', '\n');
}

function queue(text: string, lineEnd = ''): Promise<void> | undefined {
  if (unwritten === '') setImmediate(() => void flushLines().catch(() => (hasFailed = true)));
  unwritten += escapeForTerminal(text) + lineEnd;
  return unwritten.length >= BLOCK_CHARS || hasFailed || process.stdout.writableNeedDrain ? flushLines() : undefined;
}

/** Resolves once every queued line has been written, which a slow reader delays. */
export function flushLines(): Promise<void> {
  const text = unwritten;
  unwritten = '';
  if (text === '') return writing;
  if (process.stdout.listenerCount('error') === 0) process.stdout.on('error', () => {});
  const written = new Promise<void>((resolve, reject) => {
    process.stdout.write(text, (error?: NodeJS.ErrnoException | null) => {
      if (error) reject(error.code === 'EPIPE' ? new ClosedPipeError(error.message) : error);
      else resolve();
    });
  });
  return (writing = Promise.all([writing, written]).then(() => {}));
}

/** Prints lines, and exits quietly if the reader has closed the pipe. */
export async function print(lines: string | Line[]): Promise<void> {
  try {
    for (const line of [lines].flat()) await queueLine(line);
    await flushLines();
  } catch (error) {
    if (error instanceof ClosedPipeError) process.exit();
    throw error;
  }
}

/** Prints a remark to standard error. */
export function note(text: string): void {
  console.error(text.split('\n').map(escapeForTerminal).join('\n'));
}

export function fail(error: unknown): void {
  note(messageOf(error));
  process.exitCode = 1;
}
