import { classNamed, fieldOf, hierarchyOf, methodsOf, ownersInReach } from './classes';
import {
  annotationNamed,
  type Call,
  type ClassFacts,
  CONSTRUCTOR,
  dottedName,
  type Expression,
  type Method,
  type Name,
  receiverOf,
  type Scope,
  simpleName,
  type TypeName,
  uncapitalized,
  type Variable,
} from './facts';
import type { Project } from './project';
import { assignmentsTo } from './unparsed-methods';

// What a name or a call refers to, and the type of an expression, as far as the project's own source tells.

/** A type's name, with the scope that gives it a meaning. */
export interface Type extends TypeName {
  scope: Scope;
}

/** The libraries' types that matter, by what they do. */
const API_TYPES = {
  template: /^Jms(Template(102)?|Operations)$/,
  messagingTemplate: /^Jms(MessagingTemplate|MessageOperations)$/,
  client: /^JmsClient$/,
  session: /^(XA|ActiveMQ|MQ|Jms|AQjms)?((Queue|Topic)?Session|JMSContext)$/,
  producer: /^(ActiveMQ|MQ|Jms|AQjms)?(MessageProducer|QueueSender|TopicPublisher|JMSProducer|Producer)$/,
  requestor: /^(Queue|Topic)Requestor$/,
  container: /^(Default|Simple|Abstract(Polling)?)MessageListenerContainer(102)?$/,
  endpoint: /^(Simple|Method)JmsListenerEndpoint$/,
  factory: /^(Default|Simple|Abstract)?JmsListenerContainerFactory$/,
  handler: /^Jms(SendingMessageHandler|OutboundGateway|DestinationPollingSource)$/,
  adapter: /^MessageListenerAdapter$/,
  queue: /^(ActiveMQ|MQ|Jms|HornetQ|Tibjms|AMQ|Temporary)?Queue$/,
  topic: /^(ActiveMQ|MQ|Jms|HornetQ|Tibjms|AMQ|Temporary)?Topic$/,
  destination: /^(ActiveMQ|MQ|Jms)?Destination$/,
};

/** `other` is a type that is known to be none of them. */
export type ApiType = keyof typeof API_TYPES | 'other';

const API_PACKAGE =
  /^(?:(?:javax|jakarta|oracle|org\.springframework(?:\.integration)?|org\.hornetq|org\.apache\.qpid|com\.ibm\.mq(?:\.jakarta)?|com\.ibm\.msg\.client(?:\.jakarta)?)\.jms|org\.apache\.activemq(?:\.command|\.artemis\.jms\.client|$)|com\.tibco\.tibjms|com\.sun\.messaging|org\.apache\.qpid\.client)\b/;

/** What the libraries' methods return, where that is all that shows the type. */
const RETURNED: Record<string, string> = {
  getJmsTemplate: 'org.springframework.jms.core.JmsTemplate',
  createSession: 'jakarta.jms.Session',
  createQueueSession: 'jakarta.jms.Session',
  createTopicSession: 'jakarta.jms.Session',
  createContext: 'jakarta.jms.JMSContext',
  createProducer: 'jakarta.jms.MessageProducer',
  createSender: 'jakarta.jms.MessageProducer',
  createPublisher: 'jakarta.jms.MessageProducer',
};

const MOCK_ANNOTATIONS = ['Mock', 'MockBean', 'MockitoBean', 'MockK', 'MockkBean', 'RelaxedMockK', 'InjectMock'];
/** A call on what these return describes a call, and makes none. */
const MOCK_CALL = /^(mockk?|create(Nice|Strict)?Mock|verify|when|whenever|given|then|should)$/;

/** Variables and methods whose types are inferred from each other could go round for ever. */
const DEEPEST = 30;

export function variableOf(project: Project, name: Name, depth = 0): Variable | undefined {
  if (name.variable) return name.variable;
  if (name.target) {
    const owner = classOf(project, name.target, depth + 1);
    return owner && fieldOf(project, owner, name.name);
  }
  for (let scope: Scope | undefined = name.scope; scope; scope = scope.parent) {
    if (name.name === 'this' && (scope.receiver || scope === scope.owner.scope)) return scope.receiver;
    const found = scope.variables.findLast(
      (each) => each.name === name.name && (each.kind !== 'local' || each.from < name.from) && !initializes(each, name),
    );
    if (found) return found;
  }
  const member = simpleName(name.scope.facts.imports.get(name.name) ?? name.name);
  for (const owner of ownersInReach(project, name.name, name.scope)) {
    const field = fieldOf(project, owner, member);
    if (field) return field;
  }
  return undefined;
}

