import { formatValue, parseValue, type TypedValue } from '../values';
import { type Budget, spend, stepsToCopy } from './budget';
import type { ArithmeticOperator } from './expression';

// Java's comparison and arithmetic on typed values.

export type NumberValue = Extract<TypedValue, { value: number | bigint }>;

/** An operator met a type it has no meaning for. As in ActiveMQ, the whole selector then does not match. */
export const WRONG_TYPE = new Error('An operator in the selector does not apply to this type.');

const STEPS_TO_THROW = 1500;
/** The cost of formatting a number. The slowest is a float, whose shortest digits are found by trial. */
const STEPS_TO_FORMAT = 300;

export function isNumber(typed: TypedValue): typed is NumberValue {
  return typed.type !== 'null' && (typeof typed.value === 'number' || typeof typed.value === 'bigint');
}

/** Negative, zero or positive, or undefined if the types cannot be compared. */
export function compare(
  left: TypedValue,
  right: TypedValue,
  convertStrings: boolean,
  budget: Budget,
): number | undefined {
  if (isNumber(left) && isNumber(right)) return compareNumbers(left, right);
  if (left.type === 'null' || right.type === 'null') return undefined;
  if (left.type === right.type) {
    if (left.type === 'string' && right.type === 'string')
      spend(budget, Math.min(left.value.length, right.value.length) >> 2);
    if (left.value === right.value) return 0;
    return typeof left.value === 'object' ? undefined : left.value < right.value ? -1 : 1;
  }
  if (!convertStrings) return undefined;
  const a = left.type === 'string' ? convert(left.value, right, budget) : left;
  const b = right.type === 'string' ? convert(right.value, left, budget) : right;
  return a && b && compare(a, b, false, budget);
}

function compareNumbers(left: NumberValue, right: NumberValue): number {
  if (left.type === 'double' || right.type === 'double')
    return compareDecimals(Number(left.value), Number(right.value));
  if (left.type === 'float' || right.type === 'float')
    return compareDecimals(toFloat(left.value), toFloat(right.value));
  return left.value < right.value ? -1 : left.value > right.value ? 1 : 0;
}

function toFloat(value: number | bigint): number {
  if (typeof value === 'number' || BigInt.asIntN(53, value) === value) return Math.fround(Number(value));
  // Rounding twice, to a double and then to a float, can give the wrong float. A sticky bit records the dropped bits.
  return Math.fround(Number(value & 0xfffn ? (value & ~0xfffn) | 0x800n : value));
}

/** Double.compare: NaN equals itself and is above all else, and -0.0 is below 0.0. */
function compareDecimals(a: number, b: number): number {
  if (Object.is(a, b)) return 0;
  return a < b || Number.isNaN(b) || (a === b && Object.is(a, -0)) ? -1 : 1;
}

/** Reads the text as the other operand's type, as Integer.valueOf and its kin do. */
function convert(text: string, other: TypedValue, budget: Budget): TypedValue | undefined {
  spend(budget, 2 * text.length);
  if (other.type === 'boolean') return { type: 'boolean', value: text.toLowerCase() === 'true' };
  if (!isNumber(other)) return undefined;
  if (other.type === 'float' || other.type === 'double') {
    const found = /^[+-]?(?:NaN|Infinity|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?([fFdD])?)$/.exec(text.trim());
    return found ? { type: other.type, value: Number(found[1] ? found[0].slice(0, -1) : found[0]) } : undefined;
  }
  try {
    return /^[+-]?\d+$/.test(text) ? parseValue(other.type, text) : undefined;
  } catch {
    spend(budget, STEPS_TO_THROW);
    return undefined;
  }
}

export function calculate(
  operator: ArithmeticOperator,
  left: TypedValue,
  right: TypedValue,
  budget: Budget,
): TypedValue {
  if (operator === '+' && left.type === 'string') {
    const value = left.value + javaString(right, budget);
    spend(budget, 2 * stepsToCopy(value.length));
    return { type: 'string', value };
  }
  if (!isNumber(left) || !isNumber(right)) throw WRONG_TYPE;
  const [a, b] = [Number(left.value), Number(right.value)];
  // Unlike Java, ActiveMQ divides whole numbers as doubles.
  if (operator === '/') return { type: 'double', value: a / b };
  if (operator === '%') return { type: 'double', value: a % b };
  if (isDecimal(left) || isDecimal(right)) {
    return { type: 'double', value: operator === '+' ? a + b : operator === '-' ? a - b : a * b };
  }
  if (left.type === 'long' || right.type === 'long') {
    const [x, y] = [BigInt(left.value), BigInt(right.value)];
    return { type: 'long', value: BigInt.asIntN(64, operator === '+' ? x + y : operator === '-' ? x - y : x * y) };
  }
  return { type: 'int', value: operator === '+' ? (a + b) | 0 : operator === '-' ? (a - b) | 0 : Math.imul(a, b) };
}

export function negate(typed: NumberValue): TypedValue {
  if (typed.type === 'long') return { type: 'long', value: BigInt.asIntN(64, -typed.value) };
  return isDecimal(typed) ? { type: typed.type, value: -typed.value } : { type: 'int', value: -typed.value | 0 };
}

const isDecimal = ({ type }: TypedValue): boolean => type === 'float' || type === 'double';

/** The value as Java's toString gives it: 1.0, 1.0E7. */
export function javaString(typed: TypedValue, budget: Budget): string {
  if (typed.type === 'string') return typed.value;
  spendOnFormatting(typed, budget);
  const text = formatValue(typed);
  const value = isDecimal(typed) ? Number(text) : NaN;
  if (!Number.isFinite(value)) return text;
  const size = Math.abs(value);
  if (size === 0 || (size >= 1e-3 && size < 1e7)) return text.includes('.') ? text : `${text}.0`;
  const [digits = '', exponent] = value.toExponential().split('e');
  return `${digits}${digits.includes('.') ? '' : '.0'}E${Number(exponent)}`;
}

function spendOnFormatting(typed: TypedValue, budget: Budget): void {
  spend(budget, STEPS_TO_FORMAT + (typed.type === 'string' || typed.type === 'bytes' ? typed.value.length : 0));
  if (typed.type === 'list') for (const item of typed.value) spendOnFormatting(item, budget);
  if (typed.type !== 'map') return;
  for (const [name, item] of typed.value) {
    spend(budget, name.length);
    spendOnFormatting(item, budget);
  }
}
