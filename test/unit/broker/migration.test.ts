// The fixtures are stores that version 0.1.0 wrote. In `decided`, `undecided` and `prepared`, it was killed while a
// transaction moved 6,000 messages from the queue `in` to the queue `out`.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Database } from '../../../src/broker/store/database.ts';
import { queue, topic } from '../../../src/jms/destination.ts';
import { decodeProperties } from '../../../src/jms/properties.ts';
import { rigged, textOf } from './rig.ts';

const XID = { formatId: 7, globalId: 'aa', branchQualifier: 'bb' };
const numbered = (prefix) => Array.from({ length: 6000 }, (_, n) => `${prefix}${n}`);
const BEFORE = [[...numbered('in'), 'left'], []];
const AFTER = [['left'], numbered('out')];
const contents = (rig) => [rig.texts(queue('in')), rig.texts(queue('out'))];

/** A rig whose broker is not open yet. */
function withFixture(name) {
  const [rig] = rigged();
  rig.store.close();
  for (const extension of ['db', 'db-wal']) {
    const fixture = path.join(import.meta.dirname, `../../fixtures/${name}.${extension}.gz`);
    const file = path.join(rig.folder, `store.${extension}`);
    if (existsSync(fixture)) writeFileSync(file, gunzipSync(readFileSync(fixture)));
    else rmSync(file, { force: true });
  }
  return rig;
}

test('a store of format 1 opens whole', () => {
  const rig = withFixture('store-format-1');
  rig.open();
  const { broker } = rig;

  expect(rig.texts(queue('orders'))).toEqual(['acknowledged by the branch', 'café 队列']);
  expect(rig.texts(queue('purged'))).toEqual([]);
  const [, order] = rig.messages({ kind: 'queue', destination: queue('orders') });
  expect(order).toMatchObject({ correlationId: 'c7', priority: 7, replyTo: queue('replies') });
  expect(decodeProperties(order).get('big')).toEqual({ type: 'long', value: 2n ** 63n - 1n });
  const [durable] = broker.inspect.durables();
  expect([durable.name, durable.selector, ...rig.messages(durable.backlog.id).map(textOf)]).toEqual([
    'prices',
    'big > 0',
    'price',
  ]);

  expect(broker.xa.recover()).toEqual([XID]);
  broker.xa.commit(XID, false, () => {});
  rig.advance(60_000);
  expect(rig.texts(queue('orders'))).toEqual(['café 队列', 'sent by the branch', 'scheduled']);
});

test("a publication's copies become one message, which stays until the last subscription has had it", () => {
  const rig = withFixture('store-format-1-published');
  rig.open();
  const PUBLISHED = ['one', 'same', 'same'];
  const received = (subscriptionName, retroactive = false) => {
    const consumer = rig.consume(client, topic('t'), { subscriptionName, retroactive });
    rig.settle();
    consumer.acknowledge();
    rig.settle();
    return consumer.received.map(({ text }) => text);
  };
  const client = rig.connect('app');
  expect([received('late', true), received('s0'), received('s1'), received('s2')]).toEqual(Array(4).fill(PUBLISHED));
  rig.restart();
  expect(rig.broker.inspect.durables().map(({ backlog }) => rig.messages(backlog.id))).toEqual([[], [], [], []]);
});

test.each([
  ['undecided', BEFORE],
  ['decided', AFTER],
])('a large commit that was %s at the kill is all or nothing', (name, expected) => {
  const rig = withFixture(`store-format-1-${name}`);
  rig.open();
  expect([rig.broker.inspect.transactions(), contents(rig)]).toEqual([[], expected]);
  rig.restart();
  expect(contents(rig)).toEqual(expected);
});

test.each([
  ['commit', AFTER],
  ['rollback', BEFORE],
])('a large prepared branch can still %s', (decision, expected) => {
  const rig = withFixture('store-format-1-prepared');
  rig.open();
  expect([rig.broker.xa.recover(), contents(rig)]).toEqual([[XID], BEFORE]);
  rig.broker.xa[decision](XID, false, () => {});
  rig.settle();
  rig.restart();
  expect([rig.broker.xa.recover(), contents(rig)]).toEqual([[], expected]);
});

test('a migration that the disk fails in each of its steps loses nothing', () => {
  const rig = withFixture('store-format-1-prepared');
  const { atomically } = Database.prototype;
  let stepsLeft = 0;
  const failing = vi.spyOn(Database.prototype, 'atomically').mockImplementation(function (write) {
    const full = Object.assign(new Error('database or disk is full'), { errcode: 13 });
    atomically.call(this, write, () => {
      if (stepsLeft-- === 0) throw full;
    });
  });
  onTestFinished(() => failing.mockRestore());
  let failures = 0;
  for (let opened = false; !opened; stepsLeft = 1) {
    try {
      rig.open();
      opened = true;
    } catch (error) {
      expect(error.message).toContain('the disk is full');
      failures++;
    }
  }
  failing.mockRestore();
  expect(failures).toBeGreaterThan(3);
  rig.broker.xa.commit(XID, false, () => {});
  expect(contents(rig)).toEqual(AFTER);
});