/** Kotlin's `val name = name` means another variable on the right. */
const initializes = ({ initializer, kind }: Variable, name: Name): boolean => kind === 'local' && initializer === name;

/** The project's class that an expression names, or is an instance of. */
export function classOf(project: Project, expression: Expression, depth = 0): ClassFacts | undefined {
  if (depth > DEEPEST) return undefined;
  if (expression.kind === 'call' && expression.body) return expression.body;
  const type = typeOf(project, expression, depth + 1);
  if (type) return classNamed(project, type.name, type.scope);
  const name = dottedName(expression)?.replace(/\.(Companion|INSTANCE)$/, '');
  if (name === 'this' || name?.endsWith('.this')) return expression.scope.owner;
  if (name === 'super') return hierarchyOf(project, expression.scope.owner)[1];
  return name === undefined ? undefined : classNamed(project, name, expression.scope);
}

/** The project's method or constructor that a call runs. */
export function methodOf(project: Project, call: Call, depth = 0): Method | undefined {
  const best = (owner: ClassFacts | undefined): Method | undefined => {
    const methods = owner ? methodsOf(project, owner, call.isNew ? CONSTRUCTOR : call.name) : [];
    const fitting = methods.filter(
      ({ parameters }) =>
        call.args.length <= parameters.length &&
        call.args.length >= parameters.filter(({ initializer }) => !initializer).length,
    );
    if (fitting.length < 2) return fitting[0];
    const types = call.args.map((arg) => simpleName(typeOf(project, arg, depth + 1)?.name ?? ''));
    const fit = ({ parameters }: Method): number =>
      types.reduce((sum, type, index) => {
        const wanted = simpleName(parameters[index]!.type?.name ?? '');
        return sum + (type === wanted ? 1 : type && (type === 'String' || wanted === 'String') ? -1 : 0);
      }, 0);
    return fitting.toSorted((a, b) => fit(b) - fit(a))[0];
  };
  if (call.isNew) return best(classNamed(project, call.name, call.scope));
  const receiver = receiverOf(call);
  const member = receiver && best(classOf(project, receiver, depth + 1));
  if (member || (call.target && !call.scope.facts.file.endsWith('.kt'))) return member;
  for (const owner of ownersInReach(project, call.name, call.scope)) {
    const method = best(owner);
    // With a target, only an extension function of Kotlin can be meant.
    if (method && (!call.target || method.isExtension)) return method;
  }
  return undefined;
}

/** The property that `getName()` or a record's `name()` reads. */
export const propertyNameOf = ({ name }: { name: string }): string =>
  uncapitalized(name.replace(/^(get|is)(?=[A-Z])/, ''));

/** The field behind a getter that is not written out: Lombok's, a record's, or Kotlin's as Java sees it. */
export function fieldBehind(project: Project, call: Call, depth = 0): Variable | undefined {
  if (call.args.length > 0 || call.isNew) return undefined;
  const owner = call.target ? classOf(project, call.target, depth + 1) : call.scope.owner;
  if (owner?.isEnum && call.name === 'name') return undefined;
  return owner && (fieldOf(project, owner, propertyNameOf(call)) ?? fieldOf(project, owner, call.name.slice(3)));
}

export function typeOfVariable(project: Project, variable: Variable, depth = 0): Type | undefined {
  const { type, initializer, scope } = variable;
  const values = [initializer, ...assignmentsTo(scope.facts, variable).map(({ value }) => value)];
  if (annotationNamed(variable, ...MOCK_ANNOTATIONS) || values.some(isMockCall))
    return { name: 'Mock', args: [], scope };
  return type ? { ...type, scope } : initializer && typeOf(project, initializer, depth + 1);
}

const isMockCall = (value: Expression | undefined): boolean => value?.kind === 'call' && MOCK_CALL.test(value.name);

