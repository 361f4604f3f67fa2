import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { BREAKPOINTS_FILE, CONTROL_FILE, LOG_FILE, STORE_FILE, NON_PERSISTENT_FILE } from './control/protocol';

const NAMES = [LOG_FILE, CONTROL_FILE, BREAKPOINTS_FILE, NON_PERSISTENT_FILE].flatMap((name) => [name, `${name}.new`]);

/**
 * Takes away other users' access to the files that earlier brokers left beside the store, including stores that were
 * set aside. The data folder may be one that the user made, so the folder and all other files stay as they are.
 */
export function makeFilesPrivate(dataFolder: string): void {
  try {
    for (const name of readdirSync(dataFolder)) {
      const isOurs = NAMES.includes(name) || (name.startsWith('refused-') && name.includes(STORE_FILE));
      if (isOurs) chmodSync(join(dataFolder, name), 0o600);
    }
  } catch {
    // The folder does not exist yet, or its file system has no permissions. Opening the store reports other problems.
  }
}
