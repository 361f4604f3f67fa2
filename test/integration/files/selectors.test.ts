import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { queue } from '../../../src/jms/destination';
import { createMessage } from '../../../src/jms/message';
import { encodeProperties } from '../../../src/jms/properties';
import { compileSelector, SelectorError } from '../../../src/jms/selector';
import { propertyClause } from '../../../src/jms/selector/build';
import { HEADERS } from '../../../src/jms/selector/headers';
import { propertyValue } from '../../support/arbitraries';
import { startJava } from '../../support/java.ts';

// Compares our selectors with ActiveMQ's. The generators keep clear of its bugs, which docs/selectors.md lists.

const RUNS = Number(process.env.SELECTOR_RUNS ?? 4000);
const of = fc.constantFrom;
const typed = (type, ...values) => of(...values.map((value) => ({ type, value })));

const strings = typed(
  'string',
  '',
  'a',
  'ab',
  'a%',
  'a_b',
  'a\nb',
  "'",
  'é',
  '7',
  '+7',
  '7.0',
  ' 7',
  '7d',
  'TRUE',
  '71.0',
);
const mixed = fc.oneof(
  strings,
  typed('boolean', true, false),
  typed('int', 0, 1, 7, -7, 2 ** 31 - 1, -(2 ** 31), 2 ** 24 + 1),
  typed('long', 7n, 2n ** 31n, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n)),
  typed('double', 0, -0, 7, 0.1, 2.5, 1e7, 1e-4, 2 ** 53, NaN, Infinity),
  typed('char', 'a'),
  of({ type: 'null' }),
);
const narrow = fc.oneof(
  typed('byte', 7, -128),
  typed('short', 7, -300),
  typed('float', 7, Math.fround(0.1), 2 ** 24, NaN),
);
const propertySets = fc.record({ a: mixed, b: mixed, s: strings, narrow }, { requiredKeys: ['narrow'] });

const literal = of(
  ...['0', '1', '7', '7L', '010', '0x7', '2147483647', '2147483648', '16777217', '9007199254740993'],
  ...['9223372036854775807', '-9223372036854775808', '0.0', '.1', '7.', '2.5', '1e7', 'NULL', "'a'", "'7'", "''''"],
);
const pattern = fc.string({ unit: of('a', 'b', '%', '_', '!', '.', '7'), maxLength: 3 }).map((text) => `'${text}'`);
const words = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? of(part) : part))).map((texts) => texts.join(' '));
const not = of('', 'NOT');
const ordering = of('=', '=', '<>', '<', '<=', '>', '>=');
const name = fc.oneof({ weight: 5, arbitrary: of('a', 'b', 's') }, of('absent', ...HEADERS.keys()));

const { condition } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    name,
    literal,
    words(tie('value'), of('+', '-', '*', '/', '%'), tie('value')),
    words(of('-', '+'), '(', tie('value'), ')'),
  ),
  condition: fc.oneof(
    { maxDepth: 3 },
    { weight: 3, arbitrary: words(tie('value'), ordering, tie('value')) },
    words('narrow', of('', '+ 1', '* 0.5'), ordering, literal),
    words(tie('value'), not, 'BETWEEN', tie('value'), 'AND', tie('value')),
    words(tie('value'), not, 'LIKE', pattern, of('', "ESCAPE '!'", "ESCAPE '%'")),
    words(name, not, 'IN (', pattern, ", 'a', '7')"),
    words(tie('value'), 'IS', not, 'NULL'),
    words(not, of(...'abs', 'TRUE', 'false', 'NULL')),
    words('INLIST(MAKELIST(', of("7, 'a'", '7.0, TRUE'), '),', name, ')'),
    words(not, '(', tie('condition'), ')', of('', '', '= TRUE', 'IS NULL')),
    { weight: 2, arbitrary: words(tie('condition'), of('AND', 'or'), tie('condition')) },
  ),
}));

const programs = [];
afterAll(() => Promise.all(programs.map((program) => program.kill())));

