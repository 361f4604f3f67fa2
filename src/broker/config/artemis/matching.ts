// How Artemis finds the settings of an address.
import type { ConfigElement } from '../element';
import { booleanIn, only } from './values';

/** The characters of a file's wildcards. */
export interface WildcardSyntax {
  delimiter: string;
  anyWords: string;
  singleWord: string;
}

const USUAL: WildcardSyntax = { delimiter: '.', anyWords: '#', singleWord: '*' };
const WILDCARDS_STAY = 'A consumer’s wildcard still works here.';

export function readWildcardSyntax(core: ConfigElement): WildcardSyntax {
  const parent = only(core, 'wildcard-addresses');
  for (const toggle of [
    only(core, 'wild-card-routing-enabled'),
    only(parent, 'enabled'),
    only(parent, 'routing-enabled'),
  ]) {
    if (booleanIn(toggle) === false) toggle!.missing(WILDCARDS_STAY);
  }
  const character = (name: string, usual: string): string => {
    const element = only(parent, name);
    const found = element?.text()[0] ?? usual;
    if (found !== usual)
      element!.missing(`It holds for the file’s own matches. A consumer’s wildcard still uses ${usual} here.`);
    return found;
  };
  return {
    delimiter: character('delimiter', USUAL.delimiter),
    anyWords: character('any-words', USUAL.anyWords),
    singleWord: character('single-word', USUAL.singleWord),
  };
}

export function hasWildcard(match: string, { anyWords, singleWord }: WildcardSyntax): boolean {
  return match.includes(anyWords) || match.includes(singleWord);
}

/** `a.#` and `a#` both match `a` and `a.b.c`, but not `ab`. `*` stands for a word, or for a part of one. */
export function patternOf(match: string, { delimiter, anyWords, singleWord }: WildcardSyntax): RegExp {
  if (match === anyWords) return /^/;
  const quoted = (character: string): string => `\\u{${character.codePointAt(0)!.toString(16)}}`;
  const parts = Array.from(match.replaceAll(delimiter + anyWords, anyWords), (character) => {
    if (character === anyWords) return `(?:${quoted(delimiter)}.+)?`;
    return character === singleWord ? `[^${quoted(delimiter)}]+` : quoted(character);
  });
  return new RegExp(`^${parts.join('')}$`, 'su');
}

/** Reads the `match` of a setting. */
export function readMatch(setting: ConfigElement, { anyWords }: WildcardSyntax): string {
  const match = setting.required('match');
  if (match.slice(0, -1).includes(anyWords)) {
    throw setting.error(`${anyWords} can stand only at the end of a match. Artemis does not start otherwise.`, 'match');
  }
  return match;
}

/** Returns a function from an address to the values whose matches cover it, the most specific first. */
export function matcher<T>(byMatch: Map<string, T>, syntax: WildcardSyntax): (address: string) => T[] {
  const wildcards = [...byMatch]
    .filter(([match]) => hasWildcard(match, syntax))
    .sort(([a], [b]) => compareMatches(a, b, syntax))
    .map(([match, value]) => ({ pattern: patternOf(match, syntax), value }));
  return (address) => [
    ...(byMatch.has(address) && !hasWildcard(address, syntax) ? [byMatch.get(address)!] : []),
    ...wildcards.filter(({ pattern }) => pattern.test(address)).map(({ value }) => value),
  ];
}

/** Matches without `#` come first, by where their first `*` stands. Among those with `#`, the longer text wins. */
function compareMatches(a: string, b: string, { delimiter, anyWords, singleWord }: WildcardSyntax): number {
  if (a.includes(anyWords) !== b.includes(anyWords)) return a.includes(anyWords) ? 1 : -1;
  if (a.includes(anyWords)) return b.length - a.length;
  const others = b.split(delimiter);
  for (const [index, word] of a.split(delimiter).entries()) {
    if (index >= others.length) return -1;
    if ((word === singleWord) !== (others[index] === singleWord)) return word === singleWord ? 1 : -1;
  }
  return a.length - b.length;
}
