import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { subscriptionOf, subscriptionQueueName } from '../../../src/jms/artemis-names.ts';
import { decodeBody, encodeBody, encodeCoreBody } from '../../../src/jms/body.ts';
import { ByteWriter } from '../../../src/jms/bytes.ts';
import { changeCoreProperties } from '../../../src/jms/core-format/properties.ts';
import { queue, topic } from '../../../src/jms/destination.ts';
import { JmsError } from '../../../src/jms/errors.ts';
import { createMessage, formatMessageId } from '../../../src/jms/message.ts';
import { decodeProperties, encodeProperties, mayHaveProperty, withProperties } from '../../../src/jms/properties.ts';
import { compileSelector } from '../../../src/jms/selector/index.ts';
import { summarize } from '../../../src/jms/summary.ts';
import { boolean, int, long, string } from '../../../src/jms/values.ts';
import { fromFilter, toFilter } from '../../../src/wire/artemis/filters.ts';
import { MessageIds } from '../../../src/wire/artemis/message-ids.ts';
import { fromCoreMessage, readEntryHeaders, toCoreMessage } from '../../../src/wire/artemis/messages.ts';
import { decodePacket, PACKETS, writePacket } from '../../../src/wire/artemis/packets.ts';
import { inOpenWireFormat } from '../../../src/wire/openwire/conversion.ts';
import { decodeMessage, encodeMessage } from '../../../src/wire/openwire/messages.ts';
import { anyText, propertyValue } from '../../support/arbitraries.ts';

const check = (property, numRuns = 200) => fc.assert(property, { seed: 1, numRuns });
const bytes = fc.uint8Array({ maxLength: 40 }).map((each) => Buffer.from(each));
/** Strings of all three encodings. */
const anyLengthText = fc.tuple(anyText, fc.constantFrom(0, 9, 4095)).map(([text, length]) => text.padEnd(length, 'é'));
const bodyValue = fc.oneof(
  propertyValue,
  anyLengthText.map(string),
  bytes.map((value) => ({ type: 'bytes', value })),
  fc.constantFrom({ type: 'null' }, { type: 'char', value: '队' }),
);
const mapOf = (value) => fc.array(fc.tuple(anyText, value), { maxLength: 5 }).map((entries) => new Map(entries));
const anyBody = fc.oneof(
  fc.constant({ type: 'none' }),
  fc.option(anyText).map((text) => ({ type: 'text', text })),
  fc
    .tuple(fc.constantFrom('bytes', 'object'), bytes)
    .map(([type, each]) => ({ type, bytes: Buffer.from([1, ...each]) })),
  mapOf(bodyValue).map((entries) => ({ type: 'map', entries })),
  fc.array(bodyValue, { maxLength: 5 }).map((values) => ({ type: 'stream', values })),
);
const anyHeaders = fc.record({
  correlationId: fc.option(anyText),
  type: fc.option(anyText),
  groupId: fc.option(anyText),
  groupSequence: fc.integer(),
  userId: fc.option(anyText),
  replyTo: fc.option(fc.record({ kind: fc.constantFrom('queue', 'topic', 'temp-queue', 'temp-topic'), name: anyText })),
  priority: fc.integer({ min: 0, max: 9 }),
  persistent: fc.boolean(),
  timestamp: fc.maxSafeNat(),
  expiration: fc.nat(),
});

const TYPES = { none: 0, object: 2, text: 3, bytes: 4, map: 5, stream: 6 };
const UUID = 'ID:0f8fad5b-d9cb-169f-a165-70867728950e';
const newIds = () => new MessageIds(new Map());
const idOf = (connectionId, sequence, text = null) => ({
  producerId: { connectionId, sessionId: 1, value: 1 },
  sequence,
  brokerSequence: 0,
  text,
});

function coreMessage(body, entries = [], fields = {}) {
  const own = [
    ['__AMQ_CID', string('client')],
    ['_AMQ_ROUTING_TYPE', { type: 'byte', value: 1 }],
  ];
  return {
    body: encodeCoreBody(body).content,
    messageId: 7,
    address: 'q',
    userId: UUID,
    type: TYPES[body.type],
    durable: true,
    expiration: 0,
    timestamp: 5,
    priority: 4,
    properties: changeCoreProperties(null, new Map([...entries, ...own])),
    ...fields,
  };
}

