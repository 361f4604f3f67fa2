import { dirname, join } from 'node:path';
import type { ConfigElement, RawValue } from '../element';
import type { ConfigFiles } from '../config-files';
import { replacePlaceholders } from '../placeholders';
import { readProperties } from '../properties';
import { ConfigError } from '../report';
import { classOf } from './beans';
import type { Locate } from '../resources';

type LookUp = (name: string) => string | undefined;

export const isConfigurer = (element: ConfigElement): boolean =>
  element.name === 'property-placeholder' || /PlaceholderConfigurer$/.test(classOf(element) ?? '');

/** The values of a file's `${…}`, with Spring's precedence. `--define` stands for Java's `-D`. */
export class PlaceholderValues {
  readonly #files: ConfigFiles;
  readonly #locate: Locate;
  readonly #defines: Map<string, string>;
  readonly #system: Map<string, string>;
  readonly #environment: Map<string, string | undefined>;
  /** One for each configurer, in the file's order. */
  readonly #lookUps: LookUp[] = [];
  /** The configurers that name a property file which is not there, and why it is not. */
  readonly #incomplete = new Map<ConfigElement, string>();
  /** The names that property files have in encrypted form. */
  readonly #encrypted = new Set<string>();
  /** The placeholders for which no value was found. */
  readonly #notFound = new Set<string>();

  constructor(
    defines: Record<string, string>,
    environment: Record<string, string | undefined>,
    files: ConfigFiles,
    locate: Locate,
  ) {
    this.#files = files;
    this.#locate = locate;
    this.#defines = new Map(Object.entries(defines));
    this.#environment = new Map(Object.entries(environment));
    const home = dirname(files.folder);
    // ActiveMQ's start script sets these four.
    const folders = { conf: files.folder, home, base: home, data: join(home, 'data') };
    this.#system = new Map([
      ...Object.entries(folders).map(([name, path]): [string, string] => [`activemq.${name}`, path]),
      ...this.#defines,
    ]);
  }

  /** One of Java's system properties. */
  system(name: string): string | undefined {
    return this.#system.get(name);
  }

  readonly resolve = (value: RawValue): string => {
    const expression = value.text.indexOf('#{');
    if (expression >= 0 && value.text.includes('}', expression)) {
      throw new ConfigError(value.position, 'A Spring expression, #{…}, is not evaluated. Use a ${…} placeholder.');
    }
    return replacePlaceholders(value, (name) => {
      let found: string | undefined;
      for (const lookUp of [...this.#lookUps, this.#inSpringEnvironment]) found ??= lookUp(name);
      if (found === undefined && this.#encrypted.has(name)) {
        throw new ConfigError(value.position, `\${${name}} is encrypted. Give its plain value with --define.`);
      }
      if (found === undefined) this.#notFound.add(name);
      return found;
    });
  };

  readonly #inSystemOrEnvironment: LookUp = (name) => this.#system.get(name) ?? this.#environment.get(name);

  /** Spring's `Environment` also finds `a.b-c` as `a_b_c` and `A_B_C`. */
  readonly #inSpringEnvironment: LookUp = (name) => {
    const variable = name.replace(/[.-]/g, '_');
    return (
      this.#inSystemOrEnvironment(name) ??
      this.#environment.get(variable) ??
      this.#environment.get(variable.toUpperCase())
    );
  };

  addConfigurer(configurer: ConfigElement): void {
    const className = configurer.applied().string('class') ?? '';
    const values = this.#readValues(configurer);
    if (/Encryptable/.test(className)) {
      for (const argument of configurer.elements.filter(({ name }) => name === 'constructor-arg')) {
        argument.noEffect('Encrypted values are not read. Give the plain ones with --define.');
      }
      for (const [name, value] of values) {
        if (/^ENC\(.*\)$/.test(value.trim()) && values.delete(name)) this.#encrypted.add(name);
      }
    }
    configurer.noEffect(
      'A missing file or value is an error only where the broker needs the value.',
      ...[
        'ignoreResourceNotFound',
        'ignoreUnresolvablePlaceholders',
        'ignore-resource-not-found',
        'ignore-unresolvable',
      ],
    );
    configurer.noEffect('A property file is read as UTF-8 or ISO 8859-1.', 'fileEncoding', 'file-encoding');

    const { external, filesFirst } = this.#precedenceOf(configurer, className);
    this.#lookUps.push((name) =>
      filesFirst ? (values.get(name) ?? external(name)) : (external(name) ?? values.get(name)),
    );
    const overruled = [...this.#defines.keys()].filter((name) => filesFirst && values.has(name));
    if (overruled.length > 0)
      configurer.applied(`As in Spring, its files win over --define for ${overruled.join(', ')}.`);
  }

  #precedenceOf(configurer: ConfigElement, className: string): { external: LookUp; filesFirst: boolean } {
    const mode =
      configurer.string('systemPropertiesModeName') ??
      configurer.string('system-properties-mode') ??
      ['NEVER', 'FALLBACK', 'OVERRIDE'][configurer.integer('systemPropertiesMode') ?? -1] ??
      (/PropertyPlaceholderConfigurer$/.test(className) ? 'FALLBACK' : 'ENVIRONMENT');
    if (mode === 'ENVIRONMENT') {
      const filesFirst = configurer.boolean('localOverride') ?? configurer.boolean('local-override') ?? false;
      return { external: this.#inSpringEnvironment, filesFirst };
    }
    const systemOnly = configurer.boolean('searchSystemEnvironment') === false;
    const external: LookUp = systemOnly ? (name) => this.system(name) : this.#inSystemOrEnvironment;
    return { external, filesFirst: !mode.endsWith('OVERRIDE') };
  }

  /** Later files win over earlier ones, and all of them over the values in the element itself. */
  #readValues(configurer: ConfigElement): Map<string, string> {
    const values = new Map<string, string>();
    for (const entry of configurer.list(['properties', 'props'], 'prop')) {
      values.set(entry.required('key'), entry.content?.text.trim() ?? '');
    }
    const locations = [
      ...['location', 'locations'].map((attribute) => () => configurer.string(attribute)),
      ...configurer.list(['locations'], 'value').map((value) => () => value.text()),
    ];
    for (const location of locations) {
      for (const resource of this.#tryResolving(configurer, location)) {
        const file = this.#locate(resource);
        if (!file) this.#incomplete.set(configurer, 'A property file on another machine is never fetched.');
        else if (!this.#files.exists(file)) this.#incomplete.set(configurer, `There is no file ${file}.`);
        else
          for (const [name, value] of readProperties(this.#files, file, configurer.position)) values.set(name, value);
      }
    }
    return values;
  }

  #tryResolving(configurer: ConfigElement, location: () => string | undefined): string[] {
    try {
      // A folder's name can have a comma too, so only a comma after a file's extension separates two locations.
      return location()?.split(/(?<=\.(?:properties|props|cfg|conf|env))\s*,/) ?? [];
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      this.#incomplete.set(configurer, error.reason);
      return [];
    } finally {
      this.#notFound.clear();
    }
  }

  /** Call this once everything is read: an absent property file matters only if a value was not found elsewhere. */
  judgeConfigurers(): void {
    for (const [configurer, cause] of this.#incomplete) {
      const names = [...this.#notFound].map((name) => `\${${name}}`).join(', ');
      if (names) configurer.missing(`${cause} That file may have had a value for ${names}.`);
      else configurer.applied(`${cause} No value comes from that file.`);
    }
  }
}
