import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { DEAD_LETTER_QUEUE } from '../../../src/jms/destination.ts';
import { retryMessages } from '../../../src/operations/transfers/index.ts';
import { cliPath } from '../../support/broker.ts';
import { outline } from '../../support/flows.ts';
import { brokerHere, javaClient, useJava } from './support.ts';

// All these clients are in one JVM, so the application alone never tells which message led to which.

useJava();

const TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
const QUICK = 'jms.redeliveryPolicy.initialRedeliveryDelay=0&jms.redeliveryPolicy.redeliveryDelay=0';
const correlated = (id: string) => `JMSCorrelationID='${id}'`;

async function start() {
  const broker = await brokerHere();
  const find = (text: string, pick?: string) => broker.debugging.flow({ text, pick });
  const flowOf = async (text: string) => (await find(text)).flow!;
  async function consumer(name: string, from: string, mode?) {
    const client = await broker.client(name, mode);
    await client.consume(from);
    return client;
  }
  return { ...broker, find, flowOf, consumer, outlineOf: async (text: string) => outline(await flowOf(text)) };
}

test('an order is followed through a transaction, a virtual topic and a dead letter, from any of its messages', async () => {
  const { client, consumer, outlineOf, flowOf, connection } = await start();
  const billing = await consumer('billing', 'Consumer.billing.VirtualTopic.Paid', 'SESSION_TRANSACTED');
  const mail = await consumer('mail', 'Consumer.mail.VirtualTopic.Paid');
  await mail.call('close-consumer');
  const orders = await consumer('orders', 'orders', 'SESSION_TRANSACTED');
  const shop = await client('shop');
  const orderId = await shop.send('orders', 'green tea', 'customer=4711');
  await shop.send('orders', 'coffee');

  await orders.receive();
  await orders.send('topic://VirtualTopic.Paid', 'first attempt');
  await orders.call('rollback');
  await orders.receive();
  const paidId = await orders.send('topic://VirtualTopic.Paid', 'paid');
  await orders.call('commit');
  await billing.receive();
  await billing.send('invoices,archive', 'invoice');
  await billing.call('commit');
  const failing = await javaClient(`${connection.url}?${QUICK}&jms.redeliveryPolicy.maximumRedeliveries=2`, 'failing');
  await failing.consume('invoices');
  await failing.call('fail');

  const expected = [
    'orders: consumed, 1 retry',
    '  transaction > VirtualTopic.Paid: rolled back',
    '  transaction > VirtualTopic.Paid: copied',
    '    copy > Consumer.billing.VirtualTopic.Paid: consumed',
    '      transaction > invoices,archive: copied',
    '        copy > invoices: dead-lettered, 2 retry',
    '          dead letter > ActiveMQ.DLQ: waiting',
    '        copy > archive: waiting',
    '    copy > Consumer.mail.VirtualTopic.Paid: waiting',
  ];
  await expect.poll(() => outlineOf(orderId)).toEqual(expected);
  for (const text of [paidId, 'GREEN TEA', '4711', 'customer=4711', 'invoice']) {
    expect(await outlineOf(text), text).toEqual(expected);
  }
  const { chain, outcome } = await flowOf(orderId);
  expect(outcome).toBe('dead-lettered from invoices');
  expect(chain[5]!.why).toBe('IllegalArgumentException: no such customer');
  expect(chain[5]!.remarks.join()).toContain('no such customer');
  expect(chain[7]!.remarks.join()).toMatch(/no consumer/i);

  // Each hop opens its own message, consumed or not. A send that was rolled back is gone.
  expect(chain.filter(({ place }) => !place).map(({ id }) => id)).toEqual([chain[1]!.id, chain[4]!.id]);
  for (const { place, destination } of chain.filter((hop) => hop.place)) {
    expect((await connection.browsing.load(place!.source, place!.key))!.destination).toEqual(destination);
  }
});

