import { parseLines } from 'dot-properties';
import { type Document as YamlDocument, parseAllDocuments } from 'yaml';

// An application's property and YAML files, as Spring Boot, Quarkus and Micronaut read them.

export interface ProjectFile {
  /** Without its folder. */
  name: string;
  text: string;
}

/** By key, in the form that `relaxed` gives. Placeholders are not yet resolved. */
export type Values = Map<string, string>;

/** What an application sees with one profile active, or with none. */
export interface ProfileSettings {
  profile: string | undefined;
  values: Values;
  /** The profile's own file that sets this key, or else its first. */
  fileOf(key: string): string;
}

interface Document {
  file: string;
  profile: string | undefined;
  values: Values;
}

/** Limits for placeholders that refer to each other. */
const MAX_SUBSTITUTIONS = 100;
const MAX_VALUE_LENGTH = 4096;

/** Reads the settings files of one folder. The first result is for no profile. */
export function settingsByProfile(files: ProjectFile[]): ProfileSettings[] {
  // Spring lets a properties file override a YAML file of the same name.
  const documents = files.toSorted((a, b) => Number(isYaml(b.name)) - Number(isYaml(a.name))).flatMap(read);
  const common = documents.filter((document) => document.profile === undefined);
  return [...new Set([undefined, ...documents.map((document) => document.profile)])].map((profile) => {
    const own = documents.filter((document) => document.profile === profile);
    return {
      profile,
      values: new Map([...common, ...own].flatMap((document) => [...document.values])),
      fileOf: (key) => (own.findLast((document) => document.values.has(key)) ?? own[0]!).file,
    };
  });
}

/** Describes a YAML file's first syntax error, which may have hidden what follows it. */
export function syntaxErrorIn({ name, text }: ProjectFile): string | undefined {
  if (!isYaml(name)) return undefined;
  // Maven replaces @placeholders@ before Spring reads the file.
  const errors = parseYaml(text).flatMap((document) => document.errors);
  const error = errors.find(({ code }) => code !== 'BAD_SCALAR_START');
  if (!error) return undefined;
  // The parser's own message quotes the line, which may hold a password.
  const cause = error.code === 'TAB_AS_INDENT' ? 'is indented with a tab. YAML needs spaces' : 'is not valid YAML';
  return `Line ${error.linePos?.[0].line} ${cause}.`;
}

const isYaml = (name: string): boolean => /\.ya?ml$/i.test(name);

/** Spring takes broker-url, brokerUrl and broker_url for the same key, and also a[0] and a.0. */
export const relaxed = (key: string): string =>
  key
    .toLowerCase()
    .replace(/[-_\]]/g, '')
    .replaceAll('[', '.');

/** A document for a cloud platform applies only there, so it is listed like one for a profile. */
const ACTIVATING_KEYS = [
  'spring.config.activate.onprofile',
  'spring.profiles',
  'spring.config.activate.oncloudplatform',
];

function read({ name, text }: ProjectFile): Document[] {
  const fileProfile = /^(?:application|bootstrap)-(.+)\.\w+$/i.exec(name)?.[1];
  return (isYaml(name) ? readYaml(text) : readProperties(text)).flatMap((entries) => {
    const values: Values = new Map();
    const prefixed = new Map<string, Values>();
    for (const [key, value] of entries) {
      // Quarkus puts the profiles before the key, as in %dev,test.key.
      const [, profiles, rest = key] = /^%([^.]+)\.(.+)/.exec(key) ?? [];
      if (!profiles) values.set(relaxed(key), value);
      for (const each of profiles?.split(',') ?? [])
        prefixed.set(each, (prefixed.get(each) ?? new Map()).set(relaxed(rest), value));
    }
    const profile = ACTIVATING_KEYS.map((key) => values.get(key)).find((each) => each !== undefined) ?? fileProfile;
    return [[profile, values] as const, ...prefixed].map(([profile, values]) => ({ file: name, profile, values }));
  });
}

type Entries = [key: string, value: string][];

/** java.util.Properties, with Spring's `#---` between documents. */
function readProperties(text: string): Entries[] {
  return tidied(text)
    .split(/^[#!]---\s*$/m)
    .map((document) => parseLines(document).filter((line): line is [string, string] => Array.isArray(line)));
}

/** Normalizes line ends, and the no-break spaces that text copied from a web page has around its keys. */
function tidied(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/^[ \u00a0\ufeff]*(?:[\w.-]+[ \u00a0]*[:=]?[ \u00a0]*)?/gm, (start) =>
      start.replaceAll('\ufeff', '').replaceAll('\u00a0', ' '),
    );
}

/** Every value stays text, so a password 0123 keeps its zero. */
export function parseYaml(text: string): YamlDocument[] {
  return parseAllDocuments(tidied(text), { schema: 'failsafe', merge: true, uniqueKeys: false });
}

/** If the file has errors, the part that parses is still used. */
function readYaml(text: string): Entries[] {
  return parseYaml(text).map((document) => {
    try {
      return flatten(document.toJS(), []);
    } catch {
      // The document has a YAML alias that is undefined or circular.
      return [];
    }
  });
}

function flatten(value: unknown, keys: string[]): Entries {
  if (typeof value === 'string') return [[keys.join('.'), value]];
  const entries = Object.entries(value ?? {}).flatMap(([key, inner]) => flatten(inner, [...keys, key]));
  return Array.isArray(value) ? [[keys.join('.'), value.join(', ')], ...entries] : entries;
}

/** The environment is never read: a workspace could otherwise have its secrets sent to a host it names. */
export function resolve(text: string, values: Pick<Values, 'get'>): string {
  let left = MAX_SUBSTITUTIONS;
  let result = text;
  for (let before = ''; result !== before && result.length <= MAX_VALUE_LENGTH;) {
    before = result;
    result = before.replace(/\$\{([^{}:]+)(?::([^{}]*))?\}/g, (whole, key: string, fallback?: string) =>
      left-- > 0 ? (values.get(relaxed(key)) ?? fallback ?? whole) : whole,
    );
  }
  return result;
}
