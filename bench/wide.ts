// Everyday jobs through each protocol, beside ActiveMQ and Artemis. bench/java/Wide.java does them.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { type Server, startBroker } from '../test/support/broker.ts';
import { freePort } from '../test/support/ports.ts';
import type { Program } from '../test/support/program.ts';
import { certificates, startActiveMqWith, startReferenceArtemis } from '../test/support/servers.ts';
import { activeMqXml, sslContext } from '../test/support/servers/activemq-xml.ts';
import { format, median, printTable, startClient, usageOf, verdict } from './measure.ts';

const [KIB, MIB] = [2 ** 10, 2 ** 20];

/** The scheme of a listener, or Artemis's client. */
type Via = 'tcp' | 'ssl' | 'stomp' | 'stomp+ssl' | 'ws' | 'core';

type Case = [name: string, via: Via, job: string, messages: number, bodyBytes?: number];

const withBothClients = (name: string, job: string, messages: number, bodyBytes?: number): Case[] => [
  [name, 'tcp', job, messages, bodyBytes],
  [`core-${name}`, 'core', job, messages, bodyBytes],
];

/** Those that leave many destinations behind come last. */
const CASES: Case[] = [
  ['stomp', 'stomp', 'stomp', 40_000],
  ['stomp-persistent', 'stomp', 'stomp-persistent', 3000],
  ['stomp-100-kib', 'stomp', 'stomp-persistent', 500, 100 * KIB],
  ['stomp-websocket', 'ws', 'stomp', 20_000],
  ['stomp-tls', 'stomp+ssl', 'stomp', 30_000],
  ['tls', 'ssl', 'text', 30_000],
  ...withBothClients('connections', 'connections', 300),
  ...withBothClients('sessions', 'sessions', 1000),
  ...withBothClients('consumers', 'consumers', 300),
  ...withBothClients('temporary-queues', 'temporary-queues', 500),
  ...withBothClients('browse', 'browse', 20_000),
  ...withBothClients('forward', 'forward', 1000),
  ...withBothClients('xa', 'xa', 500),
  ...withBothClients('rollbacks', 'rollbacks', 300),
  ...withBothClients('topic-selectors', 'topic-selectors', 20_000),
  ...withBothClients('100-kib', 'bytes', 1000, 100 * KIB),
  ...withBothClients('10-mib', 'bytes', 15, 10 * MIB),
  ...withBothClients('drain-auto', 'drain-auto', 10_000),
  ...withBothClients('drain-dups-ok', 'drain-dups-ok', 20_000),
  ...withBothClients('drain-client', 'drain-client', 5000),
  ...withBothClients('drain-individual', 'drain-individual', 5000),
  ...withBothClients('drain-transacted', 'drain-transacted', 20_000),
  ...withBothClients('priorities', 'priorities', 20_000),
  ...withBothClients('durable', 'durable', 2000),
  ...withBothClients('offline-durable', 'offline-durable', 5000),
  ['core-shared', 'core', 'shared', 3000],
  ...withBothClients('groups', 'groups', 30_000),
  ...withBothClients('drain-groups', 'drain-groups', 20_000),
  ...withBothClients('scheduled', 'scheduled', 2000),
  ['virtual-topics', 'tcp', 'virtual-topics', 5000],
  ...withBothClients('queues', 'queues', 5000),
  ['policies', 'tcp', 'policies', 5000],
];

/** One message near the size limit, to a consumer that is waiting. Core carries text in two bytes a character. */
const LARGEST: Case[] = [
  ['STOMP, without content-length', 'stomp', 'stomp-persistent', 1, 99 * MIB],
  ['STOMP, with content-length', 'stomp', 'stomp-bytes', 1, 99 * MIB],
  ['STOMP, non-persistent', 'stomp', 'stomp', 1, 99 * MIB],
  ['STOMP over TLS', 'stomp+ssl', 'stomp-persistent', 1, 99 * MIB],
  ['STOMP over WebSocket', 'ws', 'stomp-persistent', 1, 99 * MIB],
  ['OpenWire', 'tcp', 'persistent', 1, 99 * MIB],
  ['OpenWire over TLS', 'ssl', 'persistent', 1, 99 * MIB],
  ['Core', 'core', 'bytes', 1, 99 * MIB],
];

export const wideCaseNames = [...CASES.map(([name]) => name), 'largest'];

interface Side {
  server: Server;
  urls: Partial<Record<Via, string>>;
}

interface Options {
  scale: number;
  pairs: number;
  alone?: true;
}

