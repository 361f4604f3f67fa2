// Spring has several ways to write the same bean. This file rewrites them all to XBean's, which the readers expect.
import { ConfigElement } from '../element';
import { MAX_ELEMENTS } from '../xml';

/** The classes whose XBean element is not simply their name. */
const ELEMENT_NAMES: Record<string, string> = {
  BrokerService: 'broker',
  XBeanBrokerService: 'broker',
  ActiveMQQueue: 'queue',
  ActiveMQTopic: 'topic',
  DefaultAuthorizationMap: 'authorizationMap',
  XBeanAuthorizationMap: 'authorizationMap',
  XBeanAuthorizationEntry: 'authorizationEntry',
  SpringSslContext: 'sslContext',
};

/** The properties that a bean's `<constructor-arg>` elements stand for. */
const ARGUMENTS = new Map([
  ['queue', ['physicalName']],
  ['topic', ['physicalName']],
  ['authenticationUser', ['username', 'password', 'groups']],
]);

const LIFE_CYCLE = ['id', 'lazy-init', 'scope', 'singleton', 'init-method', 'destroy-method', 'depends-on'];

/** An attribute as it is written. Names of classes, beans and properties have no placeholders. */
const written = (element: ConfigElement, attribute: string): string | undefined =>
  element.attributes.get(attribute)?.text.trim();

export const classOf = (element: ConfigElement): string | undefined => written(element, 'class');

/** Rewrites `<bean class>` and `<property>` below an element, and adds the beans that have an id to `byId`. */
export function rewriteBeans(element: ConfigElement, byId: Map<string, ConfigElement>): void {
  const id = written(element, 'id') ?? (element.name === 'bean' ? written(element, 'name') : undefined);
  if (id) byId.set(id, element);
  element.noEffect('It is for Spring, which does not run here.', ...LIFE_CYCLE);

  const [, className] = /^org\.apache\.activemq\.(?:\w+\.)*(\w+)$/.exec(classOf(element) ?? '') ?? [];
  if (element.name === 'bean' && className) {
    const known = Object.hasOwn(ELEMENT_NAMES, className) ? ELEMENT_NAMES[className] : undefined;
    element.name = known ?? className.replace(/^[A-Z]+?(?=[A-Z]?[a-z])/, (start) => start.toLowerCase());
    element.attributes.delete('class');
    element.attributes.delete('name');
  }

  for (const child of element.elements) rewriteBeans(child, byId);
  let argumentCount = 0;
  element.elements = element.elements.flatMap((child) => {
    if (child.name === 'description') return child.noEffect('It is a comment.');
    if (['list', 'array', 'set'].includes(child.name) && !child.has('id')) return child.elements;
    let property = ['property', 'constructor-arg'].includes(child.name) ? written(child, 'name') : undefined;
    if (child.name === 'constructor-arg') {
      property ??= ARGUMENTS.get(element.name)?.[Number(written(child, 'index') ?? argumentCount++)];
    }
    return property ? rewriteProperty(element, child, property) : child;
  });
}

/** A property with a simple value becomes an attribute of its bean. Any other becomes a child with its name. */
function rewriteProperty(bean: ConfigElement, property: ConfigElement, name: string): ConfigElement[] {
  const [only, ...more] = property.elements;
  const nested = only?.name === 'value' && more.length === 0 ? (only.content?.text.trim() ?? '') : undefined;
  const text = property.attributes.get('value')?.text ?? nested;
  const reference = written(property, 'ref');
  if (reference !== undefined) bean.attributes.set(`${name}-ref`, { text: reference, position: property.position });
  else if (text !== undefined) bean.attributes.set(name, { text, position: property.position });
  else {
    property.name = name;
    property.attributes.delete('name');
    return [property];
  }
  return [];
}

/** Puts the beans in the places that refer to them: `a="#id"`, `a-ref="id"` and `<ref bean="id"/>`. */
export function linkBeans(root: ConfigElement, byId: Map<string, ConfigElement>): void {
  let linked = 0;
  function beansOf(target: ConfigElement): ConfigElement[] {
    const beans = target.name === 'list' ? target.applied().elements : [target];
    // Nested references to lists can grow exponentially.
    if ((linked += beans.length) > MAX_ELEMENTS)
      throw target.error(`References bring in more than ${MAX_ELEMENTS} beans.`);
    return beans;
  }
  for (const element of root.descendants()) {
    element.elements = element.elements.flatMap((child) => {
      const id = ['bean', 'local', 'component-id'].map((attribute) => written(child, attribute)).find(Boolean);
      const target = child.name === 'ref' && id ? byId.get(id) : undefined;
      return target ? beansOf(target) : child;
    });
    for (const [attribute, { text, position }] of [...element.attributes]) {
      const target = attribute.endsWith('-ref') ? byId.get(text) : text[0] === '#' && byId.get(text.slice(1));
      if (target) {
        const property = new ConfigElement(attribute.replace(/-ref$/, ''), position, ({ text }) => text);
        property.elements = beansOf(target);
        element.elements.push(property);
        element.attributes.delete(attribute);
      } else if (text.startsWith('##')) {
        // XBean's way to write a value that starts with #.
        element.attributes.set(attribute, { text: text.slice(1), position });
      }
    }
  }
}
