import { describe, expect, test } from 'vitest';
import type { Session, SessionMode } from '../../../src/bridge/messaging/messaging.ts';
import { decodeBody, encodeBody } from '../../../src/jms/body.ts';
import { topic } from '../../../src/jms/destination.ts';
import { decodeProperties } from '../../../src/jms/properties.ts';
import { string } from '../../../src/jms/values.ts';
import { request } from '../../../src/operations/request.ts';
import { send } from '../../../src/operations/sessions/index.ts';
import { withSession } from '../../../src/operations/with-session.ts';
import {
  BRIEFLY,
  browse,
  contents,
  eventually,
  filled,
  having,
  marked,
  newClientId,
  newQueue,
  newTopic,
  numbers,
  PATIENTLY,
  sendAll,
  text,
  textOf,
} from './steps.ts';
import { ALL_TARGETS, OPENWIRE_TARGETS, type World } from './world.ts';

export function describeMessaging(world: World) {
  describe.each(ALL_TARGETS)('messaging: %s', (name) => {
    const connection = () => world.targets[name].connection;
    const java: World['targets']['embedded']['java'] = (...args) => world.targets[name].java(...args);
    const inSession = (mode: SessionMode, work: (session: Session) => Promise<void>, clientId?: string) =>
      withSession(connection(), { mode, clientId }, work);
    /** The count that Java sees, which STOMP does not show. */
    const deliveries = async (queue) =>
      (await java('state', queue))
        .map((line) => /delivery=(\d+) text (\S+)/.exec(line)!)
        .map(([, count, body]) => `${body}:${Number(count) + (name === 'Artemis' ? 1 : 0)}`);

    test('Java reads what we send', async () => {
      const queue = newQueue();
      const headers = {
        priority: 9,
        correlationId: 'a:b\nc',
        type: 'order',
        replyTo: topic('replies'),
        persistent: false,
      };
      const properties = having({ path: string(' C:\\new é '), JMS_vendor_x: string('x') });
      const sent = await send(connection(), text(queue, '订单\r😀', { ...headers, ...properties }), {
        timeToLive: 3_600_000,
      });
      const { timestamp } = sent.last!;
      await eventually(async () =>
        expect(await java('contents', queue)).toEqual([
          'text 订单<CR>😀 {JMS_vendor_x=String:x, path=String: C:\\new é } mode=1 priority=9 correlation=a:b<LF>c ' +
            `type=order replyTo=topic://replies sent=${timestamp} expires=${timestamp + 3_600_000}`,
        ]),
      );
      const bytes = newQueue();
      await send(connection(), text(bytes, '', encodeBody({ type: 'bytes', bytes: Buffer.from('a\0é') })));
      expect(await java('contents', bytes)).toEqual([expect.stringMatching(/^bytes 6100c3a9 \{\} mode=2 priority=4/)]);
    });

    test('we read what Java sends, and browsing leaves it exactly as it was', async () => {
      const queue = newQueue();
      await java('sendEveryType', queue);
      const before = await java('state', queue);
      const messages = await browse(connection(), queue);
      expect(messages).toHaveLength(6);
      expect(textOf(messages[0])).toBe('订单\r😀');
      expect(messages[0]).toMatchObject({
        priority: 7,
        correlationId: "O'Brien: 1",
        type: 'order',
        persistent: true,
        redeliveries: 0,
      });
      expect(decodeProperties(messages[0]!).get('aString')).toEqual(string(' C:\\new é '));
      expect(await browse(connection(), queue, 'aShort = -300 AND aLong > 5')).toHaveLength(6);
      expect(await browse(connection(), queue, "aShort = '-300'")).toHaveLength(0);
      for await (const first of connection().messaging.browse(queue)) if (first) break;
      expect(await java('state', queue)).toEqual(before);
    });

    test('a browse goes on past its prefetch', async () => {
      expect(await contents(connection(), await filled(connection(), numbers(550)))).toEqual(numbers(550));
    });

    test('sends show at the commit and never after a rollback or a close', async () => {
      const queue = await filled(connection(), ['first']);
      await inSession('transacted', async (session) => {
        await session.send(text(queue, 'kept'));
        expect(await contents(connection(), queue)).toEqual(['first']);
        await session.commit();
        await session.send(text(queue, 'rolled back'));
        await session.rollBack();
        await session.commit();
        await session.send(text(queue, 'left open'));
      });
      expect(await contents(connection(), queue)).toEqual(['first', 'kept']);
    });

    test.each(['auto', 'dups-ok'] as const)('a receive in %s mode takes exactly one', async (mode) => {
      const queue = await filled(connection(), ['a', 'b', 'c']);
      await inSession(mode, async (session) => {
        const consumer = await session.createConsumer({ destination: queue });
        expect(marked(await consumer.receive(PATIENTLY))).toBe('a');
      });
      expect(await deliveries(queue)).toEqual(['b:1', 'c:1']);
    });

    test.each(['transacted', 'client'] as const)(
      '%s: giving back keeps the order and counts one delivery',
      async (mode) => {
        const queue = await filled(connection(), ['a', 'b', 'c', 'd']);
        await inSession(mode, async (session) => {
          const consumer = await session.createConsumer({ destination: queue });
          const next = async () => textOf(await consumer.receive(PATIENTLY));
          const giveBack = async () =>
            (await (mode === 'client' ? session.recover() : session.rollBack())).returned.map(textOf);
          expect([await next(), await next()]).toEqual(['a', 'b']);
          expect(await giveBack()).toEqual(['a', 'b']);
          await eventually(async () => expect(await deliveries(queue)).toEqual(['a:2', 'b:2', 'c:1', 'd:1']));
          expect(await next()).toBe('a');
          await giveBack();
          await eventually(async () => expect(await deliveries(queue)).toEqual(['a:3', 'b:2', 'c:1', 'd:1']));
          expect([await next(), await next()]).toEqual(['a', 'b']);
          await (mode === 'client' ? session.acknowledge() : session.commit());
          expect(await next()).toBe('c');
        });
        await eventually(async () => expect(await deliveries(queue)).toEqual(['c:2', 'd:1']));
      },
    );

    test('a receive that found nothing, or was cancelled, takes nothing later', async () => {
      const queue = await filled(connection(), ['a']);
      await inSession('client', async (idle) => {
        const consumer = await idle.createConsumer({ destination: queue });
        await consumer.receive(PATIENTLY);
        expect(await consumer.receive(BRIEFLY)).toBeUndefined();
        await expect(consumer.receive({ ...PATIENTLY, signal: AbortSignal.timeout(100) })).rejects.toThrow();
        await idle.acknowledge();
        await filled(connection(), ['b'], queue);
        await inSession('auto', async (other) => {
          expect(marked(await (await other.createConsumer({ destination: queue })).receive(PATIENTLY))).toBe('b');
        });
      });
    });

    test('a message that arrives just after a cancel is left in its queue, unflagged', async () => {
      const queue = await filled(connection(), ['a']);
      await inSession('auto', async (session) => {
        const consumer = await session.createConsumer({ destination: queue });
        await consumer.receive(PATIENTLY);
        const cancel = new AbortController();
        const cancelled = expect(consumer.receive({ ...PATIENTLY, signal: cancel.signal })).rejects.toThrow();
        cancel.abort();
        await filled(connection(), ['b'], queue);
        await cancelled;
      });
      await inSession('auto', async (other) => {
        const message = await (await other.createConsumer({ destination: queue })).receive(PATIENTLY);
        expect([marked(message), message.redeliveries]).toEqual(['b', 0]);
      });
    });

    test('receives by selector, skips what has expired, and refuses a bad selector', async () => {
      const queue = newQueue();
      await sendAll(connection(), [
        text(queue, 'a'),
        text(queue, 'late', { type: 'x', expiration: 1 }),
        text(queue, 'b', { type: 'x' }),
      ]);
      await inSession('auto', async (session) => {
        const consumer = await session.createConsumer({ destination: queue, selector: "JMSType = 'x'" });
        expect(textOf(await consumer.receive(PATIENTLY))).toBe('b');
        await expect(session.createConsumer({ destination: queue, selector: 'a = = b' })).rejects.toThrow(
          /selector|filter|Expected a property/i,
        );
      });
      expect(await contents(connection(), queue)).toEqual(['a']);
    });

    test('an idle consumer does not keep a message group from others', async () => {
      const queue = newQueue();
      await sendAll(
        connection(),
        ['a', 'b'].map((body) => text(queue, body, { groupId: 'group' })),
      );
      const take = async (session: Session) =>
        textOf(await (await session.createConsumer({ destination: queue })).receive(PATIENTLY));
      await inSession('auto', async (first) => {
        expect(await take(first)).toBe('a');
        await inSession('auto', async (second) => expect(await take(second)).toBe('b'));
      });
    });

    test("a plain subscriber's rollback redelivers, and the subscription goes on", async () => {
      const destination = newTopic();
      await inSession('transacted', async (session) => {
        const consumer = await session.createConsumer({ destination });
        await filled(connection(), ['a', 'b'], destination);
        expect(marked(await consumer.receive(PATIENTLY))).toBe('a');
        await session.rollBack();
        expect([marked(await consumer.receive(PATIENTLY)), marked(await consumer.receive(PATIENTLY))]).toEqual([
          'a+1',
          'b',
        ]);
        await session.commit();
        expect(await consumer.receive(BRIEFLY)).toBeUndefined();
      });
    });

    test('a durable subscription keeps its backlog until it is removed', async () => {
      const options = { destination: newTopic(), subscriptionName: 'mine', selector: 'JMSPriority = 4' };
      const clientId = newClientId();
      await inSession('auto', async (session) => void (await session.createConsumer(options)), clientId);
      await filled(connection(), ['a', 'b', 'c'], options.destination);
      await inSession(
        'client',
        async (session) => {
          const consumer = await session.createConsumer(options);
          expect(marked(await consumer.receive(PATIENTLY))).toBe('a');
          await session.recover();
          expect(marked(await consumer.receive(PATIENTLY))).toBe('a+1');
          await session.acknowledge();
          expect(textOf(await consumer.receive(PATIENTLY))).toBe('b');
        },
        clientId,
      );
      await inSession(
        'auto',
        async (session) => {
          await session.unsubscribe('mine');
          expect(await (await session.createConsumer(options)).receive(BRIEFLY)).toBeUndefined();
        },
        clientId,
      );
    });

    test('listens to a topic until told to stop, and never to a queue', async () => {
      const destination = await filled(connection(), ['before'], newTopic());
      const stop = new AbortController();
      const heard: unknown[] = [];
      const onReady = () => void filled(connection(), numbers(250), destination);
      for await (const message of connection().messaging.listen(destination, { signal: stop.signal, onReady })) {
        if (heard.push(textOf(message)) === 250) stop.abort();
      }
      expect(heard).toEqual(numbers(250));
      const queue = await filled(connection(), ['a']);
      await expect(Array.fromAsync(connection().messaging.listen(queue, {}))).rejects.toThrow(/would consume/);
    });

    test.each(['a temporary', 'a shared'])('a request gets its reply on %s queue', async (kind) => {
      const queue = newQueue();
      const replyTo = kind === 'a shared' ? await filled(connection(), ["somebody else's"]) : null;
      const asking = request(connection(), text(queue, 'ping', { replyTo }));
      await eventually(async () => expect(await contents(connection(), queue)).toEqual(['ping']));
      await java('reply', queue);
      expect(textOf((await asking).reply)).toBe('PING');
      if (replyTo) expect(await contents(connection(), replyTo)).toEqual(["somebody else's"]);
      const unanswered = await request(connection(), text(queue, 'ping', { replyTo }), { timeoutMs: 100 });
      expect(unanswered.reply).toBeUndefined();
      expect(unanswered.elapsedMs).toBeGreaterThan(90);
    });
  });

  test.each(OPENWIRE_TARGETS)('OpenWire keeps every type from Java on %s', async (name) => {
    const { connection, java } = world.targets[name];
    const queue = newQueue();
    await java('sendEveryType', queue);
    const messages = await browse(connection, queue);
    expect(messages.map(({ bodyType }) => bodyType)).toEqual(['text', 'bytes', 'map', 'stream', 'object', 'none']);
    const long = { type: 'long', value: 2n ** 53n + 1n };
    expect(decodeProperties(messages[5]!).get('aLong')).toEqual(long);
    expect(decodeBody(messages[3]!)).toMatchObject({
      values: expect.arrayContaining([long, { type: 'short', value: -300 }]),
    });
  });

  test("a message beyond the broker's frame limit is refused, and the session goes on", async () => {
    const { connection } = world.targets['stock ActiveMQ'];
    const queue = newQueue();
    await withSession(connection, { mode: 'auto' }, async (session) => {
      await expect(session.send(text(queue, 'x'.repeat(11 * 2 ** 20)))).rejects.toThrow('the broker takes 10.0 MiB');
      await session.send(text(queue, 'small'));
    });
    expect(await contents(connection, queue)).toEqual(['small']);
  });
}
