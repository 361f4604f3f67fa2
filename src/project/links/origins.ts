import { capitalized } from '../../jms/wording';
import {
  allBeans,
  type Bean,
  beansIn,
  beansOfType,
  isInComponent,
  QUALIFIERS,
  settingsAnnotationOfBean,
} from './beans';
import { argumentFor, callersOf, isConstructorOrSetter } from './callers';
import { classNamed, fieldOf, subclassesOf } from './classes';
import {
  annotationNamed,
  append,
  receiverOf,
  argumentOf,
  type Call,
  type ClassFacts,
  CONSTRUCTOR,
  dottedName,
  type Expression,
  type Method,
  type Name,
  nameOf,
  type Scope,
  type Span,
  spanOf,
  stringAt,
  unknownAt,
  type Variable,
} from './facts';
import { isTestFile, isXmlFile } from './files';
import type { Project } from './project';
import {
  apiTypeOf,
  classOf,
  fieldBehind,
  isDestinationType,
  methodOf,
  propertyNameOf,
  typeOf,
  typeOfVariable,
  variableOf,
} from './types';
import { assignmentsTo, callsNamed, methodsNamed } from './unparsed-methods';

// Follows an expression back through variables, calls and injection to the expressions that make its value.

/** What is known at one step of following an expression back: the calls and variables that led there. */
export interface Path {
  project: Project;
  /** The arguments of the calls that were entered. */
  bindings: ReadonlyMap<Variable, Origin>;
  /** The variables that held the value, from its use back to its origin. */
  variables: Variable[];
  /** The calls that were taken for the parameters that had no binding. */
  callers: Call[];
  /** Counts down. Shared by all that is followed for one place, so that no loop or explosion of values costs much. */
  budget: { steps: number };
  /** Set where a framework fills in `${…}`. */
  expands?: boolean;
  /** Set if the value is a JNDI name. */
  isJndi?: boolean;
  /** Set if this is one of several beans or branches, of which the application uses one. They share this key. */
  ambiguity?: string;
  /** Set while following a field of a class with many instances. What is passed to its other instances is ignored. */
  isUnknownObject?: boolean;
}

export interface Origin {
  expression: Expression;
  path: Path;
}

const STEPS = 5000;
const MOST_CALLERS_DEEP = 3;
const LONGEST_PATH = 100;
const MOST_RIVAL_BEANS = 20;

export function startPath(project: Project): Path {
  return { project, bindings: new Map(), variables: [], callers: [], budget: { steps: STEPS } };
}

/** Returns nothing for `null` and for a parameter that nothing passes, and an `other` for what cannot be followed. */
export function originsOf(expression: Expression, path: Path): Origin[] {
  if (--path.budget.steps < 0 || path.variables.length > LONGEST_PATH) return [unknown(expression, path)];
  switch (expression.kind) {
    case 'cast':
      return originsOf(expression.value, path);
    case 'choice':
      return expression.options.flatMap((option) => originsOf(option, path));
    case 'item':
      return originsOf(expression.list, path).flatMap(({ expression: list, path: inner }) => {
        const isList = list.kind === 'call' && /^(of|asList|listOf|setOf)$/.test(list.name);
        const items = list.kind === 'list' ? list.items : isList ? list.args : [unknownAt(list)];
        return items.flatMap((item) => originsOf(item, inner));
      });
    case 'bean':
      return originsOfBeans(beansNamed(expression.name, expression.scope, path), expression, path);
    case 'name':
      return originsOfName(expression, path);
    case 'call':
      return expression.isNew ? [{ expression, path }] : originsOfCall(expression, path);
    default:
      return expression.kind === 'literal' && expression.value === 'null' ? [] : [{ expression, path }];
  }
}

export function ambiguousAt({ scope, from }: Span, path: Path): Path {
  return { ...path, ambiguity: path.ambiguity ?? `${scope.facts.file} ${from}` };
}

const unknown = (at: Span, path: Path): Origin => ({ expression: unknownAt(at), path });

