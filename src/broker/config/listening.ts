// What the connectors of an activemq.xml and the acceptors of a broker.xml have in common.
import type { SecureVersion } from 'node:tls';
import { explainFailure, type KeyStore } from '../../wire/key-stores/store-contents';
import type { Connector, ConnectorTls } from '../servers/connector';
import { type ConfigFiles, KeyStoreParserNeeded } from './config-files';
import type { ConfigElement } from './element';
import { ConfigError, type Position } from './report';

/** Undefined if the file does not say where clients connect. The usual listeners are then served. */
export type Connectors = Connector[] | undefined;

/** A method of ConfigElement and its reason. Undefined for an option that is simply applied. */
export type OptionVerdict = [method: 'applied' | 'noEffect' | 'missing' | 'refuse', reason: string] | undefined;

export const NO_TLS: OptionVerdict = ['noEffect', 'The connector has no TLS.'];
export const OWN_CIPHER_SUITES: OptionVerdict = [
  'missing',
  "Node.js's own cipher suites are offered, so a client with others can connect.",
];
const TLS_VERSIONS: SecureVersion[] = ['TLSv1.2', 'TLSv1.3'];

export function readPort(text: string, element: ConfigElement, attribute = ''): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw element.error("A connector's URI needs a port from 0 to 65535.", attribute);
}

/** Two connectors that differ only in their hosts are one here. Throws if they share a port and differ otherwise. */
export function addConnector(all: Connector[], connector: Connector, element: ConfigElement, attribute = ''): void {
  const behaviourOf = ({ protocols, webSocket, tls }: Connector): string =>
    JSON.stringify([protocols, webSocket, tls && (tls.clients?.required ?? 'no certificate')]);
  const twin = all.find(({ port }) => port === connector.port && port !== 0);
  if (!twin) all.push(connector);
  else if (behaviourOf(twin) !== behaviourOf(connector)) {
    throw element.error(`Another connector has port ${twin.port}, and all listen on one address here.`, attribute);
  }
}

/** Gives each option of a URI a verdict of its own, as the attribute `uri?NAME`. */
export function judgeOptions(
  element: ConfigElement,
  attribute: string,
  options: Map<string, string>,
  apply: (name: string, value: string) => OptionVerdict,
): void {
  const position = element.attributes.get(attribute)?.position ?? element.position;
  for (const [name, value] of options) {
    // Text that is no option's name may be part of a password.
    if (!/^[\w.-]+$/.test(name)) throw element.error("An option of the connector's URI is not NAME=VALUE.", attribute);
    const key = `${attribute || 'uri'}?${name}`;
    element.attributes.set(key, { text: '', position });
    element.string(key);
    const verdict = apply(name, value.trim());
    if (verdict) element[verdict[0]](verdict[1], key);
  }
}

/** Applies the option `enabledProtocols`. */
export function limitTlsVersions(tls: ConnectorTls, list: string): OptionVerdict {
  const versions = TLS_VERSIONS.filter((version) => list.split(/\s*,\s*/).includes(version));
  [tls.minVersion, tls.maxVersion] = [versions[0], versions.at(-1)];
  const older = versions.length < list.split(',').length;
  return older ? [versions.length > 0 ? 'applied' : 'missing', 'Only TLS 1.2 and 1.3 are served.'] : undefined;
}

export function openKeyStore(
  files: ConfigFiles,
  file: string,
  namedAt: Position,
  password: string | undefined,
  keyPassword?: string,
): KeyStore {
  const bytes = files.read(file, namedAt);
  if (!files.parseKeyStore) throw new KeyStoreParserNeeded();
  try {
    return files.parseKeyStore(bytes, password, keyPassword);
  } catch (error) {
    throw new ConfigError(namedAt, explainFailure(file, error, password));
  }
}
