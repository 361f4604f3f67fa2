import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changeCoreProperties } from '../../../src/jms/core-format/properties';
import { limits } from '../../../src/jms/limits';
import { checkProperties, decodeProperties, encodeProperties } from '../../../src/jms/properties';
import { anyText, propertyValue } from '../../support/arbitraries';

const entries = fc.array(fc.tuple(anyText, propertyValue), { minLength: 1, maxLength: 4 }).map((all) => new Map(all));

function passes(read, properties) {
  try {
    read({ properties });
    return true;
  } catch {
    return false;
  }
}

test.each([
  ['OpenWire', encodeProperties],
  ['Core', (map) => changeCoreProperties(null, map)],
])('the check of damaged %s properties refuses exactly those that cannot be decoded', (_, encode) => {
  const verdicts = new Set();
  const property = fc.property(entries, fc.noBias(fc.nat()), fc.nat(14), (map, place, byte) => {
    const bytes = Buffer.from(encode(map));
    expect(passes(checkProperties, bytes)).toBe(true);
    bytes[place % bytes.length] = byte;
    verdicts.add(passes(checkProperties, bytes));
    expect(passes(checkProperties, bytes)).toBe(passes(decodeProperties, bytes));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(verdicts.size).toBe(2);
});

test('the check holds the limit on nesting', () => {
  // One entry, "a", whose value is so many lists of one item around the string "b".
  const nested = (depth) => Buffer.from(`00000001000161${'0c00000001'.repeat(depth)}09000162`, 'hex');
  for (const read of [checkProperties, decodeProperties]) {
    expect(passes(read, nested(limits.nesting))).toBe(true);
    expect(() => read({ properties: nested(limits.nesting + 1) })).toThrow('nested more than');
  }
});
