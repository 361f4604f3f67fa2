import { describe, expect, it } from 'vitest';
import { describeLiveCounts } from '../../../src/commands/code/lens-text';
import { delivers, type End, routedWith } from '../../../src/project/links/matching';
import { parseDestination, queue, topic } from '../../../src/jms/destination';
import type { Overview } from '../../../src/jms/overview';
import { splitAtFrames } from '../../../src/jms/stack-trace';

function end(text: string): End {
  const [kind, destination] = text.split(' ');
  return { kind: kind as End['kind'], destination };
}

describe('a sender and a listener', () => {
  it.each([
    ['queue orders', 'queue orders', true],
    ['queue orders', 'topic orders', false],
    ['unknown orders', 'topic orders', true],
    ['queue orders.eu', 'queue orders.*', true],
    ['queue orders.eu.new', 'queue orders.*', false],
    ['topic orders.eu.new', 'topic orders.>', true],
    ['topic orders.eu.new', 'topic orders.#', true],
    ['topic VirtualTopic.orders', 'queue Consumer.billing.VirtualTopic.orders', true],
    ['topic VirtualTopic.orders', 'queue Consumer.billing.VirtualTopic.>', true],
    ['queue VirtualTopic.orders', 'queue Consumer.billing.VirtualTopic.orders', false],
    ['queue Consumer.billing.VirtualTopic.orders', 'topic VirtualTopic.orders', false],
    ['queue Consumer.a.VirtualTopic.orders', 'queue Consumer.b.VirtualTopic.orders', false],
    ['topic orders', 'queue orders::billing', true],
  ])('%s reaches %s: %s', (sent, listened, expected) => {
    expect(delivers(end(sent), end(listened))).toBe(expected);
  });

  it('are not linked by two unknown names', () => {
    expect(delivers({ destination: null, kind: 'queue' }, { destination: null, kind: 'queue' })).toBe(false);
  });
});

it("follows a broker's composite destinations and virtual topics both ways, also round a loop", () => {
  const overview = {
    destinations: [
      { destination: queue('in'), forwardsTo: [topic('events'), queue('audit')] },
      { destination: queue('audit'), forwardsTo: [queue('in')] },
      { destination: queue('Team.a.events'), fedBy: [topic('events')] },
      { destination: queue('Team.a.other'), fedBy: [topic('other')] },
    ],
  } as Overview;
  const routed = (name: string, role: 'sends' | 'listens') =>
    routedWith(parseDestination(name), role, overview).map((each) => each.name);
  expect(routed('in', 'listens')).toEqual(['in', 'events', 'audit', 'Team.a.events']);
  expect(routed('Team.a.events', 'sends')).toEqual(['Team.a.events', 'events', 'in', 'audit']);
  expect(routed('Team.a.events', 'listens')).toEqual(['Team.a.events']);
});

describe("a lens's counts", () => {
  const overview = (counts: Record<string, object>) =>
    ({
      destinations: Object.entries(counts).map(([name, rest]) => ({ destination: parseDestination(name), ...rest })),
    }) as Overview;
  const known = overview({
    'a.1': { pending: 1000, consumers: 1, enqueued: 1001 },
    'a.2': { pending: 2, consumers: 1, enqueued: 3 },
    'topic://t': { pending: 0, consumers: 2, enqueued: 5 },
    uncounted: {},
  });

  it.each([
    ['queue a.1', '1,000 pending · 1 consumer · 1,001 enqueued'],
    ['queue a.*', '2 destinations · 1,002 pending · 1,004 enqueued'],
    ['unknown t', '2 consumers · 5 enqueued'],
    ['queue t', 'not on the broker yet'],
    ['queue uncounted', 'counts unknown'],
  ])('of %s are %s', (place, text) => expect(describeLiveCounts([end(place)], known)).toBe(text));

  it('are unknown on a broker that lists nothing', () => {
    expect(describeLiveCounts([end('queue a.1')], {} as Overview)).toBe('counts unknown');
  });
});

it('finds the frames of a stack trace that name a line, and keeps all of its text', () => {
  const text = [
    'java.lang.IllegalStateException: stopped at noon (really)',
    '\tat com.acme.Billing$Inner.lambda$charge$0(Billing.java:12)',
    '\tat app//com.acme.OrdersKt.<init>(Orders.kt:7) ~[classes/:na]',
    '\tat java.base/java.lang.Thread.run(Thread.java:840)',
    '\tat jdk.internal.reflect.Accessor.invoke0(Native Method)',
  ].join('\r\n');
  const parts = splitAtFrames(text);
  expect(parts.map((part) => part.text).join('')).toBe(text);
  expect(parts.flatMap(({ frame }) => frame ?? [])).toEqual([
    { className: 'com.acme.Billing$Inner', method: 'lambda$charge$0', file: 'Billing.java', line: 12 },
    { className: 'com.acme.OrdersKt', method: '<init>', file: 'Orders.kt', line: 7 },
    { className: 'java.lang.Thread', method: 'run', file: 'Thread.java', line: 840 },
  ]);
});
