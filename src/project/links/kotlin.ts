import {
  addAssignment,
  addCall,
  addClass,
  addMethod,
  addVariable,
  type Annotation,
  type Call,
  type ClassFacts,
  CONSTRUCTOR,
  emptyFacts,
  type Expression,
  type FileFacts,
  innerScope,
  type Method,
  nameOf,
  type Scope,
  simpleName,
} from './facts';
import { ExpressionReader, readType } from './kotlin-expressions';
import { tokenize, Tokens } from './kotlin-tokens';

// Kotlin's declarations. The grammars that exist are too large to ship, so this reads just what the facts need.

const MODIFIERS = new Set(
  `public private protected internal open abstract final override lateinit const data sealed enum annotation inner
   companion suspend inline value operator infix tailrec external vararg noinline crossinline actual expect`.split(
    /\s+/,
  ),
);

export function readKotlin(file: string, text: string): FileFacts {
  const facts = emptyFacts(file, text);
  const tokens = new Tokens(tokenize(text));
  while (!tokens.atEnd) readerOf(tokens).readBlock(facts.top.scope);
  return facts;
}

const readerOf = (tokens: Tokens): ExpressionReader => new ExpressionReader(tokens, readStatement);

function readStatement(tokens: Tokens, scope: Scope): Expression | undefined {
  const { annotations, modifiers } = readModifiers(tokens, scope);
  const isInClass = scope === scope.owner.scope;
  if (isInClass && tokens.is('package', 'import')) readImport(tokens, scope.facts);
  else if (tokens.is('class', 'interface') || (tokens.is('object') && (isInClass || tokens.peek(1).kind === 'word')))
    readClass(tokens, scope, annotations, modifiers);
  else if (tokens.is('fun') && tokens.peek(1).text === 'interface') tokens.next();
  else if (tokens.is('fun') || (isInClass && tokens.is('constructor'))) readFunction(tokens, scope, annotations);
  else if (tokens.take('val', 'var')) readProperty(tokens, scope, annotations, modifiers);
  else if (isInClass && tokens.take('init') && tokens.take('{')) {
    const constructor = scope.owner.methods.find(({ name }) => name === CONSTRUCTOR);
    readerOf(tokens).readBlock(innerScope(constructor?.parameters[0]?.scope ?? scope));
  } else return readerOf(tokens).read(scope);
  return undefined;
}

function readImport(tokens: Tokens, facts: FileFacts): void {
  const keyword = tokens.next().text;
  const path = readType(tokens).name;
  if (keyword === 'package') facts.packageName = path;
  else if (tokens.take('*')) facts.wildcardImports.push(path);
  else facts.imports.set(tokens.take('as') ? tokens.next().text : simpleName(path), path);
}

function readModifiers(tokens: Tokens, scope: Scope): { annotations: Annotation[]; modifiers: string[] } {
  const annotations: Annotation[] = [];
  const modifiers: string[] = [];
  for (;;) {
    const { from, text } = tokens.peek();
    const after = tokens.peek(1);
    if (MODIFIERS.has(text) && (after.kind === 'word' || after.text === '@') && !after.startsLine) {
      modifiers.push(tokens.next().text);
    } else if (tokens.take('@')) {
      // A target, as in @field:Value.
      if (tokens.peek(1).text === ':') tokens.index += 2;
      const type = readType(tokens).name;
      const hasArguments = tokens.continuesWith('(') && tokens.take('(');
      const list = hasArguments ? readerOf(tokens).readArguments(scope) : { args: [] };
      annotations.push(annotationOf({ name: type, ...list, scope, from, to: tokens.lastEnd }));
    } else return { annotations, modifiers };
  }
}

/** An annotation inside another is written as a constructor's call. */
function annotationOf(call: Pick<Call, 'name' | 'args' | 'argNames' | 'scope' | 'from' | 'to'>): Annotation {
  const { name: type, scope, from, to } = call;
  const nested = (value: Expression): Expression => {
    if (value.kind === 'list') return { ...value, items: value.items.map(nested) };
    return value.kind === 'call' && value.isNew
      ? { ...value, kind: 'annotation', annotation: annotationOf(value) }
      : value;
  };
  const args = new Map<string, Expression>();
  const unnamed: Expression[] = [];
  for (const [index, value] of call.args.map(nested).entries()) {
    const name = call.argNames?.[index];
    if (name) args.set(name, value);
    else unnamed.push(value);
  }
  if (unnamed[0]) args.set('value', unnamed[1] ? { kind: 'list', items: unnamed, scope, from, to } : unnamed[0]);
  return { name: simpleName(scope.facts.imports.get(type) ?? type), type, args, scope, from, to };
}

