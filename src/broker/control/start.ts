// What a broker is started with, and what it answers.
import type { ConfigInForce } from '../config/report';

/** What an editor sends over the IPC channel of `fork('dist/cli.js', ['broker', '--managed'])`. */
export interface BrokerOptions {
  dataFolder: string;
  /** Any address but loopback needs `login`. */
  host: string;
  /** Set only if the user gave it, since it wins over a configuration file's. 0 takes a free port. */
  openWirePort?: number;
  /** The same for STOMP. Null for no STOMP listener. */
  stompPort?: number | null;
  /** Every listener whose port the user did not give takes a free one, in place of the file's or the usual one. */
  freePorts?: boolean;
  /** Ports by listener name. They win over all others, so that a broker comes back on its ports after a crash. */
  formerPorts?: Record<string, number>;
  login?: { userName: string; password: string };
  /** Fixes one broker's behaviour for all clients. Without it or a file, each client gets that of the broker it was made for. */
  like?: 'classic' | 'artemis' | undefined;
  /** With either set, each queue gets a dead-letter queue of its own. */
  deadLetterPrefix?: string;
  deadLetterSuffix?: string;
  diskLimitMiB?: number;
  /** For a data folder that is deleted when the process ends: a sync would protect nothing, so there is none. */
  unsynced?: boolean;
  /** An `activemq.xml` or `broker.xml`, by its absolute path, and the values for its `${…}` placeholders. */
  config?: { file: string; defines: Record<string, string> };
  /** For STOMP over WebSocket. */
  wsPort?: number;
  /** For TLS with a development certificate. */
  tlsPort?: number;
  /** Where the development certificate is kept. The default is `tls` in the data folder. */
  certificateFolder?: string;
  /** Origins beyond loopback whose pages may open a WebSocket, as in `https://app.example.com`. */
  allowedOrigins?: string[];
}

export interface StartProblem {
  kind: 'port-taken' | 'port-reserved' | 'store-in-use' | 'store-refused' | 'no-sqlite' | 'login-needed' | 'other';
  /** A whole sentence that names the port or file. */
  message: string;
  /** With a port problem: one that was free just now. */
  freePort?: number;
  /** With a port problem: the flag that moves that listener, as in `--ws-port`, if one does. */
  portFlag?: string;
}

/** The broker's one answer over that channel. */
export type StartResult = { started: BrokerIdentity } | { problem: StartProblem };

export interface ListenerInfo {
  /** The connector's name in a configuration file, or `openwire`, `stomp`, `ws` or `tls`. No two are alike. */
  name: string;
  /** Where a client on this machine connects. */
  url: string;
  port: number;
  /** Set for the listener that only serves our own tools, when a configuration file has no plain OpenWire. */
  internal?: boolean;
  /** With the development certificate: the files by which clients trust it. */
  trust?: { certificate: string; trustStore: string; password: string };
}

export interface BrokerIdentity {
  pid: number;
  startedAt: number;
  dataFolder: string;
  /** Always plain OpenWire over TCP, whatever a configuration file says. */
  openWireUrl: string;
  stompUrl: string | null;
  /** Why there is no STOMP listener though one was asked for. */
  stompProblem: string | null;
  /** Every listener, also those of `openWireUrl` and `stompUrl`. A broker of version 0.1.0 does not say. */
  listeners?: ListenerInfo[];
  /** Started by an editor, so it exits shortly after its last window and last client have gone. */
  managed: boolean;
  /** What the editor and the command line log in with, if the broker asks for a login. */
  login: BrokerOptions['login'];
  /** Set if a configuration file is in force. */
  config?: ConfigInForce | undefined;
}

/** Every URL of a broker, in the order of the `ready` line: OpenWire, STOMP, then the others. */
export function urlsOf({ openWireUrl, stompUrl, listeners = [] }: BrokerIdentity): string[] {
  return [...new Set([openWireUrl, ...(stompUrl ? [stompUrl] : []), ...listeners.map(({ url }) => url)])];
}

/** The options that start a broker again on the ports that it has now. */
export function onSamePorts(options: BrokerOptions, { listeners = [] }: BrokerIdentity): BrokerOptions {
  return { ...options, formerPorts: Object.fromEntries(listeners.map(({ name, port }) => [name, port])) };
}
