import type { BrokerOptions } from '../control/protocol';
import { type Connector, USUAL_PORTS } from './connector';

/** A connector with its final port. */
export interface PlannedConnector extends Connector {
  /** The flag that sets its port, if one does. */
  portFlag?: string;
  /** The broker starts without an optional connector whose port it cannot have. */
  optional: boolean;
  /** It is there only for the editor and the command line, and so listens on loopback whatever the user's host. */
  internal?: boolean;
}

const OPENWIRE: Connector = { name: 'openwire', protocols: ['OpenWire', 'Core'], port: USUAL_PORTS.OpenWire };
const STOMP: Connector = { name: 'stomp', protocols: ['STOMP'], port: USUAL_PORTS.STOMP };
const WEBSOCKET: Connector = { name: 'ws', protocols: ['STOMP'], webSocket: true, port: 0 };
const TLS: Connector = { name: 'tls', protocols: ['OpenWire', 'STOMP', 'Core'], tls: {}, port: 0 };

/** Each flag moves the first connector of its kind, or adds its own if there is none. */
const FLAGS = [
  { flag: '--openwire-port', option: 'openWirePort', own: OPENWIRE },
  { flag: '--stomp-port', option: 'stompPort', own: STOMP },
  { flag: '--ws-port', option: 'wsPort', own: WEBSOCKET },
  { flag: '--tls-port', option: 'tlsPort', own: TLS },
] as const;

export const isPlain = ({ tls, webSocket }: Connector): boolean => !tls && !webSocket;

const servesJava = ({ protocols }: Connector): boolean => protocols.some((name) => name !== 'STOMP');

/** OpenWire and Core are of one kind, since they share a port and a scheme. */
function sameKind(a: Connector, b: Connector): boolean {
  return (
    (a.protocols[0] === 'STOMP') === (b.protocols[0] === 'STOMP') && !a.tls === !b.tls && !a.webSocket === !b.webSocket
  );
}

/** What to listen on, given the options and a configuration file's connectors. One is always plain OpenWire. */
export function planConnectors(options: BrokerOptions, fromFile: Connector[] = [OPENWIRE, STOMP]): PlannedConnector[] {
  // Most users need only OpenWire, so a taken STOMP port stops only a broker that has nothing else.
  const hasOpenWire = options.openWirePort !== undefined || fromFile.some(servesJava);
  const withoutStomp = (connector: Connector): Connector =>
    options.stompPort === null && !(connector.webSocket && options.wsPort !== undefined)
      ? { ...connector, protocols: connector.protocols.filter((name) => name !== 'STOMP') }
      : connector;
  const planned: PlannedConnector[] = fromFile
    .map(withoutStomp)
    .filter(({ protocols }) => protocols.length > 0)
    .map((connector) => ({
      ...connector,
      port: options.freePorts ? 0 : connector.port,
      optional: hasOpenWire && !servesJava(connector),
    }));
  const add = (connector: Connector): PlannedConnector =>
    planned[planned.push({ ...withoutStomp(connector), optional: false }) - 1]!;

  for (const { flag, option, own } of FLAGS) {
    const port = options[option] ?? undefined;
    const connector = planned.find((other) => sameKind(other, own)) ?? (port === undefined ? undefined : add(own));
    if (!connector) continue;
    connector.portFlag = flag;
    if (port !== undefined) Object.assign(connector, { port, optional: own === STOMP && hasOpenWire });
  }
  // Tests are given the URL of the plain connector, so the internal one serves Core if any other does.
  const hasCore = fromFile.some(({ protocols }) => protocols.includes('Core'));
  // A free port, so that an application cannot find plain OpenWire where its real broker has none.
  if (!planned.some((other) => sameKind(other, OPENWIRE) && other.protocols.includes('OpenWire')))
    add({ protocols: hasCore ? ['OpenWire', 'Core'] : ['OpenWire'], name: 'internal', port: 0 }).internal = true;

  const names = new Set<string>();
  return planned.map((connector) => {
    let { name } = connector;
    for (let count = 2; names.has(name); count++) name = `${connector.name}-${count}`;
    names.add(name);
    return { ...connector, name, port: options.formerPorts?.[name] ?? connector.port };
  });
}
