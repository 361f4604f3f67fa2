import type { Message } from '../message';
import { stepsFor } from './budget';
import { compileTest } from './evaluate';
import type { Expression } from './expression';
import { CONVERT_STRINGS_PREFIX, parseSelector } from './parse';

export { childrenOf, type Expression, SelectorError } from './expression';
export { CONVERT_STRINGS_PREFIX };

export interface Selector {
  readonly text: string;
  readonly expression: Expression;
  /** Reads headers and properties only, and never throws. */
  matches(message: Message): boolean;
}

/** Undefined for a blank text, which selects everything. Throws `SelectorError`. */
export function compileSelector(text: string): Selector | undefined {
  const expression = parseSelector(text);
  if (!expression) return undefined;
  const test = compileTest(expression);
  const convertStrings = text.startsWith(CONVERT_STRINGS_PREFIX);
  const steps = stepsFor(text);
  return {
    text,
    expression,
    matches(message) {
      try {
        return test({ message, convertStrings, properties: undefined, steps });
      } catch {
        // The properties are damaged, an operator met the wrong type, or the steps ran out.
        return false;
      }
    },
  };
}
