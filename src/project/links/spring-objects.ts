import { classNamed } from './classes';
import { type Call, chainBefore, type Expression, type Span, spanOf } from './facts';
import { UNKNOWN } from './module-settings';
import { ambiguousAt, constantText, originsOf, type Path, startPath } from './origins';
import type { Project } from './project';
import { DEFAULT_DESTINATION_SETTERS, objectsOf, propertyOf } from './properties';
import type { Site } from './site';
import { apiTypeOfValue, variableOf } from './types';
import { callsNamed } from './unparsed-methods';
import { type Value, valuesOf } from './values';

// How a Spring template, factory or container is configured: for queues or topics, and with which default destination.

export const BOOT_DOMAIN = '${spring.jms.pub-sub-domain:false}';
const BOOT_DEFAULT_DESTINATION = '${spring.jms.template.default-destination}';

/** Whether a template, a factory or a container takes names for topics. `first` is a setter that overrides the usual one. */
export function domainOf(project: Project, object: Expression, use?: Span, first?: string): Site['domain'] {
  let resolvesBeanNames = false;
  const isTopic = withWrapped(object, startPath(project)).flatMap(({ expression, path }) => {
    const resolver = propertyOf(path, ['setDestinationResolver'], use)[0]?.expression;
    if (resolver && isResolver(project, resolver, /BeanFactoryDestinationResolver$/)) resolvesBeanNames = true;
    if (resolver && !isResolver(project, resolver, /(Dynamic|Simple)DestinationResolver$/)) return [UNKNOWN];
    const overriding = first ? propertyOf(path, [first], use) : [];
    const set = overriding.length > 0 ? overriding : propertyOf(path, ['setPubSubDomain'], use);
    // A durable or shared subscription switches a container to topics, whatever its own flag says.
    const subscribes = ['setSubscriptionDurable', 'setSubscriptionShared']
      .flatMap((setter) => propertyOf(path, [setter], use))
      .some((each) => constantText(each.expression, each.path) === 'true');
    if (subscribes && overriding.length === 0) return ['true'];
    // Spring Boot's configurer sets the domain too, over what was set before it.
    const configured = path.variables.flatMap((variable) =>
      callsNamed(variable.scope.facts, 'configure').filter(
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
  return { isTopic, resolvesBeanNames };
}

/** With a `BeanFactoryDestinationResolver`, a name is that of a destination's bean. */
export function withBeanNamesResolved(project: Project, site: Site): Site {
  if (typeof site.domain !== 'object' || !site.domain.resolvesBeanNames) return site;
  const values = site.values.flatMap((value) =>
    value.kind ? [value] : valuesOf({ kind: 'bean', name: value.text, ...spanOf(site.written) }, startPath(project)),
  );
  return { ...site, values };
}

function isResolver(project: Project, resolver: Expression, className: RegExp): boolean {
  const origins = originsOf(resolver, startPath(project));
  return (
    origins.length > 0 &&
    origins.every(({ expression }) => expression.kind === 'call' && !expression.body && className.test(expression.name))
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

export function defaultDestinationOf(project: Project, template: Expression, use: Call): Value[] {
  return withWrapped(template, startPath(project)).flatMap(({ expression, path }) => {
    const set = propertyOf(path, DEFAULT_DESTINATION_SETTERS, use);
    if (set.length === 0)
      return [{ text: expression ? UNKNOWN : BOOT_DEFAULT_DESTINATION, callers: [], ambiguity: path.ambiguity }];
    return set.flatMap((each) => valuesOf(each.expression, set.length > 1 ? ambiguousAt(use, each.path) : each.path));
  });
}