/** The text of a constant such as a bean's name. */
export function constantText(expression: Expression | undefined, path: Path): string | undefined {
  const [origin, ...others] = expression ? originsOf(expression, path) : [];
  if (!origin || others.length > 0) return undefined;
  const { expression: found } = origin;
  if (found.kind === 'string' || found.kind === 'literal') return found.value;
  const parts = found.kind === 'concat' ? found.parts.map((part) => constantText(part, origin.path)) : [undefined];
  return parts.includes(undefined) ? undefined : parts.join('');
}

function originsOfName(name: Name, path: Path): Origin[] {
  const flag = /^Boolean\.(TRUE|FALSE)$/.exec(dottedName(name) ?? '')?.[1];
  if (flag) return [{ expression: { kind: 'literal', value: flag.toLowerCase(), ...spanOf(name) }, path }];
  const variable = variableOf(path.project, name);
  if (name.target) {
    const getter: Call = { ...name, kind: 'call', name: `get${capitalized(name.name)}`, args: [], nameAt: name.from };
    // Kotlin and Spring's expressions read a getter as a property.
    if (!variable) return originsOfCall(getter, path);
    return originsOfMember(name, variable, path, (inner) => originsOfVariable(variable, name, inner));
  }
  return variable ? originsOfVariable(variable, name, path) : [{ expression: name, path }];
}

/** Follows `target.member`: finds each object that the target may be, and calls `follow` to read its member. */
function originsOfMember(
  use: Name | Call,
  field: Variable | undefined,
  path: Path,
  follow: (inner: Path) => Origin[],
): Origin[] {
  const { project } = path;
  const { target } = use;
  const isOwn = !target || (target.kind === 'name' && ['this', 'super'].includes(target.name));
  if (isOwn || field?.isStatic || field?.kind === 'enum constant') return follow(path);
  const owner = classOf(project, target);
  const objects = originsOf(target, { ...path, variables: path.variables.concat(field ?? []) });
  const isOneOfMany = !(owner && isInComponent(owner)) && !(target.kind === 'name' && !variableOf(project, target));
  if (owner && settingsPrefixOf(owner, path) !== undefined) return follow({ ...path, isUnknownObject: isOneOfMany });
  // An object from elsewhere, such as a request's body, may have had its initial value replaced.
  const followAny = (inner: Path): Origin[] =>
    isOneOfMany && field?.initializer && isSettable(field) ? [unknown(use, inner)] : follow(inner);
  if (objects.length === 0) return followAny({ ...path, isUnknownObject: isOneOfMany });
  return objects.flatMap(({ expression: object, path: inner }) => {
    if (object.kind === 'setting')
      return [{ expression: settingAt(use, object.key, propertyNameOf(use), field), path }];
    const constructor = object.kind === 'call' && object.isNew ? methodOf(project, object) : undefined;
    const entered = { ...path, callers: inner.callers, isUnknownObject: isOneOfMany };
    if (object.kind !== 'call' || !object.isNew) return followAny(entered);
    const setter = `set${capitalized(propertyNameOf(use))}`;
    const set = inner.variables.flatMap((holder) => callsOn(project, holder, holder.scope, setter));
    if (set.length > 0)
      return set.flatMap(({ args }) => (args[0] ? originsOf(args[0], { ...inner, variables: path.variables }) : []));
    return follow(constructor ? enter(constructor, object, inner, entered) : entered);
  });
}

/** Whether a field that no container fills has a setter, its own or Lombok's. */
function isSettable({ name, annotations, scope: { owner } }: Variable): boolean {
  const hasSetter = annotationNamed(owner, 'Data', 'Setter') ?? methodsNamed(owner, `set${capitalized(name)}`)[0];
  return annotations.length === 0 && hasSetter !== undefined;
}

/** The calls of these methods on a variable, in the file of `scope`. */
export function callsOn(project: Project, variable: Variable, scope: Scope, ...names: string[]): Call[] {
  return names
    .flatMap((name) => callsNamed(scope.facts, name))
    .filter((call) => {
      const receiver = receiverOf(call);
      return receiver?.kind === 'name' && variableOf(project, receiver) === variable;
    });
}

