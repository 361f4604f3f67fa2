import { describe, expect, test } from 'vitest';
import { InDoubtError } from '../../../src/bridge/messaging/messaging.ts';
import { queue as queueNamed } from '../../../src/jms/destination.ts';
import { send, type SessionLoss, Sessions } from '../../../src/operations/sessions/index.ts';
import { isCommit, startRelay } from './relay.ts';
import {
  browse,
  contents,
  eventually,
  filled,
  newClientId,
  newQueue,
  newTopic,
  PATIENTLY,
  text,
  textOf,
} from './steps.ts';
import type { World } from './world.ts';

export function describeSessions(world: World) {
  const embedded = () => world.targets.embedded.connection;

  /** Sessions that go through a relay to the stock ActiveMQ. */
  async function relayed() {
    const relay = await world.kept(startRelay(world.servers.stock.port));
    const sessions = new Sessions({ confirmLastDelivery: async () => true });
    const losses: SessionLoss[] = [];
    sessions.onDidLose((loss) => losses.push(loss));
    const direct = world.targets['stock ActiveMQ'].connection;
    return { relay, sessions, losses, direct, connection: await world.connect({ url: relay.url }) };
  }

  describe('sessions by hand', () => {
    test('a lost connection reports the transaction as rolled back, and a subscriber as offline', async () => {
      const { relay, sessions, losses, direct, connection } = await relayed();
      const destination = await filled(direct, ['a', 'b']);
      const session = await sessions.open(connection, { mode: 'transacted' });
      const subscriber = await sessions.subscribe(connection, { topic: newTopic() });
      await session.receive({ destination, ...PATIENTLY });
      await session.send(text(destination, 'new'), { copies: 2 });
      relay.goDown();
      await eventually(() =>
        expect(losses).toMatchObject([{ outcome: 'rolled-back', text: expect.stringContaining('2 sends, 1 receive') }]),
      );
      expect(sessions.all()).toEqual([]);
      await expect(session.commit()).rejects.toThrow(/was rolled back/);
      await eventually(() =>
        expect(subscriber).toMatchObject({ online: false, problem: expect.stringMatching(/ended/) }),
      );
      await eventually(async () => expect(await contents(direct, destination)).toEqual(['a+1', 'b']));
    });

    test('a commit whose answer is lost is in doubt', async () => {
      const { relay, sessions, losses, direct, connection } = await relayed();
      const destination = newQueue();
      const session = await sessions.open(connection, { mode: 'transacted' });
      await session.send(text(destination, 'stored'));
      relay.loseAnswerTo(isCommit);
      await expect(session.commit()).rejects.toBeInstanceOf(InDoubtError);
      expect(losses).toMatchObject([{ outcome: 'in-doubt' }]);
      await eventually(async () => expect(await contents(direct, destination)).toEqual(['stored']));
    });

    test('a send whose answer is lost says so, and how many copies went before', async () => {
      const { relay, connection } = await relayed();
      const destination = newQueue();
      relay.loseAnswerTo((chunk) => chunk.includes('copy 2'));
      const sending = send(connection, (copy) => text(destination, `copy ${copy}`), { copies: 5 });
      await expect(sending).rejects.toThrow(/^Sent 2 messages of 5, then: .* may or may not have stored/);
    });

    test.each([
      ['stock ActiveMQ', 6],
      ['ActiveMQ over STOMP', 1],
    ] as const)('on %s it asks before what could be the last delivery, and never rejects', async (name, unasked) => {
      const { connection, java } = world.targets[name];
      const destination = await filled(connection, ['a']);
      let [asked, answer] = [0, false];
      const sessions = new Sessions({ confirmLastDelivery: async () => (asked++, answer) });
      const session = await sessions.open(connection, { mode: 'transacted' });
      for (let delivery = 0; delivery < unasked; delivery++) {
        expect(await session.receive({ destination, ...PATIENTLY })).toMatchObject({
          outcome: 'received',
          lastDelivery: false,
        });
        await session.rollBack();
      }
      expect(asked).toBe(0);
      expect(await session.receive({ destination })).toEqual({ outcome: 'declined' });
      answer = true;
      expect(await session.receive({ destination, ...PATIENTLY })).toMatchObject({
        outcome: 'received',
        lastDelivery: true,
      });
      expect((await session.rollBack()).rejected).toEqual([]);
      expect(await java('state', destination)).toEqual([expect.stringContaining(`delivery=${unasked + 2} text a`)]);
      await sessions.closeAll();
    });

    test.each(['embedded', 'ActiveMQ over TLS', 'ActiveMQ over STOMP'] as const)(
      'on %s a purged message is not reported as given back',
      async (name) => {
        const { connection } = world.targets[name];
        const [purged, kept] = [await filled(connection, ['a']), await filled(connection, ['b'])];
        const session = await new Sessions({ confirmLastDelivery: async () => true }).open(connection, {
          mode: 'transacted',
        });
        for (const destination of [purged, kept]) await session.receive({ destination, ...PATIENTLY });
        await connection.management.purge({ kind: 'queue', destination: purged });
        const { returned, removed } = await session.rollBack();
        expect([returned.map(textOf), removed]).toEqual([['b'], 1]);
        expect([await contents(connection, purged), await contents(connection, kept)]).toEqual([[], ['b+1']]);
        await session.receive({ destination: kept, ...PATIENTLY });
        expect(await session.countHeld()).toBe(1);
        await session.close();
      },
    );

    test.each(['auto', 'transacted'] as const)(
      'a %s session that holds nothing leaves its queue free to delete',
      async (mode) => {
        const destination = await filled(embedded(), ['a']);
        const session = await new Sessions({ confirmLastDelivery: async () => true }).open(embedded(), { mode });
        await session.receive({ destination, ...PATIENTLY });
        if (mode === 'transacted') await session.commit();
        expect(await session.receive({ destination, waitMs: 10 })).toEqual({ outcome: 'empty' });
        const { destinations } = await embedded().management.overview();
        expect(destinations.find((each) => each.destination.name === destination.name).consumers).toBe(0);
        await session.close();
      },
    );

    test("another topic or selector does not discard a durable subscription's backlog", async () => {
      const sessions = new Sessions({ confirmLastDelivery: async () => true });
      const subscription = { topic: newTopic(), durable: { clientId: newClientId(), name: 'mine' } };
      await (await sessions.subscribe(embedded(), subscription)).close();
      await send(embedded(), text(subscription.topic, 'kept'));
      for (const change of [{ selector: 'a = 1' }, { topic: newTopic() }]) {
        await expect(sessions.subscribe(embedded(), { ...subscription, ...change })).rejects.toThrow(
          /discard its backlog/,
        );
      }
      const { received } = await sessions.subscribe(embedded(), subscription);
      await eventually(() => expect(received.summaries()).toMatchObject([{ preview: 'kept' }]));
      await sessions.closeAll();
    });

    test('lists stay bounded and loadable, and their counts exact', async () => {
      const sessions = new Sessions({ confirmLastDelivery: async () => true });
      const session = await sessions.open(embedded(), { mode: 'transacted', label: ' Import ' });
      const destination = newQueue();
      await session.send((copy) => text(destination, `${copy}`), { copies: 1100 });
      const kept = session.uncommitted.summaries();
      expect([session.label, session.uncommitted.count, kept.length]).toEqual(['Import', 1100, 1000]);
      expect(textOf(sessions.load(session.id, kept.at(-1)!.key))).toBe('1099');
      expect(await session.rollBack()).toMatchObject({ discarded: 1100 });
      await expect(session.acknowledge()).rejects.toThrow('Acknowledge needs a session that is CLIENT_ACKNOWLEDGE');
      await sessions.closeAll();
    });

    test('a cancelled send counts exactly, and a wildcard or a bad number sends nothing', async () => {
      const [destination, cancel] = [newQueue(), new AbortController()];
      const onProgress = (sent: number) => void (sent === 3 && cancel.abort());
      expect(
        (await send(embedded(), text(destination, 'a'), { copies: 100, signal: cancel.signal, onProgress })).count,
      ).toBe(3);
      await expect(send(embedded(), text(queueNamed(`${destination.name}.>`), 'b'))).rejects.toThrow(/wildcard/);
      await expect(send(embedded(), text(destination, 'b'), { copies: 1.5 })).rejects.toThrow(/whole number/);
      expect(await browse(embedded(), destination)).toHaveLength(3);
    });
  });
}
