import { expect, test } from 'vitest';
import { Mutex } from '../../src/system/mutex';

test('a task waits for the one before it, and runs even if that one fails', async () => {
  const mutex = new Mutex();
  const gate = Promise.withResolvers<void>();
  const started: string[] = [];
  const first = mutex.run(() => (started.push('first'), gate.promise));
  const second = mutex.run(() => started.push('second'));
  await new Promise(setImmediate);
  expect(started).toEqual(['first']);

  gate.reject(new Error('failed'));
  await expect(first).rejects.toThrow('failed');
  expect(await second).toBe(2);
});
