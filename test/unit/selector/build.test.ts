import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { queue } from '../../../src/jms/destination';
import { createMessage } from '../../../src/jms/message';
import { encodeProperties } from '../../../src/jms/properties';
import { compileSelector } from '../../../src/jms/selector';
import { andClause, headerClause, messageIdSelectors, propertyClause } from '../../../src/jms/selector/build';
import { summarize } from '../../../src/jms/summary';
import { string } from '../../../src/jms/values';
import { propertyValue } from '../../support/arbitraries';

const messageWith = (value, headers = {}) =>
  createMessage({ destination: queue('q'), properties: encodeProperties(new Map([['p', value]])), ...headers });

test('a clause matches the value it was built from, typed or as a summary shows it', () => {
  const long = fc.string({ unit: fc.constantFrom('%', '_', '!', "'", '😀'), minLength: 200 }).map(string);
  const matchesItsOwn = (value) => {
    const message = messageWith(value);
    for (const source of [value, summarize(message, 'key').properties[0]]) {
      const selector = compileSelector(propertyClause('p', source));
      expect(selector.matches(message)).toBe(true);
      expect(selector.matches(messageWith(string('another value, which no generator makes')))).toBe(false);
    }
  };
  fc.assert(fc.property(fc.oneof({ weight: 9, arbitrary: propertyValue }, long), matchesItsOwn), {
    seed: 3,
    numRuns: 2000,
  });
});

test.each([
  ['JMSDeliveryMode', false, "JMSDeliveryMode = 'NON_PERSISTENT'"],
  ['JMSDeliveryMode', 1, "JMSDeliveryMode = 'NON_PERSISTENT'"],
  ['JMSCorrelationID', "O'Brien", "JMSCorrelationID = 'O''Brien'"],
  ['JMSPriority', 4, 'JMSPriority = 4'],
  ['JMSType', null, 'JMSType IS NULL'],
])('%s of %s', (name, value, clause) => {
  expect(headerClause(name, value)).toBe(clause);
  const message = messageWith(string(''), { persistent: false, correlationId: "O'Brien" });
  expect(compileSelector(clause).matches(message)).toBe(true);
});

test.each(['in', 'content-type', 'a.b', '订单', 'x = 1 OR y', 'JMSType'])('no clause names the property %s', (name) => {
  expect(() => propertyClause(name, string('x'))).toThrow(name);
});

test.each([
  [' ', 'c = 3'],
  ['a = 1', 'a = 1 AND c = 3'],
  ['a = 1 OR b = 2', '(a = 1 OR b = 2) AND c = 3'],
  ['a = 1 AND c = 3', 'a = 1 AND c = 3'],
  ['a = 1 -- why\n', 'a = 1 -- why\n AND c = 3'],
  ['convert_string_expressions:a OR b', 'convert_string_expressions:(a OR b) AND c = 3'],
])('adding a clause to "%s"', (selector, result) => expect(andClause(selector, 'c = 3')).toBe(result));

test('many ids are split over selectors that fit', () => {
  const ids = Array.from({ length: 5000 }, (_, i) => `ID:hôte's-1234-1700000000000-1:1:1:1:${i}`);
  const selectors = messageIdSelectors(ids);
  expect(selectors.flatMap((text) => compileSelector(text).expression.values)).toEqual(ids);
  expect(Math.max(...selectors.map((text) => Buffer.byteLength(text)))).toBeLessThanOrEqual(65_535);
});

test('the parser and the builder run without Node', () => {
  const options = { entryPoints: ['src/jms/selector/build.ts'], bundle: true, write: false, globalName: 'page' };
  const code = `${buildSync(options).outputFiles[0].text}; page.andClause('a OR b', page.headerClause('JMSType', 'x'))`;
  expect(runInNewContext(code, { TextEncoder, TextDecoder })).toBe("(a OR b) AND JMSType = 'x'");
});
