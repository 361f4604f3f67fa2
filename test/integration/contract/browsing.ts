import { describe, expect, test } from 'vitest';
import type { Traffic } from '../../../src/bridge/browsing/browsing.ts';
import { createBrowsingOverMessaging } from '../../../src/bridge/browsing/over-messaging/index.ts';
import { queue as queueNamed } from '../../../src/jms/destination.ts';
import { int } from '../../../src/jms/values.ts';
import { send } from '../../../src/operations/sessions/index.ts';
import { deleteMessages } from '../../../src/operations/transfers/index.ts';
import {
  contents,
  eventually,
  filled,
  having,
  list,
  newQueue,
  newTopic,
  numbers,
  sendAll,
  text,
  textOf,
} from './steps.ts';
import { ALL_TARGETS, type World } from './world.ts';

export function describeBrowsing(world: World) {
  describe.each(ALL_TARGETS)('browsing: %s', (name) => {
    const connection = () => world.targets[name].connection;

    test('pages, jumps, searches and loads, and changes nothing', async () => {
      const queue = await filled(connection(), numbers(250));
      const before = await world.targets[name].java('state', queue);
      const all = await list(connection(), queue);
      expect(all).toMatchObject({ previews: numbers(250), total: 250 });
      expect(all.incomplete).toBeUndefined();
      expect((await list(connection(), queue, { skip: 247 })).previews).toEqual(['248', '249', '250']);
      expect(textOf(await connection().browsing.load(all.source, all.messages[209]!.key))).toBe('210');
      expect(await world.targets[name].java('state', queue)).toEqual(before);
      await send(connection(), text(queue, 'a Needle', { correlationId: "O'Brien" }));
      expect((await list(connection(), queue, { search: 'needle' })).previews).toEqual(['a Needle']);
      expect((await list(connection(), queue, { selector: "JMSCorrelationID = 'O''Brien'" })).previews).toEqual([
        'a Needle',
      ]);
      await expect(list(connection(), queue, { selector: 'a = = b' })).rejects.toMatchObject({
        type: 'InvalidSelectorException',
      });
    });

    test('watches a topic', async () => {
      const topic = await filled(connection(), ['before'], newTopic());
      const seen: Traffic['messages'] = [];
      const watch = await connection().browsing.watch(topic, ({ messages }) => seen.push(...messages));
      await filled(connection(), ['a', 'b'], topic);
      await eventually(() => expect(seen.map(({ preview }) => preview)).toEqual(['a', 'b']));
      expect(textOf(await connection().browsing.load({ kind: 'recent', destination: topic }, seen[1]!.key))).toBe('b');
      watch.dispose();
    });

    test.each(['<u>x</u>', 'a:b', '$(zap)', '订单'])('a queue named %s can be browsed and emptied', async (odd) => {
      const queue = await filled(connection(), ['a'], queueNamed(`${newQueue().name}.${odd}`));
      if (name === 'Artemis' && odd.includes('>'))
        return expect(list(connection(), queue)).rejects.toThrow(/for a wildcard/);
      const selection = await list(connection(), queue);
      expect(selection.messages).toMatchObject([{ preview: 'a', destination: queue }]);
      expect((await deleteMessages(selection)).complete).toBe(true);
      expect(await contents(connection(), queue)).toEqual([]);
    });
  });

  describe.each(['ActiveMQ over TLS', 'ActiveMQ over STOMP'] as const)('browsing a capped queue: %s', (name) => {
    test('says how far it got, with or without a selector or a count', async () => {
      const { connection } = world.targets[name];
      const queue = newQueue('capped');
      await sendAll(
        world.targets['ActiveMQ over TLS'].connection,
        numbers(1250).map((n) => text(queue, n, { persistent: false, ...having({ n: int(Number(n)) }) })),
      );
      const incomplete = expect.stringContaining('400 of 1,250');
      expect(await list(connection, queue)).toMatchObject({ previews: numbers(400), total: 1250, incomplete });
      expect(await list(connection, queue, { selector: 'n > 398' })).toMatchObject({
        previews: ['399', '400'],
        incomplete,
      });
      const uncounted = { ...connection, browsing: createBrowsingOverMessaging(connection.messaging) };
      expect(await list(uncounted, queue)).toMatchObject({
        total: undefined,
        incomplete: expect.stringMatching(/may be more/),
      });
    });
  });

  describe('browsing an external broker', () => {
    const connection = () => world.targets['ActiveMQ over TLS'].connection;

    test('a list that was left open leaves the broker, and goes on where it was though the head has gone', async () => {
      const destination = await filled(connection(), numbers(900));
      const source = { kind: 'queue', destination } as const;
      const first = await connection().browsing.page({ source, limit: 10 });
      await eventually(async () => {
        const { destinations } = await connection().management.overview();
        expect(destinations!.find((each) => each.destination.name === destination.name)).toMatchObject({
          consumers: 0,
        });
      });
      await deleteMessages({ connection: connection(), source, messages: first.messages });
      const rest = await list(connection(), destination, { cursor: first.next });
      expect([...first.messages.map(({ preview }) => preview), ...rest.previews]).toEqual(numbers(900));
    });

    test('large bodies show progress, and one that was let go loads again', async () => {
      const [queue, size] = [newQueue(), 20 * 2 ** 20];
      const external = await world.connectToFull(world.servers.full.url);
      for (const letter of 'abcd') await send(external, text(queue, letter.repeat(size)));
      const progress: number[] = [];
      await external.browsing.page(
        { source: { kind: 'queue', destination: queue }, limit: 10 },
        { onProgress: (n) => progress.push(n) },
      );
      expect(Math.max(...progress)).toBeGreaterThan(0);
      const all = await list(external, queue);
      expect(all.previews.map((preview) => preview[0])).toEqual([...'abcd']);
      expect(textOf(await external.browsing.load(all.source, all.messages[0]!.key))).toHaveLength(size);
      await deleteMessages(all);
    });

    test('looking at what does not exist does not create it', async () => {
      const [queue, topic] = [newQueue(), newTopic()];
      expect(await list(connection(), queue)).toMatchObject({ messages: [], total: 0 });
      await expect(connection().browsing.watch(topic, () => {})).rejects.toThrow(/does not exist/);
      const names = (await connection().management.overview()).destinations!.map(({ destination }) => destination.name);
      expect(names.filter((name) => name === queue.name || name === topic.name)).toEqual([]);
    });
  });
}
