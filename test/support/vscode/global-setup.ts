import { ensureBrowser } from '../../../scripts/setup/browser.ts';
import { ensureCodeServer } from '../../../scripts/setup/code-server.ts';

/** Installs what is missing before any test's clock starts. */
export default function globalSetup() {
  ensureCodeServer();
  ensureBrowser();
}
