import fc from 'fast-check';
import { expect, test } from 'vitest';
import { whyNot, whyNotCarry } from '../../../src/bridge/messaging/stomp/abilities.ts';
import { encodeFrame, FrameReader } from '../../../src/bridge/messaging/stomp/frames.ts';
import { encodeBody } from '../../../src/jms/body.ts';
import { queue } from '../../../src/jms/destination.ts';
import { createMessage } from '../../../src/jms/message.ts';

function readAsFromClassic(bytes: Buffer, chunkSize: number) {
  const reader = new FrameReader();
  reader.expectLineFeeds = true;
  const frames = [];
  try {
    for (let at = 0; at < bytes.length; at += chunkSize) {
      for (const frame of reader.read(bytes.subarray(at, at + chunkSize))) frames.push(frame);
    }
    return { frames };
  } catch (error) {
    return { frames, problem: (error as Error).message };
  }
}

test('header values and bodies survive, however the bytes are split', () => {
  const value = fc.string({ unit: fc.constantFrom('\\', 'n', 'c', 'r', ':', '\n', '\r', ' ', 'é') });
  const survives = (path: string, body: Uint8Array, chunkSize: number) => {
    const bytes = Buffer.concat([encodeFrame('MESSAGE', { path }, body), Buffer.from('\n')]);
    const { frames } = readAsFromClassic(Buffer.concat([bytes, bytes]), chunkSize);
    expect(frames.map((frame) => [frame.headers.get('path'), frame.body])).toEqual(Array(2).fill([path, body]));
  };
  fc.assert(fc.property(value, fc.uint8Array(), fc.integer({ min: 1, max: 80 }), survives), { seed: 1 });
});

test.each([
  ['a NUL in its text', 'MESSAGE\n\ncut\0here\0\n'],
  ['too small a content-length', 'MESSAGE\ncontent-length:1\n\nlonger\0\n'],
  ['too large a content-length', 'MESSAGE\ncontent-length:9\n\nshort\0\nMESSAGE\n\nnext\0\n'],
])('a message with %s is never handed on', (_, damaged) => {
  for (const chunkSize of [1, 7, 1000]) {
    const { frames, problem } = readAsFromClassic(Buffer.from(`MESSAGE\n\nfine\0\n${damaged}`), chunkSize);
    expect(frames.map(({ body }) => Buffer.from(body).toString())).toEqual(['fine']);
    expect(problem).toMatch(/OpenWire/);
  }
});

test.each([
  ['5.17.2', false],
  ['5.18.5', false],
  ['5.18.6', true],
  ['5.19.0', true],
  ['6.1.3', false],
  ['6.1.4', true],
  ['6.10.0', true],
  [undefined, false],
])('emoji in a text for ActiveMQ %s: carried is %s', (version, carried) => {
  const message = createMessage({ destination: queue('a'), ...encodeBody({ type: 'text', text: '😀' }) });
  expect(whyNotCarry(message, { product: 'ActiveMQ Classic', version }, false) === undefined).toBe(carried);
});

test('an unknown server is not browsed', () => {
  expect(whyNot('browse', { product: 'unknown', version: '3.13' })).toMatch(/would consume/);
});
