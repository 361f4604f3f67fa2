import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export { root } from '../../scripts/root.ts';
export { cacheFolder } from '../../scripts/setup/tools.ts';

/** A short name that changes whenever one of the inputs does. */
export function fingerprint(...inputs: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(inputs)).digest('hex').slice(0, 10);
}

/** Returns the folder, having `fill` make its content unless it exists. Several processes may ask at once. */
export async function madeOnce(folder: string, fill: (draft: string) => Promise<unknown>): Promise<string> {
  if (existsSync(folder)) return folder;
  await exclusively(`${folder}.lock`, async () => {
    if (existsSync(folder)) return;
    const draft = mkdtempSync(`${folder}.draft-`);
    try {
      await fill(draft);
      renameSync(draft, folder);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  });
  return folder;
}

const ABANDONED_AFTER_MS = 30_000;

/** Runs the work while holding a lock folder. Its holder keeps touching it, so one left by a killed process expires. */
export async function exclusively<T>(lock: string, work: () => Promise<T>): Promise<T> {
  mkdirSync(path.dirname(lock), { recursive: true });
  // A recursive mkdir names the folder only to the caller that created it.
  while (mkdirSync(lock, { recursive: true }) === undefined) {
    const touched = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - touched > ABANDONED_AFTER_MS) rmSync(lock, { recursive: true, force: true });
    await sleep(100);
  }
  const touching = setInterval(() => utimesSync(lock, new Date(), new Date()), 2000);
  try {
    return await work();
  } finally {
    clearInterval(touching);
    rmSync(lock, { recursive: true, force: true });
  }
}
