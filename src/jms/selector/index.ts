import type { Message } from '../message';
import { stepsFor, stepsForRow } from './budget';
import { type Column, compileTest, type Scope } from './evaluate';
import type { Expression } from './expression';
import { correlationIdsOf, namesIn } from './needs';
import { CONVERT_STRINGS_PREFIX, parseSelector } from './parse';
import { Properties } from './properties';

export { addRows } from './columns';
export { childrenOf, type Expression, SelectorError } from './expression';
export { type Column, CONVERT_STRINGS_PREFIX };

export interface Selector {
  readonly text: string;
  readonly expression: Expression;
  /** The headers and properties that it reads. */
  readonly names: string[];
  /** Set if only messages with one of these correlation ids can match. */
  readonly correlationIds: string[] | undefined;
  /** Reads headers and properties only, and never throws. `properties` must be those of this message. */
  matches(message: Message, properties?: Properties): boolean;
  /** What `matches` says of the message in this row, or undefined if the columns cannot tell quickly. */
  matchesRow(columns: ReadonlyMap<string, Column>, row: number): boolean | undefined;
}

/** Tests many selectors on one message, whose properties are decoded once. A missing selector matches. */
export function matcherFor(message: Message): (selector: Selector | undefined) => boolean {
  const properties = new Properties(message);
  return (selector) => !selector || selector.matches(message, properties);
}

/** Undefined for a blank text, which selects everything. Throws `SelectorError`. */
export function compileSelector(text: string): Selector | undefined {
  const expression = parseSelector(text);
  if (!expression) return undefined;
  const test = compileTest(expression);
  const convertStrings = text.startsWith(CONVERT_STRINGS_PREFIX);
  const steps = stepsFor(text);
  const rowSteps = stepsForRow(text);
  const ofRow: Scope = { message: undefined, columns: undefined, row: 0, convertStrings, properties: undefined, steps };
  return {
    text,
    expression,
    names: namesIn(expression),
    correlationIds: correlationIdsOf(expression),
    matchesRow(columns, row) {
      if (rowSteps <= 0) return undefined;
      ofRow.columns = columns;
      ofRow.row = row;
      ofRow.steps = rowSteps;
      try {
        return test(ofRow);
      } catch {
        return undefined;
      }
    },
    matches(message, properties = new Properties(message)) {
      try {
        return test({ message, columns: undefined, row: 0, convertStrings, properties, steps });
      } catch {
        // The properties are damaged, an operator met the wrong type, or the steps ran out.
        return false;
      }
    },
  };
}
