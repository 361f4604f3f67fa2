import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { median } from './measure.ts';

/** Runs history-loop.ts with and without the debugger, each time in a new process. */
export function measureHistory(pairs: number): void {
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-bench-'));
  try {
    const outfile = path.join(folder, 'loop.mjs');
    const entryPoints = [path.join(import.meta.dirname, 'history-loop.ts')];
    buildSync({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm' });
    const run = (...args: string[]): number => {
      const data = mkdtempSync(path.join(folder, 'data-'));
      return Number(execFileSync(process.execPath, [outfile, data, ...args], { encoding: 'utf8' }));
    };
    for (const mode of ['non-persistent', 'persistent']) {
      const runs = Array.from({ length: pairs }, () => ({ off: run(mode, 'off'), on: run(mode, 'on') }));
      const [off, on] = [median(runs.map(({ off }) => off)), median(runs.map(({ on }) => on))];
      const lost = median(runs.map(({ off, on }) => 100 * (1 - off / on)));
      console.log(
        `${mode}: ${off.toFixed(2)} µs of CPU a message without, ${on.toFixed(2)} with: ${lost.toFixed(1)}% of throughput`,
      );
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
