import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isRunning } from '../../../scripts/vscode/processes.ts';
import { createSandbox } from '../../../scripts/vscode/sandbox.ts';
import { Program } from '../../support/program.ts';

function sandboxWithBroker() {
  const sandbox = createSandbox();
  const broker = new Program('A stand-in broker', process.execPath, ['-e', 'process.stdin.resume()']);
  const folder = path.join(sandbox.home, 'workspaces/one');
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, 'broker.json'), JSON.stringify({ pid: broker.pid }));
  onTestFinished(() => sandbox.dispose());
  return { sandbox, broker };
}

test('a test window ends the brokers below its own home, and no others', async () => {
  const [ours, theirs] = [sandboxWithBroker(), sandboxWithBroker()];
  await ours.sandbox.endBrokers();
  expect([ours, theirs].map(({ broker }) => isRunning(broker.pid))).toEqual([false, true]);

  theirs.sandbox.dispose();
  expect(await theirs.broker.exited).toBe(null);
  expect(existsSync(theirs.sandbox.folder)).toBe(false);
});
