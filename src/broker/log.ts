import type { LogEntry } from './control/protocol';

const KEPT_ENTRIES = 500;
/** A framework can open hundreds of connections a second. */
const WINDOW_MS = 10_000;
const LINES_PER_WINDOW = { info: 40, warn: 200, error: 20 };

export class Log {
  readonly latest: LogEntry[] = [];
  readonly listeners = new Set<(entry: LogEntry) => void>();
  private readonly seen = { info: 0, warn: 0, error: 0 };
  private window: NodeJS.Timeout | undefined;

  write(level: LogEntry['level'], text: string): void {
    this.window ??= setTimeout(() => this.endWindow(), WINDOW_MS).unref();
    if (++this.seen[level] <= LINES_PER_WINDOW[level]) this.add(level, text);
  }

  private endWindow(): void {
    this.window = undefined;
    for (const level of ['info', 'warn', 'error'] as const) {
      const skipped = this.seen[level] - LINES_PER_WINDOW[level];
      if (skipped > 0) this.add(level, `${skipped} more lines in the last ${WINDOW_MS / 1000} s are not shown.`);
      this.seen[level] = 0;
    }
  }

  private add(level: LogEntry['level'], text: string): void {
    // A client chooses its own names, which must not forge a line or steer a terminal.
    const plain = text
      .slice(0, 2000)
      .replace(/\p{Cc}/gu, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`);
    const entry = { time: Date.now(), level, text: plain };
    if (this.latest.push(entry) > KEPT_ENTRIES) this.latest.shift();
    for (const listener of this.listeners) listener(entry);
  }
}

export function formatLogEntry({ time, level, text }: LogEntry): string {
  return `${new Date(time).toISOString()} ${level.padEnd(5)} ${text}\n`;
}
