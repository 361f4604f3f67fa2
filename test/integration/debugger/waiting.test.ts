// Real Java clients make messages wait. The broker's clock is put forward, so that the tests do not.
import { describe, expect, onTestFinished, test } from 'vitest';
import { queue, topic } from '../../../src/jms/destination.ts';
import { startJava } from '../../support/java.ts';
import { brokerHere, javaClient, useJava } from './support.ts';

useJava();
const like = (text: string) => expect.stringContaining(text);
const on = (destination: object) => ({ kind: 'destination', destination });
const source = { kind: 'queue', destination: queue('q') } as const;
const LONG_DELAY = '?jms.redeliveryPolicy.initialRedeliveryDelay=600000';
const NAMES = ['q', 'topic://t'];

type Broker = Awaited<ReturnType<typeof brokerHere>>;

async function kindsAfter(broker: Broker, seconds: number) {
  await broker.pass(seconds);
  return broker.kinds();
}

/** A call that the broker answers, so that all that the client sent before has arrived. */
const caughtUp = (client) => client.send('other', 'x', 'non-persistent').then(() => client.send('other', 'x'));

// These clients are processes of their own, since the threads of a process are the evidence.
describe.each(NAMES)('a listener on %s', (name) => {
  async function holding(mode: string, does: string) {
    const broker = await brokerHere();
    const program = await startJava('waiting.Holder', [broker.connection.url, name, mode, does]);
    onTestFinished(() => program.kill());
    await program.nextLine(/ready/);
    await (await broker.client('sender')).sendMany(name, 3);
    if (does !== 'unstarted') await program.nextLine(/received/);
    const clients = async () => (await broker.connection.management.overview()).clients;
    const { connectionId, consumers } = (await clients()).find(({ clientId }) => clientId.startsWith('ID:'));
    const from = name === 'q' ? source : { kind: 'subscriber', connectionId, consumerId: consumers[0].id };
    // The name shows that the broker has found the process.
    await expect.poll(async () => (await broker.debugging.whyWaiting({ source: from })).text).toContain('Holder');
    await broker.pass(1);
    const kill = async () => {
      const before = (await clients()).length;
      await program.kill();
      await expect.poll(clients).toHaveLength(before - 1);
    };
    return { broker, kill };
  }
  // Only Linux shows the names of threads. Elsewhere, only an end without acknowledgement on a queue says anything.
  const linux = process.platform === 'linux';

  test('that was never started is named, also after a kill, until the program works', async () => {
    const { broker, kill } = await holding('AUTO_ACKNOWLEDGE', 'unstarted');
    expect(await kindsAfter(broker, 11)).toEqual(linux ? ['not-started'] : []);
    await kill();
    const named = { change: like('connection.start()'), subjects: [on(name === 'q' ? queue('q') : topic('t'))] };
    expect(await broker.findings()).toMatchObject(linux || name === 'q' ? [named] : []);
    const fixed = await broker.client('fixed');
    await fixed.consume(name);
    await fixed.send(name, 'again');
    await fixed.receive();
    await expect.poll(broker.findings).toEqual([]);
  });

  test('that is slow or acknowledges lazily gives no finding', async () => {
    const [mode, does] = name === 'q' ? ['AUTO_ACKNOWLEDGE', 'slow'] : ['DUPS_OK_ACKNOWLEDGE', 'quick'];
    const { broker, kill } = await holding(mode, does);
    expect(await kindsAfter(broker, name === 'q' ? 50 : 3600)).toEqual([]);
    if (name === 'q') return;
    await kill();
    expect(await kindsAfter(broker, 60)).toEqual([]);
  });
});

test.each(NAMES)('a consumer of %s that closes without having been started is named', async (name) => {
  const broker = await brokerHere();
  const app = await broker.client('app', 'AUTO_ACKNOWLEDGE', false);
  await app.consume(name);
  await app.sendMany(name, 2);
  expect(await app.more()).toBeNull();
  await broker.pass(1);
  await app.call('close');
  expect(await broker.findings()).toMatchObject([{ kind: 'not-started', change: like('connection.start()') }]);
});

describe('a consumer that has received messages and acknowledged none', () => {
  async function received(count: number, mode, options = '', name = 'q') {
    const broker = await brokerHere();
    const app = await javaClient(broker.connection.url + options, 'app', mode);
    await app.consume(name);
    await (await broker.client('sender')).sendMany(name, count, 'non-persistent');
    await app.texts(count);
    return { broker, app };
  }

  test.each([
    ['CLIENT_ACKNOWLEDGE', 'message.acknowledge()', 'acknowledge'],
    ['SESSION_TRANSACTED', 'session.commit()', 'commit'],
  ])('with %s is named in 10 s once its client says that it has them', async (mode, advice, fix) => {
    const { broker, app } = await received(4, mode, '?jms.prefetchPolicy.all=4');
    const reason = async () => (await broker.debugging.whyWaiting({ source })).text;
    await expect.poll(reason).toContain('has received it');
    await broker.pass(11);
    expect(await broker.findings()).toMatchObject([{ kind: 'never-acknowledges', change: like(advice) }]);
    expect((await broker.findings())[0].change).not.toContain('start()');
    await app.call(fix);
    await expect.poll(broker.findings).toEqual([]);
  });

  test('may be filling its first batch, and is named only after a minute', async () => {
    const { broker, app } = await received(4, 'CLIENT_ACKNOWLEDGE');
    expect(await kindsAfter(broker, 50)).toEqual([]);
    expect(await kindsAfter(broker, 11)).toEqual(['never-acknowledges']);
    await app.call('acknowledge');
    await app.sendMany('q', 3);
    await app.texts(3);
    expect(await kindsAfter(broker, 3600)).toEqual([]);
  });

  test('is named when it closes', async () => {
    const { broker, app } = await received(4, 'CLIENT_ACKNOWLEDGE');
    await app.call('close');
    await broker.pass(4);
    expect(await broker.findings()).toMatchObject([{ kind: 'never-acknowledges', change: like('acknowledge()') }]);
  });

  test.each([
    ['AUTO_ACKNOWLEDGE', '?jms.optimizeAcknowledge=true&jms.optimizeAcknowledgeTimeOut=0', 'q'],
    ['DUPS_OK_ACKNOWLEDGE', '', 'topic://t'],
  ])('is healthy with %s%s on %s', async (mode, options, name) => {
    const { broker, app } = await received(4, mode, options, name);
    expect(await kindsAfter(broker, 3600)).toEqual([]);
    await app.call('close');
    expect(await kindsAfter(broker, 60)).toEqual([]);
  });
});

