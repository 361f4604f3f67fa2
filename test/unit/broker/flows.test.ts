import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Flows } from '../../../src/debugger/flows/flows.ts';
import { HopLog, LOG_LIMITS } from '../../../src/debugger/flows/hop-log.ts';
import { traceIdIn } from '../../../src/debugger/flows/identifiers.ts';
import { encodeBody } from '../../../src/jms/body.ts';
import { parseDestination, queue } from '../../../src/jms/destination.ts';
import { formatMessageId } from '../../../src/jms/message.ts';
import { publicKey } from '../../../src/jms/public-keys.ts';
import { int, string } from '../../../src/jms/values.ts';
import { outline } from '../../support/flows.ts';
import { attachDebugger } from './attach-debugger.ts';
import { rigged } from './rig.ts';

/** A broker whose clock moves by hand. Each client is an application of its own. */
function start(limits = {}) {
  const [rig] = rigged();
  const { broker } = rig;
  const { debug, recent } = attachDebugger(rig);
  const { applications, whyWaiting, findings } = debug;
  const flows = new Flows(
    { broker, recent, applications, listeners: debug.applicationListeners, whyWaiting, findings },
    new HopLog({ ...LOG_LIMITS, ...limits }),
  );

  function application(name) {
    const client = rig.connect(name);
    return {
      client,
      send(to, text, { session = 1, ...fields } = {}, transaction?) {
        const message = rig.message(parseDestination(to), text, { persistent: false, ...fields });
        message.id.producerId.connectionId = client.info.connectionId;
        message.id.producerId.sessionId = session;
        rig.send(client, message, transaction);
        return formatMessageId(message.id);
      },
      listen(from, settings = {}) {
        const { consumer, received } = rig.consume(client, parseDestination(from), settings);
        rig.settle();
        let next = 0;
        return {
          consumer,
          received,
          /** Works on the next message, and then acknowledges it. */
          take(work = () => {}, transaction?) {
            const { key } = received[next++];
            work();
            consumer.acknowledge([key], transaction, () => {});
            rig.settle();
          },
        };
      },
    };
  }
  const find = (text, more = {}) => flows.find({ text, ...more });
  return { rig, application, find, outlineOf: (text) => outline(find(text).flow!) };
}

test('a correlation id that a second run uses again gives a flow for each run', () => {
  const { rig, application, find } = start();
  const [shop, billing] = [application('shop'), application('billing')];
  const orders = billing.listen('orders');
  for (const run of [1, 2]) {
    shop.send('orders', `run ${run}`, { correlationId: 'order-1' });
    orders.take(() => billing.send('invoices', `bill ${run}`, { correlationId: 'order-1' }));
    rig.advance(5000);
  }
  expect(find('order-1').flows).toMatchObject([
    { preview: 'run 2', hops: 2, sender: 'shop' },
    { preview: 'run 1', hops: 2 },
  ]);
  expect(find('bill 1').flow!.chain.map(({ preview }) => preview)).toEqual(['run 1', 'bill 1']);
});

const having = (properties, more = {}) => ({
  properties: Object.fromEntries(Object.entries(properties).map(([name, value]) => [name, string(`${value}`)])),
  ...more,
});

test.for(['two applications', 'one cached session'])(
  'slow listeners that acknowledge first keep one flow: %s',
  (kind) => {
    const { rig, application, outlineOf } = start();
    const shop = application('shop');
    const worker = kind === 'two applications' ? application('worker') : shop;
    const fields = having({ orderId: 'SL-1' }, { session: 2 });
    const id = shop.send('orders', 'order SL-1', fields);
    for (const [from, to] of [
      ['orders', 'pay'],
      ['pay', 'ship'],
    ]) {
      worker.listen(from).take();
      rig.advance(60_000);
      worker.send(to, `${to} SL-1`, fields);
    }
    const expected = ['orders: consumed', '  property? > pay: consumed', '    property? > ship: waiting'];
    expect([id, 'SL-1'].map(outlineOf)).toEqual([expected, expected]);
  },
);

