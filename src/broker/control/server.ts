import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../jms/errors';
import { REMOVE_WITH_RETRIES, writePrivateFileSync } from '../../system/files';
import { randomHex } from '../../system/random';
import { CONTROL_FILE, CONTROL_VERSION, type ControlFile } from './protocol';
import type { ControlParts } from './handlers';
import { register, removeStaleEntries, unregister } from './registry';

/** macOS allows a socket's path 104 bytes. */
const LONGEST_SOCKET_PATH = 100;

export interface ControlServer {
  /** The number of editor windows and commands that are attached. */
  readonly attached: number;
  /** Tells windows that the crash they are about to notice is deliberate, and that a new broker follows. */
  announceSuccessor(): void;
  /** Stops new windows from finding the broker. */
  withdraw(): void;
  /** Without `withdraw` before it, this leaves the control file as a crash does. */
  close(): void;
}

/** The caller holds the store's lock, so whatever a former broker left in the folder is ours to replace. */
export async function startControlServer(parts: ControlParts): Promise<ControlServer> {
  const { dataFolder } = parts.identity;
  const token = randomHex(24);
  const sockets = new Set<Socket>();
  // JSON-RPC stays out of the start-up time, but is loaded before an update can replace its file.
  const loadSession = (): Promise<typeof import('./session')> => import('./session');
  setTimeout(() => void loadSession(), 2000).unref();
  const server = createServer((socket) => {
    sockets.add(socket.on('error', () => {}).once('close', () => sockets.delete(socket)));
    void loadSession().then(({ serveControl }) => socket.destroyed || serveControl(parts, token, socket));
  });

  const listenOn = async (path: string): Promise<string> => {
    if (process.platform !== 'win32') rmSync(path, { force: true });
    await once(server.listen(path), 'listening');
    if (process.platform !== 'win32') chmodSync(path, 0o600);
    return path;
  };
  const name = `jms-workbench-${randomHex(8)}`;
  const elsewhere = process.platform === 'win32' ? `\\\\.\\pipe\\${name}` : join(tmpdir(), `${name}.sock`);
  const beside = join(dataFolder, 'control.sock');
  const fits = process.platform !== 'win32' && Buffer.byteLength(beside) <= LONGEST_SOCKET_PATH;
  // Folders shared with a container or a host often cannot hold a socket.
  const socket = await (fits ? listenOn(beside).catch(() => listenOn(elsewhere)) : listenOn(elsewhere));

  const file = join(dataFolder, CONTROL_FILE);
  const content: ControlFile = { version: CONTROL_VERSION, pid: process.pid, socket, token };
  try {
    writePrivateFileSync(file, JSON.stringify(content));
  } catch (error) {
    server.close();
    throw error;
  }
  register(parts.identity);
  setTimeout(removeStaleEntries, 2000).unref();

  // The broker must go on to crash or stop even if another program keeps the file locked.
  const tryTo = (change: () => void): void => {
    try {
      change();
    } catch (error) {
      parts.log.write('warn', `${CONTROL_FILE} could not be updated: ${messageOf(error)}`);
    }
  };

  return {
    get attached() {
      return sockets.size;
    },
    announceSuccessor: () => tryTo(() => writePrivateFileSync(file, JSON.stringify({ ...content, succeeded: true }))),
    withdraw() {
      unregister(dataFolder);
      tryTo(() => rmSync(file, REMOVE_WITH_RETRIES));
      server.close();
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
