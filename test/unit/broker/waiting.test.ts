import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { queue, topic } from '../../../src/jms/destination.ts';
import { formatMessageId } from '../../../src/jms/message.ts';
import { long } from '../../../src/jms/values.ts';
import { attachDebugger } from './attach-debugger.ts';
import { Rig } from './rig.ts';

const Q = queue('q');
const source = { kind: 'queue', destination: Q } as const;
const like = (text: string) => expect.stringContaining(text);

function debugged(parts?) {
  const rig = new Rig(parts);
  onTestFinished(() => rig.dispose());
  const { debug } = attachDebugger(rig);
  const sender = rig.connect('sender');
  const scene = {
    rig,
    debug,
    sender,
    send(fields = {}, transaction?, to = Q) {
      const message = rig.message(to, 'x', { brokerInTime: rig.now, ...fields });
      rig.send(sender, message, transaction);
      return formatMessageId(message.id);
    },
    consume(name: string, settings = {}, { protocol = 'OpenWire', from = Q } = {}) {
      const transport = { protocol, address: 'test', congested: false, cut() {} };
      const login = { connectionId: `ID:${name}`, clientId: name, userName: null, faultTolerant: false };
      const client = rig.broker.connect(login, transport);
      const reader = rig.consume(client, from, settings);
      rig.settle();
      const finish = (place: number) => {
        reader.consumer.acknowledge([reader.received[place].key], undefined, () => {});
        rig.settle();
      };
      return { ...reader, client, transport, finish };
    },
    why: (messageId?: string, from = source) => debug.whyWaiting.answer({ source: from, messageId }),
    findingsAfter(seconds: number) {
      rig.advance(seconds * 1000);
      return debug.state().findings;
    },
  };
  return scene;
}

type Scene = ReturnType<typeof debugged>;

/** Each sets a scene, and returns the id of the message that waits for the reason. */
const SCENES: [reason: string, words: string, set: (scene: Scene) => string][] = [
  ['no-consumer', 'No consumer is reading queue://q', ({ send }) => send()],
  ['selector', "JMSType = 'a'", ({ send, consume }) => (consume('a', { selector: "JMSType = 'a'" }), send())],
  [
    'exclusive-consumer',
    'of standby gets nothing while a consumer of active',
    ({ send, consume }) => (consume('active', { exclusive: true, prefetch: 1 }), consume('standby'), send(), send()),
  ],
  [
    'message-group',
    '"g" belongs to a consumer of owner',
    ({ send, consume }) => (
      consume('owner', { prefetch: 1 }),
      send({ groupId: 'g' }),
      consume('b'),
      send({ groupId: 'g' })
    ),
  ],
  ['prefetch-full', 'prefetch of 1', ({ send, consume }) => (consume('a', { prefetch: 1 }), send(), send())],
  ['prefetch-full', 'its credit', ({ send, consume }) => (consume('a', { credit: { bytes: 0 } }), send())],
  ['no-pull', 'prefetch of 0', ({ send, consume }) => (consume('a', { prefetch: 0 }), send())],
  ['stopped', 'is stopped', ({ send, consume }) => (consume('a').consumer.stop(), send())],
  ['congested', 'socket', ({ send, consume }) => ((consume('a').transport.congested = true), send())],
  ['unacknowledged-limit', "broker's limit", ({ send, consume }) => (consume('a'), send(), send(), send(), send())],
  ['unacknowledged', 'not acknowledged', ({ send, consume }) => (consume('a'), send())],
  ['pause', 'paused', ({ send, consume, debug }) => (debug.pauses.set(Q, true), consume('a'), send())],
  [
    'breakpoint',
    'A breakpoint holds',
    ({ send, consume, debug }) => (
      debug.breakpoints.add({ destination: Q, selector: null }),
      consume('a'),
      send(),
      send()
    ),
  ],
  [
    'fault',
    'delays its delivery',
    ({ send, consume, debug }) => {
      debug.faults.add({ kind: 'delay', on: 'delivery', delayMs: 5000, once: false, destination: Q, clientId: null });
      consume('a');
      return send();
    },
  ],
  [
    'claimed',
    'JMS Workbench',
    ({ send, rig }) => {
      const id = send();
      rig.broker.admin.claim({ backlog: source, key: rig.broker.admin.lastKey() });
      return id;
    },
  ],
  [
    'uncommitted-acknowledgement',
    'transaction of a ',
    ({ send, consume }) => {
      const [reader, id] = [consume('a'), send()];
      reader.acknowledge(reader.client.begin('tx'));
      return id;
    },
  ],
];

