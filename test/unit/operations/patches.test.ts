import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeBody, encodeBody } from '../../../src/jms/body';
import { DEAD_LETTER_QUEUE } from '../../../src/jms/destination';
import { createMessage } from '../../../src/jms/message';
import type { Patch } from '../../../src/jms/patch';
import { decodeProperties, encodeProperties } from '../../../src/jms/properties';
import { int, long, string, type TypedValue } from '../../../src/jms/values';
import { compilePatches, groupDeadLetters } from '../../../src/operations/dead-letters';

const message = (text: string, properties: Record<string, TypedValue> = {}) =>
  createMessage({
    destination: DEAD_LETTER_QUEUE,
    properties: encodeProperties(new Map(Object.entries(properties))),
    ...encodeBody({ type: 'text', text }),
  });
const field = (name: string, value: string, as: Patch['as'] = 'keep'): Patch => ({ kind: 'field', name, value, as });
const property = (name: string, value: string, as: Patch['as'] = 'keep'): Patch => ({
  ...field(name, value, as),
  kind: 'property',
});
const patched = (text: string, patch: Patch) => decodeBody(compilePatches([patch])(message(text)).message).text;

test('a patch leaves every other character of the body as it was', () => {
  const body = (currency: string) =>
    `\uFEFF{\r\n\t"id": 9007199254740993, "2": 1.10, "1": 1E+2,\r\n\t"note": "\\u00e9 \\"currency\\": } 😀",\r\n\t"pay": { "currency" : ${currency} }\r\n}\r\n`;
  expect(patched(body('"EURO"'), field('pay.currency', 'EUR'))).toBe(body('"EUR"'));
});

test.each([
  ['{"a":"1"}', field('a', '2'), '{"a":"2"}'],
  ['{"a":"1"}', field('$.a', '"2"'), '{"a":"2"}'],
  ['{"a":"1"}', field('a', 'say "no"'), '{"a":"say \\"no\\""}'],
  ['{"a":"1"}', field('a', '2.50', 'json'), '{"a":2.50}'],
  ['{"a":1}', field('a', ' 12345678901234567890 '), '{"a":12345678901234567890}'],
  ['{"a":1}', field('a', '007', 'string'), '{"a":"007"}'],
  ['{"a":null}', field('a', 'EUR'), '{"a":"EUR"}'],
  ['{"a":{"b":1} }', field('order-id', '7'), '{"a":{"b":1},"order-id":7 }'],
  ['{"a":{}}', field('a.b', 'true'), '{"a":{"b":true}}'],
  ['{"a":1,"a":2}', field('a', '3'), '{"a":1,"a":3}'],
  ['{"\\u0061":1}', field('a', '3'), '{"\\u0061":3}'],
  ['[{"n":1},{},{"n":3}]', field('[*].n', '0'), '[{"n":0},{"n":0},{"n":0}]'],
  ['{"i":[{"n":1},{"n":-1}]}', field('i[?@.n < 0].n', '0'), '{"i":[{"n":1},{"n":0}]}'],
  ['{"n":1,"i":{"n":2,"j":{}}}', field('..n', '0'), '{"n":0,"i":{"n":0,"j":{}}}'],
  ['{"a":1, "b":2}', field('a', '', 'remove'), '{"b":2}'],
  ['{"a":1.0, "b":[2]\n}', field('b', '', 'remove'), '{"a":1.0\n}'],
  ['{"a":[1, 2, 3]}', field('a[*]', '', 'remove'), '{"a":[]}'],
  ['{"a":1}', field('b', '', 'remove'), '{"a":1}'],
])('%s patched with %j is %s', (before, patch, after) => {
  expect(patched(before, patch)).toBe(after);
});

test('a patch of any document agrees with the same change to its parsed value', () => {
  const documents = fc.dictionary(fc.constantFrom('a', 'b', 'c"', '0'), fc.jsonValue());
  const agrees = fc.property(documents, fc.jsonValue(), fc.nat(2), (document, value, indent) => {
    const text = JSON.stringify(document, null, indent);
    const reparsed = (json: unknown) => JSON.parse(JSON.stringify(json));
    const set = patched(text, field('b', JSON.stringify(value), 'json'));
    expect(JSON.parse(set)).toEqual(reparsed({ ...document, b: value }));
    expect(JSON.parse(patched(text, field('b', '', 'remove')))).toEqual(reparsed({ ...document, b: undefined }));
  });
  fc.assert(agrees, { seed: 1, numRuns: 300 });
});

test.each([
  ['<a/>', field('a', '1'), 'Its body is not JSON.'],
  ['{"a":1}', field('b.c', '1'), 'Its body has no place for b.c.'],
  ['{"a":1}', field('a', 'one'), 'a is a number, and one is not.'],
  ['{"a":1}', field('a', '1,"admin":true'), 'a is a number'],
  ['{}', field('a b', '1'), 'Write a field as'],
  ['{}', field('a', '{', 'json'), 'This is not JSON'],
  ['{}', property('JMSPriority', '9'), 'JMSPriority cannot be patched'],
])('%s cannot be patched with %j', (text, patch, reason) => {
  expect(() => patched(text, patch)).toThrow(reason);
});

test('properties keep their types', () => {
  const patch = compilePatches([property('n', '7'), property('added', '1', 'int')]);
  const after = (n: TypedValue) => Object.fromEntries(decodeProperties(patch(message('', { n })).message));
  expect(after(long(1))).toEqual({ n: long(7), added: int(1) });
  expect(after(string('x')).n).toEqual(string('7'));
  expect(() => after({ type: 'boolean', value: true })).toThrow('n: A boolean is true or false');
});

test('bytes stay bytes, and the entries of a map keep their types', () => {
  const after = (body) =>
    decodeBody(compilePatches([field('n', '2')])({ ...message(''), ...encodeBody(body) }).message);
  const bytes = after({ type: 'bytes', bytes: Buffer.from('{"é":0,"n":1}') });
  expect(Buffer.from(bytes.bytes).toString()).toBe('{"é":0,"n":2}');
  expect(after({ type: 'map', entries: new Map([['n', long(1)]]) }).entries.get('n')).toEqual(long(2));
});

test('groups tell apart integers that a double would not, and account for every message', () => {
  const bodies = ['{"n":9007199254740993}', '{"n":9007199254740992}', '{ "n": 9007199254740993 }', '{}', 'no'];
  const letters = bodies.map((text, index) => ({ key: `${index}`, id: `${index}`, message: message(text) }));
  const groups = groupDeadLetters(letters, { kind: 'field', name: 'n' });
  expect(groups.map(({ label, letters }) => `${letters.length} ${label}`)).toEqual([
    '2 9007199254740993',
    '1 9007199254740992',
    '1 (absent)',
    '1 (Its body is not JSON.)',
  ]);
});
