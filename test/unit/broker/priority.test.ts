import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { queue, topic } from '../../../src/jms/destination.ts';
import { int } from '../../../src/jms/values.ts';
import { dispatching, Rig, rigged } from './rig.ts';

const Q = queue('q');
const backlog = { kind: 'queue', destination: Q } as const;
const PRIORITIZED = { prioritized: ['consumer', 'browser', 'subscriber', 'durable subscriber'] };
const texts = ({ received }) => received.map(({ text }) => text);

function sendAll(rig, client, priorities: number[], to = Q, fields = {}) {
  for (const [place, priority] of priorities.entries()) {
    rig.send(client, rig.message(to, `${priority}.${place}`, { priority, persistent: true, ...fields }));
  }
}

function requeue({ consumer, received }) {
  consumer.recover('unknown');
  received.length = 0;
}

const priority = fc.constantFrom(0, 4, 4, 4, 7, 9);
const steps = fc.array(
  fc.oneof(
    {
      weight: 5,
      arbitrary: fc.record({
        do: fc.constant('send'),
        priority,
        persistent: fc.boolean(),
        count: fc.constantFrom(1, 1, 3, 140),
        expires: fc.constantFrom(false, false, false, true),
        transacted: fc.boolean(),
      }),
    },
    { weight: 5, arbitrary: fc.record({ do: fc.constant('take'), who: fc.nat(2), count: fc.constantFrom(1, 2, 150) }) },
    { weight: 2, arbitrary: fc.record({ do: fc.constantFrom('acknowledge', 'requeue'), who: fc.nat(2) }) },
    { weight: 2, arbitrary: fc.record({ do: fc.constant('edit'), place: fc.nat(), priority }) },
    {
      weight: 2,
      arbitrary: fc.record({ do: fc.constantFrom('restart', 'browse', 'purge', 'expire'), place: fc.nat() }),
    },
  ),
  { minLength: 8, maxLength: 25 },
);

test.for([
  { memoryBytes: 3000, selector: 'n = 0' },
  { memoryBytes: 1e9, selector: 'n = 0' },
  // Without a selector, a page must never hold anything up.
  { memoryBytes: 50_000, selector: null, pageSize: 2 },
])('readers of each order agree with a sorted list: %j', ({ memoryBytes, selector, pageSize }) => {
  const settings = [{}, { selector }, { prioritized: false }];
  const run = (script) => {
    const rig = new Rig({ limits: { memoryBytes }, ...dispatching({ ...PRIORITIZED, pageSize }) });
    try {
      let model: { text: string; priority: number; persistent: boolean; expires: boolean; n: number; heldBy? }[] = [];
      let client, readers;
      let sent = 0;
      const connect = () => {
        client = rig.connect();
        readers = settings.map((each) => rig.consume(client, Q, { prefetch: 0, ...each }));
      };
      const byPriority = () => model.toSorted((a, b) => b.priority - a.priority);
      const keyAt = (place) => [...rig.broker.inspect.messages(backlog)][place].key;
      connect();
      for (const step of script) {
        const reader = readers[step.who];
        const place = step.place % model.length;
        if (step.do === 'send') {
          const transaction = step.transacted ? client.begin(`TX:${sent}`) : undefined;
          for (let i = 0; i < step.count; i++) {
            const { priority, persistent, expires } = step;
            const [text, n, expiration] = [`${++sent}`, sent % 2, expires ? rig.now + 1000 : 0];
            const message = rig.message(Q, text, { priority, persistent, expiration, properties: { n: int(n) } });
            client.send(message, transaction, () => {});
            model.push({ text, priority, persistent, expires, n });
          }
          transaction?.commit(() => {});
        } else if (step.do === 'take') {
          const order = step.who === 2 ? model : byPriority();
          const expected = order
            .filter(({ heldBy, n }) => !heldBy && (step.who !== 1 || !selector || n === 0))
            .slice(0, step.count);
          const before = reader.received.length;
          for (let i = 0; i < step.count; i++) {
            reader.consumer.pull(0);
            rig.settle();
          }
          expect(texts(reader).slice(before)).toEqual(expected.map(({ text }) => text));
          for (const each of expected) each.heldBy = reader;
        } else if (step.do === 'acknowledge') {
          reader.acknowledge();
          model = model.filter(({ heldBy }) => heldBy !== reader);
        } else if (step.do === 'requeue') {
          requeue(reader);
          for (const each of model) if (each.heldBy === reader) each.heldBy = undefined;
        } else if (step.do === 'edit' && model[place] && !model[place].heldBy) {
          const refs = [{ backlog, key: keyAt(place) }];
          rig.broker.admin.claim(refs[0]);
          rig.broker.admin.edit(refs, { priority: (model[place].priority = step.priority) });
          rig.broker.admin.release(refs);
        } else if (step.do === 'purge' && model[place]) {
          rig.broker.admin.purge(backlog, keyAt(place));
          model = model.slice(place + 1);
        } else if (step.do === 'expire') {
          readers.forEach(requeue);
          rig.advance(31_000);
          model = model.filter(({ expires }) => !expires).map((each) => ({ ...each, heldBy: undefined }));
        } else if (step.do === 'browse') {
          const browser = rig.consume(client, Q, { browser: true, prefetch: 100_000 });
          rig.settle();
          expect(texts(browser)).toEqual(byPriority().map(({ text }) => text));
          browser.consumer.close('none', 'it is done');
        } else if (step.do === 'restart') {
          rig.restart();
          connect();
          model = model.filter(({ persistent }) => persistent).map((each) => ({ ...each, heldBy: undefined }));
        }
        rig.settle();
      }
      // The editor's list stays in the order of arrival.
      expect(rig.texts(Q)).toEqual(model.map(({ text }) => text));
    } finally {
      rig.dispose();
    }
  };
  fc.assert(fc.property(steps, run), { seed: 15, numRuns: 15 });
});