test.each(SCENES)('a message and its queue wait for %s (%s)', (reason, words, set) => {
  const scene = debugged({ limits: { unacknowledged: 3 } });
  const messageId = set(scene);
  expect(scene.why(messageId)).toMatchObject({ reason, text: like(words), messageId });
  expect(scene.why()).toMatchObject({ reason, text: like(words) });
});

test('a queue tells of messages that have not reached it yet', () => {
  const { rig, why, send, sender, consume } = debugged();
  expect(why()).toMatchObject({ reason: 'gone', text: 'queue://q does not exist.' });
  consume('a');
  expect(why().reason).toBe('empty');
  send({ properties: { AMQ_SCHEDULED_DELAY: long(30_000n) } });
  rig.advance(10_000);
  expect(why()).toMatchObject({ reason: 'scheduled', text: like('due in 20 s') });
  send({}, sender.begin('tx'));
  expect(why()).toMatchObject({ reason: 'uncommitted-send', change: like('session.commit()') });
  expect(why('ID:none').reason).toBe('gone');
});

test('a durable subscription says that its subscriber is offline', () => {
  const { why, send, consume } = debugged();
  consume('a', { subscriptionName: 'news' }, { from: topic('t') }).client.close('none');
  const id = send({}, undefined, topic('t'));
  expect(why(id, { kind: 'durable', clientId: 'a', name: 'news' }).reason).toBe('offline-durable');
});

test("a message in another consumer's buffer names the idle one's priority, with advice for STOMP", () => {
  const { why, send, consume } = debugged();
  consume('high', { priority: 5 }, { protocol: 'STOMP' });
  consume('low');
  send();
  expect(why(send())).toMatchObject({
    reason: 'prefetched',
    change: like('activemq.prefetchSize:1'),
    details: [like('lower consumer priority (0 against 5)')],
  });
});

test('whenever dispatch has come to rest, a rule refuses every waiting message to every consumer', () => {
  const colour = fc.constantFrom('red', 'blue');
  const settings = fc.record({
    prefetch: fc.constantFrom(0, 1, 3),
    priority: fc.nat(1),
    exclusive: fc.constantFrom(false, false, true),
    selector: fc.option(
      colour.map((type) => `JMSType = '${type}'`),
      { freq: 2 },
    ),
  });
  const message = fc.record({ type: colour, groupId: fc.option(colour, { freq: 2 }), persistent: fc.constant(false) });
  let refusals = 0;
  const property = fc.property(
    fc.array(fc.oneof(settings, message, message, fc.nat(3)), { minLength: 15 }),
    (steps) => {
      const { rig, send, consume } = debugged();
      const readers = [];
      for (const step of steps) {
        if (typeof step === 'number') readers[step]?.acknowledge();
        else if ('type' in step) send(step);
        else readers.push(consume(`c${readers.length}`, step));
        rig.settle();
        for (const { key } of rig.broker.inspect.waiting(source)) {
          const { decisions } = rig.broker.inspect.dispatchState({ backlog: source, key });
          expect(decisions.filter(({ refusedBy }) => !refusedBy)).toEqual([]);
          refusals += decisions.length;
        }
      }
    },
  );
  fc.assert(property, { seed: 13, numRuns: 15 });
  expect(refusals).toBeGreaterThan(100);
});

describe.each([
  ['group', {}, { groupId: 'g' }, 'group "g" belongs to a consumer of busy'],
  ['exclusive consumer', { exclusive: true }, {}, 'a consumer of busy is the exclusive consumer'],
  ['higher priority', { priority: 1 }, {}, 'lower consumer priority'],
])('beside an idle consumer, a busy %s', (_, settings, fields, cause) => {
  test('is silent while it makes progress, and named once it stalls', () => {
    const { send, consume, findingsAfter } = debugged();
    const busy = consume('busy', settings);
    for (let n = 0; n < 10; n++) send(fields);
    consume('idle');
    for (let place = 0; place < 5; place++) {
      busy.finish(place);
      expect(findingsAfter(7)).toEqual([]);
    }
    const found = [{ kind: 'waits-beside-idle-consumer', happened: like(cause) }];
    expect(findingsAfter(5)).toMatchObject(found);
    busy.client.close('unknown', 'killed');
    expect(findingsAfter(5)).toMatchObject(found);
  });
});

test('an exclusive standby is silent, unless the active consumer will never take the message', () => {
  const { send, consume, findingsAfter } = debugged();
  const active = consume('active', { exclusive: true, selector: 'JMSType IS NULL' });
  consume('standby', { exclusive: true });
  for (let n = 0; n < 5; n++) send();
  active.finish(0);
  expect(findingsAfter(600)).toEqual([]);
  send({ type: 'other' });
  expect(findingsAfter(12)).toMatchObject([{ happened: expect.stringMatching(/exclusive consumer.*JMSType IS NULL/) }]);
});

