import { isUtf8 } from 'node:buffer';
import { createServer, type IncomingMessage } from 'node:http';
import { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { limits, MiB } from '../../jms/limits';
import { type Accept, type Channel, HANDSHAKE_MS, HANDSHAKE_TOO_SLOW, type Refuse } from './channel';
import { originCheck } from './origins';

/** In the order of preference. */
const SUBPROTOCOLS = ['v12.stomp', 'v11.stomp', 'v10.stomp', 'stomp'];
/** A message is buffered whole before STOMP sees it, so this bounds what a client that has not logged in can cost. */
const BEFORE_LOGIN_BYTES = MiB;
const MESSAGE_TOO_BIG = 1009;

export interface WebSocketSettings {
  allowedOrigins: string[];
  maxTextBytes: number;
}

/** Gives `accept` each connection once it is a WebSocket. As in ActiveMQ, the path does not matter. */
export function overWebSocket(
  { allowedOrigins, maxTextBytes }: WebSocketSettings,
  accept: Accept,
  refuse: Refuse,
): Accept {
  const isAllowed = originCheck(allowedOrigins);
  const handshakes = new WeakMap<object, NodeJS.Timeout>();
  const answer = (socket: Channel, status: string, cause: string): void => {
    socket.write(`HTTP/1.1 ${status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`, () => refuse(socket, cause));
  };

  const webSockets = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    // The spare room lets STOMP refuse a frame that is just too large in its own words.
    maxPayload: limits.frameBytes + MiB,
    // Answering pings in `channelOf` keeps them from piling up for a client that never reads.
    autoPong: false,
    handleProtocols: (offered) => SUBPROTOCOLS.find((name) => offered.has(name)) ?? false,
  });
  webSockets.on('wsClientError', (error, socket) => answer(socket as Channel, '400 Bad Request', error.message));

  const http = createServer(({ socket }) =>
    answer(socket, '426 Upgrade Required', 'it sent a plain HTTP request, and this port speaks STOMP over WebSocket'),
  );
  http.on('clientError', (error: NodeJS.ErrnoException, socket) => {
    if (error.code === 'ECONNRESET') socket.destroy();
    else answer(socket as Channel, '400 Bad Request', 'it did not begin with a WebSocket handshake');
  });
  http.on('upgrade', (request: IncomingMessage, socket: Channel, head: Buffer) => {
    const { origin = request.headers['sec-websocket-origin'] as string | undefined } = request.headers;
    if (!isAllowed(origin)) {
      const cause = `its page is from ${origin?.slice(0, 200)}, which is neither loopback nor an allowed origin`;
      return answer(socket, '403 Forbidden', cause);
    }
    if (/mqtt|amqp/i.test(request.headers['sec-websocket-protocol'] ?? '')) {
      return answer(socket, '400 Bad Request', 'it asks for MQTT or AMQP, and this port speaks STOMP over WebSocket');
    }
    webSockets.handleUpgrade(request, socket, head, (webSocket) => {
      clearTimeout(handshakes.get(socket));
      accept(channelOf(webSocket, socket, maxTextBytes, refuse));
    });
  });

  return (socket) => {
    const timer = setTimeout(() => refuse(socket, HANDSHAKE_TOO_SLOW), HANDSHAKE_MS);
    handshakes.set(
      socket.once('close', () => clearTimeout(timer)),
      timer,
    );
    http.emit('connection', socket);
  };
}

function channelOf(webSocket: WebSocket, socket: Channel, maxTextBytes: number, refuse: Refuse): Channel {
  /** For each piece that waits in the stream: the type of its message, and whether it is the last of that. */
  const waiting: { binary: boolean; fin: boolean }[] = [];
  const writeMessage = (pieces: Uint8Array[]): void => {
    // Some clients read only text messages, so binary ones are for the frames that text cannot carry.
    const binary = !pieces.every((piece) => isUtf8(piece));
    for (const [index, piece] of pieces.entries()) {
      waiting.push({ binary, fin: index === pieces.length - 1 });
      stream.write(piece);
    }
  };
  const stream = new Duplex({
    allowHalfOpen: false,
    read: () => webSocket.resume(),
    writev(frames, done) {
      const options = waiting.splice(0, frames.length);
      socket.cork();
      frames.forEach(({ chunk }: { chunk: Buffer }, index) => {
        // A frame that is left unsent when the client goes counts as sent, as it does in a socket's buffer.
        const sent = index === frames.length - 1 ? () => done() : undefined;
        webSocket.send(chunk, options[index]!, sent);
      });
      socket.uncork();
    },
    final: () => webSocket.close(1000),
    destroy(error, done) {
      webSocket.terminate();
      done(error);
    },
  });
  webSocket.on('message', (data: Buffer, binary) => {
    if (webSocket.readyState !== webSocket.OPEN || data.length === 0) return;
    if (binary || data.length <= maxTextBytes) return void (stream.push(data) || webSocket.pause());
    webSocket.close(MESSAGE_TOO_BIG);
    const limit = `the connector's websocket.maxTextMessageSize is ${maxTextBytes}`;
    refuse(socket, `it sent a text message of ${data.length} bytes, and ${limit}`);
  });
  webSocket.on('ping', (data) => webSocket.bufferedAmount < MiB && webSocket.pong(data));
  webSocket.on('error', ({ message }) => refuse(socket, `it broke the WebSocket protocol or its limits (${message})`));
  // `ws` reports the end only when the socket has closed, which a client can put off. Nothing must be dispatched to it
  // meanwhile, though the frames that have arrived are still handled.
  const endIfClosing = (): void => {
    if (webSocket.readyState === webSocket.OPEN || !stream.writable) return;
    Object.assign(stream, { writable: false })
      .once('end', () => stream.destroy())
      .push(null);
  };
  socket.on('data', endIfClosing).on('end', endIfClosing);
  webSocket.on('close', () => (stream.writableEnded ? stream.destroy() : endIfClosing()));

  let early = 0;
  const limitEarly = ({ length }: Buffer): void => {
    if ((early += length) > BEFORE_LOGIN_BYTES) refuse(socket, 'it sent too much before its CONNECT frame');
  };
  socket.on('data', limitEarly);
  const { remoteAddress, remotePort, localAddress, localPort, encrypted, certificateSubject } = socket;
  const onAccepted = (): void => void socket.off('data', limitEarly);
  const ends = { remoteAddress, remotePort, localAddress, localPort };
  return Object.assign(stream, ends, { encrypted, certificateSubject, writeMessage, onAccepted });
}
