import { limits, MiB } from '../../../jms/limits';
import { OLDEST_OPENWIRE_VERSION, OPENWIRE_VERSION } from '../../../wire/openwire/commands';
import type { Connector, ProtocolName } from '../../servers/connector';
import type { ConfigElement } from '../element';
import { judgeOptions, limitTlsVersions, NO_TLS, type OptionVerdict, OWN_CIPHER_SUITES } from '../listening';
import type { SslContext } from './connectors-ssl';

/** A connector that is being read, and the attribute that has its URI. */
export interface UriOwner {
  element: ConfigElement;
  attribute: string;
  connector: Connector;
  ssl: SslContext;
}

const IGNORED: OptionVerdict = ['noEffect', 'ActiveMQ ignores it here too.'];
const WITHOUT_EFFECT: [option: RegExp, reason: string][] = [
  [
    /^((transport|socket|jetty)\.)?(backlog|useQueueForAccept|(socket|io|send|receive)BufferSize|soLinger|tcpNoDelay|keepAlive|reuseAddress|closeAsync|daemon|diffServ|typeOfService|useLocalHost|maxConnectionThreadPoolSize|threadName|stackSize)$/,
    "It tunes the real broker's sockets and threads.",
  ],
  [
    /^(transport\.)?(trace|logWriterName|startLogging|dynamicManagement|jmxPort)$/,
    "It is about the real broker's own logging.",
  ],
  [
    /^wireFormat\.(cacheEnabled|cacheSize|tightEncodingEnabled|stackTraceEnabled|tcpNoDelayEnabled|sizePrefixDisabled|host|providerName|providerVersion|platformDetails|includePlatformDetails)$/,
    'It changes only how commands are encoded.',
  ],
  [
    /^((transport|wireFormat|auto|websocket)\.)?(soTimeout|soWriteTimeout|connectionTimeout|connectAttemptTimeout|protocolDetectionTimeOut|maxInactivityDurationInitalDelay|hbGracePeriodMultiplier|useKeepAlive|useInactivityMonitor|keepAliveResponseRequired|maxIdleTime)$/,
    'The broker has its own time-outs, and never drops a silent client on this machine, which may be in a debugger.',
  ],
];

/** Applies the options after a URI's `?`. */
export function readUriOptions(owner: UriOwner, query: string): void {
  const options = new Map(new URLSearchParams(query));
  judgeOptions(owner.element, owner.attribute, options, (name, value) => applyOption(owner, name, value, options));
}

