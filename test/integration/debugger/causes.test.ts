// A real Java client makes each mistake, and the nearest correct program must give no finding.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { DEAD_LETTER_QUEUE, queue } from '../../../src/jms/destination.ts';
import { startJava } from '../../support/java.ts';
import type { Program } from '../../support/program.ts';
import { brokerHere, javaClient, useJava } from './support.ts';

useJava();
let programs: Program;
beforeAll(async () => void (programs = await startJava('mistakes.Programs')));
afterAll(() => programs?.kill());

type Broker = Awaited<ReturnType<typeof brokerHere>>;
const like = (text: string) => expect.stringContaining(text);
const QUICK = '?jms.redeliveryPolicy.initialRedeliveryDelay=0&jms.redeliveryPolicy.redeliveryDelay=0';

/** The findings now, and those that show within 15 s. */
async function everFound(broker: Broker) {
  const early = await broker.findings();
  await broker.pass(15);
  return [...new Map([...early, ...(await broker.findings())].map((finding) => [finding.id, finding])).values()];
}

/** A way to the broker whose sockets can be cut. */
async function relayTo(broker: Broker) {
  const sockets: Socket[] = [];
  const relay = createServer((near) => {
    const far = connect(Number(new URL(broker.connection.url).port), '127.0.0.1');
    sockets.push(...[near, far].map((socket) => socket.on('error', () => {})));
    near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const cut = () => sockets.splice(0).forEach((socket) => socket.destroy());
  onTestFinished(() => (cut(), void relay.close()));
  return { url: `tcp://127.0.0.1:${(relay.address() as AddressInfo).port}`, cut };
}

describe('a transaction', () => {
  test('whose socket was cut is to be redone, and its program is not told to commit', async () => {
    const broker = await brokerHere();
    const relay = await relayTo(broker);
    await (await broker.client('sender')).send('jobs', 'job');
    const app = await javaClient(`failover:(${relay.url})`, 'app', 'SESSION_TRANSACTED');
    await app.consume('jobs');
    await app.receive();
    await app.send('results', 'result');
    await expect.poll(() => broker.counts('results')).toMatchObject({ uncommitted: 1 });
    relay.cut();
    await expect.poll(() => broker.timeline()).toContainEqual(like('marked redelivered'));
    await expect(app.call('commit')).rejects.toThrow('TransactionRolledBackException');
    await app.call('close');
    expect(await everFound(broker)).toMatchObject([
      { title: 'Connection lost inside a transaction', change: like('do the whole unit of work again') },
    ]);
  });

  test('that a failover client replays and commits gives no finding', async () => {
    const broker = await brokerHere();
    const relay = await relayTo(broker);
    const app = await javaClient(`failover:(${relay.url})`, 'app', 'SESSION_TRANSACTED');
    await app.send('results', 'result');
    await expect.poll(() => broker.counts('results')).toMatchObject({ uncommitted: 1 });
    relay.cut();
    await expect.poll(async () => (await broker.timeline({ kinds: ['sent'] })).length).toBe(2);
    expect(await broker.findings()).toEqual([]);
    await app.call('commit');
    expect(await everFound(broker)).toEqual([]);
  });

  test('of a listener that has committed before and is cut off at work gives no finding', async () => {
    const broker = await brokerHere();
    const relay = await relayTo(broker);
    const app = await javaClient(relay.url, 'app', 'SESSION_TRANSACTED');
    await app.send('jobs', 'job');
    await app.call('commit');
    await app.consume('jobs');
    await app.receive();
    await app.send('results', 'result');
    await expect.poll(() => broker.counts('results')).toMatchObject({ uncommitted: 1 });
    relay.cut();
    await expect.poll(() => broker.counts('results')).toMatchObject({ uncommitted: 0 });
    expect(await everFound(broker)).toEqual([]);
  });

  test('that a manager with a connection per poll rolls back once gives no finding', async () => {
    const broker = await brokerHere();
    await (await broker.client('sender')).send('jobs', 'job');
    for (const end of ['rollback', 'commit']) {
      const poll = await broker.client(end, 'SESSION_TRANSACTED');
      await poll.consume('jobs');
      await poll.receive();
      if (end === 'commit') expect(await broker.findings()).toEqual([]);
      for (const call of [end, 'close-session', 'close']) await poll.call(call);
      expect(await broker.findings()).toEqual([]);
    }
    expect(await everFound(broker)).toEqual([]);
  });
});

test.each([
  ['rollback', 'SESSION_TRANSACTED', 'rolled back', 'the exception that makes its consumer roll back'],
  ['close', 'CLIENT_ACKNOWLEDGE', 'closed its consumer without acknowledging', 'message.acknowledge()'],
  ['cut', 'CLIENT_ACKNOWLEDGE', 'lost its connection', 'loses its socket'],
] as const)('a message that comes back by %s gets the advice for that', async (how, mode, happened, change) => {
  const broker = await brokerHere();
  const relay = await relayTo(broker);
  await (await broker.client('sender')).send('q', 'x');
  for (const name of ['a', 'b', 'c']) {
    const app = await javaClient(relay.url, name, mode);
    await app.consume('q');
    await app.receive();
    if (how === 'rollback') await app.call('rollback');
    if (how === 'cut') relay.cut();
    else await app.call('close');
  }
  expect(await broker.finding('redelivery-loop')).toMatchObject({ happened: like(happened), change: like(change) });
});

describe('a send while a message is handled twice', () => {
  async function handleTwice(send: 'inside' | 'outside', bodies: string[], before: string[] = []) {
    const broker = await brokerHere();
    const listener = await javaClient(broker.connection.url + QUICK, 'listener', 'SESSION_TRANSACTED');
    const template = await broker.client('template');
    for (const body of before) await template.send('shipping', body);
    await broker.pass(1);
    await template.send('orders', 'order 1');
    await listener.consume('orders');
    const ids = [];
    for (const [attempt, body] of bodies.entries()) {
      await listener.receive();
      ids.push(await (send === 'inside' ? listener : template).send('shipping', body));
      await listener.call(attempt < bodies.length - 1 ? 'rollback' : 'commit');
    }
    await listener.call('close');
    return { broker, ids };
  }

  test('is found if it was outside the transaction, and the copies name each other', async () => {
    const { broker, ids } = await handleTwice('outside', ['ship 1', 'ship 1', 'ship 1']);
    expect(await everFound(broker)).toMatchObject([
      { kind: 'duplicate-send', happened: like('to queue://shipping 3 times'), messageId: ids[2] },
    ]);
    expect(await broker.story(ids[0])).toContainEqual(like(`as the duplicate ${ids[1]}`));
    expect(await broker.story(ids[1])).toContainEqual(like(`a duplicate of ${ids[0]}`));
  });

  test.each([
    ['inside the transaction', 'inside', ['ship 1', 'ship 1'], []],
    ['different each time', 'outside', ['attempt 1', 'attempt 2'], []],
    ['a heartbeat', 'outside', ['alive', 'alive'], ['alive']],
  ] as const)('gives no finding if it is %s', async (_, send, bodies, before) => {
    const { broker } = await handleTwice(send, [...bodies], [...before]);
    expect(await everFound(broker)).toEqual([]);
  });
});

test('a send that is repeated after a lost reply and its original name each other', async () => {
  const broker = await brokerHere();
  await broker.debugging.addFault({ kind: 'lose-reply', on: 'send', destination: null, clientId: null, once: true });
  await expect((await broker.client('first')).send('q', 'pay 1')).rejects.toThrow();
  const again = await broker.client('again');
  const other = await again.send('q', 'pay 2');
  const copy = await again.send('q', 'pay 1');
  const original = (await broker.debugging.timeline({ filter: { kinds: ['sent'] }, limit: 9 })).events[0].messageId!;
  expect(await broker.story(original)).toContainEqual(like(`as the duplicate ${copy}`));
  expect(await broker.story(copy)).toContainEqual(like(`a duplicate of ${original}`));
  expect(await broker.story(other)).toHaveLength(1);
});

test('so do a send that timed out on a delayed reply and its repetition', async () => {
  const broker = await brokerHere();
  const fault = { kind: 'delay', on: 'send', destination: null, clientId: null, once: true, delayMs: 60_000 } as const;
  await broker.debugging.addFault(fault);
  const app = await javaClient(`${broker.connection.url}?jms.sendTimeout=1000`, 'app');
  await expect(app.send('q', 'pay 1')).rejects.toThrow();
  expect(await broker.story(await app.send('q', 'pay 1'))).toContainEqual(like('a duplicate of ID:'));
  expect(await broker.story(await app.send('q', 'pay 1'))).toHaveLength(1);
});

describe('a sender and a consumer with different names', () => {
  async function meet(to: string, from: string) {
    const broker = await brokerHere();
    const app = await broker.client('app');
    await app.consume(from);
    await app.send(to, 'x');
    return { broker, app };
  }

  test.each([
    ['shiping', 'shipping', 'near-miss-name', '"shipping" or "shiping"'],
    ['topic://Prices', 'topic://prices', 'near-miss-name', 'case-sensitive'],
    ['VirtualTopic.X', 'Consumer.a.VirtualTopic.X', 'virtual-topic-name', 'createTopic("VirtualTopic.X")'],
    ['topic://VirtualTopic.X', 'Consumer.a.eu.VirtualTopic.X', 'virtual-topic-name', 'Consumer.a-eu.VirtualTopic.X'],
    ['topic://VirtualTopic.X', 'topic://Consumer.a.VirtualTopic.X', 'virtual-topic-name', 'queue Consumer.a.Virt'],
  ])('%s and %s are found, also once the program has gone', async (to, from, kind, change) => {
    const { broker, app } = await meet(to, from);
    expect(await broker.findings()).toMatchObject([{ kind, change: like(change) }]);
    await app.call('close');
    expect(await everFound(broker)).toMatchObject([{ kind }]);
  });

  test.each([
    ['orders.1', 'orders.2'],
    ['orders.eu', 'orders.us'],
    ['topic://VirtualTopic.Orders.Placed', 'Consumer.a.VirtualTopic.Orders.Placed'],
    ['VirtualTopic.X', 'VirtualTopic.X'],
  ])('%s and %s give no finding', async (to, from) => {
    const { broker, app } = await meet(to, from);
    await app.more();
    expect(await everFound(broker)).toEqual([]);
  });

  test('are stages of a pipeline if both are in use', async () => {
    const { broker, app } = await meet('order', 'order');
    await app.receive();
    await app.send('orders', 'x');
    expect(await everFound(broker)).toEqual([]);
  });

  test('are no longer found once the right name is used', async () => {
    const { broker, app } = await meet('shiping', 'shipping');
    await app.send('shipping', 'x');
    await app.receive();
    expect(await everFound(broker)).toEqual([]);
  });
});

test.each([
  ['one-connection', ['topic-concurrency']],
  ['two-connections', []],
  ['two-selectors', []],
  ['shared-connection', []],
])('two subscribers with %s give %j', async (how, kinds) => {
  const broker = await brokerHere();
  expect(await programs.ask(`subscribe ${broker.connection.url} ${how}`)).toBe('received');
  await expect.poll(() => broker.counts('news')).toMatchObject({ dequeued: 2 });
  expect((await everFound(broker)).map(({ kind }) => kind)).toEqual(kinds);
});

test.each([
  ['closed', 'refused', ['Requester left before its reply came']],
  ['stopped', 'sent', ['Reply came after its requester left']],
  ['in-time', 'sent', []],
])('a reply to a requester that is %s is %s, and gives %j', async (when, outcome, titles) => {
  const broker = await brokerHere();
  expect(await programs.ask(`request ${broker.connection.url} ${when}`)).toBe(outcome);
  expect((await everFound(broker)).map(({ title }) => title)).toEqual(titles);
  const refusals = (await broker.timeline()).filter((text) => text.includes('was refused'));
  expect(refusals).toEqual(outcome === 'refused' ? [like('a send to temp-queue://')] : []);
});

test('a subscriber that came just after the publication is found, but not while later ones come', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app');
  await app.send('topic://news', 'missed');
  await app.consume('topic://news');
  expect(await everFound(broker)).toMatchObject([{ kind: 'unheard-topic', happened: like('s too late') }]);
  await app.send('topic://news', 'heard');
  await app.receive();
  expect(await broker.findings()).toEqual([]);
});

test.each([
  [["scheduledJobId='ID:1'", 'AMQ_SCHEDULED_DELAY=60000'], ['schedule-ignored']],
  [["scheduledJobId='ID:1'"], []],
])('a send with %j arrives at once, and gives %j', async (properties, kinds) => {
  const broker = await brokerHere();
  const app = await broker.client('app');
  await app.consume('q');
  await app.send('q', 'retry', ...properties);
  expect(await app.texts(1)).toEqual(['retry']);
  expect(await broker.kinds()).toEqual(kinds);
});

test('3,000 dead letters are counted, after a restart and as they are taken too', async () => {
  const broker = await brokerHere();
  const url = `${broker.connection.url}?jms.redeliveryPolicy.maximumRedeliveries=0`;
  const app = await javaClient(url, 'app', 'SESSION_TRANSACTED');
  await app.sendMany('q', 3000);
  await app.call('commit');
  await app.consume('q');
  await app.texts(3000);
  await app.call('rollback');
  const found = {
    title: 'Consumer gave up on 3,000 messages',
    happened: like('the client sent no exception'),
    change: like("Spring's default listener container"),
  };
  await expect.poll(broker.findings).toMatchObject([found]);
  await broker.restart();
  expect(await broker.findings()).toMatchObject([found]);
  const taker = await broker.client('taker');
  await taker.consume(DEAD_LETTER_QUEUE.name);
  await taker.texts(2);
  await expect.poll(broker.findings).toMatchObject([{ title: 'Consumer gave up on 2,998 messages' }]);
});

test('a refused send is in the timeline, and in the history of its message', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app');
  await expect(app.send('orders.>', 'x')).rejects.toThrow('wildcard');
  await expect(app.send('q', 'x', 'AMQ_SCHEDULED_DELAY=1', 'AMQ_SCHEDULED_REPEAT=5000')).rejects.toThrow('at most');
  const { events } = await broker.debugging.timeline({ filter: { kinds: ['dropped'] }, limit: 9 });
  expect(events).toMatchObject([
    { destination: queue('orders.>'), text: like('was refused: Sending to a wildcard') },
    { destination: queue('q'), text: like('was refused: AMQ_SCHEDULED_REPEAT is 5000') },
  ]);
  expect(await broker.now(events[1].messageId!)).toContain('It is gone');
});
