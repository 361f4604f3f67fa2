import { describe, expect, test } from 'vitest';
import { checkLike, defaultConfiguration } from '../../../src/broker/config/configuration.ts';
import { failedDestinationOf, failedSubscriptionOf } from '../../../src/jms/dead-letter.ts';
import { DEAD_LETTER_QUEUE, queue, topic } from '../../../src/jms/destination.ts';
import { DuplicateId } from '../../../src/jms/errors.ts';
import { formatMessageId } from '../../../src/jms/message.ts';
import { long, string } from '../../../src/jms/values.ts';
import { ArtemisRig, configured, subscription, textsOf, valuesOf } from './artemis-rig.ts';
import { attachDebugger } from './attach-debugger.ts';
import { textOf } from './rig.ts';

const [Q, DLQ, EXPIRY, T] = [queue('q'), queue('DLQ'), queue('ExpiryQueue'), topic('t')];

describe('whose behaviour a client gets', () => {
  test.each([
    [undefined, ['9', '4', '1'], ['1', '9', '4']],
    ['classic', ['1', '9', '4'], ['1', '9', '4']],
    ['artemis', ['9', '4', '1'], ['9', '4', '1']],
  ])('like %s: the order for a Core and for a Classic consumer of one queue', (like, core, classic) => {
    const rig = new ArtemisRig({ like });
    const sender = rig.connect();
    for (const priority of [1, 9, 4]) rig.send(sender, rig.message(Q, String(priority), { priority }));
    const first = rig.consumeCore(rig.connectCore(), Q);
    first.consumer.close('none', 'test');
    const second = rig.consume(sender, Q);
    rig.settle();
    expect([textsOf(first), textsOf(second)]).toEqual([core, classic]);
  });

  test.each([
    [undefined, 10, DLQ],
    ['artemis', 10, DLQ],
    ['classic', 7, DEAD_LETTER_QUEUE],
  ])('like %s: a Core consumer gets %i deliveries', (like, deliveries, target) => {
    const rig = new ArtemisRig({ like });
    rig.send(rig.connect(), rig.message(Q, 'poison'));
    const consumer = rig.consumeCore(rig.connectCore(), Q);
    rig.fail(consumer, 12);
    expect(consumer.received.map(({ redeliveries }) => redeliveries)).toEqual([...Array(deliveries).keys()]);
    expect([rig.texts(Q), rig.texts(target)]).toEqual([[], ['poison']]);
  });

  test("a Classic consumer's rejection of a Core message goes to Classic's queue", () => {
    const rig = new ArtemisRig();
    rig.sendCore(rig.connectCore(), Q, 'a');
    const { consumer, received } = rig.consume(rig.connect(), Q);
    rig.settle();
    consumer.reject([received[0].key], 'failed', () => {});
    expect(valuesOf(rig.inQueue(DEAD_LETTER_QUEUE)[0])).toMatchObject({ dlqDeliveryFailureCause: 'failed' });
  });

  test("with no consumer and after a restart, an expired message goes where its sender's broker puts it", () => {
    const rig = new ArtemisRig();
    const expiration = rig.now + 1000;
    rig.sendCore(rig.connectCore(), Q, 'core', { expiration });
    rig.send(rig.connect(), rig.message(Q, 'classic', { expiration }));
    rig.restart();
    rig.advance(30_000);
    expect([rig.texts(Q), rig.texts(EXPIRY), rig.texts(DEAD_LETTER_QUEUE)]).toEqual([[], ['core'], ['classic']]);
    const [expired] = rig.inQueue(EXPIRY);
    expect(expired.expiration).toBe(0);
    expect(valuesOf(expired)).toMatchObject({ _AMQ_ORIG_QUEUE: 'q', _AMQ_ACTUAL_EXPIRY: BigInt(rig.now) });
  });

  test('a dead-letter suffix holds for a Core consumer too', () => {
    const rig = new ArtemisRig({ policyFor: defaultConfiguration({ deadLetterSuffix: '.dead' }).policyFor });
    const client = rig.connectCore();
    rig.sendCore(client, Q, 'a');
    rig.fail(rig.consumeCore(client, Q), 10);
    expect(rig.texts(queue('q.dead'))).toEqual(['a']);
  });

  test('a configuration file fixes its own kind', () => {
    const file = { ...defaultConfiguration({}), report: { file: 'activemq.xml' } };
    expect(() => checkLike('artemis', file)).toThrow('activemq.xml configures ActiveMQ Classic');
    expect(() => checkLike('classic', { ...file, like: 'artemis' })).toThrow('cannot be like ActiveMQ Classic');
    expect(() => checkLike('classic', file)).not.toThrow();
  });

  test("a Core browser skips messages in flight, and JMSXGroupSeq 1 does not move a Core consumer's group", () => {
    const rig = new ArtemisRig();
    const client = rig.connectCore();
    const consumers = [rig.consumeCore(client, Q, { prefetch: 2 }), rig.consumeCore(client, Q)];
    for (const text of ['a', 'b', 'c']) rig.sendCore(client, Q, text, { groupId: 'g', groupSequence: 1 });
    expect(consumers.map(textsOf)).toEqual([['a', 'b'], []]);
    expect(textsOf(rig.consumeCore(client, Q, { browser: true }))).toEqual(['c']);
  });

  test('a client id that is set later must be free', () => {
    const rig = new ArtemisRig();
    const [first, second] = [rig.connectCore(), rig.connectCore()];
    first.setClientId('billing');
    first.setClientId('billing');
    expect(() => second.setClientId('billing')).toThrow('already connected');
    expect(rig.broker.inspect.connections()[0].info.clientId).toBe('billing');
  });
});

