import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { type Server, startBroker } from '../test/support/broker.ts';
import type { Program } from '../test/support/program.ts';
import { startReferenceActiveMq } from '../test/support/servers.ts';
import { format, median, printTable, startClient, usageOf, verdict } from './measure.ts';

export const selectorKinds = ['equality', 'range', 'IN', 'LIKE', 'AND'];
const MODES = ['persistent', 'non-persistent'];

/** Runs a job of java/Selecting.java, and returns its times in milliseconds. */
async function run(client: Program, ...words: (string | number)[]): Promise<number[]> {
  client.send(words.join(' '));
  return JSON.parse(await client.nextLine(/^\[/, 3_600_000));
}

/** 100 consumers, each of which selects a hundredth of a queue's messages. Our broker and ActiveMQ take turns. */
export async function measureSelectorConsumers(kinds: string[], messages: number): Promise<void> {
  const client = await startClient('Selecting', []);
  const servers: Server[] = [];
  let queues = 0;
  const measure = async (server: Server, job: string, mode: string, kind: string, count: number) => {
    const words = [server.url, `selected-${++queues}`, mode, count];
    if (job === 'drain') await run(client, 'fill', ...words);
    const before = usageOf(server.pid).cpuMs;
    const [milliseconds] = await run(client, job, ...words, kind);
    return { milliseconds: milliseconds!, cpu: ((usageOf(server.pid).cpuMs - before) * 1000) / count };
  };
  const cases = kinds.flatMap((kind, place) =>
    MODES.flatMap((mode) => (place === 0 ? ['drain', 'stream'] : ['drain']).map((job) => ({ kind, mode, job }))),
  );
  const lines: string[][] = [];
  try {
    servers.push(await startBroker());
    servers.push(await startReferenceActiveMq({ jvmFlags: [] }));
    for (const server of servers) for (const mode of MODES) await measure(server, 'drain', mode, kinds[0]!, 5000);
    for (const { kind, mode, job } of cases) {
      const ours = await measure(servers[0]!, job, mode, kind, messages);
      const theirs = await measure(servers[1]!, job, mode, kind, messages);
      const ratio = theirs.milliseconds / ours.milliseconds;
      const figures = [ours.milliseconds, theirs.milliseconds, ratio, ours.cpu, theirs.cpu].map(format);
      const label = `${kind}, ${mode}, ${job === 'drain' ? 'on a backlog' : 'while they are sent'}`;
      lines.push([label, ...figures, verdict(ratio, { atLeast: 2 })]);
      console.error(lines.at(-1)!.join('; '));
    }
    console.log(`\nOur peak memory was ${format(usageOf(servers[0]!.pid).peakMiB)} MiB.\n`);
  } finally {
    await client.kill();
    for (const server of servers) await server.stop();
  }
  const cpu = ['Our CPU (µs a message)', "ActiveMQ's"];
  printTable([[`${format(messages)} messages`, 'Ours (ms)', 'ActiveMQ (ms)', 'Speed-up', ...cpu, 'Target'], ...lines]);
}

const DEPTHS = [150, 20_000, 100_000];
const PRIORITIZED = `<broker><destinationPolicy><policyMap><policyEntries>
  <policyEntry queue=">" prioritizedMessages="true" maxPageSize="1000000"/>
</policyEntries></policyMap></destinationPolicy></broker>`;

/** A new consumer for each reply, which waits behind messages with other correlation ids. */
export async function measureReplies(): Promise<void> {
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-bench-'));
  const file = path.join(folder, 'activemq.xml');
  writeFileSync(file, PRIORITIZED);
  const client = await startClient('Selecting', []);
  const lines: string[][] = [];
  try {
    for (const mode of MODES) lines.push(...(await replies(client, mode, mode, [])));
    lines.push(...(await replies(client, 'persistent', 'in priority order', ['--config', file])));
  } finally {
    await client.kill();
    rmSync(folder, { recursive: true });
  }
  console.log('The median of 21 requests, and the first, in ms from opening the consumer to closing it.\n');
  printTable([['Other messages', ...DEPTHS.map(format), 'Target'], ...lines]);
}

async function replies(client: Program, mode: string, label: string, args: string[]): Promise<string[][]> {
  const broker = await startBroker({ args });
  const row = async (protocol: string, name: string): Promise<string[]> => {
    const ask = (depth: number) =>
      run(client, 'replies', broker.url, `replies-${depth}`, mode, depth, protocol, broker.stompPort);
    // An empty queue comes first, so that no depth pays for loading the protocol's code.
    await ask(0);
    const times: number[][] = [];
    for (const depth of DEPTHS) times.push(await ask(depth));
    const cells = times.map((each) => `${format(median(each))} (${format(each[0]!)})`);
    return [`${protocol}, ${name}`, ...cells, verdict(Math.max(...times.map(median)), { atMost: 10 })];
  };
  try {
    for (const depth of DEPTHS) await run(client, 'fill', broker.url, `replies-${depth}`, mode, depth);
    const rows: string[][] = [];
    for (const protocol of ['OpenWire', 'Core', 'STOMP']) rows.push(await row(protocol, label));
    if (mode !== 'persistent') return rows;
    await broker.restart();
    return [...rows, await row('OpenWire', `${label}, after a kill`)];
  } finally {
    await broker.stop();
  }
}
