import { ensureBrowser } from '../../../scripts/setup/browser.mjs';
import { ensureCodeServer } from '../../../scripts/setup/code-server.mjs';

/** Installs what is missing before any test's clock starts. */
export default function globalSetup() {
  ensureCodeServer();
  ensureBrowser();
}
