import { allBeans } from './beans';
import { hierarchyOf } from './classes';
import {
  annotationNamed,
  argumentOf,
  type Call,
  chainBefore,
  type Expression,
  itemsOf,
  type Method,
  type Scope,
  simpleName,
  type Variable,
} from './facts';
import { isXmlFile } from './files';
import { UNKNOWN } from './module-settings';
import { constantText, namesOfBean, type Path, startPath } from './origins';
import type { PlaceKind, Role } from './place';
import type { Project } from './project';
import type { CallRecogniser, Site } from './site';
import { typeOf, variableOf } from './types';
import { callsNamed } from './unparsed-methods';
import { formatted, type Value, valuesOf } from './values';

// Camel's routes, in Java, Kotlin and XML, and its templates and annotations.

const SCHEMES = ['jms', 'activemq', 'activemq6', 'sjms', 'sjms2', 'sjms-batch', 'amqp'];
const COMPONENT = /(^|\.)(Jms|ActiveMQ|Sjms2?|AMQP)Component$|^(jms|activeMQ|amqp)Component/;

export const CAMEL_CALLS: CallRecogniser[] = [
  {
    names: /fromF?|pollEnrich|poll|receive(Body)?(NoWait)?/,
    sitesOf: (project, call) => camelSites(project, call, 'listens'),
  },
  {
    names:
      /to[DF]?|inOnly|inOut|wireTap|enrich|deadLetterChannel|setDeadLetterUri|recipientList|(send|request|asyncSend|asyncRequest)(Body\w*)?/,
    sitesOf: (project, call) => camelSites(project, call, 'sends'),
  },
];

function camelSites(project: Project, call: Call, role: Role): Site[] {
  const { name, args, scope } = call;
  if (!args[0] || !usesCamel(project, call)) return [];
  const path = { ...startPath(project), expands: isXmlFile(scope.facts.file) };
  const isTemplate = /^(send|request|async|receive)/.test(name);
  if (isTemplate && call.target && !/Template$|^$/.test(typeOf(project, call.target)?.name ?? '')) return [];
  // A test's NotifyBuilder has a `from` too, which only watches a route.
  const first = chainBefore(call).at(-1)!;
  if (name === 'from' && typeOf(project, first.target ?? first)?.name.endsWith('NotifyBuilder')) return [];
  const hasOnlyBody =
    isTemplate && role === 'sends' && args.length < (name.endsWith('Header') ? 4 : name.endsWith('Headers') ? 3 : 2);
  if (hasOnlyBody) return defaultEndpointSites(project, call);
  const uris = /^(from|to|inOnly|inOut)$/.test(name) ? args.flatMap(itemsOf) : [args[0]];
  const header = chainBefore(call).find(({ name, args }) => name === 'setHeader' && isDestinationHeader(args[0], path));
  return uris.map((written) => {
    const values = (name.endsWith('F') ? formatted(written, args.slice(1), path) : undefined) ?? urisOf(written, path);
    const isSimple = name === 'toD' || name === 'recipientList';
    const read = values.flatMap((value) => {
      const text = withPlaceholders(value.text, isSimple);
      return (name === 'recipientList' ? text.split(',') : [text]).map((uri) => ({ ...value, text: uri }));
    });
    // The header replaces the name in the URI.
    const overridden =
      header && role === 'sends'
        ? read.map((value) => ({
            ...value,
            text: value.text.replace(/^([\w-]+:(?:queue:|topic:)?).*/, `$1${UNKNOWN}`),
          }))
        : read;
    return {
      role,
      at: call.nameAt,
      scope,
      written,
      values: overridden,
      schemes: schemesFor(project, scope),
    };
  });
}

function usesCamel(project: Project, { scope }: Call): boolean {
  const classes = [scope.owner, ...(scope.owner.supertypes.length > 0 ? hierarchyOf(project, scope.owner) : [])];
  return classes.some((owner) => /camel|RouteBuilder|<route/i.test(owner.scope.facts.text));
}

function isDestinationHeader(name: Expression | undefined, path: Path): boolean {
  return (
    (name?.kind === 'name' && /^JMS_DESTINATION(_NAME)?$/.test(name.name)) ||
    /^CamelJmsDestination(Name)?$/.test(constantText(name, path) ?? '')
  );
}

function urisOf(written: Expression, path: Path): Value[] {
  const first = written.kind === 'call' && !written.isNew ? chainBefore(written).at(-1) : undefined;
  const given = first?.args.at(-1);
  // The endpoint DSL, as in jms("queue:orders").concurrentConsumers(5).
  if (given && SCHEMES.includes(first!.name))
    return valuesOf(given, path).map((value) => ({ ...value, text: `${first!.name}:${value.text}` }));
  return valuesOf(given && /^(constant|simple|getEndpoint|endpoint)$/.test(first!.name) ? given : written, path);
}

