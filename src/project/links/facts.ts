// What Java, Kotlin and Spring XML files are all reduced to. Positions are offsets in the file's text.

export interface FileFacts {
  file: string;
  text: string;
  packageName: string;
  /** Qualified names, by the name that the file uses. */
  imports: Map<string, string>;
  /** The packages and classes that are imported with `*`. */
  wildcardImports: string[];
  /** The file itself, which holds Kotlin's top-level declarations and the beans of an XML file. */
  top: ClassFacts;
  /** `top` and every class, nested and anonymous ones too. */
  classes: ClassFacts[];
  /** Every call and `new`. An XML bean's property is a call of its setter. */
  calls: Call[];
  /** The same, by the simple name of the method or class. */
  callsByName: Map<string, Call[]>;
  /** By the name that is assigned to. */
  assignments: Map<string, Assignment[]>;
  /** The methods whose facts are not among the above yet. See `unparsed-methods.ts`. */
  unparsedMethods: Set<{ text: string; parse(): void }>;
  /** The words that no unparsed method contains. */
  searchedWords: Set<string>;
}

/** A block of code, with the variables that it declares. */
export interface Scope {
  facts: FileFacts;
  parent?: Scope;
  owner: ClassFacts;
  method?: Method;
  variables: Variable[];
  /** What `this` is in the block of Kotlin's `apply`, `run` or `with`. */
  receiver?: Variable;
}

export interface ClassFacts {
  /** Empty for the file itself and for an anonymous class. */
  name: string;
  outer?: ClassFacts;
  isEnum: boolean;
  supertypes: TypeName[];
  annotations: Annotation[];
  /** Its variables are the fields and the enum constants. */
  scope: Scope;
  methods: Method[];
}

/** As it is written, such as `java.util.List` with the argument `Order`. An array is `Array` with one argument. */
export interface TypeName {
  name: string;
  args: TypeName[];
}

export const CONSTRUCTOR = '<init>';

export interface Method {
  name: string;
  owner: ClassFacts;
  annotations: Annotation[];
  parameters: Variable[];
  returnType?: TypeName;
  returns: Expression[];
  /** Set for Kotlin's `fun Type.name()`. */
  isExtension?: boolean;
  /** Where its first statement is. */
  bodyAt?: number;
}

export interface Variable {
  name: string;
  kind: 'field' | 'parameter' | 'local' | 'enum constant';
  type?: TypeName;
  annotations: Annotation[];
  /** For a parameter, its default value. */
  initializer?: Expression;
  isStatic?: boolean;
  /** For the parameter of a lambda: the lambda, and which of its parameters this is. */
  lambda?: { expression: Lambda; index: number };
  scope: Scope;
  from: number;
}

export interface Assignment {
  target: Name;
  value: Expression;
}

export interface Annotation {
  /** Without its package. */
  name: string;
  /** As it is written. */
  type: string;
  /** An argument without a name is `value`. */
  args: Map<string, Expression>;
  scope: Scope;
  from: number;
  to: number;
}

export interface Span {
  scope: Scope;
  from: number;
  to: number;
}

/** A variable or a class, or with `target` a member of one. */
export interface Name extends Span {
  kind: 'name';
  name: string;
  target?: Expression;
  /** Set if the name is not written but implied. */
  variable?: Variable;
}

export interface Call extends Span {
  kind: 'call';
  /** For `new`, the class as it is written. Kotlin's constructors are calls of a name with a capital. */
  name: string;
  isNew?: boolean;
  target?: Expression;
  args: Expression[];
  /** The names of Kotlin's named arguments, by position. */
  argNames?: (string | undefined)[];
  /** The body of an anonymous class. */
  body?: ClassFacts;
  /** Where the method's name is. In a chain of calls, that may be lines after `from`. */
  nameAt: number;
}

export interface Lambda extends Span {
  kind: 'lambda';
  bodyAt: number;
  /** The call that it is an argument of. */
  passedTo?: Call;
}

export type Expression =
  | Name
  | Call
  | Lambda
  | (Span &
      (
        | { kind: 'string'; value: string }
        /** A number, a character, `true`, `false` or `null`. */
        | { kind: 'literal'; value: string }
        | { kind: 'concat'; parts: Expression[] }
        /** Any one of them: the branches of a condition. */
        | { kind: 'choice'; options: Expression[] }
        | { kind: 'list'; items: Expression[] }
        /** Any one item of a list: the variable of a loop. */
        | { kind: 'item'; list: Expression }
        | { kind: 'cast'; type: TypeName; value: Expression }
        | { kind: 'class'; type: string }
        | { kind: 'annotation'; annotation: Annotation }
        /** A reference to a Spring bean in XML. */
        | { kind: 'bean'; name: string }
        /** The value of a key in the application's settings. No parser makes it: it stands for what is injected. */
        | { kind: 'setting'; key: string; fallback?: Expression }
        | { kind: 'other' }
      ));

