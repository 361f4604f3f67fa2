import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { startBroker } from '../test/support/broker.ts';
import { format, millisecondsOf, printTable, startClient, usageOf } from './measure.ts';

const FILE = `<broker><destinationPolicy><policyMap><policyEntries>
  <policyEntry queue=">" prioritizedMessages="true"/>
</policyEntries></policyMap></destinationPolicy></broker>`;

/** Fills a queue with random priorities and drains it in their order. Persistent messages survive a kill in between. */
export async function measurePriorities(messages: number): Promise<void> {
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-bench-'));
  const file = path.join(folder, 'activemq.xml');
  writeFileSync(file, FILE);
  const lines = [['Messages', 'Fill (µs each)', 'Restart (ms)', 'Drain (µs each)', 'Peak memory (MiB)']];
  try {
    for (const mode of ['persistent', 'non-persistent', 'mixed']) lines.push(await measure(file, mode, messages));
  } finally {
    rmSync(folder, { recursive: true });
  }
  printTable(lines);
}

async function measure(file: string, mode: string, messages: number): Promise<string[]> {
  const broker = await startBroker({ args: ['--config', file] });
  const client = await startClient('Priorities', [broker.url]);
  const microsecondsEach = async (job: string): Promise<number> => {
    client.send(`${job} ${messages}`);
    return (Number(await client.nextLine(/^/, 3_600_000)) * 1000) / messages;
  };
  try {
    const fill = await microsecondsEach(mode);
    const filledMiB = usageOf(broker.pid).peakMiB;
    if (mode === 'persistent') await broker.kill();
    const restart = mode === 'persistent' ? format(await millisecondsOf(broker.restart)) : '';
    const drain = await microsecondsEach('drain');
    return [mode, format(fill), restart, format(drain), format(Math.max(filledMiB, usageOf(broker.pid).peakMiB))];
  } finally {
    await client.kill();
    await broker.stop();
  }
}
