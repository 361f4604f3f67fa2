import { parseAllDocuments } from 'yaml';

/** A broker that a Spring Boot application is set up for. */
export interface SpringBroker {
  /** As written, with what could be resolved of its placeholders. It may hold a password. */
  url: string;
  userName?: string;
  password?: string;
  profile?: string;
  file: string;
}

interface Document {
  file: string;
  profile: string | undefined;
  values: Map<string, string>;
}

const PREFIXES = ['spring.activemq', 'spring.artemis'];
/** These bound placeholders that refer to each other. */
const MAX_SUBSTITUTIONS = 100;
const MAX_VALUE_LENGTH = 4096;

/** Reads the application*.properties and application*.yml files of one folder, as each profile would see them. */
export function findSpringBrokers(files: { name: string; text: string }[]): SpringBroker[] {
  // Spring lets a properties file override a YAML file of the same name.
  const documents = files.toSorted((a, b) => Number(isProperties(a.name)) - Number(isProperties(b.name))).flatMap(read);
  const brokers = new Map<string, SpringBroker>();
  for (const profile of new Set([undefined, ...documents.map((document) => document.profile)])) {
    const own = documents.filter((document) => document.profile === profile);
    const active = [...documents.filter((document) => document.profile === undefined), ...own];
    const values = new Map(active.flatMap((document) => [...document.values]));
    for (const prefix of PREFIXES) {
      const [url, userName, password] = ['brokerurl', 'user', 'password'].map((key) => {
        const value = values.get(`${prefix}.${key}`);
        return value && resolve(value, values);
      });
      const identity = JSON.stringify([url, userName]);
      if (!url || brokers.has(identity)) continue;
      const { file } = own.findLast((document) => document.values.has(`${prefix}.brokerurl`)) ?? own[0]!;
      brokers.set(identity, { url: url.trim(), userName: known(userName), password: known(password), profile, file });
    }
  }
  return [...brokers.values()];
}

const isProperties = (name: string): boolean => /\.properties$/i.test(name);
const known = (value: string | undefined): string | undefined => (!value || value.includes('${') ? undefined : value);
/** Spring takes broker-url, brokerUrl and broker_url for the same key. */
const relaxed = (key: string): string => key.toLowerCase().replace(/[-_]/g, '');

function read({ name, text }: { name: string; text: string }): Document[] {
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
  return text.split(/^[#!]---\s*$/m).map((document) => {
    const lines = document.replace(/^[^\S\r\n]*[#!].*$/gm, '').replace(/\\(\r\n|[^])([ \t]*)/g, joinContinued);
    return Array.from(lines.matchAll(/^[^\S\r\n]*([^\s=:]+)[ \t]*[=:]?[ \t]*(.*)$/gm), ([, key = '', value = '']) => [
      key,
      value.replace(/\\(?:u([\da-f]{4})|(.))/gi, unescape),
    ]);
  });
}

function joinContinued(whole: string, escaped: string): string {
  return /[\r\n]/.test(escaped) ? '' : whole;
}

function unescape(_whole: string, hex: string | undefined, letter: string): string {
  return hex ? String.fromCharCode(parseInt(hex, 16)) : ({ t: '\t', n: '\n', r: '\r', f: '\f' }[letter] ?? letter);
}

function readYaml(text: string): Entries[] {
  // Every value stays text, so a password 0123 keeps its zero. What parses of a faulty file, such as one with Maven's
  // @placeholders@, is still used.
  return parseAllDocuments(text, { schema: 'failsafe', merge: true, uniqueKeys: false }).map((document) => {
    try {
      return flatten(document.toJS(), []);
    } catch {
      // An alias that leads nowhere, or to itself.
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
