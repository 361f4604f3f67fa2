import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { EmbeddedConnection, type StartOptions } from '../../../src/bridge/embedded/connection.ts';
import { queue } from '../../../src/jms/destination.ts';
import type { Overview } from '../../../src/jms/overview.ts';
import { cliPath, startBroker } from '../../support/broker.ts';
import { freePort } from '../../support/ports.ts';
import { countsOf, sendTexts, textsIn } from './support.ts';

let home: string;
let dataFolder: string;
let options: StartOptions;
const windows: EmbeddedConnection[] = [];
const orders = queue('orders');

function openWindow() {
  windows.push(new EmbeddedConnection({ dataFolder, cliPath }));
  return windows.at(-1)!;
}

beforeEach(async () => {
  home = mkdtempSync(path.join(tmpdir(), 'jms-test-'));
  dataFolder = path.join(home, 'not', 'made yet');
  options = { host: '127.0.0.1', openWirePort: await freePort(), stompPort: null };
});

afterEach(async () => {
  await openWindow().stop();
  for (const window of windows.splice(0)) window.dispose();
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
});

test('followers and messages outlast a restart, and a reset empties the store', async () => {
  const window = openWindow();
  expect(window.messaging.whyNot('send')).toMatch(/not running/);
  await expect(window.management.overview()).rejects.toThrow(/not running/);
  let overview: Overview | undefined;
  let log = '';
  window.management.follow((latest) => (overview = latest));
  window.followLog((entries) => (log += entries.map(({ text }) => text).join('\n')));
  const pending = () => overview?.destinations?.find(({ destination }) => destination.name === 'orders')?.pending;

  const first = await window.start(options);
  await sendTexts(window, orders, ['one']);
  await expect.poll(pending).toBe(1);
  await expect.poll(() => log).toContain(String(options.openWirePort));

  const second = await window.restart({ ...options, openWirePort: await freePort() });
  expect(second.pid).not.toBe(first.pid);
  expect(window.url).toBe(second.openWireUrl);
  await sendTexts(window, orders, ['two']);
  await expect.poll(pending).toBe(2);
  expect(await textsIn(window, orders)).toEqual(['one', 'two']);

  await window.reset(options);
  expect(await countsOf(window, orders)).toBeUndefined();
});

test('windows that race all attach to one broker, and tell a stop from a crash', async () => {
  const [a, b, c] = [openWindow(), openWindow(), openWindow()];
  const crashes: string[] = [];
  b.onDidCrash((problem) => crashes.push(problem));
  const started = await Promise.all([a, b, c].map((window) => window.start(options)));
  expect(new Set(started.map(({ pid }) => pid)).size).toBe(1);

  await a.stop();
  await expect.poll(() => b.phase).toBe('stopped');
  expect(crashes).toEqual([]);

  const { pid } = await a.start(options);
  await expect.poll(() => b.identity?.pid).toBe(pid);
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => b.phase).toBe('crashed');
  expect(crashes).toEqual([expect.stringContaining('broker.log')]);

  // The crash has left its control file behind.
  expect(await openWindow().attach()).toBe(false);
  await b.start(options);
  await expect.poll(() => c.phase).toBe('running');
});

test('notices a broker that the command line starts later, in a folder that does not exist yet', async () => {
  const window = openWindow();
  expect(await window.attach()).toBe(false);
  const broker = await startBroker({ dataFolder });
  onTestFinished(() => broker.stop());
  await expect.poll(() => window.identity).toMatchObject({ pid: broker.pid, managed: false });
});

test('a broker of another version can only be restarted', async () => {
  const { pid } = await openWindow().start(options);
  const file = path.join(dataFolder, 'broker.json');
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), version: 0 }));
  const window = openWindow();
  await expect(window.start(options)).rejects.toThrow(/Another version/);
  expect(window.phase).toBe('other-version');
  await expect(window.management.overview()).rejects.toThrow();
  expect((await window.restart(options)).pid).not.toBe(pid);
});

test('a fresh start keeps the refused store', async () => {
  mkdirSync(dataFolder, { recursive: true });
  const damaged = 'not a database '.repeat(100);
  writeFileSync(path.join(dataFolder, 'store.db'), damaged);
  const window = openWindow();
  await expect(window.start(options)).rejects.toMatchObject({ problem: { kind: 'store-refused' } });
  writeFileSync(path.join(dataFolder, 'store.db-wal'), 'its journal');
  const kept = await window.startFresh(options);
  expect([kept, `${kept}-wal`].map((file) => readFileSync(file, 'utf8'))).toEqual([damaged, 'its journal']);
  expect(window.state.status).toBe('connected');
});

test('says why it did not start', async () => {
  const holder = createServer().listen(options.openWirePort, '127.0.0.1');
  onTestFinished(() => void holder.close());
  await expect(openWindow().start(options)).rejects.toMatchObject({
    problem: { kind: 'port-taken', freePort: expect.any(Number) },
  });
  const broken = new EmbeddedConnection({ dataFolder, cliPath: path.join(home, 'missing.js') });
  windows.push(broken);
  await expect(broken.start(options)).rejects.toThrow(/exit code 1.*broker\.log/);
  expect(readFileSync(path.join(dataFolder, 'broker.log'), 'utf8')).toContain('missing.js');
});
