import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeBody, encodeBody } from '../../../src/jms/body.ts';
import { ByteReader, ByteWriter } from '../../../src/jms/bytes.ts';
import { JmsError } from '../../../src/jms/errors.ts';
import { createMessage } from '../../../src/jms/message.ts';
import { decodeProperties, encodeProperties, withProperties } from '../../../src/jms/properties.ts';
import { summarize } from '../../../src/jms/summary.ts';
import { formatValue, parseValue } from '../../../src/jms/values.ts';
import { decodeCommand, encodeCommand } from '../../../src/wire/openwire/codec.ts';
import { Dispatches } from '../../../src/wire/openwire/dispatches.ts';
import { FrameSplitter } from '../../../src/wire/openwire/frames.ts';
import { encodeDataStructure, encodeMessage } from '../../../src/wire/openwire/messages.ts';
import { FrameParser } from '../../../src/wire/stomp/frames.ts';
import { encodeFrame } from '../../support/stomp-frames.ts';
import { anyText, propertyValue } from '../../support/arbitraries.ts';

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 300 });
const typedMap = fc.array(fc.tuple(anyText, propertyValue)).map((entries) => new Map(entries));
const cuts = fc.array(fc.nat(40));
const plain = (value) => structuredClone(value);

/** All that a parser makes of the bytes, fed to it in pieces. */
function parseInPieces(parser, bytes, sizes) {
  const frames = [];
  for (const size of [...sizes, bytes.length]) {
    if (size > 0 && bytes.length > 0) parser.push(bytes.subarray(0, size));
    bytes = bytes.subarray(size);
    for (let frame; (frame = parser.next());) frames.push(frame);
  }
  return frames;
}

/** Bad input may be refused, but only in words meant for a user. */
function survives(work) {
  try {
    work();
  } catch (error) {
    expect(error).toBeInstanceOf(JmsError);
  }
}

const damaged = (bytes) =>
  fc.tuple(bytes, fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(255)), { minLength: 1 })).map(([whole, changes]) => {
    const copy = Buffer.from(whole);
    for (const [at, byte] of changes) copy[at % copy.length] = byte;
    return copy;
  });

describe('values', () => {
  test('come back exactly from their text', () =>
    check(propertyValue, (value) => void expect(parseValue(value.type, formatValue(value))).toEqual(value)));

  test.each([
    ['byte', '128', 'from -128 to 127'],
    ['long', '9223372036854775808', 'to 9223372036854775807'],
    ['int', '1.5', 'whole number'],
    ['double', '', 'is a number'],
    ['float', '1e39', 'too large'],
    ['boolean', 'yes', 'true or false'],
    ['bytes', 'abc', 'pairs of hex digits'],
  ])('%s "%s" is refused', (type, text, cause) => expect(() => parseValue(type, text)).toThrow(cause));

  test('text is in modified UTF-8, as Java writes it', () => {
    const { content } = encodeBody({ type: 'text', text: 'a\0é😀' });
    expect(Buffer.from(content).toString('hex')).toBe('0000000b' + '61' + 'c080' + 'c3a9' + 'eda0bdedb880');
  });

  test('changing one property leaves the others', () =>
    check(typedMap, (properties) => {
      const message = createMessage({
        destination: { kind: 'queue', name: 'q' },
        properties: encodeProperties(properties),
      });
      const added = { type: 'int', value: 1 };
      expect(decodeProperties(withProperties(message, { added }))).toEqual(new Map([...properties, ['added', added]]));
    }));
});

