import { existsSync, unwatchFile, watchFile } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import {
  BREAKPOINTS_FILE,
  CONTROL_FILE,
  type ControlFile,
  STORE_FILE,
  NON_PERSISTENT_FILE,
} from '../../broker/control/protocol';
import { REMOVE_WITH_RETRIES, renameFile } from '../../system/files';
import type { Disposable } from '../events';

/** SQLite finds its auxiliary files by the store's name, so they are moved and deleted together with it. */
const STORE_SUFFIXES = ['-wal', '-shm', '-journal', ''];
const POLL_INTERVAL_MS = 250;

/** Returns undefined if there is no valid control file. The broker that the file names may have died since. */
export async function readControlFile(dataFolder: string): Promise<ControlFile | undefined> {
  try {
    const file = JSON.parse(await readFile(path.join(dataFolder, CONTROL_FILE), 'utf8')) as Partial<ControlFile>;
    return typeof file.socket === 'string' && typeof file.token === 'string' ? (file as ControlFile) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Calls back when a control file may have appeared. It polls, because `fs.watch` needs the folder to exist, and on
 * Windows it locks the folder's parents, spins once the folder is deleted, and can abort on a short (8.3) path.
 */
export function watchControlFile(dataFolder: string, listener: () => void): Disposable {
  const file = path.join(dataFolder, CONTROL_FILE);
  watchFile(file, { persistent: false, interval: POLL_INTERVAL_MS }, listener);
  return { dispose: () => unwatchFile(file, listener) };
}

export async function deleteStore(dataFolder: string): Promise<void> {
  for (const name of [...STORE_SUFFIXES.map((suffix) => STORE_FILE + suffix), BREAKPOINTS_FILE, NON_PERSISTENT_FILE]) {
    await rm(path.join(dataFolder, name), REMOVE_WITH_RETRIES);
  }
}

/** Gives the store another name, and returns its new path. */
export async function setStoreAside(dataFolder: string): Promise<string> {
  const store = path.join(dataFolder, STORE_FILE);
  const kept = path.join(dataFolder, `refused-${new Date().toISOString().replace(/[:.]/g, '-')}-${STORE_FILE}`);
  for (const suffix of STORE_SUFFIXES) {
    if (existsSync(store + suffix)) await renameFile(store + suffix, kept + suffix);
  }
  return kept;
}
