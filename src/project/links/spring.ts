import { classNamed } from './classes';
import {
  type Annotation,
  annotationNamed,
  argumentOf,
  type Call,
  chainBefore,
  type Expression,
  itemsOf,
  type Method,
  receiverOf,
  repeatedAnnotations,
  type Span,
  spanOf,
  unknownAt,
} from './facts';
import { listenerOf } from './listeners';
import { UNKNOWN } from './module-settings';
import { beansNamed, constantText, originsOf, type Path, startPath } from './origins';
import type { Project } from './project';
import { objectsOf, propertyOf } from './properties';
import type { Site } from './site';
import { apiTypeOfClass, apiTypeOfValue, classOf, isDestinationType, typeOf, variableOf } from './types';
import { type Value, valuesOf } from './values';

// Spring's JMS: listeners, templates, JmsClient, containers and Spring Integration's adapters.

const BOOT_DOMAIN = '${spring.jms.pub-sub-domain:false}';
const BOOT_DEFAULT_DESTINATION = '${spring.jms.template.default-destination}';

const expanding = (project: Project): Path => ({ ...startPath(project), expands: true });

export function springSitesOnMethod(project: Project, method: Method): Site[] {
  const valuesIn = (expression: Expression | undefined): Value[] | undefined =>
    expression && valuesOf(expression, expanding(project));
  const listeners = listenerAnnotations(project, method).flatMap(({ annotation, on }): Site[] => {
    const destination =
      argumentOf(on, 'destination') ?? argumentOf(annotation, 'destination') ?? argumentOf(on, 'value');
    const argument = (name: string): Expression | undefined => argumentOf(on, name) ?? argumentOf(annotation, name);
    const given = argument('containerFactory');
    const name = given ? constantText(given, startPath(project)) : 'jmsListenerContainerFactory';
    const isDeclared = name !== undefined && beansNamed(name, on.scope, { project }).length > 0;
    const factory: Expression | undefined = isDeclared ? { kind: 'bean', name, ...spanOf(on) } : undefined;
    const byDefault = name === 'jmsListenerContainerFactory' ? { isTopic: [BOOT_DOMAIN] } : 'unknown';
    return [
      {
        role: 'listens',
        at: on.from,
        scope: on.scope,
        method,
        written: destination?.scope.facts === on.scope.facts ? destination : on,
        values: valuesIn(destination ?? unknownAt(on))!,
        domain: factory ? domainOf(project, factory) : byDefault,
        selector: valuesIn(argument('selector')),
        subscription: valuesIn(argument('subscription')),
        listener: method,
        factory,
      },
    ];
  });
  // Beside @MessageMapping or @KafkaListener, @SendTo is not about JMS.
  const sendTo = annotationNamed(method, 'SendTo') ?? annotationNamed(method.owner, 'SendTo');
  const [listener] = listeners;
  const isVoid = method.returnType ? /^(void|Unit)$/.test(method.returnType.name) : method.returns.length === 0;
  if (!listener || !sendTo || isVoid) return listeners;
  const { factory } = listener;
  const replies = itemsOf(argumentOf(sendTo, 'value')).map((written): Site => ({
    role: 'sends',
    at: sendTo.from,
    scope: sendTo.scope,
    method,
    written,
    values: valuesIn(written)!,
    domain: factory ? domainOf(project, factory, undefined, 'setReplyPubSubDomain') : listener.domain,
  }));
  return [...listeners, ...replies];
}

/** `on` is what the method has: `@JmsListener` itself, or an annotation of the project that is annotated with it. */
function listenerAnnotations(project: Project, method: Method): { annotation: Annotation; on: Annotation }[] {
  const composed = method.annotations.flatMap((on) => {
    const declared = classNamed(project, on.type, on.scope);
    return declared ? repeatedAnnotations(declared, 'JmsListener').map((annotation) => ({ annotation, on })) : [];
  });
  return [...repeatedAnnotations(method, 'JmsListener').map((on) => ({ annotation: on, on })), ...composed];
}

