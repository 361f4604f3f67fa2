import { expect, test } from 'vitest';
import {
  checkSingleDestination,
  matchesWildcard,
  membersOf,
  parseDestination,
  queue,
  topic,
} from '../../../src/jms/destination.ts';

test.each([
  ['orders', queue('orders')],
  [' TOPIC://Prices ', topic('Prices')],
  ['a:b', queue('a:b')],
  ['queue://订单', queue('订单')],
])('%s is read', (text, destination) => expect(parseDestination(text)).toEqual(destination));

test.each([
  ['queue://', 'needs a name'],
  ['tcp://localhost', 'starts with tcp://'],
  ['/topic/prices', 'as topic://prices'],
  ['a,b', 'comma'],
  ['TMP.*', 'wildcard'],
  ['a?consumer.exclusive=true', 'question mark'],
])('%s is not one destination', (text, cause) => {
  expect(() => checkSingleDestination(parseDestination(text))).toThrow(cause);
});

test('a composite has each member once, of its own kind', () => {
  expect(membersOf(queue('a, b,topic://c,a'))).toEqual([queue('a'), queue('b'), topic('c')]);
});

test.each([
  ['a.>', ['a', 'a.b', 'a.b.c']],
  ['a.*', ['a.b']],
  ['*.b', ['a.b', 'x.b']],
])('%s matches', (pattern, expected) => {
  const names = ['a', 'a.b', 'a.b.c', 'ab', 'x.b'];
  expect(names.filter((name) => matchesWildcard(topic(pattern), topic(name)))).toEqual(expected);
});
