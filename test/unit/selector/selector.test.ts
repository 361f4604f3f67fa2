import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { queue, topic } from '../../../src/jms/destination';
import { createMessage } from '../../../src/jms/message';
import { encodeProperties } from '../../../src/jms/properties';
import { compileSelector, SelectorError } from '../../../src/jms/selector';
import { MAX_STEPS } from '../../../src/jms/selector/budget';
import { compileLike } from '../../../src/jms/selector/like';
import { boolean, int, long, string } from '../../../src/jms/values';

const properties = {
  n: int(7),
  s: string('50%_o.k'),
  quoted: string("it's"),
  digits: string('42'),
  yes: boolean(true),
  aByte: { type: 'byte', value: -7 },
  aShort: { type: 'short', value: -300 },
  aLong: long(9223372036854775806n),
  aFloat: { type: 'float', value: Math.fround(0.1) },
  aDouble: { type: 'double', value: 2.5 },
  nan: { type: 'double', value: NaN },
  smile: string('a😀b'),
};
const message = createMessage({
  destination: queue('ActiveMQ.DLQ'),
  originalDestination: topic('prices'),
  type: 'invoice',
  groupId: 'g',
  transactionId: { kind: 'local', connectionId: 'ID:c', value: 3 },
  timestamp: 1_700_000_000_000,
  properties: encodeProperties(new Map(Object.entries(properties))),
});
const matches = (text, on = message) => compileSelector(text).matches(on);

function errorOf(text) {
  try {
    compileSelector(text);
  } catch (error) {
    return error;
  }
  throw new Error(`Accepted: ${text}`);
}

test.each([
  ...['absent IS NULL', 'n IS NOT NULL', 'absent = 1 OR n = 7', 'NOT (absent > 1 AND n = 2)', 'n <> absent'],
  ...["s LIKE '50%'", "s LIKE '_0%k'", "s LIKE '50!%!_%' ESCAPE '!'", "s NOT LIKE '6%'", "smile LIKE 'a_b'"],
  ...['n BETWEEN 6.5 AND 7', 'n NOT BETWEEN 8 AND 9', "quoted IN ('x', 'it''s')", "quoted NOT IN ('x')"],
  ...['n + 1 * 2 = 9', '-n = -7', 'n - 2 - 1 = 4', 'n / 2 = 3.5', 'n % 4 = 3', 'n = 0x7', 'n + 1 = 010', 'n = 7L'],
  ...['yes', 'aByte < 0 and not yes = false', 'aLong = 9223372036854775806', 'aLong + 2 = -9223372036854775808'],
  ...['2147483647 + 1 < 0', 'nan = 0.0 / 0.0', "digits + 1.0 = '421.0'", 'n = 7 -- why\n', 'n /* why */ = --7'],
  ...["JMSType = 'invoice'", "JMSDeliveryMode = 'PERSISTENT'", "JMSDestination = 'topic://prices'"],
  ...["JMSXGroupID = 'g'", 'JMSXDeliveryCount = 1', 'NOT JMSRedelivered', 'JMSTimestamp = 1700000000000'],
  ...['convert_string_expressions:digits > 41', "convert_string_expressions:n = '7'", 'INLIST(MAKELIST(1, 7), n)'],
  "JMSXProducerTXID = 'TX:ID:c:3'",
  'constructor IS NULL AND __proto__ IS NULL',
])('%s matches', (text) => expect(matches(text)).toBe(true));

test.each([
  ...['absent = 1', 'NOT (absent = 1)', 'absent <> 1', 'NOT absent', "absent NOT IN ('a')", "absent NOT LIKE 'a'"],
  ...["s LIKE '5.%'", "s LIKE '%O.K'", "s LIKE '%k_'", "n IN ('7')", "n NOT IN ('7')", 'n / 2 = 3', 'N = 7'],
  ...['aLong = 9223372036854775807', 'digits = 42', 'digits > 1', "yes = 'true'", 'aFloat = 0.1', 'NOT n = 1'],
  ...['s * 2 = 1 OR TRUE', 'convert_string_expressions:s > 1', 'NULL'],
])('%s does not match', (text) => expect(matches(text)).toBe(false));

test.each([
  'aShort < aByte',
  '-7 = aByte',
  'aDouble > aFloat',
  '-aShort = 300',
  'aLong < 99999999999999999999',
  "convert_string_expressions:yes = 'true'",
  "'é' LIKE '€€' ESCAPE '€' OR '€' LIKE '€€' ESCAPE '€'",
])('%s matches, though a bug in ActiveMQ makes it fail there', (text) => expect(matches(text)).toBe(true));

