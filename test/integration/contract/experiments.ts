import { describe, expect, test } from 'vitest';
import type { Connection } from '../../../src/bridge/connection.ts';
import { encodeBody } from '../../../src/jms/body.ts';
import { DEAD_LETTER_QUEUE, type Destination, sameDestination } from '../../../src/jms/destination.ts';
import { int } from '../../../src/jms/values.ts';
import { type ManualSession, send, Sessions, type Subscriber } from '../../../src/operations/sessions/index.ts';
import { startBroker } from '../../support/broker.ts';
import {
  browse,
  contents,
  eventually,
  filled,
  marked,
  newClientId,
  newQueue,
  newTopic,
  numbers,
  PATIENTLY,
  text,
} from './steps.ts';
import type { World } from './world.ts';

const counts = (connection: Connection, destination: Destination, expected: object) =>
  eventually(async () => {
    const { destinations } = await connection.management.overview();
    expect(destinations!.find((each) => sameDestination(each.destination, destination))).toMatchObject(expected);
  });

async function receive(session: ManualSession, destination: Destination, count = 1) {
  const received = [];
  while (received.length < count) {
    const receipt = await session.receive({ destination, ...PATIENTLY });
    received.push(receipt.outcome === 'received' ? marked(receipt.message) : receipt.outcome);
  }
  return received;
}

const heard = ({ received }: Subscriber) => received.summaries().map(({ preview }) => preview);

