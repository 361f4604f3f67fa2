import { describe, expect, test } from 'vitest';
import { acknowledge, noteTaken } from '../../../src/broker/core/acknowledgements.ts';
import { isBundle, singlesOf } from '../../../src/broker/core/bundles.ts';
import { disconnect } from '../../../src/broker/core/clients.ts';
import { closeConsumer } from '../../../src/broker/core/consumers.ts';
import { deleteDestination, findDestination, purge } from '../../../src/broker/core/destinations.ts';
import { send } from '../../../src/broker/core/producers.ts';
import { begin, commit } from '../../../src/broker/core/transactions.ts';
import { branchId, commitBranch, prepare, preparedBranches } from '../../../src/broker/core/xa.ts';
import { rollBackFromOutside } from '../../../src/broker/debug/transactions.ts';
import { queue } from '../../../src/jms/destination.ts';
import { rigged, TINY_PORTIONS } from './rig.ts';

const [IN, OUT, OTHER] = [queue('in'), queue('out'), queue('other')];
const XID = { formatId: 1, globalId: 'aa', branchQualifier: '' };
const numbered = (prefix, count = 9) => Array.from({ length: count }, (_, n) => `${prefix}${n}`);
const BEFORE = [numbered('in'), []];
const AFTER = [[], numbered('out')];
const contents = (rig) => [rig.texts(IN), rig.texts(OUT)];

/** A consumer whose application takes all that it is sent, and acknowledges nothing. */
function takeAll(rig, client, prefetch) {
  const reader = rig.consume(client, IN, { prefetch });
  for (let count = -1; count < reader.received.length; rig.settle()) {
    count = reader.received.length;
    if (count > 0) noteTaken(rig.broker, reader.consumer.deliveries.get(reader.received.at(-1).key));
  }
  return reader;
}

/** A transaction that has received all of one queue and sent as much to another. `answers` gets what its client hears. */
function moving(xid) {
  const [rig, client] = rigged({ portions: TINY_PORTIONS, memoryBudget: 20_000 });
  for (const text of numbered('in')) rig.send(client, rig.message(IN, text));
  const transaction = begin(rig.broker, client, xid ? branchId(xid) : 'TX:1', xid);
  acknowledge(rig.broker, takeAll(rig, client, 1).consumer.deliveries.all(), transaction, () => {});
  for (const text of numbered('out')) rig.send(client, rig.message(OUT, text), transaction);
  const answers = [];
  return { rig, client, transaction, answers, hear: (answer) => answers.push(answer?.message ?? answer ?? 'done') };
}

/** Starts the work anew for each number of turns that it can be interrupted after. Returns the outcomes, without repeats. */
function afterEachTurn(start, interrupt) {
  const outcomes = [];
  for (let turns = 0, finished = false; !finished; turns++) {
    const scene = start();
    for (let turn = 0; turn < turns; turn++) scene.rig.turns.shift()?.();
    finished = scene.answers.length > 0;
    const outcome = interrupt(scene);
    if (JSON.stringify(outcome) !== JSON.stringify(outcomes.at(-1))) outcomes.push(outcome);
  }
  return outcomes;
}

function committing() {
  const scene = moving();
  commit(scene.rig.broker, scene.transaction, scene.hear);
  return scene;
}

function restarted({ rig }) {
  rig.restart();
  const atOnce = contents(rig);
  rig.settle();
  rig.restart();
  expect(contents(rig)).toEqual(atOnce);
  expect(rig.store.recover().backlogs.filter(({ definition }) => /draft|commit/.test(definition.kind))).toEqual([]);
  return atOnce;
}

describe('a commit in slices', () => {
  test('is all or nothing, wherever a crash cuts it', () => {
    expect(afterEachTurn(committing, restarted)).toEqual([BEFORE, AFTER]);
  });

  test('lets other clients send meanwhile', () => {
    const { rig, answers, hear } = committing();
    for (let turn = 0; turn < 3; turn++) rig.turns.shift()();
    send(rig.broker, rig.connect(), rig.message(OTHER, 'other'), undefined, () => hear('sent'));
    rig.settle();
    expect([answers, contents(rig)]).toEqual([['sent', 'done'], AFTER]);
    expect(findDestination(rig.broker, OUT).counters).toMatchObject({ enqueued: 9, uncommitted: 0 });
  });

  test.each([
    ['its client goes', ({ rig, client }) => disconnect(rig.broker, client, 'unknown', 'lost'), AFTER],
    [
      'the debugger rolls back',
      ({ rig }) => expect(() => rollBackFromOutside(rig.broker, 'TX:1')).toThrow('ended'),
      AFTER,
    ],
    ['its queue is purged', ({ rig }) => purge(rig.broker, findDestination(rig.broker, OUT).backlog), [[], []]],
    ['its queue is deleted', ({ rig }) => deleteDestination(rig.broker, OUT), [[], []]],
  ])('is finished first if %s', (_, interrupt, expected) => {
    const outcomes = afterEachTurn(committing, (scene) => {
      interrupt(scene);
      const atOnce = [[...scene.answers], contents(scene.rig)];
      scene.rig.settle();
      return [...atOnce, contents(scene.rig)];
    });
    expect(outcomes).toEqual([[['done'], expected, expected]]);
  });

  test('is rolled back if the disk has room for one copy of its sends, but not for all', () => {
    const { rig, client, transaction, answers, hear } = moving();
    rig.send(client, rig.message(queue('out,other,third'), 'x'.repeat(10_000)), transaction);
    const asked = [];
    rig.store.checkFreeSpace = (bytes) => {
      asked.push(bytes);
      Object.getPrototypeOf(rig.store).checkFreeSpace.call(rig.store, 2 ** 60);
    };
    commit(rig.broker, transaction, hear);
    rig.settle();
    expect(answers).toEqual([expect.stringMatching(/^The transaction was rolled back. The disk of .* MiB free/)]);
    expect([asked.map((bytes) => Math.floor(bytes / 10_000)), restarted({ rig })]).toEqual([[2], BEFORE]);
  });

  test('is rolled back if the disk fails before it is decided, and waits for the disk after', () => {
    const outcomes = afterEachTurn(committing, (scene) => {
      const { rig, answers } = scene;
      rig.store.atomically = () => {
        throw new Error('The disk is full.');
      };
      rig.advance(5000);
      const meanwhile = [...answers];
      delete rig.store.atomically;
      rig.advance(1000);
      expect(answers).toHaveLength(1);
      return [meanwhile, contents(rig), restarted(scene)];
    });
    expect(outcomes).toEqual([
      [['The transaction was rolled back. The disk is full.'], BEFORE, BEFORE],
      [[], AFTER, AFTER],
      [['done'], AFTER, AFTER],
    ]);
  });
});

