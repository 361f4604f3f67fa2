// How long the broker takes to start and to pass its first message, and how long the short commands take.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import brokerFlags from '../src/system/broker-flags.json' with { type: 'json' };
import { type Broker, cliPath, startBroker, type StartNode } from '../test/support/broker.ts';
import { root } from '../test/support/cache.ts';
import { Program } from '../test/support/program.ts';
import { format, median, millisecondsOf, printTable } from './measure.ts';

const startWithFlags: StartNode = (name, args, env) =>
  new Program(name, process.execPath, [...brokerFlags, ...args], { env });

const BROKERS: { label: string; empty: boolean; startNode?: StartNode }[] = [
  { label: 'The command, on an empty folder', empty: true },
  { label: 'The command, on an existing store', empty: false },
  { label: 'With its V8 flags at spawn, as from the editor or the kit', empty: true, startNode: startWithFlags },
];

export async function measureStarts(rounds: number): Promise<void> {
  const brokerRows: string[][] = [];
  for (const { label, empty, startNode } of BROKERS) {
    const broker = await startBroker({ startNode });
    const [starts, messages]: [number[], number[]] = [[], []];
    try {
      // The first run saves its compiled code.
      await passMessage(broker);
      for (let round = 0; round < rounds; round++) {
        await broker.kill('SIGTERM');
        if (empty) rmSync(broker.dataFolder, { recursive: true });
        starts.push(await millisecondsOf(() => broker.restart()));
        messages.push(await millisecondsOf(() => passMessage(broker)));
      }
    } finally {
      await broker.stop();
    }
    brokerRows.push([label, format(median(starts)), format(median(messages))]);
  }
  printTable([['Broker', 'Ready (ms)', 'Then connect, send and receive (ms)'], ...brokerRows]);
  console.log();
  printTable([['Command', 'Start to exit (ms)'], ...(await timeCommands(rounds))]);
}

/** Connects over STOMP, sends a persistent message and receives it. */
async function passMessage({ stompPort }: Broker): Promise<void> {
  const frames = [
    'CONNECT\naccept-version:1.2\nhost:localhost\n\n',
    'SUBSCRIBE\nid:1\ndestination:/queue/first\n\n',
    'SEND\ndestination:/queue/first\npersistent:true\n\nhello',
  ];
  const socket = connect(stompPort, '127.0.0.1');
  socket.write(frames.map((frame) => `${frame}\0`).join(''));
  const signal = AbortSignal.timeout(10_000);
  for (let answer = ''; !answer.includes('hello');) answer += (await once(socket, 'data', { signal }))[0];
  socket.destroy();
}

async function timeCommands(rounds: number): Promise<string[][]> {
  const broker = await startBroker();
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-bench-'));
  const file = path.join(folder, 'one.jms.yaml');
  writeFileSync(file, 'to: queue://orders\ntext: hello\n');
  const commands = {
    'Node.js alone': ['--eval', ''],
    '`--version`': [cliPath, '--version'],
    '`list`': [cliPath, 'list', '--url', broker.url],
    '`send` of one message': [cliPath, 'send', file, '--url', broker.url],
    '`mcp`, whose input is closed': [cliPath, 'mcp', '--url', broker.url],
    '`links` of the examples': [cliPath, 'links', path.join(root, 'examples')],
    '`run` of `node --version`': [cliPath, 'run', '--', process.execPath, '--version'],
  };
  const rows: string[][] = [];
  try {
    for (const [label, args] of Object.entries(commands)) {
      const run = (): Promise<unknown> => new Program(label, process.execPath, args).finish();
      await run();
      const times: number[] = [];
      for (let round = 0; round < rounds; round++) times.push(await millisecondsOf(run));
      rows.push([label, format(median(times))]);
    }
  } finally {
    rmSync(folder, { recursive: true });
    await broker.stop();
  }
  return rows;
}