function applyOption(owner: UriOwner, fullName: string, value: string, options: Map<string, string>): OptionVerdict {
  const { element, attribute, connector, ssl } = owner;
  const { tls } = connector;
  const number = (): number => {
    if (/^-?\d+$/.test(value)) return Number(value);
    throw element.error(`${fullName} must be a whole number.`, attribute);
  };
  const isOn = value.toLowerCase() === 'true';
  // An auto connector can give each protocol its own options, as in wireFormat.stomp.maxFrameSize.
  const [, only] = /^wireFormat\.(default|stomp|amqp|mqtt)\./.exec(fullName) ?? [];
  const name = only ? fullName.replace(`.${only}`, '') : fullName;
  const protocols = connector.protocols.filter((protocol) => !only || only === keyOf(protocol));
  if (only && protocols.length === 0)
    return ['noEffect', 'It is for a protocol that this connector does not serve here.'];
  const forOpenWire = protocols.includes('OpenWire');

  if (connector.webSocket && /^wireFormat\.|maximumConnections$|defaultHeartBeat$/.test(name)) return IGNORED;

  switch (name.replace(/^transport\./, '')) {
    case 'maximumConnections':
      if (name !== 'maximumConnections') return IGNORED;
      connector.maxConnections = number();
      return undefined;
    case 'wireFormat.maxFrameSize':
      if (options.get('wireFormat.maxFrameSizeEnabled') === 'false') return ['noEffect', 'The limit is switched off.'];
      if (number() > limits.frameBytes) return ['applied', `The limit here is ${limits.frameBytes / MiB} MiB.`];
      for (const protocol of protocols) {
        if (only || !options.has(`wireFormat.${keyOf(protocol)}.maxFrameSize`)) {
          connector.maxFrameBytes = { ...connector.maxFrameBytes, [protocol]: number() };
        }
      }
      return undefined;
    case 'websocket.maxTextMessageSize':
      if (!connector.webSocket) return IGNORED;
      connector.maxTextBytes = number() > 0 ? number() : Infinity;
      return undefined;
    case 'wireFormat.maxFrameSizeEnabled':
      return isOn ? undefined : ['applied', `The limit here is ${limits.frameBytes / MiB} MiB.`];
    case 'wireFormat.maxInactivityDuration':
      if (!forOpenWire) return ['noEffect', 'It is for OpenWire.'];
      connector.inactivityMs = number();
      return ['applied', 'A silent client on this machine is never dropped, since it may be in a debugger.'];
    case 'wireFormat.version':
      if (!forOpenWire) return ['noEffect', 'It is for OpenWire.'];
      if (number() < OLDEST_OPENWIRE_VERSION)
        return ['missing', `The oldest version here is ${OLDEST_OPENWIRE_VERSION}.`];
      connector.openWireVersion = Math.min(number(), OPENWIRE_VERSION);
      return undefined;
    case 'defaultHeartBeat':
      if (name !== 'transport.defaultHeartBeat') return IGNORED;
      if (!/^\d{1,10},\d{1,10}$/.test(value)) throw element.error(`${fullName} must be as in 5000,0.`, attribute);
      connector.defaultHeartBeat = value;
      return undefined;
    case 'auto.protocols': {
      if (!connector.name.startsWith('auto')) return ['noEffect', 'It is for auto connectors.'];
      const listed = value.split(',');
      if (value) connector.protocols = protocols.filter((protocol) => listed.includes(keyOf(protocol)));
      return /amqp|mqtt/.test(value) ? ['missing', 'Clients cannot connect with AMQP or MQTT here.'] : undefined;
    }
    case 'allowLinkStealing':
      return isOn ? ['missing', 'A second connection with a client id is refused here.'] : undefined;
    case 'needClientAuth':
    case 'wantClientAuth': {
      if (!tls) return NO_TLS;
      if (!isOn) return undefined;
      const [required, trusted] = [name.endsWith('needClientAuth'), ssl.trusted()];
      if (!trusted) return [required ? 'refuse' : 'missing', 'Checking clients needs a trustStore in <sslContext>.'];
      tls.clients = { required: required || (tls.clients?.required ?? false), trusted };
      return required
        ? ['applied', 'A plain port that a flag, a setting or a test run adds asks for no certificate.']
        : undefined;
    }
    case 'verifyHostName':
      if (!tls) return NO_TLS;
      if (![...options].some(([other, on]) => other.endsWith('ClientAuth') && on.toLowerCase() === 'true')) {
        return ['noEffect', 'Clients are not asked for a certificate.'];
      }
      return isOn ? ['refuse', "A client's certificate is not checked against its host name here."] : undefined;
    case 'enabledProtocols':
      return tls ? limitTlsVersions(tls, value) : NO_TLS;
    case 'enabledCipherSuites':
      return tls ? OWN_CIPHER_SUITES : NO_TLS;
  }
  // ActiveMQ's own file once had this spelling, and many copies of it still do.
  if (name.startsWith('wireformat.'))
    return ['noEffect', 'ActiveMQ ignores it too: the option starts with wireFormat.'];
  const reason = WITHOUT_EFFECT.find(([pattern]) => pattern.test(name))?.[1];
  return reason ? ['noEffect', reason] : ['missing', 'The embedded broker does not implement this option.'];
}

/** A protocol's name in the options of an auto connector. */
function keyOf(protocol: ProtocolName): string {
  return protocol === 'OpenWire' ? 'default' : 'stomp';
}
