import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseDestination, queue, topic } from '../../../src/jms/destination.ts';
import { buildMap } from '../../../src/operations/map/build.ts';
import { filterMap } from '../../../src/operations/map/filter.ts';
import { layOut } from '../../../src/operations/map/layout.ts';
import { toMermaid } from '../../../src/operations/map/mermaid.ts';
import { BOX_HEIGHT, outlineOf } from '../../../src/operations/map/outline.ts';
import { Rates } from '../../../src/operations/map/rates.ts';

const root = path.resolve('/work');

const place = (application, role, destination, more = {}) => ({
  ...{ root, module: application, application, role, destination, kind: 'queue' },
  ...{ file: `${application}/src/A.java`, line: 1, expression: 'name', ...more },
});
const use = (role, to, count = 1) => ({ role, destination: parseDestination(to), count });
const running = (name, uses, more = {}) => ({ name, recognisedBy: name, listenerClasses: [], uses, ...more });
const listed = (to, more = {}) => ({ destination: parseDestination(to), pending: 0, enqueued: 0, ...more });

const codeOnly = (places, includeTests = false) => buildMap({ places, includeTests });
const embedded = (places, applications, { destinations = [], transfers = [], complete = true, ...more } = {}) =>
  buildMap({
    ...{ places, includeTests: false, ...more },
    overview: { destinations, clients: [], applications: [] },
    traffic: { applications, transfers, complete },
  });

function linksOf({ nodes, links }) {
  const nameOf = (wanted) => nodes.find(({ id }) => id === wanted).name;
  return links.map(({ from, to, status }) => `${nameOf(from)} > ${nameOf(to)}: ${status}`).sort();
}
const nodesOf = ({ nodes }) => nodes.map(({ kind, name, status }) => `${kind} ${name}: ${status}`).sort();

const SHOP = [place('shop', 'sends', 'orders'), place('shop', 'sends', 'refunds')];

describe('code and traffic', () => {
  test('each shows what the other lacks, and the runs of an application add up', () => {
    const run = running('shop', [use('producer', 'orders', 2), use('producer', 'audit')], { ownName: 'shop' });
    const map = embedded(SHOP, [run, run]);
    expect(linksOf(map)).toEqual(['shop > audit: not-in-code', 'shop > orders: seen', 'shop > refunds: never-seen']);
    expect(nodesOf(map)).toEqual([
      'application shop: seen',
      'queue audit: not-in-code',
      'queue orders: seen',
      'queue refunds: never-seen',
    ]);
    expect(map.links.map(({ count }) => count)).toEqual([2, 4, undefined]);
  });

  test('one without the other finds no mismatch, nor does a broker that has forgotten some', () => {
    const unknown = ['shop > orders: unknown', 'shop > refunds: unknown'];
    expect(linksOf(codeOnly(SHOP))).toEqual(unknown);
    expect(linksOf(embedded(SHOP, [], { complete: false }))).toEqual(unknown);
    expect(linksOf(embedded([], [running('till', [use('producer', 'orders')])]))).toEqual(['till > orders: seen']);
  });

  test('an external broker tells who is attached now, and leaves the rest unknown', () => {
    const consumers = [
      ...['a,b', 'temp-queue://reply', 'topic://ActiveMQ.Advisory.Queue'].map((to) => ({
        destination: parseDestination(to),
      })),
      { destination: queue('orders'), browser: true },
    ];
    const client = { connectionId: '1', clientId: 'till', address: 'x', consumers, producers: [{ destination: null }] };
    const map = buildMap({ places: SHOP, includeTests: false, overview: { destinations: [], clients: [client] } });
    expect(linksOf(map)).toEqual([
      'a > till: not-in-code',
      'b > till: not-in-code',
      'shop > orders: unknown',
      'shop > refunds: unknown',
    ]);
    expect(map.links.every(({ count }) => count === undefined)).toBe(true);
  });

  test('test code is apart, and an unresolved name gets no destination', () => {
    const places = [place('shop', 'sends', null), place('shop', 'listens', 'probe', { inTest: true })];
    expect(codeOnly(places).nodes).toMatchObject([{ name: 'shop', unresolved: [{ expression: 'name' }] }]);
    expect(linksOf(codeOnly(places, true))).toEqual(['probe > shop (test code): unknown']);
  });

  test('a name of unknown kind takes the only kind that is known', () => {
    const places = ['a', 'b', 'c'].map((name) => place('shop', 'sends', name, { kind: 'unknown' }));
    const map = embedded(places, [], { destinations: ['topic://a', 'b', 'topic://b'].map((to) => listed(to)) });
    expect(map.links.map(({ to }) => to)).toEqual(['topic://a', 'unknown://b', 'unknown://c']);
  });
});

