import { describe, expect, test } from 'vitest';
import { queue } from '../../../src/jms/destination';
import { passesFilter } from '../../../src/webview/protocol/finding-filter';
import { fitLanes, lanesOf } from '../../../src/webview/protocol/lanes';
import { shortClientId, withShortIds } from '../../../src/webview/protocol/names';
import { appendPage, MOST_ROWS, NO_ROWS, prependPage, renameRows } from '../../../src/webview/protocol/timeline-rows';

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
const page = (sequences, more = {}) => ({
  run: 'a',
  events: sequences.map((sequence) => ({ sequence })),
  last: sequences.at(-1),
  skipped: 0,
  forgotten: 0,
  ...more,
});
const shown = ({ rows }) => rows.map((row) => row.event?.sequence ?? row.kind);

describe('rows', () => {
  test.each([
    ['a page that overlaps adds what is new', [page([1, 2]), page([2, 3], { skipped: 1 })], [1, 2, 3]],
    ['a filter leaves no gap', [page([1]), page([7])], [1, 7]],
    ['what came too fast leaves one', [page([1]), page([7], { skipped: 5 })], [1, 'gap', 7]],
    ['so does what was forgotten', [page([1]), page([7], { forgotten: 5 })], [1, 'gap', 7]],
    ['a restart keeps the old rows', [page([5, 6]), page([1], { run: 'b' })], [5, 6, 'restart', 1]],
  ])('%s', (_, pages, expected) => expect(shown(pages.reduce(appendPage, NO_ROWS))).toEqual(expected));

  test('the oldest go once there are too many', () => {
    const rows = [page(range(1, MOST_ROWS)), page(range(MOST_ROWS + 1, MOST_ROWS + 30))].reduce(appendPage, NO_ROWS);
    expect(shown(rows)).toEqual(range(31, MOST_ROWS + 30));
    expect(rows.shift).toBe(30);
  });

  test('earlier ones are added as far as there is room', () => {
    const late = appendPage(NO_ROWS, page(range(11, MOST_ROWS + 8), { skipped: 10 }));
    expect(late.hasEarlier).toBe(true);
    const all = prependPage(late, page(range(6, 10), { skipped: 5 }));
    expect(shown(all)).toEqual(range(9, MOST_ROWS + 8));
    expect(all).toMatchObject({ shift: -2, hasEarlier: false });
  });
});

test('events that pass the filter by their new name are added, but none that was left out or cleared', () => {
  const { events } = page(range(1, 9));
  expect(shown(renameRows(appendPage(NO_ROWS, page([3, 5])), 'a', events))).toEqual(range(1, 9));
  const withGap = [page([1]), page([7], { skipped: 5 })].reduce(appendPage, NO_ROWS);
  expect(shown(appendPage(renameRows(withGap, 'a', events), page([9, 10])))).toEqual([1, 'gap', 7, 8, 9, 10]);
});

test('a rename reaches the rows from before a restart too', () => {
  const event = (id, name) => ({ sequence: 1, application: { id, name }, text: `dispatched to ${name}` });
  const pages = [page([1], { events: [event('1', 'Shop')] }), page([1], { run: 'b', events: [event('2', 'Shop')] })];
  const { rows } = renameRows(pages.reduce(appendPage, NO_ROWS), 'b', [event('2', '$& till')]);
  expect(rows.flatMap((row) => row.event ?? [])).toEqual([event('1', '$& till'), event('2', '$& till')]);
});

test.each([
  [{ kinds: ['sent'] }, true],
  [{ destination: queue('orders.eu') }, true],
  [{ destination: queue('orders.>') }, true],
  [{ destination: queue('orders') }, false],
  [{ destination: queue('ActiveMQ.DLQ') }, true],
  [{ application: { id: '1', name: 'Shop #2' } }, true],
  [{ application: { id: '1', name: 'Shop' } }, false],
  [{ application: { id: '1', name: 'orders.eu' } }, false],
  [{ application: { id: '7-1700000000000', name: 'Sender' } }, true],
  [{ application: { id: '8-1700000000000', name: 'Consumer' } }, false],
  [{ transactionId: 'TX:1' }, false],
  [{ search: 'ORDERS' }, true],
  [{ search: 'invoices' }, false],
  [{ search: 'invoices', destination: queue('orders.eu') }, false],
])('under the filter %j, a finding is shown: %s', (filter, shown) => {
  const finding = {
    title: 'Consumer gave up on a message',
    happened: 'Shop #2 gave up on a message of queue://orders.eu, which is in queue://ActiveMQ.DLQ.',
    subjects: [{ kind: 'destination', destination: queue('orders.eu') }],
    messageId: 'ID:host-7-1700000000000-1:1:1:1:4',
  };
  expect(passesFilter(finding, filter)).toBe(shown);
});

describe('lanes', () => {
  const event = (kind, id, name) => ({
    kind,
    application: { id, name: id.split(' ')[0] },
    destination: queue(name),
    messageId: 'ID:1',
  });
  const labels = (lanes) => lanes.map(({ label }) => label);

  test('run from senders to receivers, and the runs of an application share one', () => {
    const events = [
      event('dispatched', 'warehouse', 'orders'),
      event('sent', 'own', 'orders'),
      event('sent', 'shop 1', 'orders'),
      event('connection', 'shop 2', 'orders'),
    ];
    expect(labels(lanesOf(events))).toEqual(['by hand', 'shop', 'orders', 'warehouse']);
  });

  test('that do not fit give way to those in view', () => {
    const events = range(1, 9).map((number) => event('sent', `c${number}`, `q${number}`));
    expect(labels(fitLanes(lanesOf(events), events.slice(0, 2), 4))).toEqual(['c1', 'c2', 'q1', 'q2']);
    expect(labels(fitLanes(lanesOf(events), events, 3))).toEqual(['c9', 'q9', 'others']);
  });
});

test('a message in a sentence is named by its body, or by enough of its id', () => {
  const id = 'ID:my-host-41234-1700000000000-1:2:1:7:1';
  expect(withShortIds(`by ${id}.`, new Map([[id, 'order 4']]))).toBe('by “order 4”.');
  expect(withShortIds(`by ${id}.`)).toBe('by ID:…:2:1:7:1.');
});

test('generated ids are shortened, and chosen ones are not', () => {
  expect(shortClientId('ID:my-host-41234-1700000000000-0:2')).toBe('client 41234-0:2');
  expect(withShortIds('to ID:jms-workbench-26cd0ed, with ID:jms-workbench-26cd0ed:1:1:4')).toBe(
    'to JMS Workbench, with ID:…:4',
  );
  expect(shortClientId('billing')).toBe('billing');
  expect(withShortIds('by ID:my-host-41234-1700000000000-0:2, with ID:my-host-41234-1700000000000-1:2:1:1:4.')).toBe(
    'by client 41234-0:2, with ID:…:4.',
  );
});