export function emptyFacts(file: string, text: string): FileFacts {
  const withoutTop: Omit<FileFacts, 'top'> = {
    file,
    text,
    packageName: '',
    imports: new Map(),
    wildcardImports: [],
    classes: [],
    calls: [],
    callsByName: new Map(),
    assignments: new Map(),
    unparsedMethods: new Set(),
    searchedWords: new Set(),
  };
  const facts = withoutTop as FileFacts;
  facts.top = addClass(facts, '', []);
  return facts;
}

export function addClass(around: Scope | FileFacts, name: string, annotations: Annotation[]): ClassFacts {
  const [facts, parent] = 'owner' in around ? [around.facts, around] : [around, undefined];
  const withoutScope: Omit<ClassFacts, 'scope'> = {
    name,
    outer: parent?.owner,
    isEnum: false,
    supertypes: [],
    annotations,
    methods: [],
  };
  const owner = withoutScope as ClassFacts;
  owner.scope = { facts, parent, owner, variables: [] };
  facts.classes.push(owner);
  return owner;
}

/** Returns the scope of the method's parameters. */
export function addMethod(around: Scope, name: string, annotations: Annotation[]): Scope & { method: Method } {
  const method: Method = { name, owner: around.owner, annotations, parameters: [], returns: [] };
  around.owner.methods.push(method);
  return { ...innerScope(around), method };
}

export function innerScope(parent: Scope): Scope {
  const { facts, owner, method } = parent;
  return { facts, parent, owner, method, variables: [] };
}

export function addVariable(scope: Scope, variable: Omit<Variable, 'scope'>): Variable {
  const added = { ...variable, scope };
  scope.variables.push(added);
  return added;
}

export function addAssignment(target: Name, value: Expression): void {
  append(target.scope.facts.assignments, target.name, { target, value });
}

export function addCall(call: Omit<Call, 'kind'>): Call {
  const added: Call = { kind: 'call', ...call };
  for (const arg of call.args) if (arg.kind === 'lambda') arg.passedTo = added;
  call.scope.facts.calls.push(added);
  append(call.scope.facts.callsByName, simpleName(call.name), added);
  return added;
}

/** A use of a variable that the language implies, such as that of a record's component by its field. */
export function nameOf(variable: Variable): Name {
  const { name, scope, from } = variable;
  return { kind: 'name', name, variable, scope, from, to: from };
}

export const spanOf = ({ scope, from, to }: Span): Span => ({ scope, from, to });
export const stringAt = (at: Span, value: string): Expression => ({ kind: 'string', value, ...spanOf(at) });
export const unknownAt = (at: Span): Expression => ({ kind: 'other', ...spanOf(at) });

/** What a call is made on: its target, or else the receiver of the Kotlin block around it. */
export function receiverOf(call: Call): Expression | undefined {
  if (call.target) return call.target;
  let scope: Scope | undefined = call.scope;
  while (scope && !scope.receiver) scope = scope.parent;
  return scope && { ...nameOf(scope.receiver!), ...spanOf(call) };
}

/** The calls of a chain such as `a.b().c()`, from `call` back to the first. */
export function chainBefore(call: Call): Call[] {
  const chain = [call];
  for (let target = call.target; target?.kind === 'call'; target = target.target) chain.push(target);
  return chain;
}

export const simpleName = (name: string): string => name.slice(name.lastIndexOf('.') + 1);
export const uncapitalized = (name: string): string => name.charAt(0).toLowerCase() + name.slice(1);

export function annotationNamed(on: { annotations: Annotation[] }, ...names: string[]): Annotation | undefined {
  return on.annotations.find(({ name }) => names.includes(name));
}

/** The first of these arguments that the annotation has. */
export function argumentOf(annotation: Annotation | undefined, ...names: string[]): Expression | undefined {
  return names.map((name) => annotation?.args.get(name)).find((value) => value !== undefined);
}

/** Java lets an array of one item be written without braces. */
export function itemsOf(expression: Expression | undefined): Expression[] {
  return expression?.kind === 'list' ? expression.items : expression ? [expression] : [];
}

/** The annotations of this name, also inside the container of a repeated annotation. */
export function repeatedAnnotations(on: { annotations: Annotation[] }, name: string): Annotation[] {
  return on.annotations.flatMap((annotation) => {
    if (annotation.name === name) return [annotation];
    return annotation.name === `${name}s` ? annotationsIn(annotation.args.get('value')) : [];
  });
}

export function annotationsIn(expression: Expression | undefined): Annotation[] {
  return itemsOf(expression).flatMap((item) => (item.kind === 'annotation' ? [item.annotation] : []));
}

/** `a.b.C` for a chain of names, and else undefined. */
export function dottedName(expression: Expression): string | undefined {
  if (expression.kind !== 'name') return undefined;
  if (!expression.target) return expression.name;
  const start = dottedName(expression.target);
  return start && `${start}.${expression.name}`;
}

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f', s: ' ', '\n': '' };

/** Reads the backslash escapes of a Java or Kotlin string. */
export function unescaped(text: string): string {
  return text.replace(/\\(?:u+([\da-fA-F]{4})|([^]))/g, (_whole, code: string | undefined, char: string) =>
    code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPES[char] ?? char),
  );
}

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
