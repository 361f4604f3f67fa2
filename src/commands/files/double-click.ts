import type { Context } from '../context';

/** A little over the 500 ms that Windows and macOS allow between the two clicks by default. */
const DOUBLE_CLICK_MS = 600;

const running = new Set<string>();
let last = { key: '', at: 0 };

/**
 * VS Code runs the command of a lens or a title-bar icon once for each click of a double click. This runs `send` for
 * the first only, and not while the send with the same `key` is still under way.
 */
export async function sendOncePerClick({ report }: Context, key: string, send: () => Promise<void>): Promise<void> {
  const at = performance.now();
  const isRepeat = key === last.key && at - last.at < DOUBLE_CLICK_MS;
  last = { key, at };
  if (isRepeat) return;
  if (running.has(key)) return report.info('That send is still under way, so it was not started again.');
  running.add(key);
  await send().finally(() => running.delete(key));
}
