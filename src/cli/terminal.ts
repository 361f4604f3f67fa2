import { messageOf } from '../jms/errors';

/** What a terminal would obey, and what reorders the text around it. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const SHORT: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Users' text as one line that only shows. JSON stays the same JSON, since the escapes are its own. */
export function harmless(text: string): string {
  return text.replace(UNSAFE, (unsafe) => SHORT[unsafe] ?? `\\u${unsafe.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Waits for a slow reader, and ends the process quietly when the reader has had enough, as `head` does. */
export function print(line: string): Promise<void> {
  if (process.stdout.listenerCount('error') === 0) process.stdout.on('error', () => {});
  return new Promise((resolve, reject) => {
    process.stdout.write(`${harmless(line)}\n`, (error?: NodeJS.ErrnoException | null) => {
      if (error?.code === 'EPIPE') process.exit();
      if (error) reject(error);
      else resolve();
    });
  });
}

/** A remark beside the output. */
export function note(text: string): void {
  console.error(text.split('\n').map(harmless).join('\n'));
}

export function fail(error: unknown): void {
  note(messageOf(error));
  process.exitCode = 1;
}
