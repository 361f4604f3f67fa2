import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import type { BrokerIdentity } from '../../broker/control/protocol';
import { runningBrokersFolder } from '../../system/user-folder';
import { isLoopback, parseBrokerUrl } from '../broker-url';
import type { Address } from '../endpoint';
import { readControlFile } from './data-folder';

const HELLO_TIMEOUT_MS = 10_000;
/** A broker on 127.0.0.1 also listens on ::1. */
const LOCALHOST = ['localhost', '127.0.0.1', '::1'];

/** What broker/control/registry.ts writes for each running broker. */
interface Entry {
  dataFolder: string;
  urls: string[];
}

/** The data folder of this user's embedded broker that listens at the URL, or undefined if none does. */
export async function dataFolderOfUrl(url: string): Promise<string | undefined> {
  const wanted = addressesOf(url);
  if (!wanted.some(isLoopback)) return undefined;
  const entries = await readEntries();
  for (const address of wanted) {
    for (const { dataFolder, urls } of entries) {
      if (!listensAt(urls, address)) continue;
      // The entry may be that of a killed broker, whose port another program has now, so the broker itself must agree.
      const identity = await askIdentity(dataFolder);
      if (identity && listensAt(identity.listeners?.map((listener) => listener.url) ?? [], address)) return dataFolder;
    }
  }
  return undefined;
}

function addressesOf(url: string): Address[] {
  try {
    return parseBrokerUrl(url).addresses;
  } catch {
    // Connecting reports what is wrong with the URL.
    return [];
  }
}

function listensAt(urls: string[], wanted: Address): boolean {
  return urls
    .flatMap(addressesOf)
    .some(
      ({ host, port }) =>
        port === wanted.port &&
        (host === wanted.host ||
          (wanted.host === 'localhost' && LOCALHOST.includes(host)) ||
          (host === '127.0.0.1' && LOCALHOST.includes(wanted.host))),
    );
}

async function readEntries(): Promise<Entry[]> {
  const folder = runningBrokersFolder();
  const names = await readdir(folder).catch(() => []);
  const entries: Entry[] = [];
  for (const name of names) {
    try {
      const { dataFolder, urls } = JSON.parse(await readFile(path.join(folder, name), 'utf8')) as Entry;
      if (typeof dataFolder === 'string' && Array.isArray(urls)) entries.push({ dataFolder, urls });
    } catch {
      // The broker has just stopped, or has not finished writing the file.
    }
  }
  return entries;
}

async function askIdentity(dataFolder: string): Promise<BrokerIdentity | undefined> {
  const file = await readControlFile(dataFolder);
  if (!file) return undefined;
  const { ControlSocket } = await import('./control-socket');
  const socket = await ControlSocket.open(file.socket, () => {}).catch(() => undefined);
  try {
    return await socket?.request('hello', { token: file.token }, { timeoutMs: HELLO_TIMEOUT_MS });
  } catch {
    return undefined;
  } finally {
    socket?.close();
  }
}
