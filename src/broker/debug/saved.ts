import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BreakpointSettings } from '../../jms/debugging';
import type { Destination } from '../../jms/destination';
import { writePrivateFileSync } from '../../system/files';
import { BREAKPOINTS_FILE } from '../control/protocol';

/** The debugger's settings that survive a restart, so that a held message is held again rather than delivered. */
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
  writePrivateFileSync(join(dataFolder, BREAKPOINTS_FILE), JSON.stringify(saved));
}
