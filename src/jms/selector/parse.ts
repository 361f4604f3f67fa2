import { limits } from '../limits';
import type { TypedValue } from '../values';
import { checkCondition, checkOperands } from './checks';
import {
  type ArithmeticOperator,
  childrenOf,
  type ComparisonOperator,
  type Expression,
  type FunctionName,
  SelectorError,
  type Span,
  type Term,
} from './expression';
import { FUNCTIONS, regexOf } from './functions';
import { readToken, type Token } from './tokens';

// Webview pages import this file, so nothing that it imports may depend on Node.js.

export { type Expression, SelectorError };

/** ActiveMQ puts this before a STOMP client's selector, because all of STOMP's headers are strings. */
export const CONVERT_STRINGS_PREFIX = 'convert_string_expressions:';

/** The limit on operators applied to one another's results, as in `a + b + c`. Chains of AND and OR do not count. */
const MAX_HEIGHT = 1000;
/**
 * The limit on all of a selector's regular expressions together, in characters and in parts. It bounds the time to
 * compile them.
 */
const MAX_REGEX_SIZE = 20_000;

/** Undefined for a blank text, which selects everything. Throws `SelectorError`. */
export function parseSelector(text: string): Expression | undefined {
  if (text.length > limits.stringBytes) {
    const span = { position: limits.stringBytes, length: text.length - limits.stringBytes };
    throw new SelectorError(`The selector has ${text.length} characters; the limit is ${limits.stringBytes}.`, span);
  }
  if (text.trim() === '') return undefined;
  const prefix = /^(convert_string_expressions:)?((?:no_)?hyphenated_props:)?/.exec(text)!;
  const start = prefix[1]?.length ?? 0;
  if (prefix[2]) {
    const span = { position: start, length: prefix[2].length };
    throw new SelectorError(`The prefix ${prefix[2]} belongs to Artemis; ActiveMQ Classic does not have it.`, span);
  }
  return new Parser(text, start).selector();
}

/** One method for each level of precedence, loosest first. */
class Parser {
  private readonly text: string;
  private token: Token;
  /** Where the last token taken ends. */
  private end = 0;
  private nesting = 0;
  private readonly regexSize = { characters: 0, parts: 0 };
  private readonly lastLineEnd: number;
  private readonly heights = new Map<Expression, number>();

  constructor(text: string, start: number) {
    this.text = text;
    this.lastLineEnd = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r'));
    this.token = readToken(text, start, this.lastLineEnd);
  }

  selector(): Expression {
    const expression = this.or();
    if (this.token.kind !== 'end') throw this.expected('AND, OR or an operator');
    checkCondition(expression);
    return expression;
  }

  private or(): Expression {
    const start = this.token;
    const operands = [this.and()];
    while (this.take('OR')) operands.push(this.and());
    return operands.length === 1 ? operands[0]! : this.node(start, { kind: 'or', operands });
  }

  private and(): Expression {
    const start = this.token;
    const operands = [this.equality()];
    while (this.take('AND')) operands.push(this.equality());
    return operands.length === 1 ? operands[0]! : this.node(start, { kind: 'and', operands });
  }

  private equality(): Expression {
    const start = this.token;
    let left = this.comparison();
    for (let operator; (operator = this.take('=', '<>', 'IS'));) {
      if (operator === 'IS') {
        const negated = this.take('NOT') !== undefined;
        this.need('NULL');
        left = this.node(start, { kind: 'isNull', negated, operand: left });
      } else {
        left = this.node(start, { kind: 'comparison', operator, left, right: this.comparison() });
      }
    }
    return left;
  }

  private comparison(): Expression {
    const start = this.token;
    for (let left = this.sum(); ;) {
      const operator = this.take<ComparisonOperator>('<', '<=', '>', '>=');
      const term: Term | undefined = operator
        ? { kind: 'comparison', operator, left, right: this.sum() }
        : this.predicate(left);
      if (!term) return left;
      left = this.node(start, term);
    }
  }

  private predicate(operand: Expression): Term | undefined {
    const negated = this.take('NOT') !== undefined;
    if (this.take('LIKE')) {
      const pattern = this.string().text;
      const escape = this.take('ESCAPE') && this.string();
      if (escape && escape.text.length !== 1) throw new SelectorError('ESCAPE takes exactly one character.', escape);
      return { kind: 'like', negated, operand, pattern, escape: escape?.text };
    }
    if (this.take('BETWEEN')) {
      const low = this.sum();
      this.need('AND');
      return { kind: 'between', negated, operand, low, high: this.sum() };
    }
    if (this.take('IN')) return { kind: 'in', negated, operand, values: this.list(() => this.string().text) };
    if (negated) throw this.expected('LIKE, BETWEEN or IN');
    return undefined;
  }

  private sum(): Expression {
    return this.arithmetic(['+', '-'], () => this.arithmetic(['*', '/', '%'], () => this.unary()));
  }

  private arithmetic(operators: ArithmeticOperator[], operand: () => Expression): Expression {
    const start = this.token;
    let left = operand();
    for (let operator; (operator = this.take(...operators));) {
      left = this.node(start, { kind: 'arithmetic', operator, left, right: operand() });
    }
    return left;
  }