describe('a message behind a redelivery delay', () => {
  async function rolledBack(options: string) {
    const broker = await brokerHere();
    const ids = await (await broker.client('sender')).sendMany('q', 3);
    const app = await javaClient(broker.connection.url + LONG_DELAY + options, 'app', 'SESSION_TRANSACTED');
    await app.consume('q');
    await app.receive();
    await app.call('rollback');
    const reasonOf = async (place: number) =>
      (await broker.debugging.whyWaiting({ source, messageId: ids[place] })).reason;
    await expect.poll(() => reasonOf(0)).toBe('redelivery-delay');
    return { broker, app, ids, reasonOf };
  }

  test.each(['', '&jms.prefetchPolicy.all=1'])(
    'is explained and found, also once its consumer has gone%s',
    async (options) => {
      const { broker, app, ids, reasonOf } = await rolledBack(options);
      expect(await app.more()).toBeNull();
      expect([await reasonOf(1), await reasonOf(2)]).toEqual(['behind-redelivery', 'behind-redelivery']);
      expect((await broker.debugging.whyWaiting({ source })).reason).toBe('behind-redelivery');
      expect(await kindsAfter(broker, 7)).toEqual([]);
      await broker.pass(4);
      const found = {
        messageId: ids[0],
        happened: like('2 other messages'),
        change: like('nonBlockingRedelivery=true'),
      };
      expect(await broker.findings()).toMatchObject([found]);
      await app.call('close');
      expect(await broker.findings()).toMatchObject([found]);
    },
  );

  test('is found with the 5.16 client, which does not announce the first redelivery', async () => {
    const broker = await brokerHere();
    await (await broker.client('sender')).sendMany('q', 3);
    const args = [broker.connection.url + LONG_DELAY, 'q', 'SESSION_TRANSACTED', 'roll-back'];
    const program = await startJava('waiting.Holder', args, { profile: 'javax' });
    onTestFinished(() => program.kill());
    await program.nextLine(/received/);
    await expect.poll(async () => (await broker.debugging.whyWaiting({ source })).reason).toBe('behind-redelivery');
    expect(await kindsAfter(broker, 11)).toEqual(['blocked-by-redelivery']);
  });

  test('does not wait with nonBlockingRedelivery, even if all fail', async () => {
    const { broker, app, reasonOf } = await rolledBack('&jms.nonBlockingRedelivery=true');
    for (let left = 2; left > 0; left--) {
      await app.receive();
      await app.call('rollback');
    }
    await expect.poll(() => reasonOf(2)).toBe('redelivery-delay');
    expect(await kindsAfter(broker, 60)).toEqual([]);
  });
});

describe('a prefetch', () => {
  async function hoarded() {
    const broker = await brokerHere();
    const [slow, idle] = [await broker.client('slow'), await broker.client('idle')];
    await slow.sendMany('q', 10);
    await slow.consume('q');
    await slow.receive();
    await expect.poll(() => broker.counts('q')).toMatchObject({ dequeued: 1 });
    await idle.consume('q');
    expect(await idle.more()).toBeNull();
    return { broker, slow, idle };
  }

  test('starves an idle consumer', async () => {
    const { broker, slow } = await hoarded();
    await broker.pass(6);
    expect(await broker.finding('prefetch-starvation')).toMatchObject({
      happened: expect.stringMatching(/slow\)?, with a prefetch of 1,000, holds 9 messages.* idle/),
      change: like('queuePrefetch=1'),
    });
    await slow.texts(9);
    await expect.poll(broker.findings).toEqual([]);
  });

  test('starves a consumer that exists only while it polls', async () => {
    const { broker, slow, idle } = await hoarded();
    for (let poll = 0; poll < 4; poll++) {
      await idle.call('close-consumer');
      await caughtUp(idle);
      await broker.pass(2);
      await idle.consume('q');
    }
    await idle.call('close-consumer');
    await caughtUp(idle);
    expect(await broker.findings()).toMatchObject([{ kind: 'prefetch-starvation', happened: like('that polls') }]);
    await slow.texts(9);
    await expect.poll(broker.findings).toEqual([]);
  });
});