/** Whether a template, a factory or a container takes names for topics. `first` is a setter that overrides the usual one. */
function domainOf(project: Project, object: Expression, use?: Span, first?: string): Site['domain'] {
  const isTopic = withWrapped(object, startPath(project)).flatMap(({ expression, path }) => {
    const resolver = propertyOf(path, ['setDestinationResolver'], use)[0]?.expression;
    if (resolver && !isPlainResolver(project, resolver)) return [UNKNOWN];
    const overriding = first ? propertyOf(path, [first], use) : [];
    const set = overriding.length > 0 ? overriding : propertyOf(path, ['setPubSubDomain'], use);
    // Spring Boot's configurer sets the domain too, over what was set before it.
    const configured = path.variables.flatMap((variable) =>
      (variable.scope.facts.callsByName.get('configure') ?? []).filter(
        ({ args: [factory] }) => factory?.kind === 'name' && variableOf(project, factory) === variable,
      ),
    )[0];
    if (
      configured &&
      overriding.length === 0 &&
      set.every(({ call }) => call.scope.method === configured.scope.method && call.from < configured.from)
    )
      return [BOOT_DOMAIN];
    if (set.length > 0)
      return set.flatMap((each) =>
        each.isForOtherUse ? [UNKNOWN] : valuesOf(each.expression, each.path).map(({ text }) => text),
      );
    if (!expression) return [BOOT_DOMAIN];
    return expression.kind === 'call' && expression.isNew && !classNamed(project, expression.name, expression.scope)
      ? ['false']
      : [UNKNOWN];
  });
  return { isTopic };
}

function isPlainResolver(project: Project, resolver: Expression): boolean {
  return originsOf(resolver, startPath(project)).every(
    ({ expression }) =>
      expression.kind === 'call' && !expression.body && /(Dynamic|Simple)DestinationResolver$/.test(expression.name),
  );
}

/** The objects of an expression. A `JmsMessagingTemplate` or a `JmsClient` is followed to the template that it wraps. */
function withWrapped(object: Expression, start: Path): ReturnType<typeof objectsOf> {
  const { project } = start;
  return objectsOf(object, start).flatMap((found) => {
    const { expression, path } = found;
    const made = expression?.kind === 'call' ? chainBefore(expression).at(-1) : undefined;
    const given = made?.args[0] ?? propertyOf(path, ['setJmsTemplate'])[0]?.expression;
    const isTemplate =
      given &&
      (given.kind === 'bean'
        ? /MessagingTemplate$/.test(made?.name ?? '')
        : apiTypeOfValue(project, given) === 'template');
    if (isTemplate) return objectsOf(given, path);
    if (made?.target?.kind === 'name' && made.target.name === 'JmsClient')
      return [{ expression: { ...made, isNew: true, name: 'JmsTemplate' }, path }];
    const type = expression ? undefined : apiTypeOfValue(project, object);
    if (type !== 'messagingTemplate' && type !== 'client') return [found];
    // Spring Boot builds these on the application's own template, if it has one.
    const template = { name: 'org.springframework.jms.core.JmsTemplate', args: [] };
    const getBean: Call = {
      kind: 'call',
      name: 'getBean',
      args: [{ kind: 'class', type: template.name, ...spanOf(object) }],
      nameAt: 0,
      ...spanOf(object),
    };
    return objectsOf(getBean, path);
  });
}

/** By method of `JmsTemplate`, its role and how many arguments it has without a destination. */
const TEMPLATE_METHODS: Record<string, [Site['role'], number]> = {
  send: ['sends', 1],
  convertAndSend: ['sends', 1],
  sendAndReceive: ['sends', 1],
  convertSendAndReceive: ['sends', 2],
  receive: ['listens', 0],
  receiveAndConvert: ['listens', 0],
  receiveSelected: ['listens', 1],
  receiveSelectedAndConvert: ['listens', 1],
};

export function springSitesOfCall(project: Project, call: Call): Site[] {
  const { name } = call;
  if (Object.hasOwn(TEMPLATE_METHODS, name)) return clientSites(project, call) ?? templateSites(project, call);
  if (/^set((Request|Reply)?Destination(Name)?|DefaultResponse(Destination|QueueName|TopicName))$/.test(name))
    return containerSites(project, call);
  if (/^((request|reply)D|d)estination(Name|Expression)?$|^container$/.test(name))
    return integrationSites(project, call);
  return [];
}

