import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBroker, type Server } from '../test/support/broker.ts';
import { startReferenceActiveMq } from '../test/support/servers.ts';
import { startReferenceArtemis } from '../test/support/servers/artemis.ts';
import { format, median, millisecondsOf, printTable, startClient, type Target, usageOf, verdict } from './measure.ts';

/** A broker to compare ours with, and the client that both are measured with. */
interface Reference {
  name: string;
  start(): Promise<Server>;
  /** The folder that is emptied for a fresh start. */
  storeOf(server: Server): string;
  client: 'classic' | 'core';
  /** What that client sends first, and a broker answers. */
  hello: Buffer;
}

const hex = (fields: string): Buffer => Buffer.from(fields.replaceAll(' ', ''), 'hex');

/** Both run with the heap limits of their own start scripts. */
const references = {
  classic: {
    name: 'ActiveMQ',
    start: () => startReferenceActiveMq({ jvmFlags: [] }),
    storeOf: (server) => server.dataFolder,
    client: 'classic',
    // A WireFormatInfo: its size, type 1, "ActiveMQ", version 12 and no options.
    hello: hex('00000016 01 4163746976654d51 0000000c 01 00000004 00000000'),
  },
  artemis: {
    name: 'Artemis',
    start: startReferenceArtemis,
    storeOf: (server) => path.join(server.dataFolder, 'data'),
    client: 'core',
    // "ARTEMIS", then a Ping: its size, type 10, channel 0 and a time to live of 60 s.
    hello: hex('415254454d4953 00000011 0a 0000000000000000 000000000000ea60'),
  },
} satisfies Record<string, Reference>;

type ReferenceName = keyof typeof references;

const atMost = (classic: number, artemis: number) => ({ classic: { atMost: classic }, artemis: { atMost: artemis } });
const atLeast = (classic: number) => ({ classic: { atLeast: classic }, artemis: { atLeast: 1 } });

/** Each row's `figure` selects it on the command line, and its targets are for the ratio of our value to the other's. */
const rows: { figure: string; key?: string; label: string; targets: Record<ReferenceName, Target> }[] = [
  { figure: 'start', label: 'Start to first greeting (ms)', targets: atMost(0.15, 0.05) },
  { figure: 'memory', label: 'Idle memory (MiB)', targets: atMost(0.55, 0.333) },
  { figure: 'persistent-1', label: 'Persistent sends, 1 producer (/s)', targets: atLeast(2) },
  { figure: 'persistent-8', label: 'Persistent sends, 8 producers (/s)', targets: atLeast(5) },
  { figure: 'transacted', label: 'Transacted batches of 100 (messages/s)', targets: atLeast(5) },
  { figure: 'non-persistent', label: 'Non-persistent, end to end (/s)', targets: atLeast(2) },
  { figure: 'properties', label: '… with 5 properties and a correlation id (/s)', targets: atLeast(2) },
  { figure: 'fan-out', label: 'Fan-out to 5 subscribers (deliveries/s)', targets: atLeast(2) },
  { figure: 'request-reply', key: 'request-reply-p50', label: 'Request/reply, median (µs)', targets: atMost(1, 1) },
  { figure: 'request-reply', key: 'request-reply-p99', label: 'Request/reply, p99 (µs)', targets: atMost(0.5, 1) },
];

export const figureNames = [...new Set(rows.map((row) => row.figure))];

const SETTLE_MS = 3000;

type Run = Record<string, number>;

export async function compare(
  against: ReferenceName,
  figures: string[],
  { pairs, seconds }: { pairs: number; seconds: number },
) {
  const theirs = { ...references[against], runs: [] as Run[] };
  const storeOf = (server: Server): string => server.dataFolder;
  const ours = { ...theirs, name: 'ours', runs: [] as Run[], start: () => startBroker(), storeOf };
  for (let pair = 1; pair <= pairs; pair++) {
    // Each goes first in turn, so that neither always inherits the other's busy disk.
    for (const side of pair % 2 ? [ours, theirs] : [theirs, ours]) {
      const server = await side.start();
      const run = await measure(server, side, figures, seconds).finally(server.stop);
      side.runs.push(run);
      const values = Object.entries(run).map(([key, value]) => `${key} ${format(value)}`);
      console.error(`Pair ${pair}, ${side.name}: ${values.join('; ')}`);
    }
  }

  const lines = rows
    .filter((row) => figures.includes(row.figure))
    .map(({ figure, key = figure, label, targets }) => {
      const [our, their] = [ours.runs.map((run) => run[key]!), theirs.runs.map((run) => run[key]!)];
      const ratios = our.map((value, pair) => value / their[pair]!);
      const range = `${format(Math.min(...ratios))} to ${format(Math.max(...ratios))}`;
      const cpu = [ours, theirs].map(({ runs }) => median(runs.map((run) => run[`${figure}-cpu`] ?? NaN)));
      const target = verdict(median(ratios), targets[against]);
      const cpuPair = cpu.some(Number.isNaN) || key.endsWith('p99') ? '' : cpu.map(format).join('; ');
      return [label, ...[our, their, ratios].map(median).map(format), range, target, cpuPair];
    });
  console.log(`\nMedians of ${pairs} pairs; the ratio is the median of each pair's own.\n`);
  printTable([['Figure', 'JMS Workbench', theirs.name, 'Ratio', 'Range', 'Target', 'CPU, µs a message'], ...lines]);
}

async function measure(server: Server, side: Reference, figures: string[], seconds: number): Promise<Run> {
  const run: Run = {};
  if (figures.includes('start')) run.start = await timeFreshStart(server, side);
  await sleep(SETTLE_MS);
  if (figures.includes('memory')) run.memory = usageOf(server.pid).memoryMiB;

  const phases = figures.filter((figure) => figure !== 'start' && figure !== 'memory');
  if (phases.length === 0) return run;
  const milliseconds = Math.round(seconds * 1000);
  const client = await startClient('Speed', [side.client, server.url, `${server.pid}`, `${milliseconds}`, ...phases]);
  for (const line of await client.finish()) {
    const [key, value] = line.split(' ');
    run[key!] = Number(value);
  }
  return run;
}

/** From spawning the process, on an empty data folder, to the first byte that a client hears. */
async function timeFreshStart(server: Server, { storeOf, hello }: Reference): Promise<number> {
  await server.kill();
  rmSync(storeOf(server), { recursive: true });
  mkdirSync(storeOf(server));
  const starting = new AbortController();
  const [milliseconds] = await Promise.all([
    millisecondsOf(() => firstAnswer(server.port, hello, starting.signal)),
    server.restart(),
  ]).finally(() => starting.abort());
  return milliseconds;
}

async function firstAnswer(port: number, hello: Buffer, signal: AbortSignal): Promise<void> {
  for (;;) {
    const socket = connect(port, '127.0.0.1');
    socket.write(hello);
    try {
      // A broker that is not ready may close the socket without an answer.
      await Promise.race([
        once(socket, 'data', { signal }),
        once(socket, 'end').then(() => Promise.reject(new Error())),
      ]);
      return;
    } catch {
      await sleep(3, undefined, { signal });
    } finally {
      socket.destroy();
    }
  }
}
