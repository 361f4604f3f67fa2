import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { brokerHere, useJava } from '../debugger/support.ts';
import { PATIENT, testBroker, withOperations } from './support.ts';

useJava();

const HOUR = 3_600_000;
const delayed = (ms: number, more = {}) => ({ properties: { AMQ_SCHEDULED_DELAY: ms, ...more } });

describe('wait', () => {
  test('what nobody can be given does not keep the broker busy', async () => {
    const broker = await testBroker();
    for (const queue of ['picky', 'paused', 'held']) {
      await (await broker.client(queue)).consume(queue, queue === 'picky' ? "region = 'EU'" : '');
    }
    await broker.run('pause', { queue: 'paused' });
    await broker.run('breakpoint-add', { destination: 'held' });
    for (const queue of ['nobody', 'picky', 'paused', 'held', 'held']) await broker.send(queue, 'm');
    await broker.send('later', 'm', delayed(HOUR));
    await broker.run('stub-add', { destination: 'slow', replyTo: 'answers', delayMs: HOUR });
    await broker.send('slow', 'm');
    await broker.idle();
    expect(await broker.bodies('answers')).toEqual([]);
    expect(await broker.run('breakpoint-release')).toEqual({ released: 1 });
    await expect(broker.idle(0)).rejects.toThrow('has not acknowledged 1 message of queue://held');
  });

  test('a time-out says what is under way, what waits and why, the findings and the flows', async () => {
    const broker = await testBroker();
    const app = await broker.client('billing', 'SESSION_TRANSACTED');
    await app.send('invoices', 'uncommitted');
    await broker.send('orders', 'A-1');
    await broker.send('topic://prices', 'unheard');
    const error = await broker.idle(100).catch((thrown) => thrown);
    expect(error.name).toBe('WaitTimeoutError');
    expect(error.message).toMatch(/^The broker was not idle after 100 ms.\n {2}Transaction \S+ of billing is open./);
    expect(error.message).toContain('queue://orders: No consumer is reading');
    expect(error.message).toContain('[unheard-topic]');
    expect(error.message).toMatch(/Flow of [^]*A-1/);
    await app.call('commit');
    await broker.idle();
  });

  test('a delayed delivery, and a consumer without prefetch that has not asked, are waited for', async () => {
    const broker = await testBroker();
    const app = await broker.client('app');
    await app.consume('q?consumer.prefetchSize=0');
    await broker.send('q', 'm');
    await expect(broker.idle(0)).rejects.toThrow('until a consumer of app asks for it');
    await app.receive();
    await broker.run('stub-add', { destination: 'slow' });
    await broker.run('fault-add', { kind: 'delay', on: 'delivery', delayMs: '10m' });
    await broker.send('slow', 'm');
    await expect(broker.idle(0)).rejects.toThrow('A fault delays a delivery.');
    await broker.run('fault-remove');
    await broker.idle();
    expect((await broker.run('stub-list')).stubs).toMatchObject([{ hits: 1 }]);
  });

  test('asking subscribers that call receive() for their acknowledgements takes nothing from them', async () => {
    const broker = await testBroker();
    const lazy = await broker.client('lazy', 'DUPS_OK_ACKNOWLEDGE');
    const transacted = await broker.client('transacted', 'SESSION_TRANSACTED');
    const manual = await broker.client('manual', 'CLIENT_ACKNOWLEDGE');
    const apps = [lazy, transacted, manual];
    for (const app of apps) await app.consume('topic://t');
    await broker.send('topic://t', 'm');
    await expect(broker.idle(700)).rejects.toThrow(/(has not acknowledged 1 message[^]*){3}/);
    for (const app of apps) expect([(await app.receive())?.text, await app.more()]).toEqual(['m', null]);
    await transacted.call('commit');
    await manual.call('acknowledge');
    await broker.idle();
    expect(await broker.counts('t')).toMatchObject({ dequeued: 3, expired: 0 });
  });

  test('for consumers and pending messages', async () => {
    const broker = await testBroker();
    const waitFor = (input: object, timeoutMs = PATIENT) => broker.run('wait', { ...input, timeoutMs });
    await waitFor({ destination: 'q', pending: 0 });
    await expect(waitFor({ destination: 'q', consumers: 1 }, 0)).rejects.toThrow('queue://q has 0 consumers, not 1.');
    const waits = [waitFor({ destination: 'topic://t', consumers: 1 }), waitFor({ destination: 'q', pending: 2 })];
    const app = await broker.client('app');
    await app.consume('topic://t', '', 'durable');
    await app.sendMany('q', 2);
    await Promise.all(waits);
    await app.call('close');
    await waitFor({ destination: 'topic://t', consumers: 0 });
  });
});

