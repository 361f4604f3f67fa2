// The history answers the puzzle of each reliability experiment, performed by a real Java client.
import { expect, test } from 'vitest';
import type { TimelinePage } from '../../../src/jms/debugging.ts';
import { queue, topic } from '../../../src/jms/destination.ts';
import { brokerHere, javaClient, useJava } from './support.ts';

useJava();
/** A JVM with several client ids is named after its main class, once its process has been found. */
const HELD = /^It is held by \w+, which has not acknowledged it\.$/;
const like = (text: string) => expect.stringContaining(text);

test('1: a message is sent, dispatched and acknowledged', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app');
  const id = await app.send('q', 'hello');
  expect(await broker.now(id)).toBe('It is waiting in queue://q.');
  await app.consume('q');
  await expect.poll(() => broker.now(id)).toBe('It is held by app, which has not acknowledged it.');
  await app.receive();
  await expect
    .poll(() => broker.story(id))
    .toEqual([
      'sent to queue://q; it is persistent, so it is on disk and survives a restart',
      'dispatched to app, which holds it until it acknowledges',
      'acknowledged by app',
    ]);
  expect(await broker.debugging.history(id)).toMatchObject({
    now: like('It is gone'),
    incomplete: null,
    steps: [{ kind: 'sent', clientId: 'app', destination: queue('q'), preview: 'hello' }, {}, {}],
  });
});

test('a step marks a body that it shows only in part', async () => {
  const broker = await brokerHere();
  const id = await (await broker.client('app')).send('q', 'a'.repeat(500));
  expect((await broker.debugging.history(id)).steps[0].preview).toBe(`${'a'.repeat(79)}…`);
});

test('2: a topic copies for those who are there, and drops what nobody hears', async () => {
  const broker = await brokerHere();
  const publisher = await broker.client('publisher');
  const early = await publisher.send('topic://t', 'early');
  expect((await broker.story(early)).at(-1)).toBe('dropped: the topic had no subscriber');
  const subscribers = [];
  for (const number of [1, 2, 3, 4, 5]) subscribers.push(await broker.client(`s${number}`));
  for (const subscriber of subscribers) await subscriber.consume('topic://t');
  const id = await publisher.send('topic://t', 'news');
  expect((await broker.story(id))[0]).toMatch(/copied for the 5 subscribers .*one that subscribes later gets nothing/);
  for (const subscriber of subscribers.slice(1)) expect(await subscriber.texts(1)).toEqual(['news']);
  await expect.poll(() => broker.now(id)).toMatch(HELD);
  await subscribers[0].call('close');
  expect(await broker.now(id)).toMatch(/gone.*its subscriber left, and was not durable/);
});

test('3: uncommitted sends show in their transaction, and then their commit or rollback', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app', 'SESSION_TRANSACTED');
  const [kept] = await app.sendMany('q', 4);
  const open = async () => (await broker.debugging.state()).transactions;
  await expect
    .poll(open)
    .toMatchObject([{ client: { clientId: 'app' }, sends: [{ destination: queue('q'), count: 4 }] }]);
  const [{ id }] = await open();
  const page = await broker.connection.browsing.page({ source: { kind: 'transaction', id }, limit: 10 });
  expect(page.messages.map(({ preview }) => preview)).toEqual(['m1', 'm2', 'm3', 'm4']);
  expect(await broker.now(kept)).toBe(`It is uncommitted in transaction ${id}.`);

  await app.call('commit');
  const [lost] = await app.sendMany('q', 2);
  await app.call('rollback');
  expect(await open()).toEqual([]);
  expect(await broker.story(kept)).toEqual([
    like('sees it before the commit'),
    like('committed, and only now visible'),
  ]);
  expect(await broker.now(kept)).toBe('It is waiting in queue://q.');
  expect(await broker.story(lost)).toEqual([
    like('in a transaction'),
    'discarded unseen: its transaction was rolled back',
  ]);
  expect(await broker.timeline({ kinds: ['rolled-back'] })).toEqual([
    'rolled back, which discarded 2 sends to queue://q',
  ]);
});

test('4 and 5: what a transaction receives stays held until it commits, and comes back if it does not', async () => {
  const broker = await brokerHere();
  const ids = await (await broker.client('sender')).sendMany('q', 5);
  const app = await broker.client('app', 'SESSION_TRANSACTED');
  await app.consume('q');
  await app.texts(3);
  await expect
    .poll(async () => (await broker.debugging.state()).transactions)
    .toMatchObject([{ holds: [{ count: 5 }] }]);
  expect(await broker.now(ids[0])).toMatch(HELD);
  await app.call('commit');
  await app.texts(1);
  await app.call('close');
  expect((await broker.story(ids[2])).slice(2)).toEqual([
    like('not dequeued before the commit'),
    like('dequeued by the commit'),
  ]);
  expect((await broker.story(ids[3])).at(-1)).toMatch(/given back unacknowledged by \w+.*will be marked redelivered/);
  expect((await broker.story(ids[4])).at(-1)).toMatch(/only prefetched/);

  const next = await broker.client('next');
  await next.consume('q');
  expect(await next.receive()).toMatchObject({ text: 'm4', redelivered: true });
  expect(await broker.story(ids[3])).toContainEqual(
    expect.stringMatching(/^dispatched to \w+, marked redelivered, as delivery 2$/),
  );
});

