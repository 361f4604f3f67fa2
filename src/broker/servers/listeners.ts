import type { Socket } from 'node:net';
import { join } from 'node:path';
import type { BrokerOptions, ListenerInfo } from '../control/protocol';
import type { Accept, Channel, Refuse } from './channel';
import type { Connector, ProtocolName, Serving } from './connector';
import { detect } from './detect';
import { serveOpenWire } from './openwire/connection';
import { serveStomp } from './stomp/connection';
import { listenOnTcp } from './tcp';

/** What a protocol does with each connection, and the schemes of its URLs. */
const PROTOCOLS: Record<ProtocolName, { plain: string; tls: string; serve: Serve }> = {
  OpenWire: { plain: 'tcp', tls: 'ssl', serve: serveOpenWire },
  STOMP: { plain: 'stomp', tls: 'stomp+ssl', serve: serveStomp },
  Core: { plain: 'tcp', tls: 'ssl', serve: loadAndServeCore },
};

type Serve = (serving: Serving, channel: Channel) => void | Promise<void>;

/** The server for Artemis's clients is loaded when the first one connects, to keep the broker's start short. */
async function loadAndServeCore(serving: Serving, channel: Channel): Promise<void> {
  const { serveCore } = await import('./artemis/connection');
  if (!channel.destroyed) serveCore(serving, channel);
}

export interface Listener {
  info: ListenerInfo;
  /** Where a client on this machine connects: `host:port`. */
  address: string;
  close(): void;
}

/** Stacks a connector's protocols on WebSocket, on TLS, on TCP, as far as it has them. Throws a StartError. */
export async function startListener(serving: Serving, options: BrokerOptions): Promise<Listener> {
  const { connector, log } = serving;
  const { name, protocols, tls, webSocket, maxConnections = Infinity } = connector;
  const what = titleOf(connector);
  const refuse: Refuse = (channel, cause) => {
    const from = channel.remoteAddress ? `from tcp://${channel.remoteAddress}:${channel.remotePort} ` : '';
    log.write('warn', `A connection ${from}to the port for ${what} was closed: ${cause}.`);
    channel.destroy();
  };

  let accept: Accept = (channel) => {
    const serve = (protocol: ProtocolName): ReturnType<Serve> => PROTOCOLS[protocol].serve(serving, channel);
    if (protocols.length === 1) void serve(protocols[0]!);
    else detect(channel, protocols, serve);
  };
  if (webSocket) {
    const settings = { allowedOrigins: options.allowedOrigins ?? [], maxTextBytes: connector.maxTextBytes ?? Infinity };
    accept = (await import('./websocket')).overWebSocket(settings, accept, refuse);
  }
  let trust: ListenerInfo['trust'];
  if (tls) {
    let { identity } = tls;
    const folder = options.certificateFolder ?? join(options.dataFolder, 'tls');
    if (!identity)
      ({ identity, trust } = await (await import('./development-certificate')).developmentCertificate(folder));
    accept = (await import('./tls')).overTls(tls, identity, accept, refuse);
  }

  const onSocket = (socket: Socket, open: number): void => {
    if (open > maxConnections) refuse(socket, `the connector allows only ${maxConnections} connections`);
    else accept(socket);
  };
  const { address, port, close } = await listenOnTcp(what, options.host, connector.port, onSocket);
  const scheme = webSocket ? (tls ? 'wss' : 'ws') : PROTOCOLS[protocols[0]!][tls ? 'tls' : 'plain'];
  return { info: { name, url: `${scheme}://${address}`, port, ...(trust && { trust }) }, address, close };
}

/** As in "STOMP over TLS". Core is not named where it only shares OpenWire's port. */
export function titleOf({ protocols, tls, webSocket }: Connector): string {
  const transport = webSocket ? `${tls ? 'secure ' : ''}WebSocket` : tls && 'TLS';
  const named = protocols[0] === 'OpenWire' ? protocols.filter((name) => name !== 'Core') : protocols;
  return `${named.join(' and ')}${transport ? ` over ${transport}` : ''}`;
}
