const LARGE_BYTES = 2 ** 20;
const COLLECT_AFTER_BYTES = 16 * 2 ** 20;

let discarded = 0;

/**
 * For a long synchronous loop that is done with a buffer of this size. V8 frees large buffers by incremental marking,
 * which hardly advances in such a loop, so they would pile up. It needs `--expose-gc`, from `broker-flags.json`.
 */
export function noteGarbage(bytes: number): void {
  if (bytes >= LARGE_BYTES) discarded += bytes;
  if (discarded < COLLECT_AFTER_BYTES) return;
  discarded = 0;
  globalThis.gc?.();
}
