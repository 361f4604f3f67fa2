import { describe, expect, test } from 'vitest';
import { createOpenWireMessaging } from '../../../src/bridge/messaging/openwire/index.ts';
import { DEAD_LETTER_QUEUE, queue as queueNamed } from '../../../src/jms/destination.ts';
import { decodeProperties } from '../../../src/jms/properties.ts';
import { int, string } from '../../../src/jms/values.ts';
import {
  copyMessages,
  countForPurge,
  deleteMessages,
  moveMessages,
  purgeSources,
  resendMessages,
  retryMessages,
} from '../../../src/operations/transfers/index.ts';
import { withSession } from '../../../src/operations/with-session.ts';
import { connectApplication } from './application.ts';
import { isAcknowledgement, startRelay } from './relay.ts';
import {
  BRIEFLY,
  browse,
  contents,
  eventually,
  filled,
  having,
  list,
  newClientId,
  newQueue,
  numbers,
  PATIENTLY,
  sendAll,
  text,
} from './steps.ts';
import { ALL_TARGETS, OPENWIRE_TARGETS, type World } from './world.ts';

export function describeTransfers(world: World) {
  const embedded = () => world.targets.embedded.connection;
  const stock = () => world.targets['stock ActiveMQ'].connection;
  const stomp = () => world.targets['ActiveMQ over STOMP'].connection;
  const classic = () => world.targets['ActiveMQ over TLS'].connection;

  /** The rows of a queue that have these texts. */
  async function rows(connection, queue, ...texts: string[]) {
    const all = await list(connection, queue);
    return { ...all, messages: all.messages.filter(({ preview }) => texts.includes(preview)) };
  }

  async function purgeQueues(connection, queues) {
    const sources = queues.map((destination) => ({ kind: 'queue', destination }));
    return purgeSources(connection, await countForPurge(connection, sources));
  }

  describe.each(OPENWIRE_TARGETS)('transfers: %s', (name) => {
    test('Java finds no difference after a copy, a move, and a move to another broker', async () => {
      const { connection, java } = world.targets[name];
      const other = world.targets[name === 'embedded' ? 'stock ActiveMQ' : 'embedded'];
      const [source, copied, moved, abroad] = [newQueue(), newQueue(), newQueue(), newQueue()];
      await java('sendEveryType', source);
      const [original, state] = [await java('contents', source), await java('state', source)];
      expect(original[0]).toContain(
        'aDouble=Double:2.0, aFloat=Float:0.1, aInteger=Integer:70000, aLong=Long:9007199254740993',
      );

      expect((await copyMessages(await list(connection, source), { connection, destination: copied })).complete).toBe(
        true,
      );
      expect(await java('contents', copied)).toEqual(original);
      expect(await java('state', source)).toEqual(state);
      const report = await moveMessages(await list(connection, copied), { connection, destination: moved });
      expect(report.text).toBe(`Moved 6 messages to queue ${moved.name} on ${connection.name}.`);
      expect(
        (await moveMessages(await list(connection, moved), { connection: other.connection, destination: abroad }))
          .complete,
      ).toBe(true);
      expect(await other.java('contents', abroad)).toEqual(original);
      expect([await java('contents', copied), await java('contents', moved)]).toEqual([[], []]);
    });

    test('a move leaves its neighbours unflagged, and names what a consumer holds', async () => {
      const { connection } = world.targets[name];
      const [source, destination] = [await filled(connection, numbers(5)), newQueue()];
      const selection = await rows(connection, source, '1', '2', '4');
      await withSession(connection, { mode: 'client' }, async (holder) => {
        await (await holder.createConsumer({ destination: source })).receive(PATIENTLY);
        const report = await moveMessages(selection, { connection, destination });
        expect(report).toMatchObject({ complete: false, notDone: [{ id: selection.messages[0]!.id }] });
        expect(report.text).toMatch(/^Moved 2 of 3 messages .* consumer holds/);
      });
      expect(await contents(connection, destination)).toEqual(['2', '4']);
      await eventually(async () => expect(await contents(connection, source)).toEqual(['1+1', '3', '5']));
    });
  });

  // Through the control socket, through Jolokia, and by consuming where there is neither.
  test.each(ALL_TARGETS)('deletes and purges on %s', async (name) => {
    const { connection } = world.targets[name];
    const queues = [await filled(connection, numbers(4)), await filled(connection, numbers(3))];
    expect((await deleteMessages(await rows(connection, queues[0], '2', '4'))).text).toMatch(/^Deleted 2 messages/);
    expect(await contents(connection, queues[0]!)).toEqual(['1', '3']);
    const report = await purgeQueues(connection, queues);
    expect(report).toMatchObject({ complete: true, text: 'Purged 5 messages from 2 queues.' });
    for (const queue of queues) expect(await contents(connection, queue)).toEqual([]);
  });

  describe('transfers', () => {
    test.each(['TMP.*', 'a,b', 'a.>', 'a?b'])('a move to %s is refused before anything is taken', async (name) => {
      const source = await filled(stock(), ['a']);
      const target = { connection: embedded(), destination: queueNamed(name) };
      await expect(moveMessages(await list(stock(), source), target)).rejects.toMatchObject({
        type: 'InvalidDestinationException',
      });
      expect(await contents(stock(), source)).toEqual(['a']);
    });

    test('nothing is read over STOMP, and what STOMP cannot carry is not even taken', async () => {
      const [source, destination] = [newQueue(), newQueue()];
      await sendAll(embedded(), [text(source, 'typed', having({ n: int(1) })), text(source, 'plain')]);
      const report = await moveMessages(await list(embedded(), source), { connection: stomp(), destination });
      expect(report.notDone).toMatchObject([{ reason: expect.stringContaining('int property') }]);
      expect(await contents(embedded(), source)).toEqual(['typed']);
      for (const transfer of [copyMessages, moveMessages]) {
        await expect(
          transfer(await list(stomp(), destination), { connection: embedded(), destination }),
        ).rejects.toThrow(/empty text/);
      }
      expect(await contents(classic(), destination)).toEqual(['plain']);
    });

    test('a target that is lost half-way loses nothing', async () => {
      const relay = await world.kept(startRelay(world.servers.stock.port));
      const target = { connection: await world.connect({ url: relay.url }), destination: newQueue() };
      const source = await filled(embedded(), ['first', 'second', 'third']);
      relay.loseAnswerTo((chunk) => chunk.includes('second'));
      const { done, notDone } = await moveMessages(await list(embedded(), source), target);
      expect(done).toHaveLength(1);
      expect(notDone.map(({ reason }) => reason)).toEqual([
        expect.stringMatching(/still in the source, and may be in the target/),
        expect.stringMatching(/^Left untouched/),
      ]);
      expect(await contents(embedded(), source)).toEqual(['second', 'third']);
      await eventually(async () => expect(await contents(stock(), target.destination)).toEqual(['first', 'second']));
    });

    test('a source that is lost at the acknowledgement loses nothing', async () => {
      const relay = await world.kept(startRelay(world.servers.stock.port));
      const connection = await world.connect({ url: relay.url });
      const [source, destination] = [await filled(stock(), ['a', 'b']), newQueue()];
      const selection = await list(connection, source);
      relay.loseAnswerTo((chunk) => isAcknowledgement(chunk) && chunk.includes(source.name));
      const { notDone } = await moveMessages(selection, { connection: embedded(), destination });
      expect(notDone[0]!.reason).toMatch(/^It reached the target/);
      expect(await contents(embedded(), destination)).toEqual(['a']);
      await eventually(async () => expect(await contents(stock(), source)).toEqual(['b']));
    });

    test('a target that refuses leaves the messages where they were', async () => {
      const { user, password } = world.servers.full.logins.restricted;
      const connection = await world.connect({ url: world.servers.full.url, user }, { password });
      const source = await filled(connection, ['a', 'b'], newQueue('public'));
      const report = await moveMessages(await list(connection, source), { connection, destination: newQueue() });
      expect(report.text).toMatch(/^Moved 0 of 2 .* still in the source\. Not authorised/);
      expect(await contents(connection, source)).toEqual(['a', 'b']);
    });

    test('a purge by consuming leaves what is sent after it began', async () => {
      const destination = await filled(stock(), ['old', 'old']);
      const later = text(destination, 'new', { timestamp: Date.now() + 3_600_000 });
      await withSession(stock(), { mode: 'auto' }, (session) => session.send(later, { keepTimestamp: true }));
      expect(await purgeQueues(stock(), [destination])).toMatchObject({
        complete: false,
        sources: [{ removed: 2 }],
      });
      expect(await contents(stock(), destination)).toEqual(['new']);
    });

    test('a cancel stops between messages', async () => {
      const [source, destination, cancel] = [await filled(embedded(), numbers(5)), newQueue(), new AbortController()];
      const options = { signal: cancel.signal, onProgress: (done: number) => void (done === 2 && cancel.abort()) };
      const report = await moveMessages(await list(embedded(), source), { connection: stock(), destination }, options);
      expect(report).toMatchObject({ complete: false, cancelled: true });
      expect([await contents(stock(), destination), await contents(embedded(), source)]).toEqual([
        ['1', '2'],
        ['3', '4', '5'],
      ]);
    });

    test('reaches a message deeper than a selector alone does', async () => {
      const [source, destination] = [await filled(stock(), numbers(600)), newQueue()];
      const report = await moveMessages(await rows(stock(), source, '599'), { connection: stock(), destination });
      expect(report.complete).toBe(true);
      expect(await contents(stock(), destination)).toEqual(['599']);
    });

    test.each(['embedded', 'stock ActiveMQ'] as const)(
      'a retry on %s sends each dead letter home, as it was',
      async (name) => {
        const { connection } = world.targets[name];
        const [homes, type] = [[newQueue(), newQueue()], newQueue().name];
        // A client with a redelivery limit of 0 makes a dead letter of whatever it gives back.
        const { port } = world.servers[name === 'embedded' ? 'embedded' : 'stock'];
        const endpoint = { protocol: 'openwire', addresses: [{ host: '127.0.0.1', port, secure: false }] } as const;
        const rejecting = await createOpenWireMessaging(endpoint, { redeliveryLimit: 0 }).openSession({
          mode: 'client',
        });
        for (const destination of homes) {
          await sendAll(connection, [text(destination, 'dead', { type, ...having({ kept: string('yes') }) })]);
          await (await rejecting.createConsumer({ destination })).receive(PATIENTLY);
        }
        await rejecting.recover();
        await rejecting.close();
        await sendAll(connection, [text(DEAD_LETTER_QUEUE, 'homeless', { type })]);

        const selector = `JMSType = '${type}'`;
        const report = await retryMessages(await list(connection, DEAD_LETTER_QUEUE, { selector }));
        expect(report.text).toMatch(/^Retried 2 of 3 messages .* does not say where it came from/);
        for (const home of homes) {
          const messages = await browse(connection, home);
          expect(messages).toMatchObject([{ type, originalDestination: null, redeliveries: 0 }]);
          expect([...decodeProperties(messages[0]!).keys()]).toEqual(['kept']);
        }
        expect(await browse(connection, DEAD_LETTER_QUEUE, selector)).toMatchObject([{ redeliveries: 0 }]);
      },
    );

    test.each(['embedded', 'stock ActiveMQ'] as const)(
      'a retry on %s gives an expired message its time to live afresh',
      async (name) => {
        const { connection } = world.targets[name];
        const [destination, type, hour] = [newQueue(), newQueue().name, 3_600_000];
        const selector = `JMSType = '${type}'`;
        await withSession(connection, { mode: 'auto' }, async (session) => {
          const expiration = Date.now() + 1000;
          const message = text(destination, 'late', { type, timestamp: expiration - hour, expiration });
          await session.send(message, { keepTimestamp: true });
          await eventually(() => expect(Date.now()).toBeGreaterThan(expiration));
          await (await session.createConsumer({ destination })).receive(BRIEFLY);
        });
        await eventually(async () => expect(await browse(connection, DEAD_LETTER_QUEUE, selector)).toHaveLength(1));
        const before = Date.now();
        expect((await retryMessages(await list(connection, DEAD_LETTER_QUEUE, { selector }))).notDone).toEqual([]);
        const [{ timestamp, expiration }] = await browse(connection, destination);
        expect(timestamp).toBeGreaterThanOrEqual(before);
        expect(Number(expiration) - timestamp).toBe(hour);
      },
    );

    describe.each(['the same broker', 'another broker'])('a move from the embedded broker to %s', (where) => {
      const target = () => ({
        connection: where === 'the same broker' ? embedded() : stock(),
        destination: newQueue(),
      });

      test.each<[string, (source) => Promise<{ destroy(): void } | void>]>([
        ['is paused', (source) => embedded().debugging.setPaused(source, true)],
        [
          'has an exclusive consumer',
          (source) =>
            connectApplication(
              world.servers.embedded,
              { user: '', password: '' },
              newClientId(),
              source,
              "activemq.exclusive:true\nselector:kind = 'other'\n",
            ),
        ],
      ])('works while the queue %s', async (_name, arrange) => {
        const [source, to] = [await filled(embedded(), numbers(250)), target()];
        const application = await arrange(source);
        const all = await list(embedded(), source);
        const report = await moveMessages({ ...all, messages: all.messages.slice(1) }, to);
        if (application) application.destroy();
        expect(report.notDone).toEqual([]);
        expect(await contents(to.connection, to.destination)).toEqual(numbers(250).slice(1));
        expect((await list(embedded(), source)).messages).toMatchObject([{ preview: '1', deliveryCount: 1 }]);
      });

      test('that is run twice at once moves each message once', async () => {
        const [source, to] = [await filled(embedded(), numbers(150)), target()];
        const selection = await list(embedded(), source);
        const reports = await Promise.all([moveMessages(selection, to), moveMessages(selection, to)]);
        expect(reports.flatMap(({ done }) => done)).toHaveLength(150);
        expect((await contents(to.connection, to.destination)).sort()).toEqual(numbers(150).sort());
      });
    });

    test.each(['ActiveMQ over TLS', 'ActiveMQ over STOMP'] as const)(
      'a move on %s keeps the id, through Jolokia',
      async (name) => {
        const { connection } = world.targets[name];
        const [source, destination] = [newQueue(), newQueue()];
        await sendAll(classic(), [text(source, 'a', having({ n: int(1) })), text(source, 'b')]);
        const selection = await rows(connection, source, 'a');
        expect((await moveMessages(selection, { connection, destination })).complete).toBe(true);
        expect((await list(connection, destination)).messages).toMatchObject([{ id: selection.messages[0]!.id }]);
        expect(decodeProperties((await browse(classic(), destination))[0]!).get('n')).toEqual(int(1));
        expect(await contents(connection, source)).toEqual(['b']);
      },
    );

    test('a move through Jolokia loses no copy whose id the target has, and no origin', async () => {
      const [first, second] = [newQueue(), newQueue()];
      await withSession(classic(), { mode: 'auto' }, (session) =>
        session.send(text(queueNamed(`${first.name},${second.name}`), 'copy')),
      );
      const [{ originalDestination }] = await browse(classic(), first);
      await moveMessages(await list(classic(), first), { connection: classic(), destination: second });
      expect(await browse(classic(), second)).toMatchObject([{ originalDestination }, { originalDestination }]);
    });

    test('a move loses no message whose id the target has had before', async () => {
      const [source, destination] = [await filled(classic(), ['a']), newQueue()];
      const selection = await list(classic(), source);
      const { url, user, password } = world.servers.full.jolokia;
      const answer = await fetch(url, {
        method: 'POST',
        headers: { Origin: new URL(url).origin, Authorization: `Basic ${btoa(`${user}:${password}`)}` },
        body: JSON.stringify({
          type: 'exec',
          mbean: `org.apache.activemq:type=Broker,brokerName=localhost,destinationType=Queue,destinationName=${source.name}`,
          operation: 'copyMessageTo(java.lang.String,java.lang.String)',
          arguments: [selection.messages[0]!.id, destination.name],
        }),
      });
      expect(await answer.json()).toMatchObject({ value: true });
      expect((await moveMessages(selection, { connection: classic(), destination })).complete).toBe(true);
      expect([await contents(classic(), source), await contents(classic(), destination)]).toEqual([[], ['a', 'a']]);
    });

    test("a move that Jolokia's policy forbids is made by sending", async () => {
      const { url, jolokia } = world.servers.stock;
      const profile = { url, jolokia: { url: jolokia.url, user: jolokia.user } };
      const connection = await world.connect(profile, { jolokiaPassword: jolokia.password });
      const [source, destination] = [await filled(connection, ['a']), newQueue()];
      expect((await moveMessages(await list(connection, source), { connection, destination })).complete).toBe(true);
      expect([await contents(connection, source), await contents(connection, destination)]).toEqual([[], ['a']]);
    });

    test('resends what has been consumed', async () => {
      const destination = await filled(embedded(), ['a\0b\r']);
      await withSession(embedded(), { mode: 'auto' }, async (session) =>
        (await session.createConsumer({ destination })).receive(PATIENTLY),
      );
      const source = { kind: 'recent', destination } as const;
      const { messages } = await embedded().browsing.page({ source, limit: 10 });
      expect((await resendMessages({ connection: embedded(), source, messages })).complete).toBe(true);
      expect(await contents(embedded(), destination)).toEqual(['a\0b\r']);
    });
  });
}
