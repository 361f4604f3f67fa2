import { relaxed, resolve, settingsByProfile, type Values } from '../settings';
import { baseName, isTestFile, sourceSetOf } from './files';
import type { Project } from './project';

/** Stands for a part of a text that cannot be resolved. It is no character, so no name has it. */
export const UNKNOWN = '\uffff';

/** The settings that the code in a module sees. */
export interface ModuleSettings {
  /** The profiles that have settings of their own. */
  profiles: string[];
  /** Fills in the placeholders. Without a profile, those that the settings activate apply. */
  expand(text: string, profile?: string): string;
}

/** The files that a framework reads without being told to. */
const STANDARD_FILE = /^(?:(?:application|bootstrap)(?:-.+)?|microprofile-config|jndi)\.\w+$/i;

/** Such a file is not found in a folder such as `resources/prod`. One for a profile is no rival of another there. */
const isStandard = (file: string): boolean =>
  STANDARD_FILE.test(baseName(file)) && !/\/resources\/(?!config\/|META-INF\/)[^]+\/application\.\w+$/.test(file);

export function settingsFor(project: Project, file: string): ModuleSettings {
  const module = project.moduleOf(file);
  const sourceSet = sourceSetOf(file);
  return project.memo.get(`settings ${sourceSet} ${module}`, () => {
    const own = readModule(project, module, sourceSet);
    // A library gets its settings from the application that it is part of, and an application may use a library's.
    const others = [project.dependentsOf(module), project.dependenciesOf(module)].map((modules) =>
      modules.map((each) => readModule(project, each, 'main')),
    );
    const valueOf = (key: string, profile: string | undefined): string | undefined =>
      [[own], ...others].reduce<string | undefined>(
        (found, group) => found ?? agreed(group.map((each) => each.valueOf(key, profile))),
        undefined,
      );
    return {
      profiles: [...new Set([own, ...others.flat()].flatMap(({ profiles }) => profiles))],
      expand: (text, profile) =>
        // What is left is a placeholder without a value, or one of Maven's.
        resolve(text, { get: (key) => withoutOwnKey(valueOf(key, profile), key) }).replace(
          /\$\{[^]*\}|^@[\w.-]+@$/g,
          UNKNOWN,
        ),
    };
  });
}

/** In `queue-name: ${QUEUE_NAME:orders}`, the placeholder means a variable of the environment, and not the key itself. */
function withoutOwnKey(value: string | undefined, key: string): string | undefined {
  return value?.replace(/\$\{([^{}:]+)(?::([^{}]*))?\}/g, (whole, name: string, fallback = UNKNOWN) =>
    relaxed(name) === relaxed(key) ? (fallback as string) : whole,
  );
}

/** The one value that those who have one agree on. */
function agreed(values: (string | undefined)[]): string | undefined {
  const distinct = [...new Set(values)].filter((value) => value !== undefined);
  return distinct.length > 1 ? UNKNOWN : distinct[0];
}

interface OwnSettings {
  profiles: string[];
  valueOf(key: string, profile: string | undefined): string | undefined;
}

function readModule(project: Project, module: string, sourceSet: string): OwnSettings {
  return project.memo.get(`own settings ${sourceSet} ${module}`, () => {
    const byModule = project.memo.get('settings files', () =>
      Map.groupBy(project.filesOfType('settings'), (file) => project.moduleOf(file)),
    );
    const all = byModule.get(module) ?? [];
    const sets = Map.groupBy(all, sourceSetOf);
    const ofTests = isTestFile(`src/${sourceSet}/`) ? sets.get('test') : undefined;
    const overriding = sourceSet === 'main' ? [] : (sets.get(sourceSet) ?? ofTests ?? []);
    const main = sets.get('main') ?? [];
    const read = (some: string[]): Map<string | undefined, Values> => {
      const named = some.map((file) => ({ name: baseName(file), text: project.textOf(file) }));
      return new Map(settingsByProfile(named).map(({ profile, values }) => [profile, values]));
    };
    // A file in a deeper folder, such as config/, overrides another.
    const layers = [overriding, main].map((files) =>
      read(files.filter(isStandard).sort((a, b) => a.length - b.length)),
    );
    // A build may choose among folders such as src/dev/resources, so their files count only where they agree.
    const named = all.filter((file) => {
      const isSeen = overriding.includes(file) || main.includes(file);
      if ((isSeen && isStandard(file)) || (!isSeen && isTestFile(file))) return false;
      return STANDARD_FILE.test(baseName(file)) || isNamedInProject(project, file);
    });
    const extra = named.map((file) => read([file]).get(undefined)!);

    const conditions = layers.flatMap((layer) => [...layer.keys()].filter((profile) => profile !== undefined));
    const expressions = conditions.filter((condition) => /[!&|,]/.test(condition));
    const standardValue = (key: string, profiles: string[]): string | undefined => {
      const matching = expressions.filter((expression) => profiles.length > 0 && holds(expression, profiles));
      for (const profile of [...matching, ...profiles].toReversed()) {
        for (const layer of layers) {
          const value = layer.get(profile)?.get(key);
          if (value !== undefined && value !== layer.get(undefined)!.get(key)) return value;
        }
      }
      return layers[0]!.get(undefined)!.get(key) ?? layers[1]!.get(undefined)!.get(key);
    };
    const activating = [
      'spring.profiles.active',
      'spring.profiles.default',
      'quarkus.profile',
      'spring.profiles.include',
    ];
    const [active, byDefault, ofQuarkus, included] = activating.map((key) => standardValue(key, []));
    const profiles = resolve(`${included ?? ''},${active ?? byDefault ?? ofQuarkus ?? 'default'}`, new Map()).split(
      /\s*,\s*/,
    );
    const withGroups = (named: string[]): string[] =>
      named.flatMap((profile) => [
        profile,
        ...(standardValue(relaxed(`spring.profiles.group.${profile}`), [])?.split(/\s*,\s*/) ?? []),
      ]);
    return {
      profiles: conditions.flatMap((condition) => condition.match(PROFILE_NAME) ?? []),
      valueOf: (key, profile) =>
        standardValue(relaxed(key), withGroups(profile ? [profile] : profiles)) ??
        agreed(extra.map((values) => values.get(relaxed(key)))),
    };
  });
}

const PROFILE_NAME = /[^\s!&|,()]+/g;

/** Evaluates a document's condition, such as `dev | test` or `!(prod & eu)`. */
function holds(expression: string, active: string[]): boolean {
  const evaluate = (flat: string): boolean =>
    flat.split(/[|,]/).some((option) => option.split('&').every((term) => /^(1|!0)$/.test(term)));
  let text = expression.replace(PROFILE_NAME, (name) => (active.includes(name) ? '1' : '0')).replace(/\s/g, '');
  while (/\([^()]*\)/.test(text))
    text = text.replace(/\(([^()]*)\)/g, (_whole, inner: string) => (evaluate(inner) ? '1' : '0'));
  return evaluate(text);
}

/** Another file counts only if something loads it, as `@PropertySource` or `spring.config.import` does. */
function isNamedInProject(project: Project, file: string): boolean {
  const name = baseName(file);
  // Translations are many, and hold no destination.
  if (/_[a-z]{2}(_[A-Z]{2})?\.properties$/.test(name)) return false;
  const ways = name.endsWith('.properties') ? [name, '*.properties', `getBundle("${name.split('.')[0]}"`] : [name];
  return ways.some((word) => project.filesMentioning(word).length > 0);
}
