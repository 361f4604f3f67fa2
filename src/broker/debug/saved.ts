import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BreakpointSettings } from '../../jms/debugging';
import type { Destination } from '../../jms/destination';
import { BREAKPOINTS_FILE } from '../control/protocol';

/** What outlasts a restart, so that a message that was held is held again rather than delivered. */
export interface Saved {
  breakpoints: BreakpointSettings[];
  paused: Destination[];
}

export function readSaved(dataFolder: string): Saved {
  try {
    return JSON.parse(readFileSync(join(dataFolder, BREAKPOINTS_FILE), 'utf8')) as Saved;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return { breakpoints: [], paused: [] };
    throw error;
  }
}

export function writeSaved(dataFolder: string, saved: Saved): void {
  const file = join(dataFolder, BREAKPOINTS_FILE);
  writeFileSync(`${file}.new`, JSON.stringify(saved), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}
