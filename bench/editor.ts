import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import path from 'node:path';
import { root } from '../test/support/cache.ts';

export const editorPartNames = ['activation', 'host', 'code', 'screens'] as const;

/** The files in editor/ run in a real VS Code, by the tests' own runners, and print their figures. */
export function measureEditor(parts: readonly string[]): void {
  const run = (...args: string[]) => execFileSync(process.execPath, args, { cwd: root, stdio: 'inherit' });
  const chosen = (...names: string[]): string[] =>
    names.filter((name) => parts.includes(name)).map((name) => `bench/editor/${name}.ts`);
  for (const file of chosen('host', 'code')) run('scripts/test-vscode.ts', '--files', file);
  const packed = chosen('activation', 'screens');
  if (packed.length === 0) return;
  run('scripts/package.ts');
  run('node_modules/@playwright/test/cli.js', 'test', '--config', 'bench/editor', ...packed);
  console.log(`Size of the .vsix: ${Math.round(statSync(path.join(root, 'jms-workbench.vsix')).size / 1024)} KiB`);
}
