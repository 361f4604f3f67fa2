import { parseRegex, type Pattern } from './regex-syntax';

// Follows every way through the pattern at once, in the order Java would try them, so nothing is ever tried twice.

type State =
  | { kind: 'character'; accepts: (character: string) => boolean; next: State }
  | { kind: 'anchor'; holds: (text: string, at: number) => boolean; next: State }
  | { kind: 'fork'; ways: State[] }
  | { kind: 'match' };

export type Match = [start: number, end: number];

/** With counted repetitions written out. */
const MAX_PARTS = 2000;
/** For one text. Finding one match is linear, but finding all of them can be quadratic. */
const MAX_STEPS = 2_000_000;

/** Gives the matches in a text from left to right, as Matcher.find does. Throws on a pattern it cannot take. */
export function compileRegex(source: string): (text: string) => Generator<Match> {
  let parts = 0;
  function build(pattern: Pattern, next: State): State {
    if (++parts > MAX_PARTS) throw new Error(`The regular expression has more than ${MAX_PARTS} parts.`);
    switch (pattern.kind) {
      case 'sequence':
        return pattern.parts.reduceRight((rest, part) => build(part, rest), next);
      case 'choice':
        return { kind: 'fork', ways: pattern.parts.map((part) => build(part, next)) };
      case 'repeat': {
        const { part, least, most, lazy } = pattern;
        const ways = (again: State): State[] => (lazy ? [next, again] : [again, next]);
        let rest = next;
        if (most === Infinity) {
          rest = { kind: 'fork', ways: [] };
          rest.ways = ways(build(part, rest));
        } else {
          for (let i = least; i < most; i++) rest = { kind: 'fork', ways: ways(build(part, rest)) };
        }
        for (let i = 0; i < least; i++) rest = build(part, rest);
        return rest;
      }
      default:
        return { ...pattern, next };
    }
  }
  const first = build(parseRegex(source), { kind: 'match' });

  return function* (text) {
    const budget = { steps: MAX_STEPS };
    for (let from = 0, match; from <= text.length && (match = find(first, text, from, budget));) {
      yield match;
      from = match[1] + (match[0] === match[1] ? 1 : 0);
    }
  };
}

function find(first: State, text: string, from: number, budget: { steps: number }): Match | undefined {
  let found: Match | undefined;
  let threads: [State, start: number][] = [];
  const seen = new Set<State>();
  for (let at = from; at <= text.length && (!found || threads.length > 0);) {
    const character = at < text.length ? String.fromCodePoint(text.codePointAt(at)!) : '';
    if (!found) threads.push([first, at]);
    const stack = threads.reverse();
    threads = [];
    seen.clear();
    for (let thread; (thread = stack.pop());) {
      const [state, start] = thread;
      if (--budget.steps < 0) throw new Error('The regular expression takes too long on this value.');
      if (seen.has(state)) continue;
      seen.add(state);
      if (state.kind === 'match') {
        found = [start, at];
        break;
      }
      if (state.kind === 'fork') for (const way of state.ways.toReversed()) stack.push([way, start]);
      else if (state.kind === 'anchor' && state.holds(text, at)) stack.push([state.next, start]);
      else if (state.kind === 'character' && character && state.accepts(character)) threads.push([state.next, start]);
    }
    at += character.length || 1;
  }
  return found;
}
