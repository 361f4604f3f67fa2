import { expect, test } from 'vitest';
import { describeReset, describeStop } from '../../../src/commands/broker/losses';
import { queue, topic } from '../../../src/jms/destination';

const nothing = { nonPersistent: 0, temporary: 0, transactions: [] };

test('a stop that loses nothing has nothing to ask about, and one that cannot count does', () => {
  expect(describeStop(nothing)).toBe('');
  expect(describeStop(undefined)).toContain('cannot count');
});

test("a stop counts messages, and applications' transactions apart from ours", () => {
  const transactions = [
    { own: false, sends: 2 },
    { own: true, sends: 0 },
    { own: false, sends: 1 },
  ];
  expect(describeStop({ nonPersistent: 1200, temporary: 1, transactions })).toBe(
    'This discards 1,200 non-persistent messages and 1 message for temporary queues or non-durable subscribers. ' +
      '2 open transactions of applications will be rolled back, with 3 uncommitted sends. ' +
      '1 open transaction of JMS Workbench will be rolled back.',
  );
});

test('a reset counts the destinations that the sidebar shows, and uncommitted sends', () => {
  const destinations = [
    { destination: queue('a'), pending: 2 },
    { destination: topic('b'), pending: 0 },
    { destination: { kind: 'temp-queue', name: 'ID:1' }, pending: 5 },
  ];
  const overview = { destinations, durables: [{ backlog: 3 }], scheduled: 1 };
  const loss = { nonPersistent: 2, temporary: 5, transactions: [{ own: false, sends: 4 }] };
  expect(describeReset(overview as never, loss)).toBe(
    'This deletes 6 messages, 2 destinations and 1 durable subscription. ' +
      'It also discards 5 messages for temporary queues or non-durable subscribers. ' +
      '1 open transaction of applications will be rolled back, with 4 uncommitted sends.',
  );
});
