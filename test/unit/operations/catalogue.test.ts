import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { queue } from '../../../src/jms/destination.ts';
import { checkInput, InputError, OPERATIONS, operationNamed, perform } from '../../../src/operations/catalogue';
import { pageOf } from '../../../src/operations/catalogue/fields.ts';
import { fromJson } from '../../../src/operations/catalogue/message-input.ts';
import { toJson } from '../../../src/operations/catalogue/message-json.ts';

/** It has no parts, so an operation that ran on it would fail with a TypeError. */
const untouchable = (fields = {}) => ({ name: 'Staging', ...fields }) as never;

test('every operation has a JSON Schema that refuses unknown fields and describes the known ones', () => {
  expect(new Set(OPERATIONS.map(({ name }) => name)).size).toBe(OPERATIONS.length);
  for (const { name, input, result } of OPERATIONS) {
    const { properties, additionalProperties } = z.toJSONSchema(input, { io: 'input' });
    const undescribed = Object.keys(properties).filter((field) => !properties[field].description);
    expect({ name, additionalProperties, undescribed }).toEqual({ name, additionalProperties: false, undescribed: [] });
    expect(z.toJSONSchema(result).type).toBe('object');
  }
});

test.each([
  ['browse', {}, 'destination', /missing/],
  ['browse', { destination: 7 }, 'destination', /must be a string/],
  ['browse', { destination: 'topic://prices' }, 'destination', /keeps no messages/],
  ['browse', { destination: 'a', selector: 'n >' }, 'selector', /\w/],
  ['browse', { destination: 'a', limit: 201 }, 'limit', /at most 200/],
  ['browse', { destination: 'a', selektor: 'n > 1' }, 'selektor', /no such argument.*selector/],
  ['list', [], 'input', /an object/],
  ['list', { cursor: 'x' }, 'cursor', /earlier page/],
  ['purge', { destination: 'orders.>' }, 'destination', /wildcard/],
  ['purge', { destination: 'a,b' }, 'destination', /comma/],
  ['move', { from: 'a', to: 'queue://a' }, 'to', /there already/],
  ['move', { from: 'a', to: 'b', rate: 0 }, 'rate', /at least 0.001/],
  ['receive', { destination: 'a', count: 1.5 }, 'count', /whole number/],
  ['receive', { destination: 'a', count: 201 }, 'count', /at most 200/],
  ['receive', { destination: 'a', timeout: 'soon' }, 'timeout', /as in 30s/],
  ['receive', { destination: 'a', timeout: -1 }, 'timeout', /as in 30s/],
  ['receive', { destination: 'a', timeout: '25d' }, 'timeout', /at most 24d/],
  ['send', { destination: 'a', properties: { n: 300 }, propertyTypes: { n: 'byte' } }, 'properties.n', /-128 to 127/],
  ['send', { destination: 'a', properties: { n: 2 ** 60 }, propertyTypes: { n: 'long' } }, 'propertyTypes.n', /string/],
  ['send', { destination: 'a', propertyTypes: { n: 'int' } }, 'propertyTypes.n', /no such value/],
  ['send', { destination: 'a', body: 'a*b', bodyType: 'bytes' }, 'body', /not base64/],
  ['send', { destination: 'a', body: { a: 1 }, bodyType: 'text' }, 'body', /does not fit/],
  ['send', { destination: 'a', replyTo: '/queue/b' }, 'replyTo', /queue:\/\/b/],
])('%s refuses %j before it touches the broker', async (name, input, argument, problem) => {
  const error = await perform(name, input, untouchable()).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error).toMatchObject({ argument, problem: expect.stringMatching(problem) });
  expect(error.message).toContain(`"${argument}"`);
});

test('a read-only connection refuses every change, and an external one what needs the debugger', async () => {
  const changes = { purge: { destination: 'a' }, receive: { destination: 'a' }, move: { from: 'a', to: 'b' } };
  for (const [name, input] of Object.entries({ ...changes, retry: { queue: 'a' }, send: { destination: 'a' } })) {
    await expect(perform(name, input, untouchable({ readOnly: true }))).rejects.toThrow('Staging is read-only');
  }
  await expect(perform('inspect', {}, untouchable())).rejects.toThrow('Only the embedded broker');
  await expect(perform('constructor', {}, untouchable())).rejects.toThrow('There is no operation "constructor"');
});

test.each([
  [250, 250],
  ['250', 250],
  ['1.5s', 1500],
  [' 2 M ', 120_000],
])('the duration %j is %d ms', (timeout, millis) => {
  expect(checkInput(operationNamed('receive'), { destination: 'a', timeout }).timeout).toBe(millis);
});

test('one cursor pages through several lists', () => {
  const lists = { long: [1, 2, 3], short: ['a'], unknown: null };
  expect(pageOf(lists, { limit: 2 }, {})).toEqual({ long: [1, 2], short: ['a'], unknown: null, next: '2' });
  expect(pageOf(lists, { limit: 2, cursor: '2' }, {})).toEqual({ long: [3], short: [], unknown: null });
  expect(pageOf(lists, { limit: 2 }, { unpaged: true })).toEqual(lists);
});

describe('a message as JSON', () => {
  const back = (input, maxChars?) => toJson(fromJson(input, queue('a')), maxChars);

  test.each([
    { body: '${uuid} stays', bodyType: 'text', correlationId: '', replyTo: 'topic://r', type: 't', priority: 9 },
    { body: null, bodyType: 'text', persistent: false, groupId: 'g', groupSequence: -1 },
    { body: 'AP8=', bodyType: 'bytes' },
    { body: { b: 'AP8=', c: 'x', n: null }, bodyType: 'map', bodyTypes: { b: 'bytes', c: 'char', n: 'null' } },
    { body: [0.1, '9223372036854775807'], bodyType: 'stream', bodyTypes: ['float', 'long'] },
    { properties: { n: 1, d: 'NaN', s: '1' }, propertyTypes: { n: 'short', d: 'double', s: 'string' } },
  ])('reads back as it was given: %j', (input) => expect(back(input)).toMatchObject(input));

  test('gets the narrowest usual type, and takes a header that is given as a property', () => {
    expect(back({ properties: { i: 1, l: 2 ** 31, d: 1.5, b: true, JMSXGroupID: 'g' } })).toMatchObject({
      bodyType: 'none',
      groupId: 'g',
      propertyTypes: { i: 'int', l: 'long', d: 'double', b: 'boolean' },
    });
  });

  test('is bounded in every part, and says when it was cut', () => {
    const many = Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`p${n}`, n]));
    const long = 'x'.repeat(50_000);
    for (const input of [
      { body: long },
      { body: many },
      { body: [long, long] },
      { properties: many },
      { type: long },
    ]) {
      const json = back(input, 100);
      expect(json.cut).toBe(true);
      expect(JSON.stringify(json).length).toBeLessThan(1000);
    }
    expect(back({ body: 'x'.repeat(100) }, 100)).not.toHaveProperty('cut');
  });
});
