import { messageOf } from '../errors';
import { MiB } from '../limits';
import { boolean, string, type TypedValue } from '../values';
import { type Budget, spend, stepsToCopy } from './budget';
import { type Expression, type FunctionName, SelectorError } from './expression';
import { compare, javaString, WRONG_TYPE } from './operators';
import { compileRegex, type Match, type Regex } from './regex';

// ActiveMQ's additions to the language.

type Call = (values: TypedValue[], budget: Budget) => TypedValue;

export interface SelectorFunction {
  least: number;
  most: number;
  isCondition: boolean;
  /** Which operand is a regular expression. */
  patternAt?: number;
  /** Throws `SelectorError` for operands that it cannot take. */
  compile(operands: Expression[]): Call;
}

/** Nested REPLACEs multiply a text's length. */
const MAX_REPLACED_CHARS = MiB;

export const FUNCTIONS: Record<FunctionName, SelectorFunction> = {
  MAKELIST: { least: 1, most: Infinity, isCondition: false, compile: () => (value) => ({ type: 'list', value }) },
  INLIST: { least: 2, most: 2, isCondition: true, compile: () => inList },
  REGEX: {
    least: 2,
    most: 2,
    isCondition: true,
    patternAt: 0,
    compile([pattern]) {
      const { matchesIn } = regexOf(pattern!);
      return ([, value], budget) =>
        boolean(value!.type !== 'null' && !matchesIn(javaString(value!, budget), budget).next().done);
    },
  },
  SPLIT: {
    least: 2,
    most: 3,
    isCondition: false,
    patternAt: 1,
    compile([, pattern]) {
      const { matchesIn } = regexOf(pattern!);
      return ([value, , limit], budget) => {
        if (value?.type !== 'string' || (limit && limit.type !== 'int')) throw WRONG_TYPE;
        return {
          type: 'list',
          value: split(value.value, matchesIn(value.value, budget), limit?.value ?? 0).map(string),
        };
      };
    },
  },
  REPLACE: {
    least: 3,
    most: 3,
    isCondition: false,
    patternAt: 1,
    compile([, pattern, replacement]) {
      const { matchesIn } = regexOf(pattern!);
      const written = literalOf(replacement!);
      if (/[\\$]/.test(written.replace(/\\./gs, ''))) {
        throw new SelectorError(
          'REPLACE does not support group references. Write \\$ for a dollar sign.',
          replacement!,
        );
      }
      const inserted = written.replace(/\\(.)/gs, '$1');
      return ([value], budget) => {
        if (value?.type !== 'string') throw WRONG_TYPE;
        const result = replace(value.value, matchesIn(value.value, budget), inserted);
        spend(budget, stepsToCopy(result.length));
        return string(result);
      };
    },
  },
};

/** Java's equals, so an int is never found among longs. */
function inList([list, wanted]: TypedValue[], budget: Budget): TypedValue {
  if (list?.type !== 'list') throw WRONG_TYPE;
  spend(budget, 2 * list.value.length);
  return boolean(list.value.some((item) => item.type === wanted!.type && compare(item, wanted!, false, budget) === 0));
}

function literalOf(operand: Expression): string {
  if (operand.kind === 'literal' && operand.value.type === 'string') return operand.value.value;
  throw new SelectorError('Only a string in single quotes is supported as a pattern or a replacement.', operand);
}

/** The parser compiles each pattern to check it, and the evaluator uses that result. */
const compiled = new WeakMap<Expression, Regex>();

export function regexOf(operand: Expression): Regex {
  const source = literalOf(operand);
  try {
    if (!compiled.has(operand)) compiled.set(operand, compileRegex(source));
    return compiled.get(operand)!;
  } catch (error) {
    throw new SelectorError(messageOf(error), operand);
  }
}

/** String.split. */
function split(text: string, matches: Iterable<Match>, limit: number): string[] {
  const pieces: string[] = [];
  let at = 0;
  for (const [start, end] of matches) {
    if (limit > 0 && pieces.length === limit - 1) break;
    if (end > 0) pieces.push(text.slice(at, start));
    at = end;
  }
  if (at === 0) return [text];
  pieces.push(text.slice(at));
  while (limit === 0 && pieces.at(-1) === '') pieces.pop();
  return pieces;
}

function replace(text: string, matches: Iterable<Match>, inserted: string): string {
  let [result, at] = ['', 0];
  for (const [start, end] of matches) {
    result += text.slice(at, start) + inserted;
    if (result.length > MAX_REPLACED_CHARS) throw new Error('The result of REPLACE is too long.');
    at = end;
  }
  return result + text.slice(at);
}
