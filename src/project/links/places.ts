import { cutTo } from '../../jms/wording';
import { parseEndpoint } from './camel';
import { qualifiedName } from './classes';
import { CONSTRUCTOR, type Scope, type TypeName } from './facts';
import { baseName, isTestFile } from './files';
import { bindingOf } from './jndi';
import { positionAt } from './lines';
import { type ModuleSettings, settingsFor, UNKNOWN } from './module-settings';
import type { Place, PlaceKind, SourceLine } from './place';
import type { Project } from './project';
import type { Site } from './site';
import { payloadOf } from './test-message';
import { type Value, withoutMarks } from './values';

// Applies a module's settings to a site's values, which gives the places.

type Named = Pick<Place, 'destination' | 'kind' | 'profiles' | 'jndiName' | 'selector' | 'subscription'>;

/** U+FFFD is what a letter becomes in a file that is not UTF-8. */
const NOT_KNOWN = new RegExp(`[${UNKNOWN}\ufffd]`);
const LONGEST_EXPRESSION = 200;

export function placesOf(project: Project, site: Site): Place[] {
  const { facts } = site.scope;
  const { file } = facts;
  const settings = settingsFor(project, file);
  // What a test passes counts only where the application passes nothing.
  const outsideTests = site.values.filter(({ callers }) => !callers.some(({ scope }) => isTestFile(scope.facts.file)));
  const values = outsideTests.length > 0 && !isTestFile(file) ? outsideTests : site.values;
  const found = withoutAmbiguous(
    values.map((value) => ({ value, names: namesByProfile(project, site, value, settings) })),
  );
  const module = project.moduleOf(file);
  const owner = site.owner ?? site.scope.owner;
  const method = site.method ?? site.scope.method;
  const { listener, written } = site;
  const payload = listener && 'parameters' in listener ? payloadOf(listener)?.type : undefined;
  const known = (values: Value[] | undefined): string | undefined => {
    const text = values?.length === 1 ? expanded(values[0]!.text, settings) : '';
    return text && !text.includes(UNKNOWN) ? text : undefined;
  };
  const applicationName = ['spring', 'quarkus', 'micronaut']
    .map((each) => known([{ text: `\${${each}.application.name}`, callers: [] }]))
    .find(Boolean);
  const groups = Map.groupBy(found, ({ named }) => `${named.destination === null || named.kind} ${named.destination}`);
  return [...groups.values()].map((group): Place => {
    const { named } = group[0]!;
    const calls = new Set(
      group.flatMap(({ value }) => value.callers.filter(({ name, isNew }) => !isNew && name === method?.name)),
    );
    const callers = [...calls].map(({ scope, nameAt }) => lineAt(scope, nameAt));
    const { destination, ...rest } = named;
    return withoutUndefined({
      destination,
      role: site.role,
      ...lineAt(site.scope, site.at),
      ...rest,
      kind: agreedKind(group.map((each) => each.named.kind)),
      expression: cutTo(facts.text.slice(written.from, written.to).replace(/\s+/g, ' '), LONGEST_EXPRESSION),
      range: { start: positionAt(facts, written.from), end: positionAt(facts, written.to) },
      callers: callers.length > 0 ? callers : undefined,
      className: owner.outer && (owner.name || owner.outer.outer) ? qualifiedName(owner) : undefined,
      method: method?.name === CONSTRUCTOR ? owner.name : method?.name,
      body: bodyOf(listener),
      selector: named.selector ?? known(site.selector),
      subscription: named.subscription ?? known(site.subscription),
      parameterType: payload && typeText(payload),
      module,
      application: applicationName ?? (baseName(module) || project.name),
      inTest: isTestFile(file) || (callers.length > 0 && callers.every((each) => isTestFile(each.file))) || undefined,
    });
  });
}

/** Of several beans or branches the application uses one, so their name is known only if they agree on it. */
function withoutAmbiguous(resolved: { value: Value; names: Named[] }[]): { value: Value; named: Named }[] {
  const rivals = Map.groupBy(resolved, ({ value }) => value.ambiguity);
  return resolved.flatMap(({ value, names }) => {
    const all = value.ambiguity === undefined ? [] : rivals.get(value.ambiguity)!.map((each) => each.names);
    if (new Set(all.map((each) => each.map(({ destination }) => destination).join())).size < 2)
      return names.map((named) => ({ value, named }));
    return [{ value, named: { destination: null, kind: agreedKind(all.flat().map(({ kind }) => kind)) } }];
  });
}