describe('OpenWire', () => {
  const body = fc.oneof(
    fc.record({ type: fc.constant('text'), text: fc.option(anyText) }),
    fc.record({ type: fc.constant('map'), entries: typedMap }),
    fc.record({ type: fc.constant('stream'), values: fc.array(propertyValue) }),
  );
  const headers = fc.record({
    destination: fc.record({ kind: fc.constantFrom('queue', 'topic', 'temp-queue', 'temp-topic'), name: anyText }),
    persistent: fc.boolean(),
    timestamp: fc.integer({ min: -(2 ** 52), max: 2 ** 52 }),
    expiration: fc.constantFrom(0, -1, 2 ** 40 + 1, 2n ** 63n - 1n),
    correlationId: fc.option(anyText),
  });
  const send = (fields, content, properties) =>
    encodeCommand({
      command: 'Message',
      message: createMessage({ ...fields, ...encodeBody(content), properties: encodeProperties(properties) }),
    });

  test('a message survives the wire, however its bytes are cut', () =>
    check(headers, body, typedMap, cuts, (fields, content, properties, sizes) => {
      const bytes = send(fields, content, properties);
      const frames = parseInPieces(new FrameSplitter(), Buffer.concat([bytes, bytes]), sizes);
      expect(frames).toHaveLength(2);
      const { message } = decodeCommand(frames[1]);
      expect(message).toMatchObject(plain(fields));
      expect([decodeBody(message), decodeProperties(message)]).toEqual([plain(content), properties]);
    }));

  // Few values, so that neighbours often agree in all but one.
  const few = (...values) => fc.oneof({ weight: 4, arbitrary: fc.constant(values[0]) }, fc.constantFrom(...values));
  const someId = fc.record({ connectionId: few('ID:a', 'ID:b'), sessionId: few(1, -1), value: few(1, 2 ** 31) });
  const someDestination = fc.record({ kind: few('queue', 'topic'), name: few('orders', 'ørders') });
  const someMessageId = fc.record({
    producerId: someId,
    sequence: fc.maxSafeNat(),
    brokerSequence: fc.maxSafeNat(),
    text: few(null, 'ID:other'),
  });

  test("a consumer's dispatches are the same bytes as if each were written alone", () => {
    const message = fc.record({
      id: someMessageId,
      destination: someDestination,
      originalDestination: few(null, { kind: 'topic', name: 'before' }),
      bodyType: few('text', 'bytes'),
    });
    const dispatch = fc.tuple(message.map(createMessage), fc.nat(9), fc.boolean());
    check(someId, fc.array(dispatch, { size: 'medium' }), (consumerId, all) => {
      const dispatches = new Dispatches(consumerId);
      for (const [message, redeliveryCounter, groupFirstForConsumer] of all) {
        const writer = new ByteWriter();
        dispatches.write(writer, message, message.id.brokerSequence, redeliveryCounter, groupFirstForConsumer, 0);
        const fields = { consumerId, destination: message.destination, redeliveryCounter, groupFirstForConsumer };
        expect(writer.finish()).toEqual(encodeCommand({ command: 'MessageDispatch', message, ...fields }));
      }
    });
  });

  test("version 9 carries a message whole, and its data structure is kept in version 12's bytes", () =>
    check(someId, anyText, (consumerId, selector) => {
      const destination = { kind: 'queue', name: 'q' };
      const info = encodeDataStructure({ command: 'ConsumerInfo', consumerId, destination, selector });
      const nested = encodeMessage(createMessage({ destination, dataStructure: info }));
      const sent = { command: 'Message', message: createMessage({ destination, dataStructure: nested }) };
      const [old, current] = [encodeCommand(sent, 9), encodeCommand(sent)];
      // Each message lacks two fields of one byte, and the ConsumerInfo one.
      expect(current.length - old.length).toBe(5);
      expect(encodeMessage(decodeCommand(old.subarray(4), 9).message)).toEqual(encodeMessage(sent.message));
    }));

  test('an acknowledgement survives the wire', () => {
    const ack = fc.record({
      command: fc.constant('MessageAck'),
      commandId: fc.nat(),
      responseRequired: fc.boolean(),
      destination: fc.option(someDestination),
      transactionId: fc.constantFrom(null, { kind: 'local', value: 7, connectionId: 'ID:a' }),
      consumerId: someId,
      ackType: fc.nat(6),
      firstMessageId: fc.option(someMessageId),
      lastMessageId: fc.option(someMessageId),
      messageCount: fc.nat(),
      poisonCause: fc.constantFrom(null, { className: 'Thrown', message: 'why' }),
    });
    check(ack, (sent) => void expect(decodeCommand(encodeCommand(sent).subarray(4))).toEqual(plain(sent)));
  });

  test('damaged frames are refused or read, and always have a summary', () =>
    check(damaged(fc.tuple(headers, body, typedMap).map((parts) => send(...parts).subarray(4))), (frame) =>
      survives(() => {
        const { message } = decodeCommand(frame) ?? {};
        if (!message) return;
        expect(() => summarize(message, 'key')).not.toThrow();
        decodeProperties(message);
        decodeBody(message);
      }),
    ));

  test('any type of command with any bytes is refused or read', () =>
    check(
      fc.nat(40),
      fc.array(fc.constantFrom(0, 0, 1, 1, 2, 100, 110, 120, 122, 123, 255), { size: 'large' }),
      (type, rest) => survives(() => decodeCommand(Buffer.of(type, ...rest))),
    ));
});

