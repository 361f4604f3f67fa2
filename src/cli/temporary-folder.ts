import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { REMOVE_WITH_RETRIES } from '../system/files';

/**
 * Makes a folder that is removed when this process ends. A killed process cannot remove it, and on Windows a kill is
 * the only way for a script to stop a process. So a child process waits for its input to close, and removes it then.
 */
export function createTemporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'jms-workbench-'));
  const removal = `fs.rmSync(process.argv[1], ${JSON.stringify(REMOVE_WITH_RETRIES)})`;
  const cleaner = spawn(process.execPath, ['-e', `process.stdin.resume().on('close', () => ${removal})`, folder], {
    detached: true,
    env: { ...process.env, NODE_OPTIONS: undefined },
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  });
  // The broker works without the cleaner process, so a failure to start it is ignored.
  cleaner.on('error', () => {}).unref();
  process.once('exit', () => {
    rmSync(folder, REMOVE_WITH_RETRIES);
    cleaner.kill();
  });
  return folder;
}