describe('sent-to and await-message', () => {
  test('see committed messages in order, consumed or unheard, by selector', async () => {
    const broker = await testBroker();
    await broker.run('stub-add', { destination: 'q', never: true });
    await broker.run('fault-add', { kind: 'duplicate', on: 'delivery' });
    const awaited = broker.run('await-message', { destination: 'q', selector: 'n > 1', timeoutMs: PATIENT });
    const app = await broker.client('app', 'SESSION_TRANSACTED');
    await app.send('q', 'rolled back');
    await app.call('rollback');
    await app.send('q', 'committed last');
    for (const n of [1, 2]) await broker.send('q', `m${n}`, { properties: { n } });
    await broker.send('topic://t', { a: 1 });
    expect((await awaited).messages).toMatchObject([{ body: 'm2', properties: { n: 2 } }]);
    expect(await broker.bodies('q')).toEqual(['m1', 'm2']);
    await app.call('commit');
    await broker.idle();
    expect(await broker.bodies('q')).toEqual(['m1', 'm2', 'committed last']);
    expect(await broker.bodies('topic://t')).toEqual([{ a: 1 }]);
    await expect(broker.run('await-message', { destination: 'q', count: 4, timeoutMs: 0 })).rejects.toThrow(
      'queue://q has been sent 3 of 4 messages',
    );
  });

  test('never give a short answer past their limits', async () => {
    const broker = withOperations(await brokerHere());
    await broker.send('topic://t', 'first');
    expect(await broker.bodies('topic://t')).toEqual(['first']);
    const large = 'x'.repeat(17 * 2 ** 20);
    for (let n = 0; n < 2; n++) await broker.send('topic://t', large, { persistent: false });
    await expect(broker.bodies('topic://t')).rejects.toThrow('Until its first reset, it keeps only the last 500');
    await broker.run('reset');
    for (let n = 0; n < 4; n++) await broker.send('topic://t', large, { persistent: false });
    await expect(broker.bodies('topic://t')).rejects.toThrow('64 MiB');
    await broker.run('reset');
    expect(await broker.bodies('topic://t')).toEqual([]);
  });
});

describe('reset', () => {
  test('leaves nothing but destinations, subscriptions and clients, also after a restart', async () => {
    const broker = await testBroker();
    const away = await broker.client('away');
    await away.consume('topic://t', '', 'durable');
    await away.call('close');
    const open = await broker.client('open', 'SESSION_TRANSACTED');
    await open.send('q', 'uncommitted');
    await broker.run('breakpoint-add', { destination: 'q' });
    const { id } = await broker.send('q', 'old');
    await broker.send('topic://t', 'old');
    await broker.send('topic://unheard', 'old');
    await broker.send('q', 'old', delayed(HOUR));
    await broker.run('pause', { queue: 'p' });
    await broker.run('stub-add', { destination: 's' });
    await broker.run('fault-add', { kind: 'fail', on: 'commit' });
    expect(await broker.kinds()).toContain('unheard-topic');

    expect(await broker.run('reset')).toEqual({ removed: 4, unfinished: 0 });
    await broker.idle();
    const { findings, breakpoints, held, paused, faults, stubs } = await broker.debugging.state();
    expect([findings, breakpoints, held, paused, faults, stubs].flat()).toEqual([]);
    expect(await broker.debugging.timeline({ limit: 10 })).toMatchObject({
      events: [{ text: 'the broker was reset' }],
      forgotten: 0,
    });
    expect((await broker.run('flow', { text: id })).flows).toEqual([]);
    expect((await broker.run('recent', { destination: 'q' })).messages).toEqual([]);
    expect(await broker.counts('q')).toMatchObject({ pending: 0, enqueued: 0, dequeued: 0, uncommitted: 0 });
    await open.send('q', 'new');
    await open.call('commit');
    expect(await broker.bodies('q')).toEqual(['new']);

    await broker.restart();
    const overview = await broker.connection.management.overview();
    expect(overview).toMatchObject({ scheduled: 0, durables: [{ backlog: 0 }] });
    expect((await broker.counts('q'))!.pending).toBe(1);
    expect((await broker.debugging.state()).breakpoints).toEqual([]);
  });

  test('a transaction that consumes a leftover commits, and what it sent goes nowhere', async () => {
    const broker = await testBroker();
    const app = await broker.client('app', 'SESSION_TRANSACTED');
    await app.consume('q');
    await broker.send('q', 'old');
    await app.receive();
    expect(await broker.run('reset')).toEqual({ removed: 1, unfinished: 1 });
    await broker.idle();
    for (const text of ['from old', 'from new']) {
      if (text === 'from new') await broker.send('q', 'new').then(() => app.receive());
      await app.send('out', text);
      await app.call('commit');
    }
    await broker.idle();
    expect(await broker.bodies('out')).toEqual(['from new']);
  });
});

