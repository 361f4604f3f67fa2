// Correct programs give no finding: not while they work, not while they sit idle, and not after they end.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { test, type TestContext } from 'vitest';
import { EmbeddedConnection } from '../../../src/bridge/embedded/connection.ts';
import { Log } from '../../../src/broker/log.ts';
import { runBroker } from '../../../src/broker/run.ts';
import { systemClock } from '../../../src/broker/system-clock.ts';
import { cliPath } from '../../support/broker.ts';
import { startOrderFlow } from '../../support/examples.ts';
import { classPathOf, startJava, startJvm } from '../../support/java.ts';
import { jarsOf } from '../../support/maven.ts';
import type { Program } from '../../support/program.ts';
import { startPython } from '../../support/python.ts';

/** A broker in this process that notes every finding it ever has, also one that clears again. */
async function watchedBroker({ onTestFinished }: TestContext) {
  const dataFolder = mkdtempSync(path.join(tmpdir(), 'jms-corpus-'));
  let ahead = 0;
  const clock = { ...systemClock(), now: () => Date.now() + ahead };
  const options = { host: '127.0.0.1', openWirePort: 0, stompPort: 0, dataFolder };
  const running = await runBroker(options, new Log(), false, { clock });
  const connection = new EmbeddedConnection({ dataFolder, cliPath });
  onTestFinished(async () => {
    connection.dispose();
    running.stop();
    await running.stopped;
    rmSync(dataFolder, { recursive: true, force: true, maxRetries: 5 });
  });
  await connection.attach();

  const found = new Map<string, string>();
  const note = ({ findings }) => {
    for (const { id, kind, title, happened } of findings) found.set(id, `${title} [${kind}] ${happened}`);
  };
  connection.debugging.follow(note);
  return {
    url: connection.url,
    stompUrl: connection.identity!.stompUrl!,
    findings: () => [...found.values()],
    enqueued: async () =>
      (await connection.management.overview()).destinations!.reduce((sum, { enqueued }) => sum + enqueued!, 0),
    /** Puts the clock forward by five minutes, in steps, since some findings need to see a state twice. */
    async passMinutes() {
      for (const seconds of [6, 6, 20, 30, 60, 180]) {
        note(await connection.debugging.state());
        ahead += seconds * 1000;
      }
      note(await connection.debugging.state());
    },
  };
}

/** Gives each program of a corpus its own broker, so that a finding belongs to one program. */
async function expectNoFinding(context: TestContext, corpus: Program, url: 'url' | 'stompUrl', atLeast: number) {
  const { expect, onTestFinished } = context;
  onTestFinished(() => corpus.kill());
  const names = (await corpus.nextLine(/^programs /)).split(' ').slice(1);
  expect(names.length).toBeGreaterThanOrEqual(atLeast);
  const brokers = await Promise.all(names.map(() => watchedBroker(context)));
  corpus.send(brokers.map((broker) => broker[url]).join(' '));
  await corpus.nextLine(/^idle$/);
  await lastAcknowledgements();
  for (const broker of brokers) await broker.passMinutes();
  await corpus.finish();
  for (const broker of brokers) await broker.passMinutes();

  for (const [index, broker] of brokers.entries()) expect(await broker.enqueued(), names[index]).toBeGreaterThan(0);
  expect(brokers.flatMap((broker, index) => broker.findings().map((text) => `${names[index]}: ${text}`))).toEqual([]);
}

/** A listener acknowledges after it returns. Nothing shows when all have, since some modes put that off for good. */
const lastAcknowledgements = () => sleep(2000);

// The Java programs have the machine to themselves, since a JVM that is starved of processor time can look stuck.
test('plain JMS, Spring and Camel programs give no finding', async (context) => {
  await expectNoFinding(context, await startJava('corpus.Corpus', [], { profile: 'camel' }), 'url', 60);
});

test.concurrent('stomp.py programs give no finding', async (context) => {
  await expectNoFinding(context, await startPython(path.join(import.meta.dirname, 'corpus.py')), 'stompUrl', 9);
});

test.concurrent('the order-flow example does each step once, and gives no finding', async (context) => {
  const { expect, onTestFinished } = context;
  const broker = await watchedBroker(context);
  const application = await startOrderFlow(broker.url);
  onTestFinished(() => application.kill());
  const orders = [1001, 1002, 1003, 1004, 1005];
  const expected = ['Placed', 'Accepted', 'Billed', 'Charged', 'Shipped', 'Mailed', 'Archived']
    .flatMap((step) => orders.map((order) => `${step} order-${order}`))
    .sort();
  const steps = () => application.output.match(/\w+ order-\d+/g)?.sort();
  await expect.poll(steps, { timeout: 60_000 }).toEqual(expected);
  await lastAcknowledgements();
  await broker.passMinutes();
  await application.kill('SIGTERM');
  await broker.passMinutes();
  expect(steps()).toEqual(expected);
  expect(broker.findings()).toEqual([]);
});

test.concurrent(
  'the order-flow example gives no finding when it is killed in the middle of an order',
  async (context) => {
    const { expect, onTestFinished } = context;
    const broker = await watchedBroker(context);
    const application = await startOrderFlow(broker.url);
    onTestFinished(() => application.kill());
    // The stock takes 2 s over the request for order-1005, which comes next.
    await application.nextLine(/Accepted order-1004/);
    await sleep(500);
    await application.kill();
    expect(application.output).not.toContain('Accepted order-1005');
    await broker.passMinutes();
    expect(broker.findings()).toEqual([]);
  },
);

test("the Java programs give no finding with Artemis's client", async (context) => {
  const classPath = [await classPathOf('corpus', 'camel'), await jarsOf('test/java', 'core-jakarta')];
  const corpus = startJvm(classPath.join(path.delimiter), 'corpus.Corpus', [], { properties: { client: 'core' } });
  await expectNoFinding(context, corpus, 'url', 59);
});
