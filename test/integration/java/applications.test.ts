// Programs written for ActiveMQ, most of them by other people, run unchanged on our broker.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Broker } from '../../support/broker.ts';
import {
  runExampleConsumer,
  runExampleProducer,
  startExampleConsumer,
  startSpringExample,
} from '../../support/examples.ts';
import { runJava, startJava } from '../../support/java.ts';
import { freePort } from '../../support/ports.ts';
import type { Program } from '../../support/program.ts';
import { outcomeOf } from '../../support/scenarios.ts';
import { startBrokerUnderTest } from './broker-under-test.ts';

let broker: Broker;
beforeAll(async () => void (broker = await startBrokerUnderTest()));
afterAll(() => broker?.stop());

test('the example consumer receives what the example producer sent', async () => {
  const sent = await runExampleProducer(broker.url, 'orders', 2);
  expect(sent).toEqual(['Sent {"id":1,"item":"tea"}', 'Sent {"id":2,"item":"coffee"}']);
  expect(await runExampleConsumer(broker.url)).toEqual(sent.map((line) => line.replace('Sent', 'Received')));
});

test('the JORAM suite passes', async () => {
  const outcome = outcomeOf(
    await runJava('joram.Suite', [], { profile: 'joram', properties: { 'broker.url': broker.url } }),
  );
  expect(outcome.failed).toEqual([]);
  expect(outcome.passed).toHaveLength(196);
});

test('a transacted Camel route forwards each message once, and dead-letters the one that keeps failing', async () => {
  const bodies = Array.from({ length: 30 }, (_, index) => `m${index}`);
  const lines = await runJava('camel.TransactedRoute', [broker.url, 'flaky', 'poison', ...bodies], {
    profile: 'camel',
  });
  const forwarded = ['out: flaky on delivery 3', ...bodies.map((body) => `out: ${body} on delivery 1`)];
  expect(lines.sort()).toEqual(
    ['reply: re ping', 'dead: poison', ...forwarded, 'left over: null', 'left over: null'].sort(),
  );
});

test.each(['jakarta', 'javax'] as const)('a %s factory without arguments rides out a restart', async (profile) => {
  const properties = { AMQ_HOST: '127.0.0.1', AMQ_PORT: broker.port };
  const client = await startJava('defaults.DefaultFactory', [`default.${profile}`], { profile, properties });
  onTestFinished(() => client.kill());
  expect(await client.ask('url')).toBe(`failover://${broker.url}`);
  expect(await client.ask('send first')).toBe('sent');
  expect(await client.ask('send second')).toBe('sent');
  expect(await client.ask('receive')).toBe('first');

  await broker.kill();
  client.send('send during the outage');
  await broker.restart();
  expect(await client.nextLine()).toBe('sent');
  expect(await client.ask('receive')).toBe('second');
  expect(await client.ask('receive')).toBe('during the outage');
  await client.finish();
});

describe.each([
  ['ActiveMQ', undefined, 'ActiveMQ.DLQ'],
  ['Artemis', 'artemis', 'DLQ'],
] as const)('the Spring Boot example on the starter for %s', (_, profile, deadLetterQueue) => {
  // ActiveMQ's client does not wait for an automatic acknowledgement, so the last test's kill can bring an invoice
  // back. Each starter has its own broker, so that the next one does not receive it.
  let broker: Broker;
  let shop: Program;
  let port: number;
  beforeAll(async () => {
    broker = await startBrokerUnderTest();
    shop = await startSpringExample(broker.url, (port = await freePort()), profile);
  });
  afterAll(async () => {
    await shop?.kill();
    await broker?.stop();
  });

  const call = async (path: string, method = 'GET') =>
    (await fetch(`http://127.0.0.1:${port}${path}`, { method })).text();
  const health = async () => JSON.parse(await call('/actuator/health')).components.jms;
  const items = Array.from({ length: 20 }, (_, index) => `item${index}`);

  test('reports JMS as healthy', async () => {
    expect(await health()).toEqual({ status: 'UP', details: { provider: 'ActiveMQ' } });
  });

  test('answers concurrent requests, each over its own temporary queue', async () => {
    const prices = await Promise.all(items.map((item) => call(`/prices/${item}`)));
    expect(prices).toEqual(items.map((item) => `${item} costs ${item.length}.00`));
  });

  test('invoices each order once, and none that was rolled back', async () => {
    await Promise.all(['moonstone', ...items].map((item) => call(`/orders/${item}`, 'POST')));
    const invoices = [];
    while (invoices.length < items.length) invoices.push(await call('/invoices/next'));
    expect(invoices.sort()).toEqual(items.map((item) => `Invoice for ${item}`).sort());

    const consumer = await startExampleConsumer(broker.url, deadLetterQueue, 60);
    onTestFinished(() => consumer.kill());
    await consumer.nextLine(/^Received moonstone/);
    await call('/orders/last', 'POST');
    expect(await call('/invoices/next')).toBe('Invoice for last');
  });

  test('turns unhealthy while the broker is down, and recovers with it', async () => {
    await broker.kill();
    await expect.poll(health).toMatchObject({ status: 'DOWN' });
    await broker.restart();
    await expect.poll(health).toMatchObject({ status: 'UP' });
    await expect.poll(() => call('/prices/tea'), { timeout: 60_000 }).toBe('tea costs 3.00');
  });
});
