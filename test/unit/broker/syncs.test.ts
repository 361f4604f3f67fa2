import { expect, test, vi } from 'vitest';
import { openStore } from '../../../src/broker/store/open.ts';
import { queue } from '../../../src/jms/destination.ts';
import { attachDebugger } from './attach-debugger.ts';
import { rigged } from './rig.ts';

const Q = queue('q');

test('an acknowledgement that nobody waits for shares the sync of the next send, or gets one soon', () => {
  const [rig, client] = rigged();
  const { consumer, received } = rig.consume(client, Q);
  const acknowledgeLast = () => {
    consumer.acknowledge([received.at(-1).key], undefined, () => {}, false);
    rig.settle();
  };
  rig.send(client, rig.message(Q, 'a'));
  const atomically = vi.spyOn(rig.store, 'atomically');
  acknowledgeLast();
  rig.send(client, rig.message(Q, 'b'));
  expect(atomically).toHaveBeenCalledTimes(1);
  acknowledgeLast();
  rig.advance(2);
  rig.restart();
  expect(rig.texts(Q)).toEqual([]);
});

test('a stop in good order stores the acknowledgements that wait', () => {
  const [rig, client] = rigged();
  const { consumer, received } = rig.consume(client, Q);
  rig.send(client, rig.message(Q, 'a'));
  consumer.acknowledge([received[0].key], undefined, () => {}, false);
  rig.broker.close();
  rig.restart();
  expect(rig.texts(Q)).toEqual([]);
});

test('a new queue is stored without a sync, and syncing is on again for its first message', () => {
  const [rig, client] = rigged();
  const { atomically, db } = rig.store;
  const levels = [];
  rig.store.atomically = (write) => {
    levels.push(db.number('PRAGMA synchronous'));
    atomically.call(rig.store, write);
  };
  rig.send(client, rig.message(Q, 'a'));
  expect(levels).toEqual([1, 2]);
  rig.restart();
  expect(rig.texts(Q)).toEqual(['a']);
});

test("the test kit's store stays unsynced when a queue is stored", () => {
  const [rig] = rigged();
  rig.store.close();
  const store = (rig.store = openStore(rig.folder, undefined, true));
  const levels = [];
  store.withoutSync(() => levels.push(store.db.number('PRAGMA synchronous')));
  store.atomically(() => levels.push(store.db.number('PRAGMA synchronous')));
  expect(levels).toEqual([0, 0]);
});

test.each(['send', 'delivery'])('a crash fault at a %s does not bring back what was acknowledged', async (on) => {
  const [rig, client] = rigged();
  const crashed = Promise.withResolvers();
  const { faults } = attachDebugger(rig, undefined, crashed.resolve).debug;
  const { consumer, received } = rig.consume(client, Q, { prefetch: 1 });
  for (const text of ['a', 'b']) rig.send(client, rig.message(Q, text));
  faults.add({ kind: 'crash', on, destination: null, clientId: null, once: true });
  consumer.acknowledge([received[0].key], undefined, () => {}, false);
  rig.settle();
  if (on === 'send') expect(() => rig.send(client, rig.message(Q, 'c'))).toThrow('The broker crashed.');
  await crashed.promise;
  rig.restart();
  expect(rig.texts(Q)).toEqual(['b']);
});

test('a non-persistent message does not overtake a persistent one that waits for its sync', () => {
  const [rig, client] = rigged();
  const modes = [false, true, false, false, true];
  for (const [n, persistent] of modes.entries())
    client.send(rig.message(Q, `${n}`, { persistent }), undefined, () => {});
  rig.settle();
  expect(rig.texts(Q)).toEqual(['0', '1', '2', '3', '4']);
});
