const REDRAW_MS = 200;

/** Keeps one line of a terminal up to date. A pipe or a log gets nothing. */
export class ProgressLine {
  private timer: NodeJS.Timeout | undefined;
  private latest = '';
  private drawn = false;

  show(text: string): void {
    if (!process.stderr.isTTY) return;
    this.latest = text;
    this.timer ??= setInterval(() => {
      // A line that wraps could not be drawn over.
      process.stderr.write(`\r${this.latest.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
      this.drawn = true;
    }, REDRAW_MS);
  }

  /** Call it before anything else is printed. */
  clear(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    if (this.drawn) process.stderr.write('\r\x1b[K');
    this.drawn = false;
  }
}
