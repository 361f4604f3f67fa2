import { type Budget, spend } from './budget';

/** What stands between two `%`: UTF-16 units, and ANY for each `_`. */
type Segment = number[];
/** Gives where the segment's earliest occurrence at or after `from` ends, or -1. */
type Search = (text: string, from: number, budget: Budget) => number;

const ANY = -1;
/** How many characters a search compares in one step. */
const CHARS_PER_STEP = 4;

/** Takes the earliest place for each segment in turn, which is always right, so it never backtracks. */
export function compileLike(pattern: string, escape: string | undefined): (text: string, budget: Budget) => boolean {
  const [first = [], ...middle] = segmentsOf(pattern, escape);
  const last = middle.pop()?.reverse();
  if (!last) return (text) => endOf(first, text) === text.length;
  const searches = middle.map((segment) => (segment.includes(ANY) ? wildcardSearch(segment) : literalSearch(segment)));
  return (text, budget) => {
    const end = startOfEnding(last, text);
    let at = end < 0 ? -1 : endOf(first, text);
    for (const search of searches) {
      if (at < 0) return false;
      at = search(text, at, budget);
    }
    return at >= 0 && at <= end;
  };
}

function segmentsOf(pattern: string, escape: string | undefined): Segment[] {
  const segments: Segment[] = [[]];
  for (let i = 0; i < pattern.length; i++) {
    const segment = segments.at(-1)!;
    const next = pattern[i + 1];
    // Before anything else, the escape character stands for itself.
    const escaped = pattern[i] === escape && (next === '%' || next === '_' || next === escape);
    const character = pattern[escaped ? ++i : i]!;
    if (escaped || character !== '%') segment.push(!escaped && character === '_' ? ANY : character.charCodeAt(0));
    else if (segment.length > 0 || segments.length === 1) segments.push([]);
  }
  return segments;
}

/** `_` stands for a whole character, which may be a surrogate pair. */
const widthAt = (text: string, at: number): number => ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);

/** Where the segment ends if the text starts with it, else -1. */
function endOf(segment: Segment, text: string): number {
  let at = 0;
  for (const unit of segment) {
    if (at >= text.length || (unit !== ANY && unit !== text.charCodeAt(at))) return -1;
    at += unit === ANY ? widthAt(text, at) : 1;
  }
  return at;
}

/** Where the segment, given last unit first, starts if the text ends with it, else -1. */
function startOfEnding(reversed: Segment, text: string): number {
  let at = text.length;
  for (const unit of reversed) {
    if (at <= 0 || (unit !== ANY && unit !== text.charCodeAt(at - 1))) return -1;
    at -= unit === ANY ? widthAt(text, at - 2) : 1;
  }
  return at;
}

/** Knuth-Morris-Pratt, because `indexOf` takes quadratic time on a long, repetitive segment. */
function literalSearch(segment: Segment): Search {
  const units = Uint16Array.from(segment);
  /** For each length matched so far, how much of it still matches after a mismatch. */
  const fallback = new Uint16Array(units.length + 1);
  for (let i = 1, matched = 0; i < units.length; i++) {
    while (matched > 0 && units[matched] !== units[i]) matched = fallback[matched]!;
    if (units[matched] === units[i]) matched++;
    fallback[i + 1] = matched;
  }
  return (text, from, budget) => {
    const limit = reach(from, budget);
    let at = from;
    let matched = 0;
    let mismatches = 0;
    while (at < text.length && matched < units.length && at + mismatches < limit) {
      const unit = text.charCodeAt(at++);
      for (; matched > 0 && units[matched] !== unit; mismatches++) matched = fallback[matched]!;
      if (units[matched] === unit) matched++;
    }
    spend(budget, Math.ceil((at - from + mismatches) / CHARS_PER_STEP));
    return matched === units.length ? at : -1;
  };
}

/** Searches for a segment with `_`. After a mismatch it skips to the next occurrence of the expected character. */
function wildcardSearch(segment: Segment): Search {
  return (text, from, budget) => {
    for (let start = from; ;) {
      let [at, matched] = [start, 0];
      for (; matched < segment.length && at < text.length; matched++) {
        if (segment[matched] === ANY) at += widthAt(text, at);
        else if (segment[matched] === text.charCodeAt(at)) at++;
        else break;
      }
      spend(budget, matched + 1);
      if (matched === segment.length) return at;
      if (at >= text.length) return -1;
      // The start moves by as many characters as the mismatch does, though they may differ in width.
      const [mismatch, missing, end] = [at, segment[matched]!, Math.min(text.length, reach(at, budget))];
      const isSecondHalf = missing >= 0xdc00 && missing <= 0xdfff;
      do {
        at += widthAt(text, at);
        start += widthAt(text, start);
      } while (at < end && text.charCodeAt(at) !== missing && !isSecondHalf);
      spend(budget, Math.ceil((2 * (at - mismatch)) / CHARS_PER_STEP));
    }
  };
}

/** The offset just past where a search from `from` uses up its budget. A search that gets there throws. */
const reach = (from: number, { steps }: Budget): number => from + steps * CHARS_PER_STEP + 1;