/** Binds the method's parameters to the arguments of the call, which are read on the path `outside`. */
function enter(method: Method, call: Call, outside: Path, path: Path): Path {
  const bindings = new Map(path.bindings);
  for (const parameter of method.parameters)
    bindings.set(parameter, { expression: argumentFor(call, method, parameter) ?? unknownAt(call), path: outside });
  return { ...path, bindings };
}

const RETURNS_TARGET = /^(toString|intern|getQueueName|getTopicName|getPhysicalName|getObject|orElseThrow)$/;
const RETURNS_ARGUMENT = /^(requireNonNull|requireNotNull|checkNotNull|valueOf)$/;

function originsOfCall(call: Call, path: Path): Origin[] {
  const { project } = path;
  const { name, target, args } = call;
  const method = methodOf(project, call);
  // A call lengthens the path as a variable does, so that recursion ends.
  const marker: Variable = { name, kind: 'local', annotations: [], scope: call.scope, from: call.from };
  const deeper = { ...path, variables: [...path.variables, marker] };
  if (method) {
    const field = fieldOf(project, method.owner, propertyNameOf(call));
    return originsOfMember(call, field, deeper, (inner) => originsOfResult(method, call, path, inner));
  }
  const field = fieldBehind(project, call);
  if (field) return originsOfMember(call, field, path, (inner) => originsOfVariable(field, call, inner));
  if (target && args.length === 0 && /^(name|getName|toString)$/.test(name)) {
    const constants = originsOf(target, deeper).map((origin) => ({ ...origin, held: origin.path.variables.at(-1) }));
    if (constants.length > 0 && constants.every(({ held }) => held?.kind === 'enum constant')) {
      return constants.map(({ held, path: inner }) => ({ expression: stringAt(call, held!.name), path: inner }));
    }
  }
  if (target && args.length === 0 && RETURNS_TARGET.test(name)) return originsOf(target, path);
  if (args[0] && RETURNS_ARGUMENT.test(name) && !(target && classOf(project, target))) return originsOf(args[0], path);
  if (name === 'getJmsTemplate' && !target) return originsOfGatewayTemplate(call, deeper);
  const key = constantText(args[0], deeper);
  if (name === 'getOrDefault' && target?.kind === 'call' && target.name === 'getenv' && args[1])
    return originsOf(args[1], path);
  if (name === 'getBean') {
    if (key !== undefined) return originsOfBeans(beansNamed(key, call.scope, path), call, path);
    const type = args[0]?.kind === 'class' ? { name: args[0].type, args: [] } : undefined;
    return originsOfInjected({ ...marker, type }, path);
  }
  if (key !== undefined && target && /^(get(Required)?Property|get(Optional)?Value|getString)$/.test(name)) {
    if (readsSettings(target, path) || args.length > 1) {
      const fallback = args.slice(1).find(({ kind }) => kind !== 'class');
      return [{ expression: { kind: 'setting', key, fallback, ...spanOf(call) }, path }];
    }
  }
  if (target && (name === 'get' || (args.length === 0 && name.startsWith('get')))) {
    const [object, ...others] = originsOf(target, deeper);
    const part = name === 'get' ? (args[0] ? key : '') : propertyNameOf(call);
    if (object?.expression.kind === 'setting' && others.length === 0 && part !== undefined)
      return [{ expression: settingAt(call, object.expression.key, part, undefined), path }];
  }
  return [{ expression: call, path }];
}

/** The template that is given to a subclass of Spring's `JmsGatewaySupport`. */
function originsOfGatewayTemplate(getter: Call, path: Path): Origin[] {
  const { project } = path;
  const { owner } = getter.scope;
  const given = project
    .filesNaming(owner.name)
    .filter((file) => !isTestFile(file))
    .flatMap((file) => callsNamed(project.factsOf(file), 'setJmsTemplate'))
    .filter(({ target }) => target && classOf(project, target) === owner)
    .flatMap(({ args }) => args);
  return given.length === 1 ? originsOf(given[0]!, path) : [{ expression: getter, path }];
}

