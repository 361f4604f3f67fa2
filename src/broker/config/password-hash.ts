// The passwords that `artemis create` and `artemis user add` write: ENC(iterations:salt:hash), by PBKDF2 with SHA-1.
import { pbkdf2Sync, timingSafeEqual } from 'node:crypto';

/** Artemis uses 1,024 iterations and 64 bytes. The bounds keep a login from stalling the broker. */
const HASH = /^ENC\(([1-9]\d{0,4}):((?:[\da-f]{2}){1,128}):((?:[\da-f]{2}){16,64})\)\s*$/i;

export const isHash = (stored: string): boolean => HASH.test(stored);

export function matchesHash(password: string, stored: string): boolean {
  const [, iterations, salt, hash] = HASH.exec(stored)!;
  const expected = Buffer.from(hash!, 'hex');
  const actual = pbkdf2Sync(password, Buffer.from(salt!, 'hex'), Number(iterations), expected.length, 'sha1');
  return timingSafeEqual(actual, expected);
}
