import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { entryFileOf } from '../broker/control/registry';
import { REMOVE_WITH_RETRIES } from '../system/files';
import { processTree } from './process-tree';

/** How long a process that was asked to end may take, before the cleaner kills it. */
const GRACE_MS = 5000;

/** The cleaner's program. Its arguments are paths to remove, and the last line of its input is a process to end. */
const CLEANER = `
  let input = '';
  process.stdin.on('data', (text) => (input += text)).on('close', async () => {
    const pid = Number(input.split('\\n').at(-2));
    let running = pid > 0 ? (${processTree})(pid) : pid < 0 ? [pid] : [];
    const signal = (name) =>
      (running = running.filter((each) => { try { return process.kill(each, name); } catch {} })).length > 0;
    signal('SIGTERM');
    for (const path of process.argv.slice(1)) try { fs.rmSync(path, ${JSON.stringify(REMOVE_WITH_RETRIES)}); } catch {}
    for (let waited = 0; signal(waited < ${GRACE_MS} ? 0 : 'SIGKILL') && waited < ${GRACE_MS}; waited += 50) {
      await new Promise((done) => setTimeout(done, 50));
    }
  });`;

export interface TemporaryFolder {
  path: string;
  /** Names the process that, with its children, must not outlive this one: a negative number is a process group, and 0 is none. */
  endWithThisProcess(pid: number): void;
}

/**
 * Makes a data folder that is removed when this process ends. A killed process cannot remove it, and on Windows a kill
 * is the only way for a script to stop a process. So a cleaner process waits for its input to close, and removes it then.
 */
export function createTemporaryFolder(): TemporaryFolder {
  const path = mkdtempSync(join(resolve(tmpdir()), 'jms-workbench-'));
  const leftovers = [path, entryFileOf(path)];
  const cleaner = spawn(process.execPath, ['-e', CLEANER, ...leftovers], {
    detached: true,
    env: { ...process.env, NODE_OPTIONS: undefined },
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  });
  // The broker works without the cleaner, so its failures are ignored.
  cleaner.on('error', () => {}).unref();
  cleaner.stdin.on('error', () => {});
  let guarded = 0;
  process.once('exit', () => {
    rmSync(path, REMOVE_WITH_RETRIES);
    if (guarded === 0) cleaner.kill();
  });
  return { path, endWithThisProcess: (pid) => void cleaner.stdin.write(`${(guarded = pid)}\n`) };
}
