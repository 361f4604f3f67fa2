import { expect, test } from 'vitest';
import { startSchedulerRequests } from '../../../src/broker/services/scheduler-requests.ts';
import { nextCronTime } from '../../../src/jms/cron.ts';
import { DEAD_LETTER_QUEUE, queue, topic } from '../../../src/jms/destination.ts';
import { JmsError } from '../../../src/jms/errors.ts';
import { int, long, string } from '../../../src/jms/values.ts';
import { rigged } from './rig.ts';

const Q = queue('q');
const texts = ({ received }) => received.map(({ text }) => text);

test('a selector finds its match behind a long backlog, a slice at a time', () => {
  const [rig, client] = rigged();
  for (let n = 0; n <= 2500; n++)
    rig.send(client, rig.message(Q, `m${n}`, { persistent: false, properties: { n: int(n) } }));
  const deep = rig.consume(client, Q, { selector: 'n = 2500' });
  rig.turns.shift()();
  expect(texts(deep)).toEqual([]);
  rig.settle();
  expect(texts(deep)).toEqual(['m2500']);
});

test('a consumer of lower priority gets nothing while a higher one has room, however long the backlog', () => {
  const [rig, client] = rigged();
  for (let n = 0; n < 1010; n++) rig.send(client, rig.message(Q, `m${n}`, { persistent: false }));
  const [low, high] = [rig.consume(client, Q), rig.consume(client, Q, { priority: 5 })];
  rig.settle();
  expect([high.received.length, low.received.length, texts(low)[0]]).toEqual([1000, 10, 'm1000']);
});

test('a listener that throws is reported, and the change goes through', () => {
  const faults = [];
  const [rig, client] = rigged({ onFault: ({ message }) => faults.push(message) });
  const reader = rig.consume(client, Q);
  rig.broker.listeners.add('all', ({ type }) => {
    throw new Error(type);
  });
  rig.send(client, rig.message(Q, 'm'));
  expect([texts(reader), faults]).toEqual([['m'], ['enqueued', 'dispatched']]);
});

test('an advisory topic takes no durable subscription', () => {
  const [rig, client] = rigged();
  expect(() => rig.consume(client, topic('ActiveMQ.Advisory.Queue'), { subscriptionName: 's' })).toThrow('advisory');
});

test('a closed group goes to the next consumer, in order', () => {
  const [rig, client] = rigged();
  const [first, second] = [rig.consume(client, Q, { prefetch: 1 }), rig.consume(client, Q)];
  for (const [text, groupSequence] of [
    ['a', 0],
    ['last', -1],
    ['b', 0],
    ['c', 0],
  ]) {
    rig.send(client, rig.message(Q, text, { groupId: 'g', groupSequence }));
  }
  expect([texts(first), texts(second)]).toEqual([['a'], []]);
  first.acknowledge();
  rig.settle();
  expect([texts(first), texts(second)]).toEqual([
    ['a', 'last'],
    ['b', 'c'],
  ]);
});

test('a wildcard consumer does not let one queue starve another', () => {
  const [rig, client] = rigged();
  for (const name of ['a', 'a', 'a', 'b']) rig.send(client, rig.message(queue(`jobs.${name}`), name));
  const reader = rig.consume(client, queue('jobs.*'), { prefetch: 1 });
  rig.settle();
  reader.acknowledge();
  rig.settle();
  expect(texts(reader)).toEqual(['a', 'b']);
});

test('the sweep expires what nobody looks at, also after a restart', () => {
  const [rig, client] = rigged();
  rig.send(client, rig.message(Q, 'soon', { expiration: rig.now + 1000 }));
  rig.send(client, rig.message(Q, 'later', { expiration: rig.now + 100_000 }));
  rig.advance(30_000);
  expect([rig.texts(Q), rig.texts(DEAD_LETTER_QUEUE)]).toEqual([['later'], ['soon']]);
  rig.restart();
  rig.advance(150_000);
  expect([rig.texts(Q), rig.texts(DEAD_LETTER_QUEUE)]).toEqual([[], ['soon', 'later']]);
  expect(rig.timers.size).toBe(0);
});

