import { limits } from '../limits';

// The part of java.util.regex that can be matched without backtracking. Anything else is refused by name.

export type Anchor = (text: string, at: number) => boolean;

export interface CharacterSet {
  /** The first and last code point of each range, in turn. */
  ranges: number[];
  negated: boolean;
  ignoresCase: boolean;
}

export type Pattern =
  | { kind: 'character'; set: CharacterSet }
  | { kind: 'anchor'; holds: Anchor }
  | { kind: 'sequence' | 'choice'; parts: Pattern[] }
  | { kind: 'repeat'; part: Pattern; least: number; most: number; lazy: boolean };

const rangesOf = (ends: string): number[] => Array.from(ends, (end) => end.codePointAt(0)!);
/** What a letter after a backslash stands for. Java's classes, unlike JavaScript's, are ASCII only. */
const ESCAPES: Record<string, number[]> = {
  d: rangesOf('09'),
  D: rangesOf('\0/:\u{10ffff}'),
  s: rangesOf('\t\r  '),
  S: rangesOf('\0\b\x0e\x1f!\u{10ffff}'),
  w: rangesOf('09AZ__az'),
  W: rangesOf('\0/:@[^``{\u{10ffff}'),
  t: rangesOf('\t\t'),
  n: rangesOf('\n\n'),
  r: rangesOf('\r\r'),
  f: rangesOf('\f\f'),
};
/** An escaped letter, a character in hex (which may be a surrogate pair), an escaped sign, or a plain character. */
const MEMBER =
  /\\([dDwWsStnrf])|\\(x\p{AHex}{2}|u[dD][89abAB]\p{AHex}{2}\\u[dD][c-fC-F]\p{AHex}{2}|u\p{AHex}{4})|\\([^a-zA-Z\d])|[^\\]/uy;
const LINE_ENDS = rangesOf('\n\n\r\r\x85\x85\u2028\u2029');

export function isIn({ ranges, negated, ignoresCase }: CharacterSet, code: number): boolean {
  // Java's (?i) ignores case only for A to Z, whose two cases differ in one bit.
  const otherCase = ignoresCase && (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a ? code ^ 0x20 : code;
  for (let i = 0; i < ranges.length; i += 2) {
    const first = ranges[i]!;
    const last = ranges[i + 1]!;
    if ((code >= first && code <= last) || (otherCase >= first && otherCase <= last)) return !negated;
  }
  return negated;
}

const atStart = (_: string, at: number): boolean => at === 0;
/** Java's $ also holds before a last line end. */
const atLastLine = (text: string, at: number): boolean =>
  text.length - at <= 2 &&
  /^(\r\n|[\n\r\x85\u2028\u2029])?$/.test(text.slice(at)) &&
  !(at > 0 && text.startsWith('\r\n', at - 1));
const ANCHORS: Record<string, Anchor> = {
  '^': atStart,
  '\\A': atStart,
  $: atLastLine,
  '\\Z': atLastLine,
  '\\z': (text, at) => at === text.length,
};

/** Throws an error that names what is wrong or unsupported. */
export function parseRegex(source: string): Pattern {
  let at = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const found = pattern.exec(source);
    at += found?.[0].length ?? 0;
    return found;
  };
  const refuse = (): never => {
    const what = at < source.length ? `"${source.slice(at, at + 4)}"` : 'its end';
    throw new Error(`The regular expression is invalid or not supported at ${what}.`);
  };
  const flags = take(/\(\?([is]+)\)/y)?.[1] ?? '';

  function choice(depth: number): Pattern {
    if (depth > limits.nesting) throw new Error(`The regular expression is nested more than ${limits.nesting} deep.`);
    const parts: Pattern[] = [];
    do {
      const sequence: Pattern[] = [];
      while (at < source.length && !'|)'.includes(source[at]!)) sequence.push(repeated(atom(depth)));
      parts.push({ kind: 'sequence', parts: sequence });
    } while (take(/\|/y));
    return { kind: 'choice', parts };
  }

  function repeated(part: Pattern): Pattern {
    const [whole, sign, least = '0', comma, most, lazy] = take(/(?:([*+?])|\{(\d{1,4})(,)?(\d{1,4})?\})(\?)?/y) ?? [];
    if (!whole) return part;
    const bounds = sign
      ? { least: sign === '+' ? 1 : 0, most: sign === '?' ? 1 : Infinity }
      : { least: Number(least), most: Number(comma ? (most ?? Infinity) : least) };
    if (bounds.most < bounds.least) refuse();
    // Matchers differ in where they end the repetition of something that can be empty, so that is refused.
    if (bounds.most > 1 && canBeEmpty(part))
      throw new Error('The regular expression repeats a part that can be empty.');
    return { kind: 'repeat', part, ...bounds, lazy: lazy !== undefined };
  }

  function atom(depth: number): Pattern {
    const anchor = take(/[$^]|\\[AZz]/y);
    if (anchor) return { kind: 'anchor', holds: ANCHORS[anchor[0]]! };
    if (take(/\((\?:|(?!\?))/y)) {
      const inner = choice(depth + 1);
      return take(/\)/y) ? inner : refuse();
    }
    if (take(/\./y)) return characterIn(flags.includes('s') ? [] : LINE_ENDS, true);
    const opening = take(/\[(\^)?/y);
    if (!opening) return '*+?{('.includes(source[at]!) ? refuse() : characterIn(member(), false);
    const ranges: number[] = [];
    do {
      if (source[at] === '[' || source.startsWith('&&', at)) refuse();
      ranges.push(...range());
    } while (!take(/\]/y));
    return characterIn(ranges, opening[1] !== undefined);
  }

  function range(): number[] {
    const low = member();
    if (!take(/-(?=[^\]])/y)) return low;
    const high = member();
    const areCharacters = [low, high].every((end) => end[0] === end.at(-1));
    return areCharacters && low[0]! <= high[0]! ? [low[0]!, high[0]!] : refuse();
  }

  /** One character, or a class such as \d, as ranges. */
  function member(): number[] {
    const [whole, letter, hex, escaped] = take(MEMBER) ?? refuse();
    if (letter) return ESCAPES[letter]!;
    const units = hex?.match(/[\da-f]+/gi)?.map((digits) => parseInt(digits, 16));
    const code = (units ? String.fromCharCode(...units) : (escaped ?? whole)).codePointAt(0)!;
    return [code, code];
  }

  function characterIn(ranges: number[], negated: boolean): Pattern {
    return { kind: 'character', set: { ranges, negated, ignoresCase: flags.includes('i') } };
  }

  const pattern = choice(0);
  return at === source.length ? pattern : refuse();
}

function canBeEmpty(pattern: Pattern): boolean {
  if (pattern.kind === 'repeat') return pattern.least === 0 || canBeEmpty(pattern.part);
  if ('parts' in pattern) return pattern.parts[pattern.kind === 'choice' ? 'some' : 'every'](canBeEmpty);
  return pattern.kind === 'anchor';
}
