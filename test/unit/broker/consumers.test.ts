import { expect, test } from 'vitest';
import { classicPolicies } from '../../../src/broker/config/classic-policies.ts';
import { DEAD_LETTER_QUEUE, queue, topic } from '../../../src/jms/destination.ts';
import { string } from '../../../src/jms/values.ts';
import { rigged } from './rig.ts';

const Q = queue('q');
const texts = ({ received }) => received.map(({ text }) => text);

function filled(parts?) {
  const [rig, client] = rigged(parts);
  for (const text of ['a', 'b', 'c']) rig.send(client, rig.message(Q, text));
  return [rig, client];
}

test('credit in bytes may go below zero, and only new credit brings more', () => {
  const [rig, client] = filled();
  const reader = rig.consume(client, Q, { credit: { bytes: 150 } }, () => 100);
  rig.settle();
  reader.acknowledge();
  reader.consumer.addCredit(50);
  rig.settle();
  expect(texts(reader)).toEqual(['a', 'b']);
  reader.consumer.addCredit(1);
  rig.settle();
  expect(texts(reader)).toEqual(['a', 'b', 'c']);
});

test('a stopped consumer gets nothing until it is started', () => {
  const [rig, client] = filled();
  const reader = rig.consume(client, Q);
  reader.consumer.stop();
  rig.settle();
  expect(texts(reader)).toEqual([]);
  reader.consumer.start();
  rig.settle();
  expect(texts(reader)).toEqual(['a', 'b', 'c']);
});

test.each([
  ['client', ['a0'], []],
  ['broker', ['a0', 'a1', 'a2'], ['a']],
])('with redelivery by the %s, three rollbacks dispatch %j', (redelivery, dispatched, dead) => {
  const policyFor = (destination) => ({ ...classicPolicies({})(destination), maxDeliveries: 3 });
  const [rig, client] = rigged({ policyFor });
  const reader = rig.consume(client, Q, { redelivery });
  rig.send(client, rig.message(Q, 'a'));
  for (let round = 0; round < 3; round++) {
    const transaction = client.begin('TX:1');
    reader.consumer.acknowledge([reader.received[0].key], transaction, () => {});
    transaction.rollback();
    rig.settle();
  }
  expect(reader.received.map(({ text, redeliveries }) => text + redeliveries)).toEqual(dispatched);
  expect(rig.texts(DEAD_LETTER_QUEUE)).toEqual(dead);
});

test('recover dispatches all again, and counts a delivery for those that were seen', () => {
  const [rig, client] = filled();
  const { consumer, received } = rig.consume(client, Q, { redelivery: 'broker' });
  rig.settle();
  consumer.recover(received[0].key);
  rig.settle();
  expect(received.slice(3).map(({ text, redeliveries }) => text + redeliveries)).toEqual(['a1', 'b0', 'c0']);
});

test("a destination's policy decides where its dead letters go, and which", () => {
  const policyFor = (destination) => ({
    ...classicPolicies({})(destination),
    rejected: { to: queue('failed'), nonPersistent: true, nonDurable: true, timeToLiveMs: 0 },
  });
  const [rig, client] = rigged({ policyFor });
  const { consumer, received } = rig.consume(client, topic('t'));
  rig.send(client, rig.message(topic('t'), 'a', { persistent: false }));
  consumer.reject([received[0].key], 'no', () => {});
  expect(rig.texts(queue('failed'))).toEqual(['a']);
});

test('a selector that takes long lets the other consumers have their turn', () => {
  const [rig, client] = rigged();
  for (let n = 0; n < 20; n++) rig.send(client, rig.message(Q, 'x'));
  rig.send(client, rig.message(queue('other'), 'other'));
  rig.consume(client, Q, { selector: 'absent = 1' });
  const other = rig.consume(client, queue('other'));
  const { loadHead } = rig.store;
  let looks = 0;
  rig.store.loadHead = (...row) => ((rig.now += 20), looks++, loadHead.apply(rig.store, row));
  while (other.received.length === 0) rig.turns.shift()();
  expect(looks).toBeLessThanOrEqual(2);
});

test('a new retroactive durable subscription gets what the others still have, once each and in order', () => {
  const [rig, client] = rigged();
  const T = topic('t');
  const publish = (text, more = {}) => rig.send(client, rig.message(T, text, { type: text, ...more }));
  const offline = (name, selector) =>
    rig.broker.admin.createDurable({ clientId: 'x', name, topic: T, selector, noLocal: false });
  offline('some', "JMSType <> 'b'");
  publish('a');
  offline('all', null);
  publish('b');
  publish('left out');
  publish('not stored', { persistent: false });
  publish('c', { properties: { 'ActiveMQ.Retain': string('true') } });
  const settings = { subscriptionName: 'late', retroactive: true, selector: "JMSType <> 'left out'" };
  const late = rig.consume(client, T, settings);
  rig.settle();
  expect(texts(late)).toEqual(['a', 'b', 'c']);
  expect(rig.broker.inspect.destination(T).counters.enqueued).toBe(5);
});

test('events are plain values, which later changes leave as they were', () => {
  const [rig, client] = rigged();
  const events = [];
  rig.broker.listeners.add('all', (event) => events.push([event, structuredClone(event)]));
  const reader = rig.consume(client, Q);
  const transaction = client.begin('TX:1');
  rig.send(client, rig.message(Q, 'a'));
  rig.send(client, rig.message(Q, 'b'), transaction);
  reader.acknowledge(transaction);
  transaction.commit(() => {});
  rig.settle();
  reader.consumer.reject([reader.received[1].key], 'no', () => {});
  client.close('unknown');
  expect(events.map(([{ type }]) => type).join(' ')).toBe(
    'destination-added consumer-opened begun enqueued dispatched sent acknowledged-in-transaction removed enqueued ' +
      'committed dispatched destination-added undeliverable enqueued consumer-closed disconnected',
  );
  for (const [event, asEmitted] of events) expect(structuredClone(event)).toEqual(asEmitted);
});
