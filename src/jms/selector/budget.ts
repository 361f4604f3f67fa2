/**
 * The work that one selector may still do on one message. The broker serves nobody else meanwhile, so everything
 * whose cost grows with a value spends from it. Work is counted, not timed, so the result is the same on any machine.
 */
export interface Budget {
  steps: number;
}

/** A step takes about 10 ns at worst. `bench/selectors.ts` measures the worst cases. */
export const MAX_STEPS = 5_000_000;

/** A selector's budget. Compiling may directly precede the first evaluation, so many operators mean fewer steps. */
export function stepsFor(selector: string): number {
  return MAX_STEPS - 60 * lengthOutsideStrings(selector);
}

/** The budget for a row of columns. Hundreds of rows are tested without a break, so it is small. */
export function stepsForRow(selector: string): number {
  return 4000 - lengthOutsideStrings(selector);
}

const lengthOutsideStrings = (selector: string): number => selector.replace(/'[^']*'/g, '').length;

const EXHAUSTED = new Error('The selector needs too many steps on this message.');

/** Throws when the budget is used up. The selector then does not match. */
export function spend(budget: Budget, steps: number): void {
  budget.steps -= steps;
  if (budget.steps < 0) throw EXHAUSTED;
}

/** The cost of copying or comparing text or bytes as a block. */
export const stepsToCopy = (length: number): number => length >> 4;
