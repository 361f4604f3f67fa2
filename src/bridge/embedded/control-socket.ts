import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import {
  CancellationTokenSource,
  createMessageConnection,
  type MessageConnection,
  ParameterStructures,
  ResponseError,
  SocketMessageWriter,
  StreamMessageReader,
} from 'vscode-jsonrpc/node';
import type { ControlErrorData, ControlRequests } from '../../broker/control/protocol';
import { JmsError } from '../../jms/errors';
import { controlEncoding } from '../../wire/control';
import { type CallOptions, ConnectError } from '../endpoint';
import { OutdatedCountError } from '../management/counts';

export type ControlMethod = keyof ControlRequests;
export type ParamsOf<M extends ControlMethod> = Parameters<ControlRequests[M]>[0];
export type ResultOf<M extends ControlMethod> = ReturnType<ControlRequests[M]>;
export type RequestOptions = CallOptions & { timeoutMs?: number };

const REQUEST_TIMEOUT_MS = 30_000;

/** One JSON-RPC connection to one run of the broker. */
export class ControlSocket {
  /** Settles when the socket has closed, whoever closed it. */
  readonly closed: Promise<void>;
  private readonly socket: Socket;
  private readonly rpc: MessageConnection;

  static async open(name: string, onNotification: (method: string, params: unknown) => void): Promise<ControlSocket> {
    const socket = connect(name);
    await once(socket, 'connect');
    return new ControlSocket(socket, onNotification);
  }

  private constructor(socket: Socket, onNotification: (method: string, params: unknown) => void) {
    this.socket = socket;
    this.rpc = createMessageConnection(
      new StreamMessageReader(socket, { contentTypeDecoder: controlEncoding }),
      new SocketMessageWriter(socket, { contentTypeEncoder: controlEncoding }),
    );
    this.rpc.onNotification(onNotification);
    this.rpc.listen();
    // A failure is followed by 'close', which reports it.
    socket.on('error', () => {});
    this.closed = new Promise((resolve) => {
      socket.once('close', () => {
        this.rpc.dispose();
        resolve();
      });
    });
  }

  async request<M extends ControlMethod>(
    method: M,
    params: ParamsOf<M>,
    { signal, timeoutMs = REQUEST_TIMEOUT_MS }: RequestOptions = {},
  ): Promise<ResultOf<M>> {
    signal?.throwIfAborted();
    const cancellation = new CancellationTokenSource();
    const givenUp = Promise.withResolvers<never>();
    const giveUp = (reason: unknown): void => {
      givenUp.reject(reason);
      cancellation.cancel();
    };
    const onAbort = (): void => giveUp(signal?.reason);
    const timer = setTimeout(() => {
      giveUp(new ConnectError('timeout', `The embedded broker did not answer within ${timeoutMs / 1000} s.`));
    }, timeoutMs);
    signal?.addEventListener('abort', onAbort);
    try {
      return await Promise.race([this.send<ResultOf<M>>(method, params, cancellation), givenUp.promise]);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
    }
  }

  private async send<R>(method: string, params: object, { token }: CancellationTokenSource): Promise<R> {
    try {
      return await this.rpc.sendRequest<R>(method, ParameterStructures.byName, params, token);
    } catch (cause) {
      if (this.socket.destroyed || !(cause instanceof ResponseError)) {
        throw new ConnectError('lost', 'The embedded broker stopped before it answered.', { cause });
      }
      const type = (cause.data as ControlErrorData | undefined)?.type ?? 'JMSException';
      throw type === 'OutdatedMark' ? new OutdatedCountError(cause.message) : new JmsError(type, cause.message);
    }
  }

  close(): void {
    this.socket.destroy();
  }
}
