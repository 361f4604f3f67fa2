// Tells a mistyped name from the name of a sibling, such as orders.1 beside orders.2 or eu beside us.

export type NearMiss = 'letter case' | 'punctuation' | 'one letter' | 'a prefix';

/** One protocol's way to write a destination, which another takes for part of the name. */
const PREFIX = /^\/?(queue|topic)s?[:/]+/i;

/** Shorter words that differ in one letter are mostly different words. */
const SHORTEST_WORD = 5;
/** Words with a stem this long hardly ever differ in just one letter. */
const LONG_STEM = 7;
const SOUND_ALIKE = ['ae', 'ck', 'cs', 'iy', 'sz'];
const KEYBOARD_ROWS = 'qwertyuiop asdfghjkl zxcvbnm';

export function nearMiss(a: string, b: string): NearMiss | undefined {
  if (a === b) return undefined;
  if (a.replace(PREFIX, '') === b.replace(PREFIX, '')) return 'a prefix';
  if (Math.abs(a.length - b.length) > 3) return undefined;
  if (a.toLowerCase() === b.toLowerCase()) return 'letter case';
  const [wordsOfA, wordsOfB] = [wordsOf(a), wordsOf(b)];
  const numbersOf = (words: string[]): string => words.filter(isNumber).join();
  if (numbersOf(wordsOfA) !== numbersOf(wordsOfB)) return undefined;
  if (wordsOfA.join('') === wordsOfB.join('')) return wordsOfA.length > 0 ? 'punctuation' : undefined;
  if (wordsOfA.length !== wordsOfB.length) return undefined;
  const [place, ...others] = [...wordsOfA.keys()].filter((at) => wordsOfA[at] !== wordsOfB[at]);
  if (others.length > 0) return undefined;
  const [wordOfA, wordOfB] = [wordsOfA[place!]!, wordsOfB[place!]!];
  return !(isCode(wordOfA, a) && isCode(wordOfB, b)) && isTypo(wordOfA, wordOfB) ? 'one letter' : undefined;
}

/** Splits at punctuation, numbers and camel case. */
function wordsOf(name: string): string[] {
  return (name.match(/\p{N}+|\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+/gu) ?? []).map((word) => word.toLowerCase());
}

function isNumber(word: string): boolean {
  return /^\p{N}/u.test(word);
}

/** A short word in capitals in a name that is not all capitals, such as a ticker symbol. */
function isCode(word: string, name: string): boolean {
  return word.length <= SHORTEST_WORD && name.includes(word.toUpperCase()) && name !== name.toUpperCase();
}

/** One letter is left out, doubled, swapped or wrong, other than in the ways that usually make another word. */
function isTypo(a: string, b: string): boolean {
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  let at = 0;
  while (short[at] === long[at]) at++;
  const isLast = at === long.length - 1;
  const stem = long.replace(/(ed|ing)$/, '');
  if (long.length > short.length) {
    if (short.slice(at) !== long.slice(at + 1)) return false;
    if (isLast && long.endsWith('s')) return long.length >= 4;
    if (long[at] === long[at - 1]) return long.length >= SHORTEST_WORD;
    // As in create and created, or goog and googl.
    if (isLast) return long.length > SHORTEST_WORD && !/e[dr]$/.test(long);
    // As in sync and async, or filed and failed.
    return stem.length >= SHORTEST_WORD && at > 0;
  }
  if (short[at] === long[at + 1] && short[at + 1] === long[at] && short.slice(at + 2) === long.slice(at + 2))
    return long.length >= 4;
  if (long.length < SHORTEST_WORD || short.slice(at + 1) !== long.slice(at + 1)) return false;
  const letters = [short[at], long[at]].sort().join('');
  if (SOUND_ALIKE.includes(letters)) return at > 0;
  // As in billing and filling, or sharda and shardb.
  if (at === 0 || isLast) return false;
  if (stem.length >= LONG_STEM) return true;
  // Short verbs are close together, as in shipped and skipped, or picking and packing.
  const isNextKey = [short[at]! + long[at]!, long[at]! + short[at]!].some((pair) => KEYBOARD_ROWS.includes(pair));
  return isNextKey && (stem === long || at >= stem.length) && !/^[aeiou]+$/.test(letters);
}
