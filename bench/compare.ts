import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBroker, type Server } from '../test/support/broker.ts';
import { startReferenceActiveMq } from '../test/support/servers.ts';
import { format, median, millisecondsOf, printTable, startClient, type Target, usageOf, verdict } from './measure.ts';

/** Each row's `figure` selects it on the command line, and its target is for the ratio of our value to ActiveMQ's. */
const rows: { figure: string; key?: string; label: string; target: Target }[] = [
  { figure: 'start', label: 'Start to first greeting (ms)', target: { atMost: 0.15 } },
  { figure: 'memory', label: 'Idle memory (MiB)', target: { atMost: 0.55 } },
  { figure: 'persistent-1', label: 'Persistent sends, 1 producer (/s)', target: { atLeast: 1.2 } },
  { figure: 'persistent-8', label: 'Persistent sends, 8 producers (/s)', target: { atLeast: 3 } },
  { figure: 'transacted', label: 'Transacted batches of 100 (messages/s)', target: { atLeast: 2.5 } },
  { figure: 'non-persistent', label: 'Non-persistent, end to end (/s)', target: { atLeast: 2 } },
  { figure: 'fan-out', label: 'Fan-out to 5 subscribers (deliveries/s)', target: { atLeast: 1.5 } },
  { figure: 'request-reply', key: 'request-reply-p50', label: 'Request/reply, median (µs)', target: { atMost: 1 } },
  { figure: 'request-reply', key: 'request-reply-p99', label: 'Request/reply, p99 (µs)', target: { atMost: 0.5 } },
];

export const figureNames = [...new Set(rows.map((row) => row.figure))];

const SETTLE_MS = 3000;

type Run = Record<string, number>;

export async function compare(figures: string[], { pairs, seconds }: { pairs: number; seconds: number }) {
  const ours = { name: 'ours', runs: [] as Run[], start: () => startBroker() };
  // With the heap limits of ActiveMQ's own start script, and the JVM's defaults otherwise.
  const theirs = { name: 'ActiveMQ', runs: [] as Run[], start: () => startReferenceActiveMq({ jvmFlags: [] }) };
  for (let pair = 1; pair <= pairs; pair++) {
    // Each goes first in turn, so that neither always inherits the other's busy disk.
    for (const side of pair % 2 ? [ours, theirs] : [theirs, ours]) {
      const server = await side.start();
      const run = await measure(server, figures, seconds).finally(server.stop);
      side.runs.push(run);
      const values = Object.entries(run).map(([key, value]) => `${key} ${format(value)}`);
      console.error(`Pair ${pair}, ${side.name}: ${values.join('; ')}`);
    }
  }

  const lines = rows
    .filter((row) => figures.includes(row.figure))
    .map(({ figure, key = figure, label, target }) => {
      const [our, their] = [ours.runs.map((run) => run[key]!), theirs.runs.map((run) => run[key]!)];
      const ratios = our.map((value, pair) => value / their[pair]!);
      const range = `${format(Math.min(...ratios))} to ${format(Math.max(...ratios))}`;
      return [label, ...[our, their, ratios].map(median).map(format), range, verdict(median(ratios), target)];
    });
  console.log(`\nMedians of ${pairs} pairs; the ratio is the median of each pair's own.\n`);
  printTable([['Figure', 'JMS Workbench', 'ActiveMQ', 'Ratio', 'Range', 'Target'], ...lines]);
}

async function measure(server: Server, figures: string[], seconds: number): Promise<Run> {
  const run: Run = {};
  if (figures.includes('start')) run.start = await timeFreshStart(server);
  await sleep(SETTLE_MS);
  if (figures.includes('memory')) run.memory = usageOf(server.pid).memoryMiB;

  const phases = figures.filter((figure) => figure !== 'start' && figure !== 'memory');
  if (phases.length === 0) return run;
  const client = await startClient('Speed', [server.url, `${Math.round(seconds * 1000)}`, ...phases]);
  for (const line of await client.finish()) {
    const [key, value] = line.split(' ');
    run[key!] = Number(value);
  }
  return run;
}

/** From spawning the process, on an empty data folder, to the first byte that a client hears. */
async function timeFreshStart(server: Server): Promise<number> {
  await server.kill();
  rmSync(server.dataFolder, { recursive: true });
  mkdirSync(server.dataFolder);
  const starting = new AbortController();
  const [milliseconds] = await Promise.all([
    millisecondsOf(() => greeting(server.port, starting.signal)),
    server.restart(),
  ]).finally(() => starting.abort());
  return milliseconds;
}

async function greeting(port: number, signal: AbortSignal): Promise<void> {
  for (;;) {
    const socket = connect(port, '127.0.0.1');
    try {
      await once(socket, 'data', { signal });
      return;
    } catch {
      await sleep(3, undefined, { signal });
    } finally {
      socket.destroy();
    }
  }
}
