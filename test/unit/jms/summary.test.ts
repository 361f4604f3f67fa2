import { expect, test } from 'vitest';
import { previewLine } from '../../../src/cli/catalogue/text';
import { encodeBody } from '../../../src/jms/body';
import { queue } from '../../../src/jms/destination';
import { createMessage } from '../../../src/jms/message';
import { encodeProperties } from '../../../src/jms/properties';
import { propertyClause } from '../../../src/jms/selector/build';
import { summarize } from '../../../src/jms/summary';
import { string } from '../../../src/jms/values';
import { describe, PAGE_LIMITS } from '../../../src/webview/host/message/describe';

const previewOf = (body) => summarize(createMessage({ destination: queue('q'), ...encodeBody(body) }), '').preview;
const text = (text) => ({ type: 'text', text });
const bytes = (length, fill) => ({ type: 'bytes', bytes: Buffer.alloc(length, fill) });
const zeros = (count) => Array(count).fill('00').join(' ');

test.each([
  ['200 characters', text('a'.repeat(200)), 'a'.repeat(200)],
  ['202 characters', text('a'.repeat(202)), `${'a'.repeat(200)}…`],
  ['a large text', text('a'.repeat(10_000)), `${'a'.repeat(200)}…`],
  ['an emoji at the cut', text(`${'a'.repeat(199)}😀😀`), `${'a'.repeat(199)}…`],
  ['32 bytes', bytes(32, 0), zeros(32)],
  ['33 bytes', bytes(33, 0), `${zeros(32)} …`],
  ['large bytes', bytes(10_000, 0), `${zeros(32)} …`],
  ['200 bytes of text', bytes(200, 'é'), 'é'.repeat(100)],
  ['202 bytes of text', bytes(202, 'é'), `${'é'.repeat(100)}…`],
  ['a long map', { type: 'map', entries: new Map([['k', string('a'.repeat(300))]]) }, `{k=${'a'.repeat(197)}…`],
])('a preview ends in an ellipsis only if it is cut: %s', (_, body, preview) => {
  expect(previewOf(body)).toBe(preview);
});

test('a line marks a property that is cut', () => {
  const values = new Map([200, 201].map((length) => [`p${length}`, string('a'.repeat(length))]));
  const line = previewLine(createMessage({ destination: queue('q'), properties: encodeProperties(values) }));
  expect(line).toMatch(/\{p200=a{200}, p201=a{200}…\}/);
});

test('a property is not cut inside a character, and its row still selects it', () => {
  const values = new Map([['p', string(`${'a'.repeat(199)}😀b`)]]);
  const message = createMessage({ destination: queue('q'), properties: encodeProperties(values) });
  const [shown] = summarize(message, '').properties;
  expect(shown).toMatchObject({ text: 'a'.repeat(199), cut: true });
  expect(propertyClause('p', shown)).toBe(`p LIKE '${'a'.repeat(199)}%' ESCAPE '!'`);
});

test('the page of a message cuts neither its text nor a property inside a character', () => {
  const properties = encodeProperties(new Map([['p', string('ab😀c')]]));
  const message = createMessage({ destination: queue('q'), properties, ...encodeBody(text('ab😀c')) });
  expect(describe(message, { ...PAGE_LIMITS, characters: 3, fieldCharacters: 3 })).toMatchObject({
    body: { text: 'ab', cut: true },
    properties: [{ text: 'ab' }],
  });
});
