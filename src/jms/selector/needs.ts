import { childrenOf, type Expression } from './expression';

// What a selector needs of a message, read from its syntax tree.

export function namesIn(expression: Expression): string[] {
  const names = new Set<string>();
  const open = [expression];
  for (let next = open.pop(); next; next = open.pop()) {
    if (next.kind === 'identifier') names.add(next.name);
    for (const child of childrenOf(next)) open.push(child);
  }
  return [...names];
}

/** The correlation ids of which a message must have one to match, or undefined if it need not. */
export function correlationIdsOf(expression: Expression): string[] | undefined {
  switch (expression.kind) {
    case 'and':
      return expression.operands.map(correlationIdsOf).find((ids) => ids !== undefined);
    case 'or': {
      const each = expression.operands.map(correlationIdsOf);
      return each.every((ids) => ids !== undefined) ? each.flat() : undefined;
    }
    case 'in':
      return !expression.negated && isCorrelationId(expression.operand) ? expression.values : undefined;
    case 'comparison': {
      const { operator, left, right } = expression;
      const other = isCorrelationId(left) ? right : isCorrelationId(right) ? left : undefined;
      if (operator !== '=' || other?.kind !== 'literal') return undefined;
      return other.value.type === 'string' ? [other.value.value] : undefined;
    }
    default:
      return undefined;
  }
}

function isCorrelationId(expression: Expression): boolean {
  return expression.kind === 'identifier' && expression.name === 'JMSCorrelationID';
}