test('a late send is linked to neither of two flows that have its property', () => {
  const { rig, application, outlineOf } = start();
  const [shop, worker] = [application('shop'), application('worker')];
  for (const name of ['a', 'b']) {
    shop.send(name, 'order', having({ lotId: 7 }));
    worker.listen(name).take();
  }
  rig.advance(1500);
  worker.send('c', 'late', having({ lotId: 7 }));
  expect(outlineOf('late')).toEqual(['c: waiting']);
});

test.for([
  ['tenantId', 2],
  ['tenantId', 3],
  ['lotId', 2],
] as const)('new work is not joined to an order by %s, when session %i sends it', ([name, session]) => {
  const { rig, application, find, outlineOf } = start();
  const shop = application('shop');
  shop.send('orders', 'order T-100', having({ [name]: 42 }, { session: 2 }));
  shop.listen('orders').take();
  rig.advance(300);
  shop.send('cancel', 'cancel order T-055', having({ [name]: 42 }, { session }));
  expect(['T-100', 'T-055'].map(outlineOf)).toEqual([['orders: consumed'], ['cancel: waiting']]);
  if (session === 2) expect(find('order').flows).toHaveLength(2);
});

test.for([true, false])('another order id parts messages with one correlation id (taken: %s)', (taken) => {
  const { rig, application, find } = start();
  const shop = application('shop');
  for (const [index, ids] of [{ orderId: 1, eventId: 1 }, { eventId: 2 }, { orderId: 2 }].entries()) {
    shop.send(`q${index}`, 'work', having(ids, { correlationId: 'sess-7' }));
    if (taken) shop.listen(`q${index}`).take();
    rig.advance(6000);
  }
  expect(find('sess-7').flows.map(({ hops }) => hops)).toEqual([1, 2]);
});

test('a search that meets its limit on work lists whole flows, and says that it stopped', () => {
  const { application, find } = start();
  const shop = application('shop');
  const parts = shop.listen('part.>');
  for (let batch = 0; batch < 7; batch++) {
    for (let part = 0; part < 490; part++) {
      shop.send(`part.${part}`, 'order', having({ tenantId: batch }, { correlationId: `batch-${batch}` }));
      parts.take();
    }
  }
  const { flows, more, notes } = find('order');
  expect([more, notes.join()]).toEqual([true, expect.stringContaining('limit on work')]);
  expect(new Set(flows.map(({ hops }) => hops))).toEqual(new Set([200]));
  expect(find('batch-0')).toMatchObject({ flow: { hops: 200 }, more: false, notes: [] });
});

test('a hop says how long it waited and was held, and a prefetch that was given back is no retry', () => {
  const { rig, application, find } = start();
  application('shop').send('orders', 'tea');
  rig.advance(1000);
  application('idle').listen('orders').consumer.close('none', 'its consumer was closed');
  rig.advance(500);
  expect(find('tea').flow!.chain).toMatchObject([{ state: 'waiting', waitedMs: 1500, heldMs: null, consumer: null }]);
  const orders = application('billing').listen('orders');
  orders.take(() => rig.advance(250));
  rig.advance(9000);
  expect(find('tea').flow!.chain).toMatchObject([{ waitedMs: 1500, heldMs: 250, consumer: 'billing', retries: 0 }]);
});

test('the copies beyond the hundredth subscription get no hop, also when they are delivered', () => {
  const { rig, application, find } = start();
  const audit = application('audit');
  for (let count = 0; count < 120; count++) audit.listen('topic://prices');
  application('shop').send('topic://prices', 'wide');
  rig.settle();
  const [publication, ...copies] = find('wide').flow!.chain;
  expect(publication.remarks).toContain('It also went to 20 subscriptions not shown here.');
  expect(copies).toHaveLength(100);
});

test('a publication has a hop for each subscription, and one that nobody heard says so', () => {
  const { application, find, outlineOf } = start();
  const [shop, mail] = [application('shop'), application('mail')];
  shop.send('topic://prices', 'early');
  expect(find('early').flow!.chain).toMatchObject([{ state: 'dropped', why: 'the topic had no subscriber' }]);
  expect(find('early').flow!.chain[0]!.remarks.at(-1)).toMatch(/^Finding: .*topic:\/\/prices/);
  application('audit').listen('topic://prices', { subscriptionName: 'books' });
  const prices = mail.listen('topic://prices');
  shop.send('topic://prices', 'late', { correlationId: 'p1' });
  prices.take(() => mail.send('letters', 'letter', { correlationId: 'p1' }));
  expect(outlineOf('letter')).toEqual([
    'prices: copied',
    '  copy > prices/books: held',
    '  copy > prices/subscriber: consumed',
    '    correlation? > letters: waiting',
  ]);
});