test('selectors that share a queue are silent, until a message matches none', () => {
  const { send, consume, findingsAfter } = debugged();
  const readers = ['red', 'blue'].map((type) => consume(type, { selector: `JMSType = '${type}'`, prefetch: 3 }));
  for (const type of ['blue', 'red', 'red', 'red', 'red', 'red', 'red']) send({ type });
  for (const reader of readers) reader.finish(0);
  expect(findingsAfter(600)).toEqual([]);
  const messageId = send({ type: 'green' });
  expect(findingsAfter(12)).toMatchObject([{ kind: 'waits-beside-idle-consumer', messageId }]);
});

test('a batch that is not yet full starves nobody', () => {
  const { rig, send, consume, findingsAfter } = debugged();
  const batching = consume('batching');
  for (let n = 0; n < 5; n++) send();
  batching.acknowledge();
  rig.settle();
  for (let n = 0; n < 4; n++) send();
  consume('idle');
  expect(findingsAfter(600)).toEqual([]);
});

test('a STOMP client that answers messages and acknowledges none is told to send ACK', () => {
  const { rig, send, consume, findingsAfter } = debugged();
  const { client } = consume('worker', {}, { protocol: 'STOMP' });
  for (const correlationId of ['a', 'b']) {
    send({ correlationId, replyTo: queue('replies') });
    const reply = rig.message(queue('replies'), 'x', { correlationId, brokerInTime: rig.now });
    rig.send(client, {
      ...reply,
      id: { ...reply.id, producerId: { connectionId: 'ID:worker', sessionId: 1, value: 1 } },
    });
  }
  const found = [{ kind: 'never-acknowledges', change: 'Send an ACK frame for each message once it is handled.' }];
  expect(findingsAfter(12)).toMatchObject(found);
  client.close('unknown', 'killed');
  expect(findingsAfter(12)).toMatchObject(found);
});

test('a STOMP client that leaves without having sent ACK is named the second time', () => {
  const { send, consume, findingsAfter } = debugged();
  send();
  for (const name of ['first run', 'second run']) {
    const { client } = consume(name, {}, { protocol: 'STOMP' });
    expect(findingsAfter(2)).toEqual([]);
    client.close('unknown');
  }
  expect(findingsAfter(1)).toMatchObject([
    { kind: 'never-acknowledges', change: expect.stringMatching(/^Send an ACK/) },
  ]);
});

test("a client's note that it has received messages is noticed without any other change", () => {
  const { rig, send, consume, findingsAfter } = debugged();
  const { consumer, received } = consume('app');
  for (let n = 0; n < 4; n++) send();
  rig.advance(3000);
  consumer.markDelivered(received[3].key);
  expect(findingsAfter(13)).toMatchObject([{ kind: 'never-acknowledges', happened: like('at least 4') }]);
});

test.each([
  [false, 61],
  [true, 301],
])(
  'a listener that is slow inside a transaction, and has committed before (%s), is named after %i s',
  (before, seconds) => {
    const { rig, send, consume, findingsAfter } = debugged();
    const listener = consume('listener');
    if (before) {
      send();
      const first = listener.client.begin('TX:1');
      listener.acknowledge(first);
      first.commit(() => {});
    }
    send();
    listener.client.begin('TX:2');
    rig.settle();
    const idleAfter = (wait: number) => findingsAfter(wait).filter(({ kind }) => kind === 'idle-transaction').length;
    expect([idleAfter(0), idleAfter(seconds - 3), idleAfter(3)]).toEqual([0, 0, 1]);
  },
);

test('a review samples only so many queues as its time allows, and later ones reach the rest', () => {
  const { rig, debug, send, consume, findingsAfter } = debugged();
  for (let n = 0; n < 30; n++) {
    const from = queue(`q${n}`);
    consume(`c${n}`, { selector: 'JMSType IS NULL' }, { from });
    send({ type: 'unwanted' }, undefined, from);
  }
  const last = queue('q30');
  consume('holder', {}, { from: last });
  for (let n = 0; n < 3; n++) send({}, undefined, last);
  consume('starved', {}, { from: last });
  const { inspect } = rig.broker;
  const { dispatchState } = inspect;
  let samples = 0;
  inspect.dispatchState = (ref) => ((rig.now += 4), samples++, dispatchState(ref));
  debug.state();
  expect(samples).toBeLessThan(15);
  expect(findingsAfter(20).map(({ kind }) => kind)).toContain('prefetch-starvation');
});