test('a deep queue of both delivery modes drains in order within the memory budget', () => {
  const [rig, client] = rigged({ limits: { memoryBytes: 200_000 }, ...dispatching(PRIORITIZED) });
  const sent = Array.from({ length: 10_000 }, (_, place) => ({ text: `${place}`, priority: (place * 7) % 10 }));
  for (const [place, { text, priority }] of sent.entries()) {
    client.send(rig.message(Q, text, { priority, persistent: place % 3 === 0 }), undefined, () => {});
  }
  const reader = rig.consume(client, Q, { prefetch: 10_000 });
  rig.settle();
  expect(rig.broker.inspect.backlog(backlog).inMemory.bytes).toBeLessThanOrEqual(200_000);
  expect(texts(reader)).toEqual(sent.toSorted((a, b) => b.priority - a.priority).map(({ text }) => text));
});

test('the policy can change between runs, with messages stored', () => {
  const [rig, client] = rigged();
  sendAll(rig, client, [1, 9, 4, 9]);
  for (const [policy, order] of [
    [PRIORITIZED, ['9.1', '9.3', '4.2', '1.0']],
    [{}, ['1.0', '9.1', '4.2', '9.3']],
  ]) {
    rig.parts = dispatching(policy);
    rig.restart();
    const reader = rig.consume(rig.connect(), Q);
    rig.settle();
    expect(texts(reader)).toEqual(order);
  }
});

test('messages of one priority are in no index, also after a mixed queue has been worked off', () => {
  const [rig, client] = rigged(dispatching(PRIORITIZED));
  sendAll(rig, client, [4, 9]);
  const reader = rig.consume(client, Q);
  rig.settle();
  reader.acknowledge();
  reader.consumer.close('none', 'it is done');
  sendAll(rig, client, [7, 7, 7]);
  sendAll(rig, client, [7, 2, 7], queue('mixed'));
  rig.store.close();
  const db = new DatabaseSync(
    path.join(
      rig.folder,
      readdirSync(rig.folder).find((name) => /\.(db|sqlite)$/.test(name))!,
    ),
  );
  const indexed = db.prepare('SELECT priority FROM entry WHERE in_index > 0 ORDER BY key').all();
  db.close();
  rig.open();
  expect(indexed.map((row) => row.priority)).toEqual([2, 7]);
});

test('a write that fails leaves the order of the stored messages intact', () => {
  const [rig, client] = rigged(dispatching(PRIORITIZED));
  sendAll(rig, client, [1]);
  const [{ key, head }] = rig.broker.inspect.messages(backlog);
  const { id } = rig.store.recover().backlogs.find(({ size }) => size > 0);
  const failing = () => {
    rig.store.remove(id, key, head.id.brokerSequence);
    rig.store.insert(id, key + 1, 0, { ...head, priority: 9 }, false);
    throw new Error('full');
  };
  expect(() => rig.store.atomically(failing)).toThrow('full');
  sendAll(rig, client, [9]);
  rig.restart();
  const reader = rig.consume(rig.connect(), Q);
  rig.settle();
  expect(texts(reader)).toEqual(['9.0', '1.0']);
});

test('a priority outside the range counts as the nearest', () => {
  const [rig, client] = rigged(dispatching(PRIORITIZED));
  sendAll(rig, client, [-3, 0, 9, 100]);
  const reader = rig.consume(client, Q);
  rig.settle();
  expect(texts(reader)).toEqual(['9.2', '100.3', '-3.0', '0.1']);
});

test('when a group ends, its earlier messages of lower priority pass to another consumer', () => {
  const [rig, client] = rigged(dispatching(PRIORITIZED));
  const owner = rig.consume(client, Q, { prefetch: 0 });
  const take = () => (owner.consumer.pull(0), rig.settle());
  sendAll(rig, client, [5], Q, { groupId: 'g' });
  take();
  const other = rig.consume(client, Q);
  sendAll(rig, client, [1], Q, { groupId: 'g' });
  sendAll(rig, client, [9], Q, { groupId: 'g', groupSequence: -1 });
  expect(texts(other)).toEqual([]);
  take();
  expect([texts(owner), texts(other)]).toEqual([['5.0', '9.0'], ['1.0']]);
});

test('a durable subscriber that closes has seen only what came before its last message', () => {
  const [rig, client] = rigged(dispatching(PRIORITIZED));
  const subscribe = () => rig.consume(client, topic('t'), { subscriptionName: 's' });
  subscribe().consumer.close('none', 'it left');
  sendAll(rig, client, [1, 2, 9], topic('t'));
  const first = subscribe();
  rig.settle();
  first.consumer.close(first.received[0].key, 'it left');
  const second = subscribe();
  rig.settle();
  expect(second.received.map(({ text, redeliveries }) => `${text} ${redeliveries}`)).toEqual([
    '9.2 1',
    '2.1 0',
    '1.0 0',
  ]);
});