test('following one piece of a split leaves out the others, and following the whole shows all up to the limit', () => {
  const { rig, application, find } = start();
  const splitter = application('splitter');
  const files = splitter.listen('files');
  application('shop').send('files', 'the file');
  const transaction = splitter.client.begin('TX:1');
  files.take(() => {
    for (let number = 1; number <= 300; number++) splitter.send('orders', `order-${number}`, {}, transaction);
  }, transaction);
  transaction.commit(() => {});
  rig.settle();

  const { chain, notes } = find('order-299').flow!;
  expect(chain.map(({ preview }) => preview)).toEqual(['the file', 'order-299']);
  expect(notes.join()).toContain('299 other messages');
  expect(find('the file').flow).toMatchObject({ hops: 200, notes: [expect.stringContaining('more than 200 hops')] });
});

test('a message is still followed when thousands wait behind it', () => {
  const { application, outlineOf } = start();
  const shop = application('shop');
  for (let number = 1; number <= 5000; number++) shop.send('orders', `order-${number}`);
  application('billing').listen('orders', { prefetch: 1 }).take();
  expect(['order-1', 'order-2', 'order-4097'].flatMap(outlineOf)).toEqual([
    'orders: consumed',
    'orders: held',
    'orders: waiting',
  ]);
});

test('a search reads every kind of body, in any case, and prefers whole words', () => {
  const { application, find } = start();
  const shop = application('shop');
  const text = encodeBody({ type: 'text', text: 'packed rice' });
  shop.send('a', '', { ...text, content: deflateSync(text.content!), compressed: true });
  shop.send('a', '', encodeBody({ type: 'map', entries: new Map([['count', int(90210)]]) }));
  shop.send('a', '', encodeBody({ type: 'bytes', bytes: Buffer.from('raw 🍵 bytes') }));
  for (const body of ['Crème 🍰 (x+)', 'order-1', 'order-17', 'x'.repeat(97)]) shop.send('a', body);
  const count = (text) => find(text).flows.length;
  expect(['RICE', '90210', '🍵', 'crème 🍰 (x+)', 'order-1', ' order-17 '].map(count)).toEqual([1, 1, 1, 1, 1, 1]);
  expect(['order', 'rder-1', 'ax', '.*'].map(count)).toEqual([2, 2, 0, 0]);
  expect(() => find('x'.repeat(1001))).toThrow('1,000 characters at most');
});

test('a search says what it could not cover, and a message older than the history can still be followed', () => {
  const { rig, application, find } = start({ hops: 10, bodyBytes: 4096, messageBytes: 1024 });
  const shop = application('shop');
  const id = shop.send('orders', `start ${'x'.repeat(2000)} end`);
  expect(find('start').flows).toHaveLength(1);
  expect(find('end')).toMatchObject({ flows: [], notes: [expect.stringContaining('Too large'), expect.anything()] });
  for (let count = 0; count < 6; count++) shop.send('orders', 'y'.repeat(1000));
  expect(find('start')).toMatchObject({
    flows: [],
    notes: [expect.stringContaining('no longer kept'), expect.anything()],
  });
  expect(find(id).flows).toHaveLength(1);

  for (let count = 0; count < 6; count++) shop.send('orders', 'z');
  expect(find(id)).toMatchObject({
    flows: [],
    notes: expect.arrayContaining([expect.stringContaining('newest 10 hops')]),
  });
  const source = { kind: 'queue', destination: queue('orders') };
  const key = publicKey(rig.broker.id, [...rig.broker.inspect.messages(source)][0].key);
  expect(find(id, { stored: { source, key } }).flow!.chain).toMatchObject([{ state: 'waiting', place: { key } }]);
  rig.broker.admin.purge(source);
  expect(find(id).flow!.chain).toMatchObject([{ state: 'dropped' }]);
});