describe('a running application and its code', () => {
  const sends = [use('producer', 'orders')];
  const linksWith = (program, ...files) =>
    linksOf(
      embedded(SHOP.slice(0, 1), [running('Main', sends, { program })], {
        programFiles: new Map([[program, files.map((file) => path.join(root, file))]]),
      }),
    );

  test('are one by the main class, the jar or the project folder', () => {
    for (const file of ['shop/src/main/java/Main.java', 'shop/target/shop.jar', 'shop'])
      expect(linksWith('program', file)).toEqual(['shop > orders: seen']);
  });

  test('stay two without evidence, and neither is then called a mismatch', () => {
    const apart = ['Main > orders: seen', 'shop > orders: unknown'];
    expect(linksWith('Main', 'shop/inner/src/Main.java')).toEqual(apart);
    expect(linksWith('Main', 'shop/src/Main.java', 'other/src/Main.java')).toEqual(apart);
    expect(linksOf(embedded(SHOP.slice(0, 1), [running('shop', sends)]))).toHaveLength(2);
  });

  test("a library's listener belongs to each application that reports it", () => {
    const places = [place('library', 'listens', 'audit', { className: 'a.Audit' })];
    const [one, two] = ['one', 'two'].map((name) =>
      running(name, [use('consumer', 'audit')], { listenerClasses: ['a.Audit'] }),
    );
    const map = embedded(places, [one, two]);
    expect(linksOf(map)).toEqual(['audit > one: seen', 'audit > two: seen']);
    expect(map.links.map(({ places }) => places.length)).toEqual([1, 1]);
  });
});

describe('routes', () => {
  const ROUTED = [
    place('shop', 'sends', 'VirtualTopic.stock', { kind: 'topic' }),
    place('billing', 'listens', 'Consumer.billing.VirtualTopic.stock'),
    place('shop', 'sends', 'prices.tea'),
    place('billing', 'listens', 'prices.#'),
    place('shop', 'sends', 'news', { kind: 'topic' }),
    place('billing', 'listens', 'news::mine'),
  ];
  const routesOf = (map) => linksOf({ ...map, links: map.links.filter(({ places }) => places.length === 0) });

  test('the names alone connect virtual topics, wildcards and the queues of an address', () => {
    expect(routesOf(codeOnly(ROUTED))).toEqual([
      'VirtualTopic.stock > Consumer.billing.VirtualTopic.stock: unknown',
      'news > mine: unknown',
      'prices.tea > prices.#: unknown',
    ]);
  });

  test("the broker's own rules win over the names, and explain the queues that they fill", () => {
    const map = embedded(ROUTED.slice(0, 2), [], {
      destinations: [
        listed('Consumer.billing.VirtualTopic.stock'),
        listed('all', { forwardsTo: [queue('copy')] }),
        listed('copy'),
        listed('Team.news', { fedBy: [topic('news')] }),
      ],
      transfers: [{ kind: 'dead-letters', from: queue('copy'), to: queue('DLQ'), count: 3 }],
    });
    expect(routesOf(map)).toEqual(['all > copy: never-seen', 'copy > DLQ: seen', 'news > Team.news: never-seen']);
    expect(nodesOf(map)).toEqual(expect.arrayContaining(['queue DLQ: seen', 'queue copy: seen']));
  });

  test('neighbours reach through destinations as far as the next applications', () => {
    const map = codeOnly(ROUTED);
    expect(filterMap(map, { around: 'topic://VirtualTopic.stock' }).nodes.map(({ name }) => name)).toEqual([
      'billing',
      'shop',
      'Consumer.billing.VirtualTopic.stock',
      'VirtualTopic.stock',
    ]);
    expect(linksOf(filterMap(map, { text: ' MINE' }))).toEqual(['mine > billing: unknown', 'news > mine: unknown']);
    expect(filterMap(map, { around: 'gone' })).toEqual(map);
  });
});

