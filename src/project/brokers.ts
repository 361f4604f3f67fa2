import { isSecurityOption, suggestsTls } from '../bridge/url-options';
import { brokersInCompose, isComposeFile } from './compose';
import type { ProjectBroker } from './project-broker';
import { type ProjectFile, resolve, settingsByProfile, syntaxErrorIn, type Values } from './settings';

/** The files that may name a broker. VS Code's search matches no empty choice, so `{,-*}` would miss application.yml. */
export const BROKER_FILES = [
  '**/{application,application-*,bootstrap,bootstrap-*}.{properties,yml,yaml}',
  '**/{jndi,microprofile-config}.properties',
  '**/{compose,compose[.-]*,docker-compose*}.{yml,yaml}',
];

/** The value of a key beside the URL's, with its placeholders resolved. The empty key is their common parent. */
type Setting = (key: string) => string | undefined;

interface Framework {
  /** Matches the key of a broker's URL, in lower case without `-` and `_`. Its first group is the prefix of the login's keys. */
  key: RegExp;
  /** Makes the URL, where the key's value is not one. Undefined if the application does not use this broker. */
  url?(value: string, setting: Setting): string | undefined;
}

const address = (host = 'localhost', port = '61616'): string => `tcp://${host}:${port}`;

const FRAMEWORKS: Framework[] = [
  { key: /^(spring\.(?:activemq|artemis)\.)brokerurl$/ },
  {
    // Spring Boot before 3. A broker URL wins over the two.
    key: /^(spring\.artemis\.)(?:host|port)$/,
    url: (_, setting) =>
      setting('brokerurl') || /^embedded$/i.test(setting('mode') ?? '')
        ? undefined
        : address(setting('host'), setting('port')),
  },
  { key: /^(camel\.(?:components?|beans)\.(?:activemq|s?jms|[^.]*factory)[^.]*\.(?:connectionfactory\.)?)brokerurl$/ },
  {
    // A bean of any name, as in `camel.beans.cf=#class:org.apache.activemq.ActiveMQConnectionFactory`.
    key: /^(camel\.beans\.[^.]+\.)brokerurl$/,
    url: (value, setting) => (/activemq/i.test(setting('') ?? '') ? value : undefined),
  },
  { key: /^(quarkus\.artemis\.(?:[^.]+\.)?)url$/ },
  {
    key: /^(quarkus\.ironjacamar\.(?:[^.]+\.)?ra\.config\.)connectionparameters$/,
    url(value) {
      const options = value.split(/\s*;\s*/).filter(Boolean);
      const take = (name: string): string | undefined => {
        const index = options.findIndex((option) => option.startsWith(`${name}=`));
        return index < 0 ? undefined : options.splice(index, 1)[0]!.slice(name.length + 1);
      };
      const url = address(take('host'), take('port'));
      return options.length === 0 ? url : `${url}?${options.join('&')}`;
    },
  },
  { key: /^(micronaut\.jms\.activemq\.(?:classic|artemis)\.)connectionstring$/ },
  { key: /^(connection\.[^.]+\.)brokerurl$/ },
  {
    key: /^()(?:java\.naming\.provider\.url|brokerurl|connectionfactory\.[^.]+)$/,
    // JNDI also names LDAP servers, application servers and other vendors' brokers.
    url: (value, setting) => (/activemq/i.test(setting('java.naming.factory.initial') ?? '') ? value : undefined),
  },
];

/** The brokers that the files of one folder name, as each profile would see them. */
export function findBrokers(files: ProjectFile[]): ProjectBroker[] {
  const named = (test: (name: string) => boolean): ProjectFile[] => files.filter(({ name }) => test(name));
  const found = [
    ...brokersInSettings(named((name) => !isComposeFile(name) && name !== '.env')),
    ...named(isComposeFile).flatMap((file) => brokersInCompose(file, named((name) => name === '.env')[0])),
  ].map((broker) => ({ ...broker, userName: known(broker.userName), password: known(broker.password) }));
  const alike = Map.groupBy(found, ({ url, userName }) => JSON.stringify([url, userName]));
  return Array.from(alike.values(), ([first]) => first!);
}

/** Describes a syntax error that may have hidden a broker that the file names. */
export function problemIn(file: ProjectFile): string | undefined {
  return /broker[-_]?url|activemq|artemis/i.test(file.text) ? syntaxErrorIn(file) : undefined;
}

function* brokersInSettings(files: ProjectFile[]): Generator<ProjectBroker> {
  for (const { profile, values, fileOf } of settingsByProfile(files)) {
    for (const framework of FRAMEWORKS) {
      for (const [key, value] of values) {
        const prefix = framework.key.exec(key)?.[1];
        if (prefix === undefined) continue;
        const setting: Setting = (name) =>
          resolve(values.get(name ? prefix + name : prefix.slice(0, -1)) ?? '', values) || undefined;
        const trimmed: Setting = (name) => setting(name)?.trim();
        const written = resolve(value, values).trim();
        const url = framework.url ? framework.url(written, trimmed) : written;
        if (!url) continue;
        yield {
          url: withSecurityKeys(url, prefix, values),
          userName: setting('user') ?? setting('username') ?? setting('java.naming.security.principal'),
          password: setting('password') ?? setting('java.naming.security.credentials'),
          profile,
          file: fileOf(key),
        };
      }
    }
  }
}

/** Applications keep TLS in keys beside the URL too, as in spring.activemq.trust-store. They count as its options. */
function withSecurityKeys(url: string, prefix: string, values: Values): string {
  // JNDI's keys have no prefix, and those with a dot belong to something else, such as `queue.secure`.
  const isBeside = (key: string): boolean => (prefix === '' ? !key.includes('.') : key.startsWith(prefix));
  const options = [...values]
    .filter(([key]) => isBeside(key) && (isSecurityOption(key) || suggestsTls(key)))
    .map(([key, value]) => `${key}=${resolve(value, values).replace(/[%&;#@]/g, encodeURIComponent)}`);
  return options.length === 0 ? url : `${url}${/\?[^)]*$/.test(url) ? '&' : '?'}${options.join('&')}`;
}

const known = (value: string | undefined): string | undefined => (!value || value.includes('${') ? undefined : value);