test('dead letters that are retried together each stay in their own flow', async () => {
  const { client, consumer, connection, flowOf, outlineOf, counts } = await start();
  const failing = await javaClient(`${connection.url}?jms.redeliveryPolicy.maximumRedeliveries=0`, 'failing');
  await failing.consume('orders');
  await failing.call('fail');
  await (await client('shop')).sendMany('orders', 3);
  await expect.poll(async () => (await counts('ActiveMQ.DLQ'))?.pending).toBe(3);
  await failing.call('close');

  const source = { kind: 'queue', destination: DEAD_LETTER_QUEUE } as const;
  const { messages } = await connection.browsing.page({ source, limit: 10 });
  await retryMessages({ connection, source, messages });
  await (await consumer('mended', 'orders')).texts(3);
  await expect
    .poll(() => outlineOf('m3'))
    .toEqual(['orders: dead-lettered', '  dead letter > ActiveMQ.DLQ: moved', '    move > orders: consumed']);
  const { chain, outcome } = await flowOf('m1');
  expect([...chain.map(({ preview }) => preview), outcome]).toEqual(['m1', 'm1', 'm1', 'finished']);
});

test('a send that the broker refused is where the flow stopped', async () => {
  const { client, connection, debugging, flowOf } = await start();
  const worker = await javaClient(`${connection.url}?jms.alwaysSyncSend=true`, 'worker', 'SESSION_TRANSACTED');
  await worker.consume('orders');
  const id = await (await client('shop')).send('orders', 'tea', "JMSReplyTo='replies'");
  await debugging.addFault({ kind: 'fail', on: 'send', destination: null, clientId: null, once: true });
  await worker.receive();
  await expect(worker.send('shipping', 'parcel')).rejects.toThrow();
  await worker.send('audit', 'not shipped');
  await worker.call('commit');
  const flow = await flowOf(id);
  expect(outline(flow)).toEqual([
    'orders: consumed',
    '  transaction > shipping: refused',
    '  transaction > audit: waiting',
  ]);
  expect(flow.chain[0]!.remarks).toContain('It asks for a reply to queue://replies, and this flow has none.');
});

test('a listener that sends its message back to its own queue stays in one flow', async () => {
  const { client, consumer, outlineOf } = await start();
  const worker = await consumer('worker', 'orders', 'CLIENT_ACKNOWLEDGE');
  await (await client('shop')).send('orders', 'tea', correlated('order-1'));
  for (const next of ['orders', 'shipping']) {
    await worker.receive();
    await worker.send(next, 'tea', correlated('order-1'));
    await worker.call('acknowledge');
  }
  await expect
    .poll(() => outlineOf('order-1'))
    .toEqual(['orders: consumed', '  correlation? > orders: consumed', '    correlation? > shipping: waiting']);
});

test('sends that a rollback repeats are duplicates of each other, and two alike in one delivery are not', async () => {
  const { client, connection, flowOf } = await start();
  const worker = await javaClient(`${connection.url}?${QUICK}`, 'worker', 'SESSION_TRANSACTED');
  await worker.consume('orders');
  const outside = await client('outside');
  await outside.send('orders', 'tea', correlated('order-1'));
  const parcels = [];
  for (const end of ['rollback', 'commit']) {
    await worker.receive();
    parcels.push(await outside.send('shipping', 'parcel', correlated('order-1')));
    if (end === 'commit') for (const text of ['label', 'label']) await worker.send('labels', text);
    await worker.call(end);
  }
  const { chain, outcome } = await flowOf('order-1');
  expect(outcome).toBe('duplicated in shipping');
  expect(chain.map(({ why }) => why === 'Duplicate')).toEqual([false, true, true, false, false]);
  expect([chain[1]!.remarks[0], chain[2]!.remarks[0]]).toEqual(
    parcels.reverse().map((id) => expect.stringContaining(id)),
  );
});

