import { describe, expect, test } from 'vitest';
import type { Connection } from '../../../src/bridge/connection.ts';
import { deleteAfterAsking } from '../../../src/commands/deletion.ts';
import { purge } from '../../../src/commands/purge.ts';
import { applicationsOf } from '../../../src/jms/applications-of.ts';
import { type Destination, queue, topic } from '../../../src/jms/destination.ts';
import { findDurable } from '../../../src/jms/overview.ts';
import { Forwarding } from '../../../src/operations/forwarding/index.ts';
import { Sessions } from '../../../src/operations/sessions/index.ts';
import { withSession } from '../../../src/operations/with-session.ts';
import { countsOf } from '../connections/support.ts';
import {
  contents,
  eventually,
  filled,
  newClientId,
  newQueue,
  newTopic,
  numbers,
  PATIENTLY,
  sendAll,
  text,
} from './steps.ts';
import { connectApplication } from './application.ts';
import { ALL_TARGETS, type World } from './world.ts';

/** A window whose user agrees to every question, after `whileAsked` has run for it. */
function windowWith(...whileAsked: (() => Promise<unknown>)[]) {
  const questions: string[] = [];
  const said: string[] = [];
  async function ask(question: string, _action: string, detail: string) {
    questions.push(`${question} ${detail}`);
    return (await whileAsked.shift()?.()) !== 'decline';
  }
  const say = (text: string) => void said.push(text);
  const progress = (_title: string, work: (signal: AbortSignal, tell: () => void) => unknown) =>
    work(new AbortController().signal, () => {});
  const sessions = new Sessions({ confirmLastDelivery: async () => true });
  const forwarding = new Forwarding();
  async function confirm(question: string, action: string, detail: string) {
    if (!(await ask(question, action, detail))) throw new Error('declined');
  }
  const report = { ask, confirm, progress, done: say, info: say, error: say };
  return { questions, said, sessions, forwarding, context: { report, sessions, forwarding } as never };
}

const publish = (connection: Connection, destination: Destination, texts: string[]) =>
  sendAll(
    connection,
    texts.map((each) => text(destination, each)),
  );

async function durableOn(connection: Connection, destination: Destination, name = 'audit') {
  const durable = { clientId: newClientId(), name };
  await connection.management.createDurable({ ...durable, topic: destination, selector: null });
  return durable;
}

const backlogOf = async ({ management }: Connection, durable) =>
  findDurable((await management.overview()).durables, durable)?.backlog;

