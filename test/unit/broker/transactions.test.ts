import { describe, expect, test } from 'vitest';
import { branchId } from '../../../src/broker/core/index.ts';
import { queue, topic } from '../../../src/jms/destination.ts';
import { MiB } from '../../../src/jms/limits.ts';
import { rigged } from './rig.ts';

const [IN, OUT] = [queue('in'), queue('out')];
const XID = { formatId: 1, globalId: 'aa', branchQualifier: '' };
const numbered = (prefix, count = 40) => Array.from({ length: count }, (_, n) => `${prefix}${n}`);
const BEFORE = [numbered('in'), []];
const AFTER = [[], numbered('out')];
const contents = (rig) => [rig.texts(IN), rig.texts(OUT)];

/** A transaction, larger than memory, that has received all of one queue and sent as much to another. */
function moving(xid?, limits = {}) {
  const [rig, client] = rigged({ limits: { memoryBytes: 20_000, ...limits } });
  for (const text of numbered('in')) rig.send(client, rig.message(IN, text));
  const transaction = client.begin(xid ? branchId(xid) : 'TX:1', xid);
  const reader = rig.consume(client, IN);
  rig.settle();
  reader.acknowledge(transaction);
  for (const text of numbered('out')) rig.send(client, rig.message(OUT, text), transaction);
  const answers = [];
  return { rig, client, transaction, answers, hear: (answer) => answers.push(answer?.message ?? answer ?? 'done') };
}

describe('a commit', () => {
  test('takes effect in one write and one turn', () => {
    const { rig, transaction, answers, hear } = moving();
    const writes = [];
    const { atomically } = rig.store;
    rig.store.atomically = (write) => writes.push(atomically.call(rig.store, write));
    transaction.commit(hear);
    rig.turns.shift()();
    expect([answers, writes.length]).toEqual([['done'], 1]);
    expect(rig.broker.inspect.destination(OUT).counters).toMatchObject({ enqueued: 40, uncommitted: 0 });
    rig.restart();
    expect(contents(rig)).toEqual(AFTER);
  });

  test.each([0, 1, 20, 39])('shows nothing if the disk fails after %i of its messages', (count) => {
    const { rig, transaction, answers, hear } = moving();
    const { insert } = rig.store;
    rig.store.insert = (...row) => {
      if (count-- <= 0) throw new Error('disk I/O error');
      insert.apply(rig.store, row);
    };
    transaction.commit(hear);
    rig.advance(5000);
    expect([answers, contents(rig)]).toEqual([
      [expect.stringMatching(/^The transaction was rolled back.*I\/O/)],
      BEFORE,
    ]);
    rig.restart();
    expect(contents(rig)).toEqual(BEFORE);
  });

  test.each([
    ['its client goes', ({ client }) => client.close('unknown', 'lost'), AFTER],
    [
      'the debugger rolls back',
      ({ rig }) => expect(() => rig.broker.admin.rollBack('TX:1', 'x')).toThrow('ended'),
      AFTER,
    ],
    ['its queue is purged', ({ rig }) => rig.broker.admin.purge({ kind: 'queue', destination: OUT }), [[], []]],
    ['its queue is deleted', ({ rig }) => rig.broker.admin.deleteDestination(OUT), [[], []]],
  ])('is finished first if %s', (_, interrupt, expected) => {
    const scene = moving();
    scene.transaction.commit(scene.hear);
    interrupt(scene);
    expect([scene.answers, contents(scene.rig)]).toEqual([['done'], expected]);
  });
});

describe('an XA branch larger than memory', () => {
  test('is found by a recovery that comes while it is being prepared, and is committed once after a restart', () => {
    const { rig, hear } = moving(XID);
    rig.broker.xa.prepare(XID, hear);
    expect(rig.broker.xa.recover()).toEqual([XID]);
    rig.restart();
    expect([rig.broker.xa.recover(), contents(rig)]).toEqual([[XID], BEFORE]);
    rig.broker.xa.commit(XID, false, hear);
    expect(() => rig.broker.xa.commit(XID, false, hear)).toThrow('xaErrorCode:-4');
    expect(contents(rig)).toEqual(AFTER);
    rig.restart();
    expect([rig.broker.xa.recover(), contents(rig)]).toEqual([[], AFTER]);
  });
});

