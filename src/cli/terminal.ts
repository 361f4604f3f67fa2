import { messageOf } from '../jms/errors';

/** Control characters, which a terminal would act on, and characters that reorder the text around them. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const SHORT: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Makes users' text one line that is safe to print. It uses JSON's escapes, so JSON output keeps its meaning. */
export function escapeForTerminal(text: string): string {
  return text.replace(UNSAFE, (unsafe) => SHORT[unsafe] ?? `\\u${unsafe.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** The reader of standard output has closed the pipe, as `head` does. */
export class ClosedPipeError extends Error {}

/** Resolves once the whole line has been written, which a slow reader delays. */
export function writeLine(line: string): Promise<void> {
  if (process.stdout.listenerCount('error') === 0) process.stdout.on('error', () => {});
  return new Promise((resolve, reject) => {
    process.stdout.write(`${escapeForTerminal(line)}\n`, (error?: NodeJS.ErrnoException | null) => {
      if (error) reject(error.code === 'EPIPE' ? new ClosedPipeError(error.message) : error);
      else resolve();
    });
  });
}

/** Prints a line, and exits quietly if the reader has closed the pipe. */
export async function print(line: string): Promise<void> {
  await writeLine(line).catch((error) => {
    if (error instanceof ClosedPipeError) process.exit();
    throw error;
  });
}

/** Prints a remark to standard error. */
export function note(text: string): void {
  console.error(text.split('\n').map(escapeForTerminal).join('\n'));
}

export function fail(error: unknown): void {
  note(messageOf(error));
  process.exitCode = 1;
}
