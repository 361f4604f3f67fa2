import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';

/** How long a client may take over each handshake: that of TLS, of WebSocket and of its protocol. */
export const HANDSHAKE_MS = 10_000;
export const HANDSHAKE_TOO_SLOW = `it did not finish its handshake in ${HANDSHAKE_MS / 1000} s`;

/** One client's bytes, whichever transport carries them. A TCP socket is one as it is. */
export interface Channel extends Duplex, Pick<Socket, 'remoteAddress' | 'remotePort' | 'localAddress' | 'localPort'> {
  /** Set if the transport carries messages, each of which must be exactly one frame. It writes these pieces as one. */
  writeMessage?(pieces: Uint8Array[]): void;
  /** Set over TLS. */
  encrypted?: boolean;
  /** The subject of the client's verified certificate, as Java prints it. */
  certificateSubject?: string;
  /** Called once the client has been accepted, and may send frames of any allowed size. */
  onAccepted?(): void;
}

/** Takes over a client's connection. */
export type Accept = (channel: Channel) => void;

/** Logs why a connection was closed before any protocol had it. `cause` continues "… was closed: ". */
export type Refuse = (channel: Channel, cause: string) => void;