describe('the limits', () => {
  test('allow a transaction that reaches them', () => {
    const { rig, transaction, hear } = moving(undefined, { transactionMessages: 40, unacknowledged: 40 });
    transaction.commit(hear);
    expect(contents(rig)).toEqual(AFTER);
  });

  test.each([
    [{ transactionMessages: 40 }, 'x', 'send 40 messages at most'],
    [{ transactionBytes: MiB }, 'x'.repeat(MiB), 'send 1 MiB at most'],
  ])('refuse the send that passes %j, and its transaction fails whole', (limits, text, limit) => {
    const { rig, client, transaction, answers, hear } = moving(undefined, limits);
    expect(() => rig.send(client, rig.message(OUT, text), transaction)).toThrow(limit);
    expect(rig.broker.inspect.destination(OUT).counters.uncommitted).toBe(0);
    transaction.commit(hear);
    expect([answers, contents(rig)]).toEqual([[expect.stringContaining(limit)], BEFORE]);
  });

  test("refuse acknowledgements past the transaction's limit", () => {
    const { rig, client, transaction } = moving(undefined, { transactionMessages: 40 });
    const other = rig.consume(client, queue('other'));
    rig.send(client, rig.message(queue('other'), 'one more'));
    expect(() => other.acknowledge(transaction)).toThrow('acknowledge 40 messages at most');
  });

  test('stop dispatch to a consumer with too many unacknowledged messages, until its transaction commits', () => {
    const [rig, client] = rigged({ limits: { unacknowledged: 30 } });
    for (const text of numbered('in')) rig.send(client, rig.message(IN, text));
    const reader = rig.consume(client, IN);
    const transaction = client.begin('TX:1');
    rig.settle();
    reader.acknowledge(transaction);
    rig.settle();
    expect(reader.received).toHaveLength(30);
    transaction.commit(() => {});
    rig.settle();
    expect(reader.received.map(({ text }) => text)).toEqual(numbered('in'));
  });
});

test('a consumer that closes requeues 10,000 in order, as redelivered up to the last that it saw', () => {
  const [rig, client] = rigged();
  for (const text of numbered('m', 10_000)) client.send(rig.message(IN, text), undefined, () => {});
  const { consumer, received } = rig.consume(client, IN, { prefetch: 10_000 });
  rig.settle();
  consumer.close(received[1500].key, 'closed');
  const again = rig.consume(client, IN, { prefetch: 10_000 }).received;
  rig.settle();
  expect(again.map(({ text, redeliveries }) => [text, redeliveries])).toEqual(
    numbered('m', 10_000).map((text, n) => [text, n <= 1500 ? 1 : 0]),
  );
});

test.each([
  ['commit', undefined],
  ['prepare', XID],
])('a %s is refused past the limit on copies, which counts only what selectors take', (_, xid) => {
  const [rig, client] = rigged({ limits: { transactionCopies: 30 } });
  const T = topic('t');
  const readers = ['a', 'b', 'b', 'b'].map((type) => rig.consume(client, T, { selector: `JMSType = '${type}'` }));
  const publish = (types) => {
    const transaction = client.begin(xid ? branchId(xid) : 'TX:1', xid);
    for (const type of types) rig.send(client, rig.message(T, type, { type }), transaction);
    let answer;
    if (xid) rig.broker.xa.prepare(xid, (vote) => (answer = vote));
    else transaction.commit((error) => (answer = error ?? 'ok'));
    rig.settle();
    if (xid && answer === 'ok') rig.broker.xa.commit(xid, false, () => {});
    rig.settle();
    return [answer.message ?? answer, readers.map(({ received }) => received.map(({ text }) => text).join(''))];
  };
  expect(publish('b'.repeat(11))).toEqual([expect.stringContaining('can put 30 messages in queues'), ['', '', '', '']]);
  expect(publish('aab'.repeat(6))).toEqual(['ok', ['a'.repeat(12), ...Array(3).fill('b'.repeat(6))]]);
});