describe('an XA branch in slices', () => {
  const recovered = (scene) => {
    const { rig } = scene;
    const found = [restarted(scene), preparedBranches(rig.broker).length];
    if (found[1] > 0) commitBranch(rig.broker, XID, false, () => {});
    rig.settle();
    return [...found, contents(rig)];
  };

  const preparing = () => {
    const scene = moving(XID);
    prepare(scene.rig.broker, XID, scene.hear);
    return scene;
  };

  test('is found by a recovery that comes while it is being prepared', () => {
    expect(afterEachTurn(preparing, ({ rig }) => preparedBranches(rig.broker))).toEqual([[XID]]);
  });

  test('has its acknowledgements in bundles after a restart too', () => {
    const { rig } = preparing();
    rig.settle();
    rig.restart();
    const { acks, acknowledged } = rig.broker.transactions.get(branchId(XID));
    expect([acknowledged, acks.size]).toEqual([9, 5]);
  });

  test('is prepared whole or not at all', () => {
    expect(afterEachTurn(preparing, recovered)).toEqual([
      [BEFORE, 0, BEFORE],
      [BEFORE, 1, AFTER],
    ]);
  });

  const committingBranch = () => {
    const scene = moving(XID);
    prepare(scene.rig.broker, XID, () => {});
    scene.rig.settle();
    commitBranch(scene.rig.broker, XID, false, scene.hear);
    return scene;
  };

  test('is still prepared or wholly committed after a crash', () => {
    expect(afterEachTurn(committingBranch, recovered)).toEqual([
      [BEFORE, 1, AFTER],
      [AFTER, 0, AFTER],
    ]);
  });

  test('is committed once, however soon its manager asks again', () => {
    const outcomes = afterEachTurn(committingBranch, ({ rig }) => {
      expect(() => commitBranch(rig.broker, XID, false, () => {})).toThrow('xaErrorCode:-4');
      rig.settle();
      return contents(rig);
    });
    expect(outcomes).toEqual([AFTER]);
  });
});

describe('a consumer that has taken 10,000 messages', () => {
  function holding() {
    const [rig, client] = rigged();
    const sent = numbered('m', 10_000).map((text, n) => {
      const producerId = { connectionId: `ID:producer-${n % 3}`, sessionId: 1, value: 1 };
      const id = { producerId, sequence: 2 ** 40 + n, brokerSequence: 0, text: null };
      return rig.message(IN, text, { id, persistent: n % 2 === 0 });
    });
    for (const message of sent) send(rig.broker, client, message, undefined, () => {});
    rig.settle();
    return { rig, client, sent, ...takeAll(rig, client, 100) };
  }

  test('keeps most of them in bundles, which lose nothing', () => {
    const { sent, consumer, received, rig } = holding();
    const all = consumer.deliveries.all();
    expect(all.filter((delivery) => !isBundle(delivery)).length).toBeLessThan(4200);
    expect(all.flatMap(singlesOf).map(({ key, messageId, stored }) => [key, messageId, stored])).toEqual(
      sent.map(({ id, persistent }, n) => [received[n].key, id, persistent]),
    );
    const { held } = findDestination(rig.broker, IN).backlog;
    expect(received.filter(({ key }) => held.get(key)?.consumer !== consumer)).toEqual([]);
    expect(consumer.deliveries.withId(`ID:producer-1:1:1:${2 ** 40 + 100}`).key).toBe(received[100].key);
  });

  test('acknowledges them for good in one go', () => {
    const { rig, consumer } = holding();
    const answers = [];
    acknowledge(rig.broker, consumer.deliveries.all(), undefined, (error) => answers.push(error));
    expect([answers, findDestination(rig.broker, IN).counters]).toMatchObject([
      [undefined],
      { dequeued: 10_000, held: 0 },
    ]);
    rig.restart();
    expect(rig.texts(IN)).toEqual([]);
  });

  test('gives them back in order, as redelivered up to the last that it saw', () => {
    const { rig, client, consumer, received } = holding();
    closeConsumer(rig.broker, consumer, received[1500].key, 'closed');
    const again = takeAll(rig, client, 1000).received.map(({ text, redeliveries }) => [text, redeliveries]);
    expect(again).toEqual(received.map(({ text }, n) => [text, n <= 1500 ? 1 : 0]));
  });
});