function readClass(tokens: Tokens, around: Scope, annotations: Annotation[], modifiers: string[]): void {
  const reader = readerOf(tokens);
  tokens.next();
  const { name } = readType(tokens);
  if (modifiers.includes('companion')) return readCompanion(tokens, around);
  const owner = addClass(around, name, annotations);
  owner.isEnum = modifiers.includes('enum');
  const start = tokens.index;
  const ofConstructor = readModifiers(tokens, around).annotations;
  if (!tokens.take('constructor')) tokens.index = start;
  if (tokens.take('(')) readParameters(tokens, addMethod(owner.scope, CONSTRUCTOR, ofConstructor));
  if (tokens.take(':')) reader.readSupertypes(owner.methods[0]?.parameters[0]?.scope ?? owner.scope);
  if (!tokens.take('{')) return;
  if (owner.isEnum) readEnumConstants(tokens, owner);
  reader.readBlock(owner.scope);
}

/** A companion's members are used as the static members of its class. */
function readCompanion(tokens: Tokens, scope: Scope): void {
  const reader = readerOf(tokens);
  if (tokens.take(':')) reader.readSupertypes(addClass(scope, '', []).scope);
  const before = scope.variables.length;
  if (tokens.take('{')) reader.readBlock(scope);
  for (const variable of scope.variables.slice(before)) variable.isStatic = true;
}

function readEnumConstants(tokens: Tokens, { name: typeName, scope }: ClassFacts): void {
  const reader = readerOf(tokens);
  do {
    const { annotations } = readModifiers(tokens, scope);
    if (tokens.peek().kind !== 'word') return;
    const { text: name, from } = tokens.next();
    const list = tokens.take('(') ? reader.readArguments(scope) : { args: [] };
    const initializer = addCall({
      name: typeName,
      isNew: true,
      ...list,
      scope,
      from,
      to: tokens.lastEnd,
      nameAt: from,
    });
    addVariable(scope, {
      name,
      kind: 'enum constant',
      type: { name: typeName, args: [] },
      annotations,
      initializer,
      from,
    });
    if (tokens.take('{')) reader.readBlock((initializer.body = addClass(scope, '', [])).scope);
  } while (tokens.take(','));
}

/** Reads after the opening bracket. A parameter with `val` or `var` is a property too. */
function readParameters(tokens: Tokens, scope: Scope & { method: Method }): void {
  do {
    const { annotations } = readModifiers(tokens, scope.owner.scope);
    const isProperty = tokens.take('val', 'var');
    if (tokens.peek().kind !== 'word' || tokens.peek(1).text !== ':') break;
    const { text: name, from } = tokens.next();
    tokens.next();
    const type = readType(tokens);
    const initializer = tokens.take('=') ? readerOf(tokens).read(scope) : undefined;
    const parameter = addVariable(scope, { name, kind: 'parameter', type, annotations, initializer, from });
    scope.method.parameters.push(parameter);
    if (!isProperty) continue;
    const field = addVariable(scope.owner.scope, { name, kind: 'field', type, annotations, from });
    addAssignment(nameOf(field), nameOf(parameter));
  } while (tokens.take(','));
  tokens.take(')');
}

function readFunction(tokens: Tokens, around: Scope, annotations: Annotation[]): void {
  const reader = readerOf(tokens);
  const isConstructor = tokens.next().text === 'constructor';
  if (tokens.take('<'))
    while (!tokens.atEnd && !tokens.is('{') && !(tokens.next().text === '>' && !tokens.is('>', ',')));
  const { from } = tokens.peek();
  const path = tokens.is('(') ? '' : readType(tokens).name;
  const scope = addMethod(around, isConstructor ? CONSTRUCTOR : simpleName(path), annotations);
  const { method } = scope;
  if (path.includes('.')) {
    const type = { name: path.slice(0, path.lastIndexOf('.')), args: [] };
    method.isExtension = true;
    scope.receiver = addVariable(scope, { name: '<this>', kind: 'local', type, annotations: [], from });
  }
  if (tokens.take('(')) readParameters(tokens, scope);
  if (tokens.take(':')) {
    if (isConstructor) reader.read(scope, false);
    else method.returnType = readType(tokens);
  }
  if (!tokens.is('=', '{')) return;
  const isBlock = tokens.next().text === '{';
  method.bodyAt = tokens.peek().from;
  if (isBlock) reader.readBlock(innerScope(scope));
  else method.returns.push(reader.read(scope));
}

function readProperty(tokens: Tokens, scope: Scope, annotations: Annotation[], modifiers: string[]): void {
  const reader = readerOf(tokens);
  const isField = scope === scope.owner.scope;
  const { from } = tokens.peek();
  const name = simpleName(readType(tokens).name);
  const type = tokens.take(':') ? readType(tokens) : undefined;
  // A property's value may use the parameters of the primary constructor.
  const constructor = isField ? scope.owner.methods.find((method) => method.name === CONSTRUCTOR) : undefined;
  const valueScope = constructor?.parameters[0]?.scope ?? scope;
  let initializer = tokens.take('=', 'by') ? reader.read(valueScope) : undefined;
  if (isField && tokens.is('get') && tokens.peek(3).text === '=') {
    tokens.index += 4;
    initializer = reader.read(scope);
  }
  const isStatic = modifiers.includes('const');
  addVariable(scope, { name, kind: isField ? 'field' : 'local', type, annotations, initializer, isStatic, from });
}
