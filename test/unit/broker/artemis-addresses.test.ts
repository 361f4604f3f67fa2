import { describe, expect, test } from 'vitest';
import { ARTEMIS_DEFAULTS } from '../../../src/broker/config/artemis-policies.ts';
import { startOverview } from '../../../src/broker/services/overview.ts';
import { matchesAddress, queue, topic } from '../../../src/jms/destination.ts';
import { formatMessageId } from '../../../src/jms/message.ts';
import { compileSelector } from '../../../src/jms/selector/index.ts';
import { int, string } from '../../../src/jms/values.ts';
import { ArtemisRig, configured, subscription, textsOf, valuesOf } from './artemis-rig.ts';
import { attachDebugger } from './attach-debugger.ts';
import { textOf } from './rig.ts';

const [Q, A, B, DLQ, T] = [queue('q'), queue('a'), queue('b'), queue('DLQ'), topic('t')];
const numbered = (n) => ({ properties: { n: int(n) } });

function started(parts?) {
  const rig = new ArtemisRig(parts);
  return [rig, rig.connectCore()];
}

describe('shared subscriptions', () => {
  test('consumers of several connections take turns, and a group stays with one', () => {
    const [rig, client] = started();
    const consumers = [client, rig.connectCore()].map((each) => rig.join(each, subscription(T, 's')));
    for (const text of 'ab') rig.sendCore(client, T, text);
    for (const text of 'cde') rig.sendCore(client, T, text, { groupId: 'g' });
    expect(consumers.map((each) => textsOf(each).join(''))).toEqual(['acde', 'b']);
  });

  test('a durable one survives a restart with its backlog and its exact selector, and is in the overview', () => {
    const [rig, client] = started();
    const definition = subscription(T, 's', { selector: ' n > 1 ' });
    client.subscribe(definition);
    for (const n of [1, 2]) rig.sendCore(client, T, String(n), numbered(n));
    rig.restart();
    expect(rig.broker.find.subscription(definition)).toEqual({ ...definition, consumers: 0, messages: 1 });
    expect(textsOf(rig.join(rig.connectCore('app'), definition))).toEqual(['2']);
    const { durables, clients } = startOverview(rig.broker)();
    expect(durables).toMatchObject([{ clientId: '', name: 's', backlog: 1, shared: { durable: true, consumers: 1 } }]);
    expect(clients[0].consumers).toMatchObject([{ subscriptionName: 's', subscriptionClientId: '' }]);
  });

  test('one that is not durable hands on what a consumer held, and ends with the last', () => {
    const [rig, client] = started();
    const definition = subscription(T, 's', { durable: false });
    client.subscribe(subscription(T, 's'));
    const first = rig.join(client, definition);
    rig.sendCore(client, T, 'a');
    const second = rig.join(rig.connectCore(), definition);
    client.close('none');
    rig.settle();
    expect([first, second].map(textsOf)).toEqual([['a'], ['a']]);
    second.consumer.close('none', 'test');
    expect(rig.broker.inspect.durables()).toMatchObject([{ name: 's', backlog: { size: 1 } }]);
  });

  test('one that is not durable and never had a consumer ends with its connection', () => {
    const [rig, client] = started();
    client.subscribe(subscription(T, 's', { durable: false }));
    client.close('none');
    expect(rig.broker.inspect.durables()).toEqual([]);
  });

  test('what would lose or steal a backlog is refused', () => {
    const [rig, client] = started();
    const unshared = subscription(T, 's', { clientId: 'app', shared: false });
    rig.join(client, unshared);
    expect(() => rig.join(client, unshared)).toThrow('in use');
    expect(() => client.unsubscribe(unshared)).toThrow('in use');
    expect(() => client.subscribe({ ...unshared, selector: 'n = 1' })).toThrow('already exists');
    expect(() => client.subscribe(subscription(T, 'bad', { selector: 'n =' }))).toThrow();
    rig.restart();
    expect(rig.broker.inspect.durables()).toMatchObject([{ name: 's' }]);
  });

  test("a consumer's own selector leaves the rest to the others", () => {
    const [rig, client] = started();
    const definition = subscription(T, 's');
    const odd = rig.join(client, definition, { selector: 'n = 1' });
    for (const n of [2, 1]) rig.sendCore(client, T, String(n), numbered(n));
    expect([odd, rig.join(client, definition)].map(textsOf)).toEqual([['1'], ['2']]);
  });

  test('noLocal leaves out every connection with the client id', () => {
    const rig = new ArtemisRig();
    const definition = subscription(T, 's', { clientId: 'app', shared: false, noLocal: true });
    rig.connectCore('app').subscribe(definition);
    rig.restart();
    for (const client of [rig.connectCore('app'), rig.connectCore('other')]) {
      const message = rig.coreMessage(T, client.info.clientId);
      const producerId = { ...message.id.producerId, connectionId: client.info.connectionId };
      rig.send(client, { ...message, id: { ...message.id, producerId } });
    }
    expect(rig.messages({ kind: 'durable', clientId: 'app', name: 's' }).map(textOf)).toEqual(['other']);
  });

  test('a send to one subscription reaches only that one, also in a transaction', () => {
    const [rig, client] = started();
    const [one, other] = [subscription(T, 'one'), subscription(T, 'other')];
    const consumers = [rig.join(client, one), rig.join(client, other)];
    const transaction = client.begin('TX:1');
    client.send(rig.coreMessage(T, 'a'), undefined, () => {}, one);
    client.send(rig.coreMessage(T, 'b'), transaction, () => {}, other);
    client.send(rig.coreMessage(T, 'c'), transaction, () => {});
    rig.commit(transaction);
    expect(consumers.map(textsOf)).toEqual([
      ['a', 'c'],
      ['b', 'c'],
    ]);
    expect(valuesOf(consumers[0].received[0].message)).toEqual({});
    expect(() => client.send(rig.coreMessage(T, 'd'), undefined, () => {}, subscription(T, 'none'))).toThrow('"none"');
  });

  test("a configuration's subscription keeps its messages when its selector changes", () => {
    const [rig, client] = started();
    rig.broker.admin.declareSubscription(subscription(T, 's'));
    rig.sendCore(client, T, '1', numbered(1));
    rig.restart();
    rig.broker.admin.declareSubscription(subscription(T, 's', { selector: 'n = 3' }));
    for (const n of [2, 3]) rig.sendCore(rig.connectCore(), T, String(n), numbered(n));
    expect(rig.messages({ kind: 'durable', clientId: '', name: 's' }).map(textOf)).toEqual(['1', '3']);
  });

  test('a purge and a reset empty them, and the debugger says why their messages wait', () => {
    const [rig, client] = started();
    const { debug } = attachDebugger(rig);
    rig.join(client, subscription(T, 's', { durable: false })).consumer.stop();
    client.subscribe(subscription(T, 's'));
    rig.sendCore(client, T, 'a');
    const [shared, durable] = rig.broker.inspect.durables().map(({ backlog }) => backlog.id);
    expect([shared, durable].map((source) => debug.whyWaiting.answer({ source }).reason)).toEqual([
      'stopped',
      'offline-durable',
    ]);
    expect(rig.broker.admin.purge(shared)).toBe(1);
    rig.sendCore(client, T, 'b');
    expect(rig.broker.admin.forTests.deleteAll()).toBe(3);
  });
});