  /** ActiveMQ binds NOT as tightly as a sign, so `NOT a = b` is `(NOT a) = b`. */
  private unary(): Expression {
    const start = this.token;
    const operator = this.take('+', '-', 'NOT');
    if (!operator) return this.primary();
    if (operator === '-' && this.token.kind === 'integer' && /^9223372036854775808l?$/i.test(this.token.text)) {
      // The smallest long has no positive counterpart, so it cannot be parsed first and negated afterwards.
      this.advance();
      return this.node(start, { kind: 'literal', value: { type: 'long', value: -(2n ** 63n) } });
    }
    const operand = this.nested(start, () => this.unary());
    return operator === '+' ? operand : this.node(start, { kind: operator === '-' ? 'negate' : 'not', operand });
  }

  private primary(): Expression {
    const start = this.token;
    if (this.take('(')) {
      const inner = this.nested(start, () => this.or());
      this.need(')');
      return inner;
    }
    if (this.take('XPATH', 'XQUERY')) {
      throw new SelectorError(`${start.text} selectors, which read the body, are not supported.`, start);
    }
    if (start.kind === 'identifier') {
      this.advance();
      return this.node(start, this.at('(') ? this.call(start) : { kind: 'identifier', name: start.text });
    }
    const value = literalOf(start);
    if (!value) throw this.expected('a property name or a value');
    this.advance();
    return this.node(start, { kind: 'literal', value });
  }

  private call(start: Token): Term {
    const name = start.text as FunctionName;
    if (!Object.hasOwn(FUNCTIONS, name)) {
      throw new SelectorError(`There is no function ${name}; there are ${Object.keys(FUNCTIONS).join(', ')}.`, start);
    }
    const operands = this.nested(start, () => this.list(() => this.unary()));
    const { least, most, patternAt } = FUNCTIONS[name];
    if (operands.length < least || operands.length > most) {
      throw new SelectorError(`${name} takes ${least === most ? least : `${least} or ${most}`} arguments.`, start);
    }
    if (patternAt !== undefined) this.countRegex(operands[patternAt]!);
    return { kind: 'call', name, operands };
  }

  private countRegex(pattern: Expression): void {
    const size = this.regexSize;
    if (
      (size.characters += pattern.length) > MAX_REGEX_SIZE ||
      (size.parts += regexOf(pattern).parts) > MAX_REGEX_SIZE
    ) {
      const text = `The selector's regular expressions together have more than ${MAX_REGEX_SIZE} characters or parts.`;
      throw new SelectorError(text, pattern);
    }
  }

  private list<T>(item: () => T): T[] {
    this.need('(');
    const items = [item()];
    while (this.take(',')) items.push(item());
    this.need(')');
    return items;
  }

  private string(): Token {
    if (this.token.kind !== 'string') throw this.expected('a string in single quotes');
    return this.advance();
  }

  private nested<T>(start: Span, parse: () => T): T {
    if (++this.nesting > limits.nesting) {
      throw new SelectorError(`The selector is nested more than ${limits.nesting} deep.`, start);
    }
    const result = parse();
    this.nesting--;
    return result;
  }

  private node({ position }: Span, term: Term): Expression {
    checkOperands(term);
    const expression = Object.assign(term, { position, length: this.end - position });
    const height = childrenOf(term).reduce((most, child) => Math.max(most, this.heights.get(child)! + 1), 0);
    if (height > MAX_HEIGHT) {
      throw new SelectorError(`More than ${MAX_HEIGHT} operators other than AND and OR are chained.`, expression);
    }
    this.heights.set(expression, height);
    return expression;
  }

  private at(symbol: string): boolean {
    return this.token.kind === 'symbol' && this.token.text === symbol;
  }

  private take<T extends string>(...symbols: T[]): T | undefined {
    const found = this.token.kind === 'symbol' ? symbols[symbols.indexOf(this.token.text as T)] : undefined;
    if (found) this.advance();
    return found;
  }

  private need(symbol: string): void {
    if (!this.take(symbol)) throw this.expected(`"${symbol}"`);
  }

  private advance(): Token {
    const taken = this.token;
    this.end = taken.position + taken.length;
    this.token = readToken(this.text, this.end, this.lastLineEnd);
    return taken;
  }

  private expected(what: string): SelectorError {
    const { kind, position, length } = this.token;
    const found =
      kind === 'end' ? 'the selector ends' : `found "${this.text.slice(position, position + Math.min(length, 40))}"`;
    return new SelectorError(`Expected ${what}, but ${found}.`, this.token);
  }
}

function literalOf(token: Token): TypedValue | undefined {
  const { kind, text } = token;
  if (kind === 'string') return { type: 'string', value: text };
  if (kind === 'decimal') return { type: 'double', value: Number(text) };
  if (kind === 'integer') return integerOf(token);
  if (text === 'TRUE' || text === 'FALSE') return { type: 'boolean', value: text === 'TRUE' };
  return text === 'NULL' ? { type: 'null' } : undefined;
}

/** The size decides between int and long; an L after the digits changes nothing. */
function integerOf(token: Token): TypedValue {
  const value = BigInt(token.text.replace(/l$/i, '').replace(/^0(?=\d)/, '0o'));
  if (value < 2n ** 31n) return { type: 'int', value: Number(value) };
  if (value < 2n ** 63n) return { type: 'long', value };
  if (token.text.startsWith('0')) throw new SelectorError('This number is too large for a long.', token);
  return { type: 'double', value: Number(value) };
}
