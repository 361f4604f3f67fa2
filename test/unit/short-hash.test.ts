import { expect, test } from 'vitest';
import { shortHash } from '../../src/system/short-hash';

test.each([
  ['', 'cbf29ce484222325'],
  ['a', 'af63dc4c8601ec8c'],
  ['foobar', '85944171f73967e8'],
])('the hash of "%s" is that of FNV-1a', (text, hash) => {
  expect(shortHash(text)).toBe(hash);
});