export function typeOf(project: Project, expression: Expression, depth = 0): Type | undefined {
  const { scope } = expression;
  if (depth > DEEPEST) return undefined;
  switch (expression.kind) {
    case 'string':
    case 'concat':
      return { name: 'String', args: [], scope };
    case 'cast':
      return { ...expression.type, scope };
    case 'choice':
      return expression.options[0] && typeOf(project, expression.options[0], depth + 1);
    case 'name': {
      const variable = variableOf(project, expression, depth + 1);
      if (variable) return typeOfVariable(project, variable, depth + 1);
      // The field may be inherited from a library's class, or be a getter that Kotlin reads as a property.
      return expression.name === 'jmsTemplate' ? { name: RETURNED.getJmsTemplate!, args: [], scope } : undefined;
    }
    case 'call':
      return typeOfCall(project, expression, depth + 1);
    default:
      return undefined;
  }
}

function typeOfCall(project: Project, call: Call, depth: number): Type | undefined {
  const { name, scope, target } = call;
  const named = (type: string): Type => ({ name: type, args: [], scope });
  if (call.isNew) return named(name);
  if (isMockCall(call)) return named('Mock');
  const method = methodOf(project, call, depth);
  if (method?.returnType) return { ...method.returnType, scope: method.owner.scope };
  if (method) return method.returns[0] && typeOf(project, method.returns[0], depth + 1);
  const field = fieldBehind(project, call, depth);
  if (field) return typeOfVariable(project, field, depth);
  const literal = call.args.at(-1);
  if (name === 'getBean' && literal?.kind === 'class') return named(literal.type);
  if (Object.hasOwn(RETURNED, name)) {
    const isJms = name === 'getJmsTemplate' || mayBeJms(project, call, depth);
    return isJms ? named(RETURNED[name]!) : undefined;
  }
  const ofTarget =
    target && /^(set[A-Z]|get$|getObject$|getIfAvailable$)/.test(name) && typeOf(project, target, depth + 1);
  if (!ofTarget) return undefined;
  // The setters of a JMSProducer return it. A provider or a thread-local returns what it holds.
  if (name.startsWith('set')) return ofTarget;
  return ofTarget.args.at(-1) && { ...ofTarget.args.at(-1)!, scope: ofTarget.scope };
}

/** Whether a method such as `createConsumer` is that of JMS. A receiver of unknown type is, in a file that imports JMS. */
export function mayBeJms(project: Project, call: Call, depth = 0): boolean {
  const receiver = receiverOf(call);
  if (!receiver) return false;
  const type = typeOf(project, receiver, depth + 1);
  if (type && /^create(\w*Session|Context)$/.test(call.name)) return isInApiPackage(type);
  if (type) return apiTypeOf(project, type) === 'session';
  const { imports, wildcardImports } = call.scope.facts;
  return [...imports.values(), ...wildcardImports].some((path) => API_PACKAGE.test(path));
}

function isInApiPackage({ name, scope }: Type): boolean {
  const { imports, wildcardImports } = scope.facts;
  const qualified = name.includes('.') ? name : imports.get(name);
  if (qualified) return API_PACKAGE.test(qualified.slice(0, qualified.lastIndexOf('.')));
  return wildcardImports.some((path) => API_PACKAGE.test(path));
}

export function apiTypeOf(project: Project, type: Type): ApiType {
  const { name, scope } = type;
  const owner = name.includes('.') && isInApiPackage(type) ? undefined : classNamed(project, name, scope);
  if (owner && !(scope.facts.imports.has(name) && isInApiPackage(type))) return apiTypeOfClass(project, owner);
  const simple = simpleName(scope.facts.imports.get(name) ?? name);
  // While an import is not written yet, a name that says JMS is enough.
  const saysJms = /Jms|JMS|ActiveMQ/.test(simple) && !name.includes('.') && !scope.facts.imports.has(name);
  if (!saysJms && !isInApiPackage(type)) return 'other';
  return (Object.keys(API_TYPES) as (keyof typeof API_TYPES)[]).find((key) => API_TYPES[key].test(simple)) ?? 'other';
}

export function apiTypeOfClass(project: Project, owner: ClassFacts): ApiType {
  const inherited = hierarchyOf(project, owner).flatMap(({ supertypes, scope }) =>
    supertypes
      .filter(({ name }) => !classNamed(project, name, scope))
      .map((type) => apiTypeOf(project, { ...type, scope })),
  );
  return inherited.find((type) => type !== 'other') ?? 'other';
}

/** Undefined if the type is not known. */
export function apiTypeOfValue(project: Project, expression: Expression): ApiType | undefined {
  const type = typeOf(project, expression);
  return type && apiTypeOf(project, type);
}

export const isDestinationType = (type: ApiType | undefined): boolean =>
  type === 'queue' || type === 'topic' || type === 'destination';