function readsSettings(target: Expression, { project }: Path): boolean {
  const name = typeOf(project, target)?.name ?? (target.kind === 'call' ? target.name : '');
  return /(Environment|^Properties|PropertyResolver|ResourceBundle|^Config|getConfig|getBundle)$/.test(name);
}

function originsOfResult(method: Method, call: Call, outside: Path, path: Path): Origin[] {
  const { project } = path;
  if (method.bodyAt !== undefined) {
    // A method with parameters and several results picks one by a condition, which is not evaluated here.
    const selects = method.parameters.length > 0 && method.returns.flatMap(branchesOf).length > 1;
    const inner = enter(method, call, outside, selects ? ambiguousAt(call, path) : path);
    return method.returns.flatMap((value) => originsOf(value, inner));
  }
  const prefix = settingsPrefixOf(method.owner, path);
  if (prefix !== undefined) return [{ expression: settingAt(call, prefix, propertyNameOf(method), method), path }];
  const overriding = subclassesOf(project, method.owner).flatMap((subclass) =>
    methodsNamed(subclass, method.name).filter((each) => each.parameters.length === method.parameters.length),
  );
  // An abstract class sends for each of its subclasses, but which class is behind an interface is not known.
  const inner = call.target && overriding.length > 1 ? ambiguousAt(call, path) : path;
  return overriding.length > 0
    ? overriding.flatMap((each) => originsOfResult(each, call, outside, inner))
    : [unknown(call, path)];
}

const branchesOf = (value: Expression): Expression[] => (value.kind === 'choice' ? value.options : [value]);

function settingsPrefixOf(owner: ClassFacts, path: Path): string | undefined {
  const annotation =
    annotationNamed(owner, 'ConfigurationProperties', 'ConfigMapping', 'ConfigProperties') ??
    settingsAnnotationOfBean(path.project, owner);
  return annotation && (constantText(argumentOf(annotation, 'prefix', 'value'), path) ?? '');
}

function settingAt(at: Span, prefix: string, name: string, member: Variable | Method | undefined): Expression {
  const given = member && argumentOf(annotationNamed(member, 'DefaultValue', 'WithDefault'), 'value');
  const field = member && 'scope' in member ? member : undefined;
  const parameter = field?.scope.owner.methods
    .find((each) => each.name === CONSTRUCTOR)
    ?.parameters.find((each) => each.name === name);
  const fallback = given ?? field?.initializer ?? parameter?.initializer;
  return { kind: 'setting', key: [prefix, name].filter(Boolean).join('.'), fallback, ...spanOf(at) };
}

function originsOfVariable(variable: Variable, use: Span, before: Path): Origin[] {
  const { project } = before;
  const path = { ...before, variables: [...before.variables, variable] };
  const { scope, initializer } = variable;
  const assigned = [...new Set([scope.facts, use.scope.facts])]
    .flatMap((facts) => assignmentsTo(facts, variable))
    .filter(
      ({ target }) =>
        (variable.kind === 'field' || isAround(scope, target.scope)) && variableOf(project, target) === variable,
    );
  const earlier = assigned.filter(
    ({ target, value }) =>
      target.scope.facts === use.scope.facts &&
      target.scope.method === use.scope.method &&
      value.to <= use.from &&
      !target.variable,
  );
  // The last assignment that is sure to have run hides those before it.
  const sure = earlier.findLastIndex(({ target }) => isAround(target.scope, use.scope));
  if (sure >= 0) return earlier.slice(sure).flatMap(({ value }) => originsOf(value, path));
  const isCounter = initializer?.kind === 'literal' && assigned.some(({ value }) => value.kind === 'other');
  if (isCounter) return [unknown(use, path)];
  // In `name = name + ".dead"`, the name on the right does not have the new value.
  const isInside = ({ scope: { facts }, from, to }: Span): boolean =>
    facts === use.scope.facts && from <= use.from && use.to <= to;
  const others = (variable.kind === 'field' ? assigned : earlier).filter(({ value }) => !isInside(value));

  const bound = path.bindings.get(variable);
  const injected = bound ? undefined : originsOfAnnotated(variable, path);
  if (injected) return injected;
  const fromAssignments = others.flatMap(({ value }) => originsOf(value, path));
  if (bound) {
    const { bindings, isUnknownObject } = bound.path;
    return [...originsOf(bound.expression, { ...path, bindings, isUnknownObject }), ...fromAssignments];
  }
  if (variable.kind === 'parameter') return [...originsOfParameter(variable, path), ...fromAssignments];
  if (variable.lambda && !initializer) return originsOfLambdaParameter(variable, path);
  // What a constructor or a container always sets replaces the initial value.
  const isReplaced = fromAssignments.some(({ path: { callers } }) => isXmlFile(callers.at(-1)?.scope.facts.file ?? ''));
  const isPlaceholder =
    initializer?.kind === 'string' &&
    initializer.value === '' &&
    variable.kind === 'field' &&
    fromAssignments.length > 0;
  const initial = initializer && !isReplaced && !isPlaceholder ? originsOf(initializer, path) : [];
  return [...initial, ...fromAssignments];
}

