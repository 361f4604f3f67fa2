import { type Expression, SelectorError, type Term } from './expression';
import { FUNCTIONS } from './functions';

// The operands that ActiveMQ refuses when it parses a selector, before it has seen a message.

export function checkOperands(term: Term): void {
  switch (term.kind) {
    case 'and':
    case 'or':
      return term.operands.forEach(checkCondition);
    case 'not':
      return checkCondition(term.operand);
    case 'between':
      return [term.operand, term.low, term.high].forEach(checkOrdered);
    case 'comparison':
      if (term.operator === '=' || term.operator === '<>') return checkEquality(term.left, term.right);
      return [term.left, term.right].forEach(checkOrdered);
    case 'call':
      return void FUNCTIONS[term.name].compile(term.operands);
    case 'in':
      if (term.operand.kind === 'identifier') return;
      throw new SelectorError(`IN needs a property or header on its left.${hintAbout(term.operand)}`, term.operand);
    default:
  }
}

export function checkCondition(expression: Expression): void {
  if (expression.kind === 'identifier' || isCondition(expression)) return;
  throw new SelectorError("This is a value, but a condition is needed here, such as region = 'EU'.", expression);
}

function isCondition(term: Term): boolean {
  switch (term.kind) {
    case 'literal':
      return term.value.type === 'boolean' || term.value.type === 'null';
    case 'call':
      return FUNCTIONS[term.name].isCondition;
    case 'identifier':
    case 'arithmetic':
    case 'negate':
      return false;
    default:
      return true;
  }
}

function checkOrdered(operand: Expression): void {
  if (isCondition(operand) || (operand.kind === 'literal' && operand.value.type === 'string')) {
    throw new SelectorError(`Only numbers can be compared with <, > or BETWEEN.${hintAbout(operand)}`, operand);
  }
}

function checkEquality(left: Expression, right: Expression): void {
  for (const operand of [left, right]) {
    if (operand.kind === 'literal' && operand.value.type === 'null') {
      throw new SelectorError('NULL cannot be compared. Write IS NULL or IS NOT NULL.', operand);
    }
  }
  if (left.kind === 'literal' && right.kind === 'literal' && isCondition(left) && !isCondition(right)) {
    throw new SelectorError('TRUE and FALSE cannot be compared with a number or a string.', right);
  }
}

function hintAbout(operand: Expression): string {
  return operand.kind === 'not' ? ' NOT applies only to what directly follows it: write NOT (...).' : '';
}
