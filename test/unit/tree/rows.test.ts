import { describe, expect, test } from 'vitest';
import type { Connection } from '../../../src/bridge/connection';
import { queue, topic } from '../../../src/jms/destination';
import { filterFor, listRows } from '../../../src/tree/lists';
import { childrenOf, type Row } from '../../../src/tree/row';
import { connectionRow } from '../../../src/tree/rows/connections';
import { describeCounts, describeTraffic } from '../../../src/tree/rows/destinations';
import { SETTLE_MS, SteadyClients } from '../../../src/tree/steady-clients';
import { oneLine, plain, wrap } from '../../../src/tree/text';

const counts = (destination, known = {}) => ({ destination, ...known });
const labels = (rows: Row[]) => rows.map(({ label }) => label);

/** Rows know a connection only by what it says it cannot do. */
function sections(overview, refusals = {}, filter = '', more = {}) {
  const whyNot = (action) => refusals[action];
  const connection = {
    id: 'staging',
    name: 'Staging',
    state: { status: 'connected' },
    messaging: { whyNot },
    management: { whyNot },
    browsing: { whyNot, whyNotWatch: () => undefined },
    ...more,
  } as unknown as Connection;
  const row = connectionRow(connection, () => ({
    connection,
    overview,
    clients: undefined,
    matches: filterFor(filter),
  }));
  return Object.fromEntries(childrenOf(row).map((child) => [child.label, child]));
}

describe('counts', () => {
  test.each([
    [counts(queue('a'), { pending: 4, enqueued: 6, dequeued: 2, consumers: 1 }), '4 pending · 1 consumer'],
    [counts(topic('a'), { pending: 0, enqueued: 1250, dequeued: 5, consumers: 5 }), '5 consumers'],
    [counts(queue('a'), { pending: 0, uncommitted: 2 }), '0 pending · 2 uncommitted'],
    [counts(queue('a'), { consumers: 0 }), 'pending unknown · 0 consumers'],
    [counts(queue('a')), 'counts unknown'],
    [counts(topic('a'), { pending: 0 }), 'counts unknown'],
  ])('%j reads %s', (overview, text) => expect(describeCounts(overview)).toBe(text));

  test.each([
    [counts(queue('a'), { pending: 4, enqueued: 6, dequeued: 2 }), '6 enqueued · 2 dequeued'],
    [counts(topic('a.long.topic.name'), { enqueued: 9999, dequeued: 10_000 }), '9,999 enqueued · 10k dequeued'],
    [
      counts(queue('a.long.queue.name'), { pending: 12_399, enqueued: 1_239_999, dequeued: 999_999 }),
      '12.3k pending · 1.23M in · 999k out',
    ],
    [counts(queue('a'), { pending: 4 }), ''],
  ])('the second line of %j reads %s', (overview, text) => expect(describeTraffic(overview)).toBe(text));

  test('a count by browsing says when it was made, and whether it was cut short', () => {
    const browsed = { count: 400, mayBeMore: true, at: new Date(2026, 0, 1, 9, 30, 5).getTime() };
    expect(describeCounts(counts(queue('a'), { consumers: 2 }), browsed)).toBe(
      '400 or more counted at 09:30:05 · 2 consumers',
    );
  });
});

describe('a connection', () => {
  test('says what it cannot tell, and how to enable it', () => {
    const rows = sections(
      { destinations: [counts(queue('a'))] },
      { counts: 'Add Jolokia.', durables: 'Needs Jolokia.' },
    );
    expect(childrenOf(rows.Queues)).toMatchObject([
      { description: 'Add Jolokia.' },
      { label: 'a', description: 'counts unknown' },
    ]);
    expect(rows['Durable Subscriptions'].description).toBe('unknown');
    expect(childrenOf(rows['Durable Subscriptions'])).toMatchObject([{ description: 'Needs Jolokia.' }]);
    expect(rows['Scheduled Messages'].description).toBe('unknown');
  });

  test('lists a shared subscription with its consumers, and no client id if it has none', () => {
    const shared = { durable: true, consumers: 2 };
    const durables = [
      { clientId: '', name: 'audit', topic: topic('t'), selector: null, online: true, backlog: 3, shared },
    ];
    expect(childrenOf(sections({ durables })['Durable Subscriptions'])).toMatchObject([
      { label: 'audit', description: 'shared by 2 consumers · 3 pending · topic://t' },
    ]);
  });

  test('offers only what it can do', () => {
    const overview = { destinations: [counts(queue('a'), { pending: 1 })] };
    const changing = ['send', 'receive', 'purge', 'deleteDestination'];
    const tags = (refusals) => childrenOf(sections(overview, refusals).Queues)[0].tags;
    expect(tags({})).toEqual(expect.arrayContaining(changing));
    const readOnly = tags(Object.fromEntries(changing.map((action) => [action, 'Read-only.'])));
    expect(readOnly.filter((tag) => [...changing, 'forward'].includes(tag))).toEqual([]);
    expect(readOnly).toContain('browse');
  });

  test('warns of messages in a queue that takes dead letters, or has the usual name of one', () => {
    const destinations = ['a', 'a.failed', 'ActiveMQ.DLQ'].map((name) => counts(queue(name), { pending: 1 }));
    destinations.push(counts(queue('b.failed'), { pending: 1, takesDeadLetters: true }));
    const rows = childrenOf(sections({ destinations }).Queues);
    expect(labels(rows.filter(({ icon }) => icon === 'warning'))).toEqual(['ActiveMQ.DLQ', 'b.failed']);
  });

  test('hides advisory topics, temporary destinations and repeats', () => {
    const all = [topic('ActiveMQ.Advisory.Queue'), topic('a'), topic('a'), { kind: 'temp-topic', name: 'ID:1' }];
    expect(labels(childrenOf(sections({ destinations: all.map((each) => counts(each)) }).Topics))).toEqual(['a']);
  });

  test('filters by every word, in any case, and says how many it hides', () => {
    const destinations = ['Orders.EU', 'orders.us', 'invoices.eu'].map((name) => counts(queue(name)));
    const { Queues } = sections({ destinations }, {}, ' eu ORDERS*');
    expect([Queues.description, labels(childrenOf(Queues))]).toEqual(['1 of 3', ['Orders.EU']]);
  });
});

