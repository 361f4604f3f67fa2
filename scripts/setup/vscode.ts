// Installs what the tests in VS Code need.
import { ensureBrowser } from './browser.ts';
import { ensureCodeServer } from './code-server.ts';

console.log(`code-server: ${ensureCodeServer()}`);
console.log(`Browser: ${ensureBrowser()}`);
