import { expect, test } from 'vitest';
import { Log } from '../../../src/broker/log';

test("a test's report has the latest warnings, also past the log's rate limit", () => {
  const log = new Log();
  for (let count = 1; count <= 300; count++) log.write('warn', `warning\n${count}`);
  expect(log.latest.at(-1).text).toBe('warning\\x0a200');
  expect(log.problems).toEqual(Array.from({ length: 10 }, (_, index) => `warning\\x0a${291 + index}`));
});