/** Purge, Delete Destination and Remove Durable Subscription, from the question to the report. */
export function describeDeletion(world: World) {
  const embedded = () => world.targets.embedded.connection;
  const classic = () => world.targets['ActiveMQ over TLS'].connection;
  const stockWithJolokia = () => {
    const { url, jolokia } = world.servers.stock;
    return world.connect(
      { url, jolokia: { url: jolokia.url, user: jolokia.user } },
      { jolokiaPassword: jolokia.password },
    );
  };

  const ASKS_AGAIN = /arrived after the last question\. This deletes 3 messages\..* deleted too\.$/;
  const decline = async () => 'decline';

  test('a purge leaves what arrived while it asked, on the embedded broker', async () => {
    const destination = await filled(embedded(), ['old']);
    const window = windowWith(() => filled(embedded(), numbers(51), destination));
    await purge(window.context, [{ connection: embedded(), destination }]);
    expect(window.questions).toEqual([expect.stringMatching(/deletes 1 message\./)]);
    expect(window.said[0]).toMatch(/^Purged 1 message .* Left 51 messages/);
    expect(await contents(embedded(), destination)).toEqual(numbers(51));
  });

  test.each([...ALL_TARGETS.filter((name) => name !== 'embedded'), 'a Jolokia that forbids it'] as const)(
    'a purge asks again if messages with old timestamps arrived while it asked, on %s',
    async (name) => {
      const connection = name in world.targets ? world.targets[name].connection : await stockWithJolokia();
      const destination = await filled(connection, ['old']);
      const arrive = () =>
        withSession(connection, { mode: 'auto' }, async (session) => {
          for (const each of ['a', 'b'])
            await session.send(text(destination, each, { timestamp: 1 }), { keepTimestamp: true });
        });
      const declining = windowWith(arrive, decline);
      await expect(purge(declining.context, [{ connection, destination }])).rejects.toThrow('declined');
      expect(declining.questions).toEqual([
        expect.stringMatching(/deletes 1 message\./),
        expect.stringMatching(ASKS_AGAIN),
      ]);
      expect([declining.said, await contents(connection, destination)]).toEqual([[], ['old', 'a', 'b']]);

      const agreeing = windowWith(arrive, arrive);
      await purge(agreeing.context, [{ connection, destination }]);
      expect(agreeing.said).toEqual([expect.stringMatching(/^Purged 7 messages/)]);
    },
  );

  describe.each(['embedded', 'ActiveMQ over TLS', 'embedded over STOMP', 'Artemis'] as const)(
    'on %s, a purge',
    (name) => {
      test('takes nothing new in place of what was consumed while it asked, though a clock is behind', async () => {
        const { connection } = world.targets[name];
        const sender = name === 'embedded over STOMP' ? embedded() : connection;
        const destination = await filled(sender, ['a', 'b']);
        const window = windowWith(
          () =>
            withSession(sender, { mode: 'auto' }, async (session) => {
              await (await session.createConsumer({ destination })).receive(PATIENTLY);
              await session.send(text(destination, 'new', { timestamp: 1 }), { keepTimestamp: true });
            }),
          decline,
        );
        const purging = purge(window.context, [{ connection, destination }]);
        await (name === 'embedded' ? purging : expect(purging).rejects.toThrow('declined'));
        expect(await contents(sender, destination)).toEqual(name === 'embedded' ? ['new'] : ['b', 'new']);
      });

      test('takes a message whose timestamp is ahead', async () => {
        const { connection } = world.targets[name];
        const sender = name === 'embedded over STOMP' ? embedded() : connection;
        const ahead = text(newQueue(), 'ahead', { timestamp: Date.now() + 3_600_000 });
        await withSession(sender, { mode: 'auto' }, (session) => session.send(ahead, { keepTimestamp: true }));
        await purge(windowWith().context, [{ connection, destination: ahead.destination }]);
        expect(await contents(sender, ahead.destination)).toEqual([]);
      });
    },
  );

  test('a purge through Jolokia reaches beyond what the broker has paged in', async () => {
    const destination = await filled(classic(), numbers(1500));
    const window = windowWith();
    await purge(window.context, [{ connection: classic(), destination }]);
    expect(window.said[0]).toMatch(/^Purged 1,500 messages/);
    expect(await contents(classic(), destination)).toEqual([]);
  });

  test('a purge through Jolokia takes a message whose timestamp is ahead, though the queue has a consumer', async () => {
    const ahead = text(newQueue(), 'ahead', { timestamp: Date.now() + 3_600_000 });
    await withSession(classic(), { mode: 'auto' }, async (session) => {
      await session.send(ahead, { keepTimestamp: true });
      await session.createConsumer({ destination: ahead.destination, selector: 'x = 1' });
      await purge(windowWith().context, [{ connection: classic(), destination: ahead.destination }]);
    });
    expect(await contents(classic(), ahead.destination)).toEqual([]);
  });

  test('a purge of a backlog leaves what arrived while it asked, and asks nothing where it cannot be done', async () => {
    const prices = newTopic();
    const durable = await durableOn(embedded(), prices);
    await publish(embedded(), prices, ['old']);
    await purge(windowWith(() => publish(embedded(), prices, ['a', 'b'])).context, [
      { connection: embedded(), durable },
    ]);
    expect(await backlogOf(embedded(), durable)).toBe(2);

    const window = windowWith();
    await expect(purge(window.context, [{ connection: classic(), durable }])).rejects.toThrow(/queue only/);
    expect(window.questions).toEqual([]);
  });

  describe.each(['embedded', 'ActiveMQ over TLS'] as const)('deleting on %s', (name) => {
    const target = () => world.targets[name].connection;

    test('says what did not exist, or existed already', async () => {
      const [connection, destination, window] = [target(), newQueue(), windowWith()];
      await deleteAfterAsking(window.context, connection, [destination]);
      expect(window).toMatchObject({ questions: [], said: [expect.stringContaining('does not exist')] });
      const { management } = connection;
      expect(await management.deleteDestination(destination)).toBe(false);
      expect([
        await management.createDestination(destination),
        await management.createDestination(destination),
      ]).toEqual([true, false]);
      await expect(management.createDestination(topic('ActiveMQ.Advisory.Mine'))).rejects.toThrow(/advisory/);
    });

    test('asks again if messages arrived, and then deletes only if the user agrees again', async () => {
      const connection = target();
      const destination = await filled(connection, ['old']);
      const more = () => filled(connection, ['a', 'b'], destination);
      const declining = windowWith(more, async () => 'decline');
      await deleteAfterAsking(declining.context, connection, [destination]);
      expect(declining).toMatchObject({
        questions: [
          expect.stringContaining('deletes 1 message.'),
          expect.stringMatching(/arrived.*deletes 3 messages/),
        ],
        said: [],
      });
      expect(await contents(connection, destination)).toEqual(['old', 'a', 'b']);

      const agreeing = windowWith(more, more);
      await deleteAfterAsking(agreeing.context, connection, [destination]);
      expect(agreeing.questions[1]).toContain('Any that arrive before you answer are deleted too.');
      expect(agreeing.said).toEqual([`Deleted queue://${destination.name} on ${connection.name}`]);
      expect(await countsOf(connection, destination)).toBeUndefined();
    });

    test('removes several durable subscriptions, and asks again about the one that grew', async () => {
      const [connection, quiet, busy] = [target(), newTopic(), newTopic()];
      const durables = [await durableOn(connection, quiet, 'quiet'), await durableOn(connection, busy, 'busy')];
      const window = windowWith(
        () => publish(connection, busy, ['new']),
        async () => 'decline',
      );
      await deleteAfterAsking(window.context, connection, durables);
      expect(window.said).toEqual([expect.stringMatching(/^Removed the durable subscription quiet of client \w+ on/)]);
      expect(window.questions).toEqual([
        expect.stringMatching(/^Remove the durable subscriptions quiet of .* and busy of .* No message is waiting/),
        expect.stringMatching(/^Remove the durable subscription busy of .* deletes 1 message/),
      ]);
      expect([await backlogOf(connection, durables[0]), await backlogOf(connection, durables[1])]).toEqual([
        undefined,
        1,
      ]);
    });

    test('clears a topic of durable subscriptions and of our subscribers', async () => {
      const [connection, prices, window] = [target(), newTopic(), windowWith()];
      const durable = await durableOn(connection, prices);
      await publish(connection, prices, ['a', 'b']);
      await window.sessions.subscribe(connection, { topic: prices, label: 'Plain' });
      await window.sessions.subscribe(connection, {
        topic: prices,
        durable: { clientId: newClientId(), name: 'mine' },
      });
      await deleteAfterAsking(window.context, connection, [prices]);
      expect(window.questions).toEqual([
        expect.stringMatching(
          /deletes 2 messages.* closes the subscriber Plain, closes the subscriber mine and removes the durable subscriptions/,
        ),
      ]);
      expect(window.said).toEqual([`Deleted topic://${prices.name} on ${connection.name}`]);
      expect([await countsOf(connection, prices), await backlogOf(connection, durable)]).toEqual([
        undefined,
        undefined,
      ]);
      expect(window.sessions.subscribers()).toEqual([]);
    });

    test('clears a queue of our transaction and forwarding rule', async () => {
      const [connection, window] = [target(), windowWith()];
      const destination = await filled(connection, ['a']);
      const session = await window.sessions.open(connection, { mode: 'transacted' });
      await session.receive({ destination, ...PATIENTLY });
      await session.send(text(newQueue(), 'uncommitted'));
      const rule = await window.forwarding.start({
        from: { connection, destination },
        to: { connection, destination: newQueue() },
      });
      await deleteAfterAsking(window.context, connection, [destination]);
      expect(window.questions).toEqual([
        expect.stringMatching(
          /stops forwarding from .* rolls back and closes Transaction 1 \(discarding 1 uncommitted send\)/,
        ),
      ]);
      expect(window.said).toEqual([`Deleted queue://${destination.name} on ${connection.name}`]);
      expect([rule.status, session.isOpen]).toEqual(['stopped', false]);
      expect(await countsOf(connection, rule.rule.to.destination)).toBeUndefined();
    });

    test('names a transaction that has only sent to the queue, and rolls it back', async () => {
      const [connection, window] = [target(), windowWith()];
      const destination = await filled(connection, ['a']);
      const session = await window.sessions.open(connection, { mode: 'transacted' });
      await session.send(text(destination, 'uncommitted'));
      await deleteAfterAsking(window.context, connection, [destination]);
      expect(window.questions).toEqual([expect.stringContaining('(discarding 1 uncommitted send)')]);
      expect([session.isOpen, await countsOf(connection, destination)]).toEqual([false, undefined]);
    });

    test('leaves open a session that only received from the queue earlier', async () => {
      const [connection, window] = [target(), windowWith()];
      const destination = await filled(connection, ['a']);
      const session = await window.sessions.autoSession(connection);
      await session.receive({ destination, ...PATIENTLY });
      await deleteAfterAsking(window.context, connection, [destination]);
      expect(window.said).toEqual([`Deleted queue://${destination.name} on ${connection.name}`]);
      expect(session.isOpen).toBe(true);
      await session.close();
    });

    test('names the application that consumes, and asks only about the rest', async () => {
      const [connection, used, unused] = [target(), newQueue(), await filled(target(), ['a'])];
      const { full, embedded } = world.servers;
      const clientId = newClientId();
      const application = await connectApplication(
        name === 'embedded' ? embedded : full,
        full.logins.admin,
        clientId,
        used,
      );
      await eventually(async () => expect(await countsOf(connection, used)).toMatchObject({ consumers: 1 }));
      const [alone, both] = [windowWith(), windowWith()];
      await deleteAfterAsking(alone.context, connection, [used]);
      await deleteAfterAsking(both.context, connection, [used, unused]);
      const overview = await connection.management.overview();
      const { connectionId } = overview.clients.find((client) => client.clientId === clientId);
      const { name: shown } = applicationsOf(overview).find(({ connectionIds }) =>
        connectionIds.includes(connectionId),
      );
      application.destroy();
      const refusal = `queue://${used.name} is in use by the application ${shown}.`;
      expect(alone).toMatchObject({ questions: [], said: [expect.stringContaining(refusal)] });
      expect(both.questions).toEqual([
        expect.stringMatching(`^Delete queue://${unused.name} on .* Not included: ${RegExp.escape(refusal)}`),
      ]);
      expect(both.said).toEqual([
        expect.stringMatching(`^Deleted queue://${unused.name} on .* ${RegExp.escape(refusal)}`),
      ]);
    });

    test('takes a name with a wildcard literally, or refuses before it asks', async () => {
      const [connection, stem, window] = [target(), `Consumer.${newClientId()}.VirtualTopic`, windowWith()];
      const [wildcard, matching] = [queue(`${stem}.>`), await filled(connection, ['kept'], queue(`${stem}.orders`))];
      await withSession(connection, { mode: 'auto' }, (session) =>
        session.createConsumer({ destination: wildcard, selector: '1 = 0' }),
      );
      await deleteAfterAsking(window.context, connection, [wildcard]);
      expect(window.said).toEqual([expect.stringMatching(name === 'embedded' ? /^Deleted/ : /has a wildcard/)]);
      expect(window.questions).toHaveLength(name === 'embedded' ? 1 : 0);
      expect(await contents(connection, matching)).toEqual(['kept']);
    });
  });

  test("nothing is asked that Jolokia's policy forbids", async () => {
    const [connection, window] = [await stockWithJolokia(), windowWith()];
    const destination = await filled(connection, ['kept']);
    await deleteAfterAsking(window.context, connection, [destination]);
    expect(window).toMatchObject({ questions: [], said: [expect.stringContaining('jolokia-access.xml')] });
  });
}