describe('a list', () => {
  const rowsFor = (names: string[]) =>
    listRows(
      names,
      (name) => name,
      (name) => ({ key: name, label: name }),
    );

  test('is in the order a person expects', () => {
    expect(labels(rowsFor(['q10', 'Q2', 'a', 'q1', 'B']))).toEqual(['a', 'B', 'q1', 'Q2', 'q10']);
  });

  test('is split into ranges when long, and loses nothing', () => {
    const names = Array.from({ length: 1201 }, (_, index) => `q${index}`);
    const ranges = rowsFor(names.toReversed());
    expect(labels(ranges)).toEqual(['q0 – q499', 'q500 – q999', 'q1000 – q1200']);
    expect(labels(ranges.flatMap(childrenOf))).toEqual(names);
  });
});

describe('applications', () => {
  const client = (connectionId, more = {}) =>
    ({
      connectionId,
      clientId: `ID:${connectionId}`,
      address: 'tcp://192.0.2.1:1',
      consumers: [],
      producers: [],
      ...more,
    }) as never;
  const consumer = (id, name) => ({ id, destination: queue(name) });
  const shape = ({ listed }) =>
    listed.map(({ name, connections }) => [name, ...connections.map(({ consumers }) => consumers.map(({ id }) => id))]);

  test.each([250, 1500, 5000])(
    'with a connection and a consumer for each %i ms, the list stays the same',
    (lifetime) => {
      const steady = new SteadyClients();
      const seen = Array.from({ length: 200 }, (_, tick) => {
        const round = Math.floor((tick * 250) / lifetime);
        const consumers = [consumer('stays', 'orders'), consumer(`poll ${round}`, 'receipts')];
        const clients = [
          client('listener', { processId: 'a', consumers }),
          client(`send ${round}`, { processId: 'a' }),
          ...(round % 2 ? [] : [client(`alone ${round}`, { processId: 'b', userName: 'ann' })]),
          client('ours', { own: true }),
        ];
        return steady.settle({ clients } as never, tick * 250);
      });
      for (const settled of seen.slice((2 * lifetime + SETTLE_MS) / 250))
        expect(shape(settled)).toEqual([['orders consumer', ['stays']], ['ann']]);
      steady.settle({ clients: [] } as never, 50_000);
      expect(steady.settle({ clients: [] } as never, 70_000)).toEqual({ listed: [], unsettled: false });
    },
  );

  test('a new one asks for another look, then shows, and goes with its connection', () => {
    const steady = new SteadyClients();
    const overview = { clients: [client('a', { clientId: 'shop' })] } as never;
    expect(steady.settle(overview, 0)).toEqual({ listed: [], unsettled: true });
    expect(steady.settle(overview, SETTLE_MS)).toMatchObject({ listed: [{ name: 'shop' }], unsettled: false });
    expect(steady.settle({ clients: [] } as never, 2 * SETTLE_MS).listed).toEqual([]);
  });
});

test('a cause is wrapped at spaces, and loses no word', () => {
  expect(wrap('one two three four five six', 9, 2)).toEqual(['one two', 'three four five six']);
  expect(wrap('to queue://a.very.long.name now', 9, 5)).toEqual(['to', 'queue://a.very.long.name', 'now']);
});

describe("users' text", () => {
  test.each(['$(zap)', '$$(zap)(zap)', '[click](command:jms.resetBroker)', '[a]](https://example.com)'])(
    '%s holds no icon or link, and looks the same',
    (text) => {
      expect(plain(text)).not.toMatch(/\$\(|\]\(/);
      expect(plain(text).replaceAll('\u200b', '')).toBe(text);
    },
  );

  test('fits one line, with control characters visible and no half of a character', () => {
    expect(oneLine('a\0b\r\nc')).toBe('a␀b␍␊c');
    expect(oneLine('ab😀cd', 4)).toBe('ab…');
  });
});
