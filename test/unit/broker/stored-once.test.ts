import { randomBytes } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { DEAD_LETTER_QUEUE, queue, topic } from '../../../src/jms/destination.ts';
import { MiB } from '../../../src/jms/limits.ts';
import { decodeProperties } from '../../../src/jms/properties.ts';
import { int, long, string } from '../../../src/jms/values.ts';
import { rigged, textOf } from './rig.ts';

const T = topic('t');
const durable = (n) => ({ kind: 'durable', clientId: 'app', name: `s${n}` });
const usedMiB = ({ broker }) => (broker.admin.usage().store.used + broker.admin.usage().spill.used) / MiB;

function subscribed(count, parts?) {
  const [rig, client] = rigged(parts);
  for (let n = 0; n < count; n++)
    rig.broker.admin.createDurable({ ...durable(n), topic: T, selector: null, noLocal: false });
  return [rig, client];
}

test.each([true, false])('a body is on disk once for 50 subscriptions, with persistent %s', (persistent) => {
  const [rig, client] = subscribed(50, { limits: { memoryBytes: MiB } });
  const text = 'x'.repeat(2 * MiB);
  rig.send(client, rig.message(T, text, { persistent }));
  expect(Math.floor(usedMiB(rig))).toBe(2);
  expect([0, 49].map((n) => textOf(rig.messages(durable(n))[0]) === text)).toEqual([true, true]);
});

test('its dead letters share it too, and it goes with the last of them', async () => {
  const [rig, client] = subscribed(50);
  rig.send(client, rig.message(T, 'x'.repeat(2 * MiB), { expiration: rig.now + 1 }));
  rig.restart();
  rig.advance(30_000);
  const dead = rig.messages({ kind: 'queue', destination: DEAD_LETTER_QUEUE });
  expect(dead.map((message) => [message.originalDestination, textOf(message).length])).toEqual(
    Array(50).fill([T, 2 * MiB]),
  );
  expect(Math.floor(usedMiB(rig))).toBe(2);
  rig.broker.admin.purge({ kind: 'queue', destination: DEAD_LETTER_QUEUE });
  await expect.poll(() => Math.floor(usedMiB(rig))).toBe(0);
});

test.each([true, false])("a composite's long name is on disk once, with persistent %s", (persistent) => {
  const [rig, client] = rigged({ limits: { memoryBytes: 10_000 } });
  const names = Array.from({ length: 500 }, (_, n) => `a.long.name.for.a.queue.number.${n}`);
  const all = queue(names.join(','));
  rig.send(client, rig.message(all, 'x', { persistent }));
  expect(usedMiB(rig)).toBeLessThan(1);
  for (const destination of [queue(names[0]), queue(names[499])]) {
    expect(rig.messages({ kind: 'queue', destination })).toMatchObject([{ destination, originalDestination: all }]);
  }
});

test("copies that differ in their headers share the message's properties", () => {
  const [rig, client] = rigged();
  const virtual = topic('VirtualTopic.t');
  const queues = Array.from({ length: 50 }, (_, n) => queue(`Consumer.c${n}.VirtualTopic.t`));
  for (const destination of queues) rig.consume(client, destination).consumer.close('unknown', 'it has left');
  rig.broker.admin.createDurable({ ...durable(0), topic: virtual, selector: null, noLocal: false });
  const properties = { large: string('p'.repeat(60_000)), n: int(7) };
  rig.send(client, rig.message(virtual, 'x', { properties, expiration: rig.now + 1000 }));
  rig.restart();
  const [copy] = rig.messages({ kind: 'queue', destination: queues[49] });
  expect(copy).toMatchObject({ destination: queues[49], originalDestination: virtual });
  expect(Object.fromEntries(decodeProperties(copy))).toEqual(properties);
  expect(usedMiB(rig)).toBeLessThan(0.5);

  rig.advance(30_000);
  rig.restart();
  const dead = rig.messages({ kind: 'queue', destination: DEAD_LETTER_QUEUE });
  const marks = { originalExpiration: long(copy.expiration), dlqDeliveryFailureCause: expect.anything() };
  expect(dead.map((each) => Object.fromEntries(decodeProperties(each)))).toMatchObject(
    Array(51).fill({ ...properties, ...marks }),
  );
  expect(usedMiB(rig)).toBeLessThan(0.5);
});

