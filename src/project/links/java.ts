import {
  addAssignment,
  addCall,
  addClass,
  addMethod,
  addVariable,
  type Annotation,
  annotationNamed,
  type ClassFacts,
  CONSTRUCTOR,
  emptyFacts,
  type Expression,
  type FileFacts,
  innerScope,
  type Lambda,
  nameOf,
  type Scope,
  simpleName,
  type TypeName,
  unescaped,
  type Variable,
} from './facts';
import { type JavaNode, parseJava, parseMethod, type Range } from './java-syntax';

const TYPES = ['TypeName', 'ScopedTypeName', 'GenericType', 'ArrayType', 'PrimitiveType', 'AnnotatedType', 'void'];
const CLASS = /^(Class|Interface|Enum|Record|AnnotationType)Declaration$/;
/** Statements whose variables end with them, or that may not run. */
const BLOCKS =
  /^(Block|ConstructorBody|SwitchRule|CatchClause|(Enhanced)?ForStatement|(TryWithResources|While|If)Statement)$/;

export function readJava(file: string, text: string): FileFacts {
  const facts = emptyFacts(file, text);
  const { scope } = facts.top;
  let last = scope;
  for (const node of parseJava(text).children) {
    const name = /^(?:package|import)\s+(?:static\s+)?([^;]*)/.exec(
      node.name.endsWith('Declaration') ? textOf(node, scope) : '',
    );
    const path = name?.[1]!.replace(/\s/g, '');
    if (path === undefined) {
      // After a closing brace too many, the rest of a class's members are at the top of the file.
      visit(node, CLASS.test(node.name) ? scope : last);
      last = facts.classes.findLast(({ outer }) => outer === facts.top)?.scope ?? scope;
    } else if (node.name === 'PackageDeclaration') facts.packageName = path;
    else if (path.endsWith('.*')) facts.wildcardImports.push(path.slice(0, -2));
    else facts.imports.set(simpleName(path), path);
  }
  return facts;
}

const textOf = ({ from, to }: JavaNode, scope: Scope): string => scope.facts.text.slice(from, to);
const child = (node: JavaNode | undefined, ...names: string[]): JavaNode | undefined =>
  node?.children.find(({ name }) => names.includes(name));
const childrenOf = (node: JavaNode | undefined, ...names: string[]): JavaNode[] =>
  node?.children.filter(({ name }) => names.includes(name)) ?? [];
const operandsOf = (node: JavaNode | undefined): JavaNode[] => node?.children.filter((each) => each.isExpression) ?? [];