describe('STOMP', () => {
  const text = anyText.filter((value) => value.isWellFormed() && !value.includes('\0'));
  const frame = fc.tuple(fc.array(fc.tuple(text.filter(Boolean), text)), fc.uint8Array()).map(([headers, body]) => ({
    command: 'SEND',
    headers: new Map([...headers, ['content-length', `${body.length}`]]),
    body: Buffer.from(body),
  }));
  const parser = () => Object.assign(new FrameParser(), { version: '1.2' });

  test('a frame survives the wire, however its bytes are cut', () =>
    check(frame, cuts, (sent, sizes) => {
      const bytes = encodeFrame(sent, '1.2');
      expect(parseInPieces(parser(), Buffer.concat([bytes, Buffer.from('\r\n'), bytes]), sizes)).toEqual([sent, sent]);
    }));

  test('damaged frames are refused or read', () =>
    check(damaged(frame.map((sent) => encodeFrame(sent, '1.2'))), cuts, (bytes, sizes) =>
      survives(() => parseInPieces(parser(), bytes, sizes)),
    ));

  test('CRLF line ends and a repeated header', () => {
    const [read] = parseInPieces(parser(), Buffer.from('SEND\r\na:1\r\na:2\r\n\r\nhi\0'), []);
    expect(read).toEqual({ command: 'SEND', headers: new Map([['a', '1']]), body: Buffer.from('hi') });
  });
});

test('a frame that ends early does not borrow bytes from the next one', () => {
  const whole = encodeCommand({ command: 'ControlCommand', text: 'some text' });
  const cut = Buffer.from(whole.subarray(0, -2));
  cut.writeInt32BE(cut.length - 4);
  const frames = new FrameSplitter();
  frames.push(Buffer.concat([whole, cut, whole]));
  expect(decodeCommand(frames.nextReader())).toMatchObject({ text: 'some text' });
  expect(() => decodeCommand(frames.nextReader())).toThrow('9 bytes are announced at offset 9, 7 remain');
  expect(decodeCommand(frames.nextReader())).toMatchObject({ text: 'some text' });
});

test('names that differ in one character are not taken for each other', () => {
  const names = fc.tuple(fc.integer({ min: 1, max: 110 }), fc.nat(), fc.constantFrom('b', 'é', '\0'));
  check(names, ([length, place, other]) => {
    const name = 'a'.repeat(length);
    const alike = name.slice(0, place % length) + other + name.slice((place % length) + 1);
    const texts = [name, alike, alike, name, name];
    const writer = new ByteWriter();
    for (const text of texts) writer.shortUtf(text);
    const reader = new ByteReader(writer.finish());
    expect(texts.map(() => reader.shortUtf())).toEqual(texts);
  });
});
