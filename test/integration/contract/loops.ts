import { describe, expect, test } from 'vitest';
import type { Connection } from '../../../src/bridge/connection.ts';
import { type Destination, queue, topic } from '../../../src/jms/destination.ts';
import { decodeProperties } from '../../../src/jms/properties.ts';
import { FORWARDED_BY } from '../../../src/operations/forwarding/forwarded-by.ts';
import { Forwarding, type RuleState } from '../../../src/operations/forwarding/index.ts';
import { browse, contents, eventually, filled, newQueue, newTopic } from './steps.ts';
import type { TargetName, World } from './world.ts';

type End = [TargetName | Connection, Destination];

export function describeLoops(world: World) {
  const placeOf = ([where, destination]: End) => ({
    connection: typeof where === 'string' ? world.targets[where].connection : where,
    destination,
  });

  /** Each rule runs in a window of its own, which knows nothing of the others. */
  const withWindows = (run: (start: (from: End, to: End) => Promise<RuleState>) => Promise<void>) => async () => {
    const windows: Forwarding[] = [];
    await run((from, to) => {
      windows.push(new Forwarding());
      return windows.at(-1).start({ from: placeOf(from), to: placeOf(to) });
    }).finally(() => Promise.all(windows.map((window) => window.removeAll())));
  };

  /** The message goes round once: the first rule sees it again and fails, and no rule has sent it twice. */
  async function goesRoundOnce(sender: TargetName, rules: RuleState[]) {
    await filled(world.targets[sender].connection, ['once'], rules[0].rule.from.destination);
    const expected = rules.map((_, index) => [1, index === 0 ? expect.stringContaining('loop') : undefined]);
    await eventually(() => expect(rules.map(({ count, problem }) => [count, problem])).toEqual(expected));
    expect(rules[0].status).toBe('failed');
  }

  describe('forwarding loops', () => {
    test(
      'from a read-only connection are refused at every other address of its broker',
      withWindows(async (start) => {
        const { full, embedded } = world.servers;
        const prices = newTopic();
        for (const name of ['ActiveMQ over STOMP', 'embedded'] as const) {
          await filled(world.targets[name].connection, ['creates the topic'], prices);
        }
        const readOnly = await world.connectToFull(full.url, { readOnly: true });
        const alias = await world.connectToFull(full.url.replace('127.0.0.1', 'localhost'));
        for (const target of ['ActiveMQ over STOMP', 'ActiveMQ over a WebSocket', alias] as const) {
          await expect(start([readOnly, prices], [target, prices])).rejects.toThrow(/would make a loop/);
        }
        const wildcard = topic(`${prices.name}.>`);
        await expect(start([readOnly, wildcard], ['ActiveMQ over STOMP', prices])).rejects.toThrow(/would make a loop/);
        const ours = await world.connect({ url: embedded.url, readOnly: true });
        await expect(start([ours, prices], ['embedded over STOMP', prices])).rejects.toThrow(/would make a loop/);
        expect(await start([readOnly, prices], ['embedded over STOMP', prices])).toMatchObject({ status: 'running' });
      }),
    );

    test(
      'are recognised where the login may not read advisories',
      withWindows(async (start) => {
        const { url, logins } = world.servers.full;
        const { user, password } = logins.restricted;
        const readOnly = await world.connect({ url, user, readOnly: true }, { password });
        const prices = topic(`public.${newTopic().name}`);
        await goesRoundOnce('ActiveMQ over TLS', [await start([readOnly, prices], ['ActiveMQ over STOMP', prices])]);
      }),
    );

    test(
      'are recognised from a read-only connection to Artemis',
      withWindows(async (start) => {
        const { url } = world.servers.artemis;
        for (const other of [url.replace('127.0.0.1', 'localhost'), world.servers.artemis.stompUrl]) {
          const [readOnly, prices] = [await world.connect({ url, readOnly: true }), newTopic()];
          await goesRoundOnce('Artemis', [
            await start([readOnly, prices], [await world.connect({ url: other }), prices]),
          ]);
        }
      }),
    );

    test(
      'of three windows and three brokers end after one round, and keep the message',
      withWindows(async (start) => {
        const orders = newQueue();
        await goesRoundOnce('stock ActiveMQ', [
          await start(['stock ActiveMQ', orders], ['Artemis', orders]),
          await start(['Artemis', orders], ['embedded', orders]),
          await start(['embedded', orders], ['stock ActiveMQ', orders]),
        ]);
        await eventually(async () =>
          expect(await contents(world.targets['stock ActiveMQ'].connection, orders)).toEqual(['once+1']),
        );
      }),
    );

    test(
      'of several windows end after one round, through STOMP, a virtual topic and a wildcard',
      withWindows(async (start) => {
        const [prices, { name }] = [newTopic(), newQueue()];
        await filled(world.targets.embedded.connection, ['creates the topic'], prices);
        await goesRoundOnce('embedded', [
          await start(['embedded', prices], ['ActiveMQ over STOMP', topic(`VirtualTopic.${name}`)]),
          await start(
            ['ActiveMQ over TLS', queue(`Consumer.A.VirtualTopic.${name}`)],
            ['ActiveMQ over TLS', queue(`${name}.a`)],
          ),
          await start(['ActiveMQ over TLS', queue(`${name}.*`)], ['embedded', prices]),
        ]);
      }),
    );

    test(
      'of two windows are recognised by the message id, which a virtual topic keeps',
      withWindows(async (start) => {
        const orders = newQueue();
        await goesRoundOnce('embedded', [
          await start(['embedded', orders], ['stock ActiveMQ', topic(`VirtualTopic.${orders.name}`)]),
          await start(['stock ActiveMQ', queue(`Consumer.A.VirtualTopic.${orders.name}`)], ['embedded', orders]),
        ]);
      }),
    );

    test(
      'are not seen in a chain, whose first hop over OpenWire adds no property',
      withWindows(async (start) => {
        const [first, second, third] = [newQueue(), newQueue(), newQueue()];
        const { connection } = world.targets['stock ActiveMQ'];
        const propertiesIn = async (destination: Destination) =>
          (await browse(connection, destination)).map((message) => [...decodeProperties(message).keys()]);
        await start(['embedded', first], ['stock ActiveMQ', second]);
        await filled(world.targets.embedded.connection, ['a', 'a'], first);
        await eventually(async () => expect(await propertiesIn(second)).toEqual([[], []]));
        await start(['stock ActiveMQ', second], ['stock ActiveMQ', third]);
        await eventually(async () => expect(await propertiesIn(third)).toEqual([[FORWARDED_BY], [FORWARDED_BY]]));
      }),
    );
  });
}
