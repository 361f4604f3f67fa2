import { JmsError } from '../errors';
import type { TypedValue } from '../values';

/** A stretch of the selector's text, counted in UTF-16 units from 0. */
export interface Span {
  position: number;
  length: number;
}

export type ComparisonOperator = '=' | '<>' | '<' | '<=' | '>' | '>=';
export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%';
export type FunctionName = 'INLIST' | 'MAKELIST' | 'REGEX' | 'REPLACE' | 'SPLIT';

/** A node of a selector's syntax tree. A chain of ANDs or of ORs is one flat node. */
export type Term =
  | { kind: 'literal'; value: TypedValue }
  /** A header or a property. */
  | { kind: 'identifier'; name: string }
  | { kind: 'and' | 'or'; operands: Expression[] }
  | { kind: 'not' | 'negate'; operand: Expression }
  | { kind: 'comparison'; operator: ComparisonOperator; left: Expression; right: Expression }
  | { kind: 'arithmetic'; operator: ArithmeticOperator; left: Expression; right: Expression }
  | { kind: 'between'; negated: boolean; operand: Expression; low: Expression; high: Expression }
  | { kind: 'in'; negated: boolean; operand: Expression; values: string[] }
  | { kind: 'like'; negated: boolean; operand: Expression; pattern: string; escape: string | undefined }
  | { kind: 'isNull'; negated: boolean; operand: Expression }
  | { kind: 'call'; name: FunctionName; operands: Expression[] };

export type Expression = Term & Span;

/** The expressions directly inside this one, for walking the tree. */
export function childrenOf(term: Term): Expression[] {
  if (term.kind === 'between') return [term.operand, term.low, term.high];
  if ('operands' in term) return term.operands;
  if ('operand' in term) return [term.operand];
  return 'left' in term ? [term.left, term.right] : [];
}

/** `position` and `length` mark the fault in the text; the length is 0 where something is missing at its end. */
export class SelectorError extends JmsError implements Span {
  readonly position: number;
  readonly length: number;

  constructor(message: string, { position, length }: Span) {
    super('InvalidSelectorException', message);
    this.position = position;
    this.length = length;
  }
}
