import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseMessageFile } from '../../../src/files/index.ts';
import { type Body, decodeBody, encodeBody } from '../../../src/jms/body.ts';
import { queue } from '../../../src/jms/destination.ts';
import { MiB } from '../../../src/jms/limits.ts';
import { createMessage, type Message } from '../../../src/jms/message.ts';
import { decodeProperties, encodeProperties } from '../../../src/jms/properties.ts';
import { int, string } from '../../../src/jms/values.ts';
import { compose } from '../../../src/webview/host/editor/compose.ts';
import { draftOfFields, draftOfMessage } from '../../../src/webview/host/editor/draft-of.ts';
import { type Draft, emptyDraft } from '../../../src/webview/protocol/draft.ts';
import { anyText, propertyValue } from '../../support/arbitraries.ts';

const destination = queue('q');

/** As a page hands it back: through JSON, with these changes. */
async function resend(original: Message, change: (draft: Draft) => Partial<Draft> = () => ({})) {
  const draft = JSON.parse(JSON.stringify(draftOfMessage(original)));
  const { errors, composed } = await compose({ ...draft, ...change(draft) }, { original });
  expect(errors).toEqual({});
  return composed!;
}

const errorsOf = async (changes: Partial<Draft>) => (await compose({ ...emptyDraft('q'), ...changes })).errors;
const row = (name: string, type = 'string', text = 'x') => ({ name, type, text });

test('changing one header of any message leaves all else as it was', async () => {
  const entries = fc.array(fc.tuple(anyText, propertyValue), { maxLength: 4 }).map((pairs) => new Map(pairs));
  const body = fc.oneof<fc.Arbitrary<Body>[]>(
    fc.record({ type: fc.constant('text'), text: fc.option(anyText) }),
    fc.record({ type: fc.constantFrom('bytes', 'object'), bytes: fc.uint8Array({ maxLength: 80 }) }),
    fc.record({ type: fc.constant('map'), entries }),
    fc.record({ type: fc.constant('stream'), values: fc.array(propertyValue, { maxLength: 4 }) }),
    fc.constant({ type: 'none' }),
  );
  const headers = fc.record({
    persistent: fc.boolean(),
    correlationId: fc.option(anyText),
    type: fc.option(anyText),
    groupId: fc.option(anyText),
    groupSequence: fc.integer(),
    replyTo: fc.option(fc.constantFrom(queue(' spaced '), { kind: 'temp-queue', name: 'ID:a:1' })),
  });
  const property = fc.asyncProperty(body, entries, headers, async (body, properties, headers) => {
    const original = createMessage({
      destination,
      ...headers,
      properties: encodeProperties(properties),
      ...encodeBody(body),
    });
    expect((await resend(original, () => ({ priority: '9' }))).message).toEqual({ ...original, priority: 9 });
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a compressed, a damaged and a huge body keep their very bytes', async () => {
  const { content } = encodeBody({ type: 'text', text: 'squeezed' });
  const bodies = [
    { bodyType: 'text', content: deflateSync(content!), compressed: true },
    { bodyType: 'map', content: Buffer.from([0, 0, 0, 9, 1]) },
    { bodyType: 'bytes', content: Buffer.alloc(2 * MiB) },
  ] as const;
  for (const body of bodies) {
    const original = createMessage({ destination, ...body });
    expect(JSON.stringify(draftOfMessage(original)).length).toBeLessThan(1000);
    const { message } = await resend(original);
    expect(message.content).toBe(original.content);
    expect(message.compressed).toBe(original.compressed);
  }
});

test('editing one property keeps the bytes of the others, nested ones included', async () => {
  const nested = { type: 'list', value: [int(1), string('a')] } as const;
  const properties = Buffer.from(
    encodeProperties(
      new Map([
        ['text', string('\xe9')],
        ['nested', nested],
        ['n', int(1)],
      ]),
    )!,
  );
  // Java writes NUL as C0 80, which we would write as 00.
  properties.set([0xc0, 0x80], properties.indexOf(0xc3));
  const { message } = await resend(createMessage({ destination, properties }), (draft) => ({
    properties: draft.properties.map((each) => (each.name === 'n' ? { ...each, text: '2' } : each)),
  }));
  expect(Buffer.from(message.properties!)).toEqual(Buffer.concat([properties.subarray(0, -1), Buffer.of(2)]));
});

test('a resent message gets the time to live it had, not the moment it expired', async () => {
  const { message, timeToLive } = await resend(createMessage({ destination, timestamp: 1000, expiration: 31_000 }));
  expect([message.expiration, timeToLive]).toEqual([0, 30_000]);
  // Without a timestamp, an expiration that has passed does not tell the time to live.
  expect(draftOfMessage(createMessage({ destination, timestamp: 0, expiration: 31_000 })).timeToLive).toBe('');
});

test('the group is set as properties and travels in headers', async () => {
  const properties = [row('JMSXGroupID', 'string', 'g'), row(' JMSXGroupSeq ', 'int', '-1'), row('', 'string', '')];
  const { composed } = await compose({ ...emptyDraft('q'), properties });
  expect(composed?.message).toMatchObject({ groupId: 'g', groupSequence: -1, properties: null });
});

test('each error names its own row, also after rows that are left out', async () => {
  const properties = [
    row('', 'string', ''),
    row('JMSXGroupSeq'),
    row('a', 'byte', '128'),
    row('a'),
    row(''),
    row('JMSMessageID'),
  ];
  expect(
    Object.keys(await errorsOf({ properties, copies: '0', timeToLive: 'soon', replyTo: 'http://x' })).sort(),
  ).toEqual([
    'copies',
    'properties.1.text',
    'properties.2.text',
    'properties.3.name',
    'properties.4.name',
    'properties.5.name',
    'replyTo',
    'timeToLive',
  ]);
});

test('a body whose original has gone is refused, not sent empty', async () => {
  const draft = draftOfMessage(createMessage({ destination, bodyType: 'object', content: Buffer.of(1) }));
  expect((await compose(draft)).errors).toEqual({ body: expect.stringContaining('no longer available') });
});

test("a file's placeholders are filled in for each copy, unless they are turned off", async () => {
  const [{ fields }] = parseMessageFile(
    'to: q\nuserId: me\ncopies: 2\nproperties:\n  n: ${counter}\ntext: a${counter}\n',
  );
  const draft = draftOfFields(fields!);
  const { composed } = await compose(draft);
  const copies = [0, 1].map(composed!.copy);
  expect(copies.map(decodeBody)).toMatchObject([{ text: 'a1' }, { text: 'a2' }]);
  expect([decodeProperties(copies[1]).get('n'), copies[1].userId]).toEqual([int(2), 'me']);
  const literal = await compose({ ...draft, properties: [], placeholders: false });
  expect(decodeBody(literal.composed!.copy(1))).toMatchObject({ text: 'a${counter}' });
});
