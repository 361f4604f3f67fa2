import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Connection } from '../../../src/bridge/connection.ts';
import { createOpenWireMessaging } from '../../../src/bridge/messaging/openwire/index.ts';
import { DEAD_LETTER_QUEUE, type Destination, queue } from '../../../src/jms/destination.ts';
import { withFailedSubscription } from '../../../src/jms/dead-letter.ts';
import { long, string } from '../../../src/jms/values.ts';
import {
  compilePatches,
  type DeadLetter,
  groupDeadLetters,
  readDeadLetters,
  readPastBrowseLimit,
} from '../../../src/operations/dead-letters/index.ts';
import { exportMessages } from '../../../src/operations/export.ts';
import { planRetry, retryMessages } from '../../../src/operations/transfers/index.ts';
import { withSession } from '../../../src/operations/with-session.ts';
import { startRelay } from './relay.ts';
import {
  browse,
  contents,
  eventually,
  having,
  list,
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
import type { World } from './world.ts';

/** A message with ActiveMQ's marks of a dead letter. The real dead-letter queue is shared with other tests. */
const deadLetter = (destination: Destination, origin: Destination, body: string, thrown = 'null') =>
  text(destination, body, {
    originalDestination: origin,
    ...having({
      originalExpiration: long(0),
      dlqDeliveryFailureCause: string(
        `java.lang.Throwable: Delivery[7] exceeds redelivery policy limit:RedeliveryPolicy {}, cause:${thrown}`,
      ),
    }),
  });

const selectionOf = (connection: Connection, destination: Destination, letters: DeadLetter[]) => ({
  connection,
  source: { kind: 'queue', destination } as const,
  messages: letters,
  loaded: new Map(letters.map(({ key, message }) => [key, message])),
});

async function deadLetters(connection: Connection, bodies: string[], origin = newQueue()) {
  const destination = newQueue();
  await sendAll(
    connection,
    bodies.map((body) => deadLetter(destination, origin, body)),
  );
  const { letters } = await readDeadLetters({ connection, destination });
  return { origin, destination, selection: selectionOf(connection, destination, letters) };
}

export function describeDeadLetters(world: World): void {
  const embedded = () => world.targets.embedded.connection;
  const stock = () => world.targets['stock ActiveMQ'].connection;

  describe('dead letters', () => {
    describe.each(['embedded', 'stock ActiveMQ'] as const)('on %s', (name) => {
      test('one group of 3,000 is patched and retried, and the others stay as they were', async () => {
        const { connection } = world.targets[name];
        const [destination, origin] = [newQueue('capped'), newQueue()];
        const body = (n: string, currency: string) => `{"id":900719925474099${n},"sum":1.10,"currency":"${currency}"}`;
        const isBad = (n: string) => Number(n) % 10 === 0;
        const all = numbers(3000);
        await sendAll(
          connection,
          all.map((n) =>
            isBad(n)
              ? deadLetter(destination, origin, body(n, 'EURO'), `shop.CurrencyException: order ORD-${n}`)
              : deadLetter(destination, origin, body(n, 'USD')),
          ),
        );

        let read = await readDeadLetters({ connection, destination });
        if (name === 'stock ActiveMQ') {
          expect([read.letters.length, read.canReadPast]).toEqual([400, true]);
          await readPastBrowseLimit({ connection, destination });
          read = await readPastBrowseLimit({ connection, destination });
        }
        expect(read.incomplete).toBeUndefined();
        const groups = groupDeadLetters(read.letters, { kind: 'cause' });
        expect(groups.map(({ label, letters }) => [letters.length, label])).toEqual([
          [2700, expect.stringMatching(/^No exception was sent/)],
          [300, 'shop.CurrencyException: order # (gave up after # deliveries)'],
        ]);

        await sendAll(connection, [deadLetter(destination, origin, 'later', 'shop.CurrencyException: order 1')]);
        const patch = compilePatches([{ kind: 'field', name: 'currency', as: 'keep', value: 'EUR' }]);
        const report = await retryMessages(selectionOf(connection, destination, groups[1]!.letters), {
          edit: (message) => patch(message).message,
        });
        expect(report.text).toBe(`Retried 300 messages on ${connection.name}.`);
        expect(await contents(connection, origin)).toEqual(all.filter(isBad).map((n) => body(n, 'EUR')));

        // Only a consumer shows the order of delivery. `marked` would show a raised delivery count.
        const left = [...all.filter((n) => !isBad(n)).map((n) => body(n, 'USD')), 'later'];
        const received = await withSession(connection, { mode: 'client' }, async (session) => {
          const consumer = await session.createConsumer({ destination });
          return Array.fromAsync(left, async () => marked(await consumer.receive(PATIENTLY)));
        });
        expect(received).toEqual(left);
      }, 180_000);

      test('a message that cannot be patched is named and left alone', async () => {
        const { connection } = world.targets[name];
        const { origin, destination, selection } = await deadLetters(connection, ['{"n":1}', '<n/>', '{"n":3}']);
        const patch = compilePatches([{ kind: 'field', name: 'n', as: 'keep', value: '0' }]);
        const report = await retryMessages(selection, { edit: (message) => patch(message).message });
        expect(report.text).toContain(`${selection.messages[1]!.id}: Its body is not JSON.`);
        expect(await contents(connection, origin)).toEqual(['{"n":0}', '{"n":0}']);
        expect(await contents(connection, destination)).toEqual(['<n/>']);
      });

      test('a retry keeps to its rate, and a cancel leaves the rest untouched', async () => {
        const { connection } = world.targets[name];
        const { origin, destination, selection } = await deadLetters(connection, numbers(10));
        const [cancel, start] = [new AbortController(), performance.now()];
        const onProgress = (done: number) => void (done === 6 && cancel.abort());
        const report = await retryMessages(selection, { rate: 5, signal: cancel.signal, onProgress });
        expect(performance.now() - start).toBeGreaterThan(950);
        expect(report.text).toMatch(/^Retried 6 of 10 messages .* 4 messages: Left untouched, since you cancelled/);
        expect(await contents(connection, origin)).toEqual(numbers(6));
        expect(await contents(connection, destination)).toEqual(numbers(10).slice(6));
      });
    });

    test('a broker that is lost during a retry loses and doubles nothing', async () => {
      const relay = await world.kept(startRelay(world.servers.stock.port));
      const connection = await world.connect({ url: relay.url });
      const { origin, destination, selection } = await deadLetters(connection, ['first', 'second', 'third']);
      relay.loseAnswerTo((chunk) => chunk.includes('second'));
      expect((await retryMessages(selection)).text).toMatch(/^Retried 1 of 3 .* still in the source.* Left untouched/);
      expect(await contents(stock(), origin)).toEqual(['first']);
      expect((await browse(stock(), destination)).map(textOf)).toEqual(['second', 'third']);
    });

    /** With a redelivery limit of 0, it makes a dead letter of whatever it recovers. */
    function rejectingSession(name: 'embedded' | 'stock', clientId?: string) {
      const address = { host: '127.0.0.1', port: world.servers[name].port, secure: false };
      const messaging = createOpenWireMessaging({ protocol: 'openwire', addresses: [address] }, { redeliveryLimit: 0 });
      return messaging.openSession({ mode: 'client', clientId });
    }

    /** Publishes to two durable subscriptions, of which the first rejects the message. */
    async function failOneOfTwo(name: 'embedded' | 'stock') {
      const connection = name === 'embedded' ? embedded() : stock();
      const [topic, clientId] = [newTopic(), newClientId()];
      const session = await rejectingSession(name, clientId);
      const failing = await session.createConsumer({ destination: topic, subscriptionName: 'failing' });
      await session.createConsumer({ destination: topic, subscriptionName: 'healthy' });
      await sendAll(connection, [text(topic, 'price', { type: topic.name })]);
      await failing.receive(PATIENTLY);
      await session.recover();
      await session.close();
      const selection = await list(connection, DEAD_LETTER_QUEUE, { selector: `JMSType = '${topic.name}'` });
      return { topic, clientId, selection };
    }

    test("a topic's dead letter goes only to the subscription that failed", async () => {
      const { topic, clientId, selection } = await failOneOfTwo('embedded');
      expect((await planRetry(selection)).targets).toEqual([
        `1 to topic://${topic.name}, for subscription failing (${clientId}) only.`,
      ]);
      expect((await retryMessages(selection)).complete).toBe(true);
      for (const name of ['failing', 'healthy']) {
        const { messages } = await embedded().browsing.page({ source: { kind: 'durable', clientId, name }, limit: 9 });
        expect(messages).toMatchObject([{ preview: 'price', properties: [] }]);
      }
    });

    test('where the broker does not record the subscription, the plan says who else gets it', async () => {
      const { selection } = await failOneOfTwo('stock');
      const { url, jolokia } = world.servers.stock;
      const profile = { url, jolokia: { url: jolokia.url, user: jolokia.user } };
      const connection = await world.connect(profile, { jolokiaPassword: jolokia.password });
      expect((await planRetry(selection)).targets).toEqual([expect.stringContaining('does not tell how many')]);
      await eventually(async () =>
        expect((await planRetry({ ...selection, connection })).targets).toEqual([
          expect.stringContaining('besides the one that failed, 1 other subscriber will get each again'),
        ]),
      );
    });

    test('a consumer never takes another dead letter that has the same id', async () => {
      const connection = await world.connect({ url: world.servers.embedded.url });
      const origins = [newQueue(), newQueue()];
      const type = origins[0]!.name;
      await sendAll(connection, [text(queue(origins.map(({ name }) => name).join()), 'copy', { type })]);
      const session = await rejectingSession('embedded');
      for (const destination of origins) await (await session.createConsumer({ destination })).receive(PATIENTLY);
      await session.recover();
      await session.close();
      const both = await list(connection, DEAD_LETTER_QUEUE, { selector: `JMSType = '${type}'` });
      expect((await retryMessages({ ...both, messages: both.messages.slice(1) })).text).toMatch(
        /^Retried 0 .* same id/,
      );
      expect((await retryMessages(both)).complete).toBe(true);
      for (const origin of origins) expect(await contents(connection, origin)).toEqual(['copy']);
    });

    test('an unselected dead letter with the id of a retried one stays, and counts no delivery', async () => {
      const connection = await world.connect({ url: world.servers.embedded.url });
      const origins = [newQueue(), newQueue(), newQueue()];
      const type = origins[0]!.name;
      const copied = queue(`${origins[0]!.name},${origins[1]!.name}`);
      await sendAll(connection, [text(copied, 'copy', { type }), text(origins[2]!, 'other', { type })]);
      const session = await rejectingSession('embedded');
      for (const destination of origins) await (await session.createConsumer({ destination })).receive(PATIENTLY);
      await session.recover();
      await session.close();
      const listed = () => list(connection, DEAD_LETTER_QUEUE, { selector: `JMSType = '${type}'` });
      const all = await listed();
      const [first, twin, other] = all.messages;
      expect((await retryMessages({ ...all, messages: [first!, other!] })).complete).toBe(true);
      expect(await Promise.all(origins.map((origin) => contents(connection, origin)))).toEqual([
        ['copy'],
        [],
        ['other'],
      ]);
      expect((await listed()).messages).toMatchObject([{ id: twin!.id, deliveryCount: twin!.deliveryCount }]);
    });

    test('a dead letter that no subscriber would get is left alone', async () => {
      const [destination, topic] = [newQueue(), newTopic()];
      await embedded().management.createDestination(topic);
      const letter = deadLetter(destination, topic, 'kept');
      await sendAll(embedded(), [letter, withFailedSubscription(letter, { clientId: 'gone', name: 'prices' })]);
      const { notDone } = await retryMessages(await list(embedded(), destination));
      expect(notDone.map(({ reason }) => reason)).toEqual([
        expect.stringContaining('has no subscriber'),
        expect.stringContaining('prices (gone), no longer exists'),
      ]);
      expect(await contents(embedded(), destination)).toEqual(['kept', 'kept']);
    });

    test('an exported dead letter is addressed to its origin', async ({ onTestFinished }) => {
      const folder = await mkdtemp(join(tmpdir(), 'dead-letters-'));
      onTestFinished(() => rm(folder, { recursive: true }));
      const { origin, selection } = await deadLetters(embedded(), ['order']);
      await exportMessages(selection, join(folder, 'dead.jms.yaml'));
      const file = await readFile(join(folder, 'dead.jms.yaml'), 'utf8');
      expect(file).toContain(`\nto: queue://${origin.name}\n`);
      expect(file).toContain('# Cause: No exception was sent');
      expect(file).not.toMatch(/originalDestination|dlqDeliveryFailureCause/);
    });
  });
}
