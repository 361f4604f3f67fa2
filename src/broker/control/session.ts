import { timingSafeEqual } from 'node:crypto';
import type { Socket } from 'node:net';
import {
  createMessageConnection,
  ErrorCodes,
  ResponseError,
  SocketMessageWriter,
  StreamMessageReader,
} from 'vscode-jsonrpc/node';
import { JmsError, messageOf } from '../../jms/errors';
import { controlEncoding } from '../../wire/control';
import { createClaims } from './claims';
import { debugHandlers } from './debug-requests';
import { createFeeds } from './feeds';
import type { ControlParts, Handlers } from './handlers';
import { type ControlErrorData, type ControlRequests, OutdatedMarkError } from './protocol';
import { managementHandlers } from './requests';
import { testHandlers } from './test-requests';

/** JSON-RPC with one window or command, which must first show the token. */
export function serveControl(parts: ControlParts, token: string, socket: Socket): void {
  const { broker, debug, identity, stop } = parts;
  const rpc = createMessageConnection(
    new StreamMessageReader(socket, { contentTypeDecoder: controlEncoding }),
    new SocketMessageWriter(socket, { contentTypeEncoder: controlEncoding }),
  );
  const feeds = createFeeds(parts, async (name, params) => rpc.sendNotification(name, params));
  const claims = createClaims(broker);
  let admitted = false;

  const handlers: Handlers<keyof ControlRequests> = {
    hello(params) {
      const given = Buffer.from(String(params.token));
      admitted = given.length === token.length && timingSafeEqual(given, Buffer.from(token));
      if (!admitted) throw new JmsError('SecurityException', 'The token is not that of this broker.');
      return identity;
    },
    // The delay lets the reply be sent first.
    stop: () => void setTimeout(stop, 10),
    ...managementHandlers(parts),
    ...debugHandlers(debug, socket),
    ...testHandlers(parts),
    ...claims.handlers,
    ...feeds.handlers,
  };

  rpc.onRequest(async (method, params) => {
    if (!Object.hasOwn(handlers, method))
      return new ResponseError(ErrorCodes.MethodNotFound, `No such request: ${method}.`);
    try {
      if (!admitted && method !== 'hello') throw new JmsError('SecurityException', 'The first request must be hello.');
      const handler = handlers[method as keyof ControlRequests] as (params: unknown) => unknown;
      return (await handler(params ?? {})) ?? null;
    } catch (error) {
      const data: ControlErrorData = { type: typeOf(error) };
      return new ResponseError(ErrorCodes.InvalidRequest, messageOf(error), data);
    }
  });
  rpc.onError(() => socket.destroy());
  socket.once('close', () => {
    feeds.dispose();
    claims.dispose();
    debug.findings.setDebugging(socket, false);
    rpc.dispose();
  });
  rpc.listen();
}

function typeOf(error: unknown): ControlErrorData['type'] {
  if (error instanceof OutdatedMarkError) return 'OutdatedMark';
  return error instanceof JmsError ? error.type : 'JMSException';
}
