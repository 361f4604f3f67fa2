// Sets up, then runs every check. The lanes of a phase run side by side, and the stages of a lane in turn.
//   node scripts/test.ts [--windows] [--small-disk]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { root } from './root.ts';
import { type Command, npmCommand } from './setup/tools.ts';

/** Stages by name. They run one after another. */
type Lane = Record<string, Command>;

interface StageResult {
  name: string;
  passed: boolean;
  time: string;
}

const node = (...args: string[]): Command => [process.execPath, args];
const npmRun = (script: string): Command => npmCommand('run', '--silent', script);

// The test stages bypass their npm scripts, which would rebuild dist/ while the other lane uses it.
const vitest = (project: string): Command => node('node_modules/vitest/vitest.mjs', 'run', '--project', project);

const flag = { type: 'boolean' } as const;
const { windows, 'small-disk': smallDisk } = parseArgs({ options: { windows: flag, 'small-disk': flag } }).values;
const ifWindows = (stages: Lane): Lane => (windows ? stages : {});

const preparation: Lane[] = [
  { 'java set-up': node('scripts/setup/java.ts') },
  { 'vscode set-up': node('scripts/setup/vscode.ts'), ...ifWindows({ 'wine set-up': node('scripts/setup/wine.ts') }) },
  { build: npmRun('package'), 'kit set-up': node('scripts/setup/kit.ts'), lint: npmRun('lint') },
];
const tests: Lane[] = [
  {
    unit: vitest('unit'),
    integration: vitest('integration'),
    ...(smallDisk && { 'small disk': vitest('small-disk') }),
  },
  {
    vscode: node('scripts/test-vscode.ts'),
    e2e: node('node_modules/@playwright/test/cli.js', 'test'),
    ...ifWindows({
      windows: node('scripts/test-windows.ts'),
      'windows scenarios': node('scripts/scenarios.ts', '--windows'),
    }),
  },
];

const secondsSince = (start: number): string => `${((performance.now() - start) / 1000).toFixed(1)} s`;

async function runStage(name: string, [program, args]: Command): Promise<StageResult> {
  const start = performance.now();
  const child = spawn(program, args, { cwd: root, stdio: ['ignore', 'pipe', 'pipe'] });
  for (const stream of [child.stdout, child.stderr]) {
    createInterface(stream).on('line', (line) => console.log(`[${name}] ${line}`));
  }
  const [code] = await once(child, 'close');
  const result = { name, passed: code === 0, time: secondsSince(start) };
  console.log(`[${name}] ${result.passed ? 'done' : 'FAILED'} in ${result.time}`);
  return result;
}

async function runLane(lane: Lane): Promise<StageResult[]> {
  const results = [];
  for (const [name, command] of Object.entries(lane)) results.push(await runStage(name, command));
  return results;
}

const runPhase = async (lanes: Lane[]): Promise<StageResult[]> => (await Promise.all(lanes.map(runLane))).flat();

const results = await runPhase(preparation);
// A lint error fails the run, but the tests still run.
if (results.every(({ name, passed }) => passed || name === 'lint')) results.push(...(await runPhase(tests)));

const total = { name: 'all', passed: results.every(({ passed }) => passed), time: secondsSince(0) };
console.log();
for (const { name, passed, time } of [...results, total]) {
  console.log(`${name.padEnd(18)} ${time.padStart(8)}  ${passed ? 'ok' : 'FAILED'}`);
}
process.exitCode = total.passed ? 0 : 1;