test.each([
  ['one repeating job', (n) => n === 0],
  ['only repeating jobs', () => true],
])('the scheduler delivers everything at the disk limit, with %s', (_, repeats) => {
  const [rig, client] = rigged({ diskLimitMiB: 1 });
  let expected = 0;
  expect(() => {
    for (let n = 0; ; n++) {
      const properties = { AMQ_SCHEDULED_DELAY: long(1000 + n), AMQ_SCHEDULED_REPEAT: int(Number(repeats(n))) };
      rig.send(client, rig.message(queue('q'), 'x'.repeat(n === 0 ? 40_000 : 10_000), { properties }));
      expected += repeats(n) ? 2 : 1;
    }
  }).toThrow('disk limit');
  rig.advance(5000);
  const reader = rig.consume(client, queue('q'));
  for (let second = 0; second < 300; second++) {
    rig.advance(1000);
    reader.acknowledge();
  }
  expect(reader.received.length).toBe(expected);
});

test("a composite's new queues are created once each, in one write", () => {
  const [rig, client] = rigged();
  const atomically = vi.spyOn(rig.store, 'atomically');
  rig.send(client, rig.message(queue('a,b,c,a,d'), 'x'));
  expect(atomically).toHaveBeenCalledTimes(2);
  rig.restart();
  expect(
    rig.broker.inspect
      .destinations()
      .map(({ destination }) => destination.name)
      .sort(),
  ).toEqual([...'abcd']);
});

test('a head that was read ahead shows a later edit or removal', () => {
  const [rig, client] = rigged();
  const backlog = { kind: 'queue', destination: queue('q') };
  for (let n = 0; n < 20; n++) rig.send(client, rig.message(queue('q'), `m${n}`));
  const { admin, inspect } = rig.broker;
  const [edited, removed] = Array.from(inspect.messages(backlog), ({ key }) => ({ backlog, key })).slice(-2);
  expect([admin.claim(edited), admin.claim(removed)]).toEqual([true, true]);
  admin.edit([edited], { type: 'edited' });
  expect(inspect.peek(edited).head.type).toBe('edited');
  admin.remove([removed]);
  expect(inspect.peek(removed)).toBeUndefined();
});

test('no send passes the disk limit, however many copies it makes', () => {
  const [rig, client] = subscribed(300, { diskLimitMiB: 1 });
  let sent = 0;
  expect(() => {
    for (; ; sent++) rig.send(client, rig.message(T, 'x'));
  }).toThrow('disk limit of 1 MiB');
  expect(usedMiB(rig)).toBeLessThanOrEqual(1);
  expect([0, 299].map((n) => rig.messages(durable(n)).length)).toEqual([sent, sent]);
});

test('the sweep expires one slice a turn, however many subscriptions there are', () => {
  const [rig, client] = subscribed(100);
  for (let n = 0; n < 20; n++) rig.send(client, rig.message(T, 'x', { expiration: rig.now + 1 }));
  const dead = () => rig.broker.inspect.destination(DEAD_LETTER_QUEUE).backlog.size;
  rig.now += 30_000;
  for (const timer of [...rig.timers]) timer.run();
  expect(dead()).toBeLessThanOrEqual(250);
  rig.settle();
  expect(dead()).toBe(2000);
});

test.each([true, false])(
  'bodies of every size come back exactly and leave nothing, with persistent %s',
  async (persistent) => {
    const [rig, client] = rigged({ limits: { memoryBytes: 1000 } });
    const backlog = { kind: 'queue', destination: queue('q') };
    // These lie around the limits of a batch that is read ahead, and of a body in one part and in two.
    const sizes = [1, 0, 1, 7, 0, 16_384, 16_385, 5, MiB, MiB + 1, MiB + 4096, MiB + 4097, 9, 3 * MiB, 2];
    const bodies = sizes.map((size) => randomBytes(size).fill(0, 0, Math.min(size, 3)));
    for (const content of bodies) {
      rig.send(client, rig.message(backlog.destination, '', { persistent, bodyType: 'bytes', content }));
    }
    if (persistent) rig.restart();
    expect(Array.from(rig.broker.inspect.messages(backlog), ({ bodyBytes }) => bodyBytes)).toEqual(sizes);
    const { received, acknowledge } = rig.consume(rig.connect(), backlog.destination);
    rig.settle();
    const same = received.map(({ message }, place) => bodies[place].equals(message.content ?? Buffer.of()));
    expect(same).toEqual(sizes.map(() => true));
    acknowledge();
    rig.settle();
    const rows = 'SELECT (SELECT count(*) FROM message) + (SELECT count(*) FROM body_part)';
    const left = () => Math.max(...Array.from(rig.store.space.databases, (db) => db.number(rows)));
    await expect.poll(left, { timeout: 10_000 }).toBe(0);
  },
);