test('an acknowledgement that cannot be stored brings the message back', () => {
  const [rig, client] = rigged();
  const reader = rig.consume(client, Q);
  rig.send(client, rig.message(Q, 'm'));
  rig.store.remove = () => {
    throw new Error('disk I/O error');
  };
  let failure;
  reader.acknowledge(undefined, (error) => (failure = error));
  rig.advance(1000);
  expect(failure.message).toContain('disk I/O error');
  expect(reader.received.map(({ redeliveries }) => redeliveries)).toEqual([0, 1]);
});

test('a repeating message goes on across a restart, with a new id each time', () => {
  const [rig, client] = rigged();
  const properties = {
    AMQ_SCHEDULED_DELAY: long(1000),
    AMQ_SCHEDULED_PERIOD: long(5000),
    AMQ_SCHEDULED_REPEAT: int(2),
  };
  rig.send(client, rig.message(Q, 'tick', { properties }));
  rig.advance(1000);
  rig.restart();
  rig.advance(4999);
  expect(rig.texts(Q)).toHaveLength(1);
  rig.advance(60_000);
  const { received } = rig.consume(rig.connect(), Q);
  rig.settle();
  expect(new Set(received.map(({ message }) => JSON.stringify(message.id))).size).toBe(3);
  expect([received.length, rig.messages({ kind: 'scheduled' }).length]).toEqual([3, 0]);
});

test('a job that repeats for ever waits at the disk limit, and goes on when there is room', () => {
  const [rig, client] = rigged();
  const properties = { AMQ_SCHEDULED_PERIOD: long(1000), AMQ_SCHEDULED_REPEAT: int(-1) };
  rig.send(client, rig.message(Q, 'tick', { properties }));
  rig.advance(2000);
  rig.store.checkRoom = () => {
    throw new JmsError('ResourceAllocationException', 'full');
  };
  rig.advance(9000);
  expect(rig.texts(Q)).toHaveLength(2);
  delete rig.store.checkRoom;
  rig.advance(2000);
  expect(rig.texts(Q).length).toBeGreaterThan(2);
});

test.each(['', 'PAUSE', 'BROWSE', 'REMOVE'])('the scheduler refuses the incomplete request "%s"', (action) => {
  const [rig, client] = rigged();
  startSchedulerRequests(rig.broker);
  const properties = { AMQ_SCHEDULER_ACTION: string(action) };
  const request = rig.message(topic('ActiveMQ.Scheduler.Management'), '', { properties });
  expect(() => rig.send(client, request)).toThrow(`AMQ_SCHEDULER_ACTION "${action}" must be`);
});

test('cron with repeat starts a series each time it comes round', () => {
  const [rig, client] = rigged();
  const properties = {
    AMQ_SCHEDULED_CRON: string('* * * * *'),
    AMQ_SCHEDULED_PERIOD: long(1000),
    AMQ_SCHEDULED_REPEAT: int(2),
  };
  rig.send(client, rig.message(Q, 'tick', { properties }));
  rig.advance(150_000);
  expect([rig.texts(Q).length, rig.messages({ kind: 'scheduled' }).length]).toEqual([6, 1]);
});

test.each([
  ['*/15 * * * *', [2030, 0, 1, 10, 45]],
  ['0 9-10,22 * * *', [2030, 0, 1, 22, 0]],
  ['0 0 * * 0', [2030, 0, 6, 0, 0]],
  ['0 0 4 * 0', [2030, 0, 4, 0, 0]],
  ['5 4 29 2 *', [2032, 1, 29, 4, 5]],
])('cron %s after Tuesday 1 January 2030, 10:30', (entry, expected) => {
  expect(nextCronTime(entry, new Date(2030, 0, 1, 10, 30, 20).getTime())).toBe(new Date(...expected).getTime());
});

test.each(['* * * *', '60 * * * *', '*/0 * * * *', 'a * * * *', '0 0 31 4 *'])('cron %s is refused', (entry) => {
  expect(() => nextCronTime(entry, 0)).toThrow(`AMQ_SCHEDULED_CRON "${entry}" is invalid`);
});
