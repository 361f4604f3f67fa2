import { describe, expect, test } from 'vitest';
import { queue as queueNamed, topic as topicNamed } from '../../../src/jms/destination.ts';
import { int } from '../../../src/jms/values.ts';
import { describeRule, Forwarding } from '../../../src/operations/forwarding/index.ts';
import { isAcknowledgement, startRelay } from './relay.ts';
import { contents, eventually, filled, having, newQueue, newTopic, sendAll, text } from './steps.ts';
import type { TargetName, World } from './world.ts';

export function describeForwarding(world: World) {
  const at = (name: TargetName, destination = newQueue()) => ({
    connection: world.targets[name].connection,
    destination,
  });
  const holds = ({ connection, destination }, texts: string[]) =>
    eventually(async () => expect(await contents(connection, destination)).toEqual(texts));
  const withRules = (run: (forwarding: Forwarding) => Promise<void>) => async () => {
    const forwarding = new Forwarding();
    await run(forwarding).finally(() => forwarding.removeAll());
  };

  /** A queue of the stock ActiveMQ, directly and through a relay. */
  async function relayed() {
    const relay = await world.kept(startRelay(world.servers.stock.port));
    const direct = at('stock ActiveMQ');
    return { relay, direct, place: { ...direct, connection: await world.connect({ url: relay.url }) } };
  }

  describe('forwarding', () => {
    test(
      'moves every type, stops and resumes',
      withRules(async (forwarding) => {
        const [from, to] = [at('stock ActiveMQ'), at('embedded')];
        const { java } = world.targets['stock ActiveMQ'];
        await java('sendEveryType', from.destination);
        const original = await java('contents', from.destination);
        await filled(from.connection, ['unselected'], from.destination);
        const rule = { from, to, selector: 'JMSPriority = 7' };
        expect(describeRule(rule)).toMatch(/are removed from it/);
        const state = await forwarding.start(rule);
        await holds(from, ['unselected']);
        expect(await world.targets.embedded.java('contents', to.destination)).toEqual(original);
        await forwarding.stop(state.id);
        await sendAll(from.connection, [text(from.destination, 'later', { priority: 7 })]);
        expect(state).toMatchObject({ status: 'stopped', count: 6 });
        await forwarding.resume(state.id);
        await eventually(() => expect(state).toMatchObject({ status: 'running', count: 7 }));
      }),
    );

    test(
      'mirrors a topic, even from a read-only connection',
      withRules(async (forwarding) => {
        const { connection, destination } = at('stock ActiveMQ', newTopic());
        await filled(connection, ['before'], destination);
        const readOnly = await world.connect({ url: world.servers.stock.url, readOnly: true });
        const to = at('embedded');
        await forwarding.start({ from: { connection: readOnly, destination }, to });
        await filled(connection, ['a', 'b'], destination);
        await holds(to, ['a', 'b']);
        await expect(forwarding.start({ from: { connection: readOnly, destination: newQueue() }, to })).rejects.toThrow(
          /read-only/,
        );
      }),
    );

    test(
      'takes nothing while the target is away, and resumes',
      withRules(async (forwarding) => {
        const { relay, direct, place } = await relayed();
        const from = at('embedded');
        const state = await forwarding.start({ from, to: place });
        relay.goDown();
        await eventually(() =>
          expect(state).toMatchObject({ status: 'waiting', problem: expect.stringMatching(/^Waiting for/) }),
        );
        await filled(from.connection, ['a', 'b'], from.destination);
        await holds(from, ['a', 'b']);
        relay.comeBack();
        await holds(from, []);
        await holds(direct, ['a', 'b']);
        expect(state).toMatchObject({ status: 'running', count: 2, possibleDuplicates: 0 });
      }),
    );

    test(
      "sends again when the target's answer is lost, and says so",
      withRules(async (forwarding) => {
        const { relay, direct, place } = await relayed();
        const from = at('embedded', await filled(world.targets.embedded.connection, ['in doubt']));
        relay.loseAnswerTo((chunk) => chunk.includes('in doubt'));
        const state = await forwarding.start({ from, to: place });
        await holds(from, []);
        await holds(direct, ['in doubt', 'in doubt']);
        expect(state).toMatchObject({ count: 1, possibleDuplicates: 1 });
      }),
    );

    test(
      'resumes after the source is lost, and forwards each message once',
      withRules(async (forwarding) => {
        const { relay, direct, place } = await relayed();
        const to = at('embedded');
        await filled(direct.connection, ['a', 'b'], direct.destination);
        relay.loseAnswerTo((chunk) => isAcknowledgement(chunk) && chunk.includes(direct.destination.name));
        await forwarding.start({ from: place, to });
        await holds(direct, []);
        await holds(to, ['a', 'b']);
      }),
    );

    test(
      'fails at a message that the target cannot carry, and leaves it',
      withRules(async (forwarding) => {
        const [from, to] = [at('embedded'), at('ActiveMQ over STOMP')];
        await sendAll(from.connection, [
          text(from.destination, 'plain'),
          text(from.destination, 'typed', having({ n: int(1) })),
        ]);
        const state = await forwarding.start({ from, to });
        await eventually(() =>
          expect(state).toMatchObject({ status: 'failed', count: 1, problem: expect.stringContaining('int property') }),
        );
        await holds(from, ['typed+1']);
        await expect(forwarding.start({ from: to, to: at('embedded') })).rejects.toThrow(/empty text/);
      }),
    );

    test(
      'refuses loops, however they are spelt',
      withRules(async (forwarding) => {
        const { name } = newQueue();
        const queue = queueNamed(name);
        const refused = (from, to) => expect(forwarding.start({ from, to })).rejects.toThrow(/loop/);
        await refused(at('embedded', queueNamed(`${name}.>`)), at('embedded', queueNamed(`${name}.out`)));
        await refused(
          at('embedded', queueNamed(`Consumer.A.VirtualTopic.${name}`)),
          at('embedded', topicNamed(`VirtualTopic.${name}`)),
        );
        await refused(at('ActiveMQ over TLS', queue), at('ActiveMQ over STOMP', queue));
        await forwarding.start({ from: at('embedded', queue), to: at('stock ActiveMQ', queue) });
        await forwarding.start({ from: at('stock ActiveMQ', queue), to: at('Artemis', queue) });
        await refused(at('Artemis', queue), at('embedded', queue));
        expect(forwarding.all()).toHaveLength(2);
      }),
    );
  });
}