test('6: the message that was skipped went with the next acknowledgement', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app', 'CLIENT_ACKNOWLEDGE');
  const ids = await app.sendMany('q', 6);
  await app.consume('q');
  for (const number of [1, 2, 3, 4, 5, 6]) {
    await app.receive();
    if (number !== 3) await app.call('acknowledge');
  }
  await expect.poll(() => broker.counts('q')).toMatchObject({ pending: 0 });
  expect((await broker.story(ids[2])).at(-1)).toBe(
    `acknowledged together with 1 other, by the acknowledgement of ${ids[3]}`,
  );
  expect((await broker.story(ids[3])).at(-1)).toBe(
    'acknowledged by app; that also covered 1 earlier message which it held',
  );
});

test('7: seven rollbacks, and then the dead-letter queue', async () => {
  const broker = await brokerHere();
  const id = await (await broker.client('sender')).send('q', 'poison');
  const quick = '?jms.redeliveryPolicy.initialRedeliveryDelay=0&jms.redeliveryPolicy.redeliveryDelay=0';
  const app = await javaClient(broker.connection.url + quick, 'app', 'SESSION_TRANSACTED');
  await app.consume('q');
  for (let delivery = 1; delivery <= 7; delivery++) {
    expect(await app.texts(1)).toEqual(['poison']);
    await app.call('rollback');
  }
  await expect.poll(() => broker.now(id)).toBe('It is waiting in queue://ActiveMQ.DLQ.');
  const story = await broker.story(id);
  expect(story.filter((step) => step.includes('its receipt was rolled back'))).toHaveLength(7);
  expect(story.at(-2)).toBe(
    'moved to queue://ActiveMQ.DLQ: its consumer gave up after delivery 7 (cause:null, since the client sent no exception)',
  );
});

test('8 to 10: a non-persistent message waits, but only a persistent one survives a restart', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app');
  const [fragile] = await app.sendMany('fragile', 21, 'non-persistent');
  const [safe] = await app.sendMany('safe', 21);
  expect(await broker.story(fragile)).toEqual([like('waits for a consumer like any other, but a restart loses it')]);
  await broker.restart();
  expect(await broker.timeline({ kinds: ['dropped'] })).toEqual([
    'lost in the restart: 21 non-persistent messages in queue://fragile',
  ]);
  expect(await broker.debugging.history(fragile)).toMatchObject({
    steps: [],
    incomplete: like('only if it is persistent'),
  });

  const later = await broker.client('later');
  await later.consume('safe');
  expect(await later.texts(21)).toHaveLength(21);
  expect(await broker.debugging.history(safe)).toMatchObject({
    now: like('gone'),
    incomplete: like('when the broker starts'),
  });
});

test('11 and 12: only a durable subscription is kept for, and only its persistent copy is safe', async () => {
  const broker = await brokerHere();
  const [durable, plain, publisher] = [
    await broker.client('d'),
    await broker.client('p'),
    await broker.client('publisher'),
  ];
  await plain.consume('topic://t');
  const unsafe = await publisher.send('topic://t', 'x');
  expect((await broker.story(unsafe))[0]).toContain('no subscription is durable, so no copy survives a restart');
  await durable.consume('topic://t', '', 'news');
  for (const client of [durable, plain]) await client.call('close');
  const fragile = await publisher.send('topic://t', 'fragile', 'non-persistent');
  const safe = await publisher.send('topic://t', 'safe');
  expect((await broker.story(safe))[0]).toMatch(
    /kept for 1 durable subscription while offline.*and no other, survives a restart/,
  );
  expect((await broker.story(fragile))[0]).toContain('non-persistent, so no copy survives a restart');
  expect(await broker.now(safe)).toBe('It is waiting in the durable subscription "news" of d.');
  expect(await broker.timeline({ clientId: 'p', destination: topic('t') })).toContainEqual(
    like('not durable, so nothing is kept for it'),
  );
  await broker.restart();
  expect(await broker.timeline({ kinds: ['dropped'] })).toEqual([
    like('1 non-persistent message in the durable subscription "news"'),
  ]);
});

test('expiry, a purge and a schedule each leave their reason', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app');
  const stale = await app.send('stale', 'x', 'non-persistent', 'ttl=60000');
  const late = await app.send('late', 'x', 'AMQ_SCHEDULED_DELAY=1');
  const purged = await app.send('q', 'x');
  await broker.connection.management.purge({ kind: 'queue', destination: queue('q') });
  await expect
    .poll(() => broker.story(late))
    .toEqual([like('scheduled for'), 'fell due', like('put in queue://late by the broker')]);
  await broker.pass(61);
  await broker.connection.browsing.page({ source: { kind: 'queue', destination: queue('stale') }, limit: 1 });
  expect((await broker.story(stale)).slice(1)).toEqual([
    'expired before a consumer took it',
    'dropped: its time to live ran out, and a non-persistent message does not go to the dead-letter queue',
  ]);
  expect((await broker.story(purged)).at(-1)).toBe('dropped from queue://q: it was purged');
});

test('a follower gets each matching event once, and begins again after a restart', async () => {
  const broker = await brokerHere();
  const pages: TimelinePage[] = [];
  const filter = { destination: queue('orders.>'), kinds: ['sent' as const] };
  const following = broker.debugging.followTimeline(filter, 100, (page) => pages.push(page));
  const seen = () => pages.flatMap(({ events }) => events.map(({ preview }) => preview));
  const app = await broker.client('app');
  await app.sendMany('orders.new', 2);
  await expect.poll(seen).toEqual(['m1', 'm2']);
  await app.send('other', 'no');
  await app.send('orders.old', 'm3');
  await expect.poll(seen).toEqual(['m1', 'm2', 'm3']);
  await broker.restart();
  await (await broker.client('later')).send('orders.new', 'm4');
  await expect.poll(seen).toEqual(['m1', 'm2', 'm3', 'm4']);
  expect(new Set(pages.map(({ run }) => run)).size).toBe(2);
  following.dispose();
});