test.for([
  ['00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01', '4bf92f3577b34da6a3ce929d0e0e4736'],
  ['a3ce929d0e0e4736-00f067aa0ba902b7-1', 'a3ce929d0e0e4736'],
  ['0000000000000000a3ce929d0e0e4736', 'a3ce929d0e0e4736'],
  ['00-00000000000000000000000000000000-00f067aa0ba902b7-01', null],
  ['0', null],
])('the trace id in %s is %s', ([context, id]) => expect(traceIdIn(context!)).toBe(id));

test('however orders overlap and whatever they have in common, no flow has two of them', () => {
  const plan = fc.record({
    oneProcess: fc.boolean(),
    correlation: fc.constantFrom('none', 'constant', 'own'),
    trace: fc.constantFrom('none', 'constant', 'own'),
    acknowledgesFirst: fc.boolean(),
    // 0 places an order, and 1 to 3 let that stage work.
    steps: fc.array(fc.nat(3), { minLength: 20, maxLength: 50 }),
  });
  const property = fc.property(plan, ({ oneProcess, correlation, trace, acknowledgesFirst, steps }) => {
    const { application, find } = start({ bodyBytes: 65_536, propertyBytes: 65_536 });
    const shop = application('shop');
    const stages = [1, 2, 3].map((number) => (oneProcess ? shop : application(`stage${number}`)));
    const listeners = stages.map((stage, index) => ({ ...stage.listen(`q${index}`), taken: 0 }));
    const fieldsOf = (order) => ({
      correlationId: { constant: 'same', own: `c${order}` }[correlation] ?? null,
      replyTo: queue('q3'),
      properties: {
        customerId: string('c42'),
        ...(trace !== 'none' && { b3: string(`${trace === 'own' ? order : 1}`.padStart(32, 'a')) }),
      },
    });
    const hops = [];
    for (const step of steps) {
      if (step === 0) shop.send('q0', `${hops.push(1)}`, fieldsOf(hops.length));
      const listener = listeners[step - 1];
      if (!listener || listener.taken === listener.received.length) continue;
      const order = Number(listener.received[listener.taken++].text);
      const work = () => void stages[step - 1].send(`q${step}`, `${order}`, fieldsOf(order));
      listener.take(acknowledgesFirst ? undefined : work);
      if (acknowledgesFirst) work();
      hops[order - 1]++;
    }
    for (const [index, count] of hops.entries()) {
      const text = `${index + 1}`;
      const flows = find(text).flows.map(({ id }) => find(id).flow!);
      for (const { chain } of flows) expect(new Set(chain.map(({ preview }) => preview))).toEqual(new Set([text]));
      if (correlation === 'own' || trace === 'own') expect(flows.map(({ hops }) => hops)).toEqual([count]);
    }
  });
  fc.assert(property, { seed: 13, numRuns: 30 });
});

test.for([0, 150])('a purge ends its own hops and no later ones, with %i other purges before the search', (others) => {
  const { rig, application, find } = start();
  const shop = application('shop');
  const purge = (name) => rig.broker.admin.purge({ kind: 'queue', destination: queue(name) });
  const orders = application('billing').listen('orders', { prefetch: 1 });
  const ids = [shop.send('orders', 'held'), shop.send('orders', 'waiting'), shop.send('others', 'elsewhere')];
  purge('orders');
  orders.take();
  ids.push(shop.send('orders', 'later'));
  for (let count = 0; count < others; count++) {
    shop.send('scratch', 'x');
    purge('scratch');
  }
  expect(ids.map((id) => find(id).flow!.chain[0].state)).toEqual(['dropped', 'dropped', 'waiting', 'held']);
});

test('a scheduled send that is committed after a purge of the scheduler is not shown as purged', () => {
  const { rig, application, find } = start();
  const shop = application('shop');
  const delayed = { properties: { AMQ_SCHEDULED_DELAY: int(60_000) } };
  const transaction = shop.client.begin('TX:1');
  const ids = [shop.send('orders', 'old', delayed), shop.send('orders', 'new', delayed, transaction)];
  rig.broker.admin.purge({ kind: 'scheduled' });
  transaction.commit(() => {});
  expect(ids.map((id) => find(id).flow!.chain[0].state)).toEqual(['dropped', 'scheduled']);
});
