import { expect, test } from 'vitest';
import { queue } from '../../../src/jms/destination.ts';
import { createMessage } from '../../../src/jms/message.ts';
import { encodeProperties } from '../../../src/jms/properties.ts';
import { compileSelector, matcherFor } from '../../../src/jms/selector/index.ts';
import { int, string, type TypedValue } from '../../../src/jms/values.ts';
import { COSTLY } from './costly.ts';

const messageWith = (properties: [string, TypedValue][]) =>
  createMessage({ destination: queue('q'), properties: encodeProperties(new Map(properties)) });

test.each(COSTLY)('$name ends with $matches', ({ selector, properties, matches }) => {
  expect(compileSelector(selector)!.matches(messageWith(properties()))).toBe(matches);
});

test('a selector that runs out of steps does not match, also under NOT', () => {
  const message = messageWith([['s', string('a'.repeat(10_000_000))]]);
  const selectors = ["REGEX('b', s)", "NOT REGEX('b', s)", "REGEX('a', s)"];
  expect(selectors.map((text) => compileSelector(text)!.matches(message))).toEqual([false, false, true]);
});

test('selectors that share one reading of large properties each get the steps that they would have alone', () => {
  // Listing these takes four fifths of a short selector's steps, and more than a long selector has.
  const many = Array.from({ length: 60_000 }, (_, n): [string, TypedValue] => [`p${n}`, int(n)]);
  const message = messageWith([...many, ['s', string('é'.repeat(300_000))], ['t', string('é'.repeat(300_000))]]);
  const expected: [string, boolean][] = [
    [`p59999 = 59999${' OR FALSE'.repeat(3000)}`, false],
    ['p59999 = 59999', true],
    ["s LIKE 'é%' AND s LIKE '%é'", true],
    ["t LIKE 'é%'", true],
    ["s LIKE 'é%' AND t LIKE 'é%'", false],
  ];
  for (const [text, matches] of expected) expect(compileSelector(text)!.matches(message)).toBe(matches);
  for (const inOrder of [expected, expected.toReversed()]) {
    const matches = matcherFor(message);
    expect(inOrder.map(([text]) => matches(compileSelector(text)))).toEqual(inOrder.map(([, result]) => result));
  }
});

test('a property is found after large and nested ones, and damage after it still counts', () => {
  const nested: TypedValue = { type: 'map', value: new Map([['in', { type: 'list', value: [int(1), string('é')] }]]) };
  const message = messageWith([
    ['large', { type: 'bytes', value: new Uint8Array(70_000) }],
    ['nested', nested],
    ['n', int(7)],
    ['last', string('text')],
  ]);
  const selector = compileSelector("n = 7 AND absent IS NULL AND REGEX('^.in=.1, é', nested)")!;
  expect(selector.matches(message)).toBe(true);
  expect(selector.matches({ ...message, properties: message.properties!.subarray(0, -1) })).toBe(false);
});

test.each([
  Array.from({ length: 11 }, () => "REGEX('a{1990}', s)").join(' OR '),
  `REGEX('[${'a'.repeat(20_000)}]', s)`,
])('regular expressions that are too large together are refused (%#)', (text) => {
  expect(() => compileSelector(text)).toThrow(/together have more than 20000/);
});

test.each([
  [String.raw`^\x41\u00e9\uD83D\uDE00$`, 'Aé😀', true],
  [String.raw`^[\x41-\u0043\s]+$`, 'AB\vC', true],
  [String.raw`^\D\W\S$`, '😀`\b', true],
  [String.raw`\W`, 'az_AZ09', false],
  ['(?i)^[X-a]é$', 'yé', true],
  ['(?i)é', 'É', false],
  ['(?i)@', '`', false],
])('the pattern %s on %j gives %s', (pattern, text, matches) => {
  expect(compileSelector(`REGEX('${pattern}', s)`)!.matches(messageWith([['s', string(text)]]))).toBe(matches);
});