describe('queues at an address', () => {
  test('take turns at what their selectors let in, and the address does not become a queue', () => {
    const [rig, first] = started();
    first.createDestination(A, { address: 'q' });
    first.createDestination(B, { address: 'q', selector: 'n < 3' });
    rig.restart();
    const client = rig.connectCore();
    client.session(1).createProducer('producer', Q);
    const transaction = client.begin('TX:1');
    for (const n of [1, 2, 3, 4]) rig.sendCore(client, Q, String(n), numbered(n), transaction);
    rig.commit(transaction);
    expect([rig.texts(A), rig.texts(B)]).toEqual([['1', '3', '4'], ['2']]);
    expect([rig.broker.find.destination(Q), rig.broker.find.queuesAt('q')]).toEqual([undefined, ['a', 'b']]);
  });

  test('a queue without a consumer gets nothing while another has one', () => {
    const [rig, client] = started();
    for (const each of [Q, A]) client.createDestination(each, { address: 'q' });
    const consumer = rig.consumeCore(client, A);
    for (const text of 'ab') rig.sendCore(client, Q, text);
    expect(textsOf(consumer)).toEqual(['a', 'b']);
  });

  test('a breakpoint on a queue holds what was sent to its address', () => {
    const [rig, client] = started();
    const { debug } = attachDebugger(rig);
    client.createDestination(A, { address: 'q' });
    debug.breakpoints.add({ destination: A, selector: null });
    const consumer = rig.consumeCore(client, A);
    rig.sendCore(client, Q, 'held');
    expect([debug.breakpoints.held().length, textsOf(consumer)]).toEqual([1, []]);
  });

  test('a message that none selects is dropped with an explanation, unless a user moves it', () => {
    const [rig, client] = started();
    client.createDestination(A, { address: 'q', selector: 'n = 1' });
    const explanations = [];
    rig.broker.listeners.add(['enqueued'], ({ routing }) => explanations.push(routing?.explanation));
    rig.sendCore(client, Q, 'dropped');
    expect([rig.texts(A), explanations]).toEqual([[], [expect.stringContaining('selector of none')]]);

    rig.sendCore(client, B, 'moved');
    const ref = { backlog: { kind: 'queue', destination: B }, key: rig.broker.admin.lastKey() };
    const moveTo = (destination) =>
      rig.broker.admin.remove([ref], () => ({ message: { ...rig.inQueue(B)[0], destination } }));
    rig.broker.admin.claim(ref);
    expect(() => moveTo(Q)).toThrow('would reach no queue');
    moveTo(A);
    expect(rig.texts(A)).toEqual(['moved']);
  });

  test('a dead letter names the address and the queue', () => {
    const [rig, client] = started();
    client.createDestination(A, { address: 'q' });
    rig.sendCore(client, Q, 'by address');
    rig.sendCore(client, A, 'by name');
    rig.fail(rig.consumeCore(client, A), 10);
    const origin = { _AMQ_ORIG_ADDRESS: 'q', _AMQ_ORIG_QUEUE: 'a' };
    expect(rig.inQueue(DLQ).map(valuesOf)).toMatchObject([origin, origin]);
  });
});

