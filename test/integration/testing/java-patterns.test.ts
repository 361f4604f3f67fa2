import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startJava } from '../../support/java.ts';
import type { Program } from '../../support/program.ts';
import { brokerProcess } from '../debugger/support.ts';
import { PATIENT, testBroker, withOperations } from './support.ts';

let jvm: Program;
beforeAll(async () => {
  jvm = await startJava('idle.Hops', [], {
    profile: 'camel',
    properties: { 'org.slf4j.simpleLogger.defaultLogLevel': 'off' },
  });
});
afterAll(() => jvm?.kill());

type Broker = Pick<Awaited<ReturnType<typeof testBroker>>, 'connection' | 'run'>;

/** Starts an application between each two destinations of `chain`. */
async function hops(broker: Broker, pattern: string, chain: string[], { workMs = 40, options = '', url = '' } = {}) {
  onTestFinished(async () => void (await jvm.ask('stop')));
  for (const [place, to] of chain.slice(1).entries()) {
    await jvm.ask([pattern, url || `${broker.connection.url}?${options}`, chain[place], to, workMs].join(' '));
    await broker.run('wait', { destination: chain[place], consumers: 1, timeoutMs: PATIENT });
  }
}

const QUEUES = ['a', 'b', 'out'];
const TOPICS = ['topic://a', 'topic://b', 'out'];
const QUICK_REDELIVERY = 'jms.redeliveryPolicy.initialRedeliveryDelay=150&jms.redeliveryPolicy.redeliveryDelay=150';

describe('a wait for idle ends after the last hop, and not before', () => {
  test.for([
    ['auto', QUEUES, ''],
    ['auto', TOPICS, ''],
    ['auto', QUEUES, 'jms.optimizeAcknowledge=true'],
    ['dups-ok', TOPICS, ''],
    ['async', QUEUES, 'jms.useAsyncSend=true'],
    ['auto', QUEUES, 'wireFormat.maxInactivityDuration=0&useInactivityMonitor=false'],
    ['transacted', TOPICS, ''],
    ['container', QUEUES, ''],
    ['container', QUEUES, 'jms.prefetchPolicy.all=0'],
    ['polling-container', QUEUES, ''],
    ['xa', QUEUES, ''],
  ] as const)('%s on %j %s', async ([pattern, chain, options]) => {
    const broker = await testBroker();
    await hops(broker, pattern, [...chain], { options });
    for (const round of [['1', '2'], ['3']]) {
      await broker.run('reset');
      for (const body of round) await broker.send(chain[0], body);
      await broker.idle();
      expect((await broker.bodies('out')).sort()).toEqual(round);
    }
    expect(await broker.bodies('ActiveMQ.DLQ')).toEqual([]);
    expect(await broker.kinds()).toEqual([]);
  });

  test.for(['auto', 'transacted', 'container'])('through the redelivery delay of %s', async (pattern) => {
    const broker = await testBroker();
    await hops(broker, pattern, QUEUES, { options: QUICK_REDELIVERY });
    await broker.send('a', 'fails once');
    await broker.idle();
    expect(await broker.bodies('out')).toEqual(['fails once']);
  });

  test('a slow subscriber is asked for its acknowledgements, which neither ends the wait nor loses its retry', async () => {
    const broker = await testBroker();
    await hops(broker, 'auto', ['topic://a', 'out'], { workMs: 700, options: QUICK_REDELIVERY });
    await broker.send('topic://a', 'fails once');
    await broker.idle();
    expect(await broker.bodies('out')).toEqual(['fails once']);
  });

  test('with a failed commit, after which the container closes its consumer for a while', async () => {
    const broker = await testBroker();
    await hops(broker, 'starting-container', ['payments', 'out'], { options: QUICK_REDELIVERY });
    await broker.run('fault-add', { kind: 'fail', on: 'commit', destination: 'payments' });
    await broker.send('payments', 'p');
    await broker.idle();
    expect(await broker.bodies('out')).toEqual(['p']);
    expect(await broker.timeline({ kinds: ['fault'] })).toHaveLength(1);
  });

  test('with a stub that replies late to a temporary queue', async () => {
    const broker = await testBroker();
    await hops(broker, 'requester', ['a', 'out']);
    await broker.run('stub-add', { destination: 'stock', body: 'have ${body}', delayMs: 100 });
    await broker.send('a', 'nails');
    await broker.idle();
    expect(await broker.bodies('out')).toEqual(['have nails']);
    await broker.pass(60);
    expect(await broker.kinds()).toEqual([]);
    expect((await broker.run('report')).text).toMatch(/queue:\/\/stock: consumed[^]*sent by stub 1 on stock/);
  });

  test('across a crash, which keeps the stubs and what was sent', async () => {
    const broker = withOperations(await brokerProcess());
    await broker.run('reset');
    await hops(broker, 'transacted', ['a', 'out'], {
      url: `failover:(${broker.connection.url})?maxReconnectDelay=100`,
    });
    await broker.run('stub-add', { destination: 'out', body: 'ok', replyTo: 'answers' });
    await broker.run('fault-add', { kind: 'crash', on: 'commit', destination: 'out' });
    const { pid } = broker.connection.identity!;
    await broker.send('a', 'm');
    await broker.idle();
    expect(broker.connection.identity!.pid).not.toBe(pid);
    expect([await broker.bodies('a'), await broker.bodies('answers')]).toEqual([['m'], ['ok']]);
  });
});

test('a container that is not transacted acknowledges first, so only the activity shows its later work', async () => {
  const broker = await testBroker();
  await hops(broker, 'plain-container', ['a', 'stock'], { workMs: 0 });
  const before = await broker.idle();
  expect((await broker.idle()).activity).toBe(before.activity);
  await broker.send('a', 'm');
  await broker.run('await-message', { destination: 'stock', timeoutMs: PATIENT });
  const steps = await broker.timeline({ kinds: ['acknowledged', 'sent'] });
  expect(steps.map((text) => text.split(/\W/)[0])).toEqual(['sent', 'acknowledged', 'sent']);
  expect((await broker.idle()).activity).not.toBe(before.activity);
});

describe("a reset keeps one test's leftovers out of the next", () => {
  test.for(['auto', 'container'])('prefetched messages and a redelivery, with %s', async (pattern) => {
    const broker = await testBroker();
    await hops(broker, pattern, QUEUES, { options: `${QUICK_REDELIVERY}&jms.redeliveryPolicy.maximumRedeliveries=2` });
    for (const body of ['fails', 'old', 'old']) await broker.send('a', body);
    expect(await broker.run('reset')).toMatchObject({ unfinished: 0 });
    await broker.send('a', 'new');
    await broker.idle();
    expect(await broker.bodies('>')).toEqual(['new', 'new', 'new']);
    expect(await broker.kinds()).toEqual([]);
  });

  test('a listener that waits for a late stub is answered', async () => {
    const broker = await testBroker();
    await hops(broker, 'requester', ['a', 'out']);
    await broker.run('stub-add', { destination: 'stock', body: 'old', delayMs: '1h' });
    await broker.send('a', 'old');
    await expect.poll(async () => (await broker.run('stub-list')).stubs[0].hits).toBe(1);
    expect(await broker.run('reset')).toMatchObject({ unfinished: 0 });
    await broker.idle();
    expect(await broker.bodies('>')).toEqual([]);
  });
});
