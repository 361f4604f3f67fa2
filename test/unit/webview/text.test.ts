import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hexDump, prettyPrint, utf8Of } from '../../../src/webview/protocol/format.ts';
import { pointsOf, withSample } from '../../../src/webview/protocol/rates.ts';
import { applyEdit, picturesIn, readable, visible } from '../../../src/webview/protocol/visible-text.ts';

test('formatting JSON changes only the space between tokens', () => {
  expect(prettyPrint('{"a":9007199254740993,"a":1.0,"b":[ ],"c":"x, \\" {"}')).toBe(
    '{\n  "a": 9007199254740993,\n  "a": 1.0,\n  "b": [],\n  "c": "x, \\" {"\n}',
  );
  expect(prettyPrint('{"n":${counter},"r":[${random 1 9}.5],"c":"${pick "New York" a:b}"}')).toBe(
    '{\n  "n": ${counter},\n  "r": [\n    ${random 1 9}.5\n  ],\n  "c": "${pick "New York" a:b}"\n}',
  );
  expect(prettyPrint('["${","}"]')).toBe('[\n  "${",\n  "}"\n]');
  expect(prettyPrint('{"n":${counter} 1}')).toBe('{"n":${counter} 1}');
  expect(prettyPrint('{not json, at all}')).toBe('{not json, at all}');
  const sameAsStringify = fc.property(fc.array(fc.jsonValue({ maxDepth: 5 })), (value) => {
    expect(prettyPrint(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
  });
  fc.assert(sameAsStringify, { seed: 1 });
});

test.each([
  [
    '<?xml version="1.0"?><a x="1>2"><b> t </b><c/><d></d></a>',
    '<?xml version="1.0"?>\n<a x="1>2">\n  <b> t </b>\n  <c/>\n  <d></d>\n</a>',
  ],
  ['<a>\n <b> </b><c><![CDATA[<x> <y>]]></c></a>', '<a>\n  <b> </b>\n  <c><![CDATA[<x> <y>]]></c>\n</a>'],
  ['<p>a <b>bold</b> word</p>', '<p>a <b>bold</b> word</p>'],
])('formatting XML leaves its text alone: %s', (xml, formatted) => {
  expect(prettyPrint(xml)).toBe(formatted);
  expect(prettyPrint(formatted)).toBe(formatted);
});

test('bytes are text only if they are UTF-8, and a byte order mark stays', () => {
  expect(utf8Of(Uint8Array.of(0xef, 0xbb, 0xbf, 0x41))).toBe('\ufeffA');
  expect([utf8Of(Uint8Array.of(0x41, 0xc3)), utf8Of(Uint8Array.of(0x41, 0xc3), true)]).toEqual([undefined, 'A']);
  expect(hexDump(Buffer.from('0123456789abcdef\0')).split('\n')[1]).toMatch(/^00000010 {2}00 +\.$/);
});

test('control characters are shown, and an edit changes only what was edited', () => {
  expect(readable('a\0b\rc\r\nd')).toBe('a␀b␍\nc␍\nd');
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '\0', '\r', '\n', '\t', '\x7f') });
  const property = fc.property(text, text, text, fc.string(), fc.boolean(), (start, cut, end, typed, multiline) => {
    const before = start + cut + end;
    const pictures = new Map(picturesIn(before, multiline));
    const after = applyEdit(before, visible(start, multiline) + typed + visible(end, multiline), multiline, pictures);
    expect(after).toBe(start + typed + end);
    expect(applyEdit(after, visible(before, multiline), multiline, pictures)).toBe(before);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
  expect(applyEdit('a', 'a␀', true, new Map())).toBe('a␀');
});

test('rates count nothing across a gap or a restart, and unknown is not 0', () => {
  const sample = (seconds: number, enqueued?: number) => ({ time: seconds * 1000, enqueued, pending: enqueued });
  const samples = [sample(0, 1000), sample(5, 1050), sample(30), sample(60, 5000), sample(62, 0), sample(64, 20)];
  const at = (seconds: number) => pointsOf(samples, seconds * 1000).at(-1);
  expect([-1, 6, 20, 40, 61, 65].map((seconds) => at(seconds)?.enqueued)).toEqual([undefined, 5, 0, undefined, 0, 2]);
  expect(at(20)).toMatchObject({ pending: 1050, dequeued: undefined });
  expect(withSample(samples, sample(1000, 20))).toEqual([sample(64, 20), sample(1000, 20)]);
});
