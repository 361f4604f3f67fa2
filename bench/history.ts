import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { buildSync } from 'esbuild';
import brokerFlags from '../src/system/broker-flags.json' with { type: 'json' };
import { format, median, printTable, startClient } from './measure.ts';

const END_TO_END_MS = 4000;
const SEARCHES = ['message id', 'trace id', 'body text', 'every message', 'nothing', 'batches'];

/** The arguments for Node.js that run one of the history-*.ts scripts on an empty data folder. */
type Script = (name: 'loop' | 'server' | 'search', ...args: string[]) => string[];

/** Measures the broker with and without the debugger, each time in a new process, and then the search for a flow. */
export async function measureHistory(pairs: number): Promise<void> {
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-bench-'));
  try {
    const entryPoints = ['loop', 'server', 'search'].map((name) =>
      path.join(import.meta.dirname, `history-${name}.ts`),
    );
    const outExtension = { '.js': '.mjs' };
    buildSync({ entryPoints, outdir: folder, outExtension, bundle: true, platform: 'node', format: 'esm' });
    const script: Script = (name, ...args) => [
      ...brokerFlags,
      path.join(folder, `history-${name}.mjs`),
      mkdtempSync(path.join(folder, 'data-')),
      ...args,
    ];
    await measureCost(script, pairs);
    console.log();
    printTable([
      ['Search for', 'First (ms)', 'Its CPU (ms)', 'Later (ms)'],
      ...SEARCHES.map((kind) => [kind, ...output(script('search', kind)).trim().split(' ')]),
    ]);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const output = (args: string[]): string => execFileSync(process.execPath, args, { encoding: 'utf8' });

async function measureCost(script: Script, pairs: number): Promise<void> {
  const labels = [
    'No socket, non-persistent: CPU',
    'No socket, persistent: CPU',
    "Java client, non-persistent: the broker's CPU",
    'Java client, non-persistent: end to end',
  ];
  const runs = { off: [] as number[][], history: [] as number[][], on: [] as number[][] };
  const modes = ['off', 'history', 'on'] as const;
  for (let pair = 0; pair < pairs; pair++) {
    for (const debug of pair % 2 ? modes.toReversed() : modes) {
      const loops = ['non-persistent', 'persistent'].map((mode) => Number(output(script('loop', mode, debug))));
      runs[debug].push([...loops, ...(await endToEnd(script('server', debug)))]);
    }
  }
  const rows = labels.map((label, row) => {
    const off = runs.off.map((run) => run[row]!);
    const cells = [runs.history, runs.on].flatMap((each) => {
      const on = each.map((run) => run[row]!);
      const shares = off.map((value, pair) => 100 * (1 - value / on[pair]!));
      const range = `${Math.min(...shares).toFixed(0)} to ${Math.max(...shares).toFixed(0)}`;
      return [format(median(on)), `${median(shares).toFixed(0)}% (${range})`];
    });
    return [label, format(median(off)), ...cells];
  });
  printTable([['µs a message', 'Without', 'History and flows', 'Share', 'Whole debugger', 'Share'], ...rows]);
}

/** The microseconds that a message takes: of the broker's CPU, and from producer to consumer at full speed. */
async function endToEnd(args: string[]): Promise<number[]> {
  const server = spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  try {
    const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
    const client = await startClient('Speed', [
      'classic',
      (await lines.next()).value,
      `${server.pid}`,
      `${END_TO_END_MS}`,
      'non-persistent',
    ]);
    const [result] = await client.finish();
    server.stdin.end();
    return [Number((await lines.next()).value), 1e6 / Number(result!.split(' ')[1])];
  } finally {
    server.kill();
  }
}
