import { once } from 'node:events';
import { type AddressInfo, connect, createServer, isIPv6, type Server, type Socket } from 'node:net';
import { messageOf } from '../../jms/errors';
import { StartError } from '../start-error';

export const LOOPBACK = '127.0.0.1';

export interface TcpListener {
  /** Where a client on this machine connects: `host:port`. */
  address: string;
  port: number;
  close(): void;
}

export async function listenOnTcp(
  what: string,
  host: string,
  port: number,
  accept: (socket: Socket, openSockets: number) => void,
): Promise<TcpListener> {
  const sockets = new Set<Socket>();
  const onSocket = (socket: Socket): void => {
    sockets.add(socket.on('error', () => {}).once('close', () => sockets.delete(socket)));
    accept(socket, sockets.size);
  };
  const servers: Server[] = [];
  const close = (): void => {
    for (const server of servers) server.close();
    for (const socket of sockets) socket.destroy();
  };

  try {
    if (port !== 0 && process.platform !== 'linux' && (await answers(port))) {
      // Windows and macOS let us bind loopback beside a server on all addresses, and steal its clients.
      throw Object.assign(new Error('in use'), { code: 'EADDRINUSE' });
    }
    servers.push(await bind(host, port, onSocket));
    const bound = (servers[0]!.address() as AddressInfo).port;
    if (host === LOOPBACK) {
      // Many clients resolve `localhost` to ::1. On a machine without IPv6 this bind fails, which is harmless.
      await bind('::1', bound, onSocket).then(
        (server) => servers.push(server),
        (error: NodeJS.ErrnoException) => {
          if (error.code === 'EADDRINUSE' && port !== 0) throw error;
        },
      );
    }
    const reachable = host === '0.0.0.0' || host === '::' ? LOOPBACK : host;
    return { address: `${isIPv6(reachable) ? `[${reachable}]` : reachable}:${bound}`, port: bound, close };
  } catch (error) {
    close();
    throw await explain(error as NodeJS.ErrnoException, what, host, port);
  }
}

async function bind(host: string, port: number, onSocket?: (socket: Socket) => void): Promise<Server> {
  const server = createServer({ noDelay: true }, onSocket).listen({ host, port, backlog: 1024 });
  await once(server, 'listening');
  // Failing to accept one connection, for want of file descriptors say, is no reason to stop.
  return server.on('error', () => {});
}

function answers(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host: LOOPBACK, port, timeout: 50 });
    const end = (answered: boolean): void => (socket.destroy(), resolve(answered));
    socket
      .on('connect', () => end(true))
      .on('error', () => end(false))
      .on('timeout', () => end(false));
  });
}

async function explain(error: NodeJS.ErrnoException, what: string, host: string, port: number): Promise<StartError> {
  if (error.code === 'EADDRINUSE') {
    return new StartError(
      'port-taken',
      `Port ${port} for ${what} is taken by another program.`,
      await freePort(host, port),
    );
  }
  if (error.code === 'EACCES') {
    // Hyper-V and WSL reserve ranges of ports on Windows; elsewhere those below 1024 need privileges.
    return new StartError(
      'port-reserved',
      `Port ${port} for ${what} is reserved by the system.`,
      await freePort(host, port),
    );
  }
  return new StartError('other', `${what} cannot listen on ${host} port ${port}: ${messageOf(error)}.`);
}

/** Finds a free port, close to the requested one if possible, since that is easier to remember. */
async function freePort(host: string, near: number): Promise<number | undefined> {
  const nearby = [1, 2, 3, 4, 5].map((step) => near + step).filter((port) => port > 1023 && port < 65_536);
  for (const port of [...nearby, 0]) {
    const server = await bind(host, port).catch(() => undefined);
    if (!server) continue;
    const free = (server.address() as AddressInfo).port;
    await once(server.close(), 'close');
    return free;
  }
  return undefined;
}
