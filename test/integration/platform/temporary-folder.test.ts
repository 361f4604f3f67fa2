// This also runs on Windows, where every signal that a script sends is a kill.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cliPath } from '../../support/broker.ts';
import { Program } from '../../support/program.ts';

const signals: NodeJS.Signals[] =
  process.platform === 'win32' ? ['SIGTERM'] : ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'];

test.each(signals)('broker --temporary leaves nothing behind after %s', async (signal) => {
  const temp = mkdtempSync(path.join(tmpdir(), 'jms-test-'));
  onTestFinished(() => rmSync(temp, { recursive: true, force: true, maxRetries: 10 }));
  const args = [cliPath, 'broker', '--temporary', '--openwire-port', '0', '--no-stomp'];
  const broker = new Program('The broker', process.execPath, args, {
    env: { ...process.env, TMPDIR: temp, TEMP: temp },
  });
  await broker.ready(/^ready/);
  expect(readdirSync(temp)).toEqual([expect.stringMatching(/^jms-workbench-/)]);

  await broker.kill(signal);
  expect(await broker.exited).toBe(signal === 'SIGKILL' || process.platform === 'win32' ? null : 0);
  await expect.poll(() => readdirSync(temp)).toEqual([]);
});
