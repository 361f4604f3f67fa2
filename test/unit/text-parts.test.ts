import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonParts, partsOf } from '../../src/system/text.ts';

const text = fc.string({ unit: fc.constantFrom('a', '"', '\n', '\0', '😀', '\ud800', '\udc00'), maxLength: 30 });
const length = fc.integer({ min: 1, max: 8 });

test('parts make up the text, and none ends inside a character or where it must not', () => {
  const property = fc.property(text, length, (whole, length) => {
    const parts = [...partsOf(whole, length, '\n')];
    expect(Buffer.concat(parts.map((part) => Buffer.from(part)))).toEqual(Buffer.from(whole));
    expect(parts.slice(0, -1).filter((part) => part.endsWith('\n'))).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
  expect([...partsOf('abc😀de', 2)]).toEqual(['ab', 'c😀', 'de']);
});

test('JSON in parts is what JSON.stringify gives', () => {
  const property = fc.property(fc.jsonValue(), text, length, (nested, body, length) => {
    const value = { absent: undefined, nested, body, list: [body, null, undefined, {}, []], ['__proto__']: 1 };
    expect([...jsonParts(value, length)].join('')).toBe(JSON.stringify(value));
  });
  fc.assert(property, { seed: 1 });
});