/** For each selector: `invalid`, or a y or n for each message. */
async function verdicts(selectors, sets) {
  const messages = sets.map((set) => {
    const properties = encodeProperties(new Map(Object.entries(set)));
    return createMessage({ destination: queue('a'), type: 'a', timestamp: 7, properties });
  });
  const java = await startJava('files.Selectors');
  programs.push(java);
  for (const { properties } of messages) java.send(`m${Buffer.from(properties).toString('base64')}`);
  for (const text of selectors) java.send(`s${Buffer.from(text).toString('base64')}`);
  const ours = selectors.map((text) => {
    try {
      const selector = compileSelector(text);
      return messages.map((message) => (selector.matches(message) ? 'y' : 'n')).join('');
    } catch (error) {
      if (error instanceof SelectorError) return 'invalid';
      throw error;
    }
  });
  const theirs = await java.finish();
  const differences = selectors.flatMap((text, i) => {
    const at = [...ours[i]].findIndex((verdict, j) => verdict !== theirs[i][j]);
    return at < 0 ? [] : [{ text, ours: ours[i][at], theirs: theirs[i][at], properties: sets[at] }];
  });
  return { ours, differences: differences.sort((x, y) => x.text.length - y.text.length).slice(0, 5) };
}

test('generated selectors are accepted and evaluated as ActiveMQ does', async () => {
  const tokens = of(
    ..."( ) a s 0 8 1 L x e . 'a' '' , = < > - -- /* */ * \n NOT AND OR IN IS NULL LIKE TRUE".split(' '),
  );
  const jumbles = fc.tuple(of('', 'a = '), fc.array(tokens, { minLength: 1, maxLength: 4 }), of('', ' '));
  const selectors = [
    ...fc.sample(condition, { seed: 7, numRuns: RUNS }),
    ...fc.sample(jumbles, { seed: 8, numRuns: RUNS }).map(([start, parts, gap]) => start + parts.join(gap)),
    ...fc.sample(
      words('convert_string_expressions:', of('s', 'a', 'narrow'), ordering, of('7', '7.0', '2147483648', 'TRUE')),
      { seed: 9, numRuns: 200 },
    ),
    ...["convert_string_expressions:narrow = '7'", "convert_string_expressions:a + 1 = '8'"],
  ].filter((text) => text.trim());
  const { ours, differences } = await verdicts(selectors, fc.sample(propertySets, { seed: 10, numRuns: 40 }));
  expect(differences).toEqual([]);
  expect(ours.filter((verdict) => /yn/.test(verdict)).length).toBeGreaterThan(RUNS / 5);
  expect(ours.filter((verdict) => verdict === 'invalid').length).toBeGreaterThan(RUNS / 5);
});

test('REGEX, SPLIT and REPLACE find what Java finds', async () => {
  const pieces = String.raw`a b A , . \. \d \s \S \W [ab] [^a] [a-b,] []a] [a-] ( (?: ) | * + ? *? +? {2} {1,2} ^ $ \z (a|ab) (b,?)`;
  const patterns = fc
    .tuple(of('', '', '(?i)', '(?s)'), fc.array(of(...pieces.split(' ')), { maxLength: 5 }))
    .map(([flags, parts]) => `'${flags}${parts.join('')}'`)
    .filter((text) => {
      try {
        return !!compileSelector(`REGEX(${text}, s)`);
      } catch {
        return false;
      }
    });
  const selectors = fc
    .sample(patterns, { seed: 12, numRuns: RUNS / 10 })
    .flatMap((text) => [
      `REGEX(${text}, s)`,
      `REPLACE(s, ${text}, '-') LIKE '_-%'`,
      `REPLACE(s, ${text}, '') = ''`,
      `INLIST(SPLIT(s, ${text}), '')`,
      `INLIST(SPLIT(s, ${text}, 2), 'b')`,
    ]);
  const texts = fc.string({ unit: of(...'aabB,.7 \n\r]é'), maxLength: 4 });
  const sets = fc.sample(texts, { seed: 13, numRuns: 100 }).map((value) => ({ s: { type: 'string', value } }));
  const { ours, differences } = await verdicts(selectors, sets);
  expect(differences).toEqual([]);
  expect(ours.filter((verdict) => /yn/.test(verdict)).length).toBeGreaterThan(selectors.length / 2);
});

test('a built clause matches its value in ActiveMQ too', async () => {
  const wellFormed = propertyValue.filter(({ type, value }) => type !== 'string' || value.isWellFormed());
  const special = [NaN, -Infinity, -0, 1e21].flatMap((value) => [
    { type: 'double', value },
    { type: 'float', value: Math.fround(value) },
  ]);
  const values = [
    ...fc.sample(wellFormed, { seed: 11, numRuns: 300 }),
    ...special,
    { type: 'long', value: -(2n ** 63n) },
  ];
  const clauses = values.map((value, index) => propertyClause(`p${index}`, value));
  const { ours, differences } = await verdicts(clauses, [
    Object.fromEntries(values.map((value, i) => [`p${i}`, value])),
  ]);
  expect(differences).toEqual([]);
  expect(new Set(ours)).toEqual(new Set('y'));
});
