// code-server supplies a real VS Code, workbench and extension host, from the npm registry.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { readJson } from '../root.ts';
import { cacheFolder, canInstallDebianPackages, findProgram, installDebianPackages, npmCommand, run } from './tools.ts';

const lockFolder = path.join(import.meta.dirname, 'code-server');

/** Installs code-server unless it is in the cache, and returns its entry script. */
export function ensureCodeServer(): string {
  if (process.platform === 'win32') throw new Error('code-server does not run on Windows. Run this under WSL.');
  const { dependencies } = readJson<{ dependencies: Record<string, string> }>(path.join(lockFolder, 'package.json'));
  const version = dependencies['code-server'];
  const lock = createHash('sha256').update(readFileSync(path.join(lockFolder, 'package-lock.json')));
  const folder = path.join(cacheFolder, `code-server-${version}-${lock.digest('hex').slice(0, 8)}`);
  if (!existsSync(folder)) {
    ensureCompiler();
    console.log(`Installing code-server ${version} (600 MB) into ${folder}`);
    install(folder);
  }
  return path.join(folder, 'node_modules/code-server/out/node/entry.js');
}

function ensureCompiler(): void {
  const missing = ['python3', 'make', 'g++'].filter((program) => !findProgram(program));
  if (missing.length === 0) return;
  if (!canInstallDebianPackages()) throw new Error(`Installing code-server needs ${missing.join(', ')} on the PATH.`);
  installDebianPackages(...missing);
}

/** The folder appears whole or not at all, so an interrupted install or a second one at the same time does no harm. */
function install(folder: string): void {
  mkdirSync(cacheFolder, { recursive: true });
  const staging = mkdtempSync(`${folder}.partial-`);
  const vscode = path.join(staging, 'node_modules/code-server/lib/vscode');
  const npm = (cwd: string, ...args: string[]): string =>
    run(...npmCommand(...args, '--no-audit', '--no-fund'), { cwd, env: { ...process.env, JOBS: 'max' } });
  try {
    cpSync(lockFolder, staging, { recursive: true });
    // Its own install script would compile add-ons that nothing here uses. The inner lock file lacks one peer.
    npm(staging, 'ci', '--ignore-scripts');
    npm(vscode, 'ci', '--ignore-scripts', '--omit=dev', '--legacy-peer-deps');
    // Without spdlog, log channels stay empty. The watchdog ends an extension host that has lost its server.
    npm(vscode, 'rebuild', '@vscode/spdlog', '@vscode/native-watchdog');
    renameSync(staging, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
