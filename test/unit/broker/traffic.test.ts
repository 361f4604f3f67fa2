import { expect, test } from 'vitest';
import { MOST_COUNTS } from '../../../src/debugger/traffic.ts';
import { formatDestination, parseDestination, queue } from '../../../src/jms/destination.ts';
import { attachDebugger } from './attach-debugger.ts';
import { composite, configured, interceptors } from './configured.ts';
import { rigged } from './rig.ts';

function start([rig] = rigged()) {
  const { debug } = attachDebugger(rig);
  const send = (client, to, transaction?) =>
    rig.send(client, rig.message(parseDestination(to), 'text', { persistent: true }), transaction);
  const listen = (client, from, settings = {}) => rig.consume(client, parseDestination(from), settings);
  const lines = () => {
    rig.settle();
    const { applications, transfers } = debug.traffic.read();
    return [
      ...applications.flatMap(({ name, uses }) =>
        uses.map(({ role, destination, count }) => `${name} ${role} ${formatDestination(destination)} ${count}`),
      ),
      ...transfers.map(({ kind, from, to, count }) => `${from.name} ${kind} ${to.name} ${count}`),
    ].sort();
  };
  return { rig, debug, send, listen, lines };
}

test('the counts of a connection for each message outlive the connections, as one entry', () => {
  const { rig, send, listen, lines } = start();
  for (let number = 1; number <= 5; number++) {
    const client = rig.connect('shop', { connectionId: `ID:host-4711-1700000000000-1:${number}` });
    send(client, 'orders');
    client.close('none');
  }
  const billing = rig.connect('billing');
  const orders = listen(billing, 'orders', { prefetch: 2 });
  listen(billing, 'idle');
  listen(billing, 'looked-at', { browser: true });
  rig.settle();
  orders.acknowledge();
  rig.settle();
  billing.close('none');
  expect(lines()).toEqual([
    'billing consumer queue://idle 0',
    'billing consumer queue://orders 2',
    'shop producer queue://orders 5',
  ]);
});

test("a virtual topic's copy is the broker's doing, and each member of a composite is the sender's", () => {
  const { rig, send, listen, lines } = start();
  const [shop, billing] = [rig.connect('shop'), rig.connect('billing')];
  const consumers = ['Consumer.billing.VirtualTopic.stock', 'a,b', 'topic://prices.>'].map((from) =>
    listen(billing, from),
  );
  for (const to of ['topic://VirtualTopic.stock', 'a,b,topic://VirtualTopic.stock', 'b', 'topic://prices.tea'])
    send(shop, to);
  for (const consumer of consumers) consumer.acknowledge();
  expect(lines()).toEqual([
    'VirtualTopic.stock forwards Consumer.billing.VirtualTopic.stock 2',
    'billing consumer queue://Consumer.billing.VirtualTopic.stock 2',
    'billing consumer queue://a 1',
    'billing consumer queue://b 2',
    'billing consumer topic://prices.> 1',
    'shop producer queue://a 1',
    'shop producer queue://b 2',
    'shop producer topic://VirtualTopic.stock 2',
    'shop producer topic://prices.tea 1',
  ]);
});

test('a transaction counts once it commits, also through a chain of configured composite queues', () => {
  const rules = interceptors(composite('all', ['east', 'west']), composite('west', ['coast']));
  const { rig, send, lines } = start(configured(rules));
  const shop = rig.connect('shop');
  const transaction = shop.begin('one');
  for (const to of ['all', 'all', 'east']) send(shop, to, transaction);
  expect(lines()).toEqual([]);
  transaction.commit(() => {});
  expect(lines()).toEqual([
    'all forwards east 2',
    'all forwards west 2',
    'shop producer queue://all 2',
    'shop producer queue://east 1',
    'west forwards coast 2',
  ]);
});

test("what the Spring add-on has reported outlives the application's connection", () => {
  const { rig, debug, listen } = start();
  const client = rig.connect('worker-1');
  listen(client, 'orders');
  client.report(JSON.stringify({ type: 'application', name: 'shop' }));
  client.report(
    JSON.stringify({ type: 'listener', id: 'L', className: 'a.Orders', method: 'on', destination: 'orders' }),
  );
  client.close('none');
  expect(debug.traffic.read().applications).toMatchObject([{ ownName: 'shop', listenerClasses: ['a.Orders'] }]);
});

test('a dead letter links its queues, and advisories count for nothing', () => {
  const { rig, send, listen, lines } = start();
  const client = rig.connect('shop');
  listen(client, 'topic://ActiveMQ.Advisory.Queue');
  const { consumer, received } = listen(client, 'orders');
  send(client, 'orders');
  consumer.reject([received[0].key], 'broken', () => {});
  expect(lines()).toEqual([
    'orders dead-letters ActiveMQ.DLQ 1',
    'shop consumer queue://orders 0',
    'shop producer queue://orders 1',
  ]);
});

test('a reset forgets the traffic, but not a consumer that is still open', async () => {
  const { rig, debug, send, listen, lines } = start();
  const client = rig.connect('shop');
  send(client, 'orders');
  listen(client, 'refunds');
  const ticking = setInterval(() => rig.advance(100));
  await debug.testing.reset(() => {}).finally(() => clearInterval(ticking));
  expect(lines()).toEqual(['shop consumer queue://refunds 0']);
});

test('past its limit it forgets who has left, and says that it is incomplete', () => {
  const { rig, debug, send } = start();
  const early = rig.connect('early');
  send(early, 'orders');
  early.close('none');
  expect(debug.traffic.read().complete).toBe(true);

  const { info: connection } = rig.connect('busy');
  for (let number = 0; number <= MOST_COUNTS; number++) {
    const event = { type: 'scheduled', connection, message: rig.message(queue(`q${number}`), '') };
    // The counter is the last listener for this type. Real sends to so many queues would take seconds.
    rig.broker.listeners.of('scheduled').at(-1).onEvent(event);
  }
  const { applications, complete } = debug.traffic.read();
  expect(applications.map(({ name, uses }) => [name, uses.length])).toEqual([['busy', MOST_COUNTS]]);
  expect(complete).toBe(false);
});
