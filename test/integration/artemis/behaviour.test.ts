// Artemis's behaviour with its real client. With JMS_TEST_BROKER=artemis the scenarios run on real Artemis.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startBroker } from '../../support/broker.ts';
import { type JavaClients, type Mode, startJavaClients } from '../../support/java-clients.ts';
import { runScenarios } from '../../support/scenarios.ts';
import { startArtemis } from '../../support/servers.ts';
import { testBroker } from '../testing/support.ts';

test('the scenarios of dead letters, delays, groups and queue options pass', async () => {
  const broker = await (process.env.JMS_TEST_BROKER === 'artemis' ? startArtemis() : startBroker());
  onTestFinished(() => broker.stop());
  const { passed, failed } = await runScenarios(broker.url, ['broker-behaviour'], { profile: 'core-jakarta' });
  expect(failed.join('\n')).toBe('');
  expect(passed).toHaveLength(11);
});

describe('with both kinds of client', () => {
  let java: JavaClients;
  beforeAll(async () => void (java = await startJavaClients('core-jakarta')));
  afterAll(() => java?.stop());

  async function client(url: string, name: string, mode?: Mode) {
    const connected = await java.connect(url, name, mode);
    onTestFinished(async () => void (await connected.call('close').catch(() => {})));
    return connected;
  }

  test.each([
    ['classic', ['1', '9']],
    ['artemis', ['9', '1']],
  ])('--like %s gives both the same order', async (like, order) => {
    const broker = await startBroker({ args: ['--like', like] });
    onTestFinished(() => broker.stop());
    // With a window, Artemis's client would sort its own buffer by priority.
    const urls = { classic: broker.url, core: `core:${broker.url}?consumerWindowSize=0` };
    for (const [name, url] of Object.entries(urls)) {
      const app = await client(url, name);
      for (const priority of ['1', '9']) await app.send(name, priority, `priority=${priority}`);
      await app.consume(name);
      expect(await app.texts(2)).toEqual(order);
    }
  });

  test('the idle wait follows a Core consumer through a rollback, and sends it nothing of its own', async () => {
    const broker = await testBroker();
    const app = await client(`core:${broker.connection.url}`, 'billing', 'SESSION_TRANSACTED');
    await app.consume('topic://t');
    await broker.idle();
    await broker.send('topic://t', 'm');
    // A silent OpenWire subscriber would be asked for its acknowledgements within this time.
    await expect(broker.idle(700)).rejects.toThrow('billing has not acknowledged 1 message');
    expect([(await app.receive())?.text, await app.more()]).toEqual(['m', null]);
    await app.call('rollback');
    await expect(broker.idle(0)).rejects.toThrow('not idle');
    expect(await app.receive()).toMatchObject({ text: 'm', redelivered: true });
    await app.call('commit');
    await broker.idle();
  });

  test('a breakpoint holds a Core message, time expires another, and a reset forgets a duplicate id', async () => {
    const broker = await testBroker();
    const app = await client(`core:${broker.connection.url}`, 'billing');
    await broker.run('reset');
    await broker.run('breakpoint-add', { destination: 'orders' });
    await app.consume('orders');
    await app.send('orders', 'first', "_AMQ_DUPL_ID='x'");
    const repeat = await app.send('orders', 'repeat', "_AMQ_DUPL_ID='x'");
    expect((await broker.story(repeat)).join('\n')).toContain('it is a duplicate');
    await broker.idle();
    expect(await app.more()).toBeNull();
    await broker.run('breakpoint-remove');
    expect(await app.texts(1)).toEqual(['first']);

    await app.send('nobody', 'stale', 'ttl=3600000');
    expect(await broker.run('advance-time', { ms: '2h' })).toMatchObject({ expired: 1 });
    expect(await broker.bodies('ExpiryQueue')).toEqual(['stale']);

    expect(await broker.run('reset')).toEqual({ removed: 1, unfinished: 0 });
    await app.send('orders', 'next test', "_AMQ_DUPL_ID='x'");
    expect(await app.texts(1)).toEqual(['next test']);
  });
});
