import { classNamed } from './classes';
import {
  type Annotation,
  annotationNamed,
  argumentOf,
  type Expression,
  itemsOf,
  type Method,
  repeatedAnnotations,
  spanOf,
  unknownAt,
} from './facts';
import { beansNamed, constantText, type Path, startPath } from './origins';
import type { Project } from './project';
import type { Site } from './site';
import { type Value, valuesOf } from './values';
import { BOOT_DOMAIN, domainOf } from './spring-objects';

// Spring's @JmsListener and @SendTo.

const expanding = (project: Project): Path => ({ ...startPath(project), expands: true });

export function springSitesOnMethod(project: Project, method: Method): Site[] {
  const valuesIn = (expression: Expression | undefined): Value[] | undefined =>
    expression && valuesOf(expression, expanding(project));
  const listeners = listenerAnnotations(project, method).flatMap(({ annotation, on }): Site[] => {
    // A composed annotation that leaves the destination empty gets it from its own value.
    const fixed = argumentOf(annotation, 'destination');
    const isOpen = !fixed || (on !== annotation && fixed.kind === 'string' && fixed.value === '');
    const destination = argumentOf(on, 'destination') ?? (isOpen ? argumentOf(on, 'value') : fixed);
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