function arrive(core, ids = newIds()) {
  const arrival = { id: idOf('ID:core-1', 1, core.userId), destination: queue('q'), transactionId: null };
  return fromCoreMessage(core, readEntryHeaders(core.properties), arrival, ids);
}

function frameOf(name, fields) {
  const writer = new ByteWriter();
  expect(writePacket(writer, 11, name, fields)).toBe(writer.length);
  return writer.finish().subarray(4);
}

const deliver = (message) => frameOf('Deliver', { message, consumerId: 0, deliveryCount: 1 });

describe('packets', () => {
  test('a Send has the layout that the Java client writes', () => {
    const hex = [
      '47 000000000000000b', // type and channel
      '00000016 01 00000004 68006900', // the body's end, and the text "hi"
      '0000000000000000 01 00000002 7100 ff 0f8fad5bd9cb169fa16570867728950e', // ids and address
      '03 ff 0000000000000000 0000000000000005 04', // type, durable, expiration, timestamp, priority
      '01 00000001 00000002 6e00 06 00000007', // the property n = 7
      'ff fffffffffffffffe 00000001',
    ];
    const { name, channel, fields } = decodePacket(Buffer.from(hex.join('').replaceAll(' ', ''), 'hex'));
    expect({ name, channel, ...fields }).toMatchObject({
      name: 'Send',
      channel: 11,
      wantsReply: true,
      correlationId: -2,
      producerId: 1,
    });
    const message = arrive(fields.message);
    expect(formatMessageId(message.id)).toBe(UUID);
    expect(decodeBody(message)).toEqual({ type: 'text', text: 'hi' });
    expect(decodeProperties(message)).toEqual(new Map([['n', int(7)]]));
  });

  test('a session keeps its strings in all three encodings', () => {
    check(
      fc.property(anyLengthText, fc.option(anyLengthText), (name, password) => {
        const flags = { xa: true, autoCommitSends: false, autoCommitAcks: true, preAcknowledge: false };
        const sizes = { sessionChannel: 12, version: 134, minLargeMessageSize: 100, confirmationWindow: -1 };
        const fields = { name, userName: null, password, defaultAddress: null, ...flags, ...sizes };
        expect(decodePacket(frameOf('CreateSession', fields)).fields).toEqual(fields);
      }),
    );
  });

  const types = Object.values(PACKETS).map(([type]) => type & 0xff);
  // Mostly small numbers, so that many lengths and flags make sense.
  const noise = fc.array(
    fc.oneof({ weight: 6, arbitrary: fc.constant(0) }, fc.constantFrom(1, 2, 13, 255), fc.nat(255)),
    { maxLength: 120, size: 'max' },
  );

  test('any bytes are refused with a cause, or give a packet that is written and read back the same', () => {
    const decoded = new Set();
    check(
      fc.property(fc.constantFrom(...types), noise, (type, rest) => {
        let packet;
        try {
          packet = decodePacket(Buffer.from([type, 0, 0, 0, 0, 0, 0, 0, 11, ...rest]));
        } catch (error) {
          return void expect(error).toBeInstanceOf(JmsError);
        }
        decoded.add(packet.name);
        const frame = frameOf(packet.name, packet.fields);
        expect(frameOf(packet.name, decodePacket(frame).fields)).toEqual(frame);
      }),
      4000,
    );
    expect(decoded.size).toBeGreaterThan(45);
  });

  test('a damaged message is refused on arrival, or else can be given to a reader of either format', () => {
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
    let accepted = 0;
    check(
      fc.property(anyBody, mapOf(propertyValue), damage, (body, properties, changes) => {
        const frame = deliver(coreMessage(body, [...properties, ['JMSReplyTo', string('queue://r')]]));
        for (const [at, value] of changes) frame[9 + (at % (frame.length - 9))] = value;
        let message;
        try {
          message = arrive(decodePacket(frame).fields.message);
          decodeProperties(message);
        } catch (error) {
          return void expect(error).toBeInstanceOf(JmsError);
        }
        accepted++;
        decodePacket(deliver(toCoreMessage(message, 1, newIds())));
        decodeBody(decodeMessage(encodeMessage(inOpenWireFormat(message))));
      }),
      2000,
    );
    expect(accepted).toBeGreaterThan(200);
  });
});

