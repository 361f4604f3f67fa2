import { readFileSync } from 'node:fs';
import type { MessageRef } from '../jms/broker-state';
import type { BreakpointSettings } from '../jms/debugging';
import type { Destination } from '../jms/destination';
import { writePrivateFileSync } from '../system/files';
import type { SavedName } from './applications/names';

/** A held message's time to live stands still from `since`. It has that `expiration` until it is released. */
export interface StoppedClock extends MessageRef {
  messageId: string;
  expiration: number;
  since: number;
}

/** The debugger's settings that survive a restart, so that a held message is held again rather than delivered. */
export interface Saved {
  breakpoints: BreakpointSettings[];
  paused: Destination[];
  stoppedClocks?: StoppedClock[];
  /** The names that the user gave to applications. */
  names?: SavedName[];
}

export function readSaved(file: string): Saved {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as Saved;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return { breakpoints: [], paused: [] };
    throw error;
  }
}

export function writeSaved(file: string, saved: Saved): void {
  writePrivateFileSync(file, JSON.stringify(saved));
}
