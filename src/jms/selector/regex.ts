import { type Budget, spend } from './budget';
import { type Anchor, type CharacterSet, isIn, parseRegex, type Pattern } from './regex-syntax';

// Follows every way through the pattern at once, in the order Java would try them, so nothing is ever tried twice.
// RE2 cannot stand in for this: its time grows with pattern times text, it cannot be stopped when the budget is used
// up, and it has no look-ahead, which Java's $ needs.

/** With `set` it takes a character, with `anchor` it tests a position, and with `other` it forks. The last has no `next`. */
class State {
  /** The last round in which a thread was here. */
  round = 0;

  constructor(
    public next?: State,
    public other?: State,
    readonly set?: CharacterSet,
    readonly anchor?: Anchor,
  ) {}
}

export type Match = [start: number, end: number];

export interface Regex {
  /** The pattern's size, with counted repetitions written out. */
  parts: number;
  /** The matches in a text from left to right, as Matcher.find gives them. */
  matchesIn: (text: string, budget: Budget) => Generator<Match>;
}

const MAX_PARTS = 2000;
/** The cost of starting a search, and of using its match. */
const STEPS_PER_MATCH = 30;

/** Throws for an invalid or unsupported pattern. */
export function compileRegex(source: string): Regex {
  let parts = 0;
  function build(pattern: Pattern, next: State): State {
    if (++parts > MAX_PARTS) throw new Error(`The regular expression has more than ${MAX_PARTS} parts.`);
    switch (pattern.kind) {
      case 'sequence':
        return pattern.parts.reduceRight((rest, part) => build(part, rest), next);
      case 'choice':
        return pattern.parts.map((part) => build(part, next)).reduceRight((rest, way) => new State(way, rest));
      case 'repeat': {
        const { part, least, most, lazy } = pattern;
        const fork = (again: State, state = new State()): State =>
          Object.assign(state, lazy ? { next, other: again } : { next: again, other: next });
        let rest = next;
        if (most === Infinity) {
          rest = new State();
          fork(build(part, rest), rest);
        } else {
          for (let i = least; i < most; i++) rest = fork(build(part, rest));
        }
        for (let i = 0; i < least; i++) rest = build(part, rest);
        return rest;
      }
      case 'character':
        return new State(next, undefined, pattern.set);
      case 'anchor':
        return new State(next, undefined, undefined, pattern.holds);
    }
  }
  const first = build(parseRegex(source), new State());
  return {
    parts,
    *matchesIn(text, budget) {
      for (let from = 0, match; from <= text.length && (match = find(first, text, from, budget));) {
        yield match;
        from = match[1] + (match[0] === match[1] ? 1 : 0);
      }
    },
  };
}

/** Each position in a text is one round. Numbering the rounds saves clearing the states between them. */
let lastRound = 0;

function find(first: State, text: string, from: number, budget: Budget): Match | undefined {
  spend(budget, STEPS_PER_MATCH);
  let found: Match | undefined;
  // A thread is a state, and where its match would start. The arrays are reused, so `count` says how many there are.
  let threads = { states: [] as State[], starts: [] as number[], count: 0 };
  let advanced = { states: [] as State[], starts: [] as number[], count: 0 };
  const forks: State[] = [];
  for (let at = from; at <= text.length && (!found || threads.count > 0);) {
    const code = at < text.length ? text.codePointAt(at)! : -1;
    const round = ++lastRound;
    let steps = 0;
    let matched = false;
    if (!found) {
      threads.states[threads.count] = first;
      threads.starts[threads.count++] = at;
    }
    advanced.count = 0;
    // A match ends the round, because the threads after it are those that Java would try later.
    for (let index = 0; index < threads.count && !matched; index++) {
      const start = threads.starts[index]!;
      for (let state = threads.states[index]; state; steps++) {
        const { next, other, set, anchor }: State = state;
        const isNew = state.round !== round;
        state.round = round;
        if (isNew && !next) {
          found = [start, at];
          matched = true;
          forks.length = 0;
        } else if (isNew && set) {
          steps += set.ranges.length >> 3;
          if (code >= 0 && isIn(set, code)) {
            advanced.states[advanced.count] = next!;
            advanced.starts[advanced.count++] = start;
          }
        } else if (isNew && (!anchor || anchor(text, at))) {
          if (other) forks.push(other);
          state = next;
          continue;
        }
        state = forks.pop();
      }
    }
    spend(budget, steps + 1);
    const spare = threads;
    threads = advanced;
    advanced = spare;
    at += code > 0xffff ? 2 : 1;
  }
  return found;
}