describe("Artemis's dead letters", () => {
  test('keep their id and delivery mode, and gain only the properties of their origin', () => {
    const rig = new ArtemisRig();
    const client = rig.connectCore();
    const sent = rig.coreMessage(Q, 'a', {
      persistent: false,
      expiration: rig.now + 60_000,
      properties: { n: long(1) },
    });
    rig.send(client, sent);
    rig.fail(rig.consumeCore(client, Q), 10);
    const [dead] = rig.inQueue(DLQ);
    expect(dead).toMatchObject({ destination: DLQ, persistent: false, expiration: 0, redeliveries: 0 });
    expect(formatMessageId(dead.id)).toBe(formatMessageId(sent.id));
    const origin = { _AMQ_ORIG_ADDRESS: 'q', _AMQ_ORIG_QUEUE: 'q', _AMQ_ORIG_ROUTING_TYPE: 1 };
    expect(valuesOf(dead)).toEqual({ n: 1n, ...origin, _AMQ_ORIG_MESSAGE_ID: BigInt(sent.id.brokerSequence) });
    expect(failedDestinationOf(dead)).toEqual(Q);
  });

  test('come from every kind of subscription, and name the one that a retry should reach', () => {
    const rig = new ArtemisRig();
    const client = rig.connectCore();
    const consumers = [
      rig.join(client, subscription(T, 's.1', { clientId: 'my.app' })),
      rig.join(client, subscription(T, 's', { durable: false })),
      rig.consumeCore(client, T),
    ];
    rig.sendCore(client, T, 'a');
    for (const consumer of consumers) rig.fail(consumer, 10);
    const dead = rig.inQueue(DLQ);
    expect(dead.slice(0, 2).map((each) => valuesOf(each)._AMQ_ORIG_QUEUE)).toEqual(['my\\.app.s\\.1', 'nonDurable.s']);
    expect(dead.map(failedDestinationOf)).toEqual([T, T, T]);
    expect(dead.map(failedSubscriptionOf)).toEqual([
      { clientId: 'my.app', name: 's.1' },
      { clientId: '', name: 's (not durable)' },
      undefined,
    ]);
  });

  test('are not lost when they fail in DLQ itself', () => {
    const rig = new ArtemisRig();
    const client = rig.connectCore();
    rig.sendCore(client, Q, 'a');
    rig.fail(rig.consumeCore(client, Q), 10);
    rig.fail(rig.consumeCore(client, DLQ), 25);
    rig.restart();
    expect(rig.inQueue(DLQ).map(failedDestinationOf)).toEqual([Q]);
  });
});

