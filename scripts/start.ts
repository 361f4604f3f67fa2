// Opens examples/ in VS Code with the extension loaded from this checkout. Build first.
//   node scripts/start.ts [--browser] [--port N]
import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { root } from './root.ts';
import { findProgram, hasDisplay } from './setup/tools.ts';
import { startCodeServer } from './vscode/code-server.ts';
import { exitOnSignals } from './vscode/processes.ts';
import { quietSettings, settingsFile, writeSettings } from './vscode/settings.ts';

const examples = path.join(root, 'examples');

function openDesktop(code: string): void {
  console.log(`Opening ${examples} with ${code}`);
  const args = ['--new-window', `--extensionDevelopmentPath=${root}`, examples];
  // On Windows `code` is a batch file, which only a shell can run.
  const { status, error } =
    process.platform === 'win32'
      ? spawnSync([code, ...args].map((word) => `"${word}"`).join(' '), { shell: true, stdio: 'inherit' })
      : spawnSync(code, args, { stdio: 'inherit' });
  if (error) throw error;
  process.exitCode = status ?? 1;
}

async function serve(port: number): Promise<void> {
  exitOnSignals();
  const profile = mkdtempSync(path.join(tmpdir(), 'jms-'));
  process.once('exit', () => rmSync(profile, { recursive: true, force: true, maxRetries: 10 }));
  writeSettings(settingsFile(profile), quietSettings);
  // A link rather than an install, so that reloading the window picks up a new build.
  mkdirSync(path.join(profile, 'extensions'));
  symlinkSync(root, path.join(profile, 'extensions/jms-workbench'));

  const password = randomBytes(12).toString('hex');
  const server = await startCodeServer({ profile, password, port, flags: ['--disable-workspace-trust', examples] });
  console.log(`\nVS Code is at ${server.origin}/\nPassword: ${password}\n\nCtrl+C ends it.`);
  await server.closed;
  throw new Error(`code-server has stopped:\n${server.log.slice(-20).join('\n')}`);
}

try {
  const { values } = parseArgs({ options: { browser: { type: 'boolean' }, port: { type: 'string' } } });
  const code = !values.browser && !values.port && (hasDisplay || process.env.WSL_DISTRO_NAME) && findProgram('code');
  if (code) openDesktop(code);
  else await serve(Number(values.port ?? 0));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