function isAround(outer: Scope, inner: Scope | undefined): boolean {
  return inner !== undefined && (inner === outer || isAround(outer, inner.parent));
}

/** What a container injects because of an annotation. Undefined if there is none. */
function originsOfAnnotated(variable: Variable, path: Path): Origin[] | undefined {
  const { scope } = variable;
  const at = nameOf(variable);
  // An annotation on a setter is about its parameter.
  const method = variable.kind === 'parameter' ? scope.method : undefined;
  const ofSetter = method?.parameters.length === 1 ? method.annotations : [];
  const annotated = { ...variable, annotations: [...variable.annotations, ...ofSetter] };
  const value = argumentOf(annotationNamed(annotated, 'Value'), 'value');
  if (value) return originsOf(value, { ...path, expands: true });
  const property = annotationNamed(annotated, 'ConfigProperty', 'Property', 'PropertyInject');
  const key = constantText(argumentOf(property, 'name', 'value'), path);
  if (key)
    return [
      { expression: { kind: 'setting', key, fallback: argumentOf(property, 'defaultValue'), ...spanOf(at) }, path },
    ];
  const prefix = variable.kind === 'field' && !variable.isStatic ? settingsPrefixOf(scope.owner, path) : undefined;
  if (prefix !== undefined) return [{ expression: settingAt(at, prefix, variable.name, variable), path }];
  const resource = annotationNamed(annotated, 'Resource');
  const lookup = argumentOf(resource, 'lookup', 'mappedName');
  if (lookup) return originsOf(lookup, { ...path, isJndi: true });
  const name = argumentOf(resource, 'name');
  if (name && beansNamed(constantText(name, path) ?? '', scope, path).length === 0)
    return isSpringCode(scope) && !/[/:]/.test(constantText(name, path) ?? '')
      ? [unknown(at, path)]
      : originsOf(name, { ...path, isJndi: true });
  const isInjected = resource ?? annotationNamed(annotated, 'Autowired', 'Inject', ...QUALIFIERS);
  return isInjected || (method && annotationNamed(method, 'Bean', 'Autowired', 'Inject', 'Produces'))
    ? originsOfInjected(annotated, path)
    : undefined;
}

const isSpringCode = ({ facts }: Scope): boolean => facts.text.includes('org.springframework');

function originsOfParameter(parameter: Variable, path: Path): Origin[] {
  const method = parameter.scope.method!;
  if (path.callers.length >= MOST_CALLERS_DEEP || (isConstructorOrSetter(method) && path.isUnknownObject))
    return method.name === CONSTRUCTOR || !isConstructorOrSetter(method) ? [unknown(nameOf(parameter), path)] : [];
  const callers = callersOf(path.project, method).filter((call) => !path.callers.includes(call));
  if (callers.length === 0) {
    if (method.name !== CONSTRUCTOR) return [];
    return parameter.initializer ? originsOf(parameter.initializer, path) : originsOfInjected(parameter, path);
  }
  return callers.flatMap((call) => {
    const argument = argumentFor(call, method, parameter);
    const expands = isXmlFile(call.scope.facts.file);
    return argument ? originsOf(argument, { ...path, expands, callers: [...path.callers, call] }) : [];
  });
}