describe('stubs', () => {
  test.for(['ask', 'topic://ask'])('the newest that matches answers on %s, once', async (destination) => {
    const broker = await testBroker();
    await broker.run('stub-add', { destination, body: 'any', replyTo: 'fallback' });
    const properties = { copy: '${property region}', n: 7 };
    await broker.run('stub-add', { destination, selector: "region = 'EU'", body: '{"id": ${body id}}', properties });
    await broker.run('stub-add', { destination, selector: "region = 'US'", never: true });
    const ask = (region: string, more: object) =>
      broker.send(destination, '{"id":"A"}', { properties: { region }, ...more });
    await ask('EU', { replyTo: 'replies', correlationId: 'c1' });
    await ask('US', { replyTo: 'replies' });
    const { id } = await ask('APAC', {});
    await broker.idle();
    expect((await broker.run('sent-to', { destination: 'replies,fallback' })).messages).toMatchObject([
      { destination: 'queue://replies', body: '{"id": "A"}', correlationId: 'c1', properties: { copy: 'EU', n: 7 } },
      { destination: 'queue://fallback', body: 'any', correlationId: id },
    ]);
    expect((await broker.run('stub-list')).stubs.map(({ hits }) => hits)).toEqual([1, 1, 1]);
    expect((await broker.counts('ask'))!.pending).toBe(0);
    await broker.pass(60);
    expect(await broker.kinds()).toEqual([]);
    expect(await broker.run('stub-remove')).toEqual({ removed: 3 });
    await broker.run('wait', { destination, consumers: 0 });
  });

  test('a late reply is waited for, and stubs do not answer each other', async () => {
    const broker = await testBroker();
    await broker.run('stub-add', { destination: 'a', body: 'pong', replyTo: 'b', delayMs: 200 });
    await broker.run('stub-add', { destination: 'b', body: 'ping', replyTo: 'a' });
    await broker.send('a', 'ping');
    await broker.idle();
    expect(await broker.bodies('a,b')).toEqual(['ping', 'pong']);
  });

  test('a request that lacks what the template reads becomes a dead letter that says so', async () => {
    const broker = await testBroker();
    await broker.run('stub-add', { destination: 'ask', body: '${body sku}', replyTo: 'replies' });
    await broker.send('ask', '{}');
    const { messages } = await broker.run('await-message', { destination: 'ActiveMQ.DLQ', timeoutMs: PATIENT });
    expect(messages[0].properties.dlqDeliveryFailureCause).toContain('The request has nothing for "${body sku}"');
  });
});