/** What people learning JMS try, done by hand. Real ActiveMQ shows that the expected counts are right. */
export function describeExperiments(world: World) {
  const byHand = (run: (sessions: Sessions) => Promise<void>) => async () => {
    const sessions = new Sessions({ confirmLastDelivery: () => Promise.reject(new Error('It asked.')) });
    await run(sessions).finally(() => sessions.closeAll());
  };

  describe.each(['embedded', 'ActiveMQ over TLS'] as const)('experiments: %s', (name) => {
    const broker = () => world.targets[name].connection;

    test(
      'a message waits for its consumer',
      byHand(async (sessions) => {
        const queue = newQueue();
        await send(broker(), text(queue, 'a'));
        await counts(broker(), queue, { pending: 1, enqueued: 1 });
        expect(await receive(await sessions.autoSession(broker()), queue)).toEqual(['a']);
        await counts(broker(), queue, { pending: 0, enqueued: 1, dequeued: 1, consumers: 0 });
      }),
    );

    test(
      'each of five subscribers gets a publication',
      byHand(async (sessions) => {
        const topic = newTopic();
        const subscribers = await Promise.all(numbers(5).map(() => sessions.subscribe(broker(), { topic })));
        await send(broker(), text(topic, 'a'));
        await eventually(() => expect(subscribers.map(heard)).toEqual(Array(5).fill(['a'])));
        await counts(broker(), topic, { enqueued: 1, dequeued: 5 });
      }),
    );

    test(
      'only what is committed counts, sent or received',
      byHand(async (sessions) => {
        const queue = newQueue();
        const session = await sessions.open(broker(), { mode: 'transacted' });
        await session.send((copy) => text(queue, `${copy + 1}`), { copies: 4 });
        await counts(broker(), queue, { pending: 0, enqueued: 0 });
        expect(await session.commit()).toEqual({ sent: 4, received: 0 });
        await session.send(text(queue, 'no'), { copies: 2 });
        await session.rollBack();
        await counts(broker(), queue, { pending: 4, enqueued: 4 });
        await receive(session, queue, 3);
        await session.commit();
        await receive(session, queue);
        await session.close();
        expect(await contents(broker(), queue)).toEqual(['4+1']);
        await counts(broker(), queue, { pending: 1, dequeued: 3, consumers: 0 });
      }),
    );

    test(
      'what is never committed goes to the next consumer',
      byHand(async (sessions) => {
        const queue = await filled(broker(), numbers(4));
        const session = await sessions.open(broker(), { mode: 'transacted' });
        await receive(session, queue, 4);
        await counts(broker(), queue, { pending: 4, dequeued: 0, held: 4 });
        await session.close();
        expect(await receive(await sessions.autoSession(broker()), queue, 4)).toEqual(['1+1', '2+1', '3+1', '4+1']);
      }),
    );

    test(
      'an acknowledgement covers the message that was skipped',
      byHand(async (sessions) => {
        const queue = await filled(broker(), numbers(6));
        const session = await sessions.open(broker(), { mode: 'client' });
        const covered = [];
        for (const number of numbers(6)) {
          await receive(session, queue);
          if (number !== '3') covered.push(await session.acknowledge());
        }
        expect(covered).toEqual([1, 1, 2, 1, 1]);
        await counts(broker(), queue, { pending: 0, dequeued: 6 });
      }),
    );

    test(
      'only a durable subscriber gets what it missed',
      byHand(async (sessions) => {
        const topic = newTopic();
        const durable = await sessions.subscribe(broker(), {
          topic,
          durable: { clientId: newClientId(), name: 'mine' },
        });
        const both = [durable, await sessions.subscribe(broker(), { topic })];
        for (const subscriber of both) await subscriber.goOffline();
        await send(broker(), text(topic, 'missed'));
        for (const subscriber of both) await subscriber.goOnline();
        await send(broker(), text(topic, 'live'));
        await eventually(() => expect(both.map(heard)).toEqual([['missed', 'live'], ['live']]));
        await durable.unsubscribe();
        await counts(broker(), topic, { consumers: 1 });
      }),
    );
  });

  describe('experiments on the embedded broker', () => {
    test(
      'the seventh rollback makes a dead letter',
      byHand(async (sessions) => {
        const { connection } = world.targets.embedded;
        const queue = await filled(connection, ['poison', 'next']);
        const session = await sessions.open(connection, { mode: 'transacted' });
        const rejected = [];
        for (let delivery = 0; delivery < 7; delivery++) {
          expect(await receive(session, queue)).toEqual([delivery ? `poison+${delivery}` : 'poison']);
          rejected.push((await session.rollBack()).rejected.length);
        }
        expect(rejected).toEqual([0, 0, 0, 0, 0, 0, 1]);
        expect(await contents(connection, queue)).toEqual(['next']);
        const letters = await browse(connection, DEAD_LETTER_QUEUE, "dlqDeliveryFailureCause LIKE '%Delivery[7]%'");
        expect(letters.filter((letter) => letter.originalDestination?.name === queue.name).map(marked)).toEqual([
          'poison',
        ]);
      }),
    );

    test(
      'only what is persistent, in a queue or for a durable subscriber, survives a restart',
      byHand(async (sessions) => {
        const server = await world.kept(startBroker());
        const connection = await world.attach(server);
        const [consumedNow, lost, kept, topic] = [newQueue(), newQueue(), newQueue(), newTopic()];
        const map = encodeBody({ type: 'map', entries: new Map([['n', int(1)]]) });
        for (const queue of [consumedNow, lost, kept]) {
          await send(connection, text(queue, '', { ...map, persistent: queue === kept }), { copies: 21 });
        }
        expect(await receive(await sessions.autoSession(connection), consumedNow, 21)).toEqual(Array(21).fill('map'));
        const durable = await sessions.subscribe(connection, { topic, durable: { clientId: 'me', name: 'mine' } });
        const both = [durable, await sessions.subscribe(connection, { topic })];
        for (const subscriber of both) await subscriber.goOffline();
        await send(connection, text(topic, 'non-persistent', { persistent: false }));
        await send(connection, text(topic, 'persistent'));

        await server.restart();
        await eventually(() => expect([sessions.all().length, connection.identity?.pid]).toEqual([0, server.pid]));
        expect(await contents(connection, lost)).toEqual([]);
        expect(await receive(await sessions.autoSession(connection), kept, 21)).toEqual(Array(21).fill('map'));
        for (const subscriber of both) await subscriber.goOnline();
        await send(connection, text(topic, 'live'));
        await eventually(() => expect(both.map(heard)).toEqual([['persistent', 'live'], ['live']]));
      }),
    );
  });
}
