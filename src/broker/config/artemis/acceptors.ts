import { identityIn, type KeyStore } from '../../../wire/key-stores/store-contents';
import type { Connector, ConnectorTls, ProtocolName } from '../../servers/connector';
import type { ConfigElement } from '../element';
import {
  addConnector,
  type Connectors,
  judgeOptions,
  limitTlsVersions,
  NO_TLS,
  openKeyStore,
  type OptionVerdict,
  OWN_CIPHER_SUITES,
  readPort,
} from '../listening';
import type { BrokerFile } from './file';
import { booleanIn, listOf, only } from './values';

const URI = /^([a-z][\w+.-]*):\/\/(?:[^@/?]*@)?(?:\[[^\]]*\]|[^:/?]*)(?::([^/?]*))?[^?]*(?:\?(.*))?$/i;
/** What an acceptor without `protocols` serves on Artemis. */
const ARTEMIS_PROTOCOLS = ['CORE', 'OPENWIRE', 'STOMP', 'AMQP', 'MQTT', 'HORNETQ'];
const SERVED: ProtocolName[] = ['Core', 'OpenWire', 'STOMP'];
const ONLY_SERVED = 'The broker serves Core, OpenWire and STOMP.';
const STOMP_NAMES = 'A STOMP client names a destination as /queue/NAME or /topic/NAME here.';
const WITHOUT_EFFECT: [option: RegExp, reason: string][] = [
  [
    /^(tcp(Send|Receive)BufferSize|tcpNoDelay|use(Epoll|KQueue|Nio|Invm|IoUring)|(nioR|r)emotingThreads|writeBuffer(Low|High)WaterMark|batchDelay|directDeliver|backlog|quietPeriod|shutdownTimeout|host|actorThresholdBytes|openwireMaxPacketChunkSize|openwireDestinationCacheSize|stompConsumer(Credits|WindowSize)|stompMinLargeMessageSize|sslAutoReload|sslProvider|(key|trust)Store(Provider|Type))$/,
    "It tunes the real broker's sockets, threads and Java libraries.",
  ],
  [/^(amqp|sasl|.*[mM]qtt)/, 'It is for a protocol that is not served here.'],
  [
    /^(connectionTtl(Max|Min)?|heartBeatToConnectionTtlModifier|handshake-timeout|maxInactivityDuration(InitalDelay)?|useKeepAlive)$/,
    'The broker has its own time-outs, and never drops a silent client on this machine, which may be in a debugger.',
  ],
  [/^(suppressInternalManagementObjects|clusterConnection)$/, 'It is about JMX or a cluster.'],
];

/** An acceptor that is being read. */
interface Acceptor {
  element: ConfigElement;
  options: Map<string, string>;
  connector: Connector;
  /** The protocols that it has on Artemis and not here. */
  unserved: string[];
}

/** Reads where and how clients connect. An acceptor's host is never used: only the user can widen the address. */
export function readAcceptors(file: BrokerFile, securityDomain: string | undefined): Connectors {
  const connectors: Connector[] = [];
  let hasSockets = false;
  for (const element of listOf(file.core, 'acceptors', 'acceptor')) {
    // So a placeholder for the host needs no value.
    if (element.content) element.content.text = element.content.text.replace(/(?<=^\s*tcp:\/\/)\$\{[^{}]*\}(?=:)/, '');
    const [, scheme, port = '61616', query = ''] = URI.exec(element.text().replace(/\s/g, '')) ?? [];
    if (scheme === 'vm') {
      element.noEffect("Only code inside the broker's own JVM can use vm:.");
      continue;
    }
    if (scheme !== 'tcp') throw element.error("An acceptor's URI must be as in tcp://0.0.0.0:61616.");
    hasSockets = true;
    const options = new Map(new URLSearchParams(query.replaceAll(';', '&')));
    const acceptor = readAcceptor(element, readPort(options.get('port') ?? port, element), options, file);
    if (!acceptor) continue;
    judgeOptions(element, '', options, (name, value) => applyOption(acceptor, name, value, securityDomain));
    if (options.get('autoStart')?.toLowerCase() !== 'false') addConnector(connectors, acceptor.connector, element);
  }
  return hasSockets ? connectors : undefined;
}

/** Undefined if none of its protocols is served. No error or verdict quotes the URI, which can hold a password. */
function readAcceptor(
  element: ConfigElement,
  port: number,
  options: Map<string, string>,
  file: BrokerFile,
): Acceptor | undefined {
  const listed = `${options.get('protocol') ?? ''},${options.get('protocols') ?? ''}`.toUpperCase().split(',');
  const known = ARTEMIS_PROTOCOLS.filter((name) => listed.includes(name));
  const wanted = known.length > 0 ? known : ARTEMIS_PROTOCOLS;
  const protocols = SERVED.filter((name) => wanted.includes(name.toUpperCase()));
  const unserved = wanted.filter((name) => !SERVED.some((served) => served.toUpperCase() === name));
  if (protocols.length === 0) {
    element.missing(`Clients cannot connect with ${eitherOf(unserved)} here. ${ONLY_SERVED}`);
    return undefined;
  }
  const connector: Connector = { name: element.string('name') || 'acceptor', port, protocols };
  if (isOn(options.get('sslEnabled'))) connector.tls = readTls(element, options, file);
  const notes = [
    known.length === 0 && ONLY_SERVED,
    protocols.includes('STOMP') && `${STOMP_NAMES} WebSocket needs a port of its own.`,
    connector.tls && !connector.tls.identity && 'It names no key store, so the development certificate is used.',
  ].filter(Boolean);
  if (notes.length > 0) element.applied(notes.join(' '));
  return { element, options, connector, unserved };
}