test.for([1, 2, 3])('%i rollbacks are as many retries', async (count) => {
  const { client, connection, flowOf } = await start();
  const worker = await javaClient(`${connection.url}?${QUICK}`, 'worker', 'SESSION_TRANSACTED');
  await worker.consume('orders');
  const id = await (await client('shop')).send('orders', 'tea');
  for (let left = count; left > 0; left--) {
    await worker.receive();
    await worker.call('rollback');
  }
  await worker.receive();
  await worker.call('commit');
  expect((await flowOf(id)).chain).toMatchObject([{ state: 'consumed', retries: count }]);
});

test('replies on a shared queue go with their own requests, and one that names none goes with none', async () => {
  const { client, consumer, outlineOf } = await start();
  const stock = await consumer('stock', 'stock');
  const shop = await client('shop');
  const ids = await shop.sendMany('stock', 3, "JMSReplyTo='replies'");
  await stock.texts(3);
  await stock.send('replies', 'second', correlated(ids[1]!));
  await stock.send('replies', 'first', correlated(ids[0]!));
  await stock.send('replies', 'anonymous');

  for (const [text, id] of [
    ['first', ids[0]],
    ['second', ids[1]],
  ]) {
    await expect.poll(() => outlineOf(text!)).toEqual(['stock: consumed', '  reply > replies: waiting']);
    expect(await outlineOf(id!)).toHaveLength(2);
  }
  expect(await outlineOf('anonymous')).toEqual(['replies: waiting']);
  await expect.poll(() => outlineOf(ids[2]!)).toEqual(['stock: consumed']);
});

test('a batch transaction joins no orders, and their correlation ids still link them', async () => {
  const { client, consumer, find, flowOf } = await start();
  const batch = await consumer('batch', 'orders', 'SESSION_TRANSACTED');
  const shop = await client('shop', 'SESSION_TRANSACTED');
  for (let number = 1; number <= 100; number++) await shop.send('orders', 'order', correlated(`order-${number}`));
  await shop.call('commit');
  await batch.texts(100);
  for (let number = 1; number <= 100; number++) await batch.send('shipping', 'parcel', correlated(`order-${number}`));
  await batch.send('reports', 'total');
  await batch.call('commit');

  expect(outline(await flowOf('order-1'))).toEqual(['orders: consumed', '  correlation? > shipping: waiting']);
  const { chain } = await flowOf('total');
  expect(chain).toHaveLength(1);
  expect(chain[0]!.remarks.join()).toContain('had received 100 messages');
  const { flows, flow, notes } = await find('parcel');
  expect([flows.length, flow, notes[0]]).toEqual([20, null, expect.stringContaining('More flows match')]);
  expect(flows.map(({ hops }) => hops)).toEqual(Array(20).fill(2));
  expect((await find('parcel', flows[3]!.id)).flow!.chain[0]!.correlationId).toBe('order-97');
});

test('a constant correlation id or trace joins no orders, with listeners that work at the same time', async () => {
  const { client, consumer, find, flowOf } = await start();
  const workers = [
    await consumer('a', 'orders', 'CLIENT_ACKNOWLEDGE'),
    await consumer('b', 'orders', 'CLIENT_ACKNOWLEDGE'),
  ];
  const constant = [correlated('shop'), `traceparent='00-${TRACE}-00f067aa0ba902b7-01'`, "tenantId='t1'"];
  const shop = await client('shop');
  for (const number of [1, 2]) await shop.send('orders', 'order', ...constant, `orderId=${number}`);
  for (const worker of workers) await worker.receive();
  for (const number of [2, 1]) await workers[number - 1]!.send('shipping', 'parcel', ...constant, `orderId=${number}`);

  const flow = await flowOf('orderId=1');
  expect(outline(flow)).toEqual(['orders: held', '  property? > shipping: waiting']);
  expect(flow.notes.join(' ')).toMatch(/correlation id “shop” is on 4 messages.*trace id/);
  expect((await find('shop')).flows.map(({ hops }) => hops)).toEqual([2, 2]);
});

