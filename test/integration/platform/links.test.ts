// Not a unit test, because those also run under Wine, which cannot make links.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { read, temporaryFolder } from '../../unit/files/reading.ts';

test("a link does not lead a body file out of the message file's folder", async () => {
  const folder = path.join(temporaryFolder(), 'messages');
  mkdirSync(folder);
  mkdirSync(`${folder}-private`);
  writeFileSync(path.join(`${folder}-private`, 'secret'), 'secret');
  symlinkSync(`${folder}-private`, path.join(folder, 'link'), 'junction');
  expect(await read('textFile: link/secret', folder)).toEqual({
    messages: [],
    problems: [expect.stringMatching(/outside the message file's folder/)],
  });
});