const eitherOf = (names: string[]): string => names.join(', ').replace(/, (?=\w+$)/, ' or ');
const isOn = (value: string | undefined): boolean => value?.toLowerCase() === 'true';

function readTls(
  element: ConfigElement,
  options: Map<string, string>,
  { core, files, locate }: BrokerFile,
): ConnectorTls {
  const open = (store: 'keyStore' | 'trustStore'): KeyStore | undefined => {
    const [named, password] = [options.get(`${store}Path`), options.get(`${store}Password`)];
    if (!named) return undefined;
    const path = locate(named);
    if (!path) throw element.error(`${store}Path must be a file on this machine.`);
    const masks = isOn(options.get('activemq.usemaskedpassword')) || booleanIn(only(core, 'mask-password'));
    if (password && (masks || /^ENC\(.*\)$/.test(password))) {
      throw element.error(`${store}Password is masked, and is not read. Write \${name} and give it with --define.`);
    }
    return openKeyStore(files, path, element.position, password);
  };
  const keyStore = open('keyStore');
  const identity = keyStore && identityIn(keyStore);
  if (keyStore && !identity) throw element.error('The key store holds no private key with its certificate.');
  const required = isOn(options.get('needClientAuth'));
  const trusted = required || isOn(options.get('wantClientAuth')) ? open('trustStore')?.certificates : undefined;
  if (trusted?.length === 0) throw element.error('The trust store holds no certificate.');
  return { identity, clients: trusted && { required, trusted } };
}

function applyOption(
  acceptor: Acceptor,
  name: string,
  value: string,
  securityDomain: string | undefined,
): OptionVerdict {
  const { element, connector, unserved } = acceptor;
  switch (name) {
    case 'port':
    case 'autoStart':
    case 'sslEnabled':
      return undefined;
    case 'protocol':
    case 'protocols':
      return unserved.length > 0 ? ['missing', `Clients cannot connect with ${eitherOf(unserved)} here.`] : undefined;
    case 'connectionsAllowed':
      if (!/^(-1|\d+)$/.test(value)) throw element.error(`${name} must be a whole number.`);
      if (value !== '-1') connector.maxConnections = Number(value);
      return undefined;
    case 'securityDomain':
      if (securityDomain === undefined) return ['noEffect', 'Logins are not checked.'];
      return value === securityDomain ? undefined : ['refuse', 'All acceptors have one security domain here.'];
    case 'anycastPrefix':
    case 'multicastPrefix':
      if (value !== (name === 'anycastPrefix' ? '/queue/' : '/topic/') || !connector.protocols.includes('STOMP')) {
        return ['missing', 'The prefix stays part of a destination’s name here.'];
      }
      return connector.protocols.length > 1 ? ['applied', 'Only STOMP clients can use it.'] : undefined;
    case 'stompEnableMessageId':
    case 'stomp-enable-message-id':
      return isOn(value)
        ? ['missing', 'A STOMP message has no amqMessageId header here. It has message-id.']
        : undefined;
    case 'supportAdvisory':
      return isOn(value) ? ['missing', 'Only the advisories of temporary destinations are sent here.'] : undefined;
  }
  const reason = WITHOUT_EFFECT.find(([pattern]) => pattern.test(name))?.[1];
  return reason ? ['noEffect', reason] : applyTlsOption(connector.tls, name, value);
}

function applyTlsOption(tls: ConnectorTls | undefined, name: string, value: string): OptionVerdict {
  const ifClientsAreChecked = (verdict: OptionVerdict): OptionVerdict =>
    tls?.clients ? verdict : ['noEffect', 'Clients are not asked for a certificate.'];
  switch (name) {
    case 'keyStorePath':
    case 'keyStorePassword':
    case 'activemq.usemaskedpassword':
      return tls ? undefined : NO_TLS;
    case 'keyStoreAlias':
      return tls ? ['applied', 'The first key of the store is used, whatever its alias.'] : NO_TLS;
    case 'trustStorePath':
    case 'trustStorePassword':
      return ifClientsAreChecked(undefined);
    case 'needClientAuth':
    case 'wantClientAuth':
      if (!tls) return NO_TLS;
      if (!isOn(value) || tls.clients) return undefined;
      return [name === 'needClientAuth' ? 'refuse' : 'missing', 'Checking clients needs a trustStorePath.'];
    case 'verifyHost':
      return ifClientsAreChecked(
        isOn(value) ? ['refuse', "A client's certificate is not checked against its host name here."] : undefined,
      );
    case 'crlPath':
      return ifClientsAreChecked(['refuse', 'Revoked client certificates would be accepted here.']);
    case 'trustManagerFactoryPlugin':
      return ifClientsAreChecked(['refuse', 'It is Java code that decides which clients are trusted.']);
    case 'sniHost':
      return tls ? ['refuse', 'The host name that a client asks for is not checked here.'] : NO_TLS;
    case 'enabledProtocols':
      return tls ? limitTlsVersions(tls, value) : NO_TLS;
    case 'enabledCipherSuites':
      return tls ? OWN_CIPHER_SUITES : NO_TLS;
    default:
      return ['missing', 'The embedded broker does not implement this option.'];
  }
}
