// Runs test/vscode/**/*.test.ts with Mocha inside VS Code's extension host. Build first.
//   node scripts/test-vscode.ts [--grep PATTERN] [--files GLOB] [PART-OF-A-FILE-NAME ...]
import { cpSync, existsSync, globSync } from 'node:fs';
import path from 'node:path';
import { format, parseArgs } from 'node:util';
import { chromium } from '@playwright/test';
import { downloadAndUnzipVSCode, runTests } from '@vscode/test-electron';
import { readJson, root } from './root.ts';
import { launchOptions } from './setup/browser.ts';
import { cacheFolder, hasDisplay } from './setup/tools.ts';
import { type ExtensionPaths, startCodeServer } from './vscode/code-server.ts';
import { exitOnSignals } from './vscode/processes.ts';
import { createSandbox, remove, type Sandbox } from './vscode/sandbox.ts';
import { bundleSuite } from './vscode/suite.ts';

const timeoutMinutes = 10;
const output = path.join(root, 'test-results/vscode');
const resultFile = path.join(output, 'result.json');

/** The desktop build's executable, or nothing where there is no display to show it or no way to download it. */
async function findDesktop(): Promise<string | undefined> {
  const choice = process.env.JMS_TEST_VSCODE;
  if (choice === 'code-server' || (!choice && !hasDisplay)) return undefined;
  try {
    return await downloadAndUnzipVSCode({ version: choice || 'stable', cachePath: path.join(cacheFolder, 'vscode') });
  } catch (error) {
    if (choice) throw error;
    console.log(`Desktop VS Code cannot be had (${(error as Error).message}), so the suite runs in code-server.`);
  }
}

async function runOnDesktop(vscodeExecutablePath: string, sandbox: Sandbox, paths: ExtensionPaths): Promise<void> {
  delete process.env.ELECTRON_RUN_AS_NODE; // Set when this script is started by an extension.
  const folders = { 'user-data-dir': 'data', 'extensions-dir': 'extensions' };
  const flags = Object.entries(folders).map(([flag, name]) => `--${flag}=${path.join(sandbox.profile, name)}`);
  await runTests({
    vscodeExecutablePath,
    ...paths,
    extensionTestsEnv: sandbox.env,
    launchArgs: [sandbox.workspace, ...flags],
  });
}

async function runInCodeServer(sandbox: Sandbox, paths: ExtensionPaths): Promise<void> {
  // Without the driver, the workbench ignores extensionTestsPath.
  const flags = ['--disable-workspace-trust', '--vscode-option', 'enable-smoke-test-driver'];
  const [server, browser] = await Promise.all([
    startCodeServer({ profile: sandbox.profile, env: sandbox.env, flags }),
    chromium.launch(launchOptions()),
  ]);
  try {
    const page = await browser.newPage();
    const { promise: ended, resolve } = Promise.withResolvers();
    await page.exposeFunction('codeAutomationExit', resolve);
    await page.exposeFunction('codeAutomationLog', (_level: string, args: unknown[]) => {
      const line = format(...args);
      if (!/^(Ignoring fetching|Creating a socket|Resolv(ing|ed) connection|Updating additional|\[)/.test(line))
        console.log(line);
    });
    page.on('crash', resolve);
    await page.goto(server.url({ folder: sandbox.workspace, ...paths }), { timeout: 120_000 });
    await ended;
  } finally {
    await browser.close();
    await server.stop();
  }
}

const { values, positionals } = parseArgs({
  options: { grep: { type: 'string', short: 'g' }, files: { type: 'string', default: 'test/vscode/**/*.test.ts' } },
  allowPositionals: true,
});
const files = globSync(values.files, { cwd: root })
  .filter((file) => positionals.length === 0 || positionals.some((part) => file.includes(path.normalize(part))))
  .sort();

exitOnSignals();
remove(output);
const paths = {
  extensionDevelopmentPath: root,
  extensionTestsPath: await bundleSuite({ files, grep: values.grep, output, resultFile }),
};
const desktop = await findDesktop();
const sandbox = createSandbox();
await sandbox.configure();
setTimeout(() => {
  console.error(`The suite did not finish in ${timeoutMinutes} minutes.`);
  process.exit(1);
}, timeoutMinutes * 60_000).unref();

try {
  await (desktop ? runOnDesktop(desktop, sandbox, paths) : runInCodeServer(sandbox, paths));
} finally {
  await sandbox.endBrokers();
  const logs = path.join(sandbox.profile, 'data/logs');
  if (existsSync(logs)) cpSync(logs, path.join(output, 'logs'), { recursive: true });
}

// VS Code reports success for an extension host that died, so only Mocha's own totals count.
if (existsSync(resultFile)) {
  const { passes, failures, pending } = readJson<Record<'passes' | 'failures' | 'pending', number>>(resultFile);
  console.log(`vscode: ${passes} passed, ${failures + pending} failed`);
  process.exitCode = passes > 0 && failures + pending === 0 ? 0 : 1;
} else {
  console.error(`The extension host ended before the suite did. Its logs are in ${path.join(output, 'logs')}.`);
  process.exitCode = 1;
}
