// A real Java client makes each mistake. The broker's clock is put forward, so that nothing waits.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { DebugState } from '../../../src/jms/debugging.ts';
import { DEAD_LETTER_QUEUE, queue, topic } from '../../../src/jms/destination.ts';
import { cliPath } from '../../support/broker.ts';
import { startSpringExample } from '../../support/examples.ts';
import { freePort } from '../../support/ports.ts';
import { brokerHere, brokerProcess, javaClient, useJava } from './support.ts';

useJava();
const like = (text: string) => expect.stringContaining(text);
const on = (destination: object) => ({ kind: 'destination', destination });
const CLIENT = { kind: 'connection' };
const QUICK = '?jms.redeliveryPolicy.initialRedeliveryDelay=0&jms.redeliveryPolicy.redeliveryDelay=0';

test('a transaction left open is found, but not while the editor is debugging, and a commit clears it', async () => {
  const broker = await brokerHere();
  let pushed: DebugState | undefined;
  broker.debugging.follow((state) => (pushed = state));
  const app = await broker.client('app', 'SESSION_TRANSACTED');
  await app.sendMany('q', 2);
  await expect.poll(() => broker.counts('q')).toMatchObject({ pending: 0, uncommitted: 2 });
  broker.debugging.setEditorDebugging(true);
  await broker.pass(3600);
  expect(await broker.findings()).toEqual([]);
  broker.debugging.setEditorDebugging(false);
  expect(await broker.findings()).toEqual([]);
  await broker.pass(11);
  expect(await broker.findings()).toMatchObject([
    {
      kind: 'idle-transaction',
      subjects: [{ kind: 'transaction' }, on(queue('q')), CLIENT],
      happened: like('2 messages sent to queue://q'),
      change: like('session.commit()'),
    },
  ]);
  await expect.poll(() => pushed?.findings).toHaveLength(1);

  const inspect = async (...flags: string[]) =>
    (await promisify(execFile)(process.execPath, [cliPath, 'inspect', '--data', broker.dataFolder, ...flags])).stdout;
  expect(await inspect()).toMatch(
    /Open transactions: 1\n.* of app.*\n +2 uncommitted to queue:\/\/q\n\nFindings: 1\n +Transaction left open/,
  );
  const { transactions, findings } = await broker.debugging.state();
  expect(JSON.parse(await inspect('--json'))).toMatchObject({ transactions, findings });

  await app.call('commit');
  await expect.poll(() => pushed).toMatchObject({ findings: [], transactions: [] });
});

test.each(['close', 'close-session'])('%s without commit is found, and a later commit clears it', async (how) => {
  const broker = await brokerHere();
  const app = await broker.client('app', 'SESSION_TRANSACTED');
  await app.sendMany('q', 3);
  await app.call(how);
  await expect.poll(() => broker.counts('q')).toMatchObject({ uncommitted: 0 });
  await broker.pass(4);
  expect(await broker.finding('closed-without-commit')).toMatchObject({
    subjects: [on(queue('q')), CLIENT],
    happened: like('3 messages sent to queue://q and not committed'),
  });
  expect(await broker.counts('q')).toMatchObject({ pending: 0, uncommitted: 0 });
  const fixed = await broker.client('fixed', 'SESSION_TRANSACTED');
  await fixed.send('q', 'x');
  await fixed.call('commit');
  expect(await broker.findings()).toEqual([]);
});

test('publishing to nobody is found until somebody subscribes much later, and can be dismissed', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app');
  const [, messageId] = await app.sendMany('topic://t', 2);
  await app.send('topic://other', 'x');
  const [first, second] = await broker.findings();
  expect(first).toMatchObject({
    kind: 'unheard-topic',
    subjects: [on(topic('t')), CLIENT],
    happened: like('2 messages'),
    messageId,
  });
  await broker.debugging.dismissFinding(second.id);
  await broker.pass(60);
  await app.consume('topic://t');
  expect(await app.more()).toBeNull();
  expect(await broker.findings()).toEqual([]);
});

test.each([
  ['orders', 'topic://orders', queue('orders')],
  ['topic://orders', 'orders', topic('orders')],
])('sending to %s and reading %s is found', async (to, from, sentTo) => {
  const broker = await brokerHere();
  const app = await broker.client('app');
  await app.consume(from);
  await app.send(to, 'x');
  expect(await app.more()).toBeNull();
  await app.call('close-consumer');
  expect((await broker.finding('queue-topic-mismatch')).subjects[0]).toEqual(on(sentTo));
  await app.consume(to);
  expect(await broker.kinds()).not.toContain('queue-topic-mismatch');
});

