import { writeFileSync } from 'node:fs';
import fs from 'stubborn-fs';

// Windows refuses to replace, move or delete a file while another process has it open. That process may be a
// window that reads the file, a virus scanner or an indexer, so these operations try again for a few seconds.

const RETRY = { timeout: 5000, interval: 50 };

/** Options that make Node's `rm` and `rmSync` try again. Node ignores `maxRetries` without `recursive`. */
export const REMOVE_WITH_RETRIES = { recursive: true, force: true, maxRetries: 10 };

/** Renames a file, replacing any file of the new name. */
export function renameFile(from: string, to: string): Promise<void> {
  return fs.retry.rename(RETRY)(from, to);
}

/** Replaces a small file in one step, so that nobody reads half of it. Only its user can read the new file. */
export function writePrivateFileSync(file: string, text: string): void {
  writeFileSync(`${file}.new`, text, { mode: 0o600 });
  fs.retry.renameSync(RETRY)(`${file}.new`, file);
}
