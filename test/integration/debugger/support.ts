import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { EmbeddedConnection } from '../../../src/bridge/embedded/connection.ts';
import type { BrokerOptions } from '../../../src/broker/control/start.ts';
import { Log } from '../../../src/broker/log.ts';
import { runBroker } from '../../../src/broker/run.ts';
import { systemClock } from '../../../src/broker/system-clock.ts';
import type { FindingKind } from '../../../src/jms/findings.ts';
import { cliPath } from '../../support/broker.ts';
import type { Profile } from '../../support/java.ts';
import { type JavaClients, type Mode, startJavaClients } from '../../support/java-clients.ts';
import { startPython } from '../../support/python.ts';

let java: JavaClients;

/** One JVM for all the clients of a test file. */
export function useJava(profile?: Profile) {
  beforeAll(async () => {
    java = await startJavaClients(profile);
  });
  afterAll(() => java?.stop());
}

/** A real Java client that is closed when the test ends. */
export async function javaClient(url: string, name: string, mode?: Mode, start?: boolean) {
  const client = await java.connect(url, name, mode, start);
  onTestFinished(() => client.call('close').then(ignore, ignore));
  return client;
}

/** A real stomp.py client that is killed when the test ends. Each frame waits for its receipt or error. */
async function stompClient(url: string, name: string) {
  const program = await startPython(path.join(import.meta.dirname, 'stomp_puppet.py'), [new URL(url).port, name]);
  onTestFinished(() => program.kill());
  const frame = async (command: string, headers: Record<string, string | number> = {}) =>
    JSON.parse(await program.ask(JSON.stringify([command, headers]))) as Record<string, string>;
  return { frame, receive: () => frame('receive'), kill: () => program.kill() };
}

function ignore() {}

function attach(dataFolder: string) {
  const connection = new EmbeddedConnection({ dataFolder, cliPath });
  const { debugging } = connection;
  const findings = async () => (await debugging.state()).findings;
  return {
    connection,
    debugging,
    dataFolder,
    findings,
    kinds: async () => (await findings()).map(({ kind }) => kind).sort(),
    async finding(kind: FindingKind) {
      const find = async () => (await findings()).find((finding) => finding.kind === kind);
      await expect.poll(find).toBeDefined();
      return (await find())!;
    },
    /** A message's history, a step a line. */
    story: async (id: string) => (await debugging.history(id)).steps.map(({ text }) => text),
    now: async (id: string) => (await debugging.history(id)).now,
    timeline: async (filter = {}) => (await debugging.timeline({ filter, limit: 2000 })).events.map(({ text }) => text),
    counts: async (name: string) =>
      (await connection.management.overview()).destinations!.find(({ destination }) => destination.name === name),
    client: (name: string, mode?: Mode, start?: boolean) => javaClient(connection.url, name, mode, start),
    stomp: (name: string) => stompClient(connection.identity!.stompUrl!, name),
  };
}

const temporaryFolder = () => mkdtempSync(path.join(tmpdir(), 'jms-debug-'));
const ANY_PORT = { host: '127.0.0.1', openWirePort: 0, stompPort: null };

/** A broker in this process, for one test, whose clock can be put forward. */
export async function brokerHere(options: Partial<BrokerOptions> = {}) {
  const dataFolder = temporaryFolder();
  let ahead = 0;
  const run = () => {
    const clock = { ...systemClock(), now: () => Date.now() + ahead };
    return runBroker({ ...ANY_PORT, stompPort: 0, dataFolder, ...options }, new Log(), false, { clock });
  };
  let running = await run();
  const attached = attach(dataFolder);
  onTestFinished(async () => {
    attached.connection.dispose();
    running.stop();
    await running.stopped;
    rmSync(dataFolder, { recursive: true, force: true, maxRetries: 5 });
  });
  await attached.connection.attach();
  return {
    ...attached,
    /** The broker looks first, as it does by itself within a second of any change. */
    async pass(seconds: number) {
      await attached.findings();
      ahead += seconds * 1000;
    },
    async restart() {
      await attached.connection.stop();
      running = await run();
      await expect.poll(() => attached.connection.attach()).toBe(true);
    },
  };
}

/** A broker process for one test, started as the editor starts it. */
export async function brokerProcess() {
  const dataFolder = temporaryFolder();
  const attached = attach(dataFolder);
  const { connection } = attached;
  onTestFinished(async () => {
    await connection.stop();
    connection.dispose();
    rmSync(dataFolder, { recursive: true, force: true, maxRetries: 5 });
  });
  await connection.start({ ...ANY_PORT, stompPort: 0 });
  return {
    ...attached,
    /** With no warning to the broker. */
    async killAndStart() {
      process.kill(connection.identity!.pid, 'SIGKILL');
      await expect.poll(() => connection.phase).toBe('crashed');
      await connection.start(ANY_PORT);
    },
  };
}