describe('messages', () => {
  test('one that came in Core leaves in Core byte for byte, also by way of the store', () => {
    const headers = fc.subarray([
      ['JMSCorrelationID', { type: 'bytes', value: Buffer.of(0xff, 0) }],
      ['JMSType', string('order')],
      ['JMSReplyTo', string('temp-queue://r')],
      ['_AMQ_GROUP_ID', string('g')],
      ['_AMQ_GROUP_SEQUENCE', int(0)],
    ]);
    check(
      fc.property(
        anyBody,
        mapOf(bodyValue),
        headers,
        fc.option(fc.constant(UUID)),
        (body, properties, entries, userId) => {
          const sent = deliver(coreMessage(body, [...entries, ...properties], { userId }));
          const stored = decodeMessage(encodeMessage(arrive(decodePacket(sent).fields.message)));
          expect(deliver(toCoreMessage(stored, 7, newIds()))).toEqual(sent);
          expect([decodeBody(stored), decodeProperties(stored)]).toEqual([body, properties]);
        },
      ),
    );
  });

  test('headers, properties and body are the same after OpenWire to Core and back', () => {
    check(
      fc.property(anyBody, mapOf(propertyValue), anyHeaders, (body, properties, headers) => {
        const sent = createMessage({
          destination: queue('q'),
          ...headers,
          ...encodeBody(body),
          properties: encodeProperties(properties),
        });
        const back = inOpenWireFormat(arrive(decodePacket(deliver(toCoreMessage(sent, 1, newIds()))).fields.message));
        expect(back).toMatchObject({ ...headers, bodyFormat: undefined });
        expect([decodeBody(back), decodeProperties(back)]).toEqual([body, properties]);
      }),
    );
  });

  const TEXT = { type: 'text', text: 'hi' };

  test('a change made in the broker reaches a Core reader, and the rest stays', () => {
    const message = arrive(
      coreMessage(TEXT, [
        ['JMSType', string('old')],
        ['a', int(1)],
        ['b', int(2)],
      ]),
    );
    const edited = {
      ...withProperties(message, { a: undefined, c: long(3) }),
      type: null,
      correlationId: 'c',
      destination: topic('t'),
    };
    const core = toCoreMessage(edited, 1, newIds());
    expect(readEntryHeaders(core.properties)).toMatchObject({ type: null, correlationId: 'c', routingType: 0 });
    expect([...decodeProperties(core)]).toEqual([
      ['b', int(2)],
      ['c', long(3)],
    ]);
    expect([mayHaveProperty(message, Buffer.from('JMSTy')), mayHaveProperty(message, Buffer.from('xyz'))]).toEqual([
      true,
      false,
    ]);
  });

  test('a compressed body is passed on as it is, and loses its mark once it is replaced', () => {
    const marks = [
      ['_AMQ_LARGE_COMPRESSED', boolean(true)],
      ['_AMQ_LARGE_SIZE', long(9)],
    ];
    const core = coreMessage(TEXT, marks, { body: deflateSync(encodeCoreBody(TEXT).content) });
    const message = arrive(core);
    expect(toCoreMessage(message, 7, newIds())).toEqual(core);
    expect(decodeBody(inOpenWireFormat(message))).toEqual(TEXT);
    expect(toCoreMessage({ ...message, ...encodeBody(TEXT) }, 7, newIds())).toEqual(coreMessage(TEXT));
  });

  test('a body that cannot be decoded reaches the other format as its bytes', () => {
    const message = arrive(coreMessage(TEXT, [], { body: Buffer.of(1, 9, 9) }));
    expect(decodeBody(inOpenWireFormat(message))).toEqual({ type: 'bytes', bytes: Buffer.of(1, 9, 9) });
  });

  test('nested values reach a Core reader as text', () => {
    const properties = encodeProperties(new Map([['list', { type: 'list', value: [int(1), string('a')] }]]));
    const core = toCoreMessage(createMessage({ destination: queue('q'), properties }), 1, newIds());
    expect([...decodeProperties(core)]).toEqual([['list', string('[1, a]')]]);
  });

  test('previews and selectors read a long text and large properties', () => {
    const message = arrive(
      coreMessage({ type: 'text', text: '队a'.repeat(5000) }, [
        ['big', string('x'.repeat(50_000))],
        ['n', int(1)],
      ]),
    );
    expect(summarize(message, '').preview).toBe(`${'队a'.repeat(100)}…`);
    expect(compileSelector("n = 1 AND big LIKE 'x%' AND __AMQ_CID IS NULL").matches(message)).toBe(true);
  });

  test.each(['JMSCorrelationID', 'é'.repeat(40_000)])('a header or name beyond the limit is refused (%#)', (name) => {
    expect(() => arrive(coreMessage(TEXT, [[name, string('é'.repeat(40_000))]]))).toThrow('may take 65535');
  });
});