describe.each(['q', 'topic://t'])('a selector on %s', (name) => {
  test('that matches nothing is found, with the property it may have meant', async () => {
    const broker = await brokerHere();
    const app = await broker.client('app');
    await app.consume(name, "Region = 'eu'");
    await app.send(name, 'x', "region='eu'");
    expect(await app.more()).toBeNull();
    expect(await broker.findings()).toEqual([]);
    await broker.pass(11);
    expect(await broker.findings()).toMatchObject([
      { kind: 'selector-matches-nothing', happened: like('no property Region'), change: like('Write region') },
    ]);
    await app.send(name, 'y', "Region='eu'");
    expect(await app.texts(1)).toEqual(['y']);
    await expect.poll(broker.findings).toEqual([]);
  });

  test('that compares a string with a number is found, also once its consumer has gone', async () => {
    const broker = await brokerHere();
    const app = await broker.client('app');
    await app.consume(name, 'amount > 100');
    await app.send(name, 'x', "amount='250'");
    expect(await app.more()).toBeNull();
    const found = [{ kind: 'selector-type-mismatch', happened: like("amount is the string '250'") }];
    expect(await broker.findings()).toMatchObject(found);
    await app.call('close');
    expect(await broker.findings()).toMatchObject(found);
    await broker.pass(601);
    expect(await broker.findings()).toEqual([]);
  });
});

test('a message that loops is found, and then its dead letter for as long as that is there', async () => {
  const broker = await brokerHere();
  const messageId = await (await broker.client('sender')).send('q', 'poison');
  const app = await javaClient(broker.connection.url + QUICK, 'app', 'SESSION_TRANSACTED');
  await app.consume('q');
  const kinds = [];
  for (let delivery = 1; delivery <= 6; delivery++) {
    await app.receive();
    await app.call('rollback');
    kinds.push((await broker.kinds()).join());
  }
  expect(kinds).toEqual(['', '', ...Array(4).fill('redelivery-loop')]);
  await app.receive();
  await app.call('rollback');
  expect(await app.more()).toBeNull();
  const found = [{ kind: 'dead-letter', subjects: [on(queue('q')), on(DEAD_LETTER_QUEUE)], messageId }];
  await expect.poll(broker.findings).toMatchObject(found);
  await broker.restart();
  expect(await broker.findings()).toMatchObject(found);
  await broker.connection.management.purge({ kind: 'queue', destination: DEAD_LETTER_QUEUE });
  expect(await broker.findings()).toEqual([]);
});

test("a dead letter's finding quotes the listener's exception", async () => {
  const broker = await brokerHere();
  const app = await javaClient(broker.connection.url + QUICK, 'app');
  await app.send('q', 'poison');
  await app.consume('q');
  await app.call('fail');
  expect((await broker.finding('dead-letter')).happened).toContain(
    'gave up after delivery 7 (java.lang.IllegalArgumentException: no such customer)',
  );
});

test('scheduled delivery works here, and is flagged', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app');
  await app.consume('q');
  await app.send('q', 'later', 'AMQ_SCHEDULED_DELAY=20');
  expect(await app.texts(1)).toEqual(['later']);
  expect(await broker.findings()).toMatchObject([{ kind: 'needs-scheduler', change: like('schedulerSupport') }]);
});

test.each([
  [199, []],
  [200, ['deep-selector']],
])('a match behind %i other messages gives %j', async (others, kinds) => {
  const broker = await brokerHere();
  const app = await broker.client('app');
  await app.sendMany('q', others, 'non-persistent');
  await app.send('q', 'wanted', 'wanted=1');
  await app.consume('q', 'wanted = 1');
  expect(await app.texts(1)).toEqual(['wanted']);
  expect(await broker.kinds()).toEqual(kinds);
});

test('a changed selector discards a durable backlog', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app');
  await app.consume('topic://t', 'n > 0', 'news');
  await app.call('close-consumer');
  await app.sendMany('topic://t', 3, 'n=5');
  await app.consume('topic://t', 'n > 1', 'news');
  expect(await app.more()).toBeNull();
  expect(await broker.findings()).toMatchObject([
    {
      subjects: [{ kind: 'durable', clientId: 'app', name: 'news' }, on(topic('t'))],
      happened: like('the 3 messages'),
    },
  ]);
});

