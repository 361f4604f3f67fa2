import type { ConnectionOptions } from 'node:tls';

/** Where and as whom to connect. */
export interface Endpoint {
  protocol: 'openwire' | 'stomp';
  /** Tried in order: a `failover:` URL has several. */
  addresses: Address[];
  login?: { userName: string; password: string };
  /** Trust, client certificate and expected server name, for secure addresses. */
  tls?: ConnectionOptions;
}

export interface Address {
  host: string;
  port: number;
  secure: boolean;
  /** Set for STOMP over a WebSocket. */
  webSocketPath?: string;
}

/** Every call that reaches a broker can be cancelled, and has a time-out of its own besides. */
export interface CallOptions {
  signal?: AbortSignal;
}

export type ConnectStep = 'host' | 'refused' | 'timeout' | 'protocol' | 'certificate' | 'login' | 'lost';

/** A failure to connect. Its message names the address, the step that failed and the remedy. */
export class ConnectError extends Error {
  readonly step: ConnectStep;

  constructor(step: ConnectStep, message: string, options?: ErrorOptions) {
    super(message, options);
    this.step = step;
  }
}

export const isLoginRefusal = (error: unknown): boolean => error instanceof ConnectError && error.step === 'login';
