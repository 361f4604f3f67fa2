import { capitalized } from '../../jms/wording';
import {
  addAssignment,
  addCall,
  addClass,
  addVariable,
  type Call,
  dottedName,
  type Expression,
  innerScope,
  type Lambda,
  nameOf,
  type Scope,
  simpleName,
  type Span,
  type TypeName,
  type Variable,
} from './facts';
import { type Token, Tokens } from './kotlin-tokens';

/** Reads one declaration or expression. Blocks hold both, so the reader of declarations passes itself in. */
export type ReadStatement = (tokens: Tokens, scope: Scope) => Expression | undefined;

const OPERATORS = ['+', '-', '*', '/', '%', '&&', '||', '==', '!=', '===', '!==', '<', '>', '..', '..<', '?:'];
/** These may also start a line. */
const LEADING_OPERATORS = ['&&', '||', '?:'];
const NOT_INFIX = ['else', 'catch', 'finally', 'while', 'by', 'get', 'set', 'where', 'val', 'var', 'fun', 'private'];
/** The standard functions whose block gets the receiver as `this`, and as `it`. */
const WITH_THIS = ['apply', 'run', 'with'];
const WITH_IT = ['also', 'let', 'use'];

/** Reads Kotlin's expressions. It never fails: what it does not know becomes `other`. */
export class ExpressionReader {
  constructor(
    private readonly tokens: Tokens,
    private readonly readStatement: ReadStatement,
  ) {}

  /** `withLambda` is false where a brace that follows opens a class's body. */
  read(scope: Scope, withLambda = true): Expression {
    const { tokens } = this;
    let left = this.readOperand(scope, withLambda);
    for (;;) {
      const operator = tokens.peek();
      const { text } = operator;
      if (operator.startsLine && !LEADING_OPERATORS.includes(text)) return left;
      const { from } = left;
      if (tokens.take('=', '+=', '-=', '*=', '/=', '%=')) {
        const value = text === '=' ? this.read(scope) : (this.read(scope), this.other(scope, from));
        return this.assign(left, value);
      }
      if (
        tokens.take('is') ||
        (text === '!' && tokens.peek(1).text === 'is' && tokens.take('!') && tokens.take('is'))
      ) {
        readType(tokens);
        left = this.other(scope, from);
        continue;
      }
      if (!OPERATORS.includes(text) && (operator.kind !== 'word' || NOT_INFIX.includes(text))) return left;
      tokens.next();
      if (text === '<' || text === '>') tokens.take('=');
      const both = [left, this.readOperand(scope, withLambda)];
      const span = this.span(scope, from);
      if (text === '+') left = { kind: 'concat', parts: both, ...span };
      else left = text === '?:' ? { kind: 'choice', options: both, ...span } : { kind: 'other', ...span };
    }
  }

  /** Reads statements up to the closing brace, and returns the value of the last. */
  readBlock(scope: Scope): Expression | undefined {
    const { tokens } = this;
    let last: Expression | undefined;
    while (!tokens.atEnd && !tokens.take('}')) {
      const before = tokens.index;
      if (!tokens.take(';')) last = this.readStatement(tokens, scope);
      if (tokens.index === before) tokens.next();
    }
    return last;
  }

  /** Reads after the opening bracket. */
  readArguments(scope: Scope, closing = ')'): Pick<Call, 'args' | 'argNames'> {
    const { tokens } = this;
    const args: Expression[] = [];
    const argNames: (string | undefined)[] = [];
    // A declaration or a closing brace ends a list whose own bracket is not typed yet.
    while (!tokens.atEnd && !tokens.take(closing) && !tokens.is('}', 'val', 'var') && !this.startsFunction()) {
      const before = tokens.index;
      const name = tokens.peek(1).text === '=' ? tokens.next().text : undefined;
      if (name !== undefined) tokens.next();
      const arg = this.read(scope);
      if (tokens.index === before) tokens.next();
      else {
        argNames.push(name);
        args.push(arg);
      }
      tokens.take(',');
    }
    return { args, argNames };
  }

  private startsFunction(): boolean {
    return this.tokens.is('fun') && this.tokens.peek(1).kind === 'word';
  }