/** Turns Camel's `{{key}}` into `${key}`. In the Simple language, `${…}` is a part of the message. */
function withPlaceholders(text: string, isSimple: boolean): string {
  const known = text.replace(isSimple ? /[$\ufffe](simple)?\{[^}]*\}/g : /\ufffe\{[^}]*\}/g, UNKNOWN);
  return known.replaceAll('{{', '${').replaceAll('}}', '}');
}

/** A template that is given just a body sends to the endpoint in its `@Produce` or `@EndpointInject`. */
function defaultEndpointSites(project: Project, { target, nameAt: at, scope }: Call): Site[] {
  const template = target?.kind === 'name' ? variableOf(project, target) : undefined;
  const uri = template && argumentOf(annotationNamed(template, 'Produce', 'EndpointInject'), 'value', 'uri');
  if (!target || !uri || !isProducerTemplate(template)) return [];
  return [
    {
      role: 'sends',
      at,
      scope,
      written: target,
      values: annotatedUris(project, uri),
      schemes: schemesFor(project, scope),
    },
  ];
}

const isProducerTemplate = (member: Method | Variable): boolean =>
  'type' in member && simpleName(member.type?.name ?? '') === 'ProducerTemplate';

const annotatedUris = (project: Project, uri: Expression): Value[] =>
  valuesOf(uri, startPath(project)).map((value) => ({ ...value, text: withPlaceholders(value.text, false) }));

/** `@Consume`, and `@Produce` or `@EndpointInject` on a proxy or a fluent template. */
export function camelSitesOnMember(project: Project, member: Method | Variable): Site[] {
  const method = 'parameters' in member ? member : undefined;
  const isFluent = 'type' in member && member.type?.name.endsWith('FluentProducerTemplate');
  return member.annotations.flatMap(({ name, args, from: at, scope }): Site[] => {
    const sends = name === 'Produce' ? !isProducerTemplate(member) : name === 'EndpointInject' && isFluent;
    const written = args.get('value') ?? args.get('uri');
    if (!written || !(sends || name === 'Consume')) return [];
    const site = {
      at,
      scope,
      method,
      written,
      values: annotatedUris(project, written),
      schemes: schemesFor(project, scope),
    };
    return [sends ? { ...site, role: 'sends' } : { ...site, role: 'listens', listener: method }];
  });
}

/**
 * A JMS component that is registered under another name adds that name as a scheme. In a module that is not built with
 * the component's, the URI must also say `queue:` or `topic:`, since the name may mean another component there.
 */
function schemesFor(project: Project, { facts }: Scope): string[] {
  const own = componentsIn(project).flatMap((component) => {
    const { name } = component;
    const isNear = project.nearest([component], ({ file }) => file, facts.file).length > 0;
    return !name ? [] : isNear ? [name] : [`${name}:queue`, `${name}:topic`];
  });
  return [...SCHEMES, ...own];
}

function componentsIn(project: Project): { name: string | undefined; file: string }[] {
  return project.memo.get('camel components', () => {
    const isComponent = (value: Expression | undefined): boolean =>
      value !== undefined && COMPONENT.test(typeOf(project, value)?.name ?? (value.kind === 'call' ? value.name : ''));
    const beans = allBeans(project)
      .filter(({ type, values }) => COMPONENT.test(type?.name ?? '') || values.some(isComponent))
      .flatMap((bean) => namesOfBean(project, bean).map((name) => ({ name, file: bean.file })));
    const added = ['addComponent', 'bind']
      .flatMap((method) =>
        project
          .filesMentioning(`${method}(`)
          .filter((file) => project.hasJmsWord(file))
          .flatMap((file) => callsNamed(project.factsOf(file), method)),
      )
      .filter(({ args }) => isComponent(args[1]))
      .map(({ args, scope }) => ({ name: constantText(args[0], startPath(project)), file: scope.facts.file }));
    return [...beans, ...added];
  });
}

export interface Endpoint {
  name: string;
  kind: PlaceKind;
  options: URLSearchParams;
}

/** Undefined if the URI is not of JMS. */
export function parseEndpoint(uri: string, schemes: string[]): Endpoint | undefined {
  const [, scheme = '', prefix = '', name = '', query = ''] =
    /^\s*([\w.-]+):(?:\/\/)?((?:temp[:-])?(?:queue|topic):(?:\/\/(?!\/))?)?([^?]*)\??([^]*)/.exec(uri) ?? [];
  if (!schemes.includes(scheme) && !schemes.includes(`${scheme}:${prefix.split(':')[0]}`)) return undefined;
  const options = new URLSearchParams(query.replaceAll('+', '%2B'));
  const isTopic = prefix.includes('topic') || (!prefix && options.get('destinationType') === 'topic');
  // A part that is not known may be the prefix.
  const kind = isTopic ? 'topic' : !prefix && name.startsWith(UNKNOWN) ? 'unknown' : 'queue';
  return { name: prefix.startsWith('temp') ? UNKNOWN : name.replace(/^\/\/\/?/, ''), kind, options };
}