describe('duplicate ids', () => {
  const withId = (id) => ({ properties: { _AMQ_DUPL_ID: string(id) } });

  test('a repeat is dropped and explained, by address, also after a restart, and not from a Classic client', () => {
    const rig = new ArtemisRig();
    rig.sendCore(rig.connectCore(), Q, 'first', withId('x'));
    rig.restart();
    const causes = [];
    rig.broker.listeners.add(['dropped'], ({ cause }) => causes.push(cause));
    const client = rig.connectCore();
    rig.sendCore(client, Q, 'repeat', withId('x'));
    rig.sendCore(client, queue('other'), 'elsewhere', withId('x'));
    rig.send(rig.connect(), rig.message(Q, 'classic', withId('x')));
    expect([rig.texts(Q), rig.texts(queue('other'))]).toEqual([['first', 'classic'], ['elsewhere']]);
    expect(causes).toEqual(['it is a duplicate: a message with _AMQ_DUPL_ID x was already sent to queue://q']);
  });

  test('of two in one write only the first is kept, and a send that a kill undid can be repeated', () => {
    const rig = new ArtemisRig();
    rig.connectCore().send(rig.coreMessage(Q, 'killed', withId('x')), undefined, () => {});
    rig.restart();
    const client = rig.connectCore();
    for (const text of ['a', 'b']) client.send(rig.coreMessage(Q, text, withId('x')), undefined, () => {});
    expect(rig.texts(Q)).toEqual(['a']);
  });

  test('a send that the disk refused can be repeated', () => {
    const rig = new ArtemisRig();
    const client = rig.connectCore();
    client.createDestination(Q);
    rig.store.insert = () => {
      throw new Error('disk full');
    };
    expect(() => rig.sendCore(client, Q, 'refused', withId('x'))).toThrow('disk full');
    delete rig.store.insert;
    rig.sendCore(client, Q, 'again', withId('x'));
    expect(rig.texts(Q)).toEqual(['again']);
  });

  test('the whole commit fails, and none of its ids is remembered', () => {
    const rig = new ArtemisRig();
    const client = rig.connectCore();
    rig.sendCore(client, Q, 'first', withId('x'));
    const commitOf = (...ids) => {
      const transaction = client.begin(`TX:${ids.join()}`);
      for (const id of ids) rig.sendCore(client, Q, id, withId(id), transaction);
      return rig.commit(transaction);
    };
    expect(commitOf('y', 'x').cause).toBeInstanceOf(DuplicateId);
    expect(commitOf('z', 'z').cause).toBeInstanceOf(DuplicateId);
    expect(commitOf('y', 'z')).toBeUndefined();
    expect(commitOf('y').cause).toBeInstanceOf(DuplicateId);
    expect(rig.texts(Q)).toEqual(['first', 'y', 'z']);
  });

  test.each([
    ['commit', ['prepared']],
    ['rollback', ['after']],
  ])('a prepared branch holds its id through a restart until its %s', (end, texts) => {
    const rig = new ArtemisRig();
    const xid = { formatId: 1, globalId: 'aa', branchQualifier: 'bb' };
    let client = rig.connectCore();
    rig.sendCore(client, Q, 'prepared', withId('x'), client.begin('XID:1:aa:bb', xid));
    rig.broker.xa.prepare(xid, () => {});
    rig.settle();
    rig.restart();
    client = rig.connectCore();
    rig.sendCore(client, Q, 'meanwhile', withId('x'));
    rig.broker.xa[end](xid, false, () => {});
    rig.sendCore(client, Q, 'after', withId('x'));
    expect(rig.texts(Q)).toEqual(texts);
  });

  test('only the newest are remembered, and a reset forgets them but keeps the aliases', () => {
    const rig = new ArtemisRig(configured({ q: { duplicateIds: { property: '_AMQ_DUPL_ID', remembered: 2 } } }));
    const client = rig.connectCore();
    for (const id of 'abcba') rig.sendCore(client, Q, id, withId(id.repeat(200)));
    expect(rig.texts(Q).join('')).toBe('abca');
    rig.broker.aliases.set('key', 'value');
    rig.broker.admin.forTests.deleteAll();
    rig.sendCore(client, Q, 'a', withId('a'.repeat(200)));
    rig.restart();
    expect([rig.texts(Q), rig.broker.aliases.get('key')]).toEqual([['a'], 'value']);
  });
});

