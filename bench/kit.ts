import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { filesBelow } from '../scripts/kit/jars.ts';
import { classPathOf, compile, startJvm } from '../test/support/java.ts';
import { installedKit } from '../test/support/kit.ts';
import { jarsOf } from '../test/support/maven.ts';
import { cacheFolder } from '../test/support/cache.ts';
import { startReferenceActiveMq } from '../test/support/servers.ts';
import { format, median, printTable, verdict } from './measure.ts';

/** Milliseconds by figure. */
type Run = Record<string, number>;

export async function measureKit(rounds: number, messages: number): Promise<void> {
  const classPath = await compile(path.join(import.meta.dirname, 'kit'), await kitClassPath());

  async function runJvm(broker: string): Promise<Run> {
    const data = mkdtempSync(path.join(tmpdir(), 'jms-bench-'));
    const cache = path.join(cacheFolder, 'kit-bench');
    const properties = { 'jms.workbench.cache': cache, 'activemq.data': data, messages: String(messages) };
    const jvm = startJvm(classPath, 'jmsworkbench.junit.KitSpeed', [broker], { jvmFlags: [], properties });
    const output = await jvm.finish().finally(() => rmSync(data, { recursive: true }));
    const lines = output.map((line) => line.split(' '));
    return Object.fromEntries(lines.map(([figure, value]) => [figure, Number(value)]));
  }

  async function runBesideProcess(): Promise<Run> {
    const start = performance.now();
    const server = await startReferenceActiveMq({ jvmFlags: [] });
    const ready = performance.now() - start;
    const run = await runJvm(server.url).finally(server.stop);
    return { ...run, ready, 'first-send': ready + run['first-send']! };
  }

  // These fill the caches, so that no round pays for unpacking or compiling.
  await classPathOf('servers', 'server');
  await runJvm('kit');

  const [kit, embedded, inMemory, separate]: [Run[], Run[], Run[], Run[]] = [[], [], [], []];
  for (let round = 1; round <= rounds; round++) {
    kit.push(await runJvm('kit'));
    embedded.push(await runJvm('default'));
    inMemory.push(await runJvm('in-memory'));
    separate.push(await runBesideProcess());
  }

  const of = (runs: Run[], figure: string): number => median(runs.map((run) => run[figure] ?? NaN));
  const row = (label: string, figure: string, atMost?: number): string[] => [
    label,
    ...[kit, embedded, inMemory, separate].map((runs) => format(of(runs, figure))),
    verdict(of(kit, figure), atMost === undefined ? undefined : { atMost }),
  ];
  console.log(`Medians of ${rounds} JVMs each. The target for readiness is a third of the embedded broker's time.`);
  console.log("The kit's broker writes its store without syncing it. ActiveMQ's syncs, unless it is in memory.\n");
  printTable([
    ['Figure (ms)', 'Test kit', 'ActiveMQ embedded', 'Embedded, in memory', 'As a process', 'Target'],
    row('Ready, with a warm cache', 'ready', Math.floor(of(embedded, 'ready') / 3)),
    row('The same, against the one in memory', 'ready', Math.floor(of(inMemory, 'ready') / 3)),
    row("Ready, reset, and a client's first send done", 'first-send'),
    row('Reset of 30 messages in 3 queues', 'reset', 20),
    row('awaitIdle after the last acknowledgement', 'idle', 50),
    row(`A test with ${format(messages)} messages: all sends`, 'sends'),
    row('… awaitMessages for all of them', 'await-messages'),
    row('… sentTo with a selector that finds none', 'sent-to'),
    row('… awaitPending', 'await-pending'),
    row('… the report of a failure', 'report'),
    row('… all receives, each with a consumer of its own', 'single-receives'),
    row('… all receives, with one consumer that prefetches', 'receives'),
    row('… the reset after it', 'large-reset'),
  ]);
}

async function kitClassPath(): Promise<string> {
  const group = path.join(await installedKit(), 'jms-workbench');
  const jars = filesBelow(group).filter((file) => /^jms-workbench-(junit|runtime|node).*\.jar$/.test(file));
  return [...jars.map((file) => path.join(group, file)), await jarsOf('test/java', 'server')].join(path.delimiter);
}