function visit(node: JavaNode, scope: Scope): void {
  if (node.isExpression) return void readExpression(node, scope);
  if (CLASS.test(node.name)) return readClass(node, scope);
  switch (node.name) {
    case 'MethodDeclaration':
    case 'ConstructorDeclaration':
      return readMethod(node, scope);
    case 'UnparsedMethod':
      return void scope.facts.unparsedMethods.add({
        text: textOf(node, scope),
        parse: readLater({ from: node.from, to: node.to }, scope),
      });
    case 'FieldDeclaration':
    case 'ConstantDeclaration':
    case 'LocalVariableDeclaration':
      // Where a brace is missing or too many, the head of a method is taken for a variable.
      if (/^[\w$]+\s*\(/.test(headOf(node, scope))) return readMethod(node, scope);
      for (const declarator of childrenOf(node, 'VariableDeclarator'))
        declare(node, declarator, scope, scope === scope.owner.scope ? 'field' : 'local');
      return;
    case 'Resource':
    case 'TypePattern':
    case 'CatchFormalParameter':
      return void declare(node, node, scope, 'local');
    case 'EnumConstant':
      return readEnumConstant(node, scope);
    case 'ReturnStatement':
      for (const operand of operandsOf(node)) {
        const value = readExpression(operand, scope);
        if (!node.inLambda) scope.method?.returns.push(value);
      }
      return;
    case 'ExplicitConstructorInvocation': {
      const name = child(node, 'this') ? scope.owner.name : scope.owner.supertypes[0]?.name;
      const { from, to } = node;
      return void addCall({
        name: name ?? '',
        isNew: true,
        args: readArguments(node, scope),
        scope,
        from,
        to,
        nameAt: from,
      });
    }
    case 'ForSpec':
      if (!child(node, 'Definition')) break;
      {
        const variable = declare(node, node, scope, 'local');
        const list = variable?.initializer;
        if (list) variable.initializer = { kind: 'item', list, scope, from: list.from, to: list.to };
      }
      return;
  }
  // A branch without braces gets a scope too, since what it assigns may not be assigned.
  const mayBeSkipped = node.name === 'IfStatement' || node.name === 'SwitchBlock';
  let inner = BLOCKS.test(node.name) ? innerScope(scope) : scope;
  const around = inner;
  for (const each of node.children) {
    if (mayBeSkipped && (each.name === 'else' || each.name === 'SwitchLabel')) inner = innerScope(around);
    visit(each, inner);
  }
}

/** A method that cannot be parsed is left out. It may be read for another file's place, which must not fail for it. */
const readLater = (method: Range, scope: Scope) => (): void => {
  try {
    for (const member of parseMethod(scope.facts.text, method)) visit(member, scope);
  } catch {
    // It takes too long, or is nested too deeply.
  }
};

function headOf(declaration: JavaNode, scope: Scope): string {
  const { from = 0 } = child(declaration, 'VariableDeclarator') ?? {};
  return from > 0 ? scope.facts.text.slice(from, from + 200) : '';
}

function readClass(node: JavaNode, scope: Scope): void {
  const name = child(node, 'Definition', 'Identifier');
  const owner = addClass(scope, name ? textOf(name, scope) : '', readAnnotations(node, scope));
  owner.isEnum = node.name === 'EnumDeclaration';
  owner.supertypes = childrenOf(node, 'Superclass', 'SuperInterfaces', 'ExtendsInterfaces')
    .flatMap((list) => childrenOf(child(list, 'InterfaceTypeList') ?? list, ...TYPES))
    .map((type) => readType(type, scope));
  const components = childrenOf(child(node, 'RecordHeader'), 'RecordComponent');
  addConstructor(
    owner,
    components.flatMap((each) => declare(each, each, owner.scope, 'field') ?? []),
  );
  const body = node.children.find((each) => each.name.endsWith('Body'));
  for (const member of body?.children ?? []) visit(member, owner.scope);
  if (annotationNamed(owner, 'AllArgsConstructor', 'RequiredArgsConstructor')) {
    const all = annotationNamed(owner, 'AllArgsConstructor');
    const finals = new Set(
      [body, child(body, 'EnumBodyDeclarations')]
        .flatMap((each) => childrenOf(each, 'FieldDeclaration'))
        .filter((field) => all || child(child(field, 'Modifiers'), 'final'))
        .flatMap((field) => childrenOf(field, 'VariableDeclarator').map(({ from }) => from)),
    );
    addConstructor(
      owner,
      owner.scope.variables.filter((each) => finals.has(each.from) && !each.isStatic && !each.initializer),
    );
  }
}

/** The constructor that a record or Lombok implies. */
function addConstructor(owner: ClassFacts, fields: Variable[]): void {
  if (fields.length === 0) return;
  const scope = addMethod(owner.scope, CONSTRUCTOR, []);
  for (const field of fields) {
    const parameter = addVariable(scope, { ...field, kind: 'parameter' });
    scope.method.parameters.push(parameter);
    addAssignment(nameOf(field), nameOf(parameter));
  }
}

function readEnumConstant(node: JavaNode, scope: Scope): void {
  const { from, to } = node;
  const name = child(node, 'Definition');
  if (!name) return;
  const type = { name: scope.owner.name, args: [] };
  const args = readArguments(node, scope);
  const body = readAnonymousClass(node, type, scope);
  const initializer = addCall({ name: type.name, isNew: true, args, body, scope, from, to, nameAt: from });
  const annotations = readAnnotations(node, scope);
  addVariable(scope, { name: textOf(name, scope), kind: 'enum constant', type, annotations, initializer, from });
}

function readMethod(node: JavaNode, around: Scope): void {
  const definition = child(child(node, 'VariableDeclarator') ?? node, 'Definition');
  const name = node.name === 'ConstructorDeclaration' ? CONSTRUCTOR : definition ? textOf(definition, around) : '';
  // While a closing brace is missing, the methods that follow are inside the one before.
  const scope = addMethod(around.owner.scope, name, readAnnotations(node, around));
  const { method } = scope;
  const returnType = child(node, ...TYPES);
  method.returnType = returnType && readType(returnType, scope);
  method.parameters = readParameters(child(node, 'FormalParameters'), scope);
  const body = child(node, 'Block', 'ConstructorBody');
  if (!body) return;
  method.bodyAt = firstStatementAt(body);
  visit(body, scope);
}

const firstStatementAt = (body: JavaNode): number => (body.name === 'Block' ? (body.children[1] ?? body) : body).from;

function readParameters(list: JavaNode | undefined, scope: Scope): Variable[] {
  return childrenOf(list, 'FormalParameter', 'SpreadParameter').flatMap(
    (each) => declare(each, child(each, 'VariableDeclarator') ?? each, scope, 'parameter') ?? [],
  );
}

/** `node` has the modifiers and the type, and `declarator` the name and the value. */
function declare(node: JavaNode, declarator: JavaNode, scope: Scope, kind: Variable['kind']): Variable | undefined {
  const name = child(declarator, 'Definition');
  const value = operandsOf(declarator)[0];
  const initializer = value && readExpression(value, scope);
  if (!name) return undefined;
  const typeNode = child(node, ...TYPES);
  const type = typeNode && readType(typeNode, scope);
  return addVariable(scope, {
    name: textOf(name, scope),
    kind,
    type: type?.name === 'var' ? undefined : type,
    annotations: readAnnotations(node, scope),
    initializer,
    isStatic: node.name === 'ConstantDeclaration' || !!child(child(node, 'Modifiers'), 'static', 'transient'),
    from: declarator.from,
  });
}

/** Reads the text, since the tree lacks nested type arguments. */
function readType(node: JavaNode, scope: Scope): TypeName {
  if (node.children.length === 0) return { name: textOf(node, scope), args: [] };
  const written = textOf(node, scope).replace(/@[\w.]+(\([^)]*\))?|\?\s*(extends|super)\b|\s/g, '');
  const outermost: TypeName = { name: '', args: [] };
  const open = [outermost];
  for (const [token] of written.matchAll(/\[\]|[<>]|[^<>,[]+/g)) {
    const { args } = open.at(-1) ?? outermost;
    if (token === '<') open.push(args.at(-1) ?? outermost);
    else if (token === '>') open.pop();
    else args.push(token === '[]' ? { name: 'Array', args: args.splice(-1) } : { name: token, args: [] });
  }
  return outermost.args[0] ?? outermost;
}

function readAnnotations(declaration: JavaNode, scope: Scope): Annotation[] {
  return childrenOf(child(declaration, 'Modifiers'), 'Annotation', 'MarkerAnnotation').map((each) =>
    readAnnotation(each, scope),
  );
}

function readAnnotation(node: JavaNode, scope: Scope): Annotation {
  const name = child(node, 'Identifier', 'ScopedIdentifier');
  const type = name ? textOf(name, scope) : '';
  const args = new Map<string, Expression>();
  for (const each of child(node, 'AnnotationArgumentList')?.children ?? []) {
    const isPair = each.name === 'ElementValuePair' || each.name === 'AssignmentExpression';
    const value = isPair ? each.children.slice(1).find(isElementValue) : each;
    if (value && isElementValue(value))
      args.set(isPair ? textOf(each.children[0]!, scope) : 'value', readExpression(value, scope));
  }
  return { name: simpleName(type), type, args, scope, from: node.from, to: node.to };
}

const isElementValue = (node: JavaNode): boolean => node.isExpression || node.name.endsWith('Annotation');

function readArguments(call: JavaNode, scope: Scope): Expression[] {
  return operandsOf(child(call, 'ArgumentList')).map((arg) => readExpression(arg, scope));
}

function readAnonymousClass(node: JavaNode, type: TypeName, scope: Scope): ClassFacts | undefined {
  const body = child(node, 'ClassBody');
  if (!body) return undefined;
  const owner = addClass(scope, '', []);
  owner.supertypes = [type];
  for (const member of body.children) visit(member, owner.scope);
  return owner;
}

function readExpression(node: JavaNode, scope: Scope): Expression {
  const span = { scope, from: node.from, to: node.to };
  const operands = operandsOf(node);
  const read = (operand: JavaNode): Expression => readExpression(operand, scope);
  const [first, second] = operands;
  switch (node.name) {
    case 'StringLiteral':
      return { kind: 'string', value: unescaped(textOf(node, scope).slice(1, -1)), ...span };
    case 'TextBlock':
      return {
        kind: 'string',
        value: unescaped(
          textOf(node, scope)
            .slice(3, -3)
            .replace(/\n[ \t]*/g, '\n')
            .trimStart(),
        ),
        ...span,
      };
    case 'CharacterLiteral':
      return { kind: 'literal', value: unescaped(textOf(node, scope).slice(1, -1)), ...span };
    case 'IntegerLiteral':
    case 'BooleanLiteral':
    case 'null':
      return { kind: 'literal', value: textOf(node, scope), ...span };
    case 'Identifier':
    case 'this':
    case 'super':
      return { kind: 'name', name: textOf(node, scope), ...span };
    case 'FieldAccess':
      if (!first || !second) break;
      return { kind: 'name', name: textOf(operands.at(-1)!, scope), target: read(first), ...span };
    case 'MethodInvocation': {
      const name = child(node, 'MethodName');
      if (!name) break;
      const target = first && read(first);
      return addCall({
        name: textOf(name, scope),
        target,
        args: readArguments(node, scope),
        nameAt: name.from,
        ...span,
      });
    }
    case 'ObjectCreationExpression': {
      const typeNode = child(node, ...TYPES);
      if (!typeNode) break;
      const type = readType(typeNode, scope);
      const args = readArguments(node, scope);
      const body = readAnonymousClass(node, type, scope);
      return addCall({ name: type.name, isNew: true, args, body, nameAt: node.from, ...span });
    }
    case 'ParenthesizedExpression':
      if (!first) break;
      return read(first);
    case 'CastExpression': {
      const type = child(node, ...TYPES);
      if (!type || !first) break;
      return { kind: 'cast', type: readType(type, scope), value: read(first), ...span };
    }
    case 'BinaryExpression':
      if (!second || textOf(child(node, 'ArithOp') ?? node, scope) !== '+') break;
      return { kind: 'concat', parts: operands.map(read), ...span };
    case 'TernaryExpression':
      return { kind: 'choice', options: operands.map(read).slice(1), ...span };
    case 'SwitchExpression':
      return readSwitch(node, scope);
    case 'AssignmentExpression': {
      if (!first || !second) break;
      const [target, value] = [read(first), read(second)];
      const isPlain = textOf(child(node, 'AssignOp') ?? node, scope) === '=';
      if (target.kind === 'name') addAssignment(target, isPlain ? value : { kind: 'other', ...span });
      return value;
    }
    case 'UpdateExpression': {
      const target = first && read(first);
      if (target?.kind === 'name') addAssignment(target, { kind: 'other', ...span });
      return { kind: 'other', ...span };
    }
    case 'ArrayAccess': {
      if (!first || !second) break;
      const [list, index] = [read(first), read(second)];
      return index.kind === 'literal' ? { kind: 'other', ...span } : { kind: 'item', list, ...span };
    }
    case 'ArrayCreationExpression':
      if (!child(node, 'ArrayInitializer')) break;
      return read(child(node, 'ArrayInitializer')!);
    case 'ArrayInitializer':
    case 'ElementValueArrayInitializer':
      return { kind: 'list', items: node.children.filter(isElementValue).map(read), ...span };
    case 'ClassLiteral':
      return { kind: 'class', type: textOf(node.children[0]!, scope), ...span };
    case 'Annotation':
    case 'MarkerAnnotation':
      return { kind: 'annotation', annotation: readAnnotation(node, scope), ...span };
    case 'LambdaExpression':
      return readLambda(node, scope);
  }
  for (const each of node.children) visit(each, scope);
  return { kind: 'other', ...span };
}

function readSwitch(node: JavaNode, scope: Scope): Expression {
  const span = { scope, from: node.from, to: node.to };
  for (const subject of operandsOf(node)) readExpression(subject, scope);
  const options = (child(node, 'SwitchBlock')?.children ?? []).flatMap((each): Expression[] => {
    const [value] = each.name === 'SwitchRule' ? operandsOf(child(each, 'ExpressionStatement')) : [];
    if (value) return [readExpression(value, scope)];
    visit(each, innerScope(scope));
    return /^[{}]$/.test(each.name) || child(each, 'ThrowStatement') ? [] : [{ kind: 'other', ...span }];
  });
  return { kind: 'choice', options, ...span };
}

function readLambda(node: JavaNode, around: Scope): Lambda {
  const scope = innerScope(around);
  const body = node.children.at(-1)!;
  const expression: Lambda = {
    kind: 'lambda',
    bodyAt: firstStatementAt(body),
    scope: around,
    from: node.from,
    to: node.to,
  };
  const inferred = childrenOf(child(node, 'InferredParameters') ?? node, 'Definition').map((name) =>
    addVariable(scope, { name: textOf(name, scope), kind: 'local', annotations: [], from: name.from }),
  );
  for (const [index, variable] of [...inferred, ...readParameters(child(node, 'FormalParameters'), scope)].entries()) {
    variable.kind = 'local';
    variable.lambda = { expression, index };
  }
  visit(body, scope);
  return expression;
}
