import type { Socket } from 'node:net';
import type { Broker } from '../core';
import type { Log } from '../log';
import { serveOpenWire } from './openwire/connection';
import { serveStomp } from './stomp/connection';
import { listenOnTcp } from './tcp';

/** What a protocol does with each socket, and the scheme of its URLs. */
const PROTOCOLS = {
  OpenWire: { scheme: 'tcp', serve: serveOpenWire },
  STOMP: { scheme: 'stomp', serve: serveStomp },
} satisfies Record<string, { scheme: string; serve(broker: Broker, log: Log, socket: Socket): void }>;

/** How sockets are accepted. */
const TRANSPORTS = { tcp: listenOnTcp };

/** A protocol over a transport, on one port. */
export interface ListenerRow {
  protocol: keyof typeof PROTOCOLS;
  transport: keyof typeof TRANSPORTS;
  host: string;
  port: number;
  /** The broker starts without an optional listener whose port it cannot have. */
  optional: boolean;
}

export interface Listener {
  /** Where a client on this machine connects. */
  url: string;
  close(): void;
}

/** Throws a StartError. */
export async function startListener(broker: Broker, log: Log, row: ListenerRow): Promise<Listener> {
  const { scheme, serve } = PROTOCOLS[row.protocol];
  const accept = (socket: Socket): void => serve(broker, log, socket);
  const { address, close } = await TRANSPORTS[row.transport](row.protocol, row.host, row.port, accept);
  return { url: `${scheme}://${address}`, close };
}
