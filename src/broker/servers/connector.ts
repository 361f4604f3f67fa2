import type { X509Certificate } from 'node:crypto';
import type { SecureVersion } from 'node:tls';
import type { Identity } from '../../wire/key-stores/store-contents';
import type { Broker } from '../core';
import type { Log } from '../log';

export type ProtocolName = 'OpenWire' | 'STOMP' | 'Core';

export const USUAL_PORTS: Record<ProtocolName, number> = { OpenWire: 61_616, STOMP: 61_613, Core: 61_616 };

export interface ConnectorTls {
  /** Undefined for the development certificate. */
  identity?: Identity;
  /** Set if clients are asked for a certificate. */
  clients?: { required: boolean; trusted: X509Certificate[] };
  minVersion?: SecureVersion;
  maxVersion?: SecureVersion;
}

/** What is served on one port. The defaults, the flags and a configuration file each describe it so. */
export interface Connector {
  name: string;
  port: number;
  /** Of several, a client's first bytes choose one. The first gives the URL its scheme. */
  protocols: ProtocolName[];
  tls?: ConnectorTls;
  webSocket?: boolean;
  maxConnections?: number;
  /** Lowers the limit on a frame that a client sends. */
  maxFrameBytes?: Partial<Record<ProtocolName, number>>;
  /** Lowers the limit on a WebSocket text message that a client sends. */
  maxTextBytes?: number;
  /** What the OpenWire greeting offers. */
  inactivityMs?: number;
  openWireVersion?: number;
  /** The `heart-beat` of a STOMP client that asks for none. */
  defaultHeartBeat?: string;
}

/** What a protocol needs to serve the clients of one connector. */
export interface Serving {
  broker: Broker;
  log: Log;
  connector: Connector;
}