function templateSites(project: Project, call: Call): Site[] {
  const { name, args, scope } = call;
  const receiver = receiverOf(call);
  const type = receiver ? apiTypeOfValue(project, receiver) : apiTypeOfClass(project, scope.owner);
  if (type !== 'template' && type !== 'messagingTemplate') return [];
  const [role, without] = TEMPLATE_METHODS[name]!;
  const template = receiver ?? unknownAt(call);
  const hasDestination = namesDestination(project, call, without);
  const selector = name.includes('Selected') ? args[hasDestination ? 1 : 0] : undefined;
  return [
    {
      role,
      at: call.nameAt,
      scope,
      written: hasDestination ? args[0]! : (call.target ?? call),
      values: hasDestination ? valuesOf(args[0]!, startPath(project)) : defaultDestinationOf(project, template, call),
      domain: domainOf(project, template, call),
      selector: selector && valuesOf(selector, startPath(project)),
    },
  ];
}

/** The overloads differ in whether the first argument is the destination, and some have as many arguments as others. */
function namesDestination(project: Project, { name, args }: Call, without: number): boolean {
  const [first, second] = args;
  if (!first || args.length <= without || (first.kind === 'class' && args.length === 1)) return false;
  if (isDestinationType(apiTypeOfValue(project, first))) return true;
  if (!name.startsWith('convert') || args.length > without + 1) return true;
  // What is left is (destination, payload) or (payload, postProcessor).
  const last = name === 'convertAndSend' ? second! : args[2]!;
  const isFunction = last.kind === 'lambda' || last.scope.facts.text.slice(last.from, last.to).match(/^[\w.]+::\w+$/);
  const owner = classOf(project, last);
  const typeNames = [typeOf(project, last)?.name, ...(owner?.supertypes.map((type) => type.name) ?? [])];
  return !isFunction && !typeNames.some((type) => type?.endsWith('PostProcessor'));
}

function defaultDestinationOf(project: Project, template: Expression, use: Call): Value[] {
  const setters = ['setDefaultDestination', 'setDefaultDestinationName'];
  return withWrapped(template, startPath(project)).flatMap(({ expression, path }) => {
    const set = propertyOf(path, setters, use);
    if (set.length === 0)
      return [{ text: expression ? UNKNOWN : BOOT_DEFAULT_DESTINATION, callers: [], isAmbiguous: path.isAmbiguous }];
    return set.flatMap((each) =>
      valuesOf(each.expression, { ...each.path, isAmbiguous: each.path.isAmbiguous || set.length > 1 }),
    );
  });
}

/** `client.destination("orders").withPriority(9).send(order)`. Undefined if the call is not such a one. */
function clientSites(project: Project, call: Call): Site[] | undefined {
  const start = chainBefore(call).at(-1)!.target;
  const held =
    start?.kind === 'name' && /OperationSpec$|^$/.test(typeOf(project, start)?.name ?? '')
      ? originsOf(start, startPath(project))[0]?.expression
      : undefined;
  const chain = [...chainBefore(call), ...(held?.kind === 'call' ? chainBefore(held) : [])];
  const chosen = chain.find(({ name }) => name === 'destination');
  const [written] = chosen?.args ?? [];
  const client = chosen?.target;
  if (!written || !client) return undefined;
  const first = chain.at(-1)!.target;
  if (apiTypeOfValue(project, client) !== 'client' && !(first?.kind === 'name' && first.name === 'JmsClient'))
    return undefined;
  const selector = call.name.startsWith('receive') ? call.args.find(({ kind }) => kind !== 'class') : undefined;
  return [
    {
      role: call.name.startsWith('send') ? 'sends' : 'listens',
      at: call.nameAt,
      scope: call.scope,
      written: written.scope.facts === call.scope.facts ? written : call,
      values: valuesOf(written, startPath(project)),
      domain: domainOf(project, client, call),
      selector: selector && valuesOf(selector, startPath(project)),
    },
  ];
}

