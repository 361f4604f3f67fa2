import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  formatMessage,
  formatMessageInParts,
  messageFileName,
  parseMessageFile,
  replaceMessage,
  toFields,
} from '../../../src/files';
import { encodeBody } from '../../../src/jms/body';
import { queue, topic } from '../../../src/jms/destination';
import { createMessage } from '../../../src/jms/message';
import { encodeProperties } from '../../../src/jms/properties';
import { int, long, string } from '../../../src/jms/values';
import { anyText, propertyValue } from '../../support/arbitraries';
import { read, readSaved } from './reading';

const name = fc.oneof(anyText, fc.constantFrom('JMSXGroupID', 'JMS_vendor_x', 'long', 'n'.repeat(2000)));
const mapOf = (value) => fc.array(fc.tuple(name, value), { maxLength: 4 }).map((entries) => new Map(entries));
const bytes = fc.oneof(
  fc.uint8Array({ maxLength: 200, size: 'max' }),
  anyText.map((text) => Buffer.from(text)),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    { weight: 8, arbitrary: propertyValue },
    fc.constant({ type: 'null' }),
    fc.nat(0xffff).map((code) => ({ type: 'char', value: String.fromCharCode(code % 2 ? code : code % 128) })),
    bytes.map((value) => ({ type: 'bytes', value })),
    mapOf(tie('value')).map((value) => ({ type: 'map', value })),
    fc.array(tie('value'), { maxLength: 3 }).map((value) => ({ type: 'list', value })),
  ),
}));
const body = fc.oneof(
  fc.constant({ type: 'none' }),
  fc.option(anyText).map((text) => ({ type: 'text', text })),
  fc.record({ type: fc.constantFrom('bytes', 'object'), bytes }),
  mapOf(value).map((entries) => ({ type: 'map', entries })),
  fc.array(value, { maxLength: 4 }).map((values) => ({ type: 'stream', values })),
);
const blob = fc.record({ url: fc.option(anyText), mimeType: fc.option(anyText), deletedByBroker: fc.boolean() });
const destination = fc.constantFrom(queue('<u>x</u>'), queue('a: #b'), topic('$(zap)'), queue('订单'), queue('${now}'));
const message = fc
  .tuple(
    fc.record({
      destination,
      persistent: fc.boolean(),
      priority: fc.nat(9),
      timestamp: fc.nat().map((time) => time * 1001),
      expiration: fc.constantFrom(0, 9e12, 2n ** 63n - 1n),
      correlationId: fc.option(anyText),
      replyTo: fc.option(destination),
      type: fc.option(anyText),
      groupId: fc.option(anyText),
      groupSequence: fc.integer(),
      userId: fc.option(anyText),
      originalDestination: fc.option(destination),
      properties: mapOf(value).map(encodeProperties),
    }),
    fc.oneof(
      { weight: 20, arbitrary: body.map(encodeBody) },
      blob.map((blob) => ({ bodyType: 'blob', blob })),
    ),
  )
  .map(([headers, content]) => createMessage({ ...headers, ...content }));

const comparable = (message) => ({ ...message, content: message.content && Buffer.from(message.content) });

test('any message comes back exactly, even after an editor and git have been at its file', async () => {
  const comesBack = async (original, lineEnd) => {
    const text = formatMessage(toFields(original)).replace(/[ \t]*\n/g, lineEnd);
    const { messages, problems } = await read(Buffer.from(`${text}---\n${text}`).toString());
    expect(problems).toEqual([]);
    expect(messages.map(({ raw }) => comparable(raw))).toEqual([original, original].map(comparable));
  };
  await fc.assert(fc.asyncProperty(message, fc.constantFrom('\n', '\r\n'), comesBack), { seed: 5, numRuns: 400 });
});

