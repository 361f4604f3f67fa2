// Packs what package.json lists under `files` into jms-workbench.vsix. Build first.
import { statSync } from 'node:fs';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { root } from './root.ts';

const maxBytes = 2_000_000;
const packagePath = path.join(root, 'jms-workbench.vsix');

await createVSIX({
  cwd: root,
  packagePath,
  dependencies: false, // Everything is bundled.
  allowMissingRepository: true,
  // VS Code shows only images and links that are on the web, so the extension's page is not the README.
  // With no repository to resolve them against, vsce refuses relative links in this page and in the changelog.
  readmePath: 'media/extension-page.md',
});

const { size } = statSync(packagePath);
if (size > maxBytes) {
  console.error(`jms-workbench.vsix is ${size} bytes, over the limit of ${maxBytes}.`);
  process.exitCode = 1;
}