/** A queue of 1,000 messages, of which every fiftieth is acknowledged. Most of those are only listed as removed. */
function withScatteredRemovals(fields = {}) {
  const [rig, client] = rigged();
  const backlog = { kind: 'queue', destination: queue('q') };
  for (let n = 1; n <= 1000; n++) {
    client.send(
      rig.message(backlog.destination, `${n}`, { properties: { n: int(n) }, ...fields }),
      undefined,
      () => {},
    );
  }
  const { acknowledge } = rig.consume(client, backlog.destination, { selector: 'n % 50 = 0' });
  rig.settle();
  acknowledge();
  rig.settle();
  expect(rig.store.db.number('SELECT count(*) FROM removed')).toBeGreaterThan(10);
  return { rig, backlog, left: Array.from({ length: 1000 }, (_, n) => n + 1).filter((n) => n % 50 > 0) };
}

test('messages that are acknowledged far apart are gone after a crash, and their rows soon after', async () => {
  const { rig, backlog, left } = withScatteredRemovals({ expiration: Date.UTC(2040, 0, 1) });
  rig.restart();
  const { store, broker } = rig;
  const keys = Array.from(broker.inspect.messages(backlog), ({ key }) => key);
  const number = store.db.number('SELECT backlog FROM entry');
  expect(rig.texts(backlog.destination).map(Number)).toEqual(left);
  expect(broker.inspect.backlog(backlog).size).toBe(980);
  expect(store.keyAt(number, 0, 900)).toBe(keys[899]);
  expect(store.keys(number, 0, Infinity, 2000, 4)).toEqual(keys);
  expect(store.deadlines(number, 0, { key: 0, deadline: 0 }, 2000).map(({ key }) => key)).toEqual(keys);
  expect(store.distinct([{ number, purgedUpTo: 0 }]).map(({ key }) => key)).toEqual(keys);
  expect([store.load(number, keys.at(-1) + 1), store.loadHead(number, keys.at(-1) + 1)]).toEqual([
    undefined,
    undefined,
  ]);
  const rows = () => ['message', 'entry', 'removed'].map((table) => store.db.number(`SELECT count(*) FROM ${table}`));
  await expect.poll(rows, { timeout: 10_000 }).toEqual([980, 980, 0]);
});

test('a key that is still listed as removed is not given to a new message, though a purge has deleted its entry', () => {
  const { rig, backlog } = withScatteredRemovals();
  rig.broker.admin.purge(backlog);
  while (rig.store.housekeeping.deletePurged());
  rig.restart();
  const client = rig.connect();
  for (let n = 0; n < 1100; n++) client.send(rig.message(backlog.destination, 'new'), undefined, () => {});
  rig.settle();
  expect(rig.texts(backlog.destination)).toHaveLength(1100);
});

test('a scattered removal that the disk refuses leaves every message in place', () => {
  const { rig, backlog, left } = withScatteredRemovals();
  const entries = rig.store.db.statement('SELECT backlog, key, message FROM entry WHERE key % 20 = 3').all();
  const removeAndFail = () => {
    for (const { backlog, key, message } of entries) rig.store.remove(backlog, key, message);
    throw new Error('The disk has failed.');
  };
  expect(() => rig.store.atomically(removeAndFail)).toThrow('The disk has failed');
  expect(rig.texts(backlog.destination).map(Number)).toEqual(left);
});

test('a purge deletes a shared message, and the parts of a large body, only with its last copy', async () => {
  const [rig, client] = rigged();
  const texts = ['small', 'x'.repeat(3 * 2 ** 20), 'last'];
  for (const text of texts) rig.send(client, rig.message(queue('a,b'), text));
  const rows = () =>
    ['entry', 'message', 'shared'].map((table) => rig.store.db.number(`SELECT count(*) FROM ${table}`));
  rig.broker.admin.purge({ kind: 'queue', destination: queue('a') });
  await expect.poll(rows).toEqual([3, 3, 3]);
  expect(rig.texts(queue('b'))).toEqual(texts);
  rig.broker.admin.purge({ kind: 'queue', destination: queue('b') });
  await expect.poll(rows).toEqual([0, 0, 0]);
  expect(rig.store.db.number('SELECT count(*) FROM body_part')).toBe(0);
});
