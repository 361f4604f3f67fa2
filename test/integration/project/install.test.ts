import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { name, version } from '../../../package.json';
import { root } from '../../../scripts/root.ts';
import { npmCommand } from '../../../scripts/setup/tools.ts';
import { startExampleConsumer, runExampleProducer } from '../../support/examples.ts';
import { Program } from '../../support/program.ts';

const exec = promisify(execFile);
const folder = mkdtempSync(path.join(tmpdir(), 'jms-install-'));
const source = path.join(folder, 'source');

// A user's shell has neither the checkout's tools nor the settings that `npm run` hands down.
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^(npm_|GIT_|NODE_ENV$)/.test(key))),
  PATH: [
    path.dirname(process.execPath),
    ...process.env.PATH.split(path.delimiter).filter((entry) => !entry.includes('node_modules')),
  ].join(path.delimiter),
  JMS_WORKBENCH_HOME: path.join(folder, 'home'),
};
const npm = (cwd, ...args) => exec(...npmCommand(...args, '--no-audit', '--no-fund'), { cwd, env });
const git = (cwd, ...args) => exec('git', args, { cwd, env });

// Packing builds anew, so it happens in a copy: other tests are running dist/ of the checkout.
beforeAll(async () => {
  const { stdout } = await git(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of stdout.split('\0').filter((file) => file && existsSync(path.join(root, file)))) {
    cpSync(path.join(root, file), path.join(source, file));
  }
  await git(source, 'init');
  await git(source, 'add', '--all');
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@localhost', '-c', 'commit.gpgsign=false'];
  await git(source, ...author, 'commit', '--quiet', '--no-verify', '--message', 'Copy');
});

afterAll(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));

async function installGlobally(from) {
  const prefix = mkdtempSync(path.join(folder, 'prefix-'));
  await npm(folder, 'install', '--global', '--prefix', prefix, from);
  return prefix;
}

async function expectToServeTheExamples(prefix) {
  const installed = path.join(prefix, 'lib/node_modules', name);
  expect(readdirSync(installed)).not.toContain('node_modules');
  const command = path.join(prefix, 'bin', name);
  expect((await exec(command, ['--version'], { cwd: folder, env })).stdout.trim()).toBe(version);

  const args = ['broker', '--temporary', '--openwire-port', '0', '--stomp-port', '0'];
  const broker = new Program('The installed broker', command, args, { cwd: folder, env });
  onTestFinished(() => broker.kill('SIGTERM'));
  const [url] = /tcp:\/\/127\.0\.0\.1:\d+/.exec(await broker.ready(/^ready/));
  await runExampleProducer(url, 'orders', 2);
  const consumer = await startExampleConsumer(url, 'orders', 60);
  onTestFinished(() => consumer.kill());
  expect(await consumer.nextLine(/^Received/)).toBe('Received {"id":1,"item":"tea"}');
  expect(await consumer.nextLine(/^Received/)).toBe('Received {"id":2,"item":"coffee"}');
}

test('installed from npm pack, the broker serves the example programs', async () => {
  symlinkSync(path.join(root, 'node_modules'), path.join(source, 'node_modules'));
  await npm(source, 'pack', '--pack-destination', folder);
  await expectToServeTheExamples(await installGlobally(path.join(folder, `${name}-${version}.tgz`)));
});

test('installed from a git URL, the broker serves the example programs', { timeout: 300_000 }, async () => {
  await expectToServeTheExamples(await installGlobally(`git+${pathToFileURL(source)}`));
});