/** A listener container, a programmatic endpoint, or the adapter that sends a listener's result. */
function containerSites(project: Project, call: Call): Site[] {
  const {
    name,
    scope,
    args: [written],
  } = call;
  const receiver = receiverOf(call);
  const type = receiver ? apiTypeOfValue(project, receiver) : apiTypeOfClass(project, scope.owner);
  if (written && receiver && type === 'handler') {
    const listens = name.includes('Reply') || typeOf(project, receiver)!.name.endsWith('Source');
    const values = valuesOf(written, startPath(project));
    return [{ role: listens ? 'listens' : 'sends', at: call.nameAt, scope, written, values, domain: 'unknown' }];
  }
  if (!written || type !== (name.includes('Response') ? 'adapter' : type === 'endpoint' ? type : 'container'))
    return [];
  const start = { ...startPath(project), expands: /\.xml$/i.test(scope.facts.file) };
  const site = { at: call.nameAt, scope, written, values: valuesOf(written, start) };
  if (type === 'adapter') return [{ ...site, role: 'sends', domain: name.includes('Topic') ? 'topic' : 'queue' }];
  const object = receiver ?? unknownAt(call);
  const { path } = objectsOf(object, start)[0]!;
  const valuesFor = (...setters: string[]): Value[] | undefined => {
    const [set] = propertyOf(path, setters);
    return set && valuesOf(set.expression, set.path);
  };
  const registered = (scope.facts.callsByName.get('registerEndpoint') ?? [])
    .concat(
      scope.facts.callsByName.get('registerListenerContainer') ?? [],
      scope.facts.callsByName.get('createListenerContainer') ?? [],
    )
    .find(({ args: [endpoint] }) => endpoint?.kind === 'name' && variableOf(project, endpoint) === path.variables[0]);
  const byDefault: Expression | undefined =
    beansNamed('jmsListenerContainerFactory', scope, path).length > 0
      ? { kind: 'bean', name: 'jmsListenerContainerFactory', ...spanOf(call) }
      : undefined;
  const ofRegistrar = scope.facts.callsByName.get('setContainerFactory')?.[0]?.args[0];
  const factory =
    type === 'container'
      ? object
      : registered?.name === 'createListenerContainer'
        ? registered.target
        : (registered?.args[1] ?? ofRegistrar ?? byDefault);
  const [listener] = propertyOf(path, ['setMessageListener', 'setupMessageListener']);
  return [
    {
      ...site,
      role: 'listens',
      domain: factory ? domainOf(project, factory) : { isTopic: [BOOT_DOMAIN] },
      selector: valuesFor('setSelector', 'setMessageSelector'),
      subscription: valuesFor('setSubscription', 'setSubscriptionName', 'setDurableSubscriptionName'),
      listener: listener && listenerOf(listener.expression, listener.path),
      factory,
    },
  ];
}

/** Spring Integration's `Jms.outboundAdapter(factory).destination("orders")` and its like. */
function integrationSites(project: Project, call: Call): Site[] {
  const chain = chainBefore(call);
  const {
    name: adapter,
    target,
    args: [source],
  } = chain.at(-1)!;
  const written = call.args[call.name === 'container' ? 1 : 0];
  if (!written || target?.kind !== 'name' || target.name !== 'Jms') return [];
  const isOutbound = adapter.startsWith('outbound');
  const values = valuesOf(call.name.endsWith('Expression') ? unknownAt(written) : written, startPath(project));
  const statement = call.scope.facts.calls.filter(({ from }) => from === call.from);
  const end = Math.max(...statement.map(({ to }) => to));
  const saysTopic = /[pP]ubSubDomain\(\s*true/.test(call.scope.facts.text.slice(call.from, end));
  const isTemplate = source && apiTypeOfValue(project, source) === 'template';
  const domain =
    saysTopic || adapter.startsWith('publishSubscribe') ? 'topic' : isTemplate ? domainOf(project, source) : 'queue';
  const roles: Site['role'][] = /^(\w+C|c)hannel$/.test(adapter)
    ? ['sends', 'listens']
    : [isOutbound === call.name.startsWith('reply') ? 'listens' : 'sends'];
  return roles.map((role) => ({ role, at: call.nameAt, scope: call.scope, written, values, domain }));
}
