import { messageOf } from '../errors';
import { MiB } from '../limits';
import { boolean, string, type TypedValue } from '../values';
import { type Expression, type FunctionName, SelectorError } from './expression';
import { compare, javaString, WRONG_TYPE } from './operators';
import { compileRegex, type Match } from './regex';

// ActiveMQ's additions to the language.

type Call = (values: TypedValue[]) => TypedValue;

export interface SelectorFunction {
  least: number;
  most: number;
  isCondition: boolean;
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
    compile([pattern]) {
      const matchesIn = regexOf(pattern!);
      return ([, value]) => boolean(value!.type !== 'null' && !matchesIn(javaString(value!)).next().done);
    },
  },
  SPLIT: {
    least: 2,
    most: 3,
    isCondition: false,
    compile([, pattern]) {
      const matchesIn = regexOf(pattern!);
      return ([value, , limit]) => {
        if (value?.type !== 'string' || (limit && limit.type !== 'int')) throw WRONG_TYPE;
        return { type: 'list', value: split(value.value, matchesIn(value.value), limit?.value ?? 0).map(string) };
      };
    },
  },
  REPLACE: {
    least: 3,
    most: 3,
    isCondition: false,
    compile([, pattern, replacement]) {
      const matchesIn = regexOf(pattern!);
      const written = literalOf(replacement!);
      if (/[\\$]/.test(written.replace(/\\./gs, ''))) {
        throw new SelectorError(
          'REPLACE does not support group references. Write \\$ for a dollar sign.',
          replacement!,
        );
      }
      const inserted = written.replace(/\\(.)/gs, '$1');
      return ([value]) => {
        if (value?.type !== 'string') throw WRONG_TYPE;
        return string(replace(value.value, matchesIn(value.value), inserted));
      };
    },
  },
};

/** Java's equals, so an int is never found among longs. */
function inList([list, wanted]: TypedValue[]): TypedValue {
  if (list?.type !== 'list') throw WRONG_TYPE;
  return boolean(list.value.some((item) => item.type === wanted!.type && compare(item, wanted!, false) === 0));
}

function literalOf(operand: Expression): string {
  if (operand.kind === 'literal' && operand.value.type === 'string') return operand.value.value;
  throw new SelectorError('Only a string in single quotes is supported as a pattern or a replacement.', operand);
}

function regexOf(operand: Expression): ReturnType<typeof compileRegex> {
  const source = literalOf(operand);
  try {
    return compileRegex(source);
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
