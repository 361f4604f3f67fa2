import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import path from 'node:path';
import { root } from '../test/support/cache.ts';

export const editorPartNames = ['activation', 'host', 'code'] as const;

/** The files in editor/ run in a real VS Code, by the tests' own runners, and print their figures. */
export function measureEditor(parts: readonly string[]): void {
  const run = (...args: string[]) => execFileSync(process.execPath, args, { cwd: root, stdio: 'inherit' });
  for (const part of ['host', 'code'].filter((name) => parts.includes(name))) {
    run('scripts/test-vscode.ts', '--files', `bench/editor/${part}.ts`);
  }
  if (!parts.includes('activation')) return;
  run('scripts/package.ts');
  run('node_modules/@playwright/test/cli.js', 'test', '--config', 'bench/editor');
  console.log(`Size of the .vsix: ${Math.round(statSync(path.join(root, 'jms-workbench.vsix')).size / 1024)} KiB`);
}
