import { limits } from '../limits';

// The part of java.util.regex that can be matched without backtracking. Anything else is refused by name.

export type Pattern =
  | { kind: 'character'; accepts: (character: string) => boolean }
  | { kind: 'anchor'; holds: (text: string, at: number) => boolean }
  | { kind: 'sequence' | 'choice'; parts: Pattern[] }
  | { kind: 'repeat'; part: Pattern; least: number; most: number; lazy: boolean };

const SPACE = ' \\t-\\r';
/** As members of a JavaScript class. Java's \s, unlike JavaScript's, is ASCII only. */
const ESCAPES: Record<string, string> = { s: SPACE, S: '\\0-\\x08\\x0e-\\x1f!-\\u{10ffff}' };
const LINE_END = '\\n\\r\\x85\\u2028\\u2029';

const atStart = (_: string, at: number): boolean => at === 0;
/** Java's $ also holds before a last line end. */
const atLastLine = (text: string, at: number): boolean =>
  text.length - at <= 2 &&
  /^(\r\n|[\n\r\x85\u2028\u2029])?$/.test(text.slice(at)) &&
  !(at > 0 && text.startsWith('\r\n', at - 1));
const ANCHORS: Record<string, (text: string, at: number) => boolean> = {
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
    // Where a repetition of nothing ends depends on how a matcher works.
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
    if (take(/\./y)) return characterIn(flags.includes('s') ? '' : LINE_END, true);
    const opening = take(/\[(\^)?/y);
    if (!opening) return '*+?{('.includes(source[at]!) ? refuse() : characterIn(member(), false);
    let members = '';
    do {
      if (source[at] === '[' || source.startsWith('&&', at)) refuse();
      members += member();
      if (take(/-(?=[^\]])/y)) members += `-${member()}`;
    } while (!take(/\]/y));
    return characterIn(members, opening[1] !== undefined);
  }

  function member(): string {
    const [whole, letter, plain] =
      take(/\\([dDwWsStnrf]|x[\da-fA-F]{2}|u[\da-fA-F]{4})|\\([^a-zA-Z\d])|[^\\]/uy) ?? refuse();
    return letter ? (ESCAPES[letter] ?? whole) : `\\u{${(plain ?? whole).codePointAt(0)!.toString(16)}}`;
  }

  /** JavaScript's own matcher is safe for one class and one character. */
  function characterIn(members: string, negated: boolean): Pattern {
    let set: RegExp;
    try {
      set = new RegExp(`[${members}]`, 'u');
    } catch {
      return refuse();
    }
    // Java's (?i) knows only the case of A to Z.
    const inEitherCase = (character: string): boolean =>
      set.test(/[a-z]/i.test(character) ? character.toLowerCase() + character.toUpperCase() : character);
    const isIn = flags.includes('i') ? inEitherCase : (character: string): boolean => set.test(character);
    return { kind: 'character', accepts: (character) => isIn(character) !== negated };
  }

  const pattern = choice(0);
  return at === source.length ? pattern : refuse();
}

function canBeEmpty(pattern: Pattern): boolean {
  if (pattern.kind === 'repeat') return pattern.least === 0 || canBeEmpty(pattern.part);
  if ('parts' in pattern) return pattern.parts[pattern.kind === 'choice' ? 'some' : 'every'](canBeEmpty);
  return pattern.kind === 'anchor';
}
