import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { capitalized } from '../../jms/wording';
import {
  addCall,
  addClass,
  addVariable,
  type Annotation,
  emptyFacts,
  type Expression,
  type FileFacts,
  nameOf,
  type Scope,
  simpleName,
  type Span,
  stringAt,
  unknownAt,
  type Variable,
} from './facts';

// Reads Spring's, Camel's and Java EE's XML as the Java that would do the same: a bean is a field, a property a call of
// its setter, and a route's step a call of that name.

const ROOTS =
  /<(?:[\w-]+:)?(?:beans|blueprint|camel|camelContext|routes?|routeContext|ejb-jar|jboss:ejb-jar|messaging-deployment|configuration|server|Context|web-app|application|resources)[\s>]/;

const CONTAINER = 'org.springframework.jms.listener.DefaultMessageListenerContainer';
const ADAPTER = 'org.springframework.jms.listener.adapter.MessageListenerAdapter';
const TEMPLATE = 'org.springframework.jms.core.JmsTemplate';

export function readXml(file: string, text: string): FileFacts {
  const facts = emptyFacts(file, text);
  if (!ROOTS.test(text)) return facts;
  // The parser counts a character outside the basic plane once, and a declaration must be the very first thing.
  const plain = text.replace(/[\ud800-\udfff]/g, '?').replace(/^\s+<\?xml[^>]*>/, (start) => ' '.repeat(start.length));
  try {
    visit(parseXml(plain, { includeOffsets: true, ignoreUndefinedEntities: true }).root!, facts.top.scope);
  } catch (error) {
    const { line } = error as { line?: number };
    throw line === undefined ? error : new Error(`Line ${line} is not well-formed XML.`, { cause: error });
  }
  return facts;
}

const localName = ({ name }: XmlElement): string => name.slice(name.indexOf(':') + 1);
const elementsIn = (element: XmlElement, name?: string): XmlElement[] =>
  element.children.filter(
    (child): child is XmlElement => child instanceof XmlElement && (!name || localName(child) === name),
  );
const spanAt = ({ start, end }: XmlElement, scope: Scope): Span => ({ scope, from: start, to: end });

function namespaceOf(
  element: XmlElement,
  prefix = element.name.slice(0, Math.max(element.name.indexOf(':'), 0)),
): string {
  const declared = element.attributes[prefix ? `xmlns:${prefix}` : 'xmlns'];
  return declared ?? (element.parent instanceof XmlElement ? namespaceOf(element.parent, prefix) : '');
}

