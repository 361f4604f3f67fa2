import { cutTo } from '../jms/wording';
import type { LogEntry } from './control/protocol';

const KEPT_ENTRIES = 500;
const KEPT_PROBLEMS = 10;
const WINDOW_MS = 10_000;

/** Each subject has its own rate limit, so that hundreds of connections a second do not crowd out other lines. */
const LINES_PER_WINDOW = { connections: 40, 'dead letters': 40, problems: 200, failures: 20 };
type Subject = keyof typeof LINES_PER_WINDOW;

export class Log {
  readonly latest: LogEntry[] = [];
  /** The last warnings and errors, for a test's report. A reset empties it. */
  readonly problems: string[] = [];
  readonly listeners = new Set<(entry: LogEntry) => void>();
  private readonly seen = new Map<Subject, number>();
  private window: NodeJS.Timeout | undefined;

  write(level: LogEntry['level'], text: string, subject: Subject = level === 'error' ? 'failures' : 'problems'): void {
    this.window ??= setTimeout(() => this.endWindow(), WINDOW_MS).unref();
    const seen = (this.seen.get(subject) ?? 0) + 1;
    this.seen.set(subject, seen);
    if (level !== 'info' && this.problems.push(asLine(text)) > KEPT_PROBLEMS) this.problems.shift();
    if (seen <= LINES_PER_WINDOW[subject]) this.add(level, text);
  }

  private endWindow(): void {
    this.window = undefined;
    for (const [subject, seen] of this.seen) {
      const skipped = seen - LINES_PER_WINDOW[subject];
      if (skipped > 0)
        this.add('info', `${skipped} more lines about ${subject} in ${WINDOW_MS / 1000} s are not shown.`);
    }
    this.seen.clear();
  }

  private add(level: LogEntry['level'], text: string): void {
    const entry = { time: Date.now(), level, text: asLine(text) };
    if (this.latest.push(entry) > KEPT_ENTRIES) this.latest.shift();
    for (const listener of this.listeners) listener(entry);
  }
}

/** A client chooses its own names, which must not forge a line or steer a terminal. */
function asLine(text: string): string {
  return cutTo(text, 2000).replace(/\p{Cc}/gu, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

export function formatLogEntry({ time, level, text }: LogEntry): string {
  return `${new Date(time).toISOString()} ${level.padEnd(5)} ${text}\n`;
}
