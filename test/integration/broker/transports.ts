// Clients for the tests of TLS and WebSocket.
import { once } from 'node:events';
import { connect } from 'node:net';
import { connect as connectTls, type ConnectionOptions } from 'node:tls';
import { onTestFinished } from 'vitest';
import { type ClientOptions, WebSocket } from 'ws';
import { startJava } from '../../support/java.ts';

export const CONNECT = 'CONNECT\naccept-version:1.2\nhost:localhost\n\n\0';

/** The real Java client. `send` answers "ok" if a message made the round trip, and "refused" if not. */
export async function startRoundTrips(trustStore: string) {
  const properties = { 'javax.net.ssl.trustStore': trustStore, 'org.slf4j.simpleLogger.defaultLogLevel': 'off' };
  const jvm = await startJava('secure.RoundTrip', [], { properties });
  return {
    send: (url: string, { size = 10, keyStore = '' } = {}) => jvm.ask([url, size, keyStore].join('\t')),
    stop: () => jvm.kill(),
  };
}

/** The first line of the answer to `text`, or "closed". With `tls` it goes over TLS. */
export function firstLine(port: number, text: string | Buffer, tls?: ConnectionOptions): Promise<string> {
  const socket = tls ? connectTls({ port, host: '127.0.0.1', ...tls }) : connect(port, '127.0.0.1');
  socket.on('error', () => {}).write(text);
  return new Promise<string>((resolve) => {
    socket.once('data', (chunk) => resolve(String(chunk).split(/\r?\n/)[0]!)).once('close', () => resolve('closed'));
  }).finally(() => socket.destroy());
}

/** A WebSocket that keeps its messages, closed when the test ends. It rejects if the handshake is refused. */
export async function openWebSocket(url: string, protocols = ['v12.stomp'], options: ClientOptions = {}) {
  const socket = new WebSocket(url, protocols, options).on('error', () => {});
  onTestFinished(() => socket.terminate());
  const messages: { text: string; binary: boolean }[] = [];
  socket.on('message', (data, binary) => messages.push({ text: (data as Buffer).toString('latin1'), binary }));
  const closed = new Promise<number>((resolve) => socket.once('close', resolve));
  const [[{ socket: tcp }]] = await Promise.all([once(socket, 'upgrade'), once(socket, 'open')]);
  return Object.assign(socket, { messages, closed, tcp });
}
