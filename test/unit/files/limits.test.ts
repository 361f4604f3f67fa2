import { expect, test, vi } from 'vitest';
import { formatMessage, toFields } from '../../../src/files';
import { queue } from '../../../src/jms/destination';
import { fromJson } from '../../../src/operations/catalogue/message-input';
import { read, readSaved } from './reading';

// Smaller limits keep this quick. `npm run bench -- commands limits` passes the real ones.
const ENTRIES = 12_000;
vi.mock('../../../src/jms/limits', async (original) => {
  const real = await original();
  return { ...real, limits: { ...real.limits, entries: 12_000, frameBytes: 2 * real.MiB } };
});

const rows = (count, row) => Array.from({ length: count }, (_, n) => row(n)).join('');
const exported = ({ raw }) => formatMessage(toFields({ ...raw, destination: queue('q') }));
const nested = (depth) => `stream: [${'{list: ['.repeat(depth)}1${']}'.repeat(depth)}]`;

const FORMS = {
  stream: (count) => `stream:\n${'- 1\n'.repeat(count)}`,
  'stream in brackets': (count) => `stream: [${'{long: 1},'.repeat(count)}]`,
  map: (count) => `map:\n${rows(count, (n) => `  k${n}: 1\n`)}`,
  properties: (count) => `properties:\n${rows(count, (n) => `  k${n}: 1\n`)}`,
  'nested lists': (count) =>
    `map:\n  a: { list: [${'1,'.repeat(5000)}] }\n  b: { list: [${'1,'.repeat(count - 5002)}] }`,
  'a form left to the library': (count) => `%YAML 1.1\n---\nstream: [${'1,'.repeat(count)}]`,
};

test.each(Object.entries(FORMS))(
  '%s: the most entries can be exported again, and one more is refused',
  async (_, form) => {
    const { messages, problems } = await read(form(ENTRIES));
    expect(problems).toEqual([]);
    expect((await read(exported(messages[0]))).problems).toEqual([]);
    expect(await read(form(ENTRIES + 1))).toEqual({
      messages: [],
      problems: [expect.stringMatching(/at most .* entries/)],
    });
  },
);

test('the properties and the body each have the whole limit', async () => {
  expect((await read(FORMS.properties(ENTRIES) + FORMS.map(ENTRIES))).problems).toEqual([]);
});

test('an operation refuses too many entries', () => {
  const body = Array(ENTRIES + 1).fill(1);
  expect(() => fromJson({ body }, queue('q'))).toThrow(/^Bad argument "body": A body .*at most .* entries/);
  expect(() => fromJson({ properties: { ...body } }, queue('q'))).toThrow(/at most .* entries/);
});

test('values nest as deep as a reader of the message allows', async () => {
  const { messages } = await read(nested(100));
  expect((await read(exported(messages[0]))).problems).toEqual([]);
  expect((await read(nested(101))).problems).toEqual([expect.stringMatching(/more than 100 deep/)]);
});

test.each([
  ['brackets', '['.repeat(200_000)],
  ['closed brackets', '['.repeat(200_000) + ']'.repeat(200_000)],
  ['brackets as a text', `text: ${'['.repeat(200_000)}`],
  ['braces', '{a: '.repeat(200_000)],
  ['dashes', `stream:\n${'- '.repeat(200_000)}`],
  ['brackets after an anchor', `a: &a ${'['.repeat(20_000)}`],
  ['XML', '<a>'.repeat(200_000)],
])('deep %s are refused by the limit', async (_, text) => {
  expect((await readSaved(text)).problems).toEqual([expect.stringMatching(/nested more than 100 deep/)]);
});

test('JSON is text at any depth and length', async () => {
  const text = `${'['.repeat(5000)}${'1,'.repeat(3 * ENTRIES)}1${']'.repeat(5000)}`;
  expect((await read(`text: ${text}`)).messages[0].body.text === text).toBe(true);
});

test('a dump is refused for too many properties, and where it ends early', async () => {
  const dump = `[{ "type": "TextMessage", "intProperties": { ${rows(2 * ENTRIES, (n) => `"k${n}": 1,`)} "k": 1 } }]`;
  expect((await readSaved(dump)).problems).toEqual([expect.stringMatching(/^error: Message 1: .*entries/)]);
  expect((await readSaved('[{ "type": "TextMessage" },')).problems.at(-1)).toMatch(/^error.*ends early/);
});

test('an error in a large message has its line', async () => {
  const large = `text: |\n${'  a line\n'.repeat(150_000)}`;
  expect((await read(`${large}type: a: b\n`)).problems).toEqual([
    expect.stringMatching(/^error:150002:.*YAML has an error/),
  ]);
  expect((await read(`${large}priority: 10\n`)).problems).toEqual([
    expect.stringMatching(/^error:150002:11: priority/),
  ]);
  expect((await read(`${large}${'  a line\n'.repeat(150_000)}`)).problems).toEqual([
    expect.stringMatching(/is over 100 MiB/),
  ]);
  expect((await read(`${FORMS.stream(ENTRIES - 1)}- { int: x }`)).problems).toEqual([
    expect.stringMatching(/^error:12001:3: An int/),
  ]);
});

test('a message with countless errors reports the first hundred', async () => {
  expect((await read(`stream: [${'{int: x},'.repeat(5000)}]`)).problems).toHaveLength(100);
  expect((await read(`stream: [${'{what: 1},'.repeat(5000)}]`)).problems).toHaveLength(100);
});