test('a trace links across the ways that libraries write it', async () => {
  const { client, consumer, outlineOf } = await start();
  const contexts = [
    `traceparent='00-${TRACE}-00f067aa0ba902b7-01'`,
    `b3='${TRACE}-e457b5a2e4d86bd1-1-05e3ac9a4f6e3b90'`,
    `X-B3-TraceId='${TRACE}'`,
    `X__dash__B3__dash__TraceId='${TRACE}'`,
    `X_HYPHEN_B3_HYPHEN_TraceId='${TRACE.toUpperCase()}'`,
    `X_B3_TraceId='${TRACE}'`,
  ];
  let sender = await client('shop');
  for (const [step, context] of contexts.entries()) {
    await sender.send(`step${step}`, 'work', context);
    sender = await consumer(`worker${step}`, `step${step}`);
    await sender.receive();
  }
  const expected = contexts.map((_, step) => `${'  '.repeat(step)}${step ? 'trace > ' : ''}step${step}: consumed`);
  await expect.poll(() => outlineOf(TRACE)).toEqual(expected);
  expect(await outlineOf(`00-${TRACE}-1111111111111111-00`)).toEqual(expected);
});

test('a message that has waited since before a restart is found, and a scheduled one is followed', async () => {
  const { client, connection, debugging, restart, flowOf, find, outlineOf } = await start();
  await (await client('shop')).send('orders', 'old tea');
  const id = await (await client('planner')).send('later', 'tomorrow', 'AMQ_SCHEDULED_DELAY=86400000');
  await restart();
  const source = { kind: 'scheduled' } as const;
  const stored = { source, key: (await connection.browsing.page({ source, limit: 1 })).messages[0]!.key };
  for (const time of ['first', 'second']) {
    expect((await debugging.flow({ text: id, stored })).flow!.chain, time).toMatchObject([
      { state: 'scheduled', place: stored },
    ]);
  }
  const { chain, notes } = await flowOf('old tea');
  expect(chain).toMatchObject([{ state: 'waiting', sender: null, place: { source: { kind: 'queue' } } }]);
  expect(notes.join()).toContain('does not reach back');
  expect((await find('coffee')).notes.join()).toContain('History begins when the broker started');

  await (await client('timer')).send('later', 'alarm', 'AMQ_SCHEDULED_DELAY=50');
  await expect.poll(() => outlineOf('alarm')).toEqual(['later: fell due', '  schedule > later: waiting']);
});

test('the command line prints a flow, lists several, and fails when there is none', async () => {
  const { client, consumer, dataFolder, flowOf } = await start();
  const cli = (...words: string[]) =>
    promisify(execFile)(process.execPath, [cliPath, 'flow', ...words, '--data', dataFolder]);
  const worker = await consumer('worker', 'orders', 'SESSION_TRANSACTED');
  const shop = await client('shop');
  const ids = [await shop.send('orders', 'order tea\x1b[2J'), await shop.send('orders', 'order rice')];
  await worker.receive();
  await worker.send('shipping', 'parcel');
  await worker.call('commit');

  const { stdout } = await cli('tea');
  expect(stdout).toMatch(/2 hops · waiting in shipping\n\n1\. queue:\/\/orders: consumed by \S+\n.*waited \d.*held \d/);
  expect(stdout).toContain('order tea\\u001b[2J');
  expect(stdout).toContain('From 1, certain: It was sent in the transaction');
  expect((await cli('order')).stdout).toMatch(new RegExp(`is in 2 flows.*${ids[1]}.*${ids[0]}`, 's'));
  const picked = JSON.parse((await cli('order', '--pick', ids[0]!, '--json')).stdout);
  expect(outline(picked.flow)).toEqual(outline(await flowOf('tea')));
  await shop.sendMany('bulk', 21, "kind='bulky'");
  await expect.poll(async () => (await cli('bulky')).stdout).toContain('is in more than 20 flows');
  await expect(cli('coffee')).rejects.toMatchObject({ code: 1, stdout: expect.stringContaining('No message') });
  await expect(cli(' ')).rejects.toMatchObject({ code: 1, stderr: expect.stringContaining('Give a message id') });
  await expect(cli('order', '--pick', 'x')).rejects.toMatchObject({ stderr: expect.stringContaining('has the id x') });
});
