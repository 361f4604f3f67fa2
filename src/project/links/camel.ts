import { allBeans } from './beans';
import { hierarchyOf } from './classes';
import { argumentOf, type Call, chainBefore, type Expression, itemsOf, type Method, type Variable } from './facts';
import { UNKNOWN } from './module-settings';
import { constantText, type Path, startPath } from './origins';
import type { PlaceKind, Role } from './place';
import type { Project } from './project';
import type { CallRecogniser, Site } from './site';
import { typeOf } from './types';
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
  const path = { ...startPath(project), expands: /\.xml$/i.test(scope.facts.file) };
  const isTemplate = /^(send|request|async|receive)/.test(name);
  // A template with just a body sends to its default endpoint, whose annotation is the place.
  if (isTemplate && role === 'sends' && args.length < (name.endsWith('Header') ? 4 : name.endsWith('Headers') ? 3 : 2))
    return [];
  if (isTemplate && call.target && !/Template$|^$/.test(typeOf(project, call.target)?.name ?? '')) return [];
  const uris = /^(from|to|inOnly|inOut)$/.test(name) ? args.flatMap(itemsOf) : [args[0]];
  const header = chainBefore(call).find(({ name, args }) => name === 'setHeader' && isDestinationHeader(args[0], path));
  return uris.map((written) => {
    const values = (name.endsWith('F') ? formatted(written, args.slice(1), path) : undefined) ?? urisOf(written, path);
    const isSimple = name === 'toD' || name === 'recipientList';
    const read = values.map((value) => ({ ...value, text: withPlaceholders(value.text, isSimple) }));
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
      schemes: schemesFor(project, scope.facts.file),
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

/** `@Consume`, `@Produce` and `@EndpointInject` on a template. */
export function camelSitesOnMember(project: Project, member: Method | Variable): Site[] {
  const method = 'parameters' in member ? member : undefined;
  return member.annotations.flatMap((annotation): Site[] => {
    const isTemplate = 'type' in member && member.type?.name.endsWith('ProducerTemplate');
    const role: Role | undefined =
      annotation.name === 'Consume'
        ? 'listens'
        : annotation.name === 'Produce' || (annotation.name === 'EndpointInject' && isTemplate)
          ? 'sends'
          : undefined;
    const written = argumentOf(annotation, 'value', 'uri');
    if (!role || !written) return [];
    const values = valuesOf(written, startPath(project)).map((value) => ({
      ...value,
      text: withPlaceholders(value.text, false),
    }));
    const { from: at, scope } = annotation;
    return [
      {
        role,
        at,
        scope,
        method,
        written,
        values,
        schemes: schemesFor(project, scope.facts.file),
        listener: role === 'listens' ? method : undefined,
      },
    ];
  });
}

/** A JMS component that the application registers under another name adds that name as a scheme. */
function schemesFor(project: Project, file: string): string[] {
  const isVisible = (component: Component): boolean =>
    project.nearest([component], (each) => each.file, file).length > 0;
  return [...SCHEMES, ...componentsIn(project).flatMap((each) => (isVisible(each) && each.name ? [each.name] : []))];
}

interface Component {
  name: string | undefined;
  file: string;
}

function componentsIn(project: Project): Component[] {
  return project.memo.get('camel components', () => {
    const textOf = (name: Expression | string | undefined): string | undefined =>
      typeof name === 'string' ? name : constantText(name, startPath(project));
    const isComponent = (value: Expression | undefined): boolean =>
      value !== undefined && COMPONENT.test(typeOf(project, value)?.name ?? (value.kind === 'call' ? value.name : ''));
    const beans = allBeans(project)
      .filter(({ type, values }) => COMPONENT.test(type?.name ?? '') || values.some(isComponent))
      .flatMap(({ names, file }) => names.map((name) => ({ name: textOf(name), file })));
    const added = ['addComponent', 'bind']
      .flatMap((method) =>
        project
          .filesMentioning(`${method}(`)
          .filter((file) => project.mayUseJms(file))
          .flatMap((file) => callsNamed(project.factsOf(file), method)),
      )
      .filter(({ args }) => isComponent(args[1]))
      .map(({ args, scope }) => ({ name: textOf(args[0]), file: scope.facts.file }));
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
  if (!schemes.includes(scheme)) return undefined;
  const options = new URLSearchParams(query.replaceAll('+', '%2B'));
  const isTopic = prefix.includes('topic') || (!prefix && options.get('destinationType') === 'topic');
  // A part that is not known may be the prefix.
  const kind = isTopic ? 'topic' : !prefix && name.startsWith(UNKNOWN) ? 'unknown' : 'queue';
  return { name: prefix.startsWith('temp') ? UNKNOWN : name.replace(/^\/\/\/?/, ''), kind, options };
}
