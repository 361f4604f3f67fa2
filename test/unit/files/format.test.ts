import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseMessageFile } from '../../../src/files';
import { queue, topic } from '../../../src/jms/destination';
import { boolean, int, long, string } from '../../../src/jms/values';
import { read, readSaved, temporaryFolder } from './reading';

const CLEAN = `# Two orders
to: queue://orders
correlationId: '007'
type: 'no'
deliveryMode: non-persistent
properties:
  count: 3
text: |
  one
  two
---
to: topic://prices
text: hello
`;

test('the smallest file', async () => {
  expect(await read('to: queue://orders\ntext: hello')).toMatchObject({
    messages: [{ destination: queue('orders'), body: { text: 'hello' }, persistent: true, priority: 4 }],
    problems: [],
  });
});

test.each([
  ['a BOM', `\ufeff${CLEAN}`],
  ['a BOM on each of two joined files', `\ufeff${CLEAN.replace('---', '\ufeff---')}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['CR', CLEAN.replaceAll('\n', '\r')],
  ['no last line end', CLEAN.trimEnd()],
  ['ids without quotes', CLEAN.replaceAll("'", '')],
  ['other letter case', CLEAN.replace(/^\w+:/gm, (key) => key.toUpperCase())],
  ["JMS's names", CLEAN.replace('correlationId', 'JMSCorrelationID').replace('non-persistent', 'NON_PERSISTENT')],
  ['spare markers', `%YAML 1.2\n---\n${CLEAN}...\n---\n# nothing\n---\n`],
  [
    'a CRLF across two reads',
    `#${'x'.repeat(65_534 - CLEAN.indexOf('\n  two') - 10)}\r\n${CLEAN.replaceAll('\n', '\r\n')}`,
  ],
])('a file with %s gives the same messages', async (_, text) => {
  const clean = await read(CLEAN);
  expect(clean.messages).toMatchObject([
    { correlationId: '007', type: 'no', persistent: false, body: { text: 'one\ntwo\n' } },
    { destination: topic('prices') },
  ]);
  expect(await readSaved(text)).toEqual(clean);
});

test('each document knows its lines', () => {
  expect(parseMessageFile(CLEAN).map(({ range }) => [range.start.line, range.end.line])).toEqual([
    [1, 9],
    [11, 12],
  ]);
});

test.each([
  ['3', int(3)],
  ['9007199254740993', long(9007199254740993n)],
  ['1.5', { type: 'double', value: 1.5 }],
  ['True', boolean(true)],
  ["'3'", string('3')],
  ['!!str 3', string('3')],
  ...['007', 'no', '12e4', '0x1f', '+31', '2024-01-01', 'x'].map((text) => [text, string(text)]),
  ['{ Short: 007 }', { type: 'short', value: 7 }],
  ['{ float: NaN }', { type: 'float', value: NaN }],
  ['${counter 41}', int(41)],
  ["{ long: '${counter}' }", long(1)],
])('the property value %s', async (text, value) => {
  expect((await read(`properties:\n  JMS_vendor_x: ${text}`)).messages[0].properties).toEqual({ JMS_vendor_x: value });
});

test.each([
  ['text: 007', { body: { text: '007' } }],
  ['text:', { body: { text: '' } }],
  ['text: null', { body: { text: null } }],
  ['text: {"a": [1.0, "x"]}', { body: { text: '{"a": [1.0, "x"]}' } }],
  ['bytes: 00 ff', { body: { bytes: Uint8Array.of(0, 255) } }],
  ...['a:b', 'topics:x', 'queue'].map((name) => [`to: ${name}`, { destination: queue(name) }]),
  ['to: queue:///topic/x', { destination: queue('/topic/x') }],
  ['timeToLive: 2m', { timeToLive: 120_000 }],
  ['properties: { JMSXGroupID: g, JMSXGroupSeq: -1 }', { groupId: 'g', groupSequence: -1, raw: { properties: null } }],
  ['timestamp: 1000\nexpiration: 6000', { renewed: true, timeToLive: 5000, keepTimestamp: false }],
  ['text: $${uuid} $$ {', { body: { text: '${uuid} $$ {' } }],
  ['literal: true\ntext: ${uuid} $${', { body: { text: '${uuid} $${' } }],
])('%s', async (text, expected) => expect((await read(text)).messages).toMatchObject([expected]));

test.each([
  ['to: a\nprioirty: 1', /:2:1: "prioirty" is not a key. Did you mean priority/],
  ['to: a\npriority: 10', /:2:11: priority is a whole number from 0 to 9/],
  ['to: a\n---\ntext: x\nTEXT: y', /:4:1: text is given twice/],
  ['text: x\nbytes: 00', /:2:1: A message has one body/],
  ['to: a,b', /:1:5: .*comma/],
  ...['/topic/prices', 'topic:prices', 'Topic:/prices', 'topic//prices', 'topic ://prices', 'jms:topic:prices'].map(
    (name) => [`to: ${name}`, /:1:5: .* as topic:\/\/prices,/],
  ),
  ['properties:\n  a: 1\n  b: { byte: 128 }', /:3:6: A byte is/],
  ['properties:\n  a: 1\n  a: 2', /:3:3: "a" is given twice/],
  ['properties:\n  a: { integer: 1 }', /:2:6: .*The types are/],
  ['properties:\n\ta: 1', /:2:1: .*Indent with spaces/],
  ['properties:\n  a:1', /:2:3: .*space after the colon/],
  ['text: Order #5', /:1:7: .*comment/],
  ['text: Note: x', /:1:7: .*in quotes/],
  ['text: &more text', /:1:\d+: .*anchors/],
  ['text: !important x', /:1:\d+: .*tag/],
  ['text:\n  a: 1', /:2:3: Text is expected/],
  ['text: ${name}', /:1:7: "\$\{name\}" is no placeholder/],
  ['text: ${random 5}', /:1:7: .*both ends/],
  ['bytesBase64: AA==AA', /:1:14: This is not base64/],
  ['timestamp: 2024-02-30T10:00:00Z', /:1:12: timestamp is a time/],
  ['expiration: 60000', /:1:13: This expiration has passed/],
  ['copies: 1.000', /:1:9: copies is a whole number/],
  ['to:\u00a0a\ntext: x', /:1:1: .*no-break space/],
  ['properties:\n\u00a0\u00a0type: x', /:2:1: .*no-break space/],
  ['```yaml\nto: a\n```', /:1:1: .*Markdown/],
  ['', /:1:1: The file is empty/],
  ['- to: a', /:1:1: .*not as a list/],
  ['novelty: 1\nversion: 2', /:2:10: .*version 1/],
  [`text: ${'['.repeat(50_000)}`, /:1:/],
  [Buffer.from('to: a\ntext: café\n', 'latin1'), /:2:1: The file is not in UTF-8/],
  [Buffer.from('\ufeffto: a', 'utf16le'), /:1:1: The file is not in UTF-8/],
  [Buffer.from('to: a', 'utf16le'), /:1:2: .*UTF-16/],
])('an error has its line and cause (%#)', async (text, problem) => {
  expect((await readSaved(text)).problems).toEqual([expect.stringMatching(problem)]);
});

test('placeholders are filled in for each copy', async () => {
  const text =
    'copies: 50\ncorrelationId: ${uuid a}\ntext: ${counter} ${uuid a} ${uuid} ${random 1 3} ${pick x y} ${now}';
  const { messages } = await read(`${text}\n---\ntext: \${counter}`);
  expect(messages.pop().body.text).toBe('51');
  const column = (index) => messages.map(({ body }) => body.text.split(' ')[index]);
  expect(column(0)).toEqual(messages.map((_, index) => `${index + 1}`));
  expect(column(1)).toEqual(messages.map(({ correlationId }) => correlationId));
  expect(new Set([...column(1), ...column(2)]).size).toBe(100);
  expect(new Set([...column(3), ...column(4)])).toEqual(new Set('123xy'));
  expect(column(5)[0]).toMatch(/^\d{4}-.*Z$/);
});

describe('a body file', () => {
  function layOut() {
    const outer = temporaryFolder();
    const folder = path.join(outer, 'messages');
    mkdirSync(path.join(folder, '..bodies'), { recursive: true });
    mkdirSync(`${folder}-private`);
    writeFileSync(path.join(`${folder}-private`, 'secret'), 'secret');
    writeFileSync(path.join(folder, '..bodies', 'a.txt'), '\ufeff${uuid}\r\n');
    return folder;
  }

  test('is sent as it is', async () => {
    const { messages } = await read('textFile: ..bodies\\a.txt\n---\nbytesFile: ./..bodies/a.txt', layOut());
    expect(messages.map(({ body }) => body.text ?? body.bytes)).toEqual([
      '${uuid}\r\n',
      Buffer.from('\ufeff${uuid}\r\n'),
    ]);
  });

  test('is never outside the folder', async () => {
    const folder = layOut();
    const names = ['../messages-private/secret', '..\\messages-private\\secret', `${folder}-private/secret`];
    const { messages, problems } = await read(names.map((name) => `textFile: ${name}`).join('\n---\n'), folder);
    expect(messages).toEqual([]);
    expect(problems).toEqual(names.map(() => expect.stringMatching(/outside the message file's folder/)));
  });

  test.each([
    ['missing.txt', /no file "missing.txt"/],
    ['..bodies', /not a file/],
  ])('%s is refused', async (name, problem) => {
    expect((await read(`textFile: ${name}`, layOut())).problems).toEqual([expect.stringMatching(problem)]);
  });
});
