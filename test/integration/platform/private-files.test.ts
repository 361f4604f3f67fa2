import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { EmbeddedConnection } from '../../../src/bridge/embedded/connection.ts';
import { queue } from '../../../src/jms/destination.ts';
import { cliPath, startBroker } from '../../support/broker.ts';

const options = { host: '127.0.0.1', openWirePort: 0, stompPort: null };
const modeOf = (file: string) => statSync(file).mode & 0o777;
const openToOthers = (folder: string) => readdirSync(folder).filter((name) => modeOf(path.join(folder, name)) & 0o077);

function sharedFolder(name = 'data'): string {
  const outer = mkdtempSync(path.join(tmpdir(), 'jms-test-'));
  onTestFinished(() => rmSync(outer, { recursive: true, force: true }));
  const folder = path.join(outer, name);
  mkdirSync(folder);
  chmodSync(folder, 0o755);
  return folder;
}

async function startFromEditor(dataFolder: string): Promise<EmbeddedConnection> {
  const window = new EmbeddedConnection({ dataFolder, cliPath });
  onTestFinished(() => window.stop().finally(() => window.dispose()));
  await window.start(options);
  return window;
}

async function startFromCommandLine(dataFolder: string): Promise<void> {
  const broker = await startBroker({ dataFolder });
  onTestFinished(() => broker.stop());
}

test('every file that the broker makes in a shared folder is for its user alone', async () => {
  const folder = sharedFolder();
  const window = await startFromEditor(folder);
  await window.debugging.setPaused(queue('orders'), true);
  // The broker makes its log again if it was deleted.
  rmSync(path.join(folder, 'broker.log'));
  await window.debugging.crash();
  expect(readdirSync(folder)).toEqual(
    expect.arrayContaining([
      'broker.log',
      'broker.json',
      'breakpoints.json',
      'non-persistent.json',
      'control.sock',
      'store.db',
    ]),
  );
  expect(openToOthers(folder)).toEqual([]);
});

test.each([
  ['an editor', startFromEditor],
  ['the command line', startFromCommandLine],
])('a start from %s closes the files that were left readable, and no others', async (_, start) => {
  const folder = sharedFolder();
  const refused = 'refused-2026-01-01T00-00-00-000Z-store.db';
  for (const name of [
    'broker.log',
    'broker.json.new',
    'breakpoints.json',
    'non-persistent.json',
    refused,
    `${refused}-wal`,
    'notes.txt',
  ]) {
    writeFileSync(path.join(folder, name), '{"breakpoints":[],"paused":[]}');
    chmodSync(path.join(folder, name), 0o644);
  }
  await start(folder);
  expect(openToOthers(folder)).toEqual(['notes.txt']);
  expect(modeOf(folder)).toBe(0o755);
});

test('a socket that does not fit in the data folder is private in the temporary folder', async () => {
  const folder = sharedFolder('long'.repeat(30));
  await startFromEditor(folder);
  const { socket } = JSON.parse(readFileSync(path.join(folder, 'broker.json'), 'utf8'));
  expect([path.dirname(socket), modeOf(socket)]).toEqual([tmpdir(), 0o600]);
});