describe('advance-time', () => {
  test('makes scheduled messages, late replies and expiry fall due, and leaves later messages alone', async () => {
    const broker = await testBroker();
    const advance = (ms: number) => broker.run('advance-time', { ms });
    await broker.send('q', 'second', delayed(2 * HOUR));
    await broker.send('q', 'first', delayed(HOUR));
    await broker.send('ttl', 'expires', { timeToLive: 2 * HOUR });
    await broker.run('stub-add', { destination: 'ask', body: 'late', replyTo: 'replies', delayMs: 2 * HOUR });
    await broker.send('ask', 'm');
    expect(await advance(1.5 * HOUR)).toEqual({ fellDue: 1, expired: 0 });
    expect(await broker.bodies('q,replies')).toEqual(['first']);
    expect(await broker.kinds()).toEqual(['needs-scheduler']);
    await broker.send('ttl', 'stays', { timeToLive: HOUR });
    expect(await advance(0.5 * HOUR)).toEqual({ fellDue: 2, expired: 1 });
    expect(await broker.bodies('q,replies,ActiveMQ.DLQ')).toEqual(['first', 'second', 'expires', 'late']);
    const app = await broker.client('app');
    await app.consume('ttl');
    expect(await app.texts(1)).toEqual(['stays']);
  });

  test('repeats and cron entries come round as often as they would, in one advance or several', async () => {
    const broker = await testBroker();
    await broker.send('every', 'm', delayed(HOUR, { AMQ_SCHEDULED_PERIOD: HOUR, AMQ_SCHEDULED_REPEAT: -1 }));
    // The entry's minute is half an hour away, so the real time that the test takes changes nothing.
    const cron = `${(new Date().getMinutes() + 30) % 60} * * * *`;
    await broker.send('cron', 'm', { properties: { AMQ_SCHEDULED_CRON: cron } });
    for (const ms of [3 * HOUR, ...Array(6).fill(HOUR / 3)]) await broker.run('advance-time', { ms });
    const counts = async () => [(await broker.bodies('every')).length, (await broker.bodies('cron')).length];
    expect(await counts()).toEqual([5, 5]);
    await expect(broker.run('advance-time', { ms: '3650d' })).rejects.toThrow('more than 10,000 times');
    expect(await counts()).toEqual([5, 5]);
  });

  test('the rest of a delay passes in real time, and a time to live begins at delivery', async () => {
    const broker = await testBroker();
    await broker.run('stub-add', { destination: 'heard' });
    for (const queue of ['heard', 'unheard'])
      await broker.send(queue, queue, { ...delayed(HOUR), timeToLive: 600_000 });
    await broker.send('q', 'soon', delayed(2 * HOUR + 300));
    await broker.run('advance-time', { ms: '2h' });
    await broker.run('await-message', { destination: 'q', timeoutMs: PATIENT });
    expect(await broker.bodies('ActiveMQ.DLQ')).toEqual(['unheard']);
  });
});

test('all of it works under a configuration with a login, no persistence and redelivery by the broker', async () => {
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-config-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = path.join(folder, 'activemq.xml');
  writeFileSync(
    file,
    `<beans xmlns="http://www.springframework.org/schema/beans">
      <broker xmlns="http://activemq.apache.org/schema/core" persistent="false" schedulerSupport="true"><plugins>
        <simpleAuthenticationPlugin><users><authenticationUser username="u" password="p" groups="g"/></users></simpleAuthenticationPlugin>
        <redeliveryPlugin><redeliveryPolicyMap><redeliveryPolicyMap><defaultEntry>
          <redeliveryPolicy maximumRedeliveries="1" initialRedeliveryDelay="1000"/>
        </defaultEntry></redeliveryPolicyMap></redeliveryPolicyMap></redeliveryPlugin>
      </plugins></broker>
    </beans>`,
  );
  const broker = withOperations(await brokerHere({ config: { file, defines: {} } }));
  await broker.run('reset');
  await broker.run('stub-add', { destination: 'ask', body: '${body sku}', replyTo: 'replies' });
  await broker.send('ask', '{"sku": "nails"}', delayed(2 * HOUR));
  await broker.send('ask', 'no JSON');
  await broker.idle();
  expect(await broker.bodies('>')).toEqual(['no JSON', 'no JSON']);
  expect(await broker.bodies('ActiveMQ.DLQ')).toEqual(['no JSON']);
  for (const fellDue of [0, 1]) expect(await broker.run('advance-time', { ms: HOUR })).toEqual({ fellDue, expired: 0 });
  await broker.idle();
  expect(await broker.bodies('replies')).toEqual(['nails']);
});

test.for([
  ['wait', { idle: true, pending: 0 }, 'pending'],
  ['wait', { consumers: 1 }, 'destination'],
  ['wait', { destination: 'topic://t', pending: 1 }, 'destination'],
  ['stub-add', { destination: 'q', body: '${nope}' }, 'body'],
  ['stub-add', { destination: 'q', properties: { a: '${header X}' } }, 'properties.a'],
  ['stub-add', { destination: 'q', never: true, body: 'x' }, 'body'],
  ['stub-remove', { id: 'none' }, 'id'],
  ['fault-add', { kind: 'duplicate', on: 'commit' }, 'on'],
  ['fault-add', { kind: 'delay', on: 'send' }, 'delayMs'],
  ['advance-time', { ms: -1 }, 'ms'],
  ['cut', { clientId: 'nobody' }, 'clientId'],
] as const)('%s refuses %j and names %s', async ([name, input, argument]) => {
  const broker = await testBroker();
  await expect(broker.run(name, input)).rejects.toThrow(`Bad argument "${argument}"`);
  expect(await broker.debugging.state()).toMatchObject({ stubs: [], faults: [] });
});
