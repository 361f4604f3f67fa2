import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { EmbeddedConnection } from '../../../src/bridge/embedded/connection.ts';
import { Log } from '../../../src/broker/log.ts';
import { runBroker } from '../../../src/broker/run.ts';
import { systemClock } from '../../../src/broker/system-clock.ts';
import type { FindingKind } from '../../../src/jms/debugging.ts';
import { cliPath } from '../../support/broker.ts';
import { startJava } from '../../support/java.ts';
import type { Program } from '../../support/program.ts';

type Mode = 'AUTO_ACKNOWLEDGE' | 'CLIENT_ACKNOWLEDGE' | 'DUPS_OK_ACKNOWLEDGE' | 'SESSION_TRANSACTED';

let jvm: Program;

/** One JVM for all the clients of a test file. */
export function useJava() {
  beforeAll(async () => {
    const properties = { 'org.slf4j.simpleLogger.defaultLogLevel': 'off' };
    jvm = await startJava('puppet.Clients', [], { properties });
  });
  afterAll(() => jvm?.kill());
}

/** A real Java client, whose name is its client id. What it throws is thrown here, as "Class: message". */
export async function javaClient(url: string, name: string, mode: Mode = 'AUTO_ACKNOWLEDGE', start = true) {
  const call = async (...words: (string | number)[]) => {
    const answer = await jvm.ask([name, ...words].join('\t'));
    if (answer.startsWith('thrown ')) throw new Error(answer.slice(7));
    return answer.slice(3);
  };
  await call('connect', url, mode);
  onTestFinished(() => call('close').then(ignore, ignore));
  if (start) await call('start');

  const receive = async (waitMs = 20_000) => {
    const answer = await call('receive', waitMs);
    const [text, id, redelivered] = answer.split('\t');
    return answer === 'null' ? null : { text: text!, id: id!, redelivered: redelivered === 'true' };
  };
  const send = (to: string, text: string, ...options: string[]) => call('send', to, text, ...options);
  return {
    call,
    send,
    receive,
    /** Sends "m1", "m2" and so on, and returns their ids. */
    async sendMany(to: string, count: number, ...options: string[]) {
      const ids = [];
      for (let number = 1; number <= count; number++) ids.push(await send(to, `m${number}`, ...options));
      return ids;
    },
    consume: (from: string, selector = '', durable = '') => call('consume', from, selector, durable),
    async texts(count: number) {
      const texts = [];
      while (texts.length < count) texts.push((await receive())?.text);
      return texts;
    },
    /** What a short wait brings, where nothing is expected. */
    more: () => receive(150),
  };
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
  };
}

const temporaryFolder = () => mkdtempSync(path.join(tmpdir(), 'jms-debug-'));
const ANY_PORT = { host: '127.0.0.1', openWirePort: 0, stompPort: null };

/** A broker in this process, for one test, whose clock can be put forward. */
export async function brokerHere() {
  const dataFolder = temporaryFolder();
  let ahead = 0;
  const run = () => {
    const clock = { ...systemClock(), now: () => Date.now() + ahead };
    return runBroker({ ...ANY_PORT, dataFolder }, new Log(), false, { clock });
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