  private span(scope: Scope, from: number): Span {
    return { scope, from, to: Math.max(from, this.tokens.lastEnd) };
  }

  private other(scope: Scope, from: number): Expression {
    return { kind: 'other', ...this.span(scope, from) };
  }

  /** Setting a property is also a call of its setter, which is how Java's classes see it. */
  private assign(left: Expression, value: Expression): Expression {
    const span = this.span(left.scope, left.from);
    if (left.kind === 'name') {
      addAssignment(left, value);
      const name = `set${capitalized(left.name.replace(/^is(?=[A-Z])/, ''))}`;
      addCall({ name, target: left.target, args: [value], nameAt: left.to - left.name.length, ...span });
    }
    return { kind: 'other', ...span };
  }

  private readOperand(scope: Scope, withLambda: boolean): Expression {
    const { tokens } = this;
    const { from } = tokens.peek();
    if (tokens.take('!', '-', '+', '*', '++', '--', '!!', '::')) {
      this.readOperand(scope, withLambda);
      return this.other(scope, from);
    }
    let value = this.readPrimary(scope);
    for (;;) {
      if (tokens.take('.', '?.')) {
        if (tokens.peek().kind !== 'word') return this.other(scope, from);
        value = { kind: 'name', name: tokens.next().text, target: value, ...this.span(scope, from) };
      } else if (tokens.continuesWith('::')) {
        tokens.next();
        const type = tokens.next().text === 'class' ? dottedName(value) : undefined;
        if (tokens.peek(1).text === 'java' && tokens.take('.')) tokens.next();
        value = type ? { kind: 'class', type, ...this.span(scope, from) } : this.other(scope, from);
      } else if (tokens.take('as')) {
        tokens.take('?');
        value = { kind: 'cast', type: readType(tokens), value, ...this.span(scope, from) };
      } else if (tokens.continuesWith('[')) {
        tokens.next();
        this.readArguments(scope, ']');
        value = this.other(scope, from);
      } else if (tokens.continuesWith('++') || tokens.continuesWith('--')) {
        tokens.next();
        value = this.assign(value, this.other(scope, from));
      } else if (tokens.continuesWith('!!')) {
        tokens.next();
      } else {
        if (value.kind === 'name') skipTypeArguments(tokens);
        if (!tokens.continuesWith('(') && !(withLambda && tokens.continuesWith('{'))) return value;
        value = this.readCall(value, withLambda);
      }
    }
  }

  private readCall(callee: Expression, withLambda: boolean): Expression {
    const { tokens } = this;
    const { scope, from } = callee;
    const { name, target } = callee.kind === 'name' ? callee : { name: '', target: undefined };
    const { args, argNames } = tokens.take('(') ? this.readArguments(scope) : { args: [], argNames: [] };
    if (withLambda && tokens.continuesWith('{')) {
      const subject = name === 'with' ? args[0] : target;
      if (subject && (WITH_THIS.includes(name) || WITH_IT.includes(name))) return this.readScopeFunction(name, subject);
      if (name === 'lazy' && tokens.take('{')) return this.readBlock(innerScope(scope)) ?? this.other(scope, from);
      const list = name === 'forEach' ? target : undefined;
      args.push(this.readLambda(scope, list && { kind: 'item', list, ...this.span(scope, from) }).lambda);
    }
    const span = this.span(scope, from);
    if (name === 'arrayOf') return { kind: 'list', items: args, ...span };
    const nameAt = callee.to - name.length;
    if (!/^[A-Z]/.test(name)) return addCall({ name, target, args, argNames, nameAt, ...span });
    return addCall({ name: dottedName(callee) ?? name, isNew: true, args, argNames, nameAt, ...span });
  }

  private readScopeFunction(name: string, subject: Expression): Expression {
    const { scope, from } = subject;
    const { last, first } = this.readLambda(scope, subject, WITH_THIS.includes(name));
    if (name !== 'apply' && name !== 'also') return last ?? this.other(scope, from);
    // The result is the variable, so that what the block has set on it is found.
    return { ...nameOf(first), from, to: this.tokens.lastEnd };
  }