export async function measureWide(names: string[], options: Options): Promise<void> {
  const { alone } = options;
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-bench-'));
  const file = path.join(folder, 'activemq.xml');
  writeFileSync(file, await configuration());
  const { trust, password } = await certificates();
  const client = await startClient('Wide', [], {
    'javax.net.ssl.trustStore': trust.jks,
    'javax.net.ssl.trustStorePassword': password,
  });
  const chosen = CASES.filter(([name]) => names.includes(name));
  const [classic, core] = [chosen.filter(([, via]) => via !== 'core'), chosen.filter(([, via]) => via === 'core')];
  const startOurs = () => withPorts((defines) => startBroker({ args: ['--config', file, ...asFlags(defines)] }));
  const startActiveMq = () => withPorts((defines, port) => startActiveMqWith(file, port, defines, []));
  const forCore = (start: () => Promise<Server>) => () =>
    start().then((server): Side => ({ server, urls: { core: server.url } }));
  try {
    await compare(client, classic, options, 'ActiveMQ', alone ? [startOurs] : [startOurs, startActiveMq]);
    await compare(
      client,
      core,
      options,
      'Artemis',
      [startBroker, ...(alone ? [] : [startReferenceArtemis])].map(forCore),
    );
    if (names.includes('largest'))
      await measureLargest(client, (via) => (via === 'core' ? forCore(startBroker) : startOurs)());
  } finally {
    await client.kill();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Both brokers run this file, so every case but those of Core runs under its 200 policies. */
async function configuration(): Promise<string> {
  const entries = Array.from(
    { length: 200 },
    (_, index) => `<policyEntry queue="team${index}.>" queuePrefetch="${100 + index}">
      <deadLetterStrategy><individualDeadLetterStrategy queuePrefix="DLQ."/></deadLetterStrategy></policyEntry>`,
  );
  entries.push('<policyEntry queue="priorities.>" prioritizedMessages="true"/>');
  const policies = `<destinationPolicy><policyMap><policyEntries>${entries.join('\n')}</policyEntries></policyMap></destinationPolicy>`;
  const connector = (scheme: string) =>
    `<transportConnector name="${scheme}" uri="${scheme}://127.0.0.1:\${${scheme}.port}${scheme === 'ws' ? `?websocket.maxTextMessageSize=${100 * MIB}` : ''}"/>`;
  return activeMqXml({
    attributes: 'schedulerSupport="true"',
    elements: policies + sslContext(await certificates()),
    connectors: ['ssl', 'stomp+ssl', 'ws'].map(connector).join('\n'),
  });
}

const asFlags = (defines: Record<string, string>): string[] =>
  Object.entries(defines).flatMap((pair) => ['--define', pair.join('=')]);

async function withPorts(start: (defines: Record<string, string>, port: number) => Promise<Server>): Promise<Side> {
  const defines: Record<string, string> = {};
  for (const name of ['openwire', 'stomp', 'ssl', 'stomp+ssl', 'ws']) defines[`${name}.port`] = `${await freePort()}`;
  const server = await start(defines, Number(defines['openwire.port']));
  const url = (scheme: string) => `${scheme}://127.0.0.1:${defines[`${scheme}.port`]}`;
  // Our broker's flags replace the file's first two ports.
  const stomp = 'stompUrl' in server ? (server.stompUrl as string) : url('stomp');
  const secure = { ssl: url('ssl'), 'stomp+ssl': url('stomp+ssl') };
  return { server, urls: { tcp: server.url, stomp, ws: url('ws'), ...secure } };
}

/** In microseconds a message. */
async function run(client: Program, { server, urls }: Side, [, via, job, usual, bytes = KIB]: Case, scale: number) {
  const messages = Math.ceil(usual * scale);
  client.send([job, messages, bytes, via, urls[via], server.pid].join(' '));
  const answer = await client.nextLine(/^\d+ \d+$/, 900_000).catch((error: Error) => {
    throw new Error(`${error.message}\nThe broker printed:\n${server.output.slice(-2000)}`);
  });
  const [wall, cpu] = answer.split(' ').map((nanoseconds) => Number(nanoseconds) / 1000 / messages);
  return { wall: wall!, cpu: cpu! };
}

const NOT_RUN = { wall: NaN, cpu: NaN };

async function compare(
  client: Program,
  cases: Case[],
  { scale, pairs }: Options,
  other: string,
  starts: (() => Promise<Side>)[],
) {
  if (cases.length === 0) return;
  const sides: Side[] = [];
  const rows: string[][] = [];
  try {
    for (const start of starts) sides.push(await start());
    for (const each of cases) {
      for (const side of sides) await run(client, side, each, Math.min(scale, 1) / 2);
      const runs = sides.map((): Record<'wall' | 'cpu', number>[] => []);
      for (let pair = 0; pair < pairs; pair++)
        for (const [at, side] of sides.entries()) runs[at]!.push(await run(client, side, each, scale));
      const [ours = NOT_RUN, theirs = NOT_RUN] = runs.map((all) => ({
        wall: median(all.map(({ wall }) => wall)),
        cpu: median(all.map(({ cpu }) => cpu)),
      }));
      const [wall, cpu] = [theirs.wall / ours.wall, theirs.cpu / ours.cpu];
      const figures = [each[3] * scale, ours.wall, theirs.wall, wall, ours.cpu, theirs.cpu, cpu].map(format);
      rows.push([each[0], ...figures, verdict(wall, { atLeast: 1 })]);
      console.error(rows.at(-1)!.join('; '));
    }
  } finally {
    for (const { server } of sides) await server.stop();
  }
  console.log(`\nMicroseconds a message, beside ${other}: the median of ${pairs} runs.\n`);
  const header = ['Messages', 'Wall', other, 'Times as fast', "Broker's CPU", other, 'Times less', 'Target'];
  printTable([['Case', ...header], ...rows]);
}

async function measureLargest(client: Program, start: (via: Via) => Promise<Side>): Promise<void> {
  const rows: string[][] = [];
  for (const each of LARGEST) {
    const side = await start(each[1]);
    try {
      const { cpu } = await run(client, side, each, 1);
      const { peakMiB } = usageOf(side.server.pid);
      rows.push([each[0], format(cpu / 1e6), format(peakMiB), verdict(peakMiB, { atMost: 400 })]);
    } finally {
      await side.server.stop();
    }
  }
  console.log();
  printTable([
    ['One message of 99 MiB, sent and received', "Broker's CPU (s)", 'Peak memory (MiB)', 'Target'],
    ...rows,
  ]);
}