test('a long text with escapes comes back exactly', async () => {
  const text = 'a "line" \\ \0 \u2028 \ud800 é\r\n'.repeat(5000);
  const original = createMessage({ destination: queue('q'), ...encodeBody({ type: 'text', text }) });
  const { messages } = await read(formatMessage(toFields(original)));
  expect(messages[0].body.text === text).toBe(true);
});

test.each(['a line\n', 'a\n\n\n😀', "it's: 😀", '😀\r\n\u2028', 'plain 😀'])(
  'a long run of %j comes back, also as bytes',
  async (unit) => {
    const text = unit.repeat(30_000);
    const bodies = [
      { type: 'text', text },
      ...[text, `\0${text}`].map((each) => ({ type: 'bytes', bytes: Buffer.from(each) })),
    ];
    for (const original of bodies.map((each) => createMessage({ destination: queue('q'), ...encodeBody(each) }))) {
      const file = Buffer.concat([...formatMessageInParts(toFields(original))].map((part) => Buffer.from(part)));
      const { messages } = await readSaved(file);
      expect(Buffer.compare(messages[0].content, original.content)).toBe(0);
    }
  },
);

test('an export reads like a file written by hand', () => {
  const properties = { region: string('EU'), zip: string('01234'), count: int(3), id: long(5) };
  const order = createMessage({
    destination: queue('orders'),
    timestamp: 1_700_000_000_000,
    properties: encodeProperties(new Map(Object.entries(properties))),
    ...encodeBody({ type: 'text', text: '{\n  "a": 1\n}' }),
  });
  expect(formatMessage(toFields(order))).toBe(`to: queue://orders
timestamp: 2023-11-14T22:13:20.000Z
properties:
  region: EU
  zip: '01234'
  count: 3
  id: { long: 5 }
text: |-
  {
    "a": 1
  }
`);
});

const COMMENTED = `# The first
To:   "orders"   # where
priority: 1 # low
properties:
    # who
    id: \${uuid}
    n: {int: '\${counter}'} # counts
    gone: 1 # old

# the body
text: >
  # not a comment
--- # The second
{ to: b, text: x } # short
`;

test('replacing a message rewrites only what changed', () => {
  const { headers, properties, ...rest } = parseMessageFile(COMMENTED)[0].fields;
  const fields = {
    ...rest,
    headers: { ...headers, priority: '9', type: 'order' },
    properties: [...properties.slice(0, 2), ['x', { type: 'string', text: 'y' }]],
  };
  const expected = COMMENTED.replace('priority: 1 # low', 'priority: 9 # low\ntype: order').replace(
    'gone: 1 # old',
    '# old\n    x: y',
  );
  expect(replaceMessage(COMMENTED, 0, fields)).toBe(expected);
  const onWindows = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
  expect(replaceMessage(onWindows(COMMENTED), 0, fields)).toBe(onWindows(expected));
});

test('any message can replace or follow any other, and every comment stays', () => {
  const written = (text) => parseMessageFile(text).map(({ fields }) => formatMessage(fields));
  const replaces = (first, second, index) => {
    let text = COMMENTED;
    const expected = written(text);
    for (const fields of [first, second].map(toFields)) {
      text = replaceMessage(text, index, fields);
      expected[index] = formatMessage(fields);
      expect(written(text)).toEqual(expected);
    }
    for (const comment of COMMENTED.match(/# (?!not).*/g)) expect(text).toContain(comment);
  };
  fc.assert(fc.property(message, message, fc.nat(2), replaces), { seed: 6, numRuns: 100 });
});

test.each([
  ...['a', 'a.', 'a.jms', 'a.yaml', 'a.jms.yaml', 'a.JMS.YAML'].map((name) => [name, 'a.jms.yaml']),
  ['a.yml', 'a.jms.yml'],
  ['a.jms.yml', 'a.jms.yml'],
  ['/x.yaml/orders.eu', '/x.yaml/orders.eu.jms.yaml'],
])('a file chosen as %s is named %s', (chosen, name) => expect(messageFileName(chosen)).toBe(name));