describe('delivery delay', () => {
  const dueIn = (rig, ms, more = {}) => ({ properties: { _AMQ_SCHED_DELIVERY: long(rig.now + ms), ...more } });
  const advanceTime = async (rig, ms) => {
    let result;
    void rig.broker.admin.forTests.advanceTime(ms).then((answer) => (result = answer));
    while (!result) await new Promise((resolve) => setImmediate(() => resolve(rig.settle())));
    return result;
  };
  const FEATURES = [
    { persistent: true, schedulerSupport: true },
    { persistent: true, schedulerSupport: false },
    { persistent: false, schedulerSupport: true },
  ];

  test.each(FEATURES)('a message arrives once and as it was sent: %j', (features) => {
    const rig = new ArtemisRig({ features });
    const times = { timestamp: rig.now, expiration: rig.now + 9000 };
    const delayed = dueIn(rig, 5000, { AMQ_SCHEDULED_PERIOD: string('no number') });
    rig.sendCore(rig.connectCore(), Q, 'a', { ...times, ...delayed });
    if (features.persistent) rig.restart();
    rig.advance(4999);
    expect(rig.texts(Q)).toEqual([]);
    rig.advance(1);
    expect(rig.inQueue(Q)).toMatchObject([times]);
    expect(Object.keys(valuesOf(rig.inQueue(Q)[0]))).toEqual([...Object.keys(delayed.properties), 'scheduledJobId']);
    expect(rig.messages({ kind: 'scheduled' })).toEqual([]);
  });

  test("each client's own property delays, and the other's does not", () => {
    const rig = new ArtemisRig();
    rig.sendCore(rig.connectCore(), Q, 'core', { properties: { AMQ_SCHEDULED_DELAY: long(5000) } });
    rig.send(rig.connect(), rig.message(Q, 'classic', dueIn(rig, 5000)));
    expect(rig.texts(Q)).toEqual(['core', 'classic']);
  });

  test('only the subscriptions that exist at the send get it', () => {
    const rig = new ArtemisRig();
    const client = rig.connectCore();
    const early = [rig.consumeCore(client, T), rig.join(client, subscription(T, 'early'))];
    rig.sendCore(client, T, 'a', dueIn(rig, 1000));
    const late = rig.consumeCore(client, T);
    rig.advance(1000);
    expect([...early, late].map(textsOf)).toEqual([['a'], ['a'], []]);
  });

  test.each(FEATURES)('advancing the time ends the delay, and uses up the time to live: %j', async (features) => {
    const rig = new ArtemisRig({ features });
    const client = rig.connectCore();
    rig.sendCore(client, Q, 'lives', { ...dueIn(rig, 10_000), expiration: rig.now + 13_000 });
    rig.sendCore(client, Q, 'expires', { ...dueIn(rig, 10_000), expiration: rig.now + 11_000 });
    expect(await advanceTime(rig, 6000)).toEqual({ fellDue: 0, expired: 0 });
    expect(await advanceTime(rig, 6000)).toEqual({ fellDue: 2, expired: 1 });
    expect([rig.texts(Q), rig.texts(EXPIRY)]).toEqual([['lives'], ['expires']]);
  });

  test('a redelivery waits longer each time, lets others pass, and keeps its count through a restart', () => {
    const redeliveryDelay = { firstMs: 1000, multiplier: 2, maxMs: 1500, spread: 0, source: 'broker.xml:1' };
    const rig = new ArtemisRig(configured({ q: { redeliveryDelay, maxDeliveries: 3 } }));
    const client = rig.connectCore();
    const { debug } = attachDebugger(rig);
    rig.sendCore(client, Q, 'poison');
    let consumer = rig.consumeCore(client, Q);
    rig.fail(consumer);
    expect(debug.whyWaiting.answer({ source: { kind: 'queue', destination: Q } }).reason).toBe('redelivery-delay');
    rig.sendCore(client, Q, 'next');
    consumer.acknowledge();
    rig.advance(1000);
    expect(textsOf(consumer)).toEqual(['poison', 'next', 'poison']);
    expect(valuesOf(consumer.received[2].message)).toEqual({});
    rig.fail(consumer);
    rig.restart();
    consumer = rig.consumeCore(rig.connectCore(), Q);
    rig.advance(1499);
    expect(consumer.received).toEqual([]);
    rig.advance(1);
    expect(consumer.received).toMatchObject([{ redeliveries: 2 }]);
    rig.fail(consumer);
    expect(rig.inQueue(DLQ).map(textOf)).toEqual(['poison']);
  });
});
