// The costliest selectors and values that the limits allow. Tests check the results, and bench/selectors.ts the time.
import { MiB } from '../../../src/jms/limits.ts';
import { int, string, type TypedValue } from '../../../src/jms/values.ts';

export interface CostlyCase {
  name: string;
  selector: string;
  properties(): [string, TypedValue][];
  /** False also where the steps run out. */
  matches: boolean;
}

/** As many as the longest selector holds, joined by OR. */
const filled = (clause: string, most = Infinity): string =>
  Array.from({ length: Math.min(Math.floor(65_000 / (clause.length + 4)), most) }, () => clause).join(' OR ');
const a = (count: number): string => 'a'.repeat(count);
const mixed = (count: number): string =>
  Array.from({ length: count }, (_, n) => 'ab'[Math.imul(n * n, 0x9e3779b1) >>> 31]).join('');

const on = (name: string, selector: string, s: () => string | TypedValue, matches: boolean): CostlyCase => ({
  name,
  selector,
  matches,
  properties() {
    const value = s();
    return [
      ['s', typeof value === 'string' ? string(value) : value],
      ['n', int(7)],
    ];
  },
});
const numbered = (count: number) => (): [string, TypedValue][] =>
  Array.from({ length: count }, (_, n) => [`p${n}`, int(n)]);

export const COSTLY: CostlyCase[] = [
  on('LIKE, 30,000 wildcards, 1 MiB', `s LIKE '%${'a_'.repeat(30_000)}b%'`, () => `${a(MiB)}b`, true),
  on('LIKE, 30,000 wildcards, no match', `s NOT LIKE '%${'a_'.repeat(30_000)}b%'`, () => a(4 * MiB), true),
  on('LIKE, wildcards that defeat skipping', `s LIKE '%${'a_'.repeat(30_000)}b%'`, () => `${'ab'.repeat(MiB)}b`, false),
  on(
    'LIKE, a long repetitive text, 8 MiB',
    `s LIKE '%${a(30_000)}b${a(30_000)}%'`,
    () => `${a(8 * MiB)}b${a(30_000)}`,
    true,
  ),
  on('LIKE, 30,000 segments', `s LIKE '${'%a'.repeat(30_000)}%b%'`, () => `${a(MiB)}b`, true),
  on('LIKE, a word in 12 MiB', "s LIKE '%needle%'", () => `${'nine nets need '.repeat(838_860)}needle`, true),
  on('LIKE, unpredictable text', filled("s LIKE '%abbabaababbbaaabababbbabaac%'"), () => mixed(MiB), false),
  on('LIKE, a word in 90 MiB', "s LIKE '%needle%'", () => `${a(90 * MiB)}needle`, false),
  on('LIKE, a prefix of 64 MiB', "s LIKE 'a%'", () => a(64 * MiB), true),
  on('LIKE, many clauses', filled("s LIKE '%ab%'"), () => a(MiB), false),
  on('LIKE, 4 MiB that is not ASCII', "s LIKE '%b%'", () => `${'é'.repeat(2 * MiB)}b`, true),
  on('a small property beside 90 MiB', 'n = 7', () => 'é'.repeat(45 * MiB), true),
  on('REGEX, 1 MiB', "REGEX('b\\d*$', s)", () => `${a(MiB)}b`, true),
  on('REGEX, 16 MiB', "REGEX('b', s)", () => `${a(16 * MiB)}b`, false),
  on('REGEX, 2,000 parts', "REGEX('(?i)a[ab]{1990}c', s)", () => mixed(MiB), false),
  on('REGEX, many forks', "REGEX('(a|b|$){0,1}(a?b?[ab]){100}(a*b*[ab]){100}d', s)", () => mixed(MiB), false),
  on('REGEX, a class of 15,000', `REGEX('[${'xyz'.repeat(5000)}]', s)`, () => a(MiB), false),
  on('REGEX, many clauses', filled("REGEX('a{4}b', s)", 2000), () => a(MiB), false),
  on('REGEX, long clauses', filled(`REGEX('${'b'.repeat(1990)}', s)`, 10), () => a(MiB), false),
  on('REGEX on bytes', filled("REGEX('^b', s)", 2000), () => ({ type: 'bytes', value: new Uint8Array(MiB) }), false),
  on('SPLIT into 50,000', "INLIST(SPLIT(s, ','), 'b')", () => `${'a,'.repeat(50_000)}b`, true),
  on('SPLIT into a million', "INLIST(SPLIT(s, ''), 'b')", () => `${a(MiB)}b`, false),
  on('REPLACE, many clauses', filled(`REPLACE(s, 'a', '${a(1000)}') LIKE 'b%'`), () => a(1000), false),
  on('joining', filled("s + s LIKE 'b%'"), () => a(4 * MiB), false),
  on('comparing', filled('s+1<s'), () => a(MiB), false),
  on('converting', `convert_string_expressions:${filled('s=1')}`, () => '9'.repeat(20), false),
  on('converting long digits', `convert_string_expressions:${filled('s=1.0')}`, () => `${'9'.repeat(MiB)}x`, false),
  on('formatting floats', filled("''+s=''"), () => ({ type: 'float', value: Math.fround(1 / 3) }), false),
  on('signs that look like comments', filled('n--1=1'), () => '', false),
  on('the most operators', filled(`n${'+1'.repeat(900)}=1`), () => '', false),
  on(
    'the most operators, then LIKE',
    `${filled(`n${'+1'.repeat(900)}=1`)} OR s LIKE '%abbabaababbbaaababac%'`,
    () => mixed(MiB).repeat(16),
    false,
  ),
  on('the most clauses', filled('s'), () => '', false),
  { name: '50,000 properties', selector: 'p49999 = 49999', properties: numbered(50_000), matches: true },
  { name: '900,000 properties', selector: 'p1 = 1', properties: numbered(900_000), matches: false },
];
