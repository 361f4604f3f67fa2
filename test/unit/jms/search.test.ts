import { expect, test } from 'vitest';
import { type Body, encodeBody } from '../../../src/jms/body.ts';
import { queue, topic } from '../../../src/jms/destination.ts';
import { formatTime } from '../../../src/jms/display.ts';
import { createMessage, type Message } from '../../../src/jms/message.ts';
import { encodeProperties } from '../../../src/jms/properties.ts';
import { searchFor } from '../../../src/jms/search.ts';
import { summarize } from '../../../src/jms/summary.ts';
import { int, long, string, type TypedValue } from '../../../src/jms/values.ts';
import { describe as describeMessage, PAGE_LIMITS } from '../../../src/webview/host/message/describe.ts';
import { BUILT_IN, propertyColumn } from '../../../src/webview/pages/browser/columns.ts';
import { visible } from '../../../src/webview/protocol/visible-text.ts';

const SERIALIZED_ORDER = Buffer.from(
  '\xac\xed\0\x05sr\0\x11com.example.Order\0\0\0\0\0\0\0\x01\x02\0\x02I\0\x08quantityL\0\x04itemt\0\x12Ljava/lang/String;xp' +
    '\0\0\x30\x39t\0\x03tea',
  'latin1',
);
const properties: Record<string, TypedValue> = {
  amount: long(9007199254740993n),
  digest: { type: 'bytes', value: Uint8Array.of(0xde, 0xad, 0x00) },
  nothing: { type: 'null' },
  lines: string('one\ntwo\0'),
  dlqDeliveryFailureCause: string('java.lang.Throwable: Delivery[7] exceeds redelivery policy limit:x, cause:Boom'),
};
const bodies: Body[] = [
  { type: 'none' },
  { type: 'text', text: '{\n  "n":2,"s":[1]\n}' },
  { type: 'bytes', bytes: Uint8Array.of(0, 0xff, 0x10) },
  {
    type: 'map',
    entries: new Map([
      ['a', int(1)],
      ['b', string('x')],
    ]),
  },
  { type: 'stream', values: [int(1), string('x')] },
  { type: 'object', bytes: SERIALIZED_ORDER },
];
const plain = (body: Body, headers: Partial<Message> = {}) =>
  createMessage({ destination: queue('orders'), timestamp: 1_700_000_000_123, ...encodeBody(body), ...headers });

test.each(bodies)('search finds every cell and field that is shown of a message with a $type body', (body) => {
  const message = plain(body, {
    originalDestination: topic('prices'),
    replyTo: queue('answers'),
    persistent: false,
    expiration: Date.now() + 1000,
    correlationId: 'corr',
    type: 'Invoice',
    groupId: 'grp',
    groupSequence: 88,
    userId: 'ann',
    redeliveries: 6,
    properties: encodeProperties(new Map(Object.entries(properties))),
  });
  const row = { ...summarize(message, 'key'), heldBy: 'billing', due: 1_900_000_000_000 };
  const columns = [...BUILT_IN, ...Object.keys(properties).map((name) => propertyColumn(name))];
  const view = describeMessage(message, PAGE_LIMITS);
  const shown = [
    ...columns.map((column) => column.text(row)),
    ...view.headers.flatMap(({ text, note }) => [text, note]),
    ...view.properties.flatMap(({ name, text }) => [name, text]),
    view.deadLetter?.cause,
  ].flatMap((text) => (text ? visible(text) : []));
  expect(shown.length).toBeGreaterThan(45);
  expect(shown.filter((text) => !searchFor(text)(message, row))).toEqual([]);
});

test.each([
  ['"n": 2, "s": [ 1 ]', 1],
  ['00ff', 2],
  ['FF 10', 2],
  ['quantity: 12345', 5],
  ['item: "tea"', 5],
])('%s, as the detail pane shows it, is found in its own body alone', (text, index) => {
  expect(bodies.filter((body) => searchFor(text)(plain(body)))).toEqual([bodies[index]]);
});

test('search leaves out what a message does not show, and parts of the words that every message has', () => {
  const message = plain({ type: 'text', text: 'a b' });
  const absent = [
    'NON_PERSISTENT',
    'topic://orders',
    formatTime(1_700_000_000_124),
    'true',
    'JMSPriority',
    'ever',
    'ex',
    'ab',
  ];
  expect(absent.filter((text) => searchFor(text)(message))).toEqual([]);
});

test.each([
  ['300 k', '300 \u212a'],
  ['xi', 'X\u0130'],
  ['größe: 5', 'GRÖßE:\n5'],
  ['привет', 'ПРИВЕТ'],
  ['a\u2400b', 'A\0B'],
  ['(a+b)*[c]', '= (A+B)*[C]'],
])('%s is found in a text, in bytes and in a header of another letter case', (text, value) => {
  const messages = [
    plain({ type: 'text', text: value }),
    plain({ type: 'bytes', bytes: Buffer.concat([Buffer.of(0xe2), Buffer.from(value)]) }),
    plain({ type: 'none' }, { correlationId: value }),
  ];
  expect(messages.map((message) => searchFor(text)(message))).toEqual([true, true, true]);
});

test('every character that has a lower case is found by it', () => {
  const all = Array.from({ length: 0x1f000 }, (_, code) => `a${String.fromCodePoint(code)}`);
  const cased = all.filter((value) => value.toLowerCase() !== value);
  const missed = cased.filter((value) => {
    const found = searchFor(value.toLowerCase());
    return !found(plain({ type: 'text', text: value })) || !found(plain({ type: 'bytes', bytes: Buffer.from(value) }));
  });
  expect(cased.length).toBeGreaterThan(1400);
  expect(missed).toEqual([]);
});