test.each([
  ['n =', '', /selector ends/],
  ['(n = 1', '', /Expected "\)"/],
  ["n = 'open", "'open", /closing quote/],
  ['n IN ()', ')', /string/],
  ['n IN (1)', '1', /string/],
  ['1 + 2', '1 + 2', /condition/],
  ["s > 'a'", "'a'", /Only numbers/],
  ['x = NULL', 'NULL', /IS NULL/],
  ['NOT n > 1', 'NOT n', /NOT \(/],
  ['n != 1', '!=', /<>/],
  ['s = "a"', '"', /single quotes/],
  ['n\u00a0= 1', '\u00a0', /U\+00A0/],
  ['a.b = 1', '.', /property name/],
  ["s LIKE 'a' ESCAPE ''", "''", /one character/],
  ["XPATH '//a'", 'XPATH', /XPATH/],
  ["UPPER(s) = 'b'", 'UPPER', /no function UPPER/],
  ["REGEX('(a)\\1', s)", "'(a)\\1'", /not supported at "\\1"/],
  ["REGEX('a{9999}', s)", "'a{9999}'", /2000 parts/],
  ['REGEX(s, s)', 's', /single quotes/],
  ["REPLACE(s, '(a)', '$1') = 'b'", "'$1'", /group references/],
  ['hyphenated_props:a-b = 1', 'hyphenated_props:', /Artemis/],
  ['convert_string_expressions:n = )', ')', /Expected/],
])('%s is refused at "%s"', (text, marked, reason) => {
  const error = errorOf(text);
  expect(error).toBeInstanceOf(SelectorError);
  expect(error.type).toBe('InvalidSelectorException');
  expect(error.message).toMatch(reason);
  expect(text.slice(error.position, error.position + error.length)).toBe(marked);
});

test('a blank text is no selector', () => expect(compileSelector(' \n')).toBeUndefined());

test('damaged properties do not match, and are not read for a header', () => {
  const damaged = { ...message, properties: message.properties.subarray(0, 9) };
  expect(matches('absent IS NULL', damaged)).toBe(false);
  expect(matches("JMSType = 'invoice'", damaged)).toBe(true);
});

describe('limits', () => {
  const numbers = Array.from({ length: 5000 }, (_, i) => 5000 - i);

  test('long chains and lists work', () => {
    expect(matches(numbers.map((i) => `n=${i}`).join(' OR '))).toBe(true);
    expect(matches(`NOT (${numbers.map((i) => `n>-${i}`).join(' AND ')})`)).toBe(false);
    expect(matches(`digits IN (${numbers.map((i) => `'${i}'`).join()})`)).toBe(true);
    expect(matches(`${'('.repeat(100)}n${'+1'.repeat(990)}${')'.repeat(100)} = 997`)).toBe(true);
  });

  test.each([
    ['('.repeat(60_000), /nested more than 100/],
    ['NOT '.repeat(10_000), /nested more than 100/],
    ['MAKELIST('.repeat(5000), /nested more than 100/],
    [`n${'+1'.repeat(30_000)} = 1`, /More than 1000/],
    ['n'.repeat(65_536), /limit is 65535/],
  ])('input beyond one is refused (%#)', (text, reason) => expect(errorOf(text).message).toMatch(reason));

  test('a pattern that takes Java exponential time does not', () => {
    expect(matches(`NOT REGEX('^(a+)+$', '${'a'.repeat(5000)}!')`)).toBe(true);
  });

  test('nested conditions do not multiply the work', () => {
    const nested = numbers.slice(0, 30).reduce((inner) => `(${inner}) + 0 BETWEEN 1 AND 2`, 'n');
    expect(matches(nested)).toBe(false);
  });

  test('a LIKE that would make a regular expression backtrack for ever ends', () => {
    expect(compileLike(`${'%a'.repeat(5000)}%b%`, undefined)('a'.repeat(100_000), { steps: MAX_STEPS })).toBe(false);
  });
});

test('LIKE agrees with a regular expression', () => {
  const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });
  const patterns = fc.oneof(
    textOf('a', '😀', '%', '%', '_'),
    textOf('a', 'a', 'b', '😀', '_').map((middle) => `%${middle}%`),
  );
  const agrees = (pattern, text) => {
    const expected = new RegExp(`^${pattern.replaceAll('%', '.*').replaceAll('_', '.')}$`, 'su').test(text);
    expect(compileLike(pattern, undefined)(text, { steps: MAX_STEPS })).toBe(expected);
  };
  fc.assert(fc.property(patterns, textOf('a', 'a', 'b', '😀', '😁', '\n'), agrees), {
    seed: 1,
    numRuns: 5000,
  });
});

test('any text is compiled or refused with a place inside it', () => {
  const words = "( ) ' '' n s 1 0x 1e . , = < > - -- /* */ % \n NOT AND OR IN IS NULL LIKE BETWEEN INLIST".split(' ');
  const texts = fc.array(fc.oneof({ weight: 20, arbitrary: fc.constantFrom(...words) }, fc.string({ unit: 'binary' })));
  const survives = (parts, separator) => {
    const text = parts.join(separator);
    try {
      compileSelector(text)?.matches(message);
    } catch (error) {
      expect(error).toBeInstanceOf(SelectorError);
      expect(error.position + error.length).toBeLessThanOrEqual(text.length);
    }
  };
  fc.assert(fc.property(texts, fc.constantFrom('', ' '), survives), { seed: 2, numRuns: 5000 });
});