  /** `subject` is the value of the first parameter, if that is known. */
  private readLambda(
    around: Scope,
    subject?: Expression,
    asReceiver = false,
  ): { lambda: Lambda; first: Variable; last?: Expression } {
    const { tokens } = this;
    const { from } = tokens.next();
    const scope = innerScope(around);
    const declared = readLambdaParameters(tokens);
    const lambda: Lambda = { kind: 'lambda', bodyAt: tokens.peek().from, scope: around, from, to: from };
    const parameters = (declared.length > 0 ? declared : [{ name: asReceiver ? '<this>' : 'it' }]).map((each, index) =>
      addVariable(scope, { ...each, kind: 'local', annotations: [], from: -1, lambda: { expression: lambda, index } }),
    );
    const first = parameters[0]!;
    first.initializer = subject;
    if (asReceiver) scope.receiver = first;
    const last = this.readBlock(scope);
    lambda.to = tokens.lastEnd;
    return { lambda, first, last };
  }

  private readPrimary(scope: Scope): Expression {
    const { tokens } = this;
    const token = tokens.peek();
    const { kind, text, from } = token;
    if (text === '{') return this.readLambda(scope).lambda;
    if (kind === 'end' || (kind === 'symbol' && text !== '(' && text !== '[')) return this.other(scope, from);
    tokens.next();
    if (kind === 'string') return this.readString(token, scope);
    if (kind === 'literal' || ['true', 'false', 'null'].includes(text))
      return { kind: 'literal', value: text.replace(/^'/, ''), ...this.span(scope, from) };
    // A label, as in return@forEach or this@Outer.
    if (tokens.is('@') && tokens.peek().from === token.to && tokens.take('@')) {
      if (!['return', 'this', 'super', 'break', 'continue'].includes(text)) return this.readPrimary(scope);
      tokens.next();
    }
    switch (text) {
      case '(':
        return this.readArguments(scope).args[0] ?? this.other(scope, from);
      case '[':
        return { kind: 'list', items: this.readArguments(scope, ']').args, ...this.span(scope, from) };
      case 'if':
      case 'when':
      case 'try':
        return { kind: 'choice', options: this.readBranches(text, scope), ...this.span(scope, from) };
      case 'for':
      case 'while':
      case 'do':
        this.readLoop(text, innerScope(scope));
        return this.other(scope, from);
      case 'return':
      case 'throw': {
        const isPlainReturn = text === 'return' && tokens.lastEnd === token.to;
        const value = tokens.peek().startsLine || tokens.is('}', 'else') ? undefined : this.read(scope);
        if (value && isPlainReturn) scope.method?.returns.push(value);
        return { kind: 'choice', options: [], ...this.span(scope, from) };
      }
      case 'object': {
        const body = addClass(scope, '', []);
        if (tokens.take(':')) this.readSupertypes(body.scope);
        if (tokens.take('{')) this.readBlock(body.scope);
        const name = body.supertypes[0]?.name ?? 'Any';
        return addCall({ name, isNew: true, args: [], body, nameAt: from, ...this.span(scope, from) });
      }
      default:
        return { kind: 'name', name: text, ...this.span(scope, from) };
    }
  }

  /** Adds them to the scope's class. */
  readSupertypes(scope: Scope): void {
    const { tokens } = this;
    do {
      const { from } = tokens.peek();
      const type = readType(tokens);
      scope.owner.supertypes.push(type);
      if (tokens.continuesWith('(') && tokens.take('('))
        addCall({
          name: type.name,
          isNew: true,
          ...this.readArguments(scope),
          nameAt: from,
          ...this.span(scope, from),
        });
      if (tokens.take('by')) this.read(scope, false);
    } while (tokens.take(','));
  }

  private readString({ parts = [], from, to }: Token, scope: Scope): Expression {
    const read = parts.map((part): Expression =>
      typeof part === 'string'
        ? { kind: 'string', value: part, scope, from, to }
        : new ExpressionReader(new Tokens(part), this.readStatement).read(scope),
    );
    return read.length === 1 ? read[0]! : { kind: 'concat', parts: read, scope, from, to };
  }

  private readBody(around: Scope): Expression {
    const { tokens } = this;
    const scope = innerScope(around);
    const { from } = tokens.peek();
    return (tokens.take('{') ? this.readBlock(scope) : this.read(scope)) ?? this.other(scope, from);
  }

  private readBranches(keyword: string, around: Scope): Expression[] {
    const { tokens } = this;
    const scope = innerScope(around);
    if (tokens.take('(')) {
      this.readStatement(tokens, scope);
      this.readArguments(scope);
    }
    if (keyword !== 'when') {
      const options = [this.readBody(scope)];
      if (keyword === 'if' && tokens.take('else')) options.push(this.readBody(scope));
      while (keyword === 'try' && tokens.is('catch', 'finally')) {
        if (tokens.next().text === 'finally') this.readBody(scope);
        else if (tokens.take('(') && this.readArguments(scope)) options.push(this.readBody(scope));
      }
      return options;
    }
    const options: Expression[] = [];
    if (!tokens.take('{')) return options;
    while (!tokens.atEnd && !tokens.take('}')) {
      if (tokens.take('->')) options.push(this.readBody(scope));
      else if (tokens.take('{')) this.readBlock(innerScope(scope));
      else tokens.next();
    }
    return options;
  }

  private readLoop(keyword: string, scope: Scope): void {
    const { tokens } = this;
    if (tokens.take('(')) {
      const { text: name, from } = tokens.peek();
      const hasVariable = keyword === 'for' && tokens.peek(1).text === 'in' && tokens.take(name) && tokens.take('in');
      const [list] = this.readArguments(scope).args;
      if (hasVariable && list) {
        const initializer: Expression = { kind: 'item', list, ...this.span(scope, from) };
        addVariable(scope, { name, kind: 'local', annotations: [], initializer, from });
      }
    }
    if (!tokens.is('}') && (tokens.is('{') || !tokens.peek().startsLine)) this.readBody(scope);
  }
}

/** Reads `a, b: Type ->` if it is there. */
function readLambdaParameters(tokens: Tokens): { name: string; type?: TypeName }[] {
  const start = tokens.index;
  const parameters: { name: string; type?: TypeName }[] = [];
  do {
    tokens.take('(');
    if (tokens.peek().kind !== 'word') break;
    parameters.push({ name: tokens.next().text, type: tokens.take(':') ? readType(tokens) : undefined });
    tokens.take(')');
  } while (tokens.take(','));
  if (tokens.take('->')) return parameters;
  tokens.index = start;
  return [];
}

/** Passes `<…>` if a call follows it. Otherwise the `<` compares. */
function skipTypeArguments(tokens: Tokens): void {
  const start = tokens.index;
  if (!tokens.continuesWith('<')) return;
  if (!readTypeArguments(tokens) || !tokens.is('(', '{', '::')) tokens.index = start;
}

function readTypeArguments(tokens: Tokens): TypeName[] | undefined {
  if (!tokens.take('<')) return undefined;
  const args: TypeName[] = [];
  do {
    tokens.take('in', 'out', 'reified');
    args.push(tokens.take('*') ? { name: 'Any', args: [] } : readType(tokens));
    if (tokens.take(':')) readType(tokens);
  } while (tokens.take(','));
  return tokens.take('>') ? args : undefined;
}

export function readType(tokens: Tokens): TypeName {
  tokens.take('suspend');
  let name = '';
  let args: TypeName[] = [];
  do {
    if (tokens.take('(')) {
      for (let depth = 1; depth > 0 && !tokens.atEnd && !tokens.is('{', '}'); tokens.next())
        depth += tokens.is('(') ? 1 : tokens.is(')') ? -1 : 0;
      if (tokens.take('->')) readType(tokens);
      name = 'Function';
    } else if (tokens.peek().kind === 'word') {
      name += (name && '.') + tokens.next().text;
      args = readTypeArguments(tokens) ?? [];
    }
  } while (tokens.take('.', '?.'));
  tokens.take('?');
  return simpleName(name) === 'ByteArray' ? { name: 'Array', args: [{ name: 'byte', args: [] }] } : { name, args };
}
