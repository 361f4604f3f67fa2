import { randomBytes } from 'node:crypto';
import { openSync, readSync } from 'node:fs';

let device: number | undefined;

/**
 * So many bytes that nobody can guess, at most 256, in hexadecimal. They come straight from the system where it has a
 * device for that, because node:crypto would add a tenth to the broker's start and 4 MiB to its memory.
 */
export function randomHex(length: number): string {
  if (process.platform === 'win32') return randomBytes(length).toString('hex');
  const bytes = Buffer.alloc(length);
  readSync((device ??= openSync('/dev/urandom', 'r')), bytes);
  return bytes.toString('hex');
}
