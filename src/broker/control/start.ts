// What a broker is started with, and what it answers.

/** What an editor sends over the IPC channel of `fork('dist/cli.js', ['broker', '--managed'])`. */
export interface BrokerOptions {
  dataFolder: string;
  /** Any address but loopback needs `login`. */
  host: string;
  openWirePort: number;
  /** Null for no STOMP listener. */
  stompPort: number | null;
  login?: { userName: string; password: string };
  /** With either set, each queue gets a dead-letter queue of its own. */
  deadLetterPrefix?: string;
  deadLetterSuffix?: string;
  diskLimitMiB?: number;
  /** An `activemq.xml`, by its absolute path, and the values for its `${…}` placeholders. */
  config?: { file: string; defines: Record<string, string> };
  /** For STOMP over WebSocket. */
  wsPort?: number;
  /** For TLS with a development certificate. */
  tlsPort?: number;
}

export interface StartProblem {
  kind: 'port-taken' | 'port-reserved' | 'store-in-use' | 'store-refused' | 'no-sqlite' | 'login-needed' | 'other';
  /** A whole sentence that names the port or file. */
  message: string;
  /** With a port problem: one that was free just now. */
  freePort?: number;
}

/** The broker's one answer over that channel. */
export type StartResult = { started: BrokerIdentity } | { problem: StartProblem };

export interface BrokerIdentity {
  pid: number;
  startedAt: number;
  dataFolder: string;
  openWireUrl: string;
  stompUrl: string | null;
  /** Why there is no STOMP listener though one was asked for. */
  stompProblem: string | null;
  /** Started by an editor, so it exits shortly after its last window and last client have gone. */
  managed: boolean;
  /** What clients must log in with, if the broker listens beyond loopback. */
  login: BrokerOptions['login'];
}