describe('message ids', () => {
  test('any id gets a UUID of its own, which stands for it after a restart', () => {
    const table = new Map();
    const seen = new Map();
    check(
      fc.property(
        anyText,
        fc.maxSafeNat(),
        fc.option(fc.oneof(anyText, fc.uuid({ version: 4 }))),
        (connectionId, sequence, text) => {
          const id = idOf(`ID:${connectionId}`, sequence, text);
          const [original, alias] = [formatMessageId(id), new MessageIds(table).uuidOf(id)];
          expect(alias).toMatch(/^ID:[\da-f]{8}-[\da-f]{4}-1fff-a[\da-f]{3}-[\da-f]{12}$/);
          expect(seen.get(alias) ?? original).toBe(original);
          seen.set(alias, original);
          const restarted = new MessageIds(table);
          expect([restarted.fromAlias(alias), restarted.toAlias(original)]).toEqual([original, alias]);
        },
      ),
    );
  });

  test("a Core client's reply names the request's own id, and other Core clients still read the alias", () => {
    const ids = newIds();
    const alias = ids.uuidOf(idOf('ID:host-1-2-3:1', 5));
    const core = coreMessage({ type: 'none' }, [['JMSCorrelationID', string(alias)]]);
    const reply = arrive(core, ids);
    expect(reply.correlationId).toBe('ID:host-1-2-3:1:1:1:5');
    expect(toCoreMessage(reply, 7, ids)).toEqual(core);
    expect(fromFilter(`JMSCorrelationID IN ('a', '${alias}') AND other = '${alias}'`, ids).selector).toBe(
      `JMSCorrelationID IN ('a', 'ID:host-1-2-3:1:1:1:5') AND other = '${alias}'`,
    );
    for (const filter of ["'ID' = JMSCorrelationID", "JMSCorrelationID LIKE 'ID'"]) {
      const withId = (id) => filter.replace("'ID'", `'${id}'`);
      expect(fromFilter(withId(alias), ids).selector).toBe(withId('ID:host-1-2-3:1:1:1:5'));
      expect(toFilter(fromFilter(withId(alias), ids), '', ids)).toBe(withId(alias));
    }
  });

  test('an id that no Core client was shown stays as it is', () => {
    const ids = newIds();
    const unknown = 'ID:00000000-0000-1fff-a000-000000000001';
    expect([ids.toAlias('ID:other:1'), ids.fromAlias(unknown), ids.fromAlias(UUID)]).toEqual([
      'ID:other:1',
      unknown,
      UUID,
    ]);
  });
});

describe('names', () => {
  test.each([
    [null, null, false],
    ["__AMQ_CID<>'app'", null, true],
    ["a = 1 OR b = 2 AND __AMQ_CID<>'app'", 'a = 1 OR b = 2', true],
    ["AMQPriority>4 and note = 'AMQPriority'", "JMSPriority>4 and note = 'AMQPriority'", false],
    ["AMQDurable IN ('DURABLE', 'NON_DURABLE')", "JMSDeliveryMode IN ('PERSISTENT', 'NON_PERSISTENT')", false],
    ["kind = 'DURABLE' AND myAMQUserID = 'it''s'", "kind = 'DURABLE' AND myAMQUserID = 'it''s'", false],
  ])('the filter %s is a selector, and is given back exactly', (filter, selector, noLocal) => {
    expect(fromFilter(filter, newIds())).toEqual({ selector, noLocal });
    expect(toFilter({ selector, noLocal }, 'app', newIds())).toBe(filter);
  });

  test.each(['AMQSize', '_AMQ_GROUP_ID', '__AMQ_CID'])('%s in a filter is refused, as it has no value here', (name) => {
    expect(() => fromFilter(`${name} IS NULL`)).toThrow(`${name} is not supported`);
  });

  test("a subscription is found again by its queue's name", () => {
    expect(subscriptionQueueName({ clientId: 'my.app', name: 's.1', durable: true })).toBe('my\\.app.s\\.1');
    check(
      fc.property(fc.record({ clientId: anyText, name: anyText.filter(Boolean), durable: fc.boolean() }), (id) => {
        expect(subscriptionOf(subscriptionQueueName(id))).toEqual(id);
      }),
    );
  });
});
