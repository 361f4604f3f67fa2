const REDRAW_MS = 200;

/** Keeps one line of a terminal up to date while the work runs. A pipe or a log gets nothing. */
export async function withProgress<T>(work: (tell: (text: string) => void) => Promise<T>): Promise<T> {
  const { stderr } = process;
  let latest = '';
  const draw = (text: string): void => void (stderr.isTTY && latest && stderr.write(`\r${text}\x1b[K`));
  const timer = setInterval(() => draw(latest), REDRAW_MS);
  try {
    return await work((text) => (latest = text));
  } finally {
    clearInterval(timer);
    draw('');
  }
}
