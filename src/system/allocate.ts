const HUGE_BYTES = 32 * 2 ** 20;

/**
 * A buffer whose bytes are not cleared. A huge one is mostly the next copy of a huge message, and V8 would free the
 * earlier copies too late, so they are collected first. That needs `--expose-gc`, from `broker-flags.json`.
 */
export function allocate(bytes: number): Buffer {
  if (bytes >= HUGE_BYTES) globalThis.gc?.();
  return Buffer.allocUnsafe(bytes);
}

/** As `Buffer.concat`, in a buffer from `allocate`. */
export function joined(parts: Uint8Array[]): Buffer {
  const whole = allocate(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
