// The command line on many messages, on large ones, and past each limit.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { cliPath, type Server, startBroker } from '../test/support/broker.ts';
import { startReferenceActiveMq } from '../test/support/servers/activemq.ts';
import { LARGE_FILES, PAST_LIMITS, smallMessages, SMALL_BODIES } from './commands-files.ts';
import { format, printTable, usageOf } from './measure.ts';

interface Run {
  seconds: number;
  cpuSeconds: number;
  brokerCpuSeconds: number;
  peakMiB: number;
  errors: string;
}

/** Makes a command report its own usage as it exits. */
const REPORT_USAGE = `data:text/javascript,import { writeSync } from 'node:fs';
  process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

let folder: string;

/** Runs a command with its output going to a file. `onReady` is called at its first remark. */
async function run(args: string[], broker?: Server, { exitCode = 0, onReady = (): unknown => 0 } = {}): Promise<Run> {
  const brokerCpuMs = (): number => (broker ? usageOf(broker.pid).cpuMs : NaN);
  const [start, cpuAtStart] = [performance.now(), brokerCpuMs()];
  const output = openSync(path.join(folder, 'output'), 'w');
  const words = ['--import', REPORT_USAGE, cliPath, ...args, ...(broker ? ['--url', broker.url] : [])];
  const child = spawn(process.execPath, words, { cwd: folder, stdio: ['ignore', output, 'pipe', 'pipe'] });
  child.stderr!.once('readable', onReady);
  const [errors, usage] = await Promise.all([
    text(child.stderr!),
    text(child.stdio[3] as Readable),
    once(child, 'exit'),
  ]);
  closeSync(output);
  if (child.exitCode !== exitCode) throw new Error(`${args.join(' ')} exited with ${child.exitCode}: ${errors}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(usage) as NodeJS.ResourceUsage;
  return {
    seconds: (performance.now() - start) / 1000,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    brokerCpuSeconds: (brokerCpuMs() - cpuAtStart) / 1000,
    peakMiB: maxRSS / 1024,
    errors,
  };
}

function save(name: string, content: string): string {
  writeFileSync(path.join(folder, name), content);
  return name;
}

async function withBroker<T>(start: () => Promise<Server>, work: (broker: Server) => Promise<T>): Promise<T> {
  const broker = await start();
  return work(broker).finally(() => broker.stop());
}

const times = ({ seconds, cpuSeconds, brokerCpuSeconds }: Run): string =>
  [seconds, cpuSeconds, brokerCpuSeconds].map((each) => each.toFixed(2)).join('; ');

async function many(count: number): Promise<void> {
  const rows: string[][] = [];
  for (const [name, body] of Object.entries(SMALL_BODIES)) {
    await withBroker(startBroker, async (broker) => {
      const runs = [
        await run(['send', save('many.jms.yaml', smallMessages(count, body))], broker),
        await run(['export', 'orders', 'many.jms.yaml', '--force'], broker),
        await run(['browse', 'orders'], broker),
        await run(['browse', 'orders', '--json'], broker),
      ];
      rows.push([name, ...runs.map(times)]);
    });
  }
  const heading = `${format(count)} messages of 1 KiB (s: wall; CPU; the broker's CPU)`;
  printTable([[heading, 'send', 'export', 'browse', 'browse --json'], ...rows]);
}

async function large(): Promise<void> {
  const rows: string[][] = [];
  for (const [name, write] of Object.entries(LARGE_FILES)) {
    await withBroker(startBroker, async (broker) => {
      const runs = [
        await run(['send', write(save), '--to', 'large'], broker),
        await run(['export', 'large', 'large.jms.yaml', '--force'], broker),
        await run(['send', 'large.jms.yaml'], broker),
      ];
      rows.push([name, ...runs.map((each) => `${times(each)}; ${format(each.peakMiB)}`)]);
    });
  }
  printTable([["20 MiB (s: wall; CPU; the broker's CPU; and MiB)", 'send', 'export', 'send the export'], ...rows]);
}

async function limits(): Promise<void> {
  const rows: string[][] = [];
  for (const [name, [content, refusal]] of Object.entries(PAST_LIMITS)) {
    const args = ['send', save('refused', content()), '--check', '--to', 'orders'];
    const { cpuSeconds, peakMiB, errors } = await run(args, undefined, { exitCode: 2 });
    if (!refusal.test(errors)) throw new Error(`${name}: ${errors}`);
    rows.push([name, format(cpuSeconds), format(peakMiB)]);
  }
  printTable([['Refusing a file', 'CPU (s)', 'MiB'], ...rows]);
}

/** Each command once, on `count` messages. */
async function eachCommand(broker: Server, count: number, isEmbedded: boolean): Promise<Map<string, Run>> {
  const [first, second, third] = [`first.${count}`, `second.${count}`, `third.${count}`];
  const file = save('some.jms.yaml', smallMessages(count, SMALL_BODIES.JSON, second));
  const runs = new Map<string, Run>();
  const measure = async (name: string, ...args: string[]): Promise<void> =>
    void runs.set(name, await run([...name.split(' '), ...args], broker));

  await measure('send', file, '--to', first);
  await measure('browse', first);
  await measure('list');
  await measure('list --json');
  if (isEmbedded) {
    await measure('recent', first);
    await measure('inspect');
    await measure('flow', 'order-7');
    await measure('wait', '--idle');
  }
  await measure('retry', first);
  await measure('move', second, third);
  await measure('receive', third, '--count', `${count / 2}`);
  await measure('receive --json', third, '--count', `${count / 2}`);
  await run(['send', file, '--to', first], broker);
  await measure('purge', first, '--yes');
  await run(['send', save('one.jms.yaml', 'text: makes the topic'), '--to', 'topic://prices'], broker);
  for (const name of ['tail', 'tail --json']) {
    let sending: Promise<Run> | undefined;
    const onReady = (): unknown => (sending = run(['send', file, '--to', 'topic://prices'], broker));
    runs.set(name, await run([...name.split(' '), 'topic://prices', '--count', `${count}`], broker, { onReady }));
    await sending;
  }
  if (isEmbedded) runs.set('run', await run(['run', '--', process.execPath, cliPath, 'send', file]));
  return runs;
}

async function others(count: number): Promise<void> {
  for (const [name, start, sizes] of [
    ['Embedded', startBroker, [10, count / 50, count / 5]],
    ['ActiveMQ', startReferenceActiveMq, [10, count / 200, count / 20]],
  ] as const) {
    const columns: Map<string, Run>[] = [];
    await withBroker(start, async (broker) => {
      for (const size of sizes) columns.push(await eachCommand(broker, size, name === 'Embedded'));
    });
    printTable([
      [`${name} (s: wall; CPU; the broker's CPU)`, ...sizes.map((size) => `${format(size)} messages`)],
      ...[...columns[0]!.keys()].map((command) => [command, ...columns.map((runs) => times(runs.get(command)!))]),
    ]);
    console.log();
  }
}

const PARTS: Record<string, (count: number) => Promise<void>> = { many, large, limits, others };
export const commandPartNames = Object.keys(PARTS);

export async function measureCommands(parts: string[], count: number): Promise<void> {
  folder = mkdtempSync(path.join(tmpdir(), 'jms-bench-'));
  try {
    for (const part of parts) {
      await PARTS[part]!(count);
      console.log();
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}
