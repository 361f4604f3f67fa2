import { annotationNamed, argumentOf, type Method, type Variable } from './facts';
import { settingsFor } from './module-settings';
import { constantText, startPath } from './origins';
import type { Project } from './project';
import type { Site } from './site';
import { valuesOf } from './values';

// The annotations of Micronaut JMS, and of SmallRye Reactive Messaging as Quarkus uses it.

export function micronautSites(project: Project, method: Method): Site[] {
  const onClass = annotationNamed(method.owner, 'JMSListener', 'JMSProducer');
  const annotation = onClass && annotationNamed(method, 'Queue', 'Topic');
  const written = argumentOf(annotation, 'value', 'destination');
  if (!annotation || !written) return [];
  const path = { ...startPath(project), expands: true };
  const listens = onClass.name === 'JMSListener';
  const selector = argumentOf(annotation, 'messageSelector');
  return [
    {
      role: listens ? 'listens' : 'sends',
      at: annotation.from,
      scope: annotation.scope,
      method,
      written,
      values: valuesOf(written, path),
      domain: annotation.name === 'Queue' ? 'queue' : 'topic',
      selector: selector && valuesOf(selector, path),
      listener: listens ? method : undefined,
    },
  ];
}

/** A channel is JMS only if the settings give it a JMS connector. */
export function channelSites(project: Project, member: Method | Variable): Site[] {
  const method = 'parameters' in member ? member : undefined;
  return member.annotations.flatMap((annotation): Site[] => {
    const written = /^(Incoming|Outgoing|Channel)$/.test(annotation.name) ? argumentOf(annotation, 'value') : undefined;
    const channel = constantText(written, startPath(project));
    if (!written || !channel) return [];
    const isEmitter = 'type' in member && member.type?.name.endsWith('Emitter');
    const sends = annotation.name === 'Outgoing' || isEmitter;
    const prefix = `mp.messaging.${sends ? 'outgoing' : 'incoming'}.${channel}`;
    const settings = settingsFor(project, annotation.scope.facts.file);
    if (!settings.expand(`\${${prefix}.connector}`).endsWith('jms')) return [];
    return [
      {
        role: sends ? 'sends' : 'listens',
        at: annotation.from,
        scope: annotation.scope,
        method,
        written,
        values: [{ text: `\${${prefix}.destination:${channel}}`, callers: [] }],
        domain: settings.expand(`\${${prefix}.destination-type:queue}`) === 'topic' ? 'topic' : 'queue',
        listener: sends ? undefined : method,
      },
    ];
  });
}
