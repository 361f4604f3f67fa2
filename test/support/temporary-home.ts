import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** Vitest's global set-up. Every broker lists itself in the per-user folder, which must not be the developer's own. */
export default function useTemporaryHome() {
  const home = (process.env.JMS_WORKBENCH_HOME = mkdtempSync(path.join(tmpdir(), 'jms-home-')));
  return () => rmSync(home, { recursive: true, force: true, maxRetries: 10 });
}
