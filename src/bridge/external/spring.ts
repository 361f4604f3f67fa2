import { parseLines } from 'dot-properties';
import { type Document as YamlDocument, parseAllDocuments } from 'yaml';
import { isSecurityOption, suggestsTls } from '../url-options';

/** A broker that a Spring Boot application is set up for. */
export interface SpringBroker {
  /** The URL as written, with its placeholders resolved where possible. It may hold a password. */
  url: string;
  userName?: string;
  password?: string;
  profile?: string;
  file: string;
}

export interface SpringFile {
  name: string;
  text: string;
}

interface Document {
  file: string;
  profile: string | undefined;
  values: Map<string, string>;
}

const PREFIXES = ['spring.activemq', 'spring.artemis'];
/** Limits for placeholders that refer to each other. */
const MAX_SUBSTITUTIONS = 100;
const MAX_VALUE_LENGTH = 4096;

/** Reads the application*.properties and application*.yml files of one folder, as each profile would see them. */
export function findSpringBrokers(files: SpringFile[]): SpringBroker[] {
  // Spring lets a properties file override a YAML file of the same name.
  const documents = files.toSorted((a, b) => Number(isProperties(a.name)) - Number(isProperties(b.name))).flatMap(read);
  const brokers = new Map<string, SpringBroker>();
  for (const profile of new Set([undefined, ...documents.map((document) => document.profile)])) {
    const own = documents.filter((document) => document.profile === profile);
    const active = [...documents.filter((document) => document.profile === undefined), ...own];
    const values = new Map(active.flatMap((document) => [...document.values]));
    for (const prefix of PREFIXES) {
      const [written, userName, password] = ['brokerurl', 'user', 'password'].map((key) => {
        const value = values.get(`${prefix}.${key}`);
        return value && resolve(value, values);
      });
      const url = written && withSecurityKeys(written.trim(), prefix, values);
      const identity = JSON.stringify([url, userName]);
      if (!url || brokers.has(identity)) continue;
      const { file } = own.findLast((document) => document.values.has(`${prefix}.brokerurl`)) ?? own[0]!;
      brokers.set(identity, { url, userName: known(userName), password: known(password), profile, file });
    }
  }
  return [...brokers.values()];
}

/** Describes a syntax error that may have hidden a broker that the file names. */
export function problemIn({ name, text }: SpringFile): string | undefined {
  if (isProperties(name) || !/broker[-_]?url/i.test(text)) return undefined;
  // Maven replaces @placeholders@ before Spring reads the file.
  const errors = parseYaml(text).flatMap((document) => document.errors);
  const error = errors.find(({ code }) => code !== 'BAD_SCALAR_START');
  if (!error) return undefined;
  // The parser's own message quotes the line, which may hold a password.
  const cause = error.code === 'TAB_AS_INDENT' ? 'is indented with a tab. YAML needs spaces' : 'is not valid YAML';
  return `Line ${error.linePos?.[0].line} ${cause}.`;
}

/** Applications keep TLS in keys beside the URL too, as in spring.activemq.trust-store. They count as its options. */
function withSecurityKeys(url: string, prefix: string, values: Map<string, string>): string {
  const options = [...values]
    .filter(([key]) => key.startsWith(`${prefix}.`) && (isSecurityOption(key) || suggestsTls(key)))
    .map(([key, value]) => `${key}=${resolve(value, values).replace(/[%&;#@]/g, encodeURIComponent)}`);
  return options.length === 0 ? url : `${url}${/\?[^)]*$/.test(url) ? '&' : '?'}${options.join('&')}`;
}

const isProperties = (name: string): boolean => /\.properties$/i.test(name);
const known = (value: string | undefined): string | undefined => (!value || value.includes('${') ? undefined : value);
/** Spring takes broker-url, brokerUrl and broker_url for the same key. */
const relaxed = (key: string): string => key.toLowerCase().replace(/[-_]/g, '');

function read({ name, text }: SpringFile): Document[] {
  const fileProfile = /^(?:application|bootstrap)-(.+)\.\w+$/i.exec(name)?.[1];
  return (isProperties(name) ? readProperties(text) : readYaml(text)).map((entries) => {
    const values = new Map(entries.map(([key, value]) => [relaxed(key), value]));
    const profile = values.get('spring.config.activate.onprofile') ?? values.get('spring.profiles') ?? fileProfile;
    return { file: name, profile, values };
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
function parseYaml(text: string): YamlDocument[] {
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
  if (Array.isArray(value)) return [[keys.join('.'), value.join(', ')]];
  return Object.entries(value ?? {}).flatMap(([key, inner]) => flatten(inner, [...keys, key]));
}

/** The environment is never read: a workspace could otherwise have its secrets sent to a host it names. */
function resolve(text: string, values: Map<string, string>): string {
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