describe('wildcards', () => {
  test.each([
    ['a.#', 'a a.b a.b.c', 'b ab'],
    ['a.*', 'a.b', 'a a.b.c'],
    ['a.#.z', 'a.z a.b.z a.z.b.z', 'a.b a.z.b'],
    ['#.b.*', 'b.c a.b.b.c', 'a.b'],
  ])('%s', (pattern, matching, others) => {
    const names = `${matching} ${others}`.split(' ');
    expect(names.filter((name) => matchesAddress(queue(pattern), queue(name))).join(' ')).toBe(matching);
  });

  test("a wildcard queue gets its own copies, also after a restart, and Classic's wildcard consumer gets the originals", () => {
    const [rig, first] = started();
    rig.consumeCore(first, queue('a.*'));
    rig.restart();
    const client = rig.connectCore();
    for (const name of ['a.b', 'a.b.c']) rig.sendCore(client, queue(name), name);
    const consumers = [rig.consume(rig.connect(), queue('a.*')), rig.consumeCore(client, queue('a.*'))];
    expect(consumers.map(textsOf)).toEqual([['a.b'], ['a.b']]);
    consumers[1].acknowledge();
    expect([rig.texts(queue('a.*')), rig.texts(queue('a.b'))]).toEqual([[], ['a.b']]);
    expect(() => rig.sendCore(client, queue('b.#'), 'x')).toThrow('wildcard');
  });

  test('# covers topics old and new for a Core client, and is a plain name for a Classic one', () => {
    const [rig, first] = started();
    first.createDestination(topic('a.old.z'));
    first.subscribe(subscription(topic('a.#.z'), 's'));
    rig.restart();
    const client = rig.connectCore();
    const consumers = [rig.consumeCore(client, topic('#')), rig.consume(rig.connect(), topic('#'))];
    for (const name of ['a.old.z', 'a.z', 'a.b']) rig.sendCore(client, topic(name), name);
    consumers.push(rig.join(client, subscription(topic('a.#.z'), 's')));
    expect(consumers.map(textsOf)).toEqual([['a.old.z', 'a.z', 'a.b'], [], ['a.old.z', 'a.z']]);
  });
});

