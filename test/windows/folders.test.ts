import { execSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { watchControlFile } from '../../src/bridge/embedded/data-folder.ts';
import { queue } from '../../src/jms/destination.ts';
import { cli, textsIn } from '../integration/connections/support.ts';
import { openWindow, options, temporaryFolder } from './support.ts';

/** The 8.3 form of a path, as in C:\Users\RUNNER~1. Windows often gives the temporary folder that way. */
function shortPath(folder: string): string {
  const [name] = /\S+~\S+/.exec(execSync(`dir /x "${folder}*"`, { encoding: 'utf8' }).split('<DIR>')[1]!)!;
  return path.join(path.dirname(folder), name);
}

test('a watched data folder can be deleted, and a broker that starts there later is noticed', async () => {
  const dataFolder = path.join(temporaryFolder(), 'home', 'default');
  mkdirSync(dataFolder, { recursive: true });
  const listener = vi.fn();
  const watcher = watchControlFile(dataFolder, listener);
  onTestFinished(() => watcher.dispose());
  const waiting = openWindow(dataFolder);
  expect(await waiting.attach()).toBe(false);

  rmSync(path.dirname(dataFolder), { recursive: true });
  const { pid } = await openWindow(dataFolder).start(options);
  await expect.poll(() => waiting.identity?.pid).toBe(pid);
  expect(listener.mock.calls.length).toBeLessThan(5);
});

test('the short and the long path of a data folder lead to one broker', async () => {
  const folder = temporaryFolder();
  const [short, long] = [openWindow(shortPath(folder)), openWindow(folder)];
  expect(await short.attach()).toBe(false);
  const { pid } = await long.start(options);
  await expect.poll(() => short.identity?.pid).toBe(pid);

  const restarted = await short.restart(options);
  await expect.poll(() => long.identity?.pid).toBe(restarted.pid);
});

test('a message file with a body file is sent, and its queue exported, through a short path', async () => {
  const window = openWindow(temporaryFolder());
  await window.start(options);
  const short = shortPath(window.dataFolder);
  writeFileSync(path.join(short, 'the body of the order.txt'), 'tea');
  writeFileSync(path.join(short, 'order.jms.yaml'), 'textFile: the body of the order.txt\n');

  const sent = await cli(['send', path.join(short, 'order.jms.yaml'), '--to', 'orders', '--data', short]);
  expect(sent).toMatchObject({ code: 0 });
  expect(await textsIn(window, queue('orders'))).toEqual(['tea']);
  const exported = await cli(['export', 'orders', path.join(short, 'order.jms.yaml'), '--force', '--data', short]);
  expect(exported).toMatchObject({ code: 0 });
});
