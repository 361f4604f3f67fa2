// Artemis's client makes the usual mistakes, and is told in Artemis's terms.
import { expect, test } from 'vitest';
import { brokerHere, javaClient, useJava } from '../debugger/support.ts';
import type { Mode } from '../../support/java-clients.ts';

useJava('core-jakarta');

const CLASSIC =
  /prefetchPolicy|prefetch of \d|schedulerSupport|virtual topic|ActiveMQ\.DLQ|redeliveryPolicy|own buffer|ack:auto/i;

const like = (text: string) => expect.stringContaining(text);

async function start() {
  const broker = await brokerHere();
  const client = (name: string, mode?: Mode, started?: boolean) =>
    javaClient(`core:${broker.connection.url}`, name, mode, started);
  /** The findings now and within 15 s. */
  async function found() {
    const early = await broker.findings();
    await broker.pass(15);
    const all = [...new Map([...early, ...(await broker.findings())].map((each) => [each.id, each])).values()];
    expect(JSON.stringify([all, await broker.timeline()])).not.toMatch(CLASSIC);
    return all;
  }
  return { broker, client, found };
}

test('a message that keeps failing is counted against ten deliveries, and found in DLQ', async () => {
  const { client, found } = await start();
  await (await client('sender')).send('q', 'x');
  const app = await client('app', 'SESSION_TRANSACTED');
  await app.consume('q');
  for (let delivery = 1; delivery <= 10; delivery++) {
    await app.receive();
    await app.call('rollback');
    if (delivery === 4)
      expect(await found()).toMatchObject([{ happened: like('gives up after 10 delivery attempts') }]);
  }
  expect(await found()).toMatchObject([{ kind: 'dead-letter', happened: like('from queue://q is in queue://DLQ') }]);
});

test('a connection that is not started is found until it is', async () => {
  const { broker, client, found } = await start();
  await (await client('sender')).send('q', 'x');
  const app = await client('app', 'AUTO_ACKNOWLEDGE', false);
  await app.consume('q');
  expect(await found()).toMatchObject([{ kind: 'not-started' }]);
  await app.call('start');
  await app.receive();
  expect(await broker.findings()).toEqual([]);
});

test.each(['CLIENT_ACKNOWLEDGE', 'SESSION_TRANSACTED'] as const)(
  'a close that undoes a %s receive is found',
  async (mode) => {
    const { client, found } = await start();
    await (await client('sender')).sendMany('q', 3);
    const app = await client('app', mode);
    await app.consume('q');
    await app.texts(3);
    await app.call('close');
    expect(await found()).toMatchObject([{ change: like('session.commit() or, with CLIENT_ACKNOWLEDGE') }]);
  },
);

test('a consumer that hoards a backlog is told of the window size', async () => {
  const { broker, client, found } = await start();
  await (await client('sender')).sendMany('q', 10);
  const slow = await client('slow');
  await slow.consume('q');
  await slow.receive();
  await expect.poll(() => broker.counts('q')).toMatchObject({ dequeued: 1, held: 9 });
  const idle = await client('idle');
  await idle.consume('q');
  await idle.more();
  expect(await found()).toMatchObject([{ kind: 'prefetch-starvation', change: like('consumerWindowSize=0') }]);
});

test('wrong names and selectors are found, with no word of virtual topics', async () => {
  const { client, found } = await start();
  const app = await client('app');
  for (const [from, selector, to] of [
    ['shipping', '', 'shiping'],
    ['Consumer.a.eu.VirtualTopic.X', '', 'topic://VirtualTopic.X'],
    ['numbers', "n = '1'", 'numbers'],
  ]) {
    await app.consume(from, selector);
    await app.send(to, 'x', 'n=1');
  }
  const kinds = (await found()).map(({ kind }) => kind);
  expect(kinds.sort()).toEqual(['near-miss-name', 'selector-type-mismatch', 'unheard-topic']);
});

test('two subscribers of one connection are told of shared subscriptions', async () => {
  const { client, found } = await start();
  const app = await client('app');
  await app.consume('topic://news');
  await app.call('second-subscriber', 'topic://news');
  await app.send('topic://news', 'x');
  expect(await found()).toMatchObject([{ kind: 'topic-concurrency', change: like('createSharedConsumer') }]);
});

test('the timeline tells of a shared subscription, a duplicate and a last value', async () => {
  const { broker, client, found } = await start();
  const app = await client('');
  await app.call('share', 'topic://news', 'workers');
  await app.send('topic://news', 'x');
  await app.receive();
  for (const text of ['a', 'b']) {
    await app.send('orders', text, "_AMQ_DUPL_ID='1'");
    await app.send('quotes?last-value=true', text, "_AMQ_LVQ_NAME='tea'");
  }
  await app.call('close');
  expect(await found()).toEqual([]);
  const told = [
    'attached to the shared subscription "workers", which',
    'no subscription is durable, so no copy survives a restart',
    'dropped: it is a duplicate',
    'a last-value queue keeps only the newest',
    'left the shared subscription "workers", which ends with its last consumer',
  ];
  expect(await broker.timeline()).toEqual(expect.arrayContaining(told.map(like)));
});

test('the connections of one process are one application, also with a client id', async () => {
  const { broker, client } = await start();
  await client('');
  await (await client('billing')).send('q', 'x');
  const applications = async () => (await broker.connection.management.overview()).applications;
  await expect.poll(applications).toMatchObject([{ name: 'billing', connectionIds: [like('ID:'), like('ID:')] }]);
  const { events } = await broker.debugging.timeline({ filter: { kinds: ['sent'] }, limit: 1 });
  expect(events[0].application!.id).toBe((await applications())![0].id);
});