test('non-persistent messages lost to SIGKILL are reported once', async () => {
  const broker = await brokerProcess();
  const app = await broker.client('app');
  await app.sendMany('q', 21, 'non-persistent');
  await app.send('q', 'safe');
  expect(await broker.findings()).toEqual([]);
  await broker.killAndStart();
  expect(await broker.findings()).toMatchObject([
    {
      kind: 'lost-in-restart',
      subjects: [on(queue('q'))],
      happened: expect.stringMatching(/was killed.*about \d+ non-persistent/),
    },
  ]);
  const later = await broker.client('later');
  await later.consume('q');
  expect(await later.texts(1)).toEqual(['safe']);
  await broker.killAndStart();
  expect(await broker.findings()).toEqual([]);
});

test('healthy clients give no finding', async () => {
  const broker = await brokerHere();
  const sender = await broker.client('sender');
  const quiet = async () => {
    await broker.pass(60);
    expect(await broker.findings()).toEqual([]);
  };
  const acknowledged = (name: string, dequeued: number) =>
    expect.poll(() => broker.counts(name)).toMatchObject({ dequeued });

  // Each mode, with a backlog that it has not finished.
  for (const mode of ['AUTO_ACKNOWLEDGE', 'CLIENT_ACKNOWLEDGE', 'DUPS_OK_ACKNOWLEDGE', 'SESSION_TRANSACTED'] as const) {
    const app = await broker.client(mode, mode);
    await sender.sendMany(mode, 3, 'non-persistent');
    await app.consume(mode);
    await app.texts(2);
    await app.call(mode === 'SESSION_TRANSACTED' ? 'commit' : 'acknowledge');
    await acknowledged(mode, 2);
    await quiet();
    await app.texts(1);
    await app.call(mode === 'SESSION_TRANSACTED' ? 'commit' : 'acknowledge');
    await acknowledged(mode, 3);
  }

  // Rollbacks that are meant.
  for (const commitFirst of [true, false]) {
    const app = await broker.client(`rolls back ${commitFirst}`, 'SESSION_TRANSACTED');
    await app.send('waits', 'kept');
    if (commitFirst) await app.call('commit');
    await app.send('waits', 'withdrawn');
    await app.call('rollback');
    if (commitFirst) await app.call('close-session');
    await app.call('close');
  }

  // A filter beside a subscriber that takes all, and a virtual topic.
  const [all, filter, virtual] = [
    await broker.client('all'),
    await broker.client('filter'),
    await broker.client('virtual'),
  ];
  await all.consume('topic://log');
  await filter.consume('topic://log', "level = 'error'");
  await virtual.consume('Consumer.a.VirtualTopic.t');
  await sender.send('topic://log', 'x', "level='info'");
  await sender.send('topic://VirtualTopic.t', 'x');
  for (const client of [all, virtual]) await client.texts(1);
  await acknowledged('log', 1);
  await acknowledged('Consumer.a.VirtualTopic.t', 1);
  await quiet();
  await broker.restart();
  await quiet();
});

test('the Spring example gives no finding', async () => {
  const broker = await brokerHere();
  const port = await freePort();
  const shop = await startSpringExample(broker.connection.url, port);
  onTestFinished(() => shop.kill());
  const call = async (path: string, method = 'GET') =>
    (await fetch(`http://127.0.0.1:${port}${path}`, { method })).text();
  const items = ['tea', 'rice', 'salt', 'oil', 'soap', 'ink'];
  await Promise.all(items.flatMap((item) => [call(`/orders/${item}`, 'POST'), call(`/prices/${item}`)]));
  for (let left = items.length; left > 0; left--) expect(await call('/invoices/next')).toMatch(/^Invoice for/);
  await call('/actuator/health');
  await expect.poll(() => broker.counts('shop.invoices')).toMatchObject({ dequeued: items.length });
  await expect.poll(() => broker.counts('shop.prices')).toMatchObject({ dequeued: items.length });
  await broker.pass(60);
  expect(await broker.findings()).toEqual([]);
  await shop.kill('SIGTERM');
  expect(await broker.findings()).toEqual([]);
});