function originsOfLambdaParameter(variable: Variable, path: Path): Origin[] {
  const { passedTo } = variable.lambda!.expression;
  const list = passedTo?.name === 'forEach' && passedTo.target;
  return originsOf(list ? { kind: 'item', list, ...spanOf(list) } : unknownAt(nameOf(variable)), path);
}

/** The bean that a container chooses for a variable: by its qualifier, or else by its type and then its name. */
function originsOfInjected(variable: Variable, path: Path): Origin[] {
  const { project } = path;
  const { scope } = variable;
  const at = nameOf(variable);
  const qualifier =
    argumentOf(annotationNamed(variable, ...QUALIFIERS), 'value') ??
    argumentOf(annotationNamed(variable, 'Resource'), 'name');
  if (qualifier) return originsOfBeans(beansNamed(constantText(qualifier, path) ?? '', scope, path), at, path);
  const type = typeOfVariable(project, variable);
  const wanted = type ? apiTypeOf(project, type) : 'other';
  const named = beansNamed(variable.name, scope, path);
  if (wanted === 'other') return type?.name === 'String' ? originsOfBeans(named, at, path) : [];
  const ofType = project.inReach(`beans of ${wanted}`, () => beansOfType(project, wanted), scope.facts.file);
  const custom = variable.annotations.filter(({ type: name }) => classNamed(project, name, scope));
  const qualified = ofType.filter(({ annotations }) => custom.every(({ name }) => annotations.includes(name)));
  const visible = (beans: Bean[]): Bean[] => project.nearest(beans, ({ file }) => file, scope.facts.file);
  const primary = visible(qualified.filter(({ isPrimary }) => isPrimary));
  // A bean that JNDI provides has no type here, so only its name finds it.
  const byName = named.filter((bean) => qualified.includes(bean) || isDestinationType(wanted));
  const order = annotationNamed(variable, 'Resource') ? [byName, primary] : [primary, byName];
  const chosen = order.find((beans) => beans.length > 0) ?? qualified;
  if (chosen.length > MOST_RIVAL_BEANS) return [unknown(at, path)];
  // Without a bean of its own, an application gets the template that Spring Boot configures.
  return chosen.length === 0 && !isDestinationType(wanted) ? [] : originsOfBeans(chosen, at, path);
}

function originsOfBeans(beans: Bean[], at: Span, path: Path): Origin[] {
  if (beans.length === 0) return [unknown(at, path)];
  const inner = beans.length > 1 ? ambiguousAt(at, path) : path;
  return beans.flatMap(({ values, file }) =>
    values.flatMap((value) => originsOf(value, { ...inner, isUnknownObject: false, expands: isXmlFile(file) })),
  );
}

export function namesOfBean(project: Project, { names }: Bean): (string | undefined)[] {
  return names.map((each) => (typeof each === 'string' ? each : constantText(each, startPath(project))));
}

export function beansNamed(name: string, scope: Scope, { project }: Pick<Path, 'project'>): Bean[] {
  const byName = (): Map<string | undefined, Bean[]> =>
    project.memo.get('beans by name', () => {
      const beans = new Map<string | undefined, Bean[]>();
      for (const bean of allBeans(project))
        for (const each of new Set(namesOfBean(project, bean))) append(beans, each, bean);
      return beans;
    });
  // An XML file that says nothing of JMS is not among all the beans, but may refer to its own.
  const { file } = scope.facts;
  const own =
    project.hasJmsWord(file) || !isXmlFile(file)
      ? []
      : beansIn(project, scope.facts).filter((bean) => namesOfBean(project, bean).includes(name));
  const others = byName().has(name) ? project.inReach(`beans named ${name}`, () => byName().get(name) ?? [], file) : [];
  return project.nearest([...own, ...others], (bean) => bean.file, file);
}