describe('queue options', () => {
  const valued = (k) => ({ properties: { k: string(k) } });

  test('a last-value queue keeps the newest of each value, explains each drop, and knows its values after a restart', () => {
    const [rig, client] = started();
    const explanations = [];
    rig.broker.listeners.add(['undeliverable'], ({ explanation }) => explanations.push(explanation));
    client.createDestination(Q, { lastValueKey: 'k' });
    for (const text of ['a1', 'b1', 'a2']) rig.sendCore(client, Q, text, valued(text[0]));
    for (const text of ['none', 'none']) rig.sendCore(client, Q, text);
    expect(explanations).toEqual([expect.stringContaining('only the newest message with k a')]);
    rig.restart();
    rig.sendCore(rig.connectCore(), Q, 'b2', valued('b'));
    expect([rig.texts(Q), rig.texts(DLQ)]).toEqual([['a2', 'none', 'none', 'b2'], []]);
  });

  test('a value in flight is replaced only when it comes back, or after a kill', () => {
    const [rig, client] = started();
    client.createDestination(Q, { lastValueKey: 'k' });
    const consumer = rig.consumeCore(client, Q);
    for (const text of ['1', '2']) rig.sendCore(client, Q, text, valued('a'));
    rig.fail(consumer);
    rig.sendCore(client, Q, '3', valued('a'));
    expect(textsOf(consumer)).toEqual(['1', '2', '2', '3']);
    rig.restart();
    expect(rig.texts(Q)).toEqual(['3']);
  });

  test('a replaced value is in the history, and is no finding under a configuration file', () => {
    const features = { persistent: true, schedulerSupport: true, advisorySupport: true, file: 'broker.xml' };
    const [rig, client] = started({ features });
    const { debug } = attachDebugger(rig);
    client.createDestination(Q, { lastValueKey: 'k' });
    const old = rig.coreMessage(Q, 'old', valued('a'));
    rig.send(client, old);
    rig.sendCore(client, Q, 'new', valued('a'));
    expect(JSON.stringify(debug.messageHistory(formatMessageId(old.id)))).toContain('a last-value queue keeps only');
    expect(debug.state().findings).toEqual([]);
  });

  test('a last-value queue starts afresh after a purge', () => {
    const [rig, client] = started();
    client.createDestination(Q, { lastValueKey: 'k' });
    rig.sendCore(client, Q, '1', valued('a'));
    rig.broker.admin.purge({ kind: 'queue', destination: Q });
    const transaction = client.begin('TX:1');
    for (const text of '234') rig.sendCore(client, Q, text, valued('a'), transaction);
    rig.commit(transaction);
    expect(rig.texts(Q)).toEqual(['4']);
  });

  test('exclusive, max-consumers and ring-size hold, and what is lacking is refused by name', () => {
    const [rig, client] = started();
    client.createDestination(Q, { exclusive: true, maxConsumers: 2, ringSize: 2 });
    for (const text of 'abc') rig.sendCore(client, Q, text);
    const consumers = [rig.consumeCore(client, Q), rig.consumeCore(client, Q)];
    for (const text of 'de') rig.sendCore(client, Q, text);
    expect(consumers.map((each) => textsOf(each).join(''))).toEqual(['bcde', '']);
    expect(() => rig.consumeCore(client, Q)).toThrow('max-consumers of 2');
    expect(() => client.createDestination(A, { purgeOnNoConsumers: true })).toThrow('purge-on-no-consumers');
    expect(() => client.createDestination(A, { selector: 'n =' })).toThrow();
    rig.restart();
    expect(rig.broker.find.destination(A)).toBeUndefined();
  });
});