/** An attribute as a string, whose span has the quotes as one in Java does. */
function attribute(element: XmlElement, name: string, scope: Scope): Expression | undefined {
  const value = element.attributes[name];
  if (value === undefined) return undefined;
  const written = scope.facts.text.slice(element.start, elementsIn(element)[0]?.start ?? element.end);
  const match = [...written.matchAll(/([\w:.-]+)\s*=\s*("[^"]*"|'[^']*')/dg)].find((each) => each[1] === name);
  const [from, to] = match?.indices?.[2] ?? [0, 0];
  return stringAt({ scope, from: element.start + from, to: element.start + to }, value);
}

function reference(element: XmlElement, name: string, scope: Scope): Expression | undefined {
  const written = attribute(element, name, scope);
  return written && { ...written, kind: 'bean', name: element.attributes[name]! };
}

function childText(element: XmlElement, name: string, scope: Scope): Expression | undefined {
  const [child] = elementsIn(element, name);
  return child && stringAt(spanAt(child, scope), child.text.trim());
}

function addBean(element: XmlElement, scope: Scope, type: string, args: Expression[] = [], name = ''): Variable {
  const span = spanAt(element, scope);
  const initializer = addCall({ name: type, isNew: true, args, nameAt: span.from, ...span });
  return addVariable(scope, {
    name,
    kind: 'field',
    type: { name: type, args: [] },
    annotations: [],
    initializer,
    from: span.from,
  });
}

function addAlias(element: XmlElement, scope: Scope, name: string | undefined, bean: Expression | undefined): void {
  if (name) addVariable(scope, { name, kind: 'field', annotations: [], initializer: bean, from: element.start });
}

/** The call is on the line of the bean. */
function set(bean: Variable, property: string, value: Expression | undefined): void {
  const { scope, from } = bean;
  if (value)
    addCall({
      name: `set${capitalized(property)}`,
      target: nameOf(bean),
      args: [value],
      scope,
      from,
      to: from,
      nameAt: from,
    });
}

function visit(element: XmlElement, scope: Scope): void {
  const name = localName(element);
  const namespace = namespaceOf(element);
  const { id = '', physicalName } = element.attributes;
  if (/camel/.test(namespace) || (!namespace && /^(routes?|camel(Context)?)$/.test(name)))
    return readCamel(element, scope);
  if (name === 'bean') return void readBean(element, scope);
  if (name === 'listener-container' || name === 'jca-listener-container') {
    if (/schema\/jms|^$/.test(namespace)) readListenerContainer(element, scope);
  } else if (namespace.endsWith('/integration/jms')) readIntegration(element, scope);
  else if (name === 'alias') addAlias(element, scope, element.attributes.alias, reference(element, 'name', scope));
  else if (name === 'jndi-lookup')
    set(addBean(element, scope, 'JndiObjectFactoryBean', [], id), 'jndiName', attribute(element, 'jndi-name', scope));
  else if ((name === 'queue' || name === 'topic') && physicalName !== undefined) readDestination(element, scope);
  else if (name === 'message-driven') readMessageDriven(element, scope);
  else readJndiBinding(element, scope);
  for (const child of elementsIn(element)) visit(child, scope);
}

function readDestination(element: XmlElement, scope: Scope): Variable {
  const type = `org.apache.activemq.command.ActiveMQ${capitalized(localName(element))}`;
  return addBean(
    element,
    scope,
    type,
    [attribute(element, 'physicalName', scope)!],
    element.attributes.id ?? element.attributes.name,
  );
}

function readBean(element: XmlElement, scope: Scope): Variable {
  const { attributes } = element;
  const siblings = element.parent instanceof XmlElement ? elementsIn(element.parent, 'bean') : [];
  const parent = attributes.parent ? siblings.find((each) => each.attributes.id === attributes.parent) : undefined;
  const given = [...elementsIn(element, 'constructor-arg'), ...elementsIn(element, 'argument')];
  const args = given
    .toSorted((a, b) => Number(a.attributes.index ?? given.indexOf(a)) - Number(b.attributes.index ?? given.indexOf(b)))
    .map((arg) => ({ name: arg.attributes.name, value: valueIn(arg, scope) }));
  const properties = new Map<string, Expression>();
  for (const each of parent ? [parent, element] : [element]) {
    for (const written of Object.keys(each.attributes)) {
      const [, prefix, name = '', isReference] = /^([\w-]+):(.+?)(-ref)?$/.exec(written) ?? [];
      const kind = prefix && /\/schema\/([pc])$/.exec(namespaceOf(each, prefix))?.[1];
      if (!kind) continue;
      const value = (isReference ? reference : attribute)(each, written, scope)!;
      if (kind === 'c') args.push({ name: name.startsWith('_') ? undefined : name, value });
      else
        properties.set(
          name.replace(/-(.)/g, (_dash, letter: string) => letter.toUpperCase()),
          value,
        );
    }
    for (const property of elementsIn(each, 'property'))
      properties.set(property.attributes.name ?? '', valueIn(property, scope));
  }
  const [id, ...aliases] = `${attributes.id ?? ''} ${attributes.name ?? ''}`.match(/[^,;\s]+/g) ?? [];
  const type = attributes.class ?? parent?.attributes.class ?? '';
  const bean = addBean(
    element,
    scope,
    type.trim(),
    args.map(({ value }) => value),
    id,
  );
  for (const alias of aliases) addAlias(element, scope, alias, { kind: 'bean', name: id!, ...spanAt(element, scope) });
  if (bean.initializer?.kind === 'call') bean.initializer.argNames = args.map(({ name }) => name);
  if (attributes.primary === 'true') bean.annotations.push(annotationAt(element, scope, 'Primary', {}));
  if (attributes.abstract !== 'true') for (const [name, value] of properties) set(bean, name, value);
  return bean;
}

/** The value of a property or a constructor's argument. */
function valueIn(element: XmlElement, scope: Scope): Expression {
  const direct = attribute(element, 'value', scope) ?? reference(element, 'ref', scope);
  const inner = elementsIn(element).find((child) => localName(child) !== 'description');
  if (direct || !inner) return direct ?? unknownAt(spanAt(element, scope));
  const span = spanAt(inner, scope);
  const name = localName(inner);
  if (name === 'value') return stringAt(span, inner.text.trim());
  if (name === 'ref') return reference(inner, Object.keys(inner.attributes)[0] ?? '', scope) ?? unknownAt(span);
  if (name === 'constant' && inner.attributes['static-field']) {
    const field = inner.attributes['static-field'];
    const target: Expression = { kind: 'name', name: field.slice(0, field.lastIndexOf('.')), ...span };
    return { kind: 'name', name: simpleName(field), target, ...span };
  }
  const before = scope.variables.length;
  visit(inner, scope);
  const isOneBean = /^(bean|queue|topic|jndi-lookup)$/.test(name) && scope.variables.length > before;
  return isOneBean ? { ...nameOf(scope.variables.at(-1)!), ...span } : unknownAt(span);
}

function readListenerContainer(element: XmlElement, scope: Scope): void {
  const isTopic = (name: string): Expression | undefined => {
    const type = attribute(element, name, scope);
    return type?.kind === 'string'
      ? stringAt(type, type.value.includes('${') ? type.value : String(/topic/i.test(type.value)))
      : undefined;
  };
  const factoryId = element.attributes['factory-id'];
  if (factoryId) {
    const factory = addBean(
      element,
      scope,
      'org.springframework.jms.config.DefaultJmsListenerContainerFactory',
      [],
      factoryId,
    );
    set(factory, 'pubSubDomain', isTopic('destination-type'));
  }
  for (const listener of elementsIn(element, 'listener')) {
    const adapter = addBean(listener, scope, ADAPTER);
    set(adapter, 'delegate', reference(listener, 'ref', scope));
    set(adapter, 'defaultListenerMethod', attribute(listener, 'method', scope));
    const repliesToTopic = /topic/i.test(
      element.attributes['response-destination-type'] ?? element.attributes['destination-type'] ?? '',
    );
    set(
      adapter,
      repliesToTopic ? 'defaultResponseTopicName' : 'defaultResponseQueueName',
      attribute(listener, 'response-destination', scope),
    );
    const container = addBean(listener, scope, CONTAINER);
    set(container, 'destinationName', attribute(listener, 'destination', scope));
    set(container, 'pubSubDomain', isTopic('destination-type'));
    set(container, 'destinationResolver', reference(element, 'destination-resolver', scope));
    set(container, 'messageSelector', attribute(listener, 'selector', scope));
    set(container, 'subscriptionName', attribute(listener, 'subscription', scope));
    set(container, 'messageListener', nameOf(adapter));
  }
}

/** Spring Integration's adapters, gateways and channels. */
function readIntegration(element: XmlElement, scope: Scope): void {
  const name = localName(element);
  const span = spanAt(element, scope);
  const destinationOf = (prefix: string): Expression | undefined =>
    reference(element, `${prefix}destination`, scope) ??
    attribute(element, `${prefix}destination-name`, scope) ??
    (prefix
      ? undefined
      : (reference(element, 'queue', scope) ??
        reference(element, 'topic', scope) ??
        attribute(element, 'queue-name', scope) ??
        attribute(element, 'topic-name', scope))) ??
    (element.attributes[`${prefix}destination-expression`] ? unknownAt(span) : undefined);
  const add = (sends: boolean, prefix: string): void => {
    const destination = destinationOf(prefix);
    const isTopic =
      attribute(element, `${prefix}pub-sub-domain`, scope) ??
      (name.startsWith('publish') ? stringAt(span, 'true') : undefined);
    const given = prefix ? undefined : reference(element, 'jms-template', scope);
    if (!destination && !given) return;
    const bean = addBean(element, scope, sends || given ? TEMPLATE : CONTAINER);
    if (given) bean.initializer = given;
    set(bean, 'pubSubDomain', isTopic);
    if (sends || given) {
      const args = [...(destination ? [destination] : []), ...(sends ? [unknownAt(span)] : [])];
      addCall({
        name: sends ? 'send' : 'receive',
        target: { ...nameOf(bean), ...(given && { from: given.from, to: given.to }) },
        args,
        nameAt: span.from,
        ...span,
      });
    } else {
      set(bean, 'destination', destination);
      set(bean, 'messageSelector', attribute(element, 'selector', scope));
    }
  };
  const isOutbound = name.startsWith('outbound');
  if (name.endsWith('channel')) for (const sends of [true, false]) add(sends, '');
  else if (name.endsWith('adapter')) add(isOutbound, '');
  else if (name.endsWith('gateway')) {
    add(isOutbound, 'request-');
    add(!isOutbound, isOutbound ? 'reply-' : 'default-reply-');
  }
}

function readCamel(context: XmlElement, scope: Scope): void {
  const endpoints = new Map(elementsIn(context, 'endpoint').map((each) => [each.attributes.id, each.attributes.uri]));
  /** `before` is the step that sets a header, so that the steps after it continue its chain. */
  const readSteps = (parent: XmlElement, before?: Expression): void => {
    let target = before;
    for (const step of elementsIn(parent)) {
      const name = localName(step);
      const span = spanAt(step, scope);
      const call = (method: string, arg: Expression): Expression =>
        addCall({ name: method, target, args: [arg], nameAt: span.from, ...span });
      const written =
        attribute(step, 'uri', scope) ?? attribute(step, 'ref', scope) ?? childText(step, 'constant', scope);
      const header = attribute(step, 'name', scope) ?? attribute(step, 'headerName', scope);
      const deadLetter = attribute(step, 'deadLetterUri', scope);
      if (name === 'setHeader' && header) target = call(name, header);
      else if (deadLetter) call('deadLetterChannel', deadLetter);
      else if (written?.kind === 'string')
        call(name, stringAt(written, endpoints.get(written.value.replace(/^ref:/, '')) ?? written.value));
      readSteps(step, target);
    }
  };
  readSteps(context);
}

function annotationAt(
  element: XmlElement,
  scope: Scope,
  name: string,
  args: Record<string, Expression | undefined>,
): Annotation {
  const given = Object.entries(args).filter((entry): entry is [string, Expression] => entry[1] !== undefined);
  return { name, type: name, args: new Map(given), ...spanAt(element, scope) };
}

/** A message-driven bean in ejb-jar.xml. */
function readMessageDriven(element: XmlElement, scope: Scope): void {
  const span = spanAt(element, scope);
  const items = elementsIn(element, 'activation-config')
    .flatMap((config) => elementsIn(config, 'activation-config-property'))
    .map((property): Expression => {
      const propertyName = childText(property, 'activation-config-property-name', scope);
      const propertyValue = childText(property, 'activation-config-property-value', scope);
      return {
        kind: 'annotation',
        annotation: annotationAt(property, scope, 'ActivationConfigProperty', { propertyName, propertyValue }),
        ...span,
      };
    });
  const mappedName = childText(element, 'mapped-name', scope);
  if (!mappedName && !/>\s*destination(Lookup)?\s*</.test(scope.facts.text.slice(span.from, span.to))) return;
  const annotation = annotationAt(element, scope, 'MessageDriven', {
    activationConfig: { kind: 'list', items, ...span },
    mappedName,
  });
  addClass(scope, '', [annotation]).supertypes = elementsIn(element, 'ejb-class').map(({ text }) => ({
    name: text.trim(),
    args: [],
  }));
}

/** The ways in which WildFly, Tomcat, GlassFish and web.xml bind a destination to JNDI names. */
function readJndiBinding(element: XmlElement, scope: Scope): void {
  const name = localName(element);
  const span = spanAt(element, scope);
  const { attributes } = element;
  const define = (jndiName: string | undefined, type: string | undefined, destination: string | undefined): void => {
    if (!jndiName || !type) return;
    const args = {
      name: stringAt(span, jndiName),
      interfaceName: stringAt(span, type),
      destinationName: destination ? stringAt(span, destination) : undefined,
    };
    scope.owner.annotations.push(annotationAt(element, scope, 'JMSDestinationDefinition', args));
  };
  const textOf = (child: string): string | undefined => elementsIn(element, child)[0]?.text.trim();
  if (/^(jms-)?(queue|topic)$/.test(name)) {
    const entries = [
      ...elementsIn(element, 'entry').map((entry) => entry.attributes.name),
      ...(attributes.entries?.split(/\s+/) ?? []),
    ];
    for (const entry of entries) define(entry, name, attributes.name);
  } else if (name === 'jms-destination') define(textOf('name'), textOf('interface-name'), textOf('destination-name'));
  else if (name === 'Resource' && attributes.physicalName)
    define(attributes.name, attributes.type, attributes.physicalName);
  else if (name === 'admin-object-resource') {
    const physical = elementsIn(element, 'property').find((property) => property.attributes.name === 'Name');
    define(attributes['jndi-name'], attributes['res-type'], physical?.attributes.value);
  }
}
