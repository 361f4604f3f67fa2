import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeBody, encodeBody } from '../../../src/jms/body.ts';
import { FrameParser } from '../../../src/wire/stomp/frames.ts';
import { readBody } from '../../../src/wire/stomp/messages.ts';
import { textBodyToUtf8, utf8ToTextBody } from '../../../src/wire/stomp/text.ts';

const bodyOf = (text: string) => encodeBody({ type: 'text', text });
const odd = fc.constantFrom('a', '\0', 'é', '€', '😀', '\ud83d', '\ude00', '\ufeff');
/** Puts what follows at the end of a slice, or leaves the text short. */
const padding = fc.oneof(fc.constant(0), fc.integer({ min: 65_520, max: 65_536 })).map((length) => 'x'.repeat(length));
const options = { seed: 1, numRuns: 150 };

test('any bytes become the body that decoding them whole would give', () => {
  const piece = fc.oneof(
    odd.map((text) => Buffer.from(text)),
    fc.uint8Array({ maxLength: 2 }),
  );
  fc.assert(
    fc.property(padding, fc.array(piece), (before, pieces) => {
      const utf8 = Buffer.concat([Buffer.from(before), ...pieces]);
      expect(utf8ToTextBody(utf8).equals(bodyOf(utf8.toString()).content!)).toBe(true);
    }),
    options,
  );
});

test('any text body becomes the UTF-8 of its text', () => {
  fc.assert(
    fc.property(padding, fc.array(odd), (before, characters) => {
      const body = bodyOf(before + characters.join(''));
      const { text } = decodeBody(body) as { text: string };
      expect(textBodyToUtf8(body.content!).equals(Buffer.from(text))).toBe(true);
    }),
    options,
  );
});

test('a text that was never set is empty, and one that ends early is refused', () => {
  expect(textBodyToUtf8(Buffer.of(255, 255, 255, 255))).toHaveLength(0);
  expect(() => textBodyToUtf8(Buffer.of(0, 0, 0, 2, 97))).toThrow('ends early');
});

test('large texts become bodies in place without harming each other, wherever the input is cut', () => {
  const texts = ['a', 'é', '😀'].map((character) => character.repeat(20_000));
  const bytes = () => Buffer.from(texts.map((text) => `SEND\n\n${text}\0`).join(''));
  for (const cut of [0, 3, 4, 5, 6, 7, 20_006, 20_007, 20_012, 20_013]) {
    const [parser, input, bodies] = [new FrameParser(), bytes(), []];
    for (const chunk of [input.subarray(0, cut), input.subarray(cut)]) {
      parser.push(chunk);
      for (let frame; (frame = parser.next());) bodies.push(readBody(frame));
    }
    expect(bodies.map(decodeBody)).toEqual(texts.map((text) => ({ type: 'text', text })));
  }
});
