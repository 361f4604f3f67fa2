import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writePrivateFileSync } from '../../system/files';
import { shortHash } from '../../system/short-hash';
import { runningBrokersFolder } from '../../system/user-folder';
import { type BrokerIdentity, CONTROL_FILE } from './protocol';
import { urlsOf } from './start';

// The list of this user's running brokers, which bridge/embedded/find-by-url.ts reads. An entry is only a hint, since
// a killed broker leaves its own behind. A broker works without one, so every failure here is ignored.

export function entryFileOf(dataFolder: string): string {
  return join(runningBrokersFolder(), `${shortHash(dataFolder)}.json`);
}

export function register(identity: BrokerIdentity): void {
  const { dataFolder } = identity;
  ignoreFailure(() => {
    const file = entryFileOf(dataFolder);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writePrivateFileSync(file, JSON.stringify({ dataFolder, urls: urlsOf(identity) }));
  });
}

export function unregister(dataFolder: string): void {
  ignoreFailure(() => rmSync(entryFileOf(dataFolder), { force: true }));
}

/** Removes the entries of killed brokers whose data folders have been deleted since. */
export function removeStaleEntries(): void {
  const folder = runningBrokersFolder();
  ignoreFailure(() => {
    for (const name of readdirSync(folder).filter((each) => each.endsWith('.json'))) {
      ignoreFailure(() => {
        const { dataFolder } = JSON.parse(readFileSync(join(folder, name), 'utf8')) as { dataFolder: string };
        if (!existsSync(join(dataFolder, CONTROL_FILE))) rmSync(join(folder, name));
      });
    }
  });
}

function ignoreFailure(work: () => void): void {
  try {
    work();
  } catch {
    // The home folder may be read-only, as in some containers.
  }
}
