import { globSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { writeExampleProject } from '../../src/operations/example-project';

const parent = mkdtempSync(path.join(tmpdir(), 'example-'));
afterAll(() => rmSync(parent, { recursive: true }));

test('every program of the project points at the given broker', async () => {
  const folder = path.join(parent, 'new');
  await writeExampleProject('examples', folder, 'tcp://127.0.0.1:50123');
  const files = globSync('**', { cwd: folder }).filter((file) => statSync(path.join(folder, file)).isFile());
  const having = (text) =>
    files
      .filter((file) => readFileSync(path.join(folder, file), 'utf8').includes(text))
      .map((file) => path.basename(file));
  expect(having('61616')).toEqual([]);
  expect(having(':50123').sort()).toEqual([
    'Consumer.java',
    'Producer.java',
    'README.md',
    'application.properties',
    'application.properties',
  ]);
});

test('a folder that exists is refused and left alone', async () => {
  const folder = path.join(parent, 'taken');
  mkdirSync(path.join(folder, 'mine'), { recursive: true });
  await expect(writeExampleProject('examples', folder, 'tcp://127.0.0.1:50123')).rejects.toThrow('already exists');
  expect(readdirSync(folder)).toEqual(['mine']);
});
