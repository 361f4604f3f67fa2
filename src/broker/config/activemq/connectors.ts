import { type Connector, type ProtocolName, USUAL_PORTS } from '../../servers/connector';
import type { ConfigElement } from '../element';
import type { ConfigFiles } from '../config-files';
import { addConnector, type Connectors, readPort } from '../listening';
import type { Locate } from '../resources';
import { readUriOptions } from './connectors-options';
import { SslContext } from './connectors-ssl';

export type { Connectors };

const URI = /^([a-z][\w+.-]*):(?:\/\/(?:[^@/?]*@)?(?:\[[^\]]*\]|[^:/?]*)(?::([^/?]*))?)?[^?]*(?:\?(.*))?$/is;
const PROTOCOLS: [scheme: RegExp, ProtocolName[]][] = [
  [/^(tcp|nio|ssl|nio\+ssl)$/, ['OpenWire']],
  [/^(stomp(\+nio)?(\+ssl)?|wss?)$/, ['STOMP']],
  [/^auto(\+nio)?(\+ssl)?$/, ['OpenWire', 'STOMP']],
];
/** ActiveMQ leaves a WebSocket's text messages at the limit of its web server. */
const JETTY_TEXT_BYTES = 65_536;
/** The connectors that Amazon MQ's files name, as they are served here. */
const AMAZON: Connector[] = [
  { name: 'openwire', protocols: ['OpenWire'], port: USUAL_PORTS.OpenWire },
  { name: 'stomp', protocols: ['STOMP'], port: USUAL_PORTS.STOMP },
];

/** Reads where and how clients connect. A connector's host is never used: only the user can widen the address. */
export function readConnectors(broker: ConfigElement, files: ConfigFiles, locate: Locate): Connectors {
  const ssl = new SslContext(broker, files, locate);
  const declared = broker.list(['transportConnectors'], 'transportConnector');
  const addressed = declared.filter((element) => element.has('uri'));
  const uris = [
    ...addressed.map((element) => ({ element, attribute: 'uri', uri: element.required('uri') })),
    ...broker
      .list(['transportConnectorURIs'], 'value')
      .map((element) => ({ element, attribute: '', uri: element.text() })),
    ...(broker.string('transportConnectorURIs')?.split(',') ?? []).map((uri) => ({
      element: broker,
      attribute: 'transportConnectorURIs',
      uri,
    })),
  ];

  const connectors: Connector[] = [];
  for (const { element, attribute, uri } of uris) {
    const connector = readUri(element, attribute, uri.trim(), ssl);
    if (!connector || (attribute === 'uri' && !readAttributes(element, connector))) continue;
    addConnector(connectors, connector, element, attribute);
  }
  const named = declared.filter((element) => !element.has('uri')).flatMap((element) => readAmazon(element) ?? []);
  ssl.judgeUnused();
  if (uris.length === 0) return undefined;
  return [...connectors, ...named.filter(({ port }) => !connectors.some((other) => other.port === port))];
}

/** No error or verdict quotes the URI, which can hold a password. */
function readUri(element: ConfigElement, attribute: string, uri: string, ssl: SslContext): Connector | undefined {
  const [, schemeText, portText = '', query = ''] = URI.exec(uri) ?? [];
  if (!schemeText) throw element.error("A connector's URI must be as in tcp://0.0.0.0:61616.", attribute);
  const scheme = schemeText.toLowerCase();
  const protocols = PROTOCOLS.find(([pattern]) => pattern.test(scheme))?.[1];
  if (!protocols) {
    // The verdict is on the whole connector, unless the URI is an attribute of <broker>.
    const on = attribute === 'transportConnectorURIs' ? [attribute] : [];
    const what = /^(amqp|mqtt)/.exec(scheme)?.[0].toUpperCase() ?? `${scheme}:`;
    if (scheme === 'vm') element.noEffect("Only code inside the broker's own JVM can use vm:.", ...on);
    else element.missing(`Clients cannot connect with ${what} here. The broker serves OpenWire and STOMP.`, ...on);
    return undefined;
  }
  const port = readPort(portText, element, attribute);
  const connector: Connector = { name: scheme, protocols, port, webSocket: scheme.startsWith('ws') };
  if (scheme.endsWith('ssl') || scheme === 'wss') connector.tls = { identity: ssl.identity() };
  if (connector.webSocket) connector.maxTextBytes = JETTY_TEXT_BYTES;
  readUriOptions({ element, attribute, connector, ssl }, query);

  const notes = [
    connector.tls && !connector.tls.identity && 'The file names no key store, so the development certificate is used.',
    scheme.startsWith('auto') && 'It serves OpenWire and STOMP, and neither AMQP nor MQTT.',
    connector.webSocket && 'It serves STOMP, not MQTT, and only to pages from loopback or an allowed origin.',
  ].filter(Boolean);
  if (notes.length > 0 && attribute === 'uri') element.applied(notes.join(' '), attribute);
  return connector.protocols.length > 0 ? connector : undefined;
}

function readAmazon(element: ConfigElement): Connector | undefined {
  const name = element.string('name');
  if (!name) throw element.error('<transportConnector> needs uri.');
  const usual = AMAZON.find((connector) => connector.name === name.toLowerCase());
  if (!usual) {
    const remedy = /^wss?$/i.test(name) ? 'Give a WebSocket port to have it' : 'The broker serves OpenWire and STOMP';
    element.missing(`It has no address, and is not served. ${remedy}.`);
    return undefined;
  }
  element.applied(`It has no address, so it is served without TLS, by default on port ${usual.port}.`);
  const connector = { ...usual };
  readAttributes(element, connector);
  return connector;
}

/** Returns false for a connector that is not to be started. */
function readAttributes(element: ConfigElement, connector: Connector): boolean {
  connector.name = element.string('name') || connector.name;
  const cluster = ['updateClusterClients', 'rebalanceClusterClients', 'updateClusterClientsOnRemove'];
  element.noEffect(
    'It matters only in a network of brokers.',
    ...cluster,
    'updateClusterFilter',
    'auditNetworkProducers',
  );
  element.noEffect("It changes only the real broker's threads.", 'disableAsyncDispatch', 'enableStatusMonitor');
  element.noEffect(
    'It changes only what is logged or how an error is worded.',
    'warnOnRemoteClose',
    'displayStackTrace',
  );
  element.missing('The broker does not announce itself, so clients cannot discover it.', 'discoveryUri');
  if (element.boolean('allowLinkStealing')) {
    element.missing(
      'A second connection with a client id is refused here, and does not replace the first.',
      'allowLinkStealing',
    );
  }
  for (const child of element.elements) {
    if (child.name === 'publishedAddressPolicy') child.noEffect('It matters only in a network of brokers.');
    if (child.name === 'messageAuthorizationPolicy') child.refuse('It is Java code that decides who gets a message.');
  }
  element.refuse('It is Java code that decides who gets a message.', 'messageAuthorizationPolicy');
  return element.boolean('autoStart') ?? true;
}
