import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import path from 'node:path';
import { root } from '../test/support/cache.ts';

/** The files in editor/ run in a real VS Code, by the tests' own runners, and print their figures. */
export function measureEditor(): void {
  const run = (...args: string[]) => execFileSync(process.execPath, args, { cwd: root, stdio: 'inherit' });
  run('scripts/package.ts');
  run('node_modules/@playwright/test/cli.js', 'test', '--config', 'bench/editor');
  run('scripts/test-vscode.ts', '--files', 'bench/editor/host.ts');
  console.log(`Size of the .vsix: ${Math.round(statSync(path.join(root, 'jms-workbench.vsix')).size / 1024)} KiB`);
}
