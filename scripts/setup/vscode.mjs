// Installs what the tests in VS Code need.
import { ensureBrowser } from './browser.mjs';
import { ensureCodeServer } from './code-server.mjs';

console.log(`code-server: ${ensureCodeServer()}`);
console.log(`Browser: ${ensureBrowser()}`);