describe('what a broker.xml can ask for', () => {
  const source = 'broker.xml:1';
  const divert = (to, exclusive, selector = '') => ({
    to,
    selector: compileSelector(selector),
    divert: { name: `to-${to.name}`, exclusive },
    source,
  });

  test('without auto-creation a client uses only what exists', () => {
    const [rig, client] = started(configured({ q: { autoCreate: false } }));
    expect(client.mayAutoCreate(Q)).toBe(false);
    for (const use of [() => rig.sendCore(client, Q, 'a'), () => rig.consumeCore(client, Q)])
      expect(use).toThrow('queue://q does not exist');
    rig.broker.admin.createDestination(Q);
    rig.sendCore(client, Q, 'a');
    expect(rig.texts(Q)).toEqual(['a']);
  });

  test('auto-deletion waits for a first consumer, and for the queue to be empty', () => {
    const removeInactive = { afterMs: 0, checkEveryMs: 1000, onlyAfterConsumer: true, source };
    const [rig, client] = started(configured({ q: { removeInactive }, a: { removeInactive }, b: { removeInactive } }));
    for (const each of [Q, A, B]) client.session(1).createProducer(each.name, each);
    rig.sendCore(client, B, 'waits');
    for (const each of [A, B]) rig.consumeCore(client, each).consumer.close('none', 'test');
    rig.advance(2000);
    expect(rig.broker.inspect.destinations().map(({ destination }) => destination)).toEqual([Q, B]);
  });

  test('an exclusive divert takes the message, and any other copies it', () => {
    const forwarding = { forwards: [divert(A, true, 'n = 1'), divert(B, false)], keeps: 'unmatched', source };
    const [rig, client] = started(configured({ q: { forwarding } }));
    for (const n of [1, 2]) rig.sendCore(client, Q, String(n), numbered(n));
    rig.restart();
    expect([Q, A, B].map((each) => rig.texts(each))).toEqual([['2'], ['1'], ['2']]);
    expect(valuesOf(rig.inQueue(A)[0])).toMatchObject({ n: 1, _AMQ_ORIG_ADDRESS: 'q', _AMQ_ORIG_QUEUE: 'to-a' });
  });

  test('an expiry delay gives and limits a time to live', () => {
    const [rig, client] = started(configured({ q: { expiryDelay: { defaultMs: 500, minMs: 100, maxMs: 1000 } } }));
    for (const ms of [0, 50, 700, 5000]) rig.sendCore(client, Q, 'a', { expiration: ms && rig.now + ms });
    expect(rig.inQueue(Q).map(({ expiration }) => expiration - rig.now)).toEqual([500, 100, 700, 1000]);
  });

  test('a message to a topic without a subscription can become a dead letter', () => {
    const [rig, client] = started(configured({ t: { unrouted: ARTEMIS_DEFAULTS.rejected } }));
    rig.sendCore(client, T, 'unheard');
    rig.consumeCore(client, T);
    rig.sendCore(client, T, 'heard');
    expect(rig.texts(DLQ)).toEqual(['unheard']);
  });

  test('a dead-letter address that is missing is not created, and a second one gets its copy', () => {
    const rejected = { ...ARTEMIS_DEFAULTS.rejected, onlyIfExists: true, alsoTo: A };
    const [rig, client] = started(configured({ q: { rejected, maxDeliveries: 1 } }));
    const consumer = rig.consumeCore(client, Q);
    for (const text of ['first', 'second']) {
      rig.sendCore(client, Q, text);
      rig.fail(consumer);
      rig.broker.admin.createDestination(DLQ);
    }
    expect([rig.texts(DLQ), rig.texts(A)]).toEqual([['second'], ['first', 'second']]);
  });
});
