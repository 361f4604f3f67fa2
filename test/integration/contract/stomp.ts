import { describe, expect, test } from 'vitest';
import { encodeBody } from '../../../src/jms/body.ts';
import { formatMessageId, type Message } from '../../../src/jms/message.ts';
import { int, string } from '../../../src/jms/values.ts';
import { send, Sessions } from '../../../src/operations/sessions/index.ts';
import { withSession } from '../../../src/operations/with-session.ts';
import {
  browse,
  contents,
  eventually,
  filled,
  having,
  newQueue,
  newTopic,
  PATIENTLY,
  sendAll,
  text,
  textOf,
} from './steps.ts';
import type { World } from './world.ts';

export function describeStomp(world: World) {
  const stomp = () => world.targets['ActiveMQ over STOMP'].connection;
  const openWire = () => world.targets['ActiveMQ over TLS'].connection;

  describe('STOMP', () => {
    test.each<[string, Partial<Message>, RegExp]>([
      ['a map', encodeBody({ type: 'map', entries: new Map([['a', int(1)]]) }), /map bodies/],
      ['no body', encodeBody({ type: 'none' }), /into empty text/],
      ['a NUL', encodeBody({ type: 'text', text: 'a\0b' }), /NUL/],
      ['a typed property', having({ n: int(1) }), /int property "n"/],
      ['a property named like a header', having({ destination: string('/queue/other') }), /"destination" for a header/],
      ['a line break in a name', having({ 'a\npersistent': string('false') }), /property named/],
      ['an overlong header', { correlationId: 'x'.repeat(11_000) }, /longer than/],
    ])('refuses to send %s', async (_, fields, reason) => {
      const queue = await filled(openWire(), ['before']);
      const message = text(queue, 'text', fields);
      expect(stomp().messaging.whyNotCarry(message)).toMatch(reason);
      await expect(send(stomp(), message)).rejects.toThrow(reason);
      expect(await contents(openWire(), queue)).toEqual(['before']);
    });

    test('carries any bytes over a socket, and refuses those that a WebSocket would change', async () => {
      const message = text(newQueue(), '', encodeBody({ type: 'bytes', bytes: Uint8Array.of(0, 255, 10) }));
      await expect(send(world.targets['ActiveMQ over a WebSocket'].connection, message)).rejects.toThrow(/not UTF-8/);
      await send(stomp(), message);
      expect([...(await browse(stomp(), message.destination))[0]!.content!]).toEqual([0, 255, 10]);
    });

    test.each(['ActiveMQ over STOMP', 'ActiveMQ over a WebSocket'] as const)(
      '%s never shows or consumes a text cut at a NUL',
      async (name) => {
        const { connection } = world.targets[name];
        const queue = await filled(openWire(), ['cut\0here']);
        await expect(browse(connection, queue)).rejects.toThrow(/holds a NUL/);
        const receiving = withSession(connection, { mode: 'auto' }, async (session) =>
          (await session.createConsumer({ destination: queue })).receive(PATIENTLY),
        );
        await expect(receiving).rejects.toThrow(/holds a NUL/);
        expect(await contents(openWire(), queue)).toEqual(['cut\0here']);
      },
    );

    test('a property that looks like the end of a browse does not end it', async () => {
      const queue = newQueue();
      await sendAll(openWire(), [text(queue, 'a', having({ browser: string('end') })), text(queue, 'b')]);
      expect(await contents(stomp(), queue)).toEqual(['a', 'b']);
    });

    test('passes over a message that another consumer holds', async () => {
      const queue = await filled(openWire(), ['held', 'free']);
      await withSession(openWire(), { mode: 'client' }, async (holder) => {
        await (await holder.createConsumer({ destination: queue })).receive(PATIENTLY);
        await withSession(stomp(), { mode: 'auto' }, async (session) => {
          expect(textOf(await (await session.createConsumer({ destination: queue })).receive(PATIENTLY))).toBe('free');
        });
      });
    });

    test('asks before consuming a body that it may be unable to show', async () => {
      const message = text(newQueue(), '', encodeBody({ type: 'map', entries: new Map([['a', int(1)]]) }));
      const { last } = await send(openWire(), message);
      const warnings: string[] = [];
      const sessions = new Sessions({ confirmLastDelivery: async (warning) => !warnings.push(warning) });
      expect(await (await sessions.autoSession(stomp())).receive(message)).toEqual({ outcome: 'declined' });
      expect(warnings).toEqual([expect.stringMatching(/map, object or stream/)]);
      expect((await browse(openWire(), message.destination)).map(({ id }) => formatMessageId(id))).toEqual([
        formatMessageId(last!.id),
      ]);
      await sessions.closeAll();
    });

    test('on Artemis it sends and subscribes, and refuses what would consume', async () => {
      const connection = await world.connect({ url: world.servers.artemis.stompUrl });
      const { java } = world.targets.Artemis;
      const queue = await filled(connection, ['a']);
      const before = await java('state', queue);
      expect(before).toEqual([expect.stringContaining('text a')]);
      for (const action of ['browse', 'receive', 'receiveInTransaction'] as const) {
        expect(connection.messaging.whyNot(action)).toMatch(/^Artemis .* OpenWire/);
      }
      await expect(browse(connection, queue)).rejects.toThrow(/would consume/);
      const receiving = withSession(connection, { mode: 'auto' }, (session) =>
        session.createConsumer({ destination: queue }),
      );
      await expect(receiving).rejects.toThrow(/exactly one/);
      expect(await java('state', queue)).toEqual(before);

      const sessions = new Sessions({ confirmLastDelivery: async () => true });
      const { received, subscription } = await sessions.subscribe(connection, { topic: newTopic() });
      await filled(world.targets.Artemis.connection, ['news'], subscription.topic);
      await eventually(() => expect(received.summaries()).toMatchObject([{ preview: 'news' }]));
      await sessions.closeAll();
    });
  });
}
