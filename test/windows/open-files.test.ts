// Windows refuses to rename over a file that is open.
import { closeSync, openSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { writeWholeFile } from '../../src/files/whole-file.ts';
import { queue } from '../../src/jms/destination.ts';
import { sendTexts, textsIn } from '../integration/connections/support.ts';
import { openWindow, options, temporaryFolder } from './support.ts';

const orders = queue('orders');

/** Keeps a file open for a moment, as a virus scanner does. */
function scan(file: string): void {
  const handle = openSync(file, 'r');
  setTimeout(() => closeSync(handle), 700);
}

function keepOpen(file: string): void {
  const handle = openSync(file, 'r');
  onTestFinished(() => closeSync(handle));
}

function earlierExport(): string {
  const file = path.join(temporaryFolder(), 'orders.jms.yaml');
  writeFileSync(file, 'old');
  return file;
}

test('this system refuses a plain rename over an open file, which the other tests rely on', () => {
  const file = earlierExport();
  keepOpen(file);
  writeFileSync(`${file}.new`, 'new');
  expect(() => renameSync(`${file}.new`, file)).toThrow(/EPERM/);
});

test('the broker returns from a crash fault while broker.json is being read', async () => {
  const window = openWindow(temporaryFolder());
  const alarms: string[] = [];
  window.onDidCrash((problem) => alarms.push(problem));
  const before = await window.start(options);
  await sendTexts(window, orders, ['kept']);

  scan(path.join(window.dataFolder, 'broker.json'));
  await window.debugging.crash();
  expect(window.identity?.pid).not.toBe(before.pid);
  expect(window.identity?.openWireUrl).toBe(before.openWireUrl);
  expect(await textsIn(window, orders)).toEqual(['kept']);
  expect(alarms).toEqual([]);
});

test('a breakpoint is saved while breakpoints.json is being read', async () => {
  const window = openWindow(temporaryFolder());
  await window.start(options);
  await window.debugging.addBreakpoint({ destination: orders, selector: '' });

  scan(path.join(window.dataFolder, 'breakpoints.json'));
  await window.debugging.addBreakpoint({ destination: queue('invoices'), selector: '' });
  await window.restart(options);
  const { breakpoints } = await window.debugging.state();
  expect(breakpoints.map(({ destination }) => destination.name)).toEqual(['orders', 'invoices']);
});

test('an export replaces a file that is being read', async () => {
  const file = earlierExport();
  scan(file);
  await writeWholeFile(file, Readable.from(['new']), { replace: true });
  expect(readFileSync(file, 'utf8')).toBe('new');
});

test('an export over a file that stays open says so, and leaves it as it was', async () => {
  const file = earlierExport();
  keepOpen(file);
  await expect(writeWholeFile(file, Readable.from(['new']), { replace: true })).rejects.toThrow(
    /another program has it open/,
  );
  expect(readFileSync(file, 'utf8')).toBe('old');
  expect(readdirSync(path.dirname(file))).toEqual(['orders.jms.yaml']);
});