const typeText = ({ name, args }: TypeName): string =>
  (args.length > 0 ? `${name}<${args.map(typeText).join(', ')}>` : name).replace(/^Array<(.*)>$/, '$1[]');
const lineAt = ({ facts }: Scope, offset: number): SourceLine => ({
  file: facts.file,
  line: positionAt(facts, offset).line,
});
const agreedKind = (kinds: PlaceKind[]): PlaceKind => (new Set(kinds).size === 1 ? kinds[0]! : 'unknown');
const expanded = (text: string, settings: ModuleSettings, profile?: string): string =>
  withoutMarks(settings.expand(text, profile));

function withoutUndefined<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
}

function bodyOf(listener: Site['listener']): SourceLine | undefined {
  if (!listener || !('parameters' in listener)) return listener && lineAt(listener.scope, listener.from);
  return listener.bodyAt === undefined ? undefined : lineAt(listener.owner.scope, listener.bodyAt);
}

/** If a name is set only in profiles that are not active, each of their names is given. */
function namesByProfile(project: Project, site: Site, value: Value, settings: ModuleSettings): Named[] {
  const usual = namesOf(project, site, value, settings, undefined);
  const profiles = value.text.includes('${') ? settings.profiles : [];
  const others = profiles.map((profile) => ({ profile, names: namesOf(project, site, value, settings, profile) }));
  const isResolved = (names: Named[]): boolean => names.some(({ destination }) => destination !== null);
  const resolved = others.filter(({ names }) => isResolved(names));
  const shown = isResolved(usual) || resolved.length === 0 ? [usual] : resolved.map(({ names }) => names);
  return shown.flatMap((names) =>
    names.map((named, index) => {
      const differing = resolved.flatMap(({ profile, names: inProfile }) => {
        const name = inProfile[index]?.destination;
        return name && name !== named.destination ? [[profile, name] as const] : [];
      });
      return differing.length > 0 ? { ...named, profiles: Object.fromEntries(differing) } : named;
    }),
  );
}

function namesOf(
  project: Project,
  site: Site,
  value: Value,
  settings: ModuleSettings,
  profile: string | undefined,
): Named[] {
  let text = expanded(value.text, settings, profile).trim();
  if (site.schemes) {
    // A setting may hold a URI with placeholders of its own.
    const endpoint = parseEndpoint(
      expanded(text.replace(/\{\{([^{}]*)\}\}/g, '${$1}'), settings, profile),
      site.schemes,
    );
    if (!endpoint) return [];
    const option = (...names: string[]): string | undefined =>
      names.map((name) => endpoint.options.get(name)).find((each) => each && !each.includes(UNKNOWN)) ?? undefined;
    const details = {
      selector: option('selector', 'messageSelector'),
      subscription: option('durableSubscriptionName', 'subscriptionName'),
    };
    return membersOf(endpoint.name, endpoint.kind).map((member) => ({ ...member, ...details }));
  }
  const { domain = 'unknown' } = site;
  const byFlag = (flag: string): PlaceKind => {
    const set = expanded(flag, settings, profile).trim().toLowerCase();
    return set === 'true' || set.endsWith('topic') ? 'topic' : set === 'false' || set === 'queue' ? 'queue' : 'unknown';
  };
  // A template's domain says nothing of a destination object.
  const ofSite =
    typeof domain === 'string'
      ? domain
      : value.kind || value.isJndi
        ? 'unknown'
        : agreedKind(domain.isTopic.map(byFlag));
  let kind = value.kind && value.kind !== 'unknown' ? value.kind : ofSite;
  if (!(value.isJndi || /^dynamic(Queue|Topic)s\//.test(text)) || text.includes(UNKNOWN)) return membersOf(text, kind);
  const jndiName = text;
  const binding = bindingOf(project, jndiName, site.scope.facts.file);
  if (binding && binding.kind !== 'unknown') kind = binding.kind;
  if (binding?.name) text = settings.expand(binding.name, profile);
  return membersOf(text, kind).map((member) => ({ ...member, jndiName }));
}

/** Reads a name as ActiveMQ does: options follow `?`, commas make a composite, and a member may have its own kind. */
function membersOf(text: string, kind: PlaceKind): Named[] {
  return text
    .split('?')[0]!
    .split(',')
    .map((member) => {
      // IBM MQ's URIs have a queue manager, mostly empty, before the name.
      const [, prefix, name = ''] = /^\s*(?:(queue|topic):\/\/\/?)?([^]*?)\s*$/.exec(member)!;
      return {
        destination: name && !NOT_KNOWN.test(name) ? name : null,
        kind: (prefix as PlaceKind | undefined) ?? kind,
      };
    });
}
