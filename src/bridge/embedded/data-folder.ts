import { existsSync, type FSWatcher, watch } from 'node:fs';
import { readFile, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import {
  BREAKPOINTS_FILE,
  CONTROL_FILE,
  type ControlFile,
  STORE_FILE,
  VOLATILE_FILE,
} from '../../broker/control/protocol';
import type { Disposable } from '../events';

/** SQLite finds its companions by the store's name, so they move and go together. */
const STORE_SUFFIXES = ['-wal', '-shm', '-journal', ''];

/** Undefined if no broker has left a whole one. The broker it names may have died since. */
export async function readControlFile(dataFolder: string): Promise<ControlFile | undefined> {
  try {
    const file = JSON.parse(await readFile(path.join(dataFolder, CONTROL_FILE), 'utf8')) as Partial<ControlFile>;
    return typeof file.socket === 'string' && typeof file.token === 'string' ? (file as ControlFile) : undefined;
  } catch {
    return undefined;
  }
}

/** Calls back when a control file may have appeared. Until the folder exists, its nearest ancestor is watched. */
export function watchControlFile(dataFolder: string, listener: () => void): Disposable {
  let watcher: FSWatcher | undefined;
  const nearest = (): string => {
    let folder = dataFolder;
    while (!existsSync(folder) && path.dirname(folder) !== folder) folder = path.dirname(folder);
    return folder;
  };
  const arm = (): void => {
    watcher?.close();
    const folder = nearest();
    const [next] = path.relative(folder, path.join(dataFolder, CONTROL_FILE)).split(path.sep);
    try {
      watcher = watch(folder, { persistent: false }, (_event, name) => {
        // A folder that is deleted reports its own name.
        if (name !== null && name !== next && name !== path.basename(folder)) return;
        arm();
        listener();
      });
      watcher.on('error', () => watcher?.close());
    } catch {
      // The system is out of watches. Start Broker still finds a running broker.
    }
    if (nearest() !== folder) arm();
  };
  arm();
  return { dispose: () => watcher?.close() };
}

export async function deleteStore(dataFolder: string): Promise<void> {
  for (const name of [...STORE_SUFFIXES.map((suffix) => STORE_FILE + suffix), BREAKPOINTS_FILE, VOLATILE_FILE]) {
    await rm(path.join(dataFolder, name), { force: true, maxRetries: 5 });
  }
}

/** Gives the store another name, and returns its new path. */
export async function setStoreAside(dataFolder: string): Promise<string> {
  const store = path.join(dataFolder, STORE_FILE);
  const kept = path.join(dataFolder, `refused-${new Date().toISOString().replace(/[:.]/g, '-')}-${STORE_FILE}`);
  for (const suffix of STORE_SUFFIXES) {
    if (existsSync(store + suffix)) await rename(store + suffix, kept + suffix);
  }
  return kept;
}
