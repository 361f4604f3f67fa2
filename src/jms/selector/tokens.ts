import { SelectorError, type Span } from './expression';

export interface Token extends Span {
  /** Keywords and operators are both symbols. */
  kind: 'symbol' | 'identifier' | 'string' | 'integer' | 'decimal' | 'end';
  /** A keyword in upper case, a string without its quotes, anything else as written. */
  text: string;
}

const KEYWORDS = new Set('NOT AND OR BETWEEN LIKE ESCAPE IN IS TRUE FALSE NULL XPATH XQUERY'.split(' '));

export function isIdentifier(name: string): boolean {
  return /^[A-Za-z_$][\w$]*$/.test(name) && !KEYWORDS.has(name.toUpperCase());
}

// As in ActiveMQ, `--` starts a comment only if a line end follows; otherwise it is two minus signs.
const BLANK = /[ \t\n\r\f]+|--[^\n\r]*[\n\r]|\/\*[^]*?\*\//y;
/** Replaces `BLANK` after the last line end, where searching for the end of each `--` would take quadratic time. */
const BLANK_IN_LAST_LINE = /[ \t\f]+|\/\*[^]*?\*\//y;
const PATTERNS: [Token['kind'], RegExp][] = [
  ['decimal', /(\d+\.\d*|\.\d+)(e[+-]?\d+)?|\d+e[+-]?\d+/iy],
  ['integer', /0x[\da-f]+|0[0-7]*|[1-9]\d*l?/iy],
  ['identifier', /[A-Za-z_$][\w$]*/y],
  ['symbol', /<>|<=|>=|[=<>+\-*%(),]|\/(?!\*)/y],
];

/** The token at or after `from`. */
export function readToken(text: string, from: number, lastLineEnd: number): Token {
  let position = from;
  for (;;) {
    const blank = position > lastLineEnd ? BLANK_IN_LAST_LINE : BLANK;
    blank.lastIndex = position;
    if (!blank.test(text)) break;
    position = blank.lastIndex;
  }
  if (position === text.length) return { kind: 'end', text: '', position, length: 0 };
  if (text[position] === "'") return readString(text, position);
  for (const [kind, pattern] of PATTERNS) {
    pattern.lastIndex = position;
    const word = pattern.exec(text)?.[0];
    if (word === undefined) continue;
    const { length } = word;
    const upper = word.toUpperCase();
    return KEYWORDS.has(upper)
      ? { kind: 'symbol', text: upper, position, length }
      : { kind, text: word, position, length };
  }
  throw strayCharacter(text, position);
}

function readString(text: string, position: number): Token {
  let close = text.indexOf("'", position + 1);
  while (close >= 0 && text[close + 1] === "'") close = text.indexOf("'", close + 2);
  if (close < 0) {
    const span = { position, length: text.length - position };
    throw new SelectorError("This string has no closing quote. Write a quote inside one twice: 'O''Brien'.", span);
  }
  const content = text.slice(position + 1, close).replaceAll("''", "'");
  return { kind: 'string', text: content, position, length: close + 1 - position };
}

const HINTS: [RegExp, string][] = [
  [/^\/\*/, 'This comment has no closing */.'],
  [/^!=/, 'Write <> for "not equal".'],
  [/^!/, 'Write NOT in place of !.'],
  [/^&&?/, 'Write AND in place of &&.'],
  [/^\|\|?/, 'Write OR in place of ||.'],
  [/^"/, "Strings take single quotes, as in 'text'. ActiveMQ Classic has no quoted property names."],
  [/^[‘’“”`]/, "Strings take plain single quotes, as in 'text'."],
];

function strayCharacter(text: string, position: number): SelectorError {
  for (const [pattern, hint] of HINTS) {
    const found = pattern.exec(text.slice(position, position + 2));
    if (found) return new SelectorError(hint, { position, length: found[0].length });
  }
  const code = text.codePointAt(position)!;
  const character = String.fromCodePoint(code);
  const shown = /[\p{C}\p{Z}]/u.test(character)
    ? `The invisible character U+${code.toString(16).toUpperCase().padStart(4, '0')}`
    : `"${character}"`;
  const message = `${shown} is allowed only in a string. A property name takes A to Z, digits, _ and $.`;
  return new SelectorError(message, { position, length: character.length });
}
