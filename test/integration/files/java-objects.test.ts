import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readJavaObject } from '../../../src/jms/java';
import { runJava } from '../../support/java.ts';

const samples = (await runJava('files.SerializedObjects')).map((line) => {
  const [name, base64, text] = line.split('\t');
  return { name, bytes: Buffer.from(base64, 'base64'), text };
});
const all = (wanted) => samples.filter(({ name }) => name === wanted);
const read = (name) => readJavaObject(all(name)[0].bytes);

const outline = ({ name, type, text, children = [] }) => [
  [name, type.replace(/^.*[.$]/, ''), text].filter(Boolean).join(' '),
  ...children.flatMap(outline).map((line) => `  ${line}`),
];

test('an object shows its class and its fields, inherited ones first', () => {
  const { className, root } = read('order');
  expect(className).toBe('files.SerializedObjects$Order');
  expect(outline(root)).toEqual([
    'Order',
    '  id long 9223372036854775807',
    '  gift boolean true',
    '  grade char é',
    '  weight float 0.1',
    "  customer String O'Brien \0 😀",
    '  grid int[][] 1 item',
    '    [0] int[] 2 items',
    '      [0] int 1',
    '      [1] int 2',
    '  kind Class java.lang.String[]',
    '  lines ArrayList 1 item',
    '    [0] Line',
    '      count int 2',
    '      sku String a',
    '  note null',
    '  raw byte[] 00 ff',
    '  self Order (refers back to an object above)',
    '  status Status PAID',
  ]);
});

test.each([
  ['external', ['External', '  (written object 1) String inside', '  (written data) byte[] 01 02']],
  ['tagged', ['Tagged 1 entry', '  tag String t', '  a Integer 1']],
  ['proxy', ['Runnable', '  h Handler']],
  ['date', ['Date 2023-11-14T22:13:20.123Z']],
  ['timestamp', ['Timestamp 2024-02-29T10:15:30.123456789Z']],
  ['duration', ['Duration PT-1.500S']],
  ['exception', expect.arrayContaining(['  detailMessage String broken', '    detailMessage String disk'])],
  ['objectKeys', expect.arrayContaining(['    key Line', '    value Integer 1'])],
  ['longArray', expect.arrayContaining(['double[] 100000 items', '  … 99000 more not shown'])],
  ['longString', [`String ${'x'.repeat(10_000)}… (70000 characters)`]],
])('%s', (name, lines) => expect(outline(read(name).root)).toEqual(lines));

test.each([
  ['value', (root) => root.text],
  ['list', ({ children = [] }) => `[${children.map(({ text }) => text).join(', ')}]`],
  ['map', ({ children }) => `{${children.map(({ name, text }) => `${name}=${text}`).join(', ')}}`],
])('each %s of the JDK reads as its toString', (name, show) => {
  expect(all(name).length).toBeGreaterThan(8);
  expect(all(name).map(({ bytes }) => show(readJavaObject(bytes).root))).toEqual(all(name).map(({ text }) => text));
});

test('shared objects that would make a tree of 2^45 lines are cut short', () => {
  expect(outline(read('doubling').root).length).toBeLessThan(10_100);
});

test('what cannot be read keeps its class name', () => {
  expect(read('deep')).toEqual({ className: 'java.lang.Object[]', problem: 'Objects are nested more than 500 deep.' });
  expect(readJavaObject(all('order')[0].bytes.subarray(0, 200))).toEqual({
    className: 'files.SerializedObjects$Order',
    problem: expect.stringMatching(/ends early/),
  });
  expect(readJavaObject(Buffer.from('{"a":1}')).problem).toMatch(/not Java serialization/);
});

test('damaged bytes give a tree that survives JSON, or a reason', () => {
  const small = samples.filter(({ bytes, name }) => bytes.length < 2000 && name !== 'doubling');
  const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
  const survives = ({ bytes }, edits) => {
    const damaged = Buffer.from(bytes);
    for (const [at, byte] of edits) damaged[at % damaged.length] = byte;
    const view = readJavaObject(damaged);
    expect(JSON.parse(JSON.stringify(view))).toEqual(view);
    expect(view.problem ?? '').not.toMatch(/Cannot read|not a function|call stack|Invalid/);
  };
  fc.assert(fc.property(fc.constantFrom(...small), changes, survives), { seed: 4, numRuns: 3000 });
});
