import type { Message } from '../message';
import { boolean, type TypedValue } from '../values';
import { type Budget, spend, stepsToCopy } from './budget';
import type { ComparisonOperator, Expression } from './expression';
import { FUNCTIONS } from './functions';
import { HEADERS } from './headers';
import { compileLike } from './like';
import { calculate, compare, isNumber, negate } from './operators';
import type { Properties } from './properties';

/** The state of evaluating one selector on one message. */
export interface Scope extends Budget {
  /** Without a message, the values are those of a row in `columns`. */
  readonly message: Message | undefined;
  columns: ReadonlyMap<string, Column> | undefined;
  row: number;
  readonly convertStrings: boolean;
  readonly properties: Properties | undefined;
}

/** A header's or a property's value for each of several messages. Undefined where only the message itself can tell. */
export type Column = (TypedValue | undefined)[];

const NOT_IN_COLUMN = new Error('The value must be read from the message.');

/** SQL's three-valued logic; null is unknown. */
type Truth = boolean | null;
type Compiled<T> = (scope: Scope) => T;

const NULL: TypedValue = { type: 'null' };

/** At the top level of a selector, unknown has the same effect as false, so AND stops at either. */
export function compileTest(expression: Expression): Compiled<boolean> {
  if (expression.kind === 'and' || expression.kind === 'or') {
    const tests = expression.operands.map(compileTest);
    const decisive = expression.kind === 'or';
    return (scope) => {
      for (const test of tests) if (test(scope) === decisive) return decisive;
      return !decisive;
    };
  }
  const condition = expression.kind === 'between' ? between(expression, true) : compileCondition(expression);
  return (scope) => condition(scope) === true;
}

function compileCondition(expression: Expression): Compiled<Truth> {
  switch (expression.kind) {
    case 'and':
    case 'or':
      return chain(expression.kind, expression.operands.map(compileCondition));
    case 'not':
      return not(compileCondition(expression.operand));
    case 'comparison':
      return comparison(expression.operator, compileValue(expression.left), compileValue(expression.right));
    case 'between':
      return between(expression, false);
    case 'isNull': {
      const operand = compileValue(expression.operand);
      return (scope) => (operand(scope).type === 'null') !== expression.negated;
    }
    case 'in': {
      const operand = compileValue(expression.operand);
      const values = new Set(expression.values);
      return (scope) => {
        const typed = operand(scope);
        return typed.type === 'string' ? values.has(typed.value) !== expression.negated : null;
      };
    }
    case 'like': {
      const operand = compileValue(expression.operand);
      const like = compileLike(expression.pattern, expression.escape);
      return (scope) => {
        const typed = operand(scope);
        return typed.type === 'null'
          ? null
          : (typed.type === 'string' && like(typed.value, scope)) !== expression.negated;
      };
    }
    default: {
      const value = compileValue(expression);
      return (scope) => {
        const typed = value(scope);
        return typed.type === 'null' ? null : typed.value === true;
      };
    }
  }
}

function compileValue(expression: Expression): Compiled<TypedValue> {
  switch (expression.kind) {
    case 'literal':
      return () => expression.value;
    case 'identifier':
      return identifier(expression.name);
    case 'negate': {
      const operand = compileValue(expression.operand);
      return (scope) => {
        const typed = operand(scope);
        return isNumber(typed) ? negate(typed) : NULL;
      };
    }
    case 'arithmetic': {
      const [left, right] = [compileValue(expression.left), compileValue(expression.right)];
      return (scope) => {
        const a = left(scope);
        const b = a.type === 'null' ? a : right(scope);
        return b.type === 'null' ? b : calculate(expression.operator, a, b, scope);
      };
    }
    case 'call': {
      const operands = expression.operands.map(compileValue);
      const call = FUNCTIONS[expression.name].compile(expression.operands);
      return (scope) =>
        call(
          operands.map((operand) => operand(scope)),
          scope,
        );
    }
    default: {
      const condition = compileCondition(expression);
      return (scope) => {
        const truth = condition(scope);
        return truth === null ? NULL : boolean(truth);
      };
    }
  }
}

/** The two comparisons that BETWEEN stands for. Its operand is evaluated once, or nesting would double the work. */
function between(expression: Expression & { kind: 'between' }, stopsAtUnknown: boolean): Compiled<Truth> {
  const { negated } = expression;
  const operand = compileValue(expression.operand);
  let value = NULL;
  const low = comparison(negated ? '<' : '>=', () => value, compileValue(expression.low));
  const high = comparison(negated ? '>' : '<=', () => value, compileValue(expression.high));
  const both = chain(negated ? 'or' : 'and', [low, high]);
  return (scope) => {
    value = operand(scope);
    return stopsAtUnknown && !negated ? low(scope) && high(scope) : both(scope);
  };
}

function identifier(name: string): Compiled<TypedValue> {
  const ofMessage = readerOf(name);
  // Most rows follow one another in the same columns, so the name is not looked up for each.
  let columns: Scope['columns'];
  let column: Column = [];
  return (scope) => {
    if (scope.message) return ofMessage(scope);
    if (scope.columns !== columns) column = (columns = scope.columns)!.get(name)!;
    const value = column[scope.row];
    if (!value) throw NOT_IN_COLUMN;
    return value;
  };
}

/** Reads a header or a property of the scope's message. */
export function readerOf(name: string): Compiled<TypedValue> {
  const property: Compiled<TypedValue> = (scope) => scope.properties!.get(name, scope) ?? NULL;
  const header = HEADERS.get(name);
  if (!header) return property;
  if (name === 'JMSXUserID')
    return (scope) => (scope.message!.userId === null ? property(scope) : header(scope.message!));
  return (scope) => {
    const value = header(scope.message!);
    // An id or a destination is formatted anew each time, and hashed if it is looked for in a list.
    if (value.type === 'string') spend(scope, 4 * stepsToCopy(value.value.length));
    return value;
  };
}

function chain(kind: 'and' | 'or', conditions: Compiled<Truth>[]): Compiled<Truth> {
  const decisive = kind === 'or';
  return (scope) => {
    let result: Truth = !decisive;
    for (const condition of conditions) {
      const truth = condition(scope);
      if (truth === decisive) return decisive;
      if (truth === null) result = null;
    }
    return result;
  };
}

function not(condition: Compiled<Truth>): Compiled<Truth> {
  return (scope) => {
    const truth = condition(scope);
    return truth === null ? null : !truth;
  };
}

const ORDERS = {
  '<': (order: number) => order < 0,
  '<=': (order: number) => order <= 0,
  '>': (order: number) => order > 0,
  '>=': (order: number) => order >= 0,
};

function comparison(
  operator: ComparisonOperator,
  left: Compiled<TypedValue>,
  right: Compiled<TypedValue>,
): Compiled<Truth> {
  if (operator === '<>') return not(comparison('=', left, right));
  if (operator === '=') {
    return (scope) => {
      const a = left(scope);
      const b = right(scope);
      // In ActiveMQ two missing values are equal, and only a missing left side makes the answer unknown.
      if (a.type === 'null') return b.type === 'null' ? true : null;
      return compare(a, b, scope.convertStrings, scope) === 0;
    };
  }
  const holds = ORDERS[operator];
  return (scope) => {
    const a = left(scope);
    const b = a.type === 'null' ? a : right(scope);
    if (b.type === 'null') return null;
    const order = compare(a, b, scope.convertStrings, scope);
    return order !== undefined && holds(order);
  };
}