test("Mermaid gets users' names as text", () => {
  const names = ['a"] --> x["<b>', '`**x**` #35;', 'end\n%%{init}', 'go direction LR', '_Größe_.eu-1'];
  const places = names.map((name) => place('shop', 'sends', name));
  const map = embedded(places, [running('shop', [use('producer', 'topic://t')], { ownName: 'shop' })]);
  expect(toMermaid(map).split('\n')).toEqual([
    'flowchart LR',
    '  n1["shop"]',
    '  n2(["#95;Größe#95;#46;eu-1"])',
    '  n3(["#96;#42;#42;x#42;#42;#96;#32;#35;35#59;"])',
    '  n4(["a#34;#93;#32;#45;#45;#62;#32;x#91;#34;#60;b#62;"])',
    '  n5(["end#10;#37;#37;#123;init#125;"])',
    '  n6(["go direction#32;LR"])',
    '  n7{{"t"}}',
    ...[2, 3, 4, 5, 6].map((number) => `  n1 -.->|never seen| n${number}`),
    '  n1 -->|not found in code| n7',
    '',
  ]);
});

test('a rate is the mean of the last seconds, and starts again after a reset', () => {
  const rates = new Rates();
  const rateAt = (seconds, count) =>
    rates.addTo(embedded([], [running('shop', [use('producer', 'orders', count)])]), seconds * 1000).links[0].rate;
  const answers = [rateAt(0, 100), rateAt(2, 120), rateAt(10, 120), rateAt(12, 120), rateAt(13, 0), rateAt(14, 5)];
  expect(answers).toEqual([undefined, 10, 2, 0, undefined, 5]);
});

test('no two boxes overlap, with loops and unconnected destinations, and numbers change no outline', () => {
  const places = Array.from({ length: 30 }, (_, number) => [
    place(`app${number % 4}`, 'sends', `q${number}`),
    place(`app${number % 3}`, 'listens', `q${number}`),
  ]).flat();
  const withCount = (pending) =>
    embedded(places, [], {
      destinations: Array.from({ length: 50 }, (_, number) => listed(`q${number}`, { pending })),
    });
  expect(outlineOf(withCount(0))).toEqual(outlineOf(withCount(1000)));

  const { boxes, arrows, width, height } = layOut(outlineOf(withCount(0)));
  expect([boxes.length, arrows.length]).toEqual([54, 60]);
  for (const box of boxes) {
    const overlapping = boxes.filter(
      ({ x, y }) => x >= box.x && x < box.x + box.width && Math.abs(y - box.y) < BOX_HEIGHT,
    );
    expect(overlapping).toEqual([box]);
    expect(box.x >= 0 && box.y >= 0 && box.x + box.width <= width && box.y + BOX_HEIGHT <= height).toBe(true);
  }
});

test("one application's 200 queues form a grid, and each arrow joins its own two boxes", () => {
  const map = codeOnly(Array.from({ length: 200 }, (_, number) => place('shop', 'sends', `q${number}`)));
  const { boxes, arrows, width, height } = layOut(outlineOf(map));
  expect(height).toBeLessThan(width);
  for (const { id, from, to } of map.links) {
    const { points } = arrows.find((arrow) => arrow.id === id);
    const [start, end] = [from, to].map((wanted) => boxes.find((box) => box.id === wanted));
    expect([points[0], points.at(-1)]).toEqual([
      { x: start.x + start.width, y: start.y + BOX_HEIGHT / 2 },
      { x: end.x, y: end.y + BOX_HEIGHT / 2 },
    ]);
  }
});

test('any outline gets a layout, with destinations that forward to themselves and to each other', () => {
  const end = fc.constantFrom(...'abcdef');
  const nodes = [...'abcdef'].map((id) => ({ id, width: 220, isApplication: id < 'c' }));
  const hasLayout = (pairs) => {
    const links = pairs.map(([from, to], index) => ({ id: `${index}`, from, to }));
    const { boxes, arrows } = layOut({ nodes, links });
    expect([boxes.length, arrows.length]).toEqual([6, links.length]);
    const points = [...boxes, ...arrows.flatMap(({ points, label }) => [...points, label])];
    expect(points.filter(({ x, y }) => !Number.isFinite(x + y))).toEqual([]);
  };
  fc.assert(fc.property(fc.array(fc.tuple(end, end), { maxLength: 14, size: 'max' }), hasLayout), { seed: 1 });
});
