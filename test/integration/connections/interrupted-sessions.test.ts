import {
  appendFileSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { EmbeddedConnection } from '../../../src/bridge/embedded/connection.ts';
import { encodeBody } from '../../../src/jms/body.ts';
import { createMessage } from '../../../src/jms/message.ts';
import { describeWork, ownDurable, send, Sessions } from '../../../src/operations/sessions/index.ts';
import { type Broker, cliPath, startBroker } from '../../support/broker.ts';
import {
  browse,
  contents,
  eventually,
  filled,
  having,
  newQueue,
  newTopic,
  PATIENTLY,
  text,
} from '../contract/steps.ts';

let broker: Broker;
let connection: EmbeddedConnection;
let folder: string;

beforeAll(async () => {
  broker = await startBroker();
  connection = new EmbeddedConnection({ dataFolder: broker.dataFolder, cliPath });
  await connection.attach();
});
afterAll(async () => {
  connection.dispose();
  await broker.stop();
});
beforeEach(() => {
  folder = mkdtempSync(path.join(tmpdir(), 'jms-test-'));
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

/** The sessions of one window, and what that window has been told. */
async function openWindow(journalFolder = folder) {
  const [found, losses, errors] = [[], [], []];
  const sessions = new Sessions({
    confirmLastDelivery: async () => true,
    journal: { folder: journalFolder, onError: (error) => errors.push(error) },
  });
  sessions.interrupted.onDidFind((session) => found.push(session));
  sessions.onDidLose((loss) => losses.push(loss));
  onTestFinished(() => sessions.closeAll());
  return { sessions, found, losses, errors, begin: () => sessions.open(connection, { mode: 'transacted' }) };
}

async function foundByNextWindow() {
  const { sessions, found } = await openWindow();
  await sessions.interrupted.refresh();
  return found;
}

async function restartBroker() {
  await broker.kill();
  await eventually(() => expect(connection.phase).not.toBe('running'));
  await broker.restart();
  await eventually(() => expect(connection.phase).toBe('running'));
}

test('the next window is told once what was rolled back, and restores every send as it was', async () => {
  const [source, target] = [await filled(connection, ['a']), newQueue()];
  const first = await openWindow();
  const session = await first.begin();
  await session.send(text(target, 'committed'));
  await session.commit();
  await session.receive({ destination: source, ...PATIENTLY });
  const fields = {
    ...encodeBody({ type: 'bytes', bytes: Buffer.of(0, 10, 255) }),
    ...having({ size: { type: 'short', value: 3 } }),
    priority: 9,
    correlationId: 'c',
  };
  await session.send(createMessage({ destination: target, ...fields }), { timeToLive: 600_000 });
  // More than a session lists.
  await session.send((copy) => text(target, `${copy}`), { copies: 1100 });
  expect(await foundByNextWindow()).toEqual([]);
  await first.sessions.closeWithWindow();

  const { sessions, found } = await openWindow();
  await sessions.interrupted.refresh();
  expect(found.map(describeWork)).toEqual([
    `1,101 sends to queue://${target.name}, 1 receive from queue://${source.name}`,
  ]);
  expect(found).toMatchObject([{ label: 'Transaction 1', inDoubt: false }]);
  expect(await foundByNextWindow()).toEqual([]);

  const restored = await sessions.restore(connection, found[0]);
  expect(await contents(connection, target)).toEqual(['committed']);
  await restored.commit();
  const [, bytes, ...rest] = await browse(connection, target);
  expect([Buffer.from(bytes.content), Buffer.from(bytes.properties)]).toEqual(
    [fields.content, fields.properties].map((each) => Buffer.from(each)),
  );
  expect([bytes.priority, bytes.correlationId, Number(bytes.expiration) - bytes.timestamp]).toEqual([9, 'c', 600_000]);
  expect(rest).toHaveLength(1100);
  expect([sessions.interrupted.all(), readdirSync(folder)]).toEqual([[], []]);
});

test('a journal is private, and is read after its process was killed in the middle of a line', async () => {
  const destination = newQueue();
  const session = await (await openWindow()).begin();
  await session.send(text(destination, 'a'));
  const file = path.join(folder, readdirSync(folder)[0]);
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o077).toBe(0);
  appendFileSync(file, '{"kind":"commit-started"}\n{"kind":"se');
  renameSync(file, file.replace(/\d+$/, '2147483646'));
  expect(await foundByNextWindow()).toMatchObject([
    { inDoubt: true, sends: new Map([[`queue://${destination.name}`, 1]]) },
  ]);
});

test.each(['commit', 'rollBack', 'close'] as const)('nothing is kept after the user chose %s', async (step) => {
  const { sessions, begin } = await openWindow();
  const session = await begin();
  await session.send(text(newQueue(), 'a'));
  await session[step]();
  await sessions.closeWithWindow();
  expect(readdirSync(folder)).toEqual([]);
});

test('sends are kept after a refused commit, a closed connection and a lost one', async () => {
  const { sessions, losses, begin } = await openWindow();
  const destination = newQueue();
  const session = await begin();
  await session.send(text(destination, 'refused'));
  await connection.debugging.addFault({ kind: 'fail', on: 'commit', destination, clientId: null, once: true });
  await expect(session.commit()).rejects.toThrow(/rolled back/);
  await session.send(text(destination, 'closed'));
  await sessions.closeAll(connection.id);
  await (await begin()).send(text(destination, 'lost'));
  await restartBroker();
  await eventually(() =>
    expect(losses).toMatchObject(Array(2).fill({ outcome: 'rolled-back', keptAs: expect.any(String) })),
  );

  for (const kept of sessions.interrupted.all()) {
    expect(kept.inDoubt).toBe(false);
    await (await sessions.restore(connection, kept)).commit();
  }
  expect(await contents(connection, destination)).toEqual(['refused', 'closed', 'lost']);
});

test('a restore that fails sends nothing and keeps everything', async () => {
  const { sessions, begin } = await openWindow();
  const [good, bad] = [newQueue(), newQueue()];
  const session = await begin();
  for (const destination of [good, bad]) await session.send(text(destination, 'a'));
  await sessions.closeAll();
  const [kept] = sessions.interrupted.all();
  await connection.debugging.addFault({ kind: 'fail', on: 'send', destination: bad, clientId: null, once: true });
  await expect(sessions.restore(connection, kept)).rejects.toThrow();
  expect([sessions.all(), sessions.interrupted.all()]).toEqual([[], [kept]]);
  expect(await (await sessions.restore(connection, kept)).commit()).toEqual({ sent: 2, received: 0 });
});

test('a journal that cannot be written is reported once, and the transaction works', async () => {
  writeFileSync(path.join(folder, 'file'), '');
  const { errors, begin } = await openWindow(path.join(folder, 'file', 'below'));
  const session = await begin();
  await session.send(text(newQueue(), 'a'), { copies: 3 });
  expect([await session.commit(), errors.length]).toEqual([{ sent: 3, received: 0 }, 1]);
});

test('a transaction that has only received is open on the broker until it ends', async () => {
  const destination = await filled(connection, ['a']);
  const session = await (await openWindow()).begin();
  const open = async () => (await connection.debugging.state()).transactions;
  for (const step of ['rollBack', 'commit'] as const) {
    await session.receive({ destination, ...PATIENTLY });
    await eventually(async () => expect(await open()).toMatchObject([{ holds: [{ destination, count: 1 }] }]));
    await session[step]();
    expect(await open()).toEqual([]);
  }
});

test('subscribers come back after a restart, unless they were taken offline or their subscription has gone', async () => {
  const { sessions } = await openWindow();
  const topic = newTopic();
  const [plain, durable, offline] = [
    await sessions.subscribe(connection, { topic }),
    await sessions.subscribe(connection, { topic, durable: ownDurable('back') }),
    await sessions.subscribe(connection, { topic }),
  ];
  await offline.goOffline();
  await restartBroker();
  await eventually(() => expect([plain.online, durable.online]).toEqual([true, true]));
  await send(connection, text(topic, 'after'));
  await eventually(() => expect([plain, durable, offline].map(({ received }) => received.count)).toEqual([1, 1, 0]));
  expect([plain.problem, offline.online]).toEqual([undefined, false]);

  await broker.kill();
  await eventually(() => expect(durable.willResume).toBe(true));
  for (const name of readdirSync(broker.dataFolder).filter((each) => each.startsWith('store.db'))) {
    rmSync(path.join(broker.dataFolder, name), { maxRetries: 5, recursive: true });
  }
  await restartBroker();
  await eventually(() =>
    expect(durable).toMatchObject({ willResume: false, problem: expect.stringContaining('no longer exists') }),
  );
  expect((await connection.management.overview()).durables).toEqual([]);
});

test('a journal of an earlier process that had our process id is found', async () => {
  await (await (await openWindow()).begin()).send(text(newQueue(), 'a'));
  expect(await foundByNextWindow()).toEqual([]);
  const earlier = new Date(performance.timeOrigin - 5000);
  utimesSync(path.join(folder, readdirSync(folder)[0]), earlier, earlier);
  expect(await foundByNextWindow()).toMatchObject([{ label: 'Transaction 1' }]);
});
